"""Twins: terms with the same count in every training document, which a linear learner must weigh alike.

Most pairs and triples of words are twins of others, from one text or one quoted passage. A fit that has one
column for each set of twins finds the same model in a fraction of the time and memory.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.settings import Weighting
from textfs_gui.engine.evaluation.grid import Fold
from textfs_gui.engine.evaluation.weighting import Weigher, idf_of


class Twins:
    """A fold's sets of twins, numbered in the order of their first terms."""

    def __init__(self, fold: Fold) -> None:
        # Sums wrap around, which makes them 64-bit hashes of the columns.
        marks = fold.counts.T @ np.random.default_rng(0).integers(0, 2**63, len(fold.labels))
        self._set_of = pc.dictionary_encode(pa.array(marks)).indices.to_numpy()
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(self._set_of), prepend=-1))
        self._counts, self._idf = fold.counts[:, firsts], idf_of(fold.df[firsts], len(fold.labels))

    def merged(self, places: Ints, weighting: Weighting) -> tuple[csr_array, Floats, Ints]:
        """The values of some terms with a column for each set, the sets' sizes, and each term's column.

        A column is one twin's times the root of their number, which keeps documents' lengths and products.
        """
        set_of = self._set_of[places]
        held = np.bincount(set_of, minlength=len(self._idf))
        sets, columns = np.flatnonzero(held), np.cumsum(held > 0, dtype=np.int32)[set_of] - 1
        sizes = held[sets].astype(float)
        values = Weigher(weighting, sets, self._idf[sets] * np.sqrt(sizes))(self._counts)
        if weighting is not Weighting.TFIDF:
            values.data *= np.sqrt(sizes).take(values.indices)
        return values, sizes, columns
