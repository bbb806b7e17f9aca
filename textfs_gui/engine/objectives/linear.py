"""The linear models as an objective. Every fit starts from that of a nearby subset."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.metrics import F1, MACRO, ONE_CLASS
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.objectives.base import Position, Scores, StepwiseObjective, Subsets, highest, in_pieces
from textfs_gui.engine.objectives.lanes import padded
from textfs_gui.engine.objectives.linear_losses import LOGISTIC, TOTALS, lane_derivatives, score_folds
from textfs_gui.engine.objectives.linear_model import Fit, LinearModel
from textfs_gui.engine.objectives.linear_screen import Residuals, refit_gains, screen
from textfs_gui.engine.objectives.problem import sum_by_term

_REMEMBERED_NEIGHBOURS = 8
_TYPICAL_PASSES = 8
_TERM_WORK = 80  # a term costs a pass as much as this many entries: the solver's copies outgrow the cache
_SHORTLIST = 30
_OTHER_CLASSES = 0.02  # their say in the screening, when the metric is one class's


class LinearObjective(StepwiseObjective):
    def __init__(self, model: LinearModel) -> None:
        self.model, self._anchor = model, model.blank
        self.entries = np.diff(model.problem.starts)
        self.size = len(self.entries)

    def cost(self, subset: Ints) -> float:
        work = len(self.model.problem.labels) + self.entries[subset].sum() + _TERM_WORK * len(subset)
        return float(work) * self.model.width * _TYPICAL_PASSES

    def memory(self, subset: Ints, at_once: int) -> float:
        model, rows = self.model, len(self.model.problem.labels)
        design = 8 * self.entries[subset].sum() + 16 * rows * padded(model.scout + 1)
        screening = 12 * rows * padded(model.loss.outputs)
        return float(at_once * model.fit_bytes(len(subset)) + (at_once + 1) * design + screening)

    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores:
        return _scores(lambda index: _LinearPosition(self, batch[index], self._anchor, progress), len(batch))

    def near(self, batch: Subsets, progress: Progress) -> Self:
        """Fits will start from that of the terms which most of the subsets have."""
        terms, holders = np.unique(batch.members, return_counts=True)
        common = terms[2 * holders > len(batch)]
        if np.array_equal(common, self._anchor.subset):
            return self
        moved = copy(self)
        moved._anchor = self.model.fit(common, self.model.design(common), self._anchor, progress)
        return moved

    def position(self, subset: Ints, progress: Progress) -> Position:
        return _LinearPosition(self, subset, self._anchor, progress)

    @cached_property
    def idf(self) -> Floats:
        problem = self.model.problem
        holders = sum_by_term(problem, problem.copies[problem.rows])
        idf: Floats = np.log((1 + problem.actual.sum()) / (1 + holders)) + 1
        return idf.astype(np.float32)

    @cached_property
    def refits_shortlist(self) -> bool:
        model, problem = self.model, self.model.problem
        presence = not model.tfidf and problem.values.max(initial=1) == 1
        return bool(model.loss.kind == LOGISTIC and presence and problem.scorer.average != ONE_CLASS)


def _scores(position_at: Callable[[int], "_LinearPosition"], count: int) -> Scores:
    """Fit `count` positions on every core, and keep only their scores."""

    def score(index: int) -> tuple[Floats, float]:
        position = position_at(index)
        return position.folds, position.loss

    folds, losses = zip(*in_parallel(score, range(count)), strict=True)
    return Scores(np.array(folds), np.array(losses))


class _LinearPosition(Position):
    def __init__(self, objective: LinearObjective, subset: Ints, start: Fit, progress: Progress) -> None:
        model = objective.model
        self._objective, self.subset, self._design = objective, subset, model.design(subset)
        self._fit = model.fit(subset, self._design, start, progress)
        self._folds, flat = np.empty(len(model.problem.actual)), self._fit.coefficients.reshape(-1)
        self.loss = score_folds(model.problem, self._design, model.loss.outputs, flat, self._folds)
        self._neighbours: dict[bytes, _LinearPosition] = {}

    @property
    def folds(self) -> Floats:
        return self._folds

    def moved(self, terms: Ints, progress: Progress) -> "_LinearPosition":
        known, self._neighbours = self._neighbours.get(terms.tobytes()), {}  # the others can go
        return known or _LinearPosition(self._objective, self.after(terms), self._fit, progress)

    def neighbours(self, terms: Ints, progress: Progress) -> Scores:
        def neighbour(index: int) -> _LinearPosition:
            term = terms[index : index + 1]
            position = _LinearPosition(self._objective, self.after(term), self._fit, progress)
            if len(terms) <= _REMEMBERED_NEIGHBOURS:
                self._neighbours[term.tobytes()] = position
            return position

        return _scores(neighbour, len(terms))

    def losses(self, terms: Ints, progress: Progress) -> Floats:
        losses = self.neighbours(terms, progress).loss
        assert losses is not None
        return losses

    def _residuals(self) -> Residuals:
        model, design = self._objective.model, self._design
        problem, lane, outputs = model.problem, model.scout, model.loss.outputs
        loss = model.loss._replace(kind=LOGISTIC) if model.loss.kind == TOTALS else model.loss
        derivatives = lane_derivatives(
            design, loss, self._fit.coefficients.reshape(-1), lane, padded(outputs)
        )
        weights = (problem.copies * model.scout_weights[problem.labels]).astype(np.float32)
        group_weights = np.bincount(design.group_of, weights).astype(np.float32)
        curvature = np.einsum("r,rw->w", group_weights, derivatives.reshape(len(group_weights), 2, -1)[:, 1])
        focus = np.ones(outputs)
        if problem.scorer.average == ONE_CLASS and outputs > 1:
            focus[np.arange(outputs) != problem.scorer.target] = _OTHER_CLASSES
        norms = idf = np.empty(0, np.float32)
        if model.tfidf:
            norms, idf = design.scales[lane :: design.lanes] ** -2, self._objective.idf
        return Residuals(
            design.group_of, weights, derivatives, curvature + np.float32(1e-6), focus, norms, idf
        )

    def promise(self, terms: Ints, progress: Progress) -> Floats:
        objective, residuals, promise = self._objective, self._residuals(), np.empty(len(terms))
        problem, adding = objective.model.problem, self.direction(terms) > 0
        members = np.searchsorted(self.subset, terms[:0] if adding else terms)
        coefficients = np.ascontiguousarray(self._fit.coefficients[members, :, objective.model.scout])
        in_pieces(
            lambda part: screen(problem, residuals, terms[part], coefficients[part], promise[part]),
            (objective.entries[terms] + 8) * len(residuals.curvature),
            progress,
        )
        if adding and objective.refits_shortlist:
            shortlist = highest(promise, _SHORTLIST)
            macro_f1 = (problem.scorer.measure, problem.scorer.average) == (F1, MACRO)
            gains = refit_gains(problem, residuals, self._design.labels, terms[shortlist], macro_f1)
            promise[shortlist] = promise.max() + 1 + gains - gains.min()
        return promise
