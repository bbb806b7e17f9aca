"""Naive Bayes as sums that terms can join and leave.

With add-one smoothing, both models score a row for a class as
    evidence[class, row] + lengths[row] · slope[class] + offset[class].
A term adds evidence only to the rows that hold it and the classes in which it was seen.

Logarithms are rounded to multiples of 2⁻³², which makes every sum exact. A score is therefore the same
whatever the path to its subset, and on any number of threads.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints, Whole
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.objectives.problem import Problem

GRID = 2.0**32


class Bayes(NamedTuple):
    multinomial: bool
    trained: Ints  # folds × classes: training documents
    priors: Floats  # folds × classes
    logs: Floats  # logs[i] is log(i), on the grid


class Sums(NamedTuple):
    evidence: Floats  # classes × rows
    lengths: Floats  # rows
    totals: Floats  # folds × classes: the terms' `mass`


@inner_kernel
def count_term(problem: Problem, term: int, seen: Ints) -> None:
    """Fill `seen` (folds + 1 × classes) with the term's count in each fold's training documents."""
    folds, classes = problem.actual.shape
    for fold in range(folds + 1):
        for label in range(classes):
            seen[fold, label] = 0
    for entry in range(np.uint64(problem.starts[term]), np.uint64(problem.starts[term + 1])):
        row = np.uint32(problem.rows[entry])
        amount, own = problem.values[entry] * problem.copies[row], np.uint32(problem.labels[row])
        seen[np.uint32(problem.folds[row]), own] -= amount
        seen[folds, own] += amount
    for fold in range(folds):
        for label in range(classes):
            seen[fold, label] += seen[folds, label]


@inner_kernel
def weight(bayes: Bayes, trained: int, seen: int) -> float:
    """The evidence that one occurrence of a term gives; 0 for a class in which it was not seen."""
    if bayes.multinomial:
        return float(bayes.logs[seen + 1])
    return float(bayes.logs[seen + 1] - bayes.logs[trained - seen + 1] + bayes.logs[trained + 1])


@inner_kernel
def mass(bayes: Bayes, trained: int, seen: Whole) -> float:
    """A term's part in `totals`: its occurrences (multinomial) or the log-chance of its absence."""
    return float(seen if bayes.multinomial else bayes.logs[trained - seen + 1] - bayes.logs[trained + 2])


@inner_kernel
def slope(bayes: Bayes, trained: int, total: float, size: int) -> float:
    if bayes.multinomial:
        return float(-np.rint(np.log(max(total + size, 1.0)) * GRID) / GRID)
    return float(-bayes.logs[trained + 1])


@inner_kernel
def offset(bayes: Bayes, prior: float, total: float) -> float:
    return prior if bayes.multinomial else prior + total


@inner_kernel
def toggle(
    problem: Problem, bayes: Bayes, sums: Sums, fold: int, span: tuple[int, int], sign: int, seen: Ints
) -> int:
    """Add (sign 1) or remove (sign -1) a term in one fold, and return where its next fold's entries start.

    `span` runs from its first entry in the fold to the end of all its entries. `seen` is `count_term`'s.
    """
    start = end = span[0]
    while end < span[1] and problem.rows[end] < problem.fold_starts[fold + 1]:
        sums.lengths[np.uint32(problem.rows[end])] += sign * problem.values[end]
        end += 1
    rows, values = problem.rows[start:end], problem.values[start:end]
    for label in range(problem.actual.shape[1]):
        trained, count = bayes.trained[fold, label], seen[fold, label]
        sums.totals[fold, label] += sign * mass(bayes, trained, count)
        if count:
            step, evidence = sign * weight(bayes, trained, count), sums.evidence[label]
            for entry in range(len(rows)):
                evidence[np.uint32(rows[entry])] += step * values[entry]
    return end


@kernel
def toggle_all(problem: Problem, bayes: Bayes, sums: Sums, terms: Ints, sign: int) -> None:
    seen = np.empty((len(problem.actual) + 1, problem.actual.shape[1]), np.int64)
    for term in terms:
        count_term(problem, term, seen)
        entry = problem.starts[term]
        for fold in range(len(problem.actual)):
            entry = toggle(problem, bayes, sums, fold, (entry, problem.starts[term + 1]), sign, seen)
