"""From counts to what a model sees: some of the columns, weighted."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.settings import Weighting


@kernel
def _weighed(
    rows: tuple[Ints, Ints, Ints], place_of: Ints, factors: Floats, presence: bool, unit_length: bool
) -> tuple[Floats, Ints, Ints]:
    counts, columns, starts = rows
    values, places = np.empty(len(counts) + 1), np.empty(len(counts) + 1, np.int32)
    new_starts, end = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        first, square = end, 0.0
        for at in range(starts[row], starts[row + 1]):
            places[end], values[end] = place_of[columns[at]], 1 if presence else counts[at]
            end += places[end] >= 0
        if unit_length:
            for at in range(first, end):
                values[at] *= factors[places[at]]
                square += values[at] ** 2
            for at in range(first, end):
                values[at] /= np.sqrt(square)
        new_starts[row + 1] = end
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

    def __call__(self, counts: csr_array) -> csr_array:
        """Column i of the answer is `columns[i]`. Entries stay in their order."""
        place_of = np.full(counts.shape[1], -1, np.int32)
        place_of[self.columns] = np.arange(len(self.columns))
        data, indices, starts = (
            part.astype(np.int32, copy=False) for part in (counts.data, counts.indices, counts.indptr)
        )
        presence, unit_length = self.weighting is Weighting.PRESENCE, self.weighting is Weighting.TFIDF
        parts = _weighed((data, indices, starts), place_of, self.idf, presence, unit_length)
        return csr_array(parts, shape=(counts.shape[0], len(self.columns)))
