"""How many documents of each class hold each term: all that a filter needs to know."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.terms.documents import Documents


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Every array over terms follows `columns`. `held` is classes × terms, with no stored zeros."""

    columns: Ints
    held: csr_array
    class_sizes: Ints
    df: Ints
    tf: Ints

    @cached_property
    def documents(self) -> int:
        return int(self.class_sizes.sum())

    @cached_property
    def present_classes(self) -> list[int]:
        """The classes that have documents, largest first."""
        order = np.argsort(-self.class_sizes, kind="stable")
        return [int(label) for label in order if self.class_sizes[label]]

    def of_class(self, label: int) -> tuple[Ints, Ints]:
        """The places in `columns` of the terms that a class uses, and how many of its documents hold each."""
        row = slice(self.held.indptr[label], self.held.indptr[label + 1])
        return self.held.indices[row].astype(np.intp), self.held.data[row]


def count_classes(documents: Documents, columns: Ints | None = None) -> ClassCounts:
    """Count `columns`, by default the vocabulary. Time and memory follow the matrix's stored entries."""
    columns = documents.vocabulary if columns is None else columns
    chosen = documents.counts[:, columns]
    ones = np.ones(len(documents), dtype=np.int32)
    tf = chosen.T @ ones.astype(np.int64)
    chosen.data[:] = 1
    rows = np.arange(len(documents), dtype=np.int32)
    shape = (len(documents.classes), len(documents))
    members = csr_array((ones, (documents.labels.astype(np.int32), rows)), shape=shape)
    return ClassCounts(columns, members @ chosen, np.diff(members.indptr), documents.df[columns], tf)
