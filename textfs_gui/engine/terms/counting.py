"""Counting the terms of texts."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.kernels import in_parallel, kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.matrix import TermMatrix
from textfs_gui.engine.terms.ngrams import word_ngrams
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.streams import Stream, cut_into_blocks, share_out
from textfs_gui.engine.terms.strings import SCATTER, offsets_from, table_bits
from textfs_gui.engine.terms.tokenising import find_words

_MOST_COUNTS = np.iinfo(np.int32).max


@kernel
def _tally(ids: Ints, bounds: Ints, longest: int) -> tuple[Ints, Ints, Ints]:
    """Each text's distinct ids and their counts. `bounds` has a row for each stream in `ids`."""
    bits = table_bits(max(longest, 1 << 13))
    # A slot holds a place in the output. Places of earlier texts count as empty, so it is never cleared.
    slots = np.zeros(1 << bits, np.uint32)
    columns, counts = np.empty(len(ids) + 2, np.int32), np.empty(len(ids) + 2, np.int32)
    sizes = np.empty(bounds.shape[1] - 1, np.int64)
    end = 1
    for text in range(len(sizes)):
        first = end
        for stream in range(len(bounds)):
            for at in range(bounds[stream, text], bounds[stream, text + 1]):
                column = ids[np.uint64(at)]
                if column < 0:
                    continue
                columns[np.uint64(end)], counts[np.uint64(end)] = column, 0
                slot = (np.uint64(column) * SCATTER) >> np.uint64(64 - bits)
                while True:
                    new = slots[slot] < first
                    place = np.uint64(slots[slot] + new * (end - slots[slot]))
                    if columns[place] == column:
                        break
                    slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
                slots[slot] = place
                counts[place] += 1
                end += new
        sizes[text] = end - first
    return columns[1:end], counts[1:end], sizes


def _count_block(streams: list[Stream]) -> tuple[Ints, Ints, Ints]:
    firsts = offsets_from(np.array([len(stream.ids) for stream in streams]))
    bounds = np.stack([stream.bounds for stream in streams]) + firsts[:-1, None]
    ids = np.concatenate([stream.ids for stream in streams]) if len(streams) > 1 else streams[0].ids
    columns, counts, sizes = _tally(ids, bounds, int(np.diff(bounds).sum(axis=0).max(initial=0)))
    return columns.copy(), counts.copy(), sizes


def _stack(blocks: list[tuple[Ints, Ints, Ints]], width: int) -> csr_array:
    """One matrix from the blocks' rows. Each block is let go as soon as it is copied."""
    rows = offsets_from(np.concatenate([sizes for _, _, sizes in blocks]))
    if rows[-1] > _MOST_COUNTS:
        raise TextFSError("These texts give over two billion counts. Use shorter n-grams or fewer documents.")
    firsts = offsets_from(np.array([len(columns) for columns, _, _ in blocks]))
    columns, counts = np.empty(rows[-1], np.int32), np.empty(rows[-1], np.int32)
    waiting = dict(enumerate(blocks))
    blocks.clear()

    def move(block: int) -> None:
        part = slice(firsts[block], firsts[block + 1])
        columns[part], counts[part], _ = waiting.pop(block)

    in_parallel(move, list(waiting))
    return csr_array((counts, columns, rows.astype(np.int32)), shape=(len(rows) - 1, width))


def count_terms(texts: pa.Array, recipe: Recipe, progress: Progress) -> TermMatrix:
    """Count every term of the recipe in every text. DF limits are left to `Documents`."""
    blocks = cut_into_blocks(texts.cast(pa.large_string()))
    words = find_words(blocks, recipe, progress)
    found = word_ngrams(words, words.spellings, "word", recipe.ngrams, progress)
    rows = share_out(
        lambda at: _count_block(found.streams(at)), range(len(blocks)), progress, "Counting terms"
    )
    return TermMatrix(_stack(rows, len(found.terms)), found.terms, words.counts())


def count_given(texts: pa.Array, recipe: Recipe, terms: pa.Table, progress: Progress) -> csr_array:
    """Count new texts into a table's terms (by kind and key): column i is the table's row i."""
    matrix = count_terms(texts, recipe, progress)
    columns = matrix.terms.find(terms)
    present = np.flatnonzero(columns >= 0).astype(np.int32)
    choice = csr_array(
        (np.ones(len(present), np.int32), (columns[present], present)), shape=(len(matrix.terms), len(terms))
    )
    return matrix.counts @ choice
