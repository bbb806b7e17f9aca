"""Growing forests and boosted trees with scikit-learn and XGBoost, noticing Stop between trees."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.models import Boosted, Forest, rows_of


@dataclass(frozen=True, eq=False)
class Lesson:
    """What any learner is given. `class_weights` has a weight for every class, also an absent one."""

    values: csr_array
    labels: Ints
    class_weights: Floats
    trees: int
    seed: int
    progress: Progress

    @property
    def weights(self) -> Floats:
        return self.class_weights[self.labels]

    def single_precision(self) -> csr_array:
        return csr_array(rows_of(self.values), shape=self.values.shape)


@dataclass(frozen=True, eq=False)
class _Tree:
    """As in `Boosted`, but numbered from its own root."""

    nodes: Ints
    thresholds: Floats
    leaves: csr_array


def _joined(kind: type[Boosted], trees: list[_Tree], class_count: int) -> Boosted:
    sizes = [len(tree.nodes) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    nodes = np.concatenate([tree.nodes for tree in trees], dtype=np.int32)
    nodes[:, 1:] += np.repeat(roots, sizes)[:, None]
    nodes[nodes[:, 0] < 0] = -1
    leaves = rows_of(csr_array(vstack([tree.leaves for tree in trees], format="csr")))
    thresholds = np.concatenate([tree.thresholds for tree in trees], dtype=np.float64)
    return kind(roots, nodes, thresholds, *leaves, np.zeros(class_count, np.float32))


def _converted(fitted: Any, worth: Floats, class_count: int) -> _Tree:
    """`worth` is nodes × the classes that the tree knows. Values are never negative, so absent goes left."""
    tree = fitted.tree_
    nodes = np.column_stack([tree.feature, tree.children_left, tree.children_left, tree.children_right])
    known = csr_array(worth * (tree.feature < 0)[:, None])
    leaves = csr_array(
        (known.data, fitted.classes_[known.indices], known.indptr), shape=(len(nodes), class_count)
    )
    return _Tree(nodes.astype(np.int32), tree.threshold.copy(), leaves)


def grow_forest(lesson: Lesson, *, extra: bool) -> Boosted:
    """As RandomForestClassifier or, with `extra`, ExtraTreesClassifier."""
    from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

    values, count, class_count = (
        lesson.single_precision().tocsc(),
        len(lesson.labels),
        len(lesson.class_weights),
    )
    random, trees = np.random.default_rng(lesson.seed), []
    for _ in range(lesson.trees):
        lesson.progress.check()
        kind = ExtraTreeClassifier if extra else DecisionTreeClassifier
        tree = kind(max_features="sqrt", random_state=int(random.integers(2**31)))
        copies = 1 if extra else np.bincount(random.integers(0, count, count), minlength=count)
        tree.fit(values, lesson.labels, lesson.weights * copies, check_input=False)
        trees.append(_converted(tree, tree.tree_.value[:, 0], class_count))
    return _joined(Forest, trees, class_count)


def grow_adaboost(lesson: Lesson) -> Boosted:
    """As AdaBoostClassifier: SAMME, on stumps."""
    from sklearn.tree import DecisionTreeClassifier

    rows, class_count = lesson.single_precision(), len(lesson.class_weights)
    values, weights, trees = rows.tocsc(), lesson.weights, list[_Tree]()
    rivals = len(np.unique(lesson.labels)) - 1
    for _ in range(lesson.trees):
        lesson.progress.check()
        weights = weights / weights.sum()
        stump = DecisionTreeClassifier(max_depth=1, random_state=lesson.seed)
        stump.fit(values, lesson.labels, weights, check_input=False)
        guesses = stump.tree_.value[:, 0].argmax(axis=1)
        wrong = stump.classes_[guesses][stump.apply(rows, check_input=False)] != lesson.labels
        error = np.clip(weights[wrong].sum(), 1e-10, 1 - 1e-10)
        say = max(np.log(rivals * (1 - error) / error), 0.0)
        trees.append(_converted(stump, say * np.eye(rivals + 1)[guesses], class_count))
        if not say or not wrong.any():
            break
        weights = weights * np.exp(say * wrong)
    return _joined(Boosted, trees, class_count)


def _from_xgboost(tree: dict[str, Any], terms: Ints, label: int, class_count: int) -> _Tree:
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    absent = np.where(tree["default_left"], left, right)
    nodes = np.column_stack(
        [np.where(left < 0, -1, terms.take(tree["split_indices"], mode="clip")), absent, left, right]
    )
    # A leaf keeps its value here; a split goes left below it, where ours go left up to it.
    conditions = np.array(tree["split_conditions"], np.float32).astype(float)
    parts = (
        conditions[left < 0],
        np.full(np.count_nonzero(left < 0), label),
        np.append(0, np.cumsum(left < 0)),
    )
    return _Tree(nodes, np.nextafter(conditions, -np.inf), csr_array(parts, shape=(len(left), class_count)))


def grow_xgboost(lesson: Lesson) -> Boosted:
    """With XGBoost's defaults, but exact splits, which on sparse counts are quicker than histograms."""
    import xgboost

    class_count = len(lesson.class_weights)
    options: dict[str, Any] = {"objective": "binary:logistic", "base_score": 0.5}
    if class_count > 2:
        options = {"objective": "multi:softprob", "num_class": class_count, "base_score": 0.0}
    options |= {"tree_method": "exact", "nthread": 1, "seed": lesson.seed, "verbosity": 0}
    # A leaf needs a curvature of 1, and a document brings at most ¼ or ½: rarer terms only cost time.
    values = lesson.single_precision()
    holders = np.bincount(values.indices, np.repeat(lesson.weights, np.diff(values.indptr)), values.shape[1])
    terms = np.flatnonzero(holders >= min(2 if class_count > 2 else 4, holders.max()))
    data = xgboost.DMatrix(values[:, terms], lesson.labels, weight=lesson.weights, nthread=1)
    booster, trees = xgboost.Booster(options, [data]), list[_Tree]()
    for turn in range(lesson.trees):
        lesson.progress.check()
        booster.update(data, turn)
        # A round at a time, since parsing holds the GIL.
        model = json.loads(booster[turn : turn + 1].save_raw("json"))["learner"]["gradient_booster"]["model"]
        for tree, label in zip(model["trees"], model["tree_info"], strict=True):
            trees.append(_from_xgboost(tree, terms, label if class_count > 2 else 1, class_count))
    return _joined(Boosted, trees, class_count)
