"""An objective in which some terms are always present, and no search can see or move them."""

from copy import copy
from typing import Self

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.objectives.base import Position, Scores, StepwiseObjective, Subsets


class WithPins(StepwiseObjective):
    """The pinned terms are the last `count` candidates of `whole`."""

    def __init__(self, whole: StepwiseObjective, count: int) -> None:
        self._whole, self.size = whole, whole.size - count
        self._pinned = np.arange(self.size, whole.size)

    def _joined(self, subset: Ints) -> Ints:
        return np.concatenate([subset, self._pinned])

    def _all_joined(self, batch: Subsets) -> Subsets:
        count = len(self._pinned)
        members = np.insert(
            batch.members, np.repeat(batch.starts[1:], count), np.tile(self._pinned, len(batch))
        )
        return Subsets(members, batch.starts + count * np.arange(len(batch.starts)))

    def cost(self, subset: Ints) -> float:
        return self._whole.cost(self._joined(subset))

    def memory(self, subset: Ints, at_once: int) -> float:
        return self._whole.memory(self._joined(subset), at_once)

    def subsets(self, batch: Subsets, progress: Progress, *, with_loss: bool = False) -> Scores:
        return self._whole.subsets(self._all_joined(batch), progress, with_loss=with_loss)

    def near(self, batch: Subsets, progress: Progress) -> Self:
        moved = copy(self)
        moved._whole = self._whole.near(self._all_joined(batch), progress)
        return moved

    def position(self, subset: Ints, progress: Progress) -> Position:
        return _PinnedPosition(self._whole.position(self._joined(subset), progress), subset)


class _PinnedPosition(Position):
    def __init__(self, whole: Position, subset: Ints) -> None:
        self._whole, self.subset = whole, subset

    @property
    def folds(self) -> Floats:
        return self._whole.folds

    def neighbours(self, terms: Ints, progress: Progress) -> Scores:
        return self._whole.neighbours(terms, progress)

    def losses(self, terms: Ints, progress: Progress) -> Floats:
        return self._whole.losses(terms, progress)

    def promise(self, terms: Ints, progress: Progress) -> Floats:
        return self._whole.promise(terms, progress)

    def moved(self, terms: Ints, progress: Progress) -> Position:
        return _PinnedPosition(self._whole.moved(terms, progress), self.after(terms))
