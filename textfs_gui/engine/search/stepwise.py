"""Forward, floating and backward stepwise search."""

import numpy as np

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.core.settings import Model
from textfs_gui.engine.objectives.base import Position, StepwiseObjective, highest
from textfs_gui.engine.search.base import NOTHING, Search, point_at, timed
from textfs_gui.engine.search.settings import BackwardSettings, ForwardSettings, StepwiseSettings

# Whole plateaus of terms can tie. Only this many, those in the most documents, have their loss compared.
MOST_TIES = 8
_TRIAL_SIZE = 200
_TRIAL_TERMS = 2000


def best_move(
    position: Position, terms: Ints, settings: StepwiseSettings, progress: Progress
) -> tuple[Ints, Point, int]:
    """The best of `terms` to add or remove (as an array of one), its score, and the evaluations spent."""
    if settings.screens and len(terms) > settings.leaders:
        terms = terms[highest(position.promise(terms, progress), settings.leaders)]
    scores = position.neighbours(terms, progress)
    tied = np.flatnonzero(scores.mean == scores.mean.max())[:MOST_TIES]
    if len(tied) > 1:
        if scores.loss is None:
            losses = position.neighbours(terms[tied], progress, with_loss=True).loss
            assert losses is not None
        else:
            losses = scores.loss[tied]
        tied = tied[[losses.argmin()]]
    size = len(position.subset) + position.direction(terms)
    return terms[tied], point_at(size, scores.folds[tied[0]]), len(terms)


class _Stepwise(Search):
    settings: StepwiseSettings

    def __init__(self, objective: StepwiseObjective, ranked: Ints, settings: StepwiseSettings) -> None:
        super().__init__(settings)
        self._objective, self._ranked = objective, ranked
        self._position: Position | None = None

    @property
    def _goal(self) -> int:
        return self.settings.largest_size(self._objective.size)

    def _forecast(self, sizes: Ints, choices: Ints, adding: bool, progress: Progress) -> tuple[int, float]:
        """For rounds at `sizes` with so many terms to choose from: time a modest round, and scale it."""
        objective, settings = self._objective, self.settings
        subset = np.sort(self._ranked[: max(1, min(int(np.median(sizes)), _TRIAL_SIZE))])
        others = np.setdiff1d(np.arange(objective.size), subset)
        terms = others if adding and len(others) else subset
        sample = terms[len(terms) // _TRIAL_TERMS // 2 :: len(terms) // _TRIAL_TERMS + 1]
        position = objective.position(subset, progress)
        ladder = np.unique(np.geomspace(1, max(sizes.max(), 1), 12).astype(int))
        growth = np.interp(sizes, ladder, [objective.cost(self._ranked[:size]) for size in ladder])
        growth /= objective.cost(subset)
        if settings.incremental:
            fixed, _ = timed(
                lambda: position.moved(best_move(position, terms[:1], settings, progress)[0], progress)
            )
            each = timed(lambda: position.neighbours(sample, progress))[0] / len(sample)
            if not adding:  # every member is read
                return int(choices.sum()), float(((fixed + each * len(sample)) * growth).sum())
            return int(choices.sum()), float((fixed + each * choices).sum())
        base, _ = timed(lambda: position.promise(terms[:1], progress))
        screening, promise = timed(lambda: position.promise(sample, progress))
        leaders = sample[highest(promise, min(settings.leaders, 8))]
        each = timed(lambda: position.neighbours(leaders, progress))[0] / len(leaders)
        if not settings.screens:
            return int(choices.sum()), float((each * choices * growth).sum())
        tried = np.minimum(choices, settings.leaders)
        screened = max(screening - base, 0) * (choices / len(sample) if adding else growth)
        return int(tried.sum()), float(((base + each * tried) * growth + screened).sum())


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
        evaluations, seconds = self._forecast(sizes, len(self._pool) - sizes, True, progress)
        if not self.settings.floating:
            return evaluations, seconds
        removals, removal_seconds = self._forecast(sizes, sizes, False, progress)
        detours = 1.5  # typical: each term that is dropped costs another round
        return int((evaluations + removals) * detours), (seconds + removal_seconds) * detours

    def best(self) -> Ints:
        return self.subset(len(self.history))

    def by_size(self) -> list[Point]:
        return list(self.history)

    def subset(self, size: int) -> Ints:
        """In order of addition."""
        return self._detours.get(size, self._order[:size])


class Backward(_Stepwise):
    """From every candidate, remove the term whose removal scores best; or many, while far from the goal."""

    settings: BackwardSettings

    def __init__(self, objective: StepwiseObjective, ranked: Ints, settings: BackwardSettings) -> None:
        super().__init__(objective, ranked, settings)
        # The size from which each term is a member.
        self._needed_from = np.zeros(objective.size, np.int64)

    @property
    def _last_size(self) -> int:
        return 1 if self.settings.suggests_size else self._goal

    def _drops(self, size: int) -> int:
        return max(1, int(self.settings.drop_share * (size - self._goal)))

    def _sizes(self) -> Ints:
        sizes = [self._objective.size]
        while sizes[-1] > self._last_size:
            sizes.append(sizes[-1] - self._drops(sizes[-1]))
        return np.array(sizes)

    def _weakest(self, position: Position, count: int, progress: Progress) -> tuple[Ints, int]:
        """The members to drop together, and the evaluations spent on them."""
        members, settings = self._ranked[::-1][self._needed_from[self._ranked[::-1]] == 0], self.settings
        if not (settings.screens and settings.model in (Model.LOGISTIC, Model.SVM)):
            # Strong terms that repeat each other can each be spared, but not all at once. Only penalised
            # coefficients show that, so otherwise the choice is among those that the filters like least.
            members = members[: self._doubtful(count)]
        if settings.screens:
            return members[highest(position.promise(members, progress), count)], 1
        return members[highest(position.neighbours(members, progress).mean, count)], len(members)

    @staticmethod
    def _doubtful(drops: int) -> int:
        return drops + (drops + 1) // 2

    def advance(self, progress: Progress) -> None:
        position, dropped, evaluations, point = self._position, NOTHING, 1, None
        if position is None:
            position = self._objective.position(np.arange(self._objective.size), progress)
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
        if not self.history:
            return 0.0
        if self.history[-1].at <= self._last_size:
            return 1.0
        first, now, last = self._objective.size, self.history[-1].at, self._last_size
        power = 0.4 if self.settings.drop_share else 1.5
        return float((first**power - now**power) / (first**power - last**power))

    @property
    def stage(self) -> str:
        return f"{self.history[-1].at if self.history else self._objective.size:,} terms left"

    def forecast(self, progress: Progress) -> tuple[int, float]:
        sizes = self._sizes()
        choices = [
            size if drops == 1 else 1 if self.settings.screens else min(size, self._doubtful(drops))
            for size, drops in zip(sizes, -np.diff(sizes), strict=False)
        ]
        counts = np.array([1, *choices])
        evaluations, seconds = self._forecast(sizes, counts, False, progress)
        # Refitting after many drops takes more passes than after one, and has only one core.
        return evaluations, seconds * (4 if self.settings.screens and (counts[1:] == 1).any() else 1)

    def best(self) -> Ints:
        """Once it is small enough, the best subset that is; among equals, the smallest."""
        small = [point for point in self.by_size() if point.at <= self._goal] or self.history[-1:]
        return self.subset(max(small, key=lambda point: point.score).at) if small else NOTHING

    def by_size(self) -> list[Point]:
        return self.history[::-1]

    def subset(self, size: int) -> Ints:
        return np.flatnonzero(self._needed_from <= size)
