"""Bernoulli and multinomial Naive Bayes as objectives: incremental and exact."""

from functools import cached_property

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.metrics import LOG_LOSS, score_counts
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.objectives.base import (
    Position,
    Scores,
    StepwiseObjective,
    Subsets,
    in_pieces,
    pieces_of,
)
from textfs_gui.engine.objectives.bayes_counts import GRID, Bayes, Sums, toggle_all
from textfs_gui.engine.objectives.bayes_losses import Tangent, move_losses, tangent_of
from textfs_gui.engine.objectives.bayes_moves import CloseCalls, Groups, group_rows, score_moves
from textfs_gui.engine.objectives.bayes_subsets import score_subsets
from textfs_gui.engine.objectives.problem import Problem, log_priors, sum_by_term


class BayesObjective(StepwiseObjective):
    def __init__(self, problem: Problem, multinomial: bool, balance: float) -> None:
        self.problem, self.entries = problem, np.diff(problem.starts)
        self.size = len(self.entries)
        trained = problem.actual.sum(axis=0) - problem.actual
        largest = trained.max() + 2
        if problem.values.max(initial=1) > 1:
            largest += sum_by_term(problem, problem.values * problem.copies[problem.rows]).max()
        logs = np.log(np.maximum(np.arange(largest + 1), 1))
        priors, logs = (np.rint(values * GRID) / GRID for values in (log_priors(trained, balance), logs))
        self.bayes = Bayes(multinomial, trained, priors, logs)
        # Where each thread ended its last batch. The next is usually near, and the path changes no score.
        self._spare: list[tuple[Sums, Ints]] = []

    def cost(self, subset: Ints) -> float:
        return float(len(self.problem.labels) * self.problem.actual.shape[1] + self.term_costs(subset).sum())

    def memory(self, subset: Ints, at_once: int) -> float:
        folds, classes = self.problem.actual.shape
        # Tables of rows × classes: the sums of two positions and of each thread, and the groups' scores.
        tables = 3 + max(at_once, 4 * (self.problem.scorer.measure == LOG_LOSS))
        return 8 * float(tables * len(self.problem.labels) * (classes + 2) + self.size * (folds + 4))

    def _empty_sums(self) -> Sums:
        rows, shape = len(self.problem.labels), self.problem.actual.shape
        return Sums(np.zeros((shape[1], rows)), np.zeros(rows), np.zeros(shape))

    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores:
        scores, losses = np.empty((len(batch), len(self.problem.actual))), np.zeros(len(batch) * with_loss)

        def score(part: slice) -> None:
            try:
                sums, subset = self._spare.pop()
            except IndexError:
                sums, subset = self._empty_sums(), np.empty(0, np.int64)
            some = Subsets(batch.members, batch.starts[part.start : part.stop + 1])
            score_subsets(self.problem, self.bayes, sums, subset, some, scores[part], losses[part])
            self._spare.append((sums, batch[part.stop - 1].copy()))

        in_pieces(score, np.full(len(batch), self.cost(batch[0])), progress)
        return Scores(scores, losses if with_loss else None)

    def position(self, subset: Ints, progress: Progress) -> Position:
        return _BayesPosition(self, subset, self.toggled(self._empty_sums(), subset, 1, progress))

    def term_costs(self, terms: Ints) -> Ints:
        """Of counting each term, and of visiting its rows in every class."""
        folds, classes = self.problem.actual.shape
        costs: Ints = (self.entries[terms] + 4 * folds) * (classes + 4)
        return costs

    def toggled(self, sums: Sums, terms: Ints, sign: int, progress: Progress) -> Sums:
        """Add `terms` to `sums`, or remove them, in place."""
        for part in pieces_of(self.term_costs(terms)) if len(terms) > 1 else [slice(None)]:
            progress.check()
            toggle_all(self.problem, self.bayes, sums, terms[part], sign)
        return sums


class _BayesPosition(Position):
    def __init__(self, objective: BayesObjective, subset: Ints, sums: Sums) -> None:
        self._objective, self.subset, self._sums = objective, subset, sums
        self._problem, self._bayes = objective.problem, objective.bayes
        self._groups: dict[int, tuple[Groups, CloseCalls]] = {}

    def _grouped(self, sign: int) -> tuple[Groups, CloseCalls]:
        if sign not in self._groups:
            self._groups[sign] = group_rows(self._problem, self._bayes, self._sums, self.subset, sign)
        return self._groups[sign]

    @cached_property
    def folds(self) -> Floats:
        groups, problem = self._grouped(0)[0], self._problem
        if problem.scorer.measure == LOG_LOSS:
            losses: Floats = tangent_of(problem, groups).losses / problem.actual.sum(axis=1)
            return -losses
        pairs = zip(groups.tallies, problem.actual, strict=True)
        return np.array(
            [score_counts(problem.scorer, hits, guesses, actual) for (hits, guesses), actual in pairs]
        )

    def _losses(self, terms: Ints, exact: bool, progress: Progress) -> Floats:
        groups, problem = self._grouped(self.direction(terms))[0], self._problem
        flat = Tangent(np.zeros(len(problem.actual)), np.zeros(problem.actual.shape))
        tangent = flat if exact else tangent_of(problem, groups)
        losses = np.empty((len(terms), len(problem.actual)))
        costs = (self._objective.entries[terms] + exact * len(groups.scores)) * (problem.actual.shape[1] + 30)
        in_pieces(
            lambda part: move_losses(problem, self._bayes, groups, tangent, terms[part], exact, losses[part]),
            costs,
            progress,
        )
        losses /= problem.actual.sum(axis=1)
        return losses

    def neighbours(self, terms: Ints, progress: Progress) -> Scores:
        problem = self._problem
        if problem.scorer.measure == LOG_LOSS:
            losses = self._losses(terms, True, progress)
            return Scores(-losses, losses.mean(axis=1))
        groups, close = self._grouped(self.direction(terms))
        scores = np.empty((len(terms), len(problem.actual)))
        in_pieces(
            lambda part: score_moves(problem, self._bayes, groups, close, terms[part], scores[part]),
            self._objective.term_costs(terms),
            progress,
        )
        return Scores(scores)

    def losses(self, terms: Ints, progress: Progress) -> Floats:
        losses: Floats = self._losses(terms, True, progress).mean(axis=1)
        return losses

    def promise(self, terms: Ints, progress: Progress) -> Floats:
        losses: Floats = self._losses(terms, False, progress).mean(axis=1)
        return -losses

    def moved(self, terms: Ints, progress: Progress) -> Position:
        sums = Sums(*(array.copy() for array in self._sums))
        sums = self._objective.toggled(sums, terms, self.direction(terms), progress)
        return _BayesPosition(self._objective, self.after(terms), sums)
