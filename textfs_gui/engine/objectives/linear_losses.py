"""Passes over a design matrix: gradients for fitting, and predictions for scoring.

Coefficients are flat float32, (terms + 1) × outputs × lanes with the intercept last. Two classes have one
output, for the second class. The losses are scikit-learn's, with C = 1.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints, Whole
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, score_counts
from textfs_gui.engine.objectives.lanes import WIDTH, exp, load, spread, store, where_above
from textfs_gui.engine.objectives.linear_design import Design
from textfs_gui.engine.objectives.problem import Problem

# TOTALS is no loss: its "gradient" is each term's sum in each class, from which Naive Bayes follows.
LOGISTIC, SQUARED_HINGE, TOTALS = range(3)


class Loss(NamedTuple):
    kind: int
    outputs: int


class Work(NamedTuple):
    """Room for one row's derivatives (outputs × WIDTH each), and the flag that ends a pass early."""

    slopes: Floats
    curvatures: Floats
    stop_flag: Ints


@inner_kernel
def _decide(
    design: Design, outputs: int, coefficients: Floats, row: int, lane: int, decisions: Floats
) -> None:
    """Fill `decisions` (outputs × WIDTH) for one row and the vector of lanes that starts at `lane`."""
    lanes, scale = design.lanes, load(design.scales, row * design.lanes + lane)
    intercept = len(coefficients) - outputs * lanes + lane
    for output in range(outputs):
        store(decisions, output * WIDTH, load(coefficients, intercept + output * lanes))
    for entry in range(design.starts[row], design.starts[row + 1]):
        term = design.terms[entry] * lanes
        value = load(design.idf, term + lane) * scale * design.values[entry]
        for output in range(outputs):
            coefficient = load(coefficients, term * outputs + output * lanes + lane)
            store(decisions, output * WIDTH, load(decisions, output * WIDTH) + value * coefficient)


@inner_kernel
def _softmax(outputs: int, decisions: Floats) -> None:
    """Turn decisions into probabilities. A single output is set against a class whose decision is 0."""
    best = spread(0.0) if outputs == 1 else load(decisions, 0)
    for output in range(outputs):
        decision = load(decisions, output * WIDTH)
        best = where_above(decision, best, decision, best)
    total = exp(0.0 - best) if outputs == 1 else spread(0.0)
    for output in range(outputs):
        share = exp(load(decisions, output * WIDTH) - best)
        store(decisions, output * WIDTH, share)
        total = total + share
    inverse = 1.0 / total
    for output in range(outputs):
        store(decisions, output * WIDTH, load(decisions, output * WIDTH) * inverse)


@inner_kernel
def _derivatives(design: Design, loss: Loss, row: int, lane: int, slopes: Floats, curvatures: Floats) -> None:
    """Turn a row's decisions, in `slopes`, into its loss's first and second derivatives."""
    weight = load(design.weights, row * design.lanes + lane)
    own = design.labels[row] - (loss.outputs == 1)
    if loss.kind == LOGISTIC:
        _softmax(loss.outputs, slopes)
        for output in range(loss.outputs):
            chance = load(slopes, output * WIDTH)
            store(slopes, output * WIDTH, weight * chance)
            store(curvatures, output * WIDTH, weight * chance * (1.0 - chance))
        if own >= 0:
            store(slopes, own * WIDTH, load(slopes, own * WIDTH) - weight)
        return
    for output in range(loss.outputs):
        if loss.kind == TOTALS:
            store(slopes, output * WIDTH, weight * (1.0 if output == own else 0.0))
            continue
        side = 1.0 if output == own else -1.0
        shortfall = 1.0 - load(slopes, output * WIDTH) * side
        curvature = where_above(shortfall, 0.0, weight * 2.0, 0.0)
        store(slopes, output * WIDTH, curvature * shortfall * -side)
        store(curvatures, output * WIDTH, curvature)


@inner_kernel
def _accumulate(
    design: Design, outputs: int, row: int, lane: int, power: Whole, amounts: Floats, sums: Floats
) -> None:
    """Add `amounts`, times the row's values to the power 1 or 2, to its terms and the intercept."""
    lanes, scale = design.lanes, load(design.scales, row * design.lanes + lane)
    for output in range(outputs):
        place = len(sums) - (outputs - output) * lanes + lane
        store(sums, place, load(sums, place) + load(amounts, output * WIDTH))
    for entry in range(design.starts[row], design.starts[row + 1]):
        term = design.terms[entry] * lanes
        value = load(design.idf, term + lane) * scale * design.values[entry]
        if power == 2:
            value = value * value
        for output in range(outputs):
            place = term * outputs + output * lanes + lane
            store(sums, place, load(sums, place) + value * load(amounts, output * WIDTH))


@inner_kernel
def add_gradient(
    design: Design, loss: Loss, coefficients: Floats, gradient: Floats, hessian: Floats, work: Work
) -> None:
    """Add the unpenalised gradient. Unless empty, `hessian` gets its diagonal, then the intercept's row."""
    slopes, curvatures, stop_flag = work
    diagonal, crossed = hessian[: len(hessian) // 2], hessian[len(hessian) // 2 :]
    for lane in range(0, design.lanes, WIDTH):
        for row in range(len(design.labels)):
            if stop_flag[0]:
                return
            _decide(design, loss.outputs, coefficients, row, lane, slopes)
            _derivatives(design, loss, row, lane, slopes, curvatures)
            _accumulate(design, loss.outputs, row, lane, np.int64(1), slopes, gradient)
            if len(hessian):
                _accumulate(design, loss.outputs, row, lane, np.int64(2), curvatures, diagonal)
            if len(hessian) and not design.binary:
                _accumulate(design, loss.outputs, row, lane, np.int64(1), curvatures, crossed)
    for index in range(len(crossed) if design.binary else 0):
        crossed[index] = diagonal[index]


@kernel
def lane_decisions(design: Design, outputs: int, coefficients: Floats, lane: int) -> Floats:
    """Rows × outputs, for one lane."""
    decisions, vector = (
        np.empty((len(design.labels), outputs), np.float32),
        np.empty(outputs * WIDTH, np.float32),
    )
    for row in range(len(design.labels)):
        _decide(design, outputs, coefficients, row, lane - lane % WIDTH, vector)
        for output in range(outputs):
            decisions[row, output] = vector[output * WIDTH + lane % WIDTH]
    return decisions


@kernel
def lane_derivatives(design: Design, loss: Loss, coefficients: Floats, lane: int, width: int) -> Floats:
    """Flat rows × 2 × `width`: the loss's slopes, then curvatures, for one lane and a row's weight of 1."""
    derivatives = np.zeros(len(design.labels) * 2 * width, np.float32)
    slopes, curvatures = (
        np.empty(loss.outputs * WIDTH, np.float32),
        np.empty(loss.outputs * WIDTH, np.float32),
    )
    for row in range(len(design.labels)):
        _decide(design, loss.outputs, coefficients, row, lane - lane % WIDTH, slopes)
        _derivatives(design, loss, row, lane - lane % WIDTH, slopes, curvatures)
        inverse = 1 / design.weights[row * design.lanes + lane]
        for output in range(loss.outputs):
            derivatives[2 * row * width + output] = slopes[output * WIDTH + lane % WIDTH] * inverse
            derivatives[(2 * row + 1) * width + output] = curvatures[output * WIDTH + lane % WIDTH] * inverse
    return derivatives


@kernel
def score_folds(
    problem: Problem, design: Design, outputs: int, coefficients: Floats, scores: Floats
) -> float:
    """Fill in each fold's score and return the mean log loss (for an SVM, of its decisions' softmax)."""
    folds, classes = problem.actual.shape
    tallies, losses = np.zeros((folds, 2, classes), np.int64), np.zeros(folds)
    chances, guesses = np.empty(outputs * WIDTH, np.float32), np.empty(WIDTH, np.float32)
    for first in range(0, folds, WIDTH):
        for row in range(len(design.labels)):
            _decide(design, outputs, coefficients, row, first, chances)
            best, guess = spread(0.0 if outputs == 1 else -1e30), spread(0.0)
            for output in range(outputs):
                decision = load(chances, output * WIDTH)
                guess = where_above(decision, best, output + (outputs == 1), guess)
                best = where_above(decision, best, decision, best)
            store(guesses, 0, guess)
            label = design.labels[row]
            if outputs == 1 and label == 0:
                store(chances, 0, 0.0 - load(chances, 0))
            _softmax(outputs, chances)
            for fold in range(first, min(first + WIDTH, folds)):
                copies, predicted = (
                    int(design.validated[row * design.lanes + fold]),
                    int(guesses[fold - first]),
                )
                if copies:
                    tallies[fold, 0, predicted] += copies * (predicted == label)
                    tallies[fold, 1, predicted] += copies
                    losses[fold] += copies * min(
                        -np.log(chances[label % outputs * WIDTH + fold - first]), MAX_LOSS
                    )
    mean_loss = 0.0
    for fold in range(folds):
        documents = 0
        for label in range(classes):
            documents += problem.actual[fold, label]
        mean_loss += losses[fold] / documents / folds
        if problem.scorer.measure == LOG_LOSS:
            scores[fold] = -losses[fold] / documents
        else:
            scores[fold] = score_counts(
                problem.scorer, tallies[fold, 0], tallies[fold, 1], problem.actual[fold]
            )
    return mean_loss
