"""Growing forests and boosted trees, noticing Stop between trees.

Forests and AdaBoost use our grower, which on text takes half the time of scikit-learn's or less.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.models import Boosted, Forest
from textfs_gui.engine.ensemble.splitting import BEST_CUT, RANDOM_CUT, STUMP, grow
from textfs_gui.engine.evaluation.weighting import rows_of
from textfs_gui.engine.terms.integers import stable_order

# Boosting ends when so many rounds have together lowered the watched log loss by less than this share.
_PATIENCE, _LEAST_GAIN = 8, 0.005


@dataclass(frozen=True, eq=False)
class Lesson:
    """What any learner is given. `class_weights` has a weight for every class, also an absent one.

    `watched` is the values and labels of other documents: XGBoost ends when it no longer gains on them.
    """

    values: csr_array
    labels: Ints
    class_weights: Floats
    trees: int
    seed: int
    progress: Progress
    watched: tuple[csr_array, Ints] | None = None

    @property
    def weights(self) -> Floats:
        return self.class_weights[self.labels]


@dataclass(frozen=True, eq=False)
class _Tree:
    """As in `Boosted`, but numbered from its own root. Leaf `leaves[i]` gives `amounts[i]` to `labels[i]`."""

    nodes: Ints
    thresholds: Floats
    leaves: Ints
    labels: Ints
    amounts: Floats


def _joined(kind: type[Boosted], trees: list[_Tree], class_count: int) -> Boosted:
    sizes = [len(tree.nodes) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    nodes = np.concatenate([tree.nodes for tree in trees], dtype=np.int32)
    nodes[:, 1:] += np.repeat(roots, sizes)[:, None]
    nodes[nodes[:, 0] < 0] = -1
    leaves = np.concatenate([tree.leaves + root for tree, root in zip(trees, roots, strict=True)])
    labels, amounts = (
        np.concatenate([getattr(tree, name) for tree in trees]) for name in ("labels", "amounts")
    )
    worth = rows_of(csr_array((amounts, (leaves, labels)), shape=(len(nodes), class_count)))
    thresholds = np.concatenate([tree.thresholds for tree in trees])
    return kind(roots, nodes, thresholds, *worth, np.zeros(class_count, np.float32))


def _grower(lesson: Lesson, style: int) -> Callable[[Floats], tuple[Ints, Floats, Ints]]:
    """Takes the documents' weights, and grows a tree."""
    values, documents, starts = rows_of(csr_array(lesson.values.T))
    # Values are positive, so their bits are in their order.
    falling = stable_order(
        np.repeat(np.arange(len(starts) - 1), np.diff(starts)) << 32 | ~values.view(np.uint32)
    )
    rows, terms = rows_of(lesson.values), (values[falling], documents[falling], starts)
    labels, seed = lesson.labels.astype(np.int32), np.array([lesson.seed], np.int64)

    def tree(weights: Floats) -> tuple[Ints, Floats, Ints]:
        lesson.progress.check()
        return grow(rows, terms, labels, weights, len(lesson.class_weights), style, seed)

    return tree


def grow_forest(lesson: Lesson, *, extra: bool) -> Boosted:
    """Random forest: the best cuts, on bootstrap samples. Extra trees: random cuts, on all documents."""
    count, class_count, trees = len(lesson.labels), len(lesson.class_weights), []
    tree, random = _grower(lesson, RANDOM_CUT if extra else BEST_CUT), np.random.default_rng(lesson.seed)
    for _ in range(lesson.trees):
        copies = 1 if extra else np.bincount(random.integers(0, count, count), minlength=count)
        weights = lesson.weights * copies
        nodes, thresholds, leaf_of = tree(weights)
        seen = np.flatnonzero(weights)
        cells, cell_of = np.unique(
            leaf_of[seen] * np.int64(class_count) + lesson.labels[seen], return_inverse=True
        )
        leaves, labels = np.divmod(cells, class_count)
        amounts = np.bincount(cell_of, weights[seen])
        shares = (amounts / np.bincount(leaves, amounts)[leaves]).astype(np.float32)
        trees.append(_Tree(nodes, thresholds, leaves.astype(np.int32), labels.astype(np.int32), shares))
    return _joined(Forest, trees, class_count)


def grow_adaboost(lesson: Lesson) -> Boosted:
    """As scikit-learn's AdaBoostClassifier: SAMME, on stumps."""
    stump, weights, class_count = _grower(lesson, STUMP), lesson.weights, len(lesson.class_weights)
    rivals, trees = len(np.unique(lesson.labels)) - 1, []
    for _ in range(lesson.trees):
        weights = np.maximum(weights / weights.sum(), 1e-14)
        nodes, thresholds, leaf_of = stump(weights)
        tallies = np.bincount(leaf_of * class_count + lesson.labels, weights, len(nodes) * class_count)
        guesses, leaves = tallies.reshape(-1, class_count).argmax(axis=1), np.flatnonzero(nodes[:, 0] < 0)
        wrong = guesses[leaf_of] != lesson.labels
        error = np.clip(weights[wrong].sum(), 1e-10, 1 - 1e-10)
        say = max(np.log(rivals * (1 - error) / error), 0.0)
        trees.append(_Tree(nodes, thresholds, leaves, guesses[leaves], np.full(len(leaves), say)))
        if not say or not wrong.any():
            break
        weights = weights * np.exp(say * wrong)
    return _joined(Boosted, trees, class_count)


def _from_xgboost(tree: dict[str, Any], terms: Ints, label: int) -> _Tree:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    absent = np.where(tree["default_left"], left, right)
    nodes = np.column_stack(
        [np.where(left < 0, -1, terms.take(tree["split_indices"], mode="clip")), absent, left, right]
    )
    # A leaf keeps its value here; a split goes left below it, where ours go left up to it.
    conditions = np.array(tree["split_conditions"], np.float32).astype(float)
    leaves = np.flatnonzero(left < 0)
    return _Tree(
        nodes, np.nextafter(conditions, -np.inf), leaves, np.full(len(leaves), label), conditions[leaves]
    )


def grow_xgboost(lesson: Lesson) -> Boosted:
    """With XGBoost's defaults, but exact splits, which on sparse counts are quicker than histograms."""
    import xgboost

    class_count = len(lesson.class_weights)
    options: dict[str, Any] = {"objective": "binary:logistic", "base_score": 0.5}
    if class_count > 2:
        options = {"objective": "multi:softprob", "num_class": class_count, "base_score": 0.0}
    options |= {"tree_method": "exact", "nthread": 1, "seed": lesson.seed, "verbosity": 0}
    # A leaf needs a curvature of 1, and a document brings at most ¼ or ½: rarer terms only cost time.
    values = lesson.values
    holders = np.bincount(values.indices, np.repeat(lesson.weights, np.diff(values.indptr)), values.shape[1])
    terms = np.flatnonzero(holders >= min(2 if class_count > 2 else 4, holders.max()))
    data = xgboost.DMatrix(values[:, terms], lesson.labels, weight=lesson.weights, nthread=1)
    watched = []
    if lesson.watched is not None:
        watched.append(xgboost.DMatrix(lesson.watched[0][:, terms], lesson.watched[1], nthread=1))
    booster, trees, losses = xgboost.Booster(options, [data, *watched]), list[_Tree](), list[float]()
    for turn in range(lesson.trees):
        lesson.progress.check()
        booster.update(data, turn)
        # A round at a time, since parsing holds the GIL.
        model = json.loads(booster[turn : turn + 1].save_raw("json"))["learner"]["gradient_booster"]["model"]
        for tree, label in zip(model["trees"], model["tree_info"], strict=True):
            trees.append(_from_xgboost(tree, terms, label if class_count > 2 else 1))
        losses += [float(booster.eval(each).rpartition(":")[2]) for each in watched]
        if len(losses) > _PATIENCE and losses[-1] > (1 - _LEAST_GAIN) * losses[-1 - _PATIENCE]:
            break
    return _joined(Boosted, trees, class_count)
