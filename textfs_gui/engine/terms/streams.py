"""Texts as streams of numbers, in blocks that the cores share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel, thread_count
from textfs_gui.engine.corpus.pieces import text_bytes
from textfs_gui.engine.terms.matrix import Terms
from textfs_gui.engine.terms.strings import joined, number, number_in_order, offsets_from, strings

_SMALLEST_BLOCK = 1 << 16


class Stream(NamedTuple):
    """One block of texts: text i holds `ids[bounds[i]:bounds[i + 1]]`, in reading order; -1 is nothing."""

    ids: Ints
    bounds: Ints


@dataclass(frozen=True, eq=False)
class Tokens:
    """A stream for each block, and the spelling of each number in them."""

    spellings: pa.Array
    blocks: list[Stream]

    def counts(self) -> Ints:
        """How many tokens each text has."""
        return np.concatenate([np.diff(block.bounds) for block in self.blocks], dtype=np.int32)

    def whole(self) -> Stream:
        """All the blocks as one."""
        return Stream(np.concatenate([block.ids for block in self.blocks]), offsets_from(self.counts()))

    def renumbered(self, table: Ints, spellings: pa.Array) -> "Tokens":
        """Each number replaced by its entry in the table, and left out where that is -1."""
        table = table.astype(np.int32)
        blocks = in_parallel(lambda b: _translated(Stream(b.ids.copy(), b.bounds.copy()), table), self.blocks)
        return Tokens(spellings, blocks)


@dataclass(frozen=True, eq=False)
class Occurrences:
    """One family of terms, and a function from a block's number to its streams of those terms."""

    terms: Terms
    streams: Callable[[int], list[Stream]]


def cut_into_blocks(texts: pa.Array, largest: int = 1 << 21) -> list[pa.Array]:
    """At least one slice, each small enough for a core's cache and a prompt Stop."""
    _, offsets = text_bytes(texts)
    size = min(max((offsets[-1] - offsets[0]) // (2 * thread_count()) + 1, _SMALLEST_BLOCK), largest)
    firsts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    cuts = np.unique(np.r_[0, firsts, len(texts)]).tolist()
    return [texts[first:last] for first, last in pairwise(cuts)] or [texts]


@kernel
def _translate(ids: Ints, bounds: Ints, table: Ints) -> None:
    kept, start = 0, 0
    for text in range(1, len(bounds)):
        for at in range(start, bounds[text]):
            new = table[np.uint32(ids[np.uint64(at)])]
            ids[np.uint64(kept)] = new
            kept += new >= 0
        start, bounds[text] = bounds[text], kept


def _translated(stream: Stream, table: Ints) -> Stream:
    """Replace each number by its entry in the table, closing the gap where that is -1. Uses up `stream`."""
    _translate(*stream, table)
    return Stream(stream.ids[: stream.bounds[-1]], stream.bounds)


def gather(
    pieces: Sequence[tuple[Stream, pa.Array]], respell: Callable[[pa.Array], pa.Array] | None = None
) -> Tokens:
    """Number in order of spelling the tokens of blocks that each have their own numbers. Uses them up.

    `respell` changes the distinct tokens first; one that it makes empty is left out.
    """
    local = pa.concat_arrays([spellings for _, spellings in pieces])
    if respell is None:
        final, spellings = number_in_order(local)
    else:
        ids, distinct = number(local)
        final, spellings = number_in_order(respell(distinct))
        final = final.take(ids)
    tables = np.split(final, np.cumsum([len(spellings) for _, spellings in pieces]))
    return Tokens(
        spellings, in_parallel(lambda at: _translated(pieces[at][0], tables[at]), range(len(pieces)))
    )


@kernel
def _expand(tokens: Stream, meanings: Stream) -> Stream:
    ids, bounds = tokens
    total = 0
    for token in ids:
        total += meanings.bounds[token + 1] - meanings.bounds[token]
    found, found_bounds = np.empty(total, np.int32), np.zeros(len(bounds), np.int64)
    end = 0
    for text in range(len(bounds) - 1):
        for token in ids[bounds[text] : bounds[text + 1]]:
            for at in range(meanings.bounds[token], meanings.bounds[token + 1]):
                found[np.uint64(end)] = meanings.ids[np.uint64(at)]
                end += 1
        found_bounds[text + 1] = end
    return Stream(found, found_bounds)


def split_up(tokens: Tokens, parts: Tokens) -> Tokens:
    """Replace token i by the tokens of text i in `parts`."""
    whole = parts.whole()
    return Tokens(parts.spellings, in_parallel(lambda block: _expand(block, whole), tokens.blocks))


def expanded(blocks: list[Stream], meanings: Stream, terms: Terms) -> Occurrences:
    """Let token i stand for the terms that `meanings` holds as its text i."""
    return Occurrences(terms, lambda block: [_expand(blocks[block], meanings)])


def concepts_of(blocks: list[Stream], concepts: Sequence[Sequence[str]], kind: str) -> Occurrences:
    """Let token i stand for `concepts[i]`."""
    ids, keys = number_in_order(strings(list(chain.from_iterable(concepts))))
    kinds = pa.DictionaryArray.from_arrays(np.zeros(len(keys), np.int8), [kind])
    meanings = Stream(ids, offsets_from(np.fromiter(map(len, concepts), np.int64, len(concepts))))
    return expanded(blocks, meanings, Terms(kinds, keys, joined(f"{kind}:", keys)))
