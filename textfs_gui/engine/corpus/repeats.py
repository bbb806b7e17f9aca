"""Finding texts that are equal but for case, white space and the way accents are stored.

Each character stands for a step `hash * factor + term`, modulo 2**64. White space is the step that changes
nothing, a letter takes the steps of its folded and decomposed form, and accents only add, so that their
order does not matter.
"""

import hashlib
import sys
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel
from textfs_gui.engine.core.progress import Progress

_PIECE = 1 << 21
_ONE = np.uint64(1)  # unsigned throughout, which spares numba the checks for negative indices


def _step(code: int) -> tuple[int, int]:
    factor, term = 1, 0
    for character in unicodedata.normalize("NFD", unicodedata.normalize("NFD", chr(code)).casefold()):
        if character.isspace() or character in "\u200b\ufeff":
            continue
        digest = hashlib.blake2b(character.encode(), digest_size=16).digest()
        own_factor = 1 if unicodedata.combining(character) else int.from_bytes(digest[:8]) | 1
        factor, term = factor * own_factor % 2**64, (term * own_factor + int.from_bytes(digest[8:])) % 2**64
    return factor, term


@cache
def _steps() -> NDArray[np.uint64]:
    """Factor and term by code point, filled in as characters are met. A factor of 0 marks the rest."""
    steps = np.zeros((sys.maxunicode + 1, 2), dtype=np.uint64)
    steps[:128] = np.array([_step(code) for code in range(128)], dtype=np.uint64)
    return steps


@kernel
def _hash_texts(
    data: NDArray[np.uint8], offsets: Ints, steps: NDArray[np.uint64], unmet: NDArray[np.uint8]
) -> tuple[NDArray[np.uint64], bool]:
    """Return the hashes, and whether they hold: characters without a step are marked in `unmet`."""
    hashes = np.empty(len(offsets) - 1, dtype=np.uint64)
    complete = True
    for text in range(len(hashes)):
        value = np.uint64(1)
        place, end = np.uint64(offsets[text]), np.uint64(offsets[text + 1])
        while place < end:
            code = np.uint64(data[place])
            place += _ONE
            if code >= 0x80:
                more = 1 if code < 0xE0 else 2 if code < 0xF0 else 3
                code &= np.uint64(0x3F >> more)
                for _ in range(more):
                    code = code << np.uint64(6) | np.uint64(data[place] & 0x3F)
                    place += _ONE
                if steps[code, 0] == 0:
                    unmet[code] = 1
                    complete = False
            value = value * steps[code, 0] + steps[code, 1]
        hashes[text] = value
    return hashes, complete


def text_bytes(texts: pa.LargeStringArray) -> tuple[NDArray[np.uint8], Ints]:
    """Views of the UTF-8 bytes, and of where in them each text starts and the last one ends."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    arrays = np.frombuffer(data, np.uint8), starts
    for array in arrays:
        array.flags.writeable = False
    return arrays


def group_texts(texts: pa.LargeStringArray, progress: Progress) -> Ints:
    """Number the texts from 0 in order of first appearance; repeats share a number."""
    data, offsets = text_bytes(texts)
    steps = _steps()

    def hash_piece(bounds: tuple[int, int]) -> NDArray[np.uint64]:
        progress.check()
        unmet = np.zeros(len(steps), dtype=np.uint8)
        while True:
            hashes, complete = _hash_texts(data, offsets[bounds[0] : bounds[1] + 1], steps, unmet)
            if complete:
                return hashes
            for code in np.flatnonzero(unmet).tolist():
                # The factor goes last: it tells other threads that the step is ready.
                steps[code, 1], steps[code, 0] = reversed(_step(code))

    cuts = np.searchsorted(offsets, np.arange(offsets[0] + _PIECE, offsets[-1], _PIECE))
    hashes = np.concatenate(in_parallel(hash_piece, pairwise([0, *cuts, len(texts)])))
    groups: Ints = np.array(pa.array(hashes).dictionary_encode().indices)
    return groups
