"""What every search has in common."""

import math
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Literal, TypeVar

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.search.settings import SearchSettings

Outcome = TypeVar("Outcome")
NOTHING: Ints = np.empty(0, np.int64)
_TRIAL_SECONDS, _MOST_TRIALS = 0.04, 5


class Search(ABC):
    """A search advances in rounds. Its scores are the objective's: higher is better.

    A round changes nothing until its last evaluation has returned, and draws its random numbers from the
    seed and its own number. So a round cut short by Stop is simply done again, with the same outcome.
    """

    axis: ClassVar[Literal["size", "generation"]] = "size"

    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings
        self.history: list[Point] = []
        self.evaluations = 0
        self.rounds = 0
        self.rounds_without_gain = 0
        self._best_score = -np.inf

    @abstractmethod
    def advance(self, progress: Progress) -> None:
        """Do one round."""

    @property
    @abstractmethod
    def share_done(self) -> float:
        """Of the whole search's time, roughly; exactly 1 when it is over."""

    @property
    @abstractmethod
    def stage(self) -> str:
        """Where it is, in a few words."""

    @abstractmethod
    def forecast(self, progress: Progress) -> tuple[int, float]:
        """The evaluations and seconds of the whole search, from a short trial. Changes nothing."""

    @abstractmethod
    def best(self) -> Ints:
        """What the search would answer if it ended now."""

    @abstractmethod
    def by_size(self) -> list[Point]:
        """The score at each size for which it has a subset, ascending."""

    @abstractmethod
    def subset(self, size: int) -> Ints:
        """Its subset of one of those sizes."""

    def _count_round(self, evaluations: int, score: float) -> None:
        self.evaluations += evaluations
        self.rounds += 1
        self.rounds_without_gain = 0 if score > self._best_score else self.rounds_without_gain + 1
        self._best_score = max(self._best_score, score)


def point_at(size: int, folds: Floats) -> Point:
    """Without numpy, whose calls on so few numbers would be a good part of a quick step."""
    scores = folds.tolist()
    mean = sum(scores) / len(scores)
    variance = sum((score - mean) ** 2 for score in scores) / len(scores)
    return Point(size, round(mean, 12), math.sqrt(variance))


def timed(work: Callable[[], Outcome]) -> tuple[float, Outcome]:
    start = time.perf_counter()
    outcome = work()
    return time.perf_counter() - start, outcome


def pace(work: Callable[[], object]) -> float:
    """The seconds that `work` takes. The first call does not count: it may compile, or find caches cold."""
    work()
    times = [timed(work)[0]]
    while sum(times) < _TRIAL_SECONDS and len(times) < _MOST_TRIALS:
        times.append(timed(work)[0])
    return statistics.median(times)
