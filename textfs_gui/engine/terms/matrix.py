"""Terms, and how often each occurs in each document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.pins import Term


def kinds_of(family: str, orders: Ints) -> pa.Array:
    """Kinds such as "word-2": a family of terms, and how many words or characters the term spans."""
    names = [f"{family}-{order}" for order in range(1, int(orders.max(initial=1)) + 1)]
    return pa.DictionaryArray.from_arrays((orders - 1).astype(np.int8, copy=False), names, safe=False)


def identities(table: pa.Table) -> pa.Array:
    kinds, keys = (table[name].cast(pa.large_string()).combine_chunks() for name in ("kind", "key"))
    return pc.binary_join_element_wise(kinds, keys, pa.scalar(":", pa.large_string()))


def term_columns(table: pa.Table) -> pa.Table:
    """Only kind, key and term, and of the same types whatever table they come from."""
    schema = pa.schema({"kind": pa.string(), "key": pa.large_string(), "term": pa.large_string()})
    return table.select(schema.names).cast(schema)


def distinct(table: pa.Table) -> pa.Table:
    """The first row of each term, in order."""
    numbers = pc.dictionary_encode(identities(table)).indices.to_numpy()
    return table.take(np.unique(numbers, return_index=True)[1])


@dataclass(frozen=True, eq=False)
class Terms:
    """A matrix's columns: family by family, in order of spelling of their keys.

    A term is its kind and key; `names` is how it is shown. `kinds` is dictionary-encoded.
    """

    kinds: pa.Array
    keys: pa.Array
    names: pa.Array

    def __len__(self) -> int:
        return len(self.keys)

    def table(self, columns: Ints) -> pa.Table:
        """The kind, key and term of these columns."""
        keys = self.keys.take(columns)
        names = keys if self.names is self.keys else self.names.take(columns)
        return pa.table({"kind": self.kinds.take(columns).cast(pa.string()), "key": keys, "term": names})

    def find(self, table: pa.Table) -> Ints:
        """The column of each of a table's terms (by kind and key), or -1 where there is none."""
        wanted, rows = table["key"].cast(self.keys.type), np.arange(len(table))
        columns = np.full(len(table), -1, np.int32)
        if len(table) > len(self):  # only the shorter side is ever hashed
            rows = np.flatnonzero(pc.is_in(wanted, self.keys))
            table, wanted = table.select(["kind", "key"]).take(rows), wanted.take(rows)
        likely = np.flatnonzero(pc.is_in(self.keys, wanted.combine_chunks()))
        places = pc.index_in(identities(table), identities(self.table(likely))).fill_null(-1)
        columns[rows] = np.append(likely, -1)[places.to_numpy()]
        return columns

    def locate(self, terms: Sequence[Term]) -> Ints:
        """As `find`, for terms that are not in a table."""
        if not terms:
            return np.empty(0, np.int32)
        return self.find(
            pa.table({"kind": [term.kind for term in terms], "key": [term.key for term in terms]})
        )


@dataclass(frozen=True, eq=False)
class TermMatrix:
    """Documents × terms int32 counts, before DF limits. A row's entries are in no particular order.

    `lengths` is the number of words in each document, stop words included.
    """

    counts: csr_array
    terms: Terms
    lengths: Ints
