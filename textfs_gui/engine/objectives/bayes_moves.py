"""Exact Naive Bayes scores for every one-term move from a subset, at about the cost of reading the term.

Rows with the same values of the subset share their class scores, so they are merged into groups. The
groups' scores already include the move of a term that no class has seen. A real term differs in two ways:
- the rows that hold it gain `held` for each occurrence;
- every row gains `shift` times its exposure (1 for Bernoulli, its length for multinomial). That is small,
  and can change only the groups whose best two classes are closer than it, which are kept in order.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.metrics import score_counts
from textfs_gui.engine.objectives.bayes_counts import Bayes, Sums, count_term, mass, offset, slope, weight
from textfs_gui.engine.objectives.problem import Problem, merge_rows

# Groups sort by (fold, predicted class) · _CELL + margin. No shift reaches _WIDE_MARGIN.
_CELL = 128.0
_WIDE_MARGIN = 100.0
_ROUNDING = 1e-7


class Groups(NamedTuple):
    sign: int
    size: int  # of the subset after the move
    totals: Floats  # folds × classes, after the move of an unseen term
    slopes: Floats  # the same
    group_of: Ints  # rows
    scores: Floats  # groups × classes
    exposures: Floats
    guesses: Ints
    members: Ints  # groups × classes + 1: documents of each class, then of all
    tallies: Ints  # folds × 2 × classes: hits and predictions


class CloseCalls(NamedTuple):
    groups: Ints
    keys: Floats
    cell_starts: Ints


@kernel
def _grouped(
    problem: Problem, bayes: Bayes, sums: Sums, group_of: Ints, firsts: Ints, size: int, sign: int
) -> tuple[Groups, Floats]:
    folds, classes = problem.actual.shape
    totals, slopes, offsets = (
        np.empty((folds, classes)),
        np.empty((folds, classes)),
        np.empty((folds, classes)),
    )
    for fold in range(folds):
        for label in range(classes):
            trained = bayes.trained[fold, label]
            totals[fold, label] = sums.totals[fold, label] + sign * mass(bayes, trained, np.int64(0))
            slopes[fold, label] = slope(bayes, trained, totals[fold, label], size)
            offsets[fold, label] = offset(bayes, bayes.priors[fold, label], totals[fold, label])
    members = np.zeros((len(firsts), classes + 1), np.int32)
    for row in range(len(group_of)):
        members[group_of[row], problem.labels[row]] += problem.copies[row]
        members[group_of[row], classes] += problem.copies[row]
    scores, exposures, keys = np.empty((len(firsts), classes)), np.empty(len(firsts)), np.empty(len(firsts))
    guesses, tallies = np.empty(len(firsts), np.int32), np.zeros((folds, 2, classes), np.int64)
    for group in range(len(firsts)):
        row = firsts[group]
        fold, best, second, guess = problem.folds[row], -1e300, -1e300, 0
        for label in range(classes):
            score = sums.evidence[label, row] + sums.lengths[row] * slopes[fold, label] + offsets[fold, label]
            scores[group, label] = score
            second = max(second, min(score, best))
            if score > best:
                best, guess = score, label
        exposures[group] = sums.lengths[row] if bayes.multinomial else 1.0
        margin = (best - second) / exposures[group] if exposures[group] else _WIDE_MARGIN
        keys[group] = (fold * classes + guess) * _CELL + min(margin, _WIDE_MARGIN)
        guesses[group] = guess
        tallies[fold, 0, guess] += members[group, guess]
        tallies[fold, 1, guess] += members[group, classes]
    return Groups(sign, size, totals, slopes, group_of, scores, exposures, guesses, members, tallies), keys


def group_rows(
    problem: Problem, bayes: Bayes, sums: Sums, subset: Ints, sign: int
) -> tuple[Groups, CloseCalls]:
    """Prepare for additions (sign 1) or removals (-1); with sign 0 the scores are the subset's own."""
    group_of, firsts = merge_rows(problem, subset, problem.folds)
    groups, keys = _grouped(problem, bayes, sums, group_of, firsts, len(subset) + sign, sign)
    order = keys.argsort()
    keys = keys[order]
    return groups, CloseCalls(order, keys, keys.searchsorted(np.arange(problem.actual.size + 1) * _CELL))


@inner_kernel
def effects(bayes: Bayes, groups: Groups, fold: int, seen: Ints, shift: Floats, held: Floats) -> float:
    """Fill in a term's `shift` and `held` for one fold, and return the largest shift."""
    largest = -1e300
    for label in range(len(shift)):
        trained, count, rate = bayes.trained[fold, label], seen[fold, label], groups.slopes[fold, label]
        shift[label], held[label] = 0.0, groups.sign * rate
        if count:
            change = groups.sign * (mass(bayes, trained, count) - mass(bayes, trained, np.int64(0)))
            new_rate = slope(bayes, trained, groups.totals[fold, label] + change, groups.size)
            shift[label] = new_rate - rate if bayes.multinomial else change
            held[label] = groups.sign * (weight(bayes, trained, count) + new_rate)
        largest = max(largest, shift[label])
    return largest


@inner_kernel
def _guess(groups: Groups, group: np.uint32, shift: Floats, held: Floats, occurrences: float) -> int:
    best, guess, exposure = -1e300, 0, groups.exposures[group]
    for label in range(len(shift)):
        score = groups.scores[group, label] + exposure * shift[label] + occurrences * held[label]
        guess = label if score > best else guess
        best = score if score > best else best
    return guess


class _Scratch(NamedTuple):
    seen: Ints
    shift: Floats
    held: Floats
    hits: Ints
    predicted: Ints
    guesses: Ints
    changed: Ints
    holders: Ints  # the groups of the rows that hold the term


@inner_kernel
def _score_moves(
    problem: Problem,
    bayes: Bayes,
    groups: Groups,
    close: CloseCalls,
    terms: Ints,
    scratch: _Scratch,
    scores: Floats,
) -> None:
    seen, shift, held, hits, predicted, guesses, changed, holders = scratch
    folds, classes = problem.actual.shape
    for index in range(len(terms)):
        count_term(problem, terms[index], seen)
        start, end = problem.starts[terms[index]], problem.starts[terms[index] + 1]
        rows, values, entry = problem.rows[start:end], problem.values[start:end], 0
        for holder in range(len(rows)):  # in a loop of their own, the waits for memory overlap
            holders[holder] = groups.group_of[np.uint32(rows[holder])]
        for fold in range(folds):
            largest, changes = effects(bayes, groups, fold, seen, shift, held), 0
            for label in range(classes):
                hits[label], predicted[label] = groups.tallies[fold, 0, label], groups.tallies[fold, 1, label]
            for old in range(classes):
                if shift[old] == largest:
                    continue
                cell = fold * classes + old
                reach = cell * _CELL + largest - shift[old] + _ROUNDING
                for place in range(close.cell_starts[cell], close.cell_starts[cell + 1]):
                    if close.keys[place] > reach:
                        break
                    group = np.uint32(close.groups[place])
                    new = _guess(groups, group, shift, held, 0.0)
                    hits[old] -= groups.members[group, old]
                    hits[new] += groups.members[group, new]
                    predicted[old] -= groups.members[group, classes]
                    predicted[new] += groups.members[group, classes]
                    guesses[group], changed[changes] = new, group
                    changes += 1
            while entry < len(rows) and rows[entry] < problem.fold_starts[fold + 1]:
                row, group = np.uint32(rows[entry]), np.uint32(holders[entry])
                old, new = guesses[group], _guess(groups, group, shift, held, float(values[entry]))
                if old != new:
                    label, copies = problem.labels[row], problem.copies[row]
                    hits[label] += copies * ((new == label) - (old == label))
                    predicted[old] -= copies
                    predicted[new] += copies
                entry += 1
            for place in range(changes):
                guesses[changed[place]] = groups.guesses[changed[place]]
            scores[index, fold] = score_counts(problem.scorer, hits, predicted, problem.actual[fold])


def score_moves(
    problem: Problem, bayes: Bayes, groups: Groups, close: CloseCalls, terms: Ints, scores: Floats
) -> None:
    """Fill `scores` (terms × folds) with any metric but log loss."""
    folds, classes = problem.actual.shape
    counts, (shift, held) = np.empty((folds + 3, classes), np.int64), np.empty((2, classes))
    guesses = groups.guesses.copy()
    scratch = _Scratch(
        counts[2:],
        shift,
        held,
        counts[0],
        counts[1],
        guesses,
        np.empty_like(guesses),
        np.empty_like(groups.group_of),
    )
    _score_moves(problem, bayes, groups, close, terms, scratch, scores)
