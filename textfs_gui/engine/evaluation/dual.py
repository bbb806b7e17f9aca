"""Logistic regression and the linear SVM by ascent in the dual, a document at a time, all classes at once.

The weights are always the sum of the documents' values times their `pulls`. Pulls belong to documents, not to
terms, so those of one vocabulary are a good start for the next. The bias is a term that every document has.

It finds scikit-learn's optimum several times as fast, with one copy of the weights, and can be stopped. The
searches' solver is the better one only for many fits of a short list, whose documents it can merge.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.evaluation.weighting import Rows, rows_of
from textfs_gui.engine.objectives.lanes import WIDTH, exp, load, padded, spread, store, where_above

# Keeps squares of probabilities clear of subnormal numbers, which are very slow.
_LOWEST_MARGIN = -18.0
# A document this near to its pulls is left as it is.
_SETTLED = 1e-10
_CACHE_LINE = 16  # float32 numbers
# The documents between the stages of looking ahead, and the entries fetched: long ones hide their own waits.
_LEAD, _ENTRIES_AHEAD = 4, 32
# A visit to a document takes as long as this many of its entries.
_VISIT = 8
# Laggards have this share of the mean distance, unless more than that share of the documents do.
_LAGGING, _MOST_LAGGARDS = 0.3, 0.6
# They are visited for the time of so many whole passes, or until their distance has fallen to that share.
_LAGGARDS_PASSES, _LAGGARDS_FALL = 2, 0.05


class Ending(NamedTuple):
    """A fit ends when the pulls are this near, for their length, to those that the model asks for.

    Or else it ends after the work of so many passes over all the documents. A few documents, such as long
    ones that are alike, settle far later than the rest: a close fit `seeks_laggards`, and visits them more.
    """

    tolerance: float
    most_passes: int
    seeks_laggards: bool = False


class _State(NamedTuple):
    """`pulls` is documents × lanes, and `weights` flat terms + 1 × lanes, the bias last.

    The bias's term has the value √`lift`, and its penalty draws it to `anchor`. Moving the anchor to the bias
    after every pass, as `free_bias` asks, ends where the bias has no penalty at all.
    """

    pulls: Floats
    weights: Floats
    anchor: Floats
    lift: float
    free_bias: bool


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address, number = builder.bitcast(builder.gep(data, [arguments[1]]), ir.PointerType()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, number(0), number(3), number(1)])  # to read, into every cache, as data

    return types.void(array, types.intp), build


prefetch: Any = intrinsic(_prefetch)  # (array, flat place)


@inner_kernel
def _look_ahead(
    rows: Rows, labels: Ints, pulls: Floats, squares: Floats, weights: Floats, order: Ints, turn: int
) -> None:
    """Documents come in random order, so with many of them each would wait for memory.

    A document is fetched in three stages, each of which tells where the next is: place, entries, weights.
    """
    (values, columns, starts), width = rows, pulls.shape[1]
    if turn + 3 * _LEAD < len(order):
        far, middle, near = order[turn + 3 * _LEAD], order[turn + 2 * _LEAD], order[turn + _LEAD]
        prefetch(starts, far)
        prefetch(labels, far)
        prefetch(squares, far)
        end = min(starts[middle + 1], starts[middle] + _ENTRIES_AHEAD)
        for at in range(starts[middle], end + _CACHE_LINE - 1, _CACHE_LINE):
            prefetch(values, at)
            prefetch(columns, at)
        end = min(starts[near + 1], starts[near] + _ENTRIES_AHEAD)
        for lane in range(0, width, _CACHE_LINE):
            prefetch(pulls, middle * width + lane)
            for at in range(np.uint64(starts[near]), np.uint64(end)):
                prefetch(weights, columns[at] * width + lane)


@inner_kernel
def _add(rows: Rows, row: int, change: Floats, weights: Floats, lift: float) -> None:
    values, columns, starts = rows
    width, bias = len(change), len(weights) - len(change)
    first, end, threes = np.uint64(starts[row]), np.uint64(starts[row + 1]), width - width % (3 * WIDTH)
    for lane in range(0, width, WIDTH):
        store(weights, bias + lane, load(weights, bias + lane) + load(change, lane) * lift)
    for lane in range(0, threes, 3 * WIDTH):
        one, two, three = load(change, lane), load(change, lane + WIDTH), load(change, lane + 2 * WIDTH)
        for at in range(first, end):
            place, value = columns[at] * width + lane, values[at]
            store(weights, place, load(weights, place) + one * value)
            store(weights, place + WIDTH, load(weights, place + WIDTH) + two * value)
            store(weights, place + 2 * WIDTH, load(weights, place + 2 * WIDTH) + three * value)
    for lane in range(threes, width, WIDTH):
        step = load(change, lane)
        for at in range(first, end):
            place = columns[at] * width + lane
            store(weights, place, load(weights, place) + step * values[at])


@inner_kernel
def _multiply(rows: Rows, row: int, weights: Floats, margins: Floats) -> None:
    """Like `_add`, it takes three vectors of classes at a time where it can: their waits then overlap."""
    values, columns, starts = rows
    width, bias = len(margins), len(weights) - len(margins)
    first, end, threes = np.uint64(starts[row]), np.uint64(starts[row + 1]), width - width % (3 * WIDTH)
    for lane in range(0, threes, 3 * WIDTH):
        place = bias + lane
        one, two, three = load(weights, place), load(weights, place + WIDTH), load(weights, place + 2 * WIDTH)
        for at in range(first, end):
            place, value = columns[at] * width + lane, values[at]
            one = one + load(weights, place) * value
            two = two + load(weights, place + WIDTH) * value
            three = three + load(weights, place + 2 * WIDTH) * value
        store(margins, lane, one)
        store(margins, lane + WIDTH, two)
        store(margins, lane + 2 * WIDTH, three)
    for lane in range(threes, width, WIDTH):
        total = load(weights, bias + lane)
        for at in range(first, end):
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


@inner_kernel
def _shuffle(order: Ints, chance: np.uint64) -> np.uint64:
    for turn in range(len(order)):
        chance = chance * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = turn + np.int64((chance >> np.uint64(32)) * np.uint64(len(order) - turn) >> np.uint64(32))
        order[other], order[turn] = order[turn], order[other]
    return chance


@inner_kernel
def _laggards_first(order: Ints, gaps: Floats, mean: float) -> int:
    """Move to the front the documents that hold nearly all the distance. Return how many to visit next."""
    found = 0
    for turn in range(len(order)):
        if gaps[turn] > _LAGGING * mean:
            order[found], order[turn] = order[turn], order[found]
            found += 1
    return found if 0 < found < _MOST_LAGGARDS * len(order) else len(order)


@kernel
def _ascend(
    rows: Rows, labels: Ints, costs: Floats, logistic: bool, state: _State, ending: Ending, stop: bytearray
) -> None:
    """Improve the pulls and fill the weights, which start as zeros. `costs` is each class's C."""
    (values, _, starts), (pulls, weights, anchor, lift, free_bias) = rows, state
    count, width = pulls.shape
    work, own, real = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(width, np.float32)
    real[: len(costs)] = 1
    lanes, squares, gaps, order = (
        np.zeros(WIDTH, np.float32),
        np.zeros(count),
        np.zeros(count),
        np.arange(count),
    )
    bias = weights[len(weights) - width :]
    for lane in range(width):
        bias[lane] = anchor[lane]
    sizes = np.zeros(len(costs))
    for row in range(count):
        sizes[labels[row]] += 1
        _add(rows, row, pulls[row], weights, lift)
        for at in range(starts[row], starts[row + 1]):
            squares[row] += values[at] ** 2
    whole_pass, chance = starts[count] + _VISIT * count, np.uint64(1)
    active, spent, patience, enough = count, np.int64(0), 0, 0.0
    while spent < ending.most_passes * whole_pass:
        for lane in range(width if free_bias and active == count else 0):
            bias[lane], anchor[lane] = 2 * bias[lane] - anchor[lane], bias[lane]
        chance, distance, length = _shuffle(order[:active], chance), 0.0, spread(0)
        for turn in range(active):
            if stop[0]:
                return
            row = int(order[turn])
            _look_ahead(rows, labels, pulls, squares, weights, order, turn)
            _multiply(rows, row, weights, work)
            mine, cost = pulls[row], costs[labels[row]]
            own[labels[row]] = 1
            if logistic:
                gap = _logistic_step(work, mine, own, real, cost, squares[row] + lift, lanes)
            else:
                gap = _svm_step(work, mine, own, real, cost, squares[row] + lift, lanes)
            own[labels[row]] = 0
            gaps[turn], distance, spent = gap, distance + gap, spent + starts[row + 1] - starts[row] + _VISIT
            if gap > _SETTLED:
                _add(rows, row, work, weights, lift)
            for lane in range(0, width, WIDTH):
                pull = load(mine, lane) + load(work, lane) * (1.0 if gap > _SETTLED else 0.0)
                store(mine, lane, pull)
                length = length + pull * pull
        if active == count:
            store(lanes, 0, length)
            goal = max(ending.tolerance**2 * _total(lanes), _SETTLED * count)
            # A free bias's pulls must also sum to 0. With many small classes, that settles last.
            imbalance = 0.0
            for lane in range(len(sizes) if free_bias else 0):
                imbalance += ((bias[lane] - anchor[lane]) / lift) ** 2 / sizes[lane]
            if max(distance, imbalance) <= goal:
                return
            active = _laggards_first(order, gaps, distance / count) if ending.seeks_laggards else count
            patience, enough = spent + _LAGGARDS_PASSES * whole_pass, max(distance * _LAGGARDS_FALL, goal / 4)
        elif distance < enough or spent > patience:
            active = count


def _aligned_zeros(rows: int, width: int) -> Floats:
    """Starting on a cache line, so that no vector lies across two."""
    room = np.zeros(rows * width + _CACHE_LINE, np.float32)
    start = -room.ctypes.data // room.itemsize % _CACHE_LINE
    return room[start : start + rows * width].reshape(rows, width)


class Ascent:
    """Fits the same documents with any vocabulary. Each fit starts where the last ended.

    `costs` has scikit-learn's C for each class. A `free_bias` has no penalty, and needs every class present.
    """

    def __init__(self, labels: Ints, costs: Floats, *, logistic: bool, free_bias: bool = False) -> None:
        self._labels, self._logistic, self._free_bias = labels.astype(np.int32), logistic, free_bias
        # Two classes share between them the one set of weights that is usual.
        self._costs = costs / 2 if logistic and len(costs) == 2 else costs
        self._pulls = _aligned_zeros(len(labels), padded(len(costs)))
        self._anchor = np.zeros(padded(len(costs)), np.float32)
        if free_bias:
            self._anchor[: len(costs)] = np.log(np.bincount(labels) / len(labels))

    def fit(self, values: csr_array, ending: Ending, progress: Progress) -> tuple[Floats, Floats]:
        """The weights, terms × classes, and the bias."""
        class_count, lift = len(self._costs), 1.0
        if self._free_bias:
            # The mean document can stand in for the bias, which must be about as cheap to move.
            lift = 0.02 + float(np.square(values.sum(axis=0) / values.shape[0]).sum()) / 4
            lift += class_count / values.shape[0]  # a class of few documents pulls only weakly on it
        weights = _aligned_zeros(values.shape[1] + 1, len(self._anchor))
        state = _State(self._pulls, weights.ravel(), self._anchor, lift, self._free_bias)
        _ascend(rows_of(values), self._labels, self._costs, self._logistic, state, ending, progress.stop_flag)
        progress.check()
        return weights[:-1, :class_count], weights[-1, :class_count].copy()
