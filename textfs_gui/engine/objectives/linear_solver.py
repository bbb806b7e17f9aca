"""Fits every lane's linear model at once, by L-BFGS scaled with each centred term's curvature."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.objectives.lanes import WIDTH, load, spread, store
from textfs_gui.engine.objectives.linear_design import Design
from textfs_gui.engine.objectives.linear_losses import LOGISTIC, Loss, Work, add_gradient

MEMORY = 6
_MOST_PASSES = 1000
_LEAST_CURVATURE = 0.1
_LONGEST_STEP = 4.0  # in any one coefficient; further out, the curvature here says nothing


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
def _differentiate(
    design: Design, loss: Loss, coefficients: Floats, gradient: Floats, hessian: Floats, work: Work
) -> None:
    """The penalised gradient. As in scikit-learn, only the SVM penalises its intercept.

    Unless `hessian` is empty, it gets each term's curvature about its mean, and then those means.
    """
    size, block = len(coefficients), loss.outputs * design.lanes
    penalised = size - (block if loss.kind == LOGISTIC else 0)
    for index in range(size):
        gradient[index] = coefficients[index] if index < penalised else 0
    for index in range(len(hessian)):
        hessian[index] = 0
    add_gradient(design, loss, coefficients, gradient, hessian, work)
    for start in range(0, len(hessian) // 2, WIDTH):
        whole, crossed = (
            load(hessian, size - block + start % block) + _LEAST_CURVATURE,
            load(hessian, size + start),
        )
        mean = crossed / whole
        store(hessian, start, load(hessian, start) - mean * crossed + 1.0 if start < size - block else whole)
        store(hessian, size + start, mean)


@inner_kernel
def _precondition(lanes: int, loss: Loss, hessian: Floats, source: Floats, target: Floats) -> None:
    """Divide by the curvature, as if the terms were centred and so apart from the intercept.

    A softmax ignores what a term adds to every class, so that is taken out.
    """
    size, block = len(source), loss.outputs * lanes
    centred = 1 / loss.outputs if loss.kind == LOGISTIC and loss.outputs > 1 else 0.0
    intercept = size - block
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
def solve(design: Design, loss: Loss, coefficients: Floats, tolerance: float, stop_flag: Ints) -> int:
    """Improve `coefficients` in place until the lanes' summed loss is within about `tolerance` of its least.

    Return the passes over the data. The loss is convex, so its slope alone guides the line search.
    """
    size = len(coefficients)
    vectors, rows = np.empty((5, size), np.float32), np.empty((2, loss.outputs * WIDTH), np.float32)
    work = Work(rows[0], rows[1], stop_flag)
    gradient, next_gradient, direction, trial, scaled = (
        vectors[0],
        vectors[1],
        vectors[2],
        vectors[3],
        vectors[4],
    )
    hessian = np.empty(2 * size, np.float32)
    steps, changes = np.empty((MEMORY, size), np.float32), np.empty((MEMORY, size), np.float32)
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    _differentiate(design, loss, coefficients, gradient, hessian, work)
    passes, pairs, scale = 1, 0, 1.0
    while passes < _MOST_PASSES and not stop_flag[0]:
        _combine(direction, gradient, 0.0, gradient)
        for pair in range(pairs - 1, max(pairs - MEMORY, 0) - 1, -1):
            slot = pair % MEMORY
            shares[slot] = _dot(steps[slot], direction) / curvatures[slot]
            _combine(direction, direction, -shares[slot], changes[slot])
        _precondition(design.lanes, loss, hessian, direction, scaled)
        _combine(direction, scaled, scale - 1, scaled)
        for pair in range(max(pairs - MEMORY, 0), pairs):
            slot = pair % MEMORY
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
        # A long step changes the curvature enough to be worth measuring again.
        refreshed = hessian if longest > 1 else hessian[:0]
        while True:
            _combine(trial, coefficients, -length, direction)
            _differentiate(design, loss, trial, next_gradient, refreshed, work)
            passes += 1
            overshoot = -_dot(next_gradient, direction)
            if overshoot <= 0.8 * descent or passes >= _MOST_PASSES or stop_flag[0]:
                break
            length *= max(0.1, descent / (descent + overshoot))
        slot = pairs % MEMORY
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
    return passes
