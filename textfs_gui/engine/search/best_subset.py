"""Best subset: score every subset up to a size, and keep the best of each size."""

import math

import numpy as np

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.objectives.base import Objective, Subsets
from textfs_gui.engine.search.base import NOTHING, Search, pace, point_at
from textfs_gui.engine.search.settings import BestSubsetSettings

MOST_HOURS = 6
_ROUND_COST = 4e8
_LONGEST_ROUND = 20_000


@kernel
def _following(last: Ints, candidates: int, largest: int, count: int) -> tuple[Ints, Ints]:
    """The `count` subsets after `last` in dictionary order, where neighbours differ in a rare term or two."""
    current, size = np.empty(largest, np.int64), len(last)
    for place in range(size):
        current[place] = last[place]
    members, starts = np.empty(count * largest, np.int64), np.zeros(count + 1, np.int64)
    for index in range(count):
        if size and current[size - 1] == candidates - 1:
            size -= 1
            current[size - 1] += 1
        elif size == largest:
            current[size - 1] += 1
        else:
            current[size] = current[size - 1] + 1 if size else 0
            size += 1
        for place in range(size):
            members[starts[index] + place] = current[place]
        starts[index + 1] = starts[index] + size
    return members[: starts[count]], starts


def subset_count(candidates: int, largest: int) -> int:
    if largest >= candidates:
        return (1 << candidates) - 1
    total, of_size = 0, 1
    for size in range(1, largest + 1):
        of_size = of_size * (candidates - size + 1) // size
        total += of_size
    return total


def _in_words(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"about 10^{round(math.log10(count)):,}"


class BestSubset(Search):
    """Among equal scores, the subset with the commoner terms wins."""

    def __init__(self, objective: Objective, ranked: Ints, settings: BestSubsetSettings) -> None:
        super().__init__(settings)
        self._objective = objective
        self._largest = min(settings.largest_size(objective.size), objective.size)
        self._total = subset_count(objective.size, self._largest)
        cost = objective.cost(np.arange(min(self._largest, 10)))
        self._round = int(np.clip(_ROUND_COST / cost, 8, _LONGEST_ROUND))
        self._last = NOTHING
        self._best: dict[int, tuple[Point, Ints]] = {}

    def advance(self, progress: Progress) -> None:
        if not self.rounds and self._total > 100 * self._round:
            self.forecast(progress)  # which refuses what would take too long
        count = min(self._round, self._total - self.evaluations)
        batch = Subsets(*_following(self._last, self._objective.size, self._largest, count))
        objective = self._objective.near(batch, progress)
        scores, sizes = objective.subsets(batch, progress), np.diff(batch.starts)
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            index = int(np.where(sizes == size, scores.mean, -np.inf).argmax())
            point = point_at(size, scores.folds[index])
            if size not in self._best or point.score > self._best[size][0].score:
                self._best[size] = point, batch[index].copy()
        self._objective, self._last = objective, batch[count - 1].copy()
        self.history = [self._best[size][0] for size in sorted(self._best)]
        self._count_round(count, float(scores.mean.max()))

    @property
    def share_done(self) -> float:
        return self.evaluations / self._total

    @property
    def stage(self) -> str:
        return f"{self.evaluations:,} of {_in_words(self._total)} subsets"

    def forecast(self, progress: Progress) -> tuple[int, float]:
        candidates = min(self._objective.size, 20)
        middling = np.arange(0, candidates, 2)[: self._largest - 1]
        count = min(max(self._round // 8, 4), subset_count(candidates, self._largest))
        start = middling if count < subset_count(candidates, self._largest) // 4 else NOTHING
        batch = Subsets(*_following(start, candidates, self._largest, count))
        objective = self._objective.near(batch, progress)
        each = pace(lambda: objective.subsets(batch, progress)) / count
        affordable = int(MOST_HOURS * 3600 / each)
        if self.settings.time_limit and self._total > affordable:
            return int(self.settings.time_limit / each), self.settings.time_limit
        if self._total <= affordable:
            return self._total, self._total * each
        fitting = 1
        while subset_count(fitting + 1, self._largest) <= affordable:
            fitting += 1
        raise TextFSError(
            f"Best subset of {self._objective.size:,} candidates means scoring "
            f"{_in_words(self._total)} subsets, which would take more than {MOST_HOURS} hours. At most the "
            f"top {fitting:,} fit in that time: choose fewer candidates or terms, or another search."
        )

    def best(self) -> Ints:
        """Of any size: among equal scores, the smallest."""
        return self.subset(max(self.history, key=lambda point: point.score).at) if self.history else NOTHING

    def by_size(self) -> list[Point]:
        return list(self.history)

    def subset(self, size: int) -> Ints:
        return self._best[size][1]
