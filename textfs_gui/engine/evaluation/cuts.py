"""The cross-validated score of a filter's list, with DF limits applied and terms ranked inside each fold."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.evaluation.crossing import cross_predict, point_of, score_folds
from textfs_gui.engine.filters.ranking import Ranking, rank
from textfs_gui.engine.filters.settings import Combine, Filter, FilterSettings
from textfs_gui.engine.terms.documents import Documents

# Smaller sizes are not tried once a size is this many standard errors behind the best.
HOPELESS = 2


def fold_rankings(
    documents: Documents, fold_of: Ints, filter: Filter, combine: Combine, progress: Progress
) -> list[Ranking]:
    """For each fold, the ranking that the other folds give. It is empty if their DF limits leave no term."""

    def ranking(fold: int) -> Ranking:
        return rank(documents, filter, combine, progress=progress, without=np.flatnonzero(fold_of == fold))

    return in_parallel(ranking, range(fold_of.max() + 1))


def ladder(documents: Documents, largest: int) -> list[int]:
    """Round sizes, downwards from `largest` or the whole vocabulary, that leave room for the pins."""
    smallest = int(np.count_nonzero(documents.df[documents.pinned]))
    largest = max(smallest, min(largest, len(documents.vocabulary)))
    steps = (step * 10**power for power in range(len(str(largest))) for step in (1, 2, 3, 5))
    return sorted({largest, *(size for size in steps if smallest <= size < largest)}, reverse=True)


class CutScores:
    """Keeps the folds' rankings, so that moving the cut costs only the fits. Make it on a worker."""

    def __init__(self, documents: Documents, filter: Filter, settings: FilterSettings, progress: Progress):
        self._documents = documents
        self._fold_of = documents.folds(settings.folds)
        self._rankings = fold_rankings(documents, self._fold_of, filter, settings.combine, progress)

    def fold_scores(self, settings: FilterSettings, progress: Progress) -> Floats:
        """The settings give the cut, the model and the metric; `combine` and `folds` were fixed earlier."""
        lists = [ranking.cut(settings).columns for ranking in self._rankings]
        predictions = cross_predict(settings.model, self._documents, self._fold_of, lists, progress)
        return score_folds(self._documents, self._fold_of, predictions, settings)

    def point(self, size: int, settings: FilterSettings, progress: Progress) -> Point:
        """The mean and spread over folds, for a cut that keeps `size` terms of the whole ranking."""
        return point_of(size, self.fold_scores(settings, progress))

    def suggest(self, settings: FilterSettings, progress: Progress) -> tuple[Point, tuple[Point, ...]]:
        """The smallest size within one standard error of the best, and the points tried, by size."""
        sizes = ladder(self._documents, settings.max_size)
        sign, tried = settings.metric.sign, list[Point]()
        for size in sizes:
            progress.report("Suggesting a size", len(tried), len(sizes))
            tried.append(
                self.point(size, settings.changed(size=size, percent=None, threshold=None), progress)
            )
            best = max(tried, key=lambda point: sign * point.score)
            error = best.spread / np.sqrt(len(self._rankings) - 1) + 1e-12
            if sign * (best.score - tried[-1].score) > HOPELESS * error:
                break
        tried.reverse()
        return next(point for point in tried if sign * (best.score - point.score) <= error), tuple(tried)
