"""Fits logistic regression or the linear SVM to a subset, in every fold at once.

Multinomial Naive Bayes on TF-IDF is here too: normalising rows makes it non-additive.
"""

from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.metrics import MACRO, ONE_CLASS
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Model
from textfs_gui.engine.objectives.lanes import padded
from textfs_gui.engine.objectives.linear_design import Design, design_for
from textfs_gui.engine.objectives.linear_losses import (
    LOGISTIC,
    SQUARED_HINGE,
    TOTALS,
    Loss,
    differentiate,
    lane_decisions,
)
from textfs_gui.engine.objectives.linear_screen import SCOUT_PENALTY
from textfs_gui.engine.objectives.linear_solver import VECTORS, solve
from textfs_gui.engine.objectives.logs import log_softmax
from textfs_gui.engine.objectives.problem import Problem, class_weights, log_priors

MOST_COEFFICIENTS = 30_000_000
_KINDS = {Model.LOGISTIC: LOGISTIC, Model.SVM: SQUARED_HINGE, Model.MULTINOMIAL_NB: TOTALS}
_NEVER = -30.0  # the intercept of a class that a fold cannot learn


@dataclass(frozen=True, eq=False)
class Fit:
    subset: Ints
    coefficients: Floats  # subset + 1 × outputs × lanes; the intercept is last


def _in_lanes(values: Floats) -> Floats:
    return np.pad(values.T, ((0, 0), (0, padded(len(values)) - len(values)))).astype(np.float32, order="C")


class LinearModel:
    # How near a fit of up to 500 terms comes to its least mean loss. Larger fits have as much slack a term.
    tolerance = 1e-5

    def __init__(self, problem: Problem, model: Model, tfidf: bool = False, balance: float = 0.0) -> None:
        """`balance` is the class weights' power."""
        self.problem, self.tfidf = problem, tfidf
        (folds, classes), kind = problem.actual.shape, _KINDS[model]
        self.loss = Loss(kind, 1 if classes == 2 and kind != TOTALS else classes)
        self.scout = folds  # its lane
        trained = problem.actual.sum(axis=0) - np.pad(problem.actual, ((0, 1), (0, 0)))
        powers = np.full((folds + 1, 1), balance)
        if problem.scorer.average in (MACRO, ONE_CLASS):  # small classes count for more, so seek their terms
            powers[self.scout] = max(balance, 0.5)
        weights = class_weights(trained, powers * (kind != TOTALS))
        self.scout_weights = weights[self.scout].copy()
        if kind != TOTALS:
            weights[self.scout] /= SCOUT_PENALTY  # lighter documents are a stronger penalty
        self._class_weights = _in_lanes(weights)
        priors = np.maximum(log_priors(trained, powers), _NEVER)
        priors -= priors.mean(axis=1, keepdims=True)
        intercepts = 2 * priors[:, 1:] if self.loss.outputs == 1 else priors
        # It knows only the classes' sizes.
        self.blank = Fit(np.empty(0, np.int64), _in_lanes(intercepts * (kind != SQUARED_HINGE))[None])

    @property
    def width(self) -> int:
        """The coefficients of one term."""
        return self.blank.coefficients.size

    def fit_bytes(self, terms: int) -> int:
        """The memory of the solver, of its start and of its answer. Too many terms are refused."""
        if terms * self.width > MOST_COEFFICIENTS:
            raise TextFSError(
                f"This model cannot fit {terms:,} terms at once with so many classes. Use Naive Bayes, "
                f"or at most {MOST_COEFFICIENTS // self.width:,} terms, such as a filter's top N."
            )
        return (VECTORS + 2) * terms * self.blank.coefficients.nbytes

    def design(self, subset: Ints) -> Design:
        return design_for(self.problem, subset, self._class_weights, self.tfidf)

    def fit(self, subset: Ints, design: Design, start: Fit, progress: Progress) -> Fit:
        """The terms that `start` has too begin with its coefficients."""
        progress.check()
        places = np.searchsorted(start.subset, subset)
        newcomers = np.flatnonzero(np.append(start.subset, -1)[places] != subset)
        coefficients = start.coefficients[np.append(places, -1)]
        coefficients[newcomers] = 0
        flat, stop_flag = coefficients.reshape(-1), np.frombuffer(progress.stop_flag, np.uint8)
        if self.loss.kind == TOTALS:
            slopes = np.empty_like(coefficients)
            differentiate(design, self.loss, flat, design.rows, (slopes.reshape(-1), flat[:0]), stop_flag)
            smoothed = 1 - slopes[:-1]
            logs = np.log(smoothed / smoothed.sum(axis=0))
            coefficients[:-1] = logs - logs.mean(axis=1, keepdims=True)
        else:
            tolerance = self.tolerance * self.problem.actual.sum() * len(self.problem.actual)
            solve(design, self.loss, flat, newcomers, tolerance * max(1, len(subset) / 500), stop_flag)
        progress.check()
        return Fit(subset, coefficients)

    def log_probabilities(self, design: Design, fit: Fit, fold: int, rows: Ints) -> Floats:
        """Some of the problem's `rows` × classes, by the model that was fitted without `fold`."""
        outputs, groups = self.loss.outputs, design.group_of[rows].astype(np.int64)
        decisions = np.zeros((len(rows), self.problem.actual.shape[1]))
        decisions[:, -outputs:] = lane_decisions(design, outputs, fit.coefficients.reshape(-1), groups, fold)
        return log_softmax(decisions)
