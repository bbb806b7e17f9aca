"""A cross-validated grid search over lower and upper DF limits, for any model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Metric, Model, Scoring, Weighting
from textfs_gui.engine.evaluation.learners import Classifier
from textfs_gui.engine.evaluation.weighting import Weigher, idf_of
from textfs_gui.engine.terms.documents import Documents

STAGE = "Tuning DF limits"


@dataclass(frozen=True)
class Cell:
    """A pair of limits, the `terms` that it leaves of all the documents given, and its score over folds."""

    min_df: int
    max_df: float
    terms: int
    score: float
    spread: float


@dataclass(frozen=True)
class Grid:
    """The axes, ascending, and the cells scored so far. Limits that leave no term never get a cell."""

    metric: Metric
    min_dfs: tuple[int, ...]
    max_dfs: tuple[float, ...]
    cells: tuple[Cell, ...] = ()

    @property
    def ranking(self) -> list[Cell]:
        """Best first. Among equal scores the smaller vocabulary wins, and among those the wider limits."""
        sign = self.metric.sign
        return sorted(
            self.cells,
            key=lambda cell: (-round(sign * cell.score, 12), cell.terms, cell.min_df, -cell.max_df),
        )

    @property
    def best(self) -> Cell:
        return self.ranking[0]


class Fold:
    """The `seen` documents to fit on, and the `own` ones that they are to predict. It copies no counts.

    `columns` are the former's terms by falling DF, so that any limits keep a range of them, and the pinned.
    """

    def __init__(self, documents: Documents, own: Bools, lowest_df: int) -> None:
        self.counts, self.seen, self.own = documents.counts, np.flatnonzero(~own), np.flatnonzero(own)
        self.labels, self.unseen_labels = documents.labels[self.seen], documents.labels[self.own]
        self.columns = documents.within(lowest_df, 1.0, self.own).astype(np.int32)
        self.df = (documents.df - documents.take(self.own).df).take(self.columns).astype(np.int32)
        self.pinned = np.isin(self.columns, documents.pinned)

    def span(self, min_df: int, max_df: float) -> range:
        """The places within the limits. All empty ranges are equal."""
        too_common = self.df > max_df * len(self.labels) + 1e-9
        return range(np.count_nonzero(too_common), np.count_nonzero(self.df >= min_df))

    def kept(self, span: range) -> Ints:
        kept = self.pinned.copy()
        kept[span.start : span.stop] = True
        return np.flatnonzero(kept)

    def weigher(self, places: Ints, weighting: Weighting) -> Weigher:
        return Weigher(weighting, self.columns[places], idf_of(self.df[places], len(self.labels)))


Limits: TypeAlias = tuple[int, float]
Fit: TypeAlias = tuple[Fold, range]


class GridPlan:
    """The fits that a grid needs. Limits that keep the same terms in a fold share one.

    `sizes` has the limits that leave any term, smallest vocabularies first, and how many they leave.
    Only as many folds are scored as it takes to hold `enough` documents.
    """

    def __init__(
        self,
        documents: Documents,
        min_dfs: Sequence[int],
        max_dfs: Sequence[float],
        scoring: Scoring,
        progress: Progress,
        enough: float = math.inf,
    ) -> None:
        self.empty = grid = Grid(scoring.metric, tuple(sorted(set(min_dfs))), tuple(sorted(set(max_dfs))))
        self._scorer = scorer_for(scoring, documents.classes, documents.labels)
        if not documents.counts.has_sorted_indices:
            # Sums follow the order of a row's entries, which could otherwise depend on held-out texts.
            documents = replace(documents, counts=documents.counts.sorted_indices())
        fold_of = documents.folds(scoring.folds)
        whole = Fold(documents, fold_of < 0, grid.min_dfs[0])
        pairs = [(low, high) for low in reversed(grid.min_dfs) for high in grid.max_dfs]
        self.sizes = {pair: size for pair in pairs if (size := len(whole.kept(whole.span(*pair))))}
        if not self.sizes:
            raise TextFSError(
                "None of the DF limits to try leaves any term. Widen them, or check the recipe."
            )

        def make_fold(number: int) -> Fold:
            progress.check()
            return Fold(documents, fold_of == number, grid.min_dfs[0])

        scored_before = np.bincount(fold_of).cumsum()[:-1]
        self.folds = in_parallel(make_fold, range(1 + np.count_nonzero(scored_before < enough)))
        self._needs = {pair: [(fold, fold.span(*pair)) for fold in self.folds] for pair in self.sizes}

    def fits(self, limits: Iterable[Limits]) -> list[Fit]:
        return list(dict.fromkeys(fit for pair in limits for fit in self._needs[pair]))

    def score(self, fold: Fold, log_probabilities: Floats) -> float:
        return score_predictions(self._scorer, fold.unseen_labels, log_probabilities)

    def grid(self, scores: Mapping[Fit, float]) -> Grid:
        """With a cell for each pair of limits whose fits all have a score."""
        done = {
            pair: [scores[fit] for fit in needed]
            for pair, needed in self._needs.items()
            if all(fit in scores for fit in needed)
        }
        cells = (
            Cell(*pair, self.sizes[pair], float(np.mean(each)), float(np.std(each)))
            for pair, each in done.items()
        )
        return replace(self.empty, cells=tuple(cells))


def search_limits(
    documents: Documents,
    model: Model,
    weighting: Weighting,
    min_dfs: Sequence[int],
    max_dfs: Sequence[float],
    scoring: Scoring,
    progress: Progress,
) -> Grid:
    """Score every pair of limits, whatever the recipe's own. Reports carry the Grid so far as `partial`.

    DF and IDF come from each fold's training part.
    """
    plan = GridPlan(documents, min_dfs, max_dfs, scoring, progress)
    progress.report(STAGE, partial=plan.empty)
    fits, scores = plan.fits(plan.sizes), dict[Fit, float]()
    classifiers = {fold: Classifier(model, fold.labels, len(documents.classes)) for fold in plan.folds}

    def score(fit: Fit) -> float:
        fold, span = fit
        weigh = fold.weigher(fold.kept(span), weighting)
        values, unseen = (weigh(fold.counts, rows) for rows in (fold.seen, fold.own))
        return plan.score(fold, classifiers[fold].predict(values, unseen, progress))

    # A cell at a time, so that each fold's fits follow one another in the same order on any threads.
    for limits in plan.sizes:
        new = [fit for fit in plan.fits([limits]) if fit not in scores]
        scores.update(zip(new, in_parallel(score, new), strict=True))
        progress.report(STAGE, len(scores), len(fits), partial=plan.grid(scores))
    return plan.grid(scores)
