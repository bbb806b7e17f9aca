"""Growing one decision tree on sparse values by Gini impurity.

On text, a split mostly peels a few documents off a large node. Here that costs only the entries of the terms
tried, not the node's documents, which is what makes it several times quicker than a general grower.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import inner_kernel, kernel
from textfs_gui.engine.evaluation.weighting import Rows

BEST_CUT, RANDOM_CUT, STUMP = range(3)


class _State(NamedTuple):
    """A node is a range of `order`, and `place` is its inverse. `totals` are the node's weights by class."""

    labels: Ints
    weights: Floats
    order: Ints
    place: Ints
    totals: Floats
    above: Floats
    found: Ints


@inner_kernel
def _draw(seed: Ints) -> float:
    """From 0 to 1. Far quicker than a call to numpy's generator."""
    seed[0] = seed[0] * 6364136223846793005 + 1442695040888963407
    return float(np.uint64(seed[0]) >> np.uint64(11)) / 2**53


@inner_kernel
def _cut(terms: Rows, state: _State, count: int, size: int, chance: float) -> tuple[float, float]:
    """The merit and threshold of the best cut of the entries found, or of the one that `chance` gives.

    A `chance` below 0 asks for the best. The merit is -1 if they cannot split the node.
    """
    values, documents, _ = terms
    lowest = float(values[state.found[count - 1]]) if count == size else 0.0
    drawn = lowest + chance * (values[state.found[0]] - lowest)
    below_weight = below_squares = above_weight = above_squares = 0.0
    for total in state.totals:
        below_weight, below_squares = below_weight + total, below_squares + total * total
    best, threshold = -1.0, 0.0
    for turn in range(count):
        document, value = documents[state.found[turn]], float(values[state.found[turn]])
        label, weight = state.labels[document], state.weights[document]
        above_squares += weight * (2 * state.above[label] + weight)
        below_squares -= weight * (2 * (state.totals[label] - state.above[label]) - weight)
        state.above[label] += weight
        above_weight, below_weight = above_weight + weight, below_weight - weight
        following = float(values[state.found[turn + 1]]) if turn + 1 < count else lowest
        if following < value and (chance < 0 or following <= drawn < value):
            merit = above_squares / above_weight + min(max(below_squares / below_weight, 0.0), below_weight)
            if not merit <= best:
                best, threshold = max(0.0, merit), (value + following) / 2 if chance < 0 else drawn
    for turn in range(count):
        state.above[state.labels[documents[state.found[turn]]]] = 0
    return best, threshold


@inner_kernel
def _choose(
    rows: Rows, terms: Rows, state: _State, start: int, end: int, style: int, seed: Ints
) -> tuple[int, float]:
    """The best of √terms drawn at random, or else of any that can split the node; -1 if none can."""
    (_, columns, starts), (_, holders, holder_starts), found, place = rows, terms, state.found, state.place
    width, size = len(holder_starts) - 1, end - start
    tries = width if style == STUMP else int(np.sqrt(width))
    best, chosen, threshold = -1.0, -1, 0.0
    # Few of the terms drawn would be in a small node, so about that many of its own entries are drawn.
    small = style != STUMP and size * len(columns) < tries * len(state.labels)
    if small:
        tries = int(size * len(columns) / len(state.labels) * tries / width + _draw(seed))
    for turn in range(tries + 4 * size + 20):
        if turn >= tries and (chosen >= 0 or style == STUMP):
            break
        if turn < tries and not small:
            term = turn if style == STUMP else int(_draw(seed) * width)
        else:
            document = state.order[start + int(_draw(seed) * size)]
            if starts[document] == starts[document + 1]:
                continue
            term = columns[starts[document] + int(_draw(seed) * (starts[document + 1] - starts[document]))]
        count = 0
        for at in range(np.uint64(holder_starts[term]), np.uint64(holder_starts[term + 1])):
            found[np.uint64(count)] = at
            count += int(np.uint64(place[np.uint32(holders[at])] - start) < np.uint64(size))
        if not count:
            continue
        merit, cut = _cut(terms, state, count, size, _draw(seed) if style == RANDOM_CUT else -1.0)
        if merit > best:
            best, chosen, threshold = merit, term, cut
    return chosen, threshold


@inner_kernel
def _peel(terms: Rows, term: int, threshold: float, state: _State, start: int, end: int, sizes: Ints) -> int:
    """Move the documents above the threshold out of the node, to just past its new end."""
    values, documents, starts = terms
    for at in range(starts[term], starts[term + 1]):
        document = documents[at]
        if values[at] > threshold and start <= state.place[document] < end:
            end -= 1
            other, label = state.order[end], state.labels[document]
            state.order[state.place[document]], state.place[other] = other, state.place[document]
            state.order[end], state.place[document] = document, end
            sizes[label] -= 1
            state.totals[label] = state.totals[label] - state.weights[document] if sizes[label] else 0.0
    return end


@kernel
def grow(
    rows: Rows,
    terms: Rows,
    labels: Ints,
    weights: Floats,
    class_count: int,
    style: int,
    seed: Ints,
) -> tuple[Ints, Floats, Ints]:
    """Nodes and thresholds as `Boosted` has them, and each document's leaf (-1 if it has no weight).

    `terms` is the transpose of `rows`, with each term's values falling. `seed` is one int64, and changes.
    A tree grows until its leaves are pure.
    """
    count = len(labels)
    order, place, leaf_of = (
        np.empty(count, np.int32),
        np.full(count, -1, np.int32),
        np.full(count, -1, np.int32),
    )
    used = 0
    for document in range(count):
        if weights[document] > 0:
            order[used], place[document] = document, used
            used += 1
    totals, above, sizes = np.zeros(class_count), np.zeros(class_count), np.zeros(class_count, np.int64)
    state = _State(labels, weights, order, place, totals, above, np.empty(count + 1, np.int32))
    nodes, thresholds, made = np.full((2 * used, 4), -1, np.int32), np.zeros(2 * used), 1
    waiting = [(0, 0, used)]
    while waiting:
        node, start, end = waiting.pop()
        totals[:], sizes[:] = 0, 0
        for document in order[start:end]:
            totals[labels[document]] += weights[document]
            sizes[labels[document]] += 1
        while sizes[labels[order[start]]] < end - start and (style != STUMP or node == 0):
            term, threshold = _choose(rows, terms, state, start, end, style, seed)
            if term < 0:
                break
            middle = _peel(terms, term, threshold, state, start, end, sizes)
            nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3] = term, made, made, made + 1
            thresholds[node] = threshold
            waiting.append((made + 1, middle, end))
            node, end, made = made, middle, made + 2
        for document in order[start:end]:
            leaf_of[document] = node
    return nodes[:made].copy(), thresholds[:made].copy(), leaf_of
