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


def _counts(fold: Fold, places: Ints, rows: Ints, new_columns: Ints, width: int) -> csr_array:
    """Entries that come to share a column stay apart, since each adds to its document's length."""
    found = Weigher(Weighting.COUNTS, fold.columns[places], np.empty(0))(fold.counts, rows)
    parts = found.data.astype(np.int32), new_columns.take(found.indices), found.indptr
    return csr_array(parts, shape=(len(rows), width))


class Twins:
    """A fold's sets of twins, in the order of their first terms. DF limits keep or drop a set whole."""

    def __init__(self, fold: Fold) -> None:
        # Sums wrap around, which makes them 64-bit hashes of the columns.
        codes = np.zeros(fold.counts.shape[0], np.int64)
        codes[fold.seen] = np.random.default_rng(0).integers(0, 2**63, len(fold.seen))
        marks = (fold.counts.T @ codes).take(fold.columns) + fold.pinned
        self._fold, self._set_of = fold, pc.dictionary_encode(pa.array(marks)).indices.to_numpy()
        self._firsts = np.flatnonzero(np.diff(np.maximum.accumulate(self._set_of), prepend=-1))
        self._sizes, width = np.bincount(self._set_of).astype(float), len(self._firsts)
        self._idf = idf_of(fold.df[self._firsts], len(fold.seen))
        self._seen = _counts(fold, self._firsts, fold.seen, np.arange(width, dtype=np.int32), width)
        self._unseen = _counts(fold, np.arange(len(marks)), fold.own, self._set_of, width)

    def _kept(self, span: range) -> Ints:
        kept = self._fold.pinned[self._firsts]
        kept[slice(*self._firsts.searchsorted([span.start, span.stop]))] = True
        return np.flatnonzero(kept)

    def merged(self, span: range, weighting: Weighting) -> tuple[csr_array, csr_array, Floats]:
        """The seen and the unseen documents' values with a column for each set kept, and the sets' sizes.

        A seen column is one twin's times the root of their number, which keeps documents' lengths and
        products. An unseen one has an entry for each twin, to be multiplied by the weights of one.
        """
        sets = self._kept(span)
        sizes, idf = self._sizes[sets], self._idf[sets]
        values = Weigher(weighting, sets, idf * np.sqrt(sizes))(self._seen)
        if weighting is not Weighting.TFIDF:
            values.data *= np.sqrt(sizes, dtype=np.float32).take(values.indices)
        return values, Weigher(weighting, sets, idf)(self._unseen), sizes

    def columns(self, span: range) -> Ints:
        """For each term that the fold keeps, its set's column."""
        sets = self._kept(span)
        column_of = np.empty(len(self._firsts), np.int32)
        column_of[sets] = np.arange(len(sets))
        columns: Ints = column_of.take(self._set_of[self._fold.kept(span)])
        return columns
