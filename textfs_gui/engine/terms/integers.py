"""Counting and sorting integers, several times sooner than numpy does and without the GIL."""

import numpy as np

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import kernel


@kernel
def _count_into(values: Ints, found: Ints) -> None:
    for value in values:
        found[np.uint32(value)] += 1


def frequencies(parts: list[Ints], width: int) -> Ints:
    """How often each number below `width` occurs in all the parts."""
    found = np.zeros(width, np.int64)
    for values in parts:
        _count_into(values, found)
    return found


@kernel
def _radix_order(keys: Ints) -> Ints:
    varying = np.uint64(0)
    for key in keys:
        varying |= key ^ keys[0]
    order, spare = np.arange(len(keys)).astype(np.uint32), np.empty(len(keys), np.uint32)
    places = np.empty(1 << 11, np.uint32)
    digit, shift = np.uint64(len(places) - 1), np.uint64(0)
    while shift < 64 and varying >> shift:
        if not varying >> shift & np.uint64(1):
            shift += np.uint64(1)
            continue
        places[:] = 0
        for key in keys:
            places[key >> shift & digit] += 1
        total = 0
        for value in range(len(places)):
            places[value], total = total, total + places[value]
        for at in order:
            value = keys[at] >> shift & digit
            spare[places[value]] = at
            places[value] += 1
        order, spare = spare, order
        shift += np.uint64(11)
    return order


def stable_order(keys: Ints) -> Ints:
    """`np.argsort(keys, kind="stable")` for 64-bit numbers that are not negative."""
    return _radix_order(keys.view(np.uint64)).astype(np.int64)
