"""Passes over a design matrix: gradients for fitting, and predictions for scoring.

Coefficients are flat float32, (terms + 1) × outputs × lanes with the intercept last. Two classes have one
output, for the second class. The losses are scikit-learn's, with C = 1.

Each step takes a block of rows, because handing a Design to a kernel costs as much as a row's arithmetic.
A block's values are flat float32, rows × outputs × WIDTH.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints, Whole
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, score_counts
from textfs_gui.engine.objectives.lanes import WIDTH, exp, load, spread, store, where_above
from textfs_gui.engine.objectives.linear_design import Design
from textfs_gui.engine.objectives.problem import Problem

# TOTALS is no loss: its "gradient" is minus each term's sum in each class, from which Naive Bayes follows.
LOGISTIC, SQUARED_HINGE, TOTALS = range(3)
_BLOCK_VECTORS = 256  # so that a block stays in the fastest cache


class Loss(NamedTuple):
    kind: int
    outputs: int


@kernel
def _room(outputs: int) -> tuple[int, Floats, Floats]:
    """The rows in a block, and room for two sets of its values."""
    rows = max(1, _BLOCK_VECTORS // outputs)
    return rows, np.empty(rows * outputs * WIDTH, np.float32), np.empty(rows * outputs * WIDTH, np.float32)


@inner_kernel
def _decide(design: Design, outputs: int, coefficients: Floats, rows: Ints, lane: int, block: Floats) -> None:
    """Fill `block` with the decisions for `rows`, in the vector of lanes that starts at `lane`."""
    lanes = design.lanes
    intercept = len(coefficients) - outputs * lanes + lane
    for index, row in enumerate(rows):
        scale, own = load(design.scales, row * lanes + lane), index * outputs * WIDTH
        for output in range(outputs):
            store(block, own + output * WIDTH, load(coefficients, intercept + output * lanes))
        # Two terms at a time halve the traffic to the block. An odd one out is paired with nothing.
        end = design.starts[row + 1]
        for entry in range(design.starts[row], end, 2):
            mate = min(entry + 1, end - 1)
            one, other = design.terms[entry] * lanes, design.terms[mate] * lanes
            value = load(design.idf, one + lane) * scale * design.values[entry]
            other_value = load(design.idf, other + lane) * scale * design.values[mate] * (mate - entry)
            for output in range(outputs):
                place, step = own + output * WIDTH, output * lanes + lane
                total = load(block, place) + value * load(coefficients, one * outputs + step)
                store(block, place, total + other_value * load(coefficients, other * outputs + step))


@inner_kernel
def _softmax(outputs: int, rows: int, block: Floats) -> None:
    """Turn decisions into probabilities. A single output is set against a class whose decision is 0."""
    for own in range(0, rows * outputs * WIDTH, outputs * WIDTH):
        best = spread(0.0) if outputs == 1 else load(block, own)
        for output in range(outputs):
            decision = load(block, own + output * WIDTH)
            best = where_above(decision, best, decision, best)
        total = exp(0.0 - best) if outputs == 1 else spread(0.0)
        for output in range(outputs):
            share = exp(load(block, own + output * WIDTH) - best)
            store(block, own + output * WIDTH, share)
            total = total + share
        inverse = 1.0 / total
        for output in range(outputs):
            store(block, own + output * WIDTH, load(block, own + output * WIDTH) * inverse)


@inner_kernel
def _derivatives(
    design: Design, loss: Loss, rows: Ints, lane: int, slopes: Floats, curvatures: Floats
) -> None:
    """Turn a block's decisions, in `slopes`, into its loss's first and second derivatives."""
    if loss.kind == LOGISTIC:
        _softmax(loss.outputs, len(rows), slopes)
    for index, row in enumerate(rows):
        weight, first = load(design.weights, row * design.lanes + lane), index * loss.outputs * WIDTH
        own = first + (design.labels[row] - (loss.outputs == 1)) * WIDTH
        for output in range(loss.outputs):
            place = first + output * WIDTH
            if loss.kind == LOGISTIC:
                slope = weight * load(slopes, place)
                curvature = slope - slope * load(slopes, place)
            elif loss.kind == SQUARED_HINGE:
                side = np.float32(1 if place == own else -1)
                excess = load(slopes, place) - side
                curvature = where_above(0.0, excess * side, weight * 2.0, 0.0)
                slope = curvature * excess
            else:
                slope = curvature = spread(0.0)
            store(slopes, place, slope)
            store(curvatures, place, curvature)
        if loss.kind != SQUARED_HINGE and own >= first:
            store(slopes, own, load(slopes, own) - weight)


@inner_kernel
def _accumulate(
    design: Design, outputs: int, rows: Ints, lane: int, power: Whole, block: Floats, sums: Floats
) -> None:
    """Add `block`, times its rows' values to the power 1 or 2, to their terms and the intercept."""
    lanes = design.lanes
    for output in range(outputs):
        place = len(sums) - (outputs - output) * lanes + lane
        total = spread(0.0)
        for index in range(len(rows)):
            total = total + load(block, (index * outputs + output) * WIDTH)
        store(sums, place, load(sums, place) + total)
    for index, row in enumerate(rows):
        scale, own = load(design.scales, row * lanes + lane), index * outputs * WIDTH
        for entry in range(design.starts[row], design.starts[row + 1]):
            term = design.terms[entry] * lanes
            value = load(design.idf, term + lane) * scale * design.values[entry]
            if power == 2:
                value = value * value
            for output in range(outputs):
                place = term * outputs + output * lanes + lane
                store(sums, place, load(sums, place) + value * load(block, own + output * WIDTH))


@kernel
def differentiate(
    design: Design, loss: Loss, coefficients: Floats, rows: Ints, sums: tuple[Floats, Floats], stop_flag: Ints
) -> None:
    """Fill the first of `sums` with the unpenalised gradient over `rows`.

    Unless it is empty, the second gets the Hessian's diagonal, then its intercept's row.
    """
    (gradient, hessian), (count, slopes, curvatures) = sums, _room(loss.outputs)
    gradient.fill(0)
    hessian.fill(0)
    diagonal, crossed = hessian[: len(hessian) // 2], hessian[len(hessian) // 2 :]
    for lane in range(0, design.lanes, WIDTH):
        for start in range(0, len(rows), count):
            if stop_flag[0]:
                return
            some = rows[start : start + count]
            _decide(design, loss.outputs, coefficients, some, lane, slopes)
            _derivatives(design, loss, some, lane, slopes, curvatures)
            _accumulate(design, loss.outputs, some, lane, np.int64(1), slopes, gradient)
            if len(hessian):
                _accumulate(design, loss.outputs, some, lane, np.int64(2), curvatures, diagonal)
            if len(hessian) and not design.binary:
                _accumulate(design, loss.outputs, some, lane, np.int64(1), curvatures, crossed)
    for index in range(len(crossed) if design.binary else 0):
        crossed[index] = diagonal[index]


@kernel
def lane_decisions(design: Design, outputs: int, coefficients: Floats, rows: Ints, lane: int) -> Floats:
    """`rows` × outputs, for one lane."""
    decisions, (count, block, _) = np.empty((len(rows), outputs), np.float32), _room(outputs)
    for start in range(0, len(rows), count):
        some = rows[start : start + count]
        _decide(design, outputs, coefficients, some, lane - lane % WIDTH, block)
        for index in range(len(some)):
            for output in range(outputs):
                decisions[start + index, output] = block[(index * outputs + output) * WIDTH + lane % WIDTH]
    return decisions


@kernel
def lane_derivatives(design: Design, loss: Loss, coefficients: Floats, lane: int, width: int) -> Floats:
    """Flat rows × 2 × `width`: the loss's slopes, then curvatures, for one lane and a row's weight of 1."""
    derivatives = np.zeros(len(design.rows) * 2 * width, np.float32)
    count, slopes, curvatures = _room(loss.outputs)
    for start in range(0, len(design.rows), count):
        some = design.rows[start : start + count]
        _decide(design, loss.outputs, coefficients, some, lane - lane % WIDTH, slopes)
        _derivatives(design, loss, some, lane - lane % WIDTH, slopes, curvatures)
        for index, row in enumerate(some):
            inverse, own = 1 / design.weights[row * design.lanes + lane], derivatives[2 * row * width :]
            for output in range(loss.outputs):
                place = np.uint64((index * loss.outputs + output) * WIDTH + lane % WIDTH)
                own[output], own[np.uint64(width + output)] = (
                    slopes[place] * inverse,
                    curvatures[place] * inverse,
                )
    return derivatives


@inner_kernel
def _predict(design: Design, outputs: int, rows: Ints, block: Floats, guesses: Floats) -> None:
    """Turn decisions into probabilities, a single output's for the true class, and note the best classes."""
    for index, row in enumerate(rows):
        best, guess = spread(0.0 if outputs == 1 else -1e30), spread(0.0)
        label = spread(outputs == 1)
        for output in range(outputs):
            decision = load(block, (index * outputs + output) * WIDTH)
            guess, best = (
                where_above(decision, best, label, guess),
                where_above(decision, best, decision, best),
            )
            label = label + 1.0
        store(guesses, index * WIDTH, guess)
        if outputs == 1 and design.labels[row] == 0:
            store(block, index * WIDTH, 0.0 - load(block, index * WIDTH))
    _softmax(outputs, len(rows), block)


@kernel
def score_folds(
    problem: Problem, design: Design, outputs: int, coefficients: Floats, scores: Floats
) -> float:
    """Fill in each fold's score and return the mean log loss (for an SVM, of its decisions' softmax)."""
    folds, classes = problem.actual.shape
    tallies, losses = np.zeros((folds, 2, classes), np.int64), np.zeros(folds)
    count, chances, guesses = _room(outputs)
    for first in range(0, folds, WIDTH):
        for start in range(0, len(design.rows), count):
            some = design.rows[start : start + count]
            _decide(design, outputs, coefficients, some, first, chances)
            _predict(design, outputs, some, chances, guesses)
            for index, row in enumerate(some):
                label = design.labels[row]
                own = (index * outputs + (label if outputs > 1 else 0)) * WIDTH - first
                for fold in range(first, min(first + WIDTH, folds)):
                    copies = int(design.validated[row * design.lanes + fold])
                    if copies:
                        predicted = int(guesses[index * WIDTH + fold - first])
                        tallies[fold, 0, predicted] += copies * (predicted == label)
                        tallies[fold, 1, predicted] += copies
                        losses[fold] += copies * min(-np.log(chances[own + fold]), MAX_LOSS)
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
