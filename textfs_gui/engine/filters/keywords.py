"""Each class's keywords: the terms that point to it, however few they are."""

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.filters.counts import ClassCounts, count_classes
from textfs_gui.engine.filters.formulas import FORMULAS, chi_square, log_likelihood
from textfs_gui.engine.filters.ranking import best_first
from textfs_gui.engine.filters.scores import class_lists, point
from textfs_gui.engine.filters.settings import Filter
from textfs_gui.engine.terms.documents import Documents

# Chance gives a term this high a G² for a class one time in twenty.
BEYOND_CHANCE = 3.84


def _clear(counts: ClassCounts, label: int, places: Ints, held: Ints) -> Bools:
    """Which terms are in no other class, or commoner in this one by more than chance explains."""
    df, size = counts.df[places], float(counts.class_sizes[label])
    surprise = log_likelihood(held.astype(float), df.astype(float), size, float(counts.documents))
    clear: Bools = (surprise >= BEYOND_CHANCE) | (held == df)
    return clear


def _table(
    documents: Documents, counts: ClassCounts, lists: dict[int, tuple[Ints, Ints, Floats]]
) -> pa.Table:
    """`lists` has each class's places in `counts`, documents in the class and scores, best first."""
    order = sorted(lists)
    places, held, scores = map(np.concatenate, zip(*(lists[label] for label in order), strict=True))
    sizes = [len(lists[label][0]) for label in order]
    labels, terms = np.repeat(order, sizes), documents.terms.table(counts.columns[places])
    return pa.table(
        {
            "class": pa.array(documents.classes, pa.large_string()).take(labels),
            "rank": np.concatenate([np.arange(1, size + 1) for size in sizes]),
            **{name: terms[name] for name in terms.column_names},
            "score": scores,
            "class_df": held.astype(np.int64),
            "df": counts.df[places],
            "precision": held / counts.df[places],
            "coverage": held / counts.class_sizes[labels],
        }
    )


def top_keywords(
    documents: Documents, filter: Filter, per_class: int, progress: Progress | None = None
) -> pa.Table:
    """At most `per_class` terms of the vocabulary for each class, pins first, by the filter's score for it.

    The columns are class, rank, kind, key, term, score, class_df, df, precision and coverage.
    """
    counts, lists = count_classes(documents, progress=progress), {}
    pinned = np.isin(counts.columns, documents.pinned)
    for label, places, held, scores in class_lists(counts, FORMULAS[filter].one_class):
        kept = np.flatnonzero(_clear(counts, label, places, held))
        kept = kept[best_first(scores[kept])]
        kept = kept[np.argsort(~pinned[places[kept]], kind="stable")[:per_class]]
        lists[label] = places[kept], held[kept], scores[kept]
    return _table(documents, counts, lists)


def keywords_among(documents: Documents, terms: pa.Table, per_class: int | None = None) -> pa.Table:
    """A table's terms by class, with the columns of `top_keywords`, in order of chi-square for the class.

    A term is under the class that it points to most, and under any other that it clearly points to.
    """
    columns = np.setdiff1d(documents.terms.find(terms), [-1])
    counts, lists = count_classes(documents, columns[np.argsort(-documents.df[columns], kind="stable")]), {}
    own = point(counts).labels
    for label, places, held, scores in class_lists(counts, chi_square):
        kept = np.flatnonzero(_clear(counts, label, places, held) | (own[places] == label))
        kept = kept[best_first(scores[kept])[:per_class]]
        lists[label] = places[kept], held[kept], scores[kept]
    return _table(documents, counts, lists)
