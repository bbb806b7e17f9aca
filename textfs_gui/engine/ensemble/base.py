"""Making one base model: shrinking its vocabulary, calibrating it, and fitting it for each part in turn."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from textfs_gui.engine.core.arrays import Floats
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.settings import Metric
from textfs_gui.engine.ensemble.blend import column_count
from textfs_gui.engine.ensemble.learners import Fitter, calibrate, margins_of, probabilities_of, weigh_classes
from textfs_gui.engine.ensemble.material import Material
from textfs_gui.engine.ensemble.models import Boosted, Linear, Model, Tied
from textfs_gui.engine.ensemble.predictor import Member
from textfs_gui.engine.ensemble.settings import Learner, Shrinking, Spec
from textfs_gui.engine.ensemble.trees import Lesson
from textfs_gui.engine.evaluation.grid import Cell, Fit, Fold, Grid, Limits
from textfs_gui.engine.objectives.logs import clipped_log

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
    """`member` is fitted on all documents; `unseen` has the teachers' probabilities, by fits without them."""

    summary: Summary
    member: Member
    unseen: Floats


def _span(fold: Fold, cell: Cell | None) -> range | None:
    return None if cell is None else fold.span(cell.min_df, cell.max_df)


class Maker:
    def __init__(self, material: Material, spec: Spec) -> None:
        self._material, self._spec = material, spec
        self._settings, self._progress = material.settings, material.progress
        self._documents, self.plan = material.documents, material.plan
        self._fitters = {fold: Fitter(spec.learner, spec.values) for fold in self.plan.folds}

    def fit(
        self, fold: Fold, span: range | None, trees: float = 1.0, *, rough: bool = False, watch: bool = False
    ) -> tuple[Model, Floats]:
        """The model of a span of a fold's terms (or lasso's) with a share of the trees, and unseen margins.

        A linear model of a span has a row of weights for each set of twins.
        """
        spec, settings, documents = self._spec, self._settings, self._documents
        if spec.learner.is_linear and span is not None:
            values, unseen, sizes = self._material.twins(fold).merged(span, spec.values.weighting)
        else:
            weigh, sizes = self._material.weigher(fold, span, spec.values.weighting), None
            values, unseen = weigh(fold.counts, fold.seen), weigh(fold.counts, fold.own)
        weights = weigh_classes(fold.labels, len(documents.classes), settings.class_weights)
        count, watched = math.ceil(trees * settings.trees), (unseen, fold.unseen_labels) if watch else None
        lesson = Lesson(values, fold.labels, weights, count, documents.seed, self._progress, watched)
        fitter = self._fitters.get(fold) or Fitter(spec.learner, spec.values)
        model = fitter.fit(lesson, rough=rough, sizes=sizes)
        return model, margins_of(model, unseen, self._progress.check)

    def _scores(self, limits: list[Limits], trees: float) -> dict[Fit, float]:
        scores = {}
        for fold, span in self.plan.fits(limits):
            margins = self.fit(fold, span, trees, rough=True)[1]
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

    def _rehearse(self, cell: Cell | None, teaching: float) -> tuple[float, float]:
        """From a fit within base training: the sharpness, and the share of the trees that is of use."""
        inner, boosting = self.plan.folds[0], self._spec.learner is Learner.XGBOOST
        model, margins = self.fit(inner, _span(inner, cell), teaching, watch=boosting)
        useful = 1.0
        if boosting and isinstance(model, Boosted):
            useful = len(model.roots) / column_count(margins.shape[1]) / self._settings.trees
        return calibrate(margins, inner.unseen_labels), useful

    def _member(self, cell: Cell | None, trees: float, sharpness: float) -> Member:
        material, span = self._material, _span(self._material.whole, cell)
        weigh = material.weigher(material.whole, span, self._spec.values.weighting)
        if not len(weigh.columns):
            raise TextFSError("Shrinking left no term. Lower the lasso strength, or widen the DF limits.")
        model = self.fit(material.whole, span, trees)[0]
        if self._spec.learner.is_linear and span is not None:
            assert isinstance(model, Linear)
            model = Tied(model.weights, model.bias, material.tied_rows(span))
        return Member(self._spec, weigh, model, sharpness)

    def make(self) -> BaseModel:
        start, spec, documents = time.perf_counter(), self._spec, self._documents
        grid, cell = self._tune() if self._settings.shrinking is Shrinking.GRID else (None, None)
        teaching = TEACHING_TREES if spec.learner.is_forest else 1.0
        sharpness, useful = self._rehearse(cell, teaching)
        self._fitters.clear()
        unseen = np.empty((len(documents), len(documents.classes)), np.float32)
        for fold in self._material.turns:
            margins = self.fit(fold, _span(fold, cell), teaching * useful)[1]
            unseen[fold.own] = probabilities_of(margins, sharpness)
        member, teachers = self._member(cell, useful, sharpness), self._material.teachers
        unseen = unseen[teachers]
        scorer = scorer_for(self._settings, documents.classes, documents.labels)
        score = score_predictions(scorer, documents.labels[teachers], clipped_log(unseen))
        before, seconds = int(np.count_nonzero(documents.df)), time.perf_counter() - start
        summary = Summary(spec, score, before, len(member.weigh.columns), seconds, grid, cell)
        return BaseModel(summary, member, unseen)
