"""The training documents as the objectives' kernels see them."""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.metrics import Scorer


class Problem(NamedTuple):
    """A row stands for `copies` documents with the same fold, label and candidates. Rows are sorted by fold.

    Candidate j has `values[i]` in `rows[i]` for i in `starts[j]:starts[j + 1]`, rows ascending.
    """

    starts: Ints
    rows: Ints
    values: Ints
    labels: Ints
    folds: Ints
    copies: Ints
    fold_starts: Ints
    actual: Ints  # folds × classes: validation documents
    scorer: Scorer


@kernel
def scrambled(number: int) -> np.uint64:
    """SplitMix64's finaliser: sums of these collide about once in 2⁶⁴."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def group_equals(hashes: Ints) -> tuple[Ints, Ints]:
    """Return each item's group and each group's first item; groups are numbered in order of appearance."""
    capacity = 4
    while capacity < 2 * len(hashes):
        capacity *= 2
    slots = np.zeros(capacity, np.int32)
    group_of, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    groups = 0
    for item in range(len(hashes)):
        slot = np.int64(hashes[item] >> np.uint64(24)) & (capacity - 1)
        while slots[slot] and hashes[firsts[slots[slot] - 1]] != hashes[item]:
            slot = (slot + 1) & (capacity - 1)
        if not slots[slot]:
            firsts[groups] = item
            groups += 1
            slots[slot] = groups
        group_of[item] = slots[slot] - 1
    return group_of, firsts[:groups]


@kernel
def _row_hashes(problem: Problem, subset: Ints, tags: Ints) -> Ints:
    hashes = np.empty(len(tags), np.uint64)
    for row in range(len(tags)):
        hashes[row] = scrambled(-2 - tags[row])
    for term in subset:
        key = scrambled(term)
        for entry in range(np.uint64(problem.starts[term]), np.uint64(problem.starts[term + 1])):
            hashes[np.uint32(problem.rows[entry])] += key * np.uint64(problem.values[entry])
    return hashes


def merge_rows(problem: Problem, subset: Ints, tags: Ints) -> tuple[Ints, Ints]:
    """`group_equals` for the rows that have the same tag and the same values of `subset`."""
    return group_equals(_row_hashes(problem, subset, tags))


def sum_by_term(problem: Problem, amounts: Ints) -> Ints:
    """Of an amount for each entry."""
    sums = np.concatenate([[0], amounts], dtype=np.int64)  # a cumsum that had to cast would hold the GIL
    return np.diff(sums.cumsum()[problem.starts])


def class_weights(sizes: Ints, power: float | Floats) -> Floats:
    """For each row of class sizes, scikit-learn's balanced weights to a power; 1 for an absent class."""
    even = sizes.sum(axis=1, keepdims=True) / np.count_nonzero(sizes, axis=1, keepdims=True)
    weights: Floats = np.where(sizes > 0, even / np.maximum(sizes, 1), 1.0) ** power
    return weights


def log_priors(sizes: Ints, power: float | Floats) -> Floats:
    """Naive Bayes' class priors, up to a constant. A class with no training documents is never predicted."""
    return np.where(sizes > 0, np.log(np.maximum(sizes, 1)) * (1 - power), -1e5)
