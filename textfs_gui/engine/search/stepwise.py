"""Forward, floating and backward stepwise search."""

from functools import cached_property
from typing import TypeVar

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.objectives.base import Position, StepwiseObjective, highest
from textfs_gui.engine.search.base import NOTHING, Search, point_at
from textfs_gui.engine.search.moves import Trial, best_move, costs_at, screened_first
from textfs_gui.engine.search.settings import BackwardSettings, ForwardSettings, StepwiseSettings

Count = TypeVar("Count", int, Ints)
_FIRST_FIT = 2  # it starts from nothing, so it costs as much as this many fits after a large drop
_TERMS_A_COMMON_ONE = 6
_DETOURS = 1.5  # a typical floating search's rounds for each term: one that is dropped costs another round


class _Stepwise(Search):
    settings: StepwiseSettings

    def __init__(self, objective: StepwiseObjective, ranked: Ints, settings: StepwiseSettings) -> None:
        super().__init__(settings)
        self._objective, self._ranked = objective, ranked
        self._position: Position | None = None

    @property
    def _goal(self) -> int:
        return self.settings.largest_size(self._objective.size)


class Forward(_Stepwise):
    """From nothing, add the term whose addition scores best. `pool` narrows the candidates."""

    settings: ForwardSettings

    def __init__(
        self, objective: StepwiseObjective, ranked: Ints, settings: ForwardSettings, pool: Ints | None = None
    ) -> None:
        super().__init__(objective, ranked, settings)
        self._pool = np.arange(objective.size) if pool is None else pool
        self._order = NOTHING
        # The best subset of a size, where floating has made it differ from the start of `_order`.
        self._detours: dict[int, Ints] = {}

    def advance(self, progress: Progress) -> None:
        position = self._position or self._objective.position(NOTHING, progress)
        remaining = np.delete(self._pool, np.searchsorted(self._pool, position.subset))
        term, point, evaluations = best_move(position, remaining, self.settings, progress)
        position, order = position.moved(term, progress), np.concatenate([self._order, term])
        found = [(point, order)]
        while self.settings.floating and len(order) > 2:
            dropped, smaller, spent = best_move(position, np.setdiff1d(order, term), self.settings, progress)
            evaluations += spent
            if smaller.score <= self.history[smaller.at - 1].score:
                break
            position, order = position.moved(dropped, progress), order[order != dropped]
            found.append((smaller, order))
        for reached, members in found:
            if reached.at > len(self.history) or reached.score > self.history[reached.at - 1].score:
                self.history[reached.at - 1 : reached.at] = [reached]
                if self.settings.floating:
                    self._detours[reached.at] = members
        self._position, self._order = position, order
        self._count_round(evaluations, max(reached.score for reached, _ in found))

    @property
    def share_done(self) -> float:
        # Rounds of a model that is refitted grow longer with the subset.
        return float(min(len(self._order) / self._goal, 1) ** (1 if self.settings.incremental else 1.5))

    @property
    def stage(self) -> str:
        return f"step {len(self._order):,} of {self._goal:,}"

    def forecast(self, progress: Progress) -> tuple[int, float]:
        sizes = np.arange(self._goal)
        # The pool's terms in order of promise.
        ranked = self._ranked[np.isin(self._ranked, self._pool, kind="table")]
        if self.settings.screens:
            ranked = screened_first(self._objective, ranked, self._goal // 2, progress)
        trial = Trial(self._objective, ranked, self.settings, self._goal // 2, progress)
        evaluations, seconds = trial.single_steps(sizes, len(self._pool) - sizes, adding=True)
        if not self.settings.floating:
            return evaluations, seconds
        removals, removal_seconds = trial.single_steps(sizes, sizes, adding=False)
        return int((evaluations + removals) * _DETOURS), (seconds + removal_seconds) * _DETOURS

    def best(self) -> Ints:
        return self.subset(len(self.history))

    def by_size(self) -> list[Point]:
        return list(self.history)

    def subset(self, size: int) -> Ints:
        """In order of addition."""
        return self._detours.get(size, self._order[:size])


def _doubtful(drops: Count) -> Count:
    """How many of the terms that the filters like least are considered for so many drops."""
    return drops + (drops + 1) // 2


class Backward(_Stepwise):
    """From every candidate, remove the term whose removal scores best; or many, while far from the goal."""

    settings: BackwardSettings

    def __init__(self, objective: StepwiseObjective, ranked: Ints, settings: BackwardSettings) -> None:
        super().__init__(objective, ranked, settings)
        # The size from which each term is a member.
        self._needed_from = np.zeros(objective.size, np.int64)
        self._first_size = settings.most_held(objective.size)
        self._needed_from[ranked[self._first_size :]] = objective.size

    @property
    def _last_size(self) -> int:
        return 1 if self.settings.suggests_size else self._goal

    def _drops(self, size: int) -> int:
        return max(1, int(self.settings.drop_share * (size - self._goal)))

    @cached_property
    def _sizes(self) -> Ints:
        """After each round."""
        sizes = [self._first_size]
        while (drops := self._drops(sizes[-1])) > 1:
            sizes.append(sizes[-1] - drops)
        return np.concatenate([sizes[:-1], np.arange(sizes[-1], self._last_size - 1, -1)]).astype(np.int64)

    @cached_property
    def lasting(self) -> Ints:
        """The terms in about the order in which they will outlast each other, for estimating time."""
        terms = self._ranked[: self._first_size]
        if not self.settings.drops_by_coefficients:
            return terms
        # Coefficients also keep common terms, which cost the most, and have the lowest numbers.
        return terms[
            np.argsort(np.minimum(np.arange(len(terms)), _TERMS_A_COMMON_ONE * terms), kind="stable")
        ]

    @cached_property
    def _shares_done(self) -> Floats:
        """Before each round, and after the last."""
        work = costs_at(self._objective, self.lasting, self._sizes)
        if self.settings.screens:
            work[0] *= _FIRST_FIT
            work[1:] *= np.where(np.diff(self._sizes) < -1, 1, 0.75)  # a single drop needs less refitting
        elif not self.settings.incremental:
            work[1:] *= self._sizes[:-1]
        spent = np.concatenate([[0], work.cumsum()])
        shares: Floats = spent / spent[-1]
        return shares

    def _weakest(self, position: Position, count: int, progress: Progress) -> tuple[Ints, int]:
        """The members to drop together, and the evaluations spent on them."""
        members, settings = self._ranked[::-1][self._needed_from[self._ranked[::-1]] == 0], self.settings
        if not settings.drops_by_coefficients:
            # Strong terms that repeat each other can each be spared, but not all at once. Only penalised
            # coefficients show that, so otherwise the choice is among those that the filters like least.
            members = members[: _doubtful(count)]
        if settings.screens:
            return members[highest(position.promise(members, progress), count)], 1
        return members[highest(position.neighbours(members, progress).mean, count)], len(members)

    def advance(self, progress: Progress) -> None:
        position, dropped, evaluations, point = self._position, NOTHING, 1, None
        if position is None:
            position = self._objective.position(self.subset(self._first_size), progress)
        else:
            if (count := self._drops(len(position.subset))) > 1:
                dropped, evaluations = self._weakest(position, count, progress)
            else:
                rarest_first = position.subset[::-1].copy()
                dropped, point, evaluations = best_move(position, rarest_first, self.settings, progress)
            position = position.moved(dropped, progress)
        point = point or point_at(len(position.subset), position.folds)
        self._needed_from[dropped] = len(position.subset) + len(dropped)
        self._position = position
        self.history.append(point)
        # A smaller subset with the same score is a gain.
        self._count_round(evaluations, point.score + self.rounds * 1e-15)

    @property
    def share_done(self) -> float:
        return float(self._shares_done[self.rounds])

    @property
    def stage(self) -> str:
        return f"{self.history[-1].at if self.history else self._first_size:,} terms left"

    def forecast(self, progress: Progress) -> tuple[int, float]:
        sizes, drops, settings = self._sizes[:-1], -np.diff(self._sizes), self.settings
        trial = Trial(self._objective, self.lasting, settings, max(3 * self._goal // 2, 50), progress)
        singly = drops == 1 if settings.screens else drops > 0
        evaluations = 1 + np.count_nonzero(~singly)
        fitted = np.append([self._first_size] * _FIRST_FIT, self._sizes[1:][~singly])
        seconds = trial.large_drops(fitted) if settings.screens else 0.0
        choices = np.where(drops == 1, sizes, np.minimum(sizes, _doubtful(drops)))
        if singly.any():
            more, longer = trial.single_steps(sizes[singly], choices[singly], adding=False)
            evaluations, seconds = evaluations + more, seconds + longer
        return int(evaluations), seconds

    def best(self) -> Ints:
        """Once it is small enough, the best subset that is; among equals, the smallest."""
        small = [point for point in self.by_size() if point.at <= self._goal] or self.history[-1:]
        return self.subset(max(small, key=lambda point: point.score).at) if small else NOTHING

    def by_size(self) -> list[Point]:
        return self.history[::-1]

    def subset(self, size: int) -> Ints:
        return np.flatnonzero(self._needed_from <= size)
