"""A cross-validated grid search over lower and upper DF limits, for any learner."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Metric, Scoring, Weighting
from textfs_gui.engine.evaluation.learners import Learner, fit_and_predict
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
    def best(self) -> Cell:
        """Among equal scores the smaller vocabulary wins, and among those the wider limits."""
        sign = self.metric.sign
        return min(
            self.cells,
            key=lambda cell: (-round(sign * cell.score, 12), cell.terms, cell.min_df, -cell.max_df),
        )


def weigh(values: csr_array, unseen: csr_array, weighting: Weighting) -> tuple[csr_array, csr_array]:
    """Turn two matrices of counts into what a model sees. IDF comes from the first alone."""
    values, unseen = (
        csr_array(
            (
                np.ones(part.nnz) if weighting is Weighting.PRESENCE else part.data.astype(float),
                part.indices,
                part.indptr,
            ),
            shape=part.shape,
        )
        for part in (values, unseen)
    )
    if weighting is not Weighting.TFIDF or not values.shape[1]:
        return values, unseen
    from sklearn.feature_extraction.text import TfidfTransformer

    tfidf = TfidfTransformer().fit(values)
    return csr_array(tfidf.transform(values, copy=False)), csr_array(tfidf.transform(unseen, copy=False))


class _Fold:
    """One fold and the others. Terms are in order of the others' DF, so any limits keep a range of them."""

    def __init__(self, documents: Documents, own: Ints, others: Ints, lowest_df: int) -> None:
        training = documents.take(others)
        columns = training.within(lowest_df, 1.0)
        self.df = training.df[columns]
        self.values, self.labels = training.counts[:, columns], training.labels
        self.unseen, self.unseen_labels = documents.counts[own][:, columns], documents.labels[own]


def _span(df: Ints, documents: int, min_df: int, max_df: float) -> range:
    """Which of these falling DFs are within the limits. All empty ranges are equal."""
    return range(np.count_nonzero(df > max_df * documents + 1e-9), np.count_nonzero(df >= min_df))


def search_limits(
    documents: Documents,
    learner: Learner,
    weighting: Weighting,
    min_dfs: Sequence[int],
    max_dfs: Sequence[float],
    scoring: Scoring,
    progress: Progress,
) -> Grid:
    """Score every pair of limits, whatever the recipe's own. Reports carry the Grid so far as `partial`.

    DF and IDF come from each fold's training part. Limits that keep the same terms there share one fit.
    """
    grid = Grid(scoring.metric, tuple(sorted(set(min_dfs))), tuple(sorted(set(max_dfs))))
    scorer = scorer_for(scoring, documents.classes, documents.labels)
    fold_of = documents.folds(scoring.folds)
    progress.report(STAGE, partial=grid)
    df = documents.df[documents.within(grid.min_dfs[0], 1.0)]
    # The smallest vocabularies come first, so the heat map starts to fill at once.
    pairs = [(low, high) for low in reversed(grid.min_dfs) for high in grid.max_dfs]
    sizes = {pair: size for pair in pairs if (size := len(_span(df, len(documents), *pair)))}
    if not sizes:
        raise TextFSError("None of the DF limits to try leaves any term. Widen them, or check the recipe.")
    # Sums follow the order of a row's entries, which could otherwise depend on held-out texts.
    ordered = replace(documents, counts=documents.counts.sorted_indices())

    def make_fold(number: int) -> _Fold:
        progress.check()
        return _Fold(
            ordered, np.flatnonzero(fold_of == number), np.flatnonzero(fold_of != number), grid.min_dfs[0]
        )

    folds = in_parallel(make_fold, range(fold_of.max() + 1))
    needs = {pair: [(fold, _span(fold.df, len(fold.labels), *pair)) for fold in folds] for pair in sizes}
    fits = dict.fromkeys(fit for needed in needs.values() for fit in needed)
    scores: dict[tuple[_Fold, range], float] = {}
    caller = threading.current_thread()

    def so_far() -> Grid:
        done = {
            pair: [scores[fit] for fit in needed]
            for pair, needed in needs.items()
            if all(fit in scores for fit in needed)
        }
        cells = (
            Cell(*pair, sizes[pair], float(np.mean(each)), float(np.std(each))) for pair, each in done.items()
        )
        return replace(grid, cells=tuple(cells))

    def score(fit: tuple[_Fold, range]) -> None:
        fold, span = fit
        kept = slice(span.start, span.stop)
        values, unseen = weigh(fold.values[:, kept], fold.unseen[:, kept], weighting)
        predictions = fit_and_predict(learner, values, fold.labels, unseen, len(documents.classes), progress)
        scores[fit] = score_predictions(scorer, fold.unseen_labels, predictions)
        if threading.current_thread() is caller:
            progress.report(STAGE, len(scores), len(fits), partial=so_far())

    in_parallel(score, fits)
    progress.report(STAGE, len(fits), len(fits), partial=so_far())
    return so_far()
