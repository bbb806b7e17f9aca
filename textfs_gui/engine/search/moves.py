"""One step of a stepwise search, and trials that tell how long its steps will take."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.objectives.base import Position, StepwiseObjective, highest
from textfs_gui.engine.search.base import NOTHING, pace, point_at, timed
from textfs_gui.engine.search.settings import StepwiseSettings

# Whole plateaus of terms can tie. Only this many, those in the most documents, have their loss compared.
MOST_TIES = 8
_LARGEST_TRIAL, _SCREENED = 200, 2000
# The most moves that a trial scores in a step: of an incremental model, and of one that is refitted.
_QUICK_MOVES, _SLOW_MOVES = 2000, 4


def best_move(
    position: Position, terms: Ints, settings: StepwiseSettings, progress: Progress
) -> tuple[Ints, Point, int]:
    """The best of `terms` to add or remove (as an array of one), its score, and the evaluations spent."""
    if settings.screens and len(terms) > settings.leaders:
        terms = terms[highest(position.promise(terms, progress), settings.leaders)]
    scores = position.neighbours(terms, progress)
    tied = np.flatnonzero(scores.mean == scores.mean.max())[:MOST_TIES]
    if len(tied) > 1:
        losses = position.losses(terms[tied], progress) if scores.loss is None else scores.loss[tied]
        tied = tied[[losses.argmin()]]
    size = len(position.subset) + position.direction(terms)
    return terms[tied], point_at(size, scores.folds[tied[0]]), len(terms)


def costs_at(objective: StepwiseObjective, ranked: Ints, sizes: Ints) -> Floats:
    """Roughly the cost of the most promising subset of each size."""
    ladder = np.unique(np.geomspace(1, max(sizes.max(), 1), 12).round().astype(int))
    costs: Floats = np.interp(sizes, ladder, [objective.cost(ranked[:size]) for size in ladder])
    return costs


def screened_first(objective: StepwiseObjective, ranked: Ints, size: int, progress: Progress) -> Ints:
    """Put first `size` terms from a few screenings: a filter's best repeat each other, and cost more."""
    position, rest = objective.position(NOTHING, progress), ranked[:_SCREENED]
    size = min(size, _LARGEST_TRIAL, len(rest) - 1)
    for count in filter(None, (size // 10, size // 4, size - size // 10 - size // 4)):
        best = highest(position.promise(rest, progress), count)
        position, rest = position.moved(np.sort(rest[best]), progress), np.delete(rest, best)
    return np.concatenate([position.subset, rest, ranked[_SCREENED:]])


class Trial:
    """Takes a few real steps from one modest subset, and scales their time to steps at other sizes."""

    def __init__(
        self,
        objective: StepwiseObjective,
        ranked: Ints,
        settings: StepwiseSettings,
        size: int,
        progress: Progress,
    ) -> None:
        self._objective, self._ranked, self._settings, self._progress = objective, ranked, settings, progress
        self._size = int(np.clip(size, 1, min(_LARGEST_TRIAL, len(ranked))))
        self._position = objective.position(np.sort(ranked[: self._size]), progress)

    def _growth(self, sizes: Ints) -> Floats:
        return costs_at(self._objective, self._ranked, sizes) / self._objective.cost(self._position.subset)

    def _step_seconds(self, terms: Ints, settings: StepwiseSettings) -> float:
        position = self._position

        def step() -> None:
            nonlocal position, terms
            term = best_move(position, terms, settings, self._progress)[0]
            if len(terms) > 1:
                position, terms = position.moved(term, self._progress), terms[terms != term]

        return pace(step)

    def single_steps(self, sizes: Ints, choices: Ints, adding: bool) -> tuple[int, float]:
        """The evaluations and seconds of steps at `sizes`, each with so many terms to choose from."""
        settings, growth = self._settings, self._growth(sizes)
        adding &= self._size < len(self._ranked)
        terms = np.sort(self._ranked[self._size :]) if adding else self._position.subset
        if settings.screens:
            leaders = min(settings.leaders, _SLOW_MOVES)
            seconds = self._step_seconds(terms, settings.changed(leaders=leaders))
            tried = np.minimum(choices, settings.leaders)
            return int(tried.sum()), float(seconds * growth @ np.maximum(tried / leaders, 1))
        stride = len(terms) // (_QUICK_MOVES if settings.incremental else _SLOW_MOVES) + 1
        sample = terms[stride // 2 :: stride].copy()
        each = pace(lambda: self._position.neighbours(sample, self._progress)) / len(sample)
        rest = max(self._step_seconds(sample, settings) - each * len(sample), 0)
        moves: Floats
        if not settings.incremental:
            moves = choices * growth
        elif adding:
            moves = choices * 1.0
        else:  # the members are read, and the later ones are rarer
            moves = self._size * growth
        return int(choices.sum()), float((rest * growth + each * moves).sum())

    def large_drops(self, sizes: Ints) -> float:
        """The seconds of screened steps that each drop many terms, to leave `sizes`."""
        position, progress = self._position, self._progress
        weakest = position.subset[highest(position.promise(position.subset, progress), self._size // 3 + 1)]
        seconds, smaller = timed(lambda: position.moved(weakest, progress))
        costs = costs_at(self._objective, self._ranked, sizes)
        return float(seconds * costs.sum() / self._objective.cost(smaller.subset))
