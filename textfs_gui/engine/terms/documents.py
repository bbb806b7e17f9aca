"""Labelled rows of a term matrix: all that a method is given."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.split import assign_folds
from textfs_gui.engine.terms.integers import frequencies, stable_order
from textfs_gui.engine.terms.matrix import Terms
from textfs_gui.engine.terms.recipe import Recipe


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
        return frequencies([self.counts.indices], self.counts.shape[1])

    def within(self, min_df: int, max_df: float) -> Ints:
        """The columns within DF limits, in the order that breaks ties: higher DF, then spelling."""
        columns = np.flatnonzero((self.df >= max(min_df, 1)) & (self.df <= max_df * len(self) + 1e-9))
        return columns.take(stable_order(len(self) - self.df.take(columns)))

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
