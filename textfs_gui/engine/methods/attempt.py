"""One search over some documents: its time limit and patience, and its answer at any size."""

import math
import time
from collections.abc import Callable

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.errors import Stopped
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.methods.candidates import Field, folds_of, objective_on, start_search
from textfs_gui.engine.search.base import point_at
from textfs_gui.engine.search.settings import ForwardSettings, SearchSettings
from textfs_gui.engine.search.stepwise import Forward
from textfs_gui.engine.terms.documents import Documents

# Putting a subset in order is itself a forward search. Past this many terms, the filter's order will do.
MOST_ORDERED = 200


class _Deadline(Progress):
    """Stops at the user's Stop, or when time is up."""

    def __init__(self, progress: Progress, seconds: float) -> None:
        super().__init__()
        self.stop_flag, self._end = progress.stop_flag, time.perf_counter() + seconds

    def check(self) -> None:
        super().check()
        if time.perf_counter() > self._end:
            raise Stopped


class Attempt:
    """Terms are places in `field.columns`, and higher scores are better."""

    def __init__(self, name: str, documents: Documents, field: Field, settings: SearchSettings) -> None:
        self.field, self.settings = field, settings
        self.objective = objective_on(documents, field.columns, folds_of(documents, settings), settings)
        self.search = start_search(name, self.objective, field, settings)
        self.seconds = 0.0
        self._rank_of = np.argsort(field.ranked)
        self._ordering: tuple[bytes, Forward] | None = None

    @property
    def finished(self) -> bool:
        search, settings = self.search, self.settings
        out_of_time = self.seconds >= (settings.time_limit or math.inf)
        out_of_patience = search.rounds_without_gain >= (settings.patience or math.inf)
        return search.rounds > 0 and (search.share_done >= 1 or out_of_time or out_of_patience)

    def run(self, progress: Progress, after_round: Callable[[], None]) -> None:
        """The first round always ends, so that there is an answer."""
        while not self.finished:
            limit, start = self.settings.time_limit, time.perf_counter()
            try:
                self.search.advance(
                    _Deadline(progress, limit - self.seconds) if limit and self.search.rounds else progress
                )
            except Stopped:
                progress.check()
            finally:
                self.seconds += time.perf_counter() - start
            after_round()
            progress.check()

    def _by_rank(self, terms: Ints) -> Ints:
        return terms[np.argsort(self._rank_of[terms])]

    def glance(self, most: int) -> tuple[Ints, Floats]:
        """The best subset so far and a score for each term, at no cost."""
        terms, points = self.search.best(), self.search.by_size()
        if isinstance(self.search, Forward):
            return terms[:most], np.array([point.score for point in points[:most]])
        score = next((point.score for point in points if point.at == len(terms)), 0.0)
        return self._by_rank(terms)[:most], np.full(min(len(terms), most), score)

    def _forward_within(self, subset: Ints, progress: Progress) -> Forward:
        if self._ordering is None or self._ordering[0] != subset.tobytes():
            shared = {name: getattr(self.settings, name) for name in ("model", "weighting", "metric")}
            settings = ForwardSettings(**shared, size=min(len(subset), MOST_ORDERED), leaders=1)
            self._ordering = (
                subset.tobytes(),
                Forward(self.objective, self.field.ranked, settings, np.sort(subset)),
            )
        while self._ordering[1].share_done < 1:
            self._ordering[1].advance(progress)
        return self._ordering[1]

    def curve(self, progress: Progress) -> list[Point]:
        """The search's score at each size. Below its smallest subset, that subset's best first terms count."""
        points = self.search.by_size()
        if points[0].at == 1:
            return points
        smaller = self._forward_within(self.search.subset(points[0].at), progress).history
        return smaller[: points[0].at - 1] + points

    def subset(self, size: int, progress: Progress) -> Ints:
        """The search's answer at a size, in any order."""
        if any(point.at == size for point in self.search.by_size()):
            return self.search.subset(size)
        return self.ordered(size, progress)[0]

    def ordered(self, size: int, progress: Progress) -> tuple[Ints, Floats]:
        """Its answer at a size, best first, with the score of the list down to each term."""
        points = self.search.by_size()
        reached = next((point for point in points if point.at >= size), points[-1])
        subset = self.search.subset(reached.at)
        if isinstance(self.settings, ForwardSettings) and not self.settings.floating:
            return subset, np.array([point.score for point in points[: reached.at]])
        forward = self._forward_within(subset, progress)
        terms = np.concatenate([forward.best(), self._by_rank(np.setdiff1d(subset, forward.best()))])[:size]
        scores = [point.score for point in forward.history[:size]]
        if len(terms) == reached.at:
            last = reached.score
        elif len(terms) > len(scores):
            last = point_at(size, self.objective.position(np.sort(terms), progress).folds).score
        else:
            last = scores[-1]
        return terms, np.array(scores[: len(terms) - 1] + [last] * max(len(terms) - len(scores), 1))
