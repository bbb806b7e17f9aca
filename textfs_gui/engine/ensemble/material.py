"""What the base models of one kind of term share: its documents, their folds, and the terms kept."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar, cast

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Bools, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Weighting
from textfs_gui.engine.ensemble.lasso import kept_by_lasso
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Gram, Shrinking
from textfs_gui.engine.ensemble.twins import Twins
from textfs_gui.engine.evaluation.grid import Fold, GridPlan
from textfs_gui.engine.evaluation.weighting import Weigher
from textfs_gui.engine.terms.documents import Documents

Part = TypeVar("Part")

# Scores of so many documents tell DF limits apart, and further folds would only cost time.
ENOUGH_FOR_LIMITS = 20_000
# The ensemble model has few weights: so many documents, and so many of the rarest class, teach it enough.
ENOUGH_TEACHERS, ENOUGH_OF_A_CLASS = 60_000, 200
_WORDS = {f"{family}-{words}": words for family in ("word", "stem") for words in (2, 3)}


def in_gram(documents: Documents, gram: Gram) -> Bools:
    """Whether each column is of this gram. Every kind of term that is not a run of words is a unigram."""
    kinds = documents.terms.kinds
    wanted = np.array([_WORDS.get(kind, 1) == gram.words for kind in kinds.dictionary.to_pylist()])
    columns: Bools = wanted.take(kinds.indices.to_numpy())
    return columns


def teachers(labels: Ints, part_of: Ints) -> Bools:
    """The documents that teach the ensemble model: those of the first parts that are enough, or else all."""
    for parts in range(2, part_of.max() + 1):
        rows = part_of < parts
        sizes = np.bincount(labels[rows], minlength=labels.max() + 1)
        if sizes.sum() >= ENOUGH_TEACHERS and sizes.min() >= ENOUGH_OF_A_CLASS:
            return rows
    return np.ones(len(labels), bool)


def _of_gram(documents: Documents, gram: Gram) -> Documents:
    counts = documents.counts
    kept = np.flatnonzero(in_gram(documents, gram).take(counts.indices))
    parts = counts.data[kept], counts.indices[kept], np.searchsorted(kept, counts.indptr).astype(np.int32)
    own = csr_array(parts, shape=counts.shape)
    own.sort_indices()  # once, for every fold
    return replace(documents, counts=own)


class Material:
    """Each part is made once, by the first thread to need it."""

    def __init__(self, documents: Documents, gram: Gram, settings: EnsembleSettings, progress: Progress):
        self._everything, self._gram, self.settings, self.progress = documents, gram, settings, progress
        self._parts: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self.lowest_df = settings.lowest_df(documents.recipe.min_df)

    def _once(self, key: Hashable, make: Callable[[], Part]) -> Part:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._parts:
                self.progress.check()
                self._parts[key] = make()
            return cast(Part, self._parts[key])

    def _documents(self) -> Documents:
        documents = _of_gram(self._everything, self._gram)
        if not len(documents.within(self.lowest_df, 1.0)):
            raise TextFSError(
                f"There are no {self._gram.label.lower()} in {self.lowest_df} or more of the training texts."
            )
        return documents

    @property
    def documents(self) -> Documents:
        return self._once("documents", self._documents)

    @property
    def _part_of(self) -> Ints:
        return self._once("parts", lambda: self._everything.folds(self.settings.parts))

    def _plan(self) -> GridPlan:
        base, settings = self.documents.take(np.flatnonzero(self._part_of)), self.settings
        if settings.shrinking is Shrinking.LASSO:
            settings = settings.changed(min_dfs=[self.lowest_df], max_dfs=[1.0], folds=3)
        return GridPlan(base, settings.min_dfs, settings.max_dfs, settings, self.progress, ENOUGH_FOR_LIMITS)

    @property
    def plan(self) -> GridPlan:
        """Over the base-training documents: all but the first part. Lasso uses its folds to calibrate."""
        return self._once("plan", self._plan)

    def _turn(self, part: int) -> Fold:
        return self._once(("turn", part), lambda: Fold(self.documents, self._part_of == part, self.lowest_df))

    @property
    def teachers(self) -> Bools:
        return teachers(self._everything.labels, self._part_of)

    @property
    def turns(self) -> list[Fold]:
        """A fold for each part of the teachers."""
        return [self._turn(part) for part in range(self._part_of[self.teachers].max() + 1)]

    @property
    def whole(self) -> Fold:
        """The fold that leaves nothing out."""
        return self._turn(-1)

    def twins(self, fold: Fold) -> Twins:
        return self._once(("twins", fold), lambda: Twins(fold))

    def weigher(self, fold: Fold, span: range | None, weighting: Weighting) -> Weigher:
        """Of the terms in a span of DF or, with none, of those that lasso keeps."""
        if span is None:
            strength = self.settings.lasso_strength
            places = self._once(
                ("lasso", fold, weighting), lambda: kept_by_lasso(fold, weighting, strength, self.progress)
            )
            return fold.weigher(places, weighting)
        if len(fold.own):
            return fold.weigher(fold.kept(span), weighting)
        # These outlive the run, so base models with the same limits share their arrays.
        shared = self._once(("weigher", span), lambda: fold.weigher(fold.kept(span), weighting))
        return replace(shared, weighting=weighting)

    def tied_rows(self, span: range) -> Ints:
        """For each term that the whole keeps, its row of a linear model's weights."""
        return self._once(("rows", span), lambda: self.twins(self.whole).columns(span))
