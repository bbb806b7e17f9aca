"""Screens every term against a fitted linear model, in one pass over the matrix.

The model is the scout: the lane that trains on all the documents, with a stronger penalty than the folds'.
It leaves part of each chosen term's evidence unexplained, so the next terms owe less to noise.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel, vector_kernel
from textfs_gui.engine.objectives.lanes import WIDTH, load, store
from textfs_gui.engine.objectives.problem import Problem

SCOUT_PENALTY = 6.0
# On the new term's coefficients. Above the models' own 1, because the best of many rare terms is mostly luck.
_TERM_PENALTY = 3.0
_NEWTON_STEPS = 4
_F1_WEIGHT = 2.0


class Residuals(NamedTuple):
    """What the scout still gets wrong."""

    group_of: Ints  # the problem's rows
    weights: Floats  # the problem's rows: copies, times the class weight
    derivatives: Floats  # flat groups × 2 × width, for a weight of 1
    curvature: Floats  # width: over all rows
    focus: Floats  # outputs: how much each counts
    norms: Floats  # groups: squared TF-IDF length; empty unless TF-IDF
    idf: Floats  # candidates; empty unless TF-IDF


@kernel
def screen(
    problem: Problem, residuals: Residuals, terms: Ints, coefficients: Floats, promise: Floats
) -> None:
    """Estimate how far moving each term lowers the loss, from its slope g and curvature h in each class.

    An addition gains Σ g²/(h + penalty), the score test. A removal costs Σ w²·(h + penalty); only for
    removals are there `coefficients` (terms × outputs). h is centred, since the intercept takes up what a
    term adds to every row.

    Part of either is luck, and a common term has some in every class: with many classes, more than a telling
    term has evidence. Taking off twice the part that g's variance explains leaves the term's worth on unseen
    documents (Takeuchi's criterion).
    """
    width = len(residuals.curvature)
    sums = np.empty(4 * width, np.float32)
    for index in range(len(terms)):
        sums.fill(0)
        for entry in range(problem.starts[terms[index]], problem.starts[terms[index] + 1]):
            row, value = problem.rows[entry], np.float32(problem.values[entry])
            group = residuals.group_of[row]
            if len(residuals.idf):
                value *= residuals.idf[terms[index]]
                value /= np.sqrt(residuals.norms[group] + (0 if len(coefficients) else value * value))
            amount, each = value * residuals.weights[row], np.float32(1) / np.float32(problem.copies[row])
            for start in range(0, width, WIDTH):
                slope = load(residuals.derivatives, 2 * group * width + start) * amount
                curvature = load(residuals.derivatives, (2 * group + 1) * width + start) * amount
                store(sums, start, load(sums, start) + slope)
                store(sums, width + start, load(sums, width + start) + curvature)
                store(sums, 2 * width + start, load(sums, 2 * width + start) + curvature * value)
                store(sums, 3 * width + start, load(sums, 3 * width + start) + slope * slope * each)
        gain = 0.0
        for output in range(len(residuals.focus)):
            centred = max(
                sums[2 * width + output] - sums[width + output] ** 2 / residuals.curvature[output], 0
            )
            luck = 2 * sums[3 * width + output]
            if len(coefficients):
                stiffness = centred + SCOUT_PENALTY
                worth = luck / stiffness - coefficients[index, output] ** 2 * stiffness
            else:
                worth = (sums[output] ** 2 - luck) / (centred + _TERM_PENALTY)
            gain += residuals.focus[output] * worth
        promise[index] = gain


@vector_kernel
def _f1_slopes(chances: Floats, labels: Ints, copies: Floats) -> Floats:
    """How a smooth macro-F1 changes with one more hit, and one more prediction, in each class.

    A document's prediction is spread over the classes in proportion to their squared probabilities.
    """
    classes = chances.shape[1]
    hits, sizes = np.zeros(classes), np.full(classes, 1e-9)
    for group in range(len(chances)):
        total = np.float32(0)
        for label in range(classes):
            total += chances[group, label] ** 2
        share = copies[group] / total
        for label in range(classes):
            sizes[label] += share * chances[group, label] ** 2
        hits[labels[group]] += share * chances[group, labels[group]] ** 2
        sizes[labels[group]] += copies[group]
    slopes = np.empty((2, classes), np.float32)
    for label in range(classes):
        slopes[0, label] = 2 / sizes[label] / classes
        slopes[1, label] = -2 * hits[label] / sizes[label] ** 2 / classes
    return slopes


@vector_kernel
def _f1_part(chances: Floats, factors: Floats, slopes: Floats, own: int) -> float:
    total, predicted = np.float32(0), np.float32(0)
    for label in range(len(factors)):
        square = (chances[label] * factors[label]) ** 2
        total += square
        predicted += square * slopes[1, label]
    return float((predicted + (chances[own] * factors[own]) ** 2 * slopes[0, own]) / total)


@vector_kernel
def _refit_gains(
    problem: Problem, residuals: Residuals, chances: Floats, slopes: Floats, terms: Ints, gains: Floats
) -> None:
    classes = chances.shape[1]
    # Two classes share one coefficient, which is split between them here.
    penalty, damping = (2 * _TERM_PENALTY, 0.5) if classes == 2 else (_TERM_PENALTY, 0.8)
    work = np.ones((5, classes), np.float32)
    coefficients, factors, pulls, curvatures, ones = work[0], work[1], work[2], work[3], work[4]
    whole_curvature = 0.0
    for label in range(len(residuals.curvature)):
        whole_curvature += residuals.curvature[label] * (2 if classes == 2 else 1)
    for index in range(len(terms)):
        rows = problem.rows[problem.starts[terms[index]] : problem.starts[terms[index] + 1]]
        coefficients.fill(0)
        factors.fill(1)
        own_curvature, gain = 0.0, 0.0
        for step in range(_NEWTON_STEPS):
            pulls.fill(0)
            curvatures.fill(0)
            for row in rows:
                group, weight, total = residuals.group_of[row], residuals.weights[row], np.float32(0)
                for label in range(classes):
                    total += chances[group, label] * factors[label]
                for label in range(classes):
                    chance = chances[group, label] * factors[label] / total
                    pulls[label] -= weight * chance
                    curvatures[label] += weight * (chance - chance * chance)
                pulls[problem.labels[row]] += weight
            for label in range(classes):
                own_curvature += curvatures[label] if step == 0 else 0
                change = (
                    damping * (pulls[label] - penalty * coefficients[label]) / (curvatures[label] + penalty)
                )
                coefficients[label] += max(-1.5, min(1.5, change))
                factors[label] = np.exp(coefficients[label])
        for row in rows:
            before, own, total = chances[residuals.group_of[row]], problem.labels[row], np.float32(0)
            for label in range(classes):
                total += before[label] * factors[label]
            gain += residuals.weights[row] * (coefficients[own] - np.log(total))
            gain += problem.copies[row] * (
                _f1_part(before, factors, slopes, own) - _f1_part(before, ones, slopes, own)
            )
        for label in range(classes):
            gain -= penalty / 2 * coefficients[label] ** 2
        # Refitting the intercept too would gain more, the commoner the term.
        gains[index] = gain / (1 - min(0.9, own_curvature / whole_curvature))


def refit_gains(
    problem: Problem, residuals: Residuals, labels: Ints, terms: Ints, for_macro_f1: bool
) -> Floats:
    """A closer look at a few additions to a logistic model of presence: the score test is rough.

    Each term's coefficients are fitted with the others fixed. `labels` are the groups'.
    """
    classes, width = problem.actual.shape[1], len(residuals.curvature)
    chances = residuals.derivatives.reshape(-1, 2, width)[:, 0, : len(residuals.focus)]
    chances = np.hstack([-chances, chances]) if classes == 2 else chances.copy()
    chances[np.arange(len(labels)), labels] += 1
    copies = np.bincount(residuals.group_of, problem.copies).astype(float)
    slopes = _f1_slopes(chances, labels, copies) * np.float32(for_macro_f1 * _F1_WEIGHT * copies.sum())
    gains = np.empty(len(terms))
    _refit_gains(problem, residuals, chances, slopes, terms, gains)
    return gains
