"""From counts to what a model sees: some of the rows and columns, weighted."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.settings import Weighting

Rows: TypeAlias = tuple[Floats, Ints, Ints]


def rows_of(values: csr_array) -> Rows:
    """A matrix as kernels take it: values, their columns, and where each row starts."""
    return (
        values.data.astype(np.float32, copy=False),
        values.indices.astype(np.int32, copy=False),
        values.indptr.astype(np.int32, copy=False),
    )


@kernel
def _weighed(
    matrix: tuple[Ints, Ints, Ints], rows: Ints, place_of: Ints, idf: Floats, presence: bool, tfidf: bool
) -> Rows:
    counts, columns, starts = matrix
    values, places = np.empty(len(counts) + 1, np.float32), np.empty(len(counts) + 1, np.int32)
    new_starts, end = np.zeros(len(rows) + 1, np.int32), np.uint64(0)
    for turn in range(len(rows)):
        first, square = end, 0.0
        for at in range(np.uint64(starts[rows[turn]]), np.uint64(starts[rows[turn] + 1])):
            place = place_of[np.uint32(columns[at])]
            places[end], values[end] = place, 1 if presence else counts[at]
            end += np.uint64(place >= 0)
        if tfidf:
            for at in range(first, end):
                square += (values[at] * idf[np.uint32(places[at])]) ** 2
            for at in range(first, end):
                values[at] = values[at] * idf[np.uint32(places[at])] / np.sqrt(square)
        new_starts[turn + 1] = end
    return values[:end], places[:end], new_starts


def idf_of(df: Ints, documents: int) -> Floats:
    """Smoothed, as scikit-learn's is."""
    idf: Floats = np.log((1 + documents) / (1 + df)) + 1
    return idf


@dataclass(frozen=True, eq=False)
class Weigher:
    """The `columns` of a matrix that a model uses, and the IDF of each, which only TF-IDF needs."""

    weighting: Weighting
    columns: Ints
    idf: Floats

    def __call__(self, counts: csr_array, rows: Ints | None = None) -> csr_array:
        """Column i of the answer is `columns[i]`, in float32. Entries stay in their order."""
        rows = np.arange(counts.shape[0]) if rows is None else rows
        place_of = np.full(counts.shape[1], -1, np.int32)
        place_of[self.columns] = np.arange(len(self.columns), dtype=np.int32)
        data, indices, starts = (
            part.astype(np.int32, copy=False) for part in (counts.data, counts.indices, counts.indptr)
        )
        presence, tfidf = self.weighting is Weighting.PRESENCE, self.weighting is Weighting.TFIDF
        parts = _weighed((data, indices, starts), rows, place_of, self.idf, presence, tfidf)
        return csr_array(parts, shape=(len(rows), len(self.columns)))


def presence(counts: csr_array, columns: Ints, rows: Ints | None = None) -> csr_array:
    """Columns and entries ascend, so that sums depend on neither the list's order nor other texts."""
    values = Weigher(Weighting.PRESENCE, np.sort(columns), np.empty(0))(counts, rows)
    values.sort_indices()
    return values
