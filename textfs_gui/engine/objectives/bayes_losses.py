"""Naive Bayes' log loss after each one-term move, from the groups that `bayes_moves` makes."""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints, Whole
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.metrics import MAX_LOSS
from textfs_gui.engine.objectives.bayes_counts import Bayes, count_term
from textfs_gui.engine.objectives.bayes_moves import Groups, effects
from textfs_gui.engine.objectives.lanes import WIDTH, exponentiate
from textfs_gui.engine.objectives.problem import Problem

_SMALL_SHIFT = 0.05
_BLOCK = 2048  # scores that are exponentiated together


class Tangent(NamedTuple):
    """The groups' loss before any real term moves, and how it changes with a small shift."""

    losses: Floats  # folds, summed over documents
    gradients: Floats  # folds × classes


def tangent_of(problem: Problem, groups: Groups) -> Tangent:
    best = groups.scores.max(axis=1)
    shares = np.exp(groups.scores - best[:, None])
    masses = shares.sum(axis=1)
    normalisers = best + np.log(masses)
    members, sizes = groups.members[:, :-1], groups.members[:, -1]
    losses = (members * np.minimum(normalisers[:, None] - groups.scores, MAX_LOSS)).sum(axis=1)
    gradients = (shares * (sizes / masses)[:, None] - members) * groups.exposures[:, None]
    starts = groups.group_of[problem.fold_starts[:-1]]
    return Tangent(np.add.reduceat(losses, starts), np.add.reduceat(gradients, starts))


class _Cases(NamedTuple):
    """Groups, each with some occurrences of the term that moves."""

    groups: Ints
    occurrences: Floats
    normalisers: Floats  # the logarithm of the sum of a case's exponentiated scores
    scores: Floats  # room for a block's


@inner_kernel
def _normalise(
    groups: Groups, shift: Floats, held: Floats, cases: _Cases, count: Whole, shares: Floats
) -> None:
    """Classes are the outer loops, so that the inner ones are long even with two classes."""
    classes = len(shift)
    step = (len(shares) - WIDTH) // classes
    for start in range(0, count, step):
        size = min(step, int(count) - start)
        some, occurrences, best = cases.groups[start:], cases.occurrences[start:], cases.normalisers[start:]
        for index in range(size):
            best[index] = -1e300
        for label in range(classes):
            scores, rate, gain = cases.scores[label * size :], shift[label], held[label]
            for index in range(size):
                group = some[index]
                score = (
                    groups.scores[group, label] + groups.exposures[group] * rate + occurrences[index] * gain
                )
                scores[index], best[index] = score, score if score > best[index] else best[index]
        for label in range(classes):
            scores, own = cases.scores[label * size :], shares[label * size :]
            for index in range(size):
                own[index] = scores[index] - best[index]
        for padding in range(WIDTH):
            shares[size * classes + padding] = 0
        exponentiate(shares, size * classes)
        for label in range(1, classes):
            own = shares[label * size :]
            for index in range(size):
                shares[index] += own[index]
        for index in range(size):
            best[index] += np.log(shares[index])


@kernel
def move_losses(
    problem: Problem, bayes: Bayes, groups: Groups, tangent: Tangent, terms: Ints, exact: bool, losses: Floats
) -> None:
    """Fill `losses` (terms × folds) with total log loss. Unless `exact`, small shifts follow the tangent."""
    (folds, classes), room = problem.actual.shape, len(problem.labels)
    seen, shift, held = np.empty((folds + 1, classes), np.int64), np.empty(classes), np.empty(classes)
    shares = np.empty(_BLOCK + classes + WIDTH, np.float32)
    cases = _Cases(
        np.empty(2 * room, np.uint32), np.empty(2 * room), np.empty(2 * room), np.empty(len(shares))
    )
    for index in range(len(terms)):
        count_term(problem, terms[index], seen)
        entry, end = problem.starts[terms[index]], problem.starts[terms[index] + 1]
        for fold in range(folds):
            effects(bayes, groups, fold, seen, shift, held)
            first, last = problem.fold_starts[fold], problem.fold_starts[fold + 1]
            loss, rescan = tangent.losses[fold], exact
            for label in range(classes):
                loss += tangent.gradients[fold, label] * shift[label]
                rescan |= abs(shift[label]) > _SMALL_SHIFT and end - entry > (last - first) * _SMALL_SHIFT
            if rescan:
                lowest = groups.group_of[first]
                count = (groups.group_of[last] if last < room else len(groups.scores)) - lowest
                for case in range(count):
                    cases.groups[case], cases.occurrences[case] = lowest + case, 0
                _normalise(groups, shift, held, cases, count, shares)
                loss = 0.0
                for row in range(np.uint64(first), np.uint64(last)):
                    group, own = np.uint32(groups.group_of[row]), np.uint32(problem.labels[row])
                    score = groups.scores[group, own] + groups.exposures[group] * shift[own]
                    loss += problem.copies[row] * min(
                        cases.normalisers[np.uint32(group - lowest)] - score, MAX_LOSS
                    )
            # Each row that holds the term is two cases: without its occurrences, and with them.
            start, count = entry, np.int64(0)
            while entry < end and problem.rows[entry] < last:
                cases.groups[count] = cases.groups[count + 1] = groups.group_of[problem.rows[entry]]
                cases.occurrences[count], cases.occurrences[count + 1] = 0, problem.values[entry]
                entry, count = entry + 1, count + 2
            _normalise(groups, shift, held, cases, count, shares)
            for case in range(0, count, 2):
                holder = problem.rows[start + case // 2]
                group, own = cases.groups[case], np.uint32(problem.labels[holder])
                score = groups.scores[group, own] + groups.exposures[group] * shift[own]
                after = cases.normalisers[case + 1] - cases.occurrences[case + 1] * held[own] - score
                loss += problem.copies[holder] * (
                    min(after, MAX_LOSS) - min(cases.normalisers[case] - score, MAX_LOSS)
                )
            losses[index, fold] = loss
