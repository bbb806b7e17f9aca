"""Making one base model: shrinking its vocabulary, calibrating it, and fitting it for each part in turn."""

import math
import threading
import time
import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Metric
from textfs_gui.engine.ensemble.blend import column_count
from textfs_gui.engine.ensemble.learners import Fitter, calibrate, margins_of, probabilities_of, weigh_classes
from textfs_gui.engine.ensemble.models import Boosted, Linear, Model, Tied
from textfs_gui.engine.ensemble.predictor import Member
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Gram, Learner, Shrinking, Spec, Values
from textfs_gui.engine.ensemble.trees import Lesson
from textfs_gui.engine.ensemble.twins import Twins
from textfs_gui.engine.evaluation.grid import Cell, Fit, Fold, Grid, GridPlan, Limits
from textfs_gui.engine.evaluation.learners import clipped_log
from textfs_gui.engine.evaluation.weighting import Weigher
from textfs_gui.engine.terms.documents import Documents

# Shares of the trees: for every pair of limits, then for the best third of them.
HALVING = (0.03, 0.09)
# A forest's votes change little with more trees, so those that only teach the ensemble model have fewer.
TEACHING_TREES = 0.25


@dataclass(frozen=True)
class Summary:
    """What is shown of a base model. `score` is on the parts that it did not see; a failure has none."""

    spec: Spec
    score: float | None = None
    terms_before: int = 0
    terms: int = 0
    seconds: float = 0.0
    grid: Grid | None = None
    chosen: Cell | None = None
    problem: str = ""


@dataclass(frozen=True, eq=False)
class BaseModel:
    """`member` is fitted on all documents; `unseen` has their probabilities from fits without their part."""

    summary: Summary
    member: Member
    unseen: Floats


def _of_gram(documents: Documents, gram: Gram) -> Documents:
    """Every kind of term that is not a run of words goes with the unigrams."""
    words = np.ones(len(documents.terms), np.int8)
    for length in (2, 3):
        for family in ("word", "stem"):
            words[documents.terms.of_kind(f"{family}-{length}")] = length
    counts = documents.counts
    kept = np.flatnonzero(words[counts.indices] == gram.words)
    parts = counts.data[kept], counts.indices[kept], np.searchsorted(kept, counts.indptr).astype(np.int32)
    return replace(documents, counts=csr_array(parts, shape=counts.shape))


def _lasso(fold: Fold, values: Values, strength: float, progress: Progress) -> Ints:
    """The places of the terms that least squares under an L1 penalty uses for any class, and the pinned.

    Columns have unit length, so with two classes a term enters when it is `strength` standard errors from
    being useless. More classes share one threshold, from their summed variance: a small class's own would be
    so low that any of its terms passed.
    """
    from sklearn.linear_model import Lasso

    kept = fold.pinned.copy()
    if not len(kept):
        return np.flatnonzero(kept)
    table = fold.weigher(np.arange(len(kept)), values.weighting)(fold.counts).tocsc()
    table.data /= np.repeat(np.sqrt((table * table).sum(axis=0)), np.diff(table.indptr))
    warnings.filterwarnings("ignore", module=r"sklearn\.")
    known, sizes = np.unique(fold.labels, return_counts=True)
    threshold = strength * np.sqrt((1 - np.square(sizes / sizes.sum()).sum()) / 2)
    for label in known[1:] if len(known) <= 2 else known:
        progress.check()
        sides = (fold.labels == label).astype(float)
        # A term that alone is nowhere near the threshold is not tried: with many classes, nearly all.
        likely = np.flatnonzero(np.abs((sides - sides.mean()) @ table) > threshold / 2)
        if len(likely):
            lasso = Lasso(threshold / len(sides), max_iter=20, tol=1e-3, copy_X=False)
            kept[likely] |= lasso.fit(table[:, likely], sides).coef_ != 0
    return np.flatnonzero(kept)


class Material:
    """The folds of one kind of term, which all its base models share. Use them while holding `lock`."""

    def __init__(self, documents: Documents, gram: Gram, settings: EnsembleSettings, progress: Progress):
        self._everything, self._gram, self.settings, self.progress = documents, gram, settings, progress
        self.lock = threading.RLock()
        self._twins: dict[Fold, Twins] = {}
        self._lasso_kept: dict[tuple[Fold, Values], Ints] = {}
        self._lasso_locks = {values: threading.Lock() for values in Values}
        lasso = settings.shrinking is Shrinking.LASSO
        self._lowest_df = documents.recipe.min_df if lasso else min(settings.min_dfs)

    @cached_property
    def documents(self) -> Documents:
        documents = _of_gram(self._everything, self._gram)
        if not len(documents.within(self._lowest_df, 1.0)):
            raise TextFSError(
                f"There are no {self._gram.label.lower()} in {self._lowest_df} or more of the training texts."
            )
        return documents

    @cached_property
    def plan(self) -> GridPlan:
        """Over the base-training documents: all but the first part. Lasso uses its folds to calibrate."""
        base = self.documents.take(np.flatnonzero(self.documents.folds(self.settings.parts)))
        settings = self.settings
        if settings.shrinking is Shrinking.LASSO:
            settings = settings.changed(min_dfs=[self._lowest_df], max_dfs=[1.0], folds=3)
        return GridPlan(base, settings.min_dfs, settings.max_dfs, settings, self.progress)

    @cached_property
    def turns(self) -> list[Fold]:
        """A fold for each part, and last one that leaves nothing out."""
        part_of, turns = self.documents.folds(self.settings.parts), []
        for part in range(part_of.max() + 2):
            self.progress.check()
            turns.append(Fold(self.documents, part_of == part, self._lowest_df))
        return turns

    def twins(self, fold: Fold) -> Twins:
        if fold not in self._twins:
            with self.lock:
                self._twins[fold] = self._twins.get(fold) or Twins(fold)
        return self._twins[fold]

    def kept_by_lasso(self, fold: Fold, values: Values) -> Ints:
        with self._lasso_locks[values]:
            if (fold, values) not in self._lasso_kept:
                kept = _lasso(fold, values, self.settings.lasso_strength, self.progress)
                self._lasso_kept[fold, values] = kept
            return self._lasso_kept[fold, values]


class Maker:
    def __init__(self, material: Material, spec: Spec) -> None:
        self._material, self._spec = material, spec
        self._settings, self._progress = material.settings, material.progress
        with material.lock:
            self._documents, self.plan = material.documents, material.plan
        self._fitters = {fold: Fitter(spec.learner, spec.values) for fold in self.plan.folds}

    def fit(
        self, fold: Fold, places: Ints, trees: float = 1.0, *, rough: bool = False, watch: bool = False
    ) -> tuple[Model, Weigher, Floats]:
        """The model of some of a fold's terms with a share of the trees, and its margins for the unseen."""
        spec, settings, documents = self._spec, self._settings, self._documents
        weigh = fold.weigher(places, spec.values.weighting)
        weights = weigh_classes(fold.labels, len(documents.classes), settings.class_weights)
        count = math.ceil(trees * settings.trees)
        if spec.learner.is_linear:
            values, sizes, rows = self._material.twins(fold).merged(places, spec.values.weighting)
        else:
            values, sizes, rows = weigh(fold.counts), None, None
        unseen = weigh(fold.unseen)
        watched = (unseen, fold.unseen_labels) if watch else None
        lesson = Lesson(values, fold.labels, weights, count, documents.seed, self._progress, watched)
        fitter = self._fitters.get(fold) or Fitter(spec.learner, spec.values)
        model = fitter.fit(lesson, rough=rough, sizes=sizes)
        if rows is not None and isinstance(model, Linear):
            model = Tied(model.weights, model.bias, rows)
        return model, weigh, margins_of(model, unseen, self._progress.check)

    def _scores(self, limits: list[Limits], trees: float) -> dict[Fit, float]:
        scores = {}
        for fold, span in self.plan.fits(limits):
            margins = self.fit(fold, fold.kept(span), trees, rough=True)[2]
            if self._settings.metric is Metric.LOG_LOSS:
                margins = clipped_log(probabilities_of(margins, calibrate(margins, fold.unseen_labels)))
            scores[fold, span] = self.plan.score(fold, margins)
        return scores

    def _tune(self) -> tuple[Grid, Cell]:
        """Largest vocabularies first: their fits are the better start for the next."""
        plan, halving = self.plan, self._spec.learner.has_trees
        grid = plan.grid(self._scores(list(reversed(plan.sizes)), HALVING[0] if halving else 1.0))
        if not halving:
            return grid, grid.best
        distinct = list({(cell.terms, cell.score): cell for cell in reversed(grid.ranking)}.values())[::-1]
        leaders = [(cell.min_df, cell.max_df) for cell in distinct[: math.ceil(len(distinct) / 3)]]
        if len(leaders) == 1:
            return grid, grid.best
        final = plan.grid(self._scores(leaders, HALVING[1]))
        cells = {(cell.min_df, cell.max_df): cell for cell in (*grid.cells, *final.cells)}
        return replace(grid, cells=tuple(cells.values())), final.best

    def _places(self, fold: Fold, cell: Cell | None) -> Ints:
        if cell is None:
            return self._material.kept_by_lasso(fold, self._spec.values)
        return fold.kept(fold.span(cell.min_df, cell.max_df))

    def _rehearse(self, cell: Cell | None, teaching: float) -> tuple[float, float]:
        """From a fit within base training: the sharpness, and the share of the trees that is of use."""
        inner, boosting = self.plan.folds[0], self._spec.learner is Learner.XGBOOST
        model, _, margins = self.fit(inner, self._places(inner, cell), teaching, watch=boosting)
        useful = 1.0
        if boosting and isinstance(model, Boosted):
            useful = len(model.roots) / column_count(margins.shape[1]) / self._settings.trees
        return calibrate(margins, inner.unseen_labels), useful

    def make(self) -> BaseModel:
        start, spec, documents = time.perf_counter(), self._spec, self._documents
        grid, cell = self._tune() if self._settings.shrinking is Shrinking.GRID else (None, None)
        teaching = TEACHING_TREES if spec.learner.is_forest else 1.0
        sharpness, useful = self._rehearse(cell, teaching)
        with self._material.lock:
            *turns, whole = self._material.turns
        unseen = np.empty((len(documents), len(documents.classes)), np.float32)
        for fold in turns:
            margins = self.fit(fold, self._places(fold, cell), teaching * useful)[2]
            unseen[fold.own] = probabilities_of(margins, sharpness)
        model, weigh, _ = self.fit(whole, self._places(whole, cell), useful)
        if not len(weigh.columns):
            raise TextFSError("Shrinking left no term. Lower the lasso strength, or widen the DF limits.")
        columns = whole.columns[weigh.columns].astype(np.int32)
        member = Member(spec, replace(weigh, columns=columns), model, sharpness)
        scorer = scorer_for(self._settings, documents.classes, documents.labels)
        score = score_predictions(scorer, documents.labels, clipped_log(unseen))
        before, seconds = int(np.count_nonzero(documents.df)), time.perf_counter() - start
        return BaseModel(
            Summary(spec, score, before, len(weigh.columns), seconds, grid, cell), member, unseen
        )
