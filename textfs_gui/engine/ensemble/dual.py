"""Logistic regression and the linear SVM by ascent in the dual, a document at a time, all classes at once.

The weights are always the sum of the documents' values times their `pulls`. Pulls belong to documents, not to
terms, so those of one vocabulary are a good start for the next. The bias is a term that every document has.
"""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.ensemble.models import Rows
from textfs_gui.engine.objectives.lanes import WIDTH, exp, load, spread, store, where_above

# Keeps squares of probabilities clear of subnormal numbers, which are very slow.
_LOWEST_MARGIN = -18.0


@inner_kernel
def _add(rows: Rows, row: int, change: Floats, weights: Floats) -> None:
    values, columns, starts = rows
    width, bias = len(change), len(weights) - len(change)
    for lane in range(0, width, WIDTH):
        step = load(change, lane)
        store(weights, bias + lane, load(weights, bias + lane) + step)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            place = columns[at] * width + lane
            store(weights, place, load(weights, place) + step * values[at])


@inner_kernel
def _multiply(rows: Rows, row: int, weights: Floats, margins: Floats) -> None:
    values, columns, starts = rows
    width = len(margins)
    for lane in range(0, width, WIDTH):
        total = load(weights, len(weights) - width + lane)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total = total + load(weights, columns[at] * width + lane) * values[at]
        store(margins, lane, total)


@inner_kernel
def _total(lanes: Floats) -> float:
    return float(
        ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
    )


@inner_kernel
def _logistic_step(
    work: Floats, pulls: Floats, own: Floats, real: Floats, cost: float, square: float, lanes: Floats
) -> float:
    """Turn margins into the change of pulls, and return how far they are from what the margins ask for.

    A pull is cost × (own − q) for some probabilities q. They move towards the model's, by a share that a
    lower bound of the entropy's curvature shows to be safe.
    """
    top = spread(-1e30)
    for lane in range(0, len(work), WIDTH):
        margin = where_above(load(real, lane), 0, load(work, lane), -1e30)
        top = where_above(margin, top, margin, top)
    store(lanes, 0, top)
    highest = lanes[0]
    for lane in range(1, WIDTH):
        highest = max(highest, lanes[lane])
    total = spread(0)
    for lane in range(0, len(work), WIDTH):
        below = where_above(load(real, lane), 0, load(work, lane) - highest, 0)
        odds = exp(where_above(below, _LOWEST_MARGIN, below, _LOWEST_MARGIN)) * load(real, lane)
        store(work, lane, odds)
        total = total + odds
    store(lanes, 0, total)
    scale, inverse = 1 / _total(lanes), 1 / cost
    curvature, length = spread(0), spread(0)
    for lane in range(0, len(work), WIDTH):
        wanted, held = load(work, lane) * scale, load(own, lane) - load(pulls, lane) * inverse
        gap = held - wanted
        gap = where_above(gap * gap, 1e-18, gap, 0)
        curvature = curvature + gap * gap / (where_above(wanted, held, wanted, held) + 1e-12)
        length = length + gap * gap
        store(work, lane, gap)
    store(lanes, 0, curvature)
    bend = _total(lanes)
    store(lanes, 0, length)
    distance = _total(lanes)
    share = cost * bend / (bend + cost * square * distance + 1e-30)
    for lane in range(0, len(work), WIDTH):
        store(work, lane, load(work, lane) * share)
    return cost * cost * distance


@inner_kernel
def _svm_step(
    work: Floats, pulls: Floats, own: Floats, real: Floats, cost: float, square: float, lanes: Floats
) -> float:
    """The same for each class against the rest, with the squared hinge loss. This step is exact."""
    softness = 0.5 / cost
    reach, length = 1 / (square + softness), spread(0)
    for lane in range(0, len(work), WIDTH):
        side = (load(own, lane) * 2 - 1) * load(real, lane)
        held = load(pulls, lane) * side
        wanted = held + (1 - load(work, lane) * side - held * softness) * reach
        change = (where_above(wanted, 0, wanted, 0) - held) * side
        length = length + change * change
        store(work, lane, change)
    store(lanes, 0, length)
    return _total(lanes) / (reach * softness) ** 2


@kernel
def ascend(
    rows: Rows,
    labels: Ints,
    costs: Floats,
    logistic: bool,
    tolerance: float,
    pulls: Floats,
    weights: Floats,
    stop: bytearray,
    passes: int = 300,
) -> None:
    """Improve `pulls` (documents × lanes) and fill `weights` (flat zeros, terms + 1 × lanes).

    `costs` is each class's C. It ends when the pulls are within `tolerance` of their own length of those
    that the model asks for, or after so many `passes`.
    """
    values, _, starts = rows
    count, width = pulls.shape
    work, own, real = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(width, np.float32)
    real[: len(costs)] = 1
    lanes, squares, order = np.zeros(WIDTH, np.float32), np.ones(count), np.arange(count)
    for row in range(count):
        _add(rows, row, pulls[row], weights)
        for at in range(starts[row], starts[row + 1]):
            squares[row] += values[at] ** 2
    chance = np.uint64(1)
    for _ in range(passes):
        distance, length = 0.0, spread(0)
        for turn in range(count):
            chance = chance * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = turn + np.int64((chance >> np.uint64(32)) * np.uint64(count - turn) >> np.uint64(32))
            order[other], order[turn] = order[turn], order[other]
        for turn in range(count):
            row = int(order[turn])
            _multiply(rows, row, weights, work)
            mine, cost = pulls[row], costs[labels[row]]
            own[labels[row]] = 1
            if logistic:
                gap = _logistic_step(work, mine, own, real, cost, squares[row], lanes)
            else:
                gap = _svm_step(work, mine, own, real, cost, squares[row], lanes)
            own[labels[row]] = 0
            distance += gap
            if gap > 1e-10:
                _add(rows, row, work, weights)
            for lane in range(0, width, WIDTH):
                pull = load(mine, lane) + load(work, lane) * (1.0 if gap > 1e-10 else 0.0)
                store(mine, lane, pull)
                length = length + pull * pull
        store(lanes, 0, length)
        if stop[0] or distance <= tolerance**2 * _total(lanes):
            return
