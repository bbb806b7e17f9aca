"""Logistic regression and the linear SVM as objectives, warm-started from a neighbouring subset.

Multinomial Naive Bayes on TF-IDF is here too: normalising rows makes it non-additive.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.metrics import F1, MACRO, ONE_CLASS
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.objectives.base import Position, Scores, StepwiseObjective, Subsets, highest, in_pieces
from textfs_gui.engine.objectives.lanes import WIDTH, padded
from textfs_gui.engine.objectives.linear_design import Design, design_for
from textfs_gui.engine.objectives.linear_losses import (
    LOGISTIC,
    SQUARED_HINGE,
    TOTALS,
    Loss,
    Work,
    add_gradient,
    lane_decisions,
    lane_derivatives,
    score_folds,
)
from textfs_gui.engine.objectives.linear_screen import SCOUT_PENALTY, Residuals, refit_gains, screen
from textfs_gui.engine.objectives.linear_solver import solve
from textfs_gui.engine.objectives.problem import Problem, class_weights, log_priors

MOST_COEFFICIENTS = 30_000_000  # the solver holds 20 copies: 2.4 GB
_REMEMBERED_NEIGHBOURS = 32
_TYPICAL_PASSES = 8
_SHORTLIST = 30
_OTHER_CLASSES = 0.02  # their say in the screening, when the metric is one class's
_NEVER = -30.0  # the intercept of a class that a fold cannot learn


@dataclass(frozen=True, eq=False)
class _Fit:
    design: Design
    coefficients: Floats  # terms + 1 × outputs × lanes
    folds: Floats
    loss: float


class LinearObjective(StepwiseObjective):
    # How near a fit of up to 500 terms comes to its least mean loss. Larger fits have as much slack a term.
    tolerance = 1e-5

    def __init__(self, problem: Problem, row_of: Ints, kind: int, tfidf: bool, balance: float) -> None:
        self.problem, self.row_of, self.tfidf = problem, row_of, tfidf
        self.size = len(problem.starts) - 1
        folds, classes = problem.actual.shape
        self.loss = Loss(kind, 1 if classes == 2 and kind != TOTALS else classes)
        presence = not tfidf and problem.values.max(initial=1) == 1
        self.refits_shortlist = kind == LOGISTIC and presence and problem.scorer.average != ONE_CLASS
        self.scout = folds  # its lane
        trained = problem.actual.sum(axis=0) - np.pad(problem.actual, ((0, 1), (0, 0)))
        powers = np.full((folds + 1, 1), balance)
        if problem.scorer.average in (MACRO, ONE_CLASS):  # small classes count for more, so seek their terms
            powers[self.scout] = max(balance, 0.5)
        weights = class_weights(trained, powers * (kind != TOTALS))
        self.scout_weights = weights[self.scout].copy()
        if kind != TOTALS:
            weights[self.scout] /= SCOUT_PENALTY  # lighter documents are a stronger penalty
        self.class_weights = self._in_lanes(weights)
        priors = np.maximum(log_priors(trained, powers), _NEVER)
        priors -= priors.mean(axis=1, keepdims=True)
        intercepts = 2 * priors[:, 1:] if self.loss.outputs == 1 else priors
        self._intercepts = self._in_lanes(intercepts * (kind != SQUARED_HINGE))

    @staticmethod
    def _in_lanes(values: Floats) -> Floats:
        return np.pad(values.T, ((0, 0), (0, padded(len(values)) - len(values)))).astype(
            np.float32, order="C"
        )

    def blank(self, terms: int) -> Floats:
        """Coefficients that know only the classes' sizes."""
        if terms * self._intercepts.size > MOST_COEFFICIENTS:
            raise TextFSError(
                f"This model cannot fit {terms:,} terms at once with so many classes. Use Naive Bayes, "
                f"or at most {MOST_COEFFICIENTS // self._intercepts.size:,} terms, such as a filter's top N."
            )
        coefficients = np.zeros((terms + 1, *self._intercepts.shape), np.float32)
        coefficients[-1] = self._intercepts
        return coefficients

    def fit(self, subset: Ints, coefficients: Floats, progress: Progress) -> _Fit:
        """Fit `subset`, starting from `coefficients` and changing them."""
        progress.check()
        design, flat = (
            design_for(self.problem, subset, self.class_weights, self.tfidf),
            coefficients.reshape(-1),
        )
        stop_flag = np.frombuffer(progress.stop_flag, np.uint8)
        if self.loss.kind == TOTALS:
            totals, rows = np.zeros_like(coefficients), np.zeros((2, self.loss.outputs * WIDTH), np.float32)
            add_gradient(
                design, self.loss, flat, totals.reshape(-1), flat[:0], Work(rows[0], rows[1], stop_flag)
            )
            logs = np.log((totals[:-1] + 1) / (totals[:-1] + 1).sum(axis=0))
            coefficients[:-1] = logs - logs.mean(axis=1, keepdims=True)
        else:
            tolerance = self.tolerance * self.problem.actual.sum() * len(self.problem.actual)
            tolerance *= max(1, len(subset) / 500)
            solve(design, self.loss, flat, tolerance, stop_flag)
        progress.check()
        folds = np.empty(len(self.problem.actual))
        return _Fit(
            design, coefficients, folds, score_folds(self.problem, design, self.loss.outputs, flat, folds)
        )

    def cost(self, subset: Ints) -> float:
        entries = (self.problem.starts[subset + 1] - self.problem.starts[subset]).sum()
        return float(len(self.problem.labels) + entries) * self._intercepts.size * _TYPICAL_PASSES

    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores:
        def score(index: int) -> tuple[Floats, float]:
            fit = self.fit(batch[index], self.blank(len(batch[index])), progress)
            return fit.folds, fit.loss

        return _collected(in_parallel(score, range(len(batch))))

    def position(self, subset: Ints, progress: Progress) -> Position:
        return _LinearPosition(self, subset, self.fit(subset, self.blank(len(subset)), progress))

    @cached_property
    def idf(self) -> Floats:
        holders = np.diff(
            np.concatenate([[0], np.cumsum(self.problem.copies[self.problem.rows])])[self.problem.starts]
        )
        idf: Floats = np.log((1 + len(self.row_of)) / (1 + holders)) + 1
        return idf.astype(np.float32)


def _collected(outcomes: list[tuple[Floats, float]]) -> Scores:
    folds, losses = zip(*outcomes, strict=True)
    return Scores(np.array(folds), np.array(losses))


class _LinearPosition(Position):
    def __init__(self, objective: LinearObjective, subset: Ints, fit: _Fit) -> None:
        self._objective, self.subset, self._fit = objective, subset, fit
        self._neighbours: dict[int, _Fit] = {}

    @property
    def folds(self) -> Floats:
        return self._fit.folds

    def _refit(self, terms: Ints, progress: Progress) -> _Fit:
        if len(terms) == 1 and int(terms[0]) in self._neighbours:
            return self._neighbours[int(terms[0])]
        places = np.searchsorted(self.subset, terms)
        if self.direction(terms) > 0:
            start = np.insert(self._fit.coefficients, places, 0, axis=0)
        else:
            start = np.delete(self._fit.coefficients, places, axis=0)
        return self._objective.fit(self.after(terms), start, progress)

    def neighbours(self, terms: Ints, progress: Progress, *, with_loss: bool = False) -> Scores:
        def score(index: int) -> tuple[Floats, float]:
            fit = self._refit(terms[index : index + 1], progress)
            if len(terms) <= _REMEMBERED_NEIGHBOURS:
                self._neighbours[int(terms[index])] = fit
            return fit.folds, fit.loss

        return _collected(in_parallel(score, range(len(terms))))

    def moved(self, terms: Ints, progress: Progress) -> Position:
        return _LinearPosition(self._objective, self.after(terms), self._refit(terms, progress))

    def _residuals(self) -> Residuals:
        objective, design = self._objective, self._fit.design
        problem, lane, outputs = objective.problem, objective.scout, objective.loss.outputs
        loss = objective.loss._replace(kind=LOGISTIC) if objective.loss.kind == TOTALS else objective.loss
        derivatives = lane_derivatives(
            design, loss, self._fit.coefficients.reshape(-1), lane, padded(outputs)
        )
        weights = (problem.copies * objective.scout_weights[problem.labels]).astype(np.float32)
        group_weights = np.bincount(design.group_of, weights).astype(np.float32)
        curvature = np.einsum("r,rw->w", group_weights, derivatives.reshape(len(group_weights), 2, -1)[:, 1])
        focus = np.ones(outputs)
        if problem.scorer.average == ONE_CLASS and outputs > 1:
            focus[np.arange(outputs) != problem.scorer.target] = _OTHER_CLASSES
        norms = idf = np.empty(0, np.float32)
        if objective.tfidf:
            norms, idf = design.scales[lane :: design.lanes] ** -2, objective.idf
        return Residuals(
            design.group_of, weights, derivatives, curvature + np.float32(1e-6), focus, norms, idf
        )

    def promise(self, terms: Ints, progress: Progress) -> Floats:
        objective, residuals, promise = self._objective, self._residuals(), np.empty(len(terms))
        problem, adding = objective.problem, self.direction(terms) > 0
        members = np.searchsorted(self.subset, terms[:0] if adding else terms)
        coefficients = np.ascontiguousarray(self._fit.coefficients[members, :, objective.scout])
        entries = problem.starts[terms + 1] - problem.starts[terms]
        in_pieces(
            lambda part: screen(problem, residuals, terms[part], coefficients[part], promise[part]),
            (entries + 8) * len(residuals.curvature),
            progress,
        )
        if adding and objective.refits_shortlist:
            shortlist = highest(promise, _SHORTLIST)
            macro_f1 = (problem.scorer.measure, problem.scorer.average) == (F1, MACRO)
            gains = refit_gains(problem, residuals, self._fit.design.labels, terms[shortlist], macro_f1)
            promise[shortlist] = promise.max() + 1 + gains - gains.min()
        return promise

    def log_probabilities(self) -> Floats:
        objective, design = self._objective, self._fit.design
        problem, flat = objective.problem, self._fit.coefficients.reshape(-1)
        decisions = np.zeros((len(problem.labels), problem.actual.shape[1]))
        for fold in range(len(problem.actual)):
            rows = slice(*problem.fold_starts[fold : fold + 2])
            lane = lane_decisions(design, objective.loss.outputs, flat, fold)
            decisions[rows, -objective.loss.outputs :] = lane[design.group_of[rows]]
        return log_softmax(decisions, axis=1)[objective.row_of]
