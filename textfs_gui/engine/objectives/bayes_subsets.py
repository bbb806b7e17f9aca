"""Exact Naive Bayes scores of whole subsets. Each is reached from the last, so similar ones cost little."""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, score_counts
from textfs_gui.engine.objectives.base import Subsets
from textfs_gui.engine.objectives.bayes_counts import Bayes, Sums, count_term, offset, slope, toggle
from textfs_gui.engine.objectives.lanes import WIDTH, exponentiate
from textfs_gui.engine.objectives.problem import Problem

_BLOCK = 1024  # rows scored together, so that their best scores stay in the fastest cache
_MOST_COUNTS = 1 << 18  # for the terms of one leg of a route
# A route's steps. Those with a sign toggle a term.
_ADD, _REMOVE, _CLEAR, _SCORE = 1, -1, 2, 3


@kernel
def _route(problem: Problem, current: Ints, members: Ints, starts: Ints) -> Ints:
    """From `current` through the subsets: a row a step, with its kind and its term or its subset's number."""
    steps, count = np.empty((len(current) + 2 * (starts[-1] - starts[0] + len(starts)), 2), np.int64), 0
    for index in range(len(starts) - 1):
        subset, first, left, right = members[starts[index] : starts[index + 1]], count, 0, 0
        saving = len(problem.labels) // 4  # in entries, against starting from nothing
        while left < len(current) or right < len(subset):
            leaves = right == len(subset) or (left < len(current) and current[left] < subset[right])
            stays = not leaves and left < len(current) and current[left] == subset[right]
            term = current[left] if leaves else subset[right]
            saving += (stays - leaves) * (problem.starts[term + 1] - problem.starts[term])
            if not stays:
                steps[count, 0], steps[count, 1] = _REMOVE if leaves else _ADD, term
                count += 1
            left, right = left + (leaves or stays), right + (not leaves)
        if saving < 0:
            steps[first, 0], count = _CLEAR, first + 1
            for term in subset:
                steps[count, 0], steps[count, 1] = _ADD, term
                count += 1
        steps[count, 0], steps[count, 1] = _SCORE, index
        current, count = subset, count + 1
    return steps[:count]


class _Scratch(NamedTuple):
    lines: Floats  # 2 × classes: slopes and offsets
    tallies: Ints  # folds × 2 × classes: hits and predictions
    tallied: Ints  # rows: the predictions that the tallies hold
    changed: Ints
    best: Floats
    guesses: Ints
    shares: Floats
    masses: Floats


@inner_kernel
def _classify(problem: Problem, sums: Sums, start: int, end: int, scratch: _Scratch, tallies: Ints) -> None:
    """Find the best class of each row in a block, and bring its fold's tallies up to date."""
    best, guesses, lengths = scratch.best, scratch.guesses, sums.lengths[start:end]
    last, rates, bases = problem.actual.shape[1] - 1, scratch.lines[0], scratch.lines[1]
    for row in range(end - start):
        best[row], guesses[row] = -1e300, 0
    for a in range(0, last + 1, 4):  # four classes a pass quarter the traffic to `best` and `guesses`
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        four = a, b, c, d
        evidence = (
            sums.evidence[a, start:end],
            sums.evidence[b, start:end],
            sums.evidence[c, start:end],
            sums.evidence[d, start:end],
        )
        rate, base = (rates[a], rates[b], rates[c], rates[d]), (bases[a], bases[b], bases[c], bases[d])
        for row in range(end - start):
            top, guess = best[row], guesses[row]
            for one in range(4):
                score = evidence[one][row] + lengths[row] * rate[one] + base[one]
                guess = four[one] if score > top else guess
                top = score if score > top else top
            best[row], guesses[row] = top, guess
    labels, copies, tallied = problem.labels[start:end], problem.copies[start:end], scratch.tallied[start:end]
    changed, changes = scratch.changed, 0
    for row in range(end - start):
        changed[np.uint32(changes)] = row
        changes += guesses[row] != tallied[row]
    for row in changed[:changes]:
        tallies[0, labels[row]] += copies[row] * (
            (guesses[row] == labels[row]) - (tallied[row] == labels[row])
        )
        tallies[1, tallied[row]] -= copies[row]
        tallies[1, guesses[row]] += copies[row]
        tallied[row] = guesses[row]


@inner_kernel
def _block_shortfall(problem: Problem, sums: Sums, start: int, end: int, scratch: _Scratch) -> float:
    """How far, in all, a classified block's true classes fall short of the best: a very cheap loss."""
    shortfall, labels, copies = 0.0, problem.labels[start:end], problem.copies[start:end]
    for row in range(end - start):
        label, place = np.uint32(labels[row]), np.uint32(start + row)
        own = (
            sums.evidence[label, place]
            + sums.lengths[place] * scratch.lines[0, label]
            + scratch.lines[1, label]
        )
        shortfall += copies[row] * (scratch.best[row] - own)
    return shortfall


@inner_kernel
def _block_loss(problem: Problem, sums: Sums, start: int, end: int, scratch: _Scratch) -> float:
    """The summed log loss of a block that has just been classified."""
    best, shares, masses, lengths = scratch.best, scratch.shares, scratch.masses, sums.lengths[start:end]
    for row in range(end - start):
        masses[row] = 0
    for label in range(problem.actual.shape[1]):
        evidence, rate, base = (
            sums.evidence[label, start:end],
            scratch.lines[0, label],
            scratch.lines[1, label],
        )
        for row in range(end - start):
            shares[row] = evidence[row] + lengths[row] * rate + base - best[row]
        exponentiate(shares, end - start)
        for row in range(end - start):
            masses[row] += shares[row]
    loss = 0.0
    for row in range(end - start):
        label = problem.labels[start + row]
        own = (
            sums.evidence[label, start + row]
            + lengths[row] * scratch.lines[0, label]
            + scratch.lines[1, label]
        )
        loss += problem.copies[start + row] * min(best[row] - own + np.log(masses[row]), MAX_LOSS)
    return loss


@inner_kernel
def _loss(
    problem: Problem, bayes: Bayes, sums: Sums, fold: int, size: int, with_loss: bool, scratch: _Scratch
) -> float:
    """Bring a fold's tallies up to date, and return its loss: log loss if that is the metric."""
    loss, documents = 0.0, 0
    for label in range(problem.actual.shape[1]):
        scratch.lines[0, label] = slope(bayes, bayes.trained[fold, label], sums.totals[fold, label], size)
        scratch.lines[1, label] = offset(bayes, bayes.priors[fold, label], sums.totals[fold, label])
        documents += problem.actual[fold, label]
    for start in range(problem.fold_starts[fold], problem.fold_starts[fold + 1], _BLOCK):
        end = min(start + _BLOCK, problem.fold_starts[fold + 1])
        _classify(problem, sums, start, end, scratch, scratch.tallies[fold])
        if problem.scorer.measure == LOG_LOSS:
            loss += _block_loss(problem, sums, start, end, scratch) / documents
        elif with_loss:
            loss += _block_shortfall(problem, sums, start, end, scratch) / documents
    return loss


@inner_kernel
def _clear(sums: Sums, fold: int, first: int, last: int) -> None:
    for label in range(len(sums.evidence)):
        sums.evidence[label, first:last].fill(0)
    sums.lengths[first:last].fill(0)
    sums.totals[fold].fill(0)


@inner_kernel
def _travel(
    problem: Problem,
    bayes: Bayes,
    sums: Sums,
    leg: tuple[Ints, Ints, Ints],
    scratch: _Scratch,
    answers: tuple[Ints, Floats, Floats],
) -> None:
    """One fold goes through all the steps before the next begins, so that its sums stay in the cache."""
    (steps, seen, entries), (starts, scores, losses), folds = leg, answers, len(problem.actual)
    for step in range(len(steps)):
        if steps[step, 0] <= _ADD:
            count_term(problem, steps[step, 1], seen[step])
            entries[step] = problem.starts[steps[step, 1]]
    for fold in range(folds):
        for step in range(len(steps)):
            kind, which = steps[step, 0], steps[step, 1]
            if kind == _CLEAR:
                _clear(sums, fold, problem.fold_starts[fold], problem.fold_starts[fold + 1])
            elif kind == _SCORE:
                size, tallies = starts[which + 1] - starts[which], scratch.tallies[fold]
                loss = _loss(problem, bayes, sums, fold, size, len(losses) > 0, scratch)
                if problem.scorer.measure == LOG_LOSS:
                    scores[which, fold] = -loss
                else:
                    scores[which, fold] = score_counts(
                        problem.scorer, tallies[0], tallies[1], problem.actual[fold]
                    )
                if len(losses):
                    losses[which] += loss / folds
            else:
                span = entries[step], problem.starts[which + 1]
                entries[step] = toggle(problem, bayes, sums, fold, span, kind, seen[step])


def score_subsets(
    problem: Problem, bayes: Bayes, sums: Sums, current: Ints, batch: Subsets, scores: Floats, losses: Floats
) -> None:
    """`sums` are those of `current`, and end as the last subset's. `losses` is zeros, or else empty."""
    folds, classes = problem.actual.shape
    tallies = np.zeros((folds, 2, classes), np.int64)
    # Every row starts as a prediction of class 0.
    tallies[:, 0, 0], tallies[:, 1, 0] = problem.actual[:, 0], problem.actual.sum(axis=1)
    scratch = _Scratch(
        np.empty((2, classes)),
        tallies,
        np.zeros(len(problem.labels), np.int64),
        np.empty(_BLOCK + 1, np.uint32),
        np.empty(_BLOCK),
        np.empty(_BLOCK, np.int64),
        np.zeros(_BLOCK + WIDTH, np.float32),
        np.empty(_BLOCK, np.float32),
    )
    steps = _route(problem, current, batch.members, batch.starts)
    length = min(len(steps), 1 + _MOST_COUNTS // ((folds + 1) * classes))
    seen, entries = np.empty((length, folds + 1, classes), np.int64), np.empty(length, np.int64)
    for first in range(0, len(steps), length):
        leg = steps[first : first + length], seen, entries
        _travel(problem, bayes, sums, leg, scratch, (batch.starts, scores, losses))
