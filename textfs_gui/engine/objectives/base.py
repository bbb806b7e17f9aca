"""What a search may ask of an objective.

Candidates are numbered from 0 in the order that breaks ties. A subset is an ascending array of them.
Scores are oriented so that higher is better.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel, thread_count
from textfs_gui.engine.core.progress import Progress

# In rough arithmetic operations: less is not worth a thread, and more would delay Stop.
_SMALLEST_PIECE = 1e5
_LARGEST_PIECE = 5e7


@dataclass(frozen=True, eq=False)
class Subsets:
    """A batch, packed: subset i is `members[starts[i]:starts[i + 1]]`."""

    members: Ints
    starts: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Ints:
        return self.members[self.starts[index] : self.starts[index + 1]]


@dataclass(frozen=True, eq=False)
class Scores:
    """`folds` is subsets × folds. `loss`, if it was computed, is a smooth loss for breaking ties."""

    folds: Floats
    loss: Floats | None = None

    @cached_property
    def mean(self) -> Floats:
        """Rounded, so that the order of a sum never decides a tie."""
        mean: Floats = np.round(np.einsum("ij->i", self.folds) / self.folds.shape[1], 12)
        return mean


class Position(ABC):
    """One subset, fitted, from which its neighbours are cheap to score. It never changes."""

    subset: Ints

    def direction(self, terms: Ints) -> int:
        """1 if `terms` would be added, -1 if removed."""
        return -1 if len(terms) and terms[0] in self.subset else 1

    def after(self, terms: Ints) -> Ints:
        """The subset with `terms` added or removed."""
        if self.direction(terms) > 0:
            return np.sort(np.concatenate([self.subset, terms]))
        return np.delete(self.subset, np.searchsorted(self.subset, terms))

    @property
    @abstractmethod
    def folds(self) -> Floats:
        """Its own score in each fold."""

    @abstractmethod
    def neighbours(self, terms: Ints, progress: Progress) -> Scores:
        """Score the subset with each of `terms` added, or removed. Log loss comes too where it is free."""

    @abstractmethod
    def losses(self, terms: Ints, progress: Progress) -> Floats:
        """The log loss after each of the same moves."""

    @abstractmethod
    def promise(self, terms: Ints, progress: Progress) -> Floats:
        """Screen the same moves: a quick estimate of how good each is for the loss; only the order counts."""

    @abstractmethod
    def moved(self, terms: Ints, progress: Progress) -> "Position":
        """The position with all of `terms` added or removed."""


class Objective(ABC):
    """Scores subsets of `size` candidates by cross-validation."""

    size: int

    @abstractmethod
    def cost(self, subset: Ints) -> float:
        """Roughly how many arithmetic operations scoring a subset takes."""

    @abstractmethod
    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores: ...

    def near(self, batch: Subsets, progress: Progress) -> Self:
        """An objective with the same scores that is quicker for subsets like these. This one is unchanged."""
        return self


class StepwiseObjective(Objective):
    """An objective that can also work outwards from a subset."""

    @abstractmethod
    def position(self, subset: Ints, progress: Progress) -> Position: ...

    @abstractmethod
    def memory(self, subset: Ints, at_once: int) -> float:
        """Roughly the bytes that a search needs to score so many subsets like this one at once."""


def pieces_of(costs: Floats | Ints, threads: int = 1) -> list[slice]:
    """Slices of about equal cost, short enough for Stop, and a multiple of `threads` where that pays."""
    total = float(costs.sum())
    threads = max(1, min(threads, int(total / _SMALLEST_PIECE)))
    count = threads * (1 + int(total / threads / _LARGEST_PIECE))
    ends = []
    if count > 1:
        ends = (
            costs.cumsum()
            .searchsorted([total * piece // count for piece in range(1, count)], "right")
            .tolist()
        )
    return [slice(start, end) for start, end in pairwise([0, *ends, len(costs)]) if start < end]


def in_pieces(work: Callable[[slice], object], costs: Floats | Ints, progress: Progress) -> None:
    """Run `work` on slices of about equal cost, on every core, noticing Stop between them."""

    def run(piece: slice) -> None:
        progress.check()
        work(piece)

    in_parallel(run, pieces_of(costs, thread_count()))


def highest(values: Floats, count: int) -> Ints:
    """The places of the `count` highest values, ascending. Ties go to the earlier."""
    if count >= len(values):
        return np.arange(len(values))
    cut = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > cut)
    return np.sort(np.concatenate([above, np.flatnonzero(values == cut)[: count - len(above)]]))


def inverse(order: Ints) -> Ints:
    """Where each number stands in a permutation."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places
