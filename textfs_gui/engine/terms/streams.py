"""Texts as streams of numbers, in blocks that the cores share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from threading import get_ident
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel, thread_count
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.matrix import Terms
from textfs_gui.engine.terms.strings import number, offsets_of

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_SMALLEST_BLOCK, _LARGEST_BLOCK = 1 << 16, 1 << 21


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


@dataclass(frozen=True, eq=False)
class Occurrences:
    """One family of terms, and a function from a block's number to its streams of those terms."""

    terms: Terms
    streams: Callable[[int], list[Stream]]


def cut_into_blocks(texts: pa.Array) -> list[pa.Array]:
    """At least one slice, each small enough for a core's cache and a prompt Stop."""
    offsets = offsets_of(texts)
    size = np.clip((offsets[-1] - offsets[0]) // (2 * thread_count()) + 1, _SMALLEST_BLOCK, _LARGEST_BLOCK)
    firsts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    cuts = np.unique(np.r_[0, firsts, len(texts)]).tolist()
    return [texts[first:last] for first, last in zip(cuts, cuts[1:], strict=False)] or [texts]


def share_out(
    work: Callable[[Item], Outcome], items: Iterable[Item], progress: Progress, stage: str
) -> list[Outcome]:
    """Map over the cores. Every thread notices Stop; only the calling one reports."""
    numbered, caller = list(enumerate(items)), get_ident()

    def step(entry: tuple[int, Item]) -> Outcome:
        if get_ident() == caller:
            progress.report(stage, entry[0], len(numbered))
        progress.check()
        return work(entry[1])

    return in_parallel(step, numbered)


@kernel
def _translate(ids: Ints, bounds: Ints, table: Ints) -> None:
    kept, start = 0, 0
    for text in range(1, len(bounds)):
        for at in range(start, bounds[text]):
            new = table[np.uint32(ids[np.uint64(at)])]
            ids[np.uint64(kept)] = new
            kept += new >= 0
        start, bounds[text] = bounds[text], kept


def translate(stream: Stream, table: Ints) -> Stream:
    """Replace each number by its entry in the table, closing the gap where that is -1. Uses up `stream`."""
    _translate(*stream, table)
    return Stream(stream.ids[: stream.bounds[-1]], stream.bounds)


def gather(
    pieces: Sequence[tuple[Stream, pa.Array]], respell: Callable[[pa.Array], tuple[Ints, pa.Array]]
) -> Tokens:
    """Give one numbering to blocks that each have their own. `respell` numbers the distinct tokens."""
    ids, distinct = number(pa.concat_arrays([spellings for _, spellings in pieces]))
    final, spellings = respell(distinct)
    tables = np.split(final.take(ids), np.cumsum([len(spellings) for _, spellings in pieces]))
    return Tokens(spellings, in_parallel(lambda at: translate(pieces[at][0], tables[at]), range(len(pieces))))
