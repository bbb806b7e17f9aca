"""Terms, and how often each occurs in each document."""

from dataclasses import dataclass

import pyarrow as pa
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints


@dataclass(frozen=True, eq=False)
class Terms:
    """A matrix's columns, in order of spelling. A term is its kind and key; `names` is how it is shown."""

    kinds: pa.Array
    keys: pa.Array
    names: pa.Array

    def __len__(self) -> int:
        return len(self.keys)

    def table(self, columns: Ints) -> pa.Table:
        """The kind, key and term of these columns."""
        return pa.table({"kind": self.kinds, "key": self.keys, "term": self.names}).take(columns)

    def find(self, table: pa.Table) -> Ints:
        """The column of each of a table's terms (by kind and key), or -1 where there is none."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class TermMatrix:
    """Documents × terms int32 counts, before DF limits. A row's entries are in no particular order."""

    counts: csr_array
    terms: Terms
