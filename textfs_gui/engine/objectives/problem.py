"""The training documents, laid out for the objectives' kernels."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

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
def _scrambled(number: int) -> np.uint64:
    """SplitMix64's finaliser: sums of these collide about once in 2⁶⁴."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def merge_rows(problem: Problem, subset: Ints, tags: Ints) -> tuple[Ints, Ints]:
    """Group the rows that have the same tag and the same values of `subset`.

    Return each row's group and each group's first row; groups are numbered in order of appearance.
    """
    starts, rows, values = problem.starts, problem.rows, problem.values
    hashes = np.empty(len(tags), np.uint64)
    for row in range(len(tags)):
        hashes[row] = _scrambled(-2 - tags[row])
    for term in subset:
        key = _scrambled(term)
        for entry in range(starts[term], starts[term + 1]):
            hashes[rows[entry]] += key * np.uint64(values[entry])
    capacity = 4
    while capacity < 2 * len(tags):
        capacity *= 2
    slots = np.zeros(capacity, np.int32)
    group_of, firsts = np.empty(len(tags), np.int32), np.empty(len(tags), np.int32)
    groups = 0
    for row in range(len(tags)):
        slot = np.int64(hashes[row] >> np.uint64(24)) & (capacity - 1)
        while slots[slot] and hashes[firsts[slots[slot] - 1]] != hashes[row]:
            slot = (slot + 1) & (capacity - 1)
        if not slots[slot]:
            firsts[groups] = row
            groups += 1
            slots[slot] = groups
        group_of[row] = slots[slot] - 1
    return group_of, firsts[:groups]


def _laid_out(
    counts: csr_array, labels: Ints, folds: Ints, copies: Ints, actual: Ints, scorer: Scorer
) -> Problem:
    columns = counts.tocsc()
    small = (array.astype(np.int32) for array in (columns.indices, columns.data, labels, folds, copies))
    rows, values, labels, folds, copies = small
    fold_starts = np.searchsorted(folds, np.arange(len(actual) + 1))
    return Problem(
        columns.indptr.astype(np.int64), rows, values, labels, folds, copies, fold_starts, actual, scorer
    )


def lay_out(
    counts: csr_array, labels: Ints, folds: Ints, classes: int, scorer: Scorer
) -> tuple[Problem, Ints]:
    """Return the problem for documents × candidates `counts`, and each document's row in it."""
    cells = (folds * classes + labels).astype(np.int32)
    actual = np.bincount(cells, minlength=(int(folds.max()) + 1) * classes).reshape(-1, classes)
    unmerged = _laid_out(counts, labels, folds, np.ones_like(labels), actual, scorer)
    group_of, firsts = merge_rows(unmerged, np.arange(counts.shape[1]), cells)
    order = np.argsort(cells[firsts], kind="stable")
    kept = firsts[order]
    problem = _laid_out(counts[kept], labels[kept], folds[kept], np.bincount(group_of)[order], actual, scorer)
    return problem, np.argsort(order)[group_of]


def class_weights(sizes: Ints, power: float | Floats) -> Floats:
    """For each row of class sizes, scikit-learn's balanced weights to a power; 1 for an absent class."""
    even = sizes.sum(axis=1, keepdims=True) / np.count_nonzero(sizes, axis=1, keepdims=True)
    weights: Floats = np.where(sizes > 0, even / np.maximum(sizes, 1), 1.0) ** power
    return weights


def log_priors(sizes: Ints, power: float | Floats) -> Floats:
    """Naive Bayes' class priors, up to a constant. A class with no training documents is never predicted."""
    return np.where(sizes > 0, np.log(np.maximum(sizes, 1)) * (1 - power), -1e5)
