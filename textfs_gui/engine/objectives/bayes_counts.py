"""Naive Bayes as sums that terms can join and leave, and the scoring of whole subsets.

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
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, score_counts
from textfs_gui.engine.objectives.lanes import WIDTH, exponentiate
from textfs_gui.engine.objectives.problem import Problem

GRID = 2.0**32
_BLOCK = 1024  # rows scored together, so that their best scores stay in the fastest cache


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
def toggle(problem: Problem, bayes: Bayes, sums: Sums, term: int, sign: int, seen: Ints) -> None:
    """Add (sign 1) or remove (sign -1) a term."""
    count_term(problem, term, seen)
    end = problem.starts[term]
    for fold in range(len(problem.actual)):
        start = end
        while end < problem.starts[term + 1] and problem.rows[end] < problem.fold_starts[fold + 1]:
            sums.lengths[problem.rows[end]] += sign * problem.values[end]
            end += 1
        rows, values = problem.rows[start:end], problem.values[start:end]
        for label in range(problem.actual.shape[1]):
            trained, count = bayes.trained[fold, label], seen[fold, label]
            sums.totals[fold, label] += sign * mass(bayes, trained, count)
            if count:
                step, evidence = sign * weight(bayes, trained, count), sums.evidence[label]
                for entry in range(len(rows)):
                    evidence[np.uint32(rows[entry])] += step * values[entry]


@kernel
def toggle_all(problem: Problem, bayes: Bayes, sums: Sums, terms: Ints, sign: int) -> None:
    seen = np.empty((len(problem.actual) + 1, problem.actual.shape[1]), np.int64)
    for term in terms:
        toggle(problem, bayes, sums, term, sign, seen)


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
def _score(
    problem: Problem, bayes: Bayes, sums: Sums, size: int, with_loss: bool, scratch: _Scratch, scores: Floats
) -> float:
    """Fill in each fold's score, and return the mean loss (0 unless asked for)."""
    folds, classes = problem.actual.shape
    mean_loss = 0.0
    for fold in range(folds):
        loss, documents, tallies = 0.0, 0, scratch.tallies[fold]
        for label in range(classes):
            scratch.lines[0, label] = slope(bayes, bayes.trained[fold, label], sums.totals[fold, label], size)
            scratch.lines[1, label] = offset(bayes, bayes.priors[fold, label], sums.totals[fold, label])
            documents += problem.actual[fold, label]
        for start in range(problem.fold_starts[fold], problem.fold_starts[fold + 1], _BLOCK):
            end = min(start + _BLOCK, problem.fold_starts[fold + 1])
            _classify(problem, sums, start, end, scratch, tallies)
            if problem.scorer.measure == LOG_LOSS:
                loss += _block_loss(problem, sums, start, end, scratch) / documents
            elif with_loss:
                loss += _block_shortfall(problem, sums, start, end, scratch) / documents
        mean_loss += loss / folds
        if problem.scorer.measure == LOG_LOSS:
            scores[fold] = -loss
        else:
            scores[fold] = score_counts(problem.scorer, tallies[0], tallies[1], problem.actual[fold])
    return mean_loss


@inner_kernel
def _walk(problem: Problem, bayes: Bayes, sums: Sums, old: Ints, new: Ints, seen: Ints, act: np.bool_) -> int:
    """Return how many entries lie in the terms that only one of two subsets has; if `act`, move to `new`."""
    left, right, entries = 0, 0, 0
    while left < len(old) or right < len(new):
        leaves = right == len(new) or (left < len(old) and old[left] < new[right])
        if not leaves and left < len(old) and old[left] == new[right]:
            left, right = left + 1, right + 1
            continue
        term = old[left] if leaves else new[right]
        left, right = left + leaves, right + (not leaves)
        entries += problem.starts[term + 1] - problem.starts[term]
        if act:
            toggle(problem, bayes, sums, term, -1 if leaves else 1, seen)
    return entries


@kernel
def score_subsets(
    problem: Problem,
    bayes: Bayes,
    sums: Sums,
    current: Ints,
    batch: tuple[Ints, Ints],
    scores: Floats,
    losses: Floats,
) -> None:
    """`sums` are those of `current`, and end as the last subset's. `losses` is empty if none is wanted.

    Each subset is reached from the one before where that is shorter, so similar subsets cost little.
    """
    (members, starts), (folds, classes), rows = batch, problem.actual.shape, len(problem.labels)
    scratch = _Scratch(
        np.zeros((2, classes)),
        np.zeros((folds, 2, classes), np.int64),
        np.zeros(rows, np.int64),
        np.zeros(_BLOCK + 1, np.uint32),
        np.zeros(_BLOCK),
        np.zeros(_BLOCK, np.int64),
        np.zeros(_BLOCK + WIDTH, np.float32),
        np.zeros(_BLOCK, np.float32),
    )
    for fold in range(folds):  # every row starts as a prediction of class 0
        scratch.tallies[fold, 0, 0] = problem.actual[fold, 0]
        for label in range(classes):
            scratch.tallies[fold, 1, 0] += problem.actual[fold, label]
    seen = np.zeros((folds + 1, classes), np.int64)
    nothing = members[:0]
    yes, no = np.bool_(True), np.bool_(False)  # literals would compile _walk once for each
    for index in range(len(starts) - 1):
        subset = members[starts[index] : starts[index + 1]]
        afresh = _walk(problem, bayes, sums, nothing, subset, seen, no) + rows // 4
        if afresh < _walk(problem, bayes, sums, current, subset, seen, no):
            sums.evidence.fill(0)
            sums.lengths.fill(0)
            sums.totals.fill(0)
            current = nothing
        _walk(problem, bayes, sums, current, subset, seen, yes)
        current = subset
        loss = _score(problem, bayes, sums, len(subset), len(losses) > 0, scratch, scores[index])
        if len(losses):
            losses[index] = loss
