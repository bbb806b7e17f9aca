"""Fitted classifiers as plain arrays, whichever library made them.

Each gives margins, documents × classes, whose softmax (after scaling) is its probabilities.
Kernels check no bounds, so arrays from a file must pass `sound` first.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.evaluation.weighting import Rows, rows_of

NEIGHBOURS = 15
# Added to shares of votes, so that a class with none is unlikely rather than impossible.
_FEW_VOTES = 0.01


def all_below(numbers: Ints, end: int) -> bool:
    return bool(((numbers >= 0) & (numbers < end)).all())


def is_array(array: Floats | Ints, dtype: type, *shape: int) -> bool:
    return array.dtype == dtype and array.shape == shape and bool(np.isfinite(array).all())


def _sound_rows(values: Floats, places: Ints, starts: Ints, rows: int, width: int) -> bool:
    return (
        is_array(starts, np.int32, rows + 1)
        and is_array(values, np.float32, starts[-1])
        and is_array(places, np.int32, starts[-1])
        and bool(starts[0] == 0 and (starts[:-1] <= starts[1:]).all())
        and all_below(places, width)
    )


def _from_votes(votes: Floats) -> Floats:
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-30)
    margins: Floats = np.log(np.maximum(shares, 0) + _FEW_VOTES / votes.shape[1])
    return margins


@dataclass(frozen=True, eq=False)
class Linear:
    """`weights` is terms × classes."""

    weights: Floats
    bias: Floats

    def margins(self, values: csr_array) -> Floats:
        margins: Floats = csr_array(rows_of(values), shape=values.shape) @ self.weights + self.bias
        return margins

    def sound(self, terms: int, classes: int) -> bool:
        return is_array(self.weights, np.float32, terms, classes) and is_array(self.bias, np.float32, classes)


@dataclass(frozen=True, eq=False)
class Tied(Linear):
    """Terms share weights: `rows` has each term's row of them."""

    rows: Ints

    def margins(self, values: csr_array) -> Floats:
        parts = values.data, self.rows.take(values.indices), values.indptr
        return super().margins(csr_array(parts, shape=(values.shape[0], len(self.weights))))

    def sound(self, terms: int, classes: int) -> bool:
        count = len(self.weights)
        return (
            super().sound(count, classes)
            and is_array(self.rows, np.int32, terms)
            and all_below(self.rows, count)
        )


@kernel
def _sum_leaves(
    rows: Rows, terms: int, roots: Ints, nodes: Ints, thresholds: Floats, leaves: Rows, sums: Floats
) -> None:
    values, columns, starts = rows
    amounts, labels, leaf_starts = leaves
    dense = np.zeros(terms, np.float32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = values[at]
        for node in roots:
            while nodes[node, 0] >= 0:
                value = dense[nodes[node, 0]]
                node = nodes[node, 1 if value == 0 else 2 if value <= thresholds[node] else 3]
            for at in range(leaf_starts[node], leaf_starts[node + 1]):
                sums[row, labels[at]] += amounts[at]
        for at in range(starts[row], starts[row + 1]):
            dense[columns[at]] = 0


@dataclass(frozen=True, eq=False)
class Boosted:
    """Trees whose leaves add up to margins.

    A row of `nodes` is a term (-1 in a leaf), then the next node if the term is absent, is at most the
    threshold, and is above it. `amounts`, `labels` and `starts` are a sparse matrix of nodes × classes.
    """

    roots: Ints
    nodes: Ints
    thresholds: Floats
    amounts: Floats
    labels: Ints
    starts: Ints
    bias: Floats

    def margins(self, values: csr_array) -> Floats:
        sums, leaves = np.tile(self.bias, (values.shape[0], 1)), (self.amounts, self.labels, self.starts)
        _sum_leaves(rows_of(values), values.shape[1], self.roots, self.nodes, self.thresholds, leaves, sums)
        return sums

    def sound(self, terms: int, classes: int) -> bool:
        count = self.thresholds.size
        if not (is_array(self.nodes, np.int32, count, 4) and is_array(self.thresholds, np.float64, count)):
            return False
        inner = np.flatnonzero(self.nodes[:, 0] >= 0)
        if not is_array(self.roots, np.int32, self.roots.size) or not all_below(self.roots, count):
            return False
        # A path only ever goes forwards, and stays in its own tree: so it ends, and soon.
        ends = np.append(self.roots, count)[np.searchsorted(self.roots, inner, side="right")]
        return (
            bool((self.roots[:-1] < self.roots[1:]).all())
            and all_below(self.nodes[inner, 0], terms)
            and bool(
                ((self.nodes[inner, 1:] > inner[:, None]) & (self.nodes[inner, 1:] < ends[:, None])).all()
            )
            and _sound_rows(self.amounts, self.labels, self.starts, count, classes)
            and is_array(self.bias, np.float32, classes)
        )


class Forest(Boosted):
    """Trees whose leaves add up to votes."""

    def margins(self, values: csr_array) -> Floats:
        return _from_votes(super().margins(values))


@kernel
def _poll(rows: Rows, holders: Rows, labels: Ints, weights: Floats, votes: Floats) -> None:
    values, columns, starts = rows
    held, documents, holder_starts = holders
    likeness = np.zeros(len(labels), np.float32)
    nearest, best = np.zeros(NEIGHBOURS, np.int64), np.zeros(NEIGHBOURS, np.float32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            for other in range(
                np.uint64(holder_starts[columns[at]]), np.uint64(holder_starts[columns[at] + 1])
            ):
                likeness[np.uint32(documents[other])] += values[at] * held[other]
        best[:] = 0
        for document in range(len(labels)):
            if likeness[document] > best[-1]:
                place = NEIGHBOURS - 1
                while place and best[place - 1] < likeness[document]:
                    best[place], nearest[place] = best[place - 1], nearest[place - 1]
                    place -= 1
                best[place], nearest[place] = likeness[document], document
            likeness[document] = 0
        for place in range(NEIGHBOURS):
            label = labels[nearest[place]]
            votes[row, label] += weights[label] * best[place]


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The most alike training documents vote, each by its cosine times its class's weight.

    `values`, `documents` and `starts` are a sparse matrix of terms × documents of unit length. Unlike
    scikit-learn's, it makes no table of distances, and so takes a fraction of the time and memory.
    """

    values: Floats
    documents: Ints
    starts: Ints
    labels: Ints
    weights: Floats

    @cached_property
    def _shares(self) -> Floats:
        """They decide for a document that is like no other."""
        return self.weights * np.bincount(self.labels, minlength=len(self.weights)) / len(self.labels)

    def margins(self, values: csr_array) -> Floats:
        votes = np.tile(1e-6 * self._shares, (values.shape[0], 1)).astype(np.float32)
        _poll(rows_of(values), (self.values, self.documents, self.starts), self.labels, self.weights, votes)
        return _from_votes(votes)

    def sound(self, terms: int, classes: int) -> bool:
        return (
            is_array(self.labels, np.int32, max(self.labels.size, 1))
            and all_below(self.labels, classes)
            and is_array(self.weights, np.float32, classes)
            and _sound_rows(self.values, self.documents, self.starts, terms, len(self.labels))
        )


Model: TypeAlias = Linear | Boosted | Neighbours
