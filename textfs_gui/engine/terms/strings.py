"""Arrow strings as bytes that kernels can read: numbering them, sorting them and joining them."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import types
from numba.extending import intrinsic

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel
from textfs_gui.engine.corpus.pieces import text_bytes
from textfs_gui.engine.terms.integers import stable_order

# Kernels read several bytes at a time, so their buffers end with this many spare ones.
PADDING = 16
# 2⁶⁴ over the golden ratio: the high bits of a product with it make a good hash.
SCATTER = np.uint64(0x9E3779B97F4A7C15)
_BATCH = 1 << 13


def strings(values: Any) -> pa.Array:
    return pa.array(values, pa.large_string())


def joined(*parts: pa.Array | str) -> pa.Array:
    """Concatenate element by element."""
    typed = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def rewritten(texts: pa.Array, chosen: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Pass the chosen texts through a Python function, a few at a time so that other threads get turns."""
    old = texts.filter(chosen)
    if not len(old):
        return texts
    new = [strings(list(map(change, old[at : at + _BATCH].to_pylist()))) for at in range(0, len(old), _BATCH)]
    return pc.replace_with_mask(texts, chosen, pa.concat_arrays(new))


def unpack(texts: pa.Array) -> tuple[Ints, Ints]:
    """A padded copy of the texts' bytes, and each text's offset in it."""
    data, offsets = text_bytes(texts)
    return np.append(data[offsets[0] : offsets[-1]], np.zeros(PADDING, np.uint8)), offsets - offsets[0]


def pack(data: Ints, offsets: Ints) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


def offsets_from(sizes: Ints) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes
    return np.cumsum(offsets, out=offsets)


def in_bytes(texts: pa.Array, spans: Iterable[Ints]) -> tuple[Ints, Ints]:
    """From each text's spans of characters (spans × 2) to their starts and ends in the bytes of them all."""
    data, offsets = unpack(texts)
    byte_of = np.flatnonzero(data & 0xC0 != 0x80)
    firsts = np.searchsorted(byte_of, offsets[:-1])
    places = np.concatenate([own + first for own, first in zip(spans, firsts, strict=True)])
    return byte_of[places[:, 0]], byte_of[places[:, 1]]


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    """Where a byte is, as the address of eight."""
    byte = builder.gep(context.make_array(kind)(context, builder, array).data, [at])
    return builder.bitcast(byte, context.get_value_type(types.uint64).as_pointer())


def _define_load(_typing_context: Any, data: Any, _at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, data, *arguments), align=1)

    return types.uint64(data, types.int64), generate


def _define_store(_typing_context: Any, data: Any, _at: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, data, *arguments[:2]), align=1)

    return types.void(data, types.int64, types.uint64), generate


# numba has no way of its own to move eight bytes at any place. The first byte is the lowest.
_load, _store = intrinsic(_define_load), intrinsic(_define_store)
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@kernel
def _leading(data: Ints, start: int, size: int) -> np.uint64:
    """The first `size` bytes, at most eight, as a number."""
    return np.uint64(_load(data, start) & _MASKS[np.uint64(max(0, min(size, 8)))])


@kernel
def table_bits(entries: int) -> int:
    """The size, as a power of two, of a hash table with room for this many entries."""
    bits = 4
    while 1 << bits <= entries + entries // 4:
        bits += 1
    return bits


@kernel
def _number_spans(data: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Returns each span's number, and the first span of each number."""
    bits = table_bits(len(starts))
    slots = np.zeros(1 << bits, np.uint32)
    ids, firsts = np.empty(len(starts), np.int32), np.empty(len(starts) + 1, np.int32)
    keys = np.empty((len(starts) + 1, 2), np.uint64)
    distinct = 0
    for span in range(len(starts)):
        start, size = starts[span], ends[span] - starts[span]
        # Up to 15 bytes and their number are their own key. Longer spans are hashed, then compared.
        low, high = _leading(data, start, size), _leading(data, start + 8, size - 8)
        for at in range(15, size, 8):
            high = ((high ^ high >> np.uint64(29)) + _leading(data, start + at, size - at)) * SCATTER
            high >>= np.uint64(8)
        high |= np.uint64(min(size, 16) << 56)
        slot = ((low ^ low >> np.uint64(32) ^ high * SCATTER) * SCATTER) >> np.uint64(64 - bits)
        while True:
            found = slots[slot]
            if found == 0:
                distinct += 1
                found = np.uint32(distinct)
                slots[slot], firsts[found], keys[found, 0], keys[found, 1] = found, span, low, high
                break
            if (keys[found, 0] == low) & (keys[found, 1] == high):
                if size < 16:
                    break
                other = starts[firsts[found]]
                at = 8 if ends[firsts[found]] - other == size else -1
                while 0 <= at < size and data[start + at] == data[other + at]:
                    at += 1
                if at == size:
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        ids[span] = found - 1
    return ids, firsts[1 : distinct + 1]


@kernel
def _copy(source: Ints, start: int, size: int, target: Ints, at: int) -> None:
    """Copy a span of padded bytes. Up to 15 bytes after it in the target are spoilt."""
    step = 0
    while step < size:
        _store(target, at + step, _load(source, start + step))
        _store(target, at + step + 8, _load(source, start + step + 8))
        step += PADDING


@kernel
def _cut_out(data: Ints, starts: Ints, offsets: Ints) -> Ints:
    spelled = np.empty(offsets[-1] + PADDING, np.uint8)
    for span in range(len(starts)):
        _copy(data, starts[span], offsets[span + 1] - offsets[span], spelled, offsets[span])
    return spelled


def cut_out(data: Ints, starts: Ints, ends: Ints) -> pa.Array:
    """Spans of padded bytes as strings."""
    offsets = offsets_from(ends - starts)
    return pack(_cut_out(data, starts, offsets), offsets)


def spliced(data: Ints, offsets: Ints, starts: Ints, ends: Ints, new: pa.Array) -> pa.Array:
    """Unpacked texts with each of some spans, which are in order and not empty, replaced by a new string."""
    added, places = unpack(new)
    edges = np.column_stack([starts, places[:-1] + len(data), places[1:] + len(data), ends])
    firsts, lasts = np.r_[0, edges.ravel(), offsets[-1]].reshape(-1, 2).T.copy()
    whole = _cut_out(np.append(data, added), firsts, offsets_from(lasts - firsts))
    growth = places - offsets_from(ends - starts)
    return pack(whole, offsets + growth[np.searchsorted(ends, offsets, "right")])


def number_spans(data: Ints, starts: Ints, ends: Ints) -> tuple[Ints, pa.Array]:
    """Number spans of padded bytes, equal ones alike. Also return the spelling of each number."""
    ids, firsts = _number_spans(data, starts, ends)
    return ids, cut_out(data, starts.take(firsts), ends.take(firsts))


def number(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """Number strings in order of first appearance. Also return the distinct ones."""
    data, offsets = unpack(texts)
    return number_spans(data, offsets[:-1], offsets[1:])


def _spelling_order(texts: pa.Array) -> Ints:
    """Sort by the first eight bytes as numbers, which is quick; only the ties are compared as strings."""
    data, offsets = unpack(texts)
    windows = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    beginnings = (windows[offsets[:-1]] & _MASKS.take(np.diff(offsets), mode="clip")).byteswap()
    order = stable_order(beginnings)
    equal = np.diff(beginnings.take(order)) == 0
    tied = np.flatnonzero(np.r_[equal, False] | np.r_[False, equal]) if len(order) else order
    batches = np.split(
        tied, np.unique(np.searchsorted(beginnings[order[tied]], beginnings[order[tied[::_BATCH]]]))
    )

    def settle(places: Ints) -> None:
        order[places] = order[places].take(
            pc.sort_indices(texts.take(order[places])).to_numpy().astype(np.int64)
        )

    in_parallel(settle, batches)
    return order


def number_in_order(texts: pa.Array) -> tuple[Ints, pa.Array]:
    """Number strings in order of spelling, with -1 for an empty one. Also return the distinct ones."""
    ids, distinct = number(texts)
    order = _spelling_order(distinct)
    empty = int(len(order) > 0 and not distinct[order[0]].as_py())
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(-empty, len(order) - empty, dtype=np.int32)
    return ranks.take(ids), distinct.take(order[empty:])


@kernel
def _spell(parts: Ints, data: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    ends = np.zeros(len(parts) + 1, np.int64)
    room = PADDING
    for word in parts.ravel():
        if word >= 0:
            room += offsets[word + 1] - offsets[word] + 1
    spelled = np.empty(room, np.uint8)
    at = 0
    for row in range(len(parts)):
        for place in range(parts.shape[1]):
            if parts[row, place] >= 0:
                word = np.uint32(parts[row, place])
                size = offsets[word + 1] - offsets[word]
                _copy(data, offsets[word], size, spelled, at)
                spelled[at + size] = ord(" ")
                at += size + 1
        at -= 1
        ends[row + 1] = at
    return spelled, ends


def spell(parts: Ints, words: pa.Array) -> pa.Array:
    """Join the words that each row of `parts` numbers, with spaces. Short rows are filled with -1."""
    data, offsets = unpack(words)
    batches = np.array_split(parts, len(parts) // (8 * _BATCH) + 1)
    return pa.concat_arrays(in_parallel(lambda batch: pack(*_spell(batch, data, offsets)), batches))
