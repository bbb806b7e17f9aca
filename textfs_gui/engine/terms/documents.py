"""Labelled rows of a term matrix: all that a method is given."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.split import assign_folds
from textfs_gui.engine.terms.matrix import Terms
from textfs_gui.engine.terms.recipe import Recipe


@kernel
def _frequencies(columns: Ints, width: int) -> Ints:
    """`np.bincount`, which would first widen every index while it holds the GIL."""
    found = np.zeros(width, np.int64)
    for column in columns:
        found[np.uint32(column)] += 1
    return found


@dataclass(frozen=True, eq=False)
class Documents:
    """`counts` keeps every column of the matrix, so a column number means the same term in every part."""

    counts: csr_array
    labels: Ints
    groups: Ints
    classes: tuple[str, ...]
    terms: Terms
    recipe: Recipe
    seed: int

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Ints) -> "Documents":
        return replace(self, counts=self.counts[rows], labels=self.labels[rows], groups=self.groups[rows])

    def folds(self, count: int) -> Ints:
        """Each document's fold. Every method gets the same folds, so their scores compare."""
        return assign_folds(self.labels, self.groups, count, self.seed)

    @cached_property
    def df(self) -> Ints:
        """For every column, how many of these documents hold it."""
        return _frequencies(self.counts.indices, self.counts.shape[1])

    def within(self, min_df: int, max_df: float) -> Ints:
        """The columns within DF limits, in the order that breaks ties: higher DF, then spelling."""
        columns = np.flatnonzero((self.df >= max(min_df, 1)) & (self.df <= max_df * len(self) + 1e-9))
        # DF and column in one number: sorting values is several times faster than a stable argsort.
        return np.sort(columns - (self.df.take(columns) << 32)) & 0xFFFFFFFF

    @cached_property
    def vocabulary(self) -> Ints:
        """The columns within the recipe's DF limits, in the order that breaks ties. Never empty."""
        columns = self.within(self.recipe.min_df, self.recipe.max_df)
        if len(columns):
            return columns
        if not self.df.any():
            raise TextFSError("The training texts hold no terms. Check the text column and the recipe.")
        raise TextFSError(
            f"No terms are left: none occurs in at least {self.recipe.min_df:,} and at most "
            f"{self.recipe.max_df:.0%} of the {len(self):,} training documents. Widen the DF limits."
        )
