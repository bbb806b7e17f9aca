"""Fits every lane's linear model at once, by L-BFGS scaled with each centred term's curvature."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.objectives.lanes import WIDTH, load, spread, store
from textfs_gui.engine.objectives.linear_design import Design
from textfs_gui.engine.objectives.linear_losses import LOGISTIC, Loss, differentiate

_MEMORY = 6
VECTORS = 7 + 2 * _MEMORY  # how many copies of the coefficients `solve` holds
_MOST_PASSES = 1000
_LEAST_CURVATURE = 0.1
_LONGEST_STEP = 4.0  # in any one coefficient; further out, the curvature here says nothing
_STALEST = 3
# Newton's steps for new terms. Classes and terms step at once, so whole steps would overshoot.
_SETTLING_STEPS, _DAMPING, _LONGEST_SETTLING = 4, 0.8, 1.5


@inner_kernel
def _dot(left: Floats, right: Floats) -> float:
    total = np.float32(0)
    for index in range(len(left)):
        total += left[index] * right[index]
    return float(total)


@inner_kernel
def _combine(target: Floats, base: Floats, factor: float, step: Floats) -> None:
    for start in range(0, len(target), WIDTH):
        store(target, start, load(base, start) + load(step, start) * factor)


@inner_kernel
def _penalise(lanes: int, loss: Loss, coefficients: Floats, gradient: Floats, hessian: Floats) -> None:
    """Add the penalty to what `differentiate` gives. As in scikit-learn, only the SVM's intercept has one.

    Unless `hessian` is empty, it gets each term's curvature about its mean, and then those means.
    """
    size, block = len(coefficients), loss.outputs * lanes
    for index in range(size - (block if loss.kind == LOGISTIC else 0)):
        gradient[index] += coefficients[index]
    for start in range(0, len(hessian) // 2, WIDTH):
        whole, crossed = (
            load(hessian, size - block + start % block) + _LEAST_CURVATURE,
            load(hessian, size + start),
        )
        mean = crossed / whole
        store(hessian, start, load(hessian, start) - mean * crossed + 1.0 if start < size - block else whole)
        store(hessian, size + start, mean)


@inner_kernel
def _centring(loss: Loss) -> float:
    """A softmax ignores what a term adds to every class, so each step takes out this share of their sum."""
    return 1 / loss.outputs if loss.kind == LOGISTIC and loss.outputs > 1 else 0.0


@inner_kernel
def _precondition(lanes: int, loss: Loss, hessian: Floats, source: Floats, target: Floats) -> None:
    """Divide by the curvature, as if the terms were centred and so apart from the intercept."""
    size, block = len(source), loss.outputs * lanes
    intercept, centred = size - block, _centring(loss)
    for start in range(intercept, size, WIDTH):
        store(target, start, load(source, start) / load(hessian, start))
    for term in range(0, intercept, block):
        for lane in range(0, lanes, WIDTH):
            total = spread(0.0)
            for place in range(lane, block, lanes):
                own = load(source, term + place) - load(hessian, size + term + place) * load(
                    source, intercept + place
                )
                store(target, term + place, own / load(hessian, term + place))
                total = total + load(target, term + place)
            for place in range(lane, block, lanes):
                step = load(target, term + place)
                store(target, term + place, step - total * centred)
                store(
                    target,
                    intercept + place,
                    load(target, intercept + place) - load(hessian, size + term + place) * step,
                )


@kernel
def _holders(design: Design, terms: Ints) -> Ints:
    """The rows that hold any of `terms`."""
    wanted, rows, count = (
        np.zeros(len(design.idf) // design.lanes, np.int64),
        np.empty(len(design.rows), np.int64),
        0,
    )
    for term in terms:
        wanted[term] = 1
    for row in design.rows:
        holds = 0
        for entry in range(design.starts[row], design.starts[row + 1]):
            holds |= wanted[design.terms[entry]]
        rows[count] = row
        count += holds
    return rows[:count]


@inner_kernel
def _settle(
    lanes: int, loss: Loss, terms: Ints, gradient: Floats, hessian: Floats, coefficients: Floats
) -> None:
    block = loss.outputs * lanes
    for term in terms:
        for lane in range(term * block, term * block + lanes):
            total = 0.0
            for index in range(lane, lane + block, lanes):
                step = _DAMPING * (gradient[index] + coefficients[index]) / (hessian[index] + 1)
                coefficients[index] -= max(-_LONGEST_SETTLING, min(_LONGEST_SETTLING, step))
                total += coefficients[index]
            for index in range(lane, lane + block, lanes):
                coefficients[index] -= total * _centring(loss)


@kernel
def solve(
    design: Design, loss: Loss, coefficients: Floats, newcomers: Ints, tolerance: float, stop_flag: Ints
) -> None:
    """Improve `coefficients` in place until the lanes' summed loss is within about `tolerance` of its least.

    The loss is convex, so its slope alone guides the line search.
    The `newcomers` are first fitted alone, where few rows hold them: that saves passes over all the rows.
    """
    size = len(coefficients)
    gradient, next_gradient = np.empty(size, np.float32), np.empty(size, np.float32)
    direction, trial = np.empty(size, np.float32), np.empty(size, np.float32)
    scaled, hessian = np.empty(size, np.float32), np.empty(2 * size, np.float32)
    steps, changes = np.empty((_MEMORY, size), np.float32), np.empty((_MEMORY, size), np.float32)
    curvatures, shares = np.empty(_MEMORY), np.empty(_MEMORY)
    if len(newcomers):
        rows = _holders(design, newcomers)
        for _ in range(min(_SETTLING_STEPS, len(design.rows) // (2 * len(rows) + 1))):
            differentiate(design, loss, coefficients, rows, (gradient, hessian), stop_flag)
            _settle(design.lanes, loss, newcomers, gradient, hessian, coefficients)
    differentiate(design, loss, coefficients, design.rows, (gradient, hessian), stop_flag)
    _penalise(design.lanes, loss, coefficients, gradient, hessian)
    passes, pairs, scale = 1, 0, 1.0
    while passes < _MOST_PASSES and not stop_flag[0]:
        _combine(direction, gradient, 0.0, gradient)
        for pair in range(pairs - 1, max(pairs - _MEMORY, 0) - 1, -1):
            slot = pair % _MEMORY
            shares[slot] = _dot(steps[slot], direction) / curvatures[slot]
            _combine(direction, direction, -shares[slot], changes[slot])
        _precondition(design.lanes, loss, hessian, direction, scaled)
        _combine(direction, scaled, scale - 1, scaled)
        for pair in range(max(pairs - _MEMORY, 0), pairs):
            slot = pair % _MEMORY
            _combine(
                direction,
                direction,
                shares[slot] - _dot(changes[slot], direction) / curvatures[slot],
                steps[slot],
            )
        descent = _dot(gradient, direction)
        if not descent > 2 * tolerance:
            break
        longest = np.float32(0)
        for index in range(size):
            longest = max(longest, abs(direction[index]))
        length = min(1.0, _LONGEST_STEP / float(longest))
        # A long step, or a few short ones, change the curvature enough to be worth measuring again.
        refreshed = hessian if longest > 1 or (pairs + 1) % _STALEST == 0 else hessian[:0]
        while True:
            _combine(trial, coefficients, -length, direction)
            differentiate(design, loss, trial, design.rows, (next_gradient, refreshed), stop_flag)
            _penalise(design.lanes, loss, trial, next_gradient, refreshed)
            passes += 1
            overshoot = -_dot(next_gradient, direction)
            if overshoot <= 0.8 * descent or passes >= _MOST_PASSES or stop_flag[0]:
                break
            length *= max(0.1, descent / (descent + overshoot))
        slot = pairs % _MEMORY
        _combine(steps[slot], trial, -1.0, coefficients)
        _combine(changes[slot], next_gradient, -1.0, gradient)
        _combine(coefficients, trial, 0.0, trial)
        gradient, next_gradient = next_gradient, gradient
        curvatures[slot] = _dot(steps[slot], changes[slot])
        if not curvatures[slot] > 0:  # rounding has taken over
            break
        _precondition(design.lanes, loss, hessian, changes[slot], scaled)
        scale = curvatures[slot] / _dot(changes[slot], scaled)
        pairs += 1
