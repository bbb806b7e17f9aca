"""Arrow strings as bytes that kernels can read: numbering them, sorting them and joining them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types
from numba.extending import intrinsic

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel

# Kernels read eight bytes at a time, so their buffers end with this many spare ones.
PADDING = 8
# 2⁶⁴ over the golden ratio: the high bits of a product with it make a good hash.
SCATTER = np.uint64(0x9E3779B97F4A7C15)


def strings(values: Any) -> pa.Array:
    return pa.array(values, pa.large_string())


def joined(*parts: pa.Array | str) -> pa.Array:
    """Concatenate element by element."""
    typed = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def offsets_of(texts: pa.Array) -> Ints:
    """Where each text starts in the array's buffer, and where the last one ends."""
    if not len(texts):
        return np.zeros(1, np.int64)
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)


def unpack(texts: pa.Array) -> tuple[Ints, Ints]:
    """A padded copy of the texts' bytes, and each text's offset in it."""
    offsets = offsets_of(texts)
    size = offsets[-1] - offsets[0]
    data = np.empty(size + PADDING, np.uint8)
    data[size:] = 0
    if size:
        data[:size] = np.frombuffer(texts.buffers()[2], np.uint8, size, offsets[0])
    return data, offsets - offsets[0]


def pack(data: Ints, offsets: Ints) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def offsets_from(sizes: Ints) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes
    return np.cumsum(offsets, out=offsets)


def _eight_bytes_signature(_typing_context: Any, data: Any, _at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        wide = context.get_value_type(types.uint64).as_pointer()
        return builder.load(builder.bitcast(builder.gep(array.data, [arguments[1]]), wide), align=1)

    return types.uint64(data, types.int64), generate


_eight_bytes = intrinsic(_eight_bytes_signature)


@kernel
def _leading(data: Ints, start: int, size: int) -> np.uint64:
    """The first `size` bytes, from one to eight, as a number."""
    return np.uint64(_eight_bytes(data, start) << np.uint64(64 - 8 * size))


@kernel
def table_bits(entries: int) -> int:
    """The size, as a power of two, of a hash table with room for this many entries."""
    bits = 4
    while 1 << bits <= entries + entries // 4:
        bits += 1
    return bits


@kernel
def _number_spans(data: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
    bits = table_bits(len(starts))
    slots = np.zeros(1 << bits, np.uint32)
    ids = np.empty(len(starts), np.int32)
    keys = np.empty(len(starts) + 1, np.uint64)
    offsets = np.empty(len(starts) + 1, np.int64)
    offsets[0] = 0
    spelled = np.empty((ends - starts).sum() + PADDING, np.uint8)
    distinct = 0
    for span in range(len(starts)):
        start, size = starts[span], ends[span] - starts[span]
        # Up to seven bytes and their number are their own key. Longer spans are hashed, then compared.
        key = (_leading(data, start, min(size, 7)) if size else np.uint64(0)) | np.uint64(min(size, 8))
        for at in range(7, size, 8):
            key = (key ^ (key >> np.uint64(29))) * SCATTER + _leading(data, start + at, min(size - at, 8))
            key |= np.uint64(8)
        slot = ((key ^ (key >> np.uint64(32))) * SCATTER) >> np.uint64(64 - bits)
        while True:
            found = slots[slot]
            if found == 0:
                place = offsets[distinct]
                for at in range(size):
                    spelled[place + at] = data[start + at]
                distinct += 1
                offsets[distinct], keys[distinct], slots[slot] = place + size, key, distinct
                found = slots[slot]
                break
            if keys[found] == key:
                if size < 8:
                    break
                place = offsets[found - 1]
                same = offsets[found] - place == size
                at = 0
                while same and at < size:
                    step = min(at, size - 8)
                    same = _eight_bytes(data, start + step) == _eight_bytes(spelled, place + step)
                    at += 8
                if same:
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        ids[span] = found - 1
    return ids, spelled[: offsets[distinct]], offsets[: distinct + 1]


def number_spans(data: Ints, starts: Ints, ends: Ints) -> tuple[Ints, pa.Array]:
    """Number spans of padded bytes, equal ones alike. Also return the spelling of each number."""
    ids, spelled, offsets = _number_spans(data, starts, ends)
    return ids, pack(spelled.copy(), offsets.copy())


def number(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """Number strings in order of first appearance. Also return the distinct ones."""
    data, offsets = unpack(texts)
    return number_spans(data, offsets[:-1], offsets[1:])


def number_in_order(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """Number strings in order of spelling, with -1 for an empty one. Also return the distinct ones."""
    ids, distinct = number(texts)
    order = pc.sort_indices(distinct).to_numpy()
    empty = int(len(order) > 0 and not distinct[order[0]].as_py())
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(-empty, len(order) - empty, dtype=np.int32)
    return ranks.take(ids), distinct.take(order[empty:])


@kernel
def _spell(parts: Ints, data: Ints, offsets: Ints, spelled: Ints, ends: Ints, writing: bool) -> None:
    """Measure the rows into `ends`, or write them, the first at `ends[0]`."""
    at = ends[0] if writing else 0
    for row in range(len(parts)):
        begun = at
        for place in range(parts.shape[1]):
            word = parts[row, place]
            if word < 0:
                break
            if place:
                if writing:
                    spelled[at] = ord(" ")
                at += 1
            start, size = offsets[word], offsets[word + 1] - offsets[word]
            if writing:
                for step in range(size):
                    spelled[np.uint64(at + step)] = data[np.uint64(start + step)]
            at += size
        if not writing:
            ends[row + 1] = at - begun


def spell(parts: Ints, words: pa.Array) -> pa.Array:
    """Join the words that each row of `parts` numbers, up to its first -1, with spaces."""
    data, offsets = unpack(words)
    ends = np.zeros(len(parts) + 1, np.int64)
    batch = 1 << 16
    firsts = range(0, len(parts), batch)

    def run(spelled: Ints, writing: bool) -> None:
        in_parallel(
            lambda at: _spell(parts[at : at + batch], data, offsets, spelled, ends[at:], writing), firsts
        )

    run(np.empty(0, np.uint8), False)
    spelled = np.empty(np.cumsum(ends, out=ends)[-1], np.uint8)
    run(spelled, True)
    return pack(spelled, ends)
