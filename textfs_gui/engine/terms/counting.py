"""Counting the terms of texts."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel, thread_count
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.pieces import share_out
from textfs_gui.engine.terms.characters import character_terms
from textfs_gui.engine.terms.cleaning import cleaned, cleaning_steps, number_steps, numbers_treated
from textfs_gui.engine.terms.extras import check_extras
from textfs_gui.engine.terms.matrix import TermMatrix, Terms
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.room import NoRoom, check_counts, check_terms, require_room
from textfs_gui.engine.terms.streams import Occurrences, Stream, cut_into_blocks
from textfs_gui.engine.terms.strings import SCATTER, offsets_from, strings, table_bits
from textfs_gui.engine.terms.syntax import syntax_terms
from textfs_gui.engine.terms.taxonomy import taxonomy_terms
from textfs_gui.engine.terms.tokenising import find_words
from textfs_gui.engine.terms.wordnet import wordnet_terms
from textfs_gui.engine.terms.words import without_stop_words, word_terms

_FEWEST_SLOTS = 1 << 13
# Bytes of memory for each byte of text: to number the words, and meanwhile for the block in hand.
_FOR_WORDS, _FOR_A_BLOCK = 1.5, 8
_BYTES_A_COUNT = 8


@kernel
def _tally(ids: Ints, bounds: Ints, lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """Each text's distinct ids and their counts. `bounds` has a row for each stream in `ids`."""
    # A slot holds a place in the output. Places of earlier texts count as empty, so it is never cleared.
    slots = np.zeros(1 << table_bits(max(lengths.max() if len(lengths) else 0, _FEWEST_SLOTS)), np.uint32)
    columns, counts = np.empty(len(ids) + 2, np.int32), np.empty(len(ids) + 2, np.int32)
    sizes = np.empty(bounds.shape[1] - 1, np.int64)
    end = 1
    for text in range(len(sizes)):
        first, bits = end, table_bits(max(lengths[text], _FEWEST_SLOTS))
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
                    slot = (slot + np.uint64(1)) & np.uint64((1 << bits) - 1)
                slots[slot] = place
                counts[place] += 1
                end += new
        sizes[text] = end - first
    return columns[1:end], counts[1:end], sizes


def _count_block(streams: list[Stream]) -> tuple[Ints, Ints, Ints]:
    firsts = offsets_from(np.array([len(stream.ids) for stream in streams]))
    bounds = np.stack([stream.bounds for stream in streams]) + firsts[:-1, None]
    ids = np.concatenate([stream.ids for stream in streams]) if len(streams) > 1 else streams[0].ids
    return _tally(ids, bounds, np.diff(bounds).sum(axis=0))


def _enlarged(array: Ints, used: int, size: int) -> Ints:
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger


def _count(found: Occurrences, blocks: int, progress: Progress) -> csr_array:
    """Blocks are counted a few at a time and moved into the matrix, so that it is never held twice."""
    columns: Ints = np.empty(0, np.int32)
    counts: Ints = np.empty(0, np.int32)
    sizes: list[Ints] = []
    used, at_once = 0, 4 * thread_count()

    def count(block: int) -> tuple[Ints, Ints, Ints]:
        progress.check()
        return _count_block(found.streams(block))

    def move(placed: tuple[int, tuple[Ints, Ints, Ints]]) -> None:
        first, (new_columns, new_counts, _) = placed
        place = slice(first, first + len(new_columns))
        columns[place], counts[place] = new_columns, new_counts

    for done in range(0, blocks, at_once):
        progress.report("Counting terms", done, blocks)
        counted = in_parallel(count, range(done, min(done + at_once, blocks)))
        *firsts, end = accumulate((len(new) for new, _, _ in counted), initial=used)
        check_counts(end)
        if end > len(columns):
            # A quarter more than the blocks so far suggest: room that is never written takes no memory.
            room = end + 5 * end * (blocks - done - len(counted)) // (4 * (done + len(counted)))
            require_room(_BYTES_A_COUNT * room)
            columns, counts = _enlarged(columns, used, room), _enlarged(counts, used, room)
        in_parallel(move, zip(firsts, counted, strict=True))
        sizes += [new for _, _, new in counted]
        used = end
    rows = offsets_from(np.concatenate(sizes)).astype(np.int32)
    return csr_array((counts[:used], columns[:used], rows), shape=(len(rows) - 1, len(found.terms)))


def _find_terms(texts: pa.Array, recipe: Recipe, progress: Progress) -> tuple[Occurrences, int, Ints]:
    """Every term of the recipe where it occurs, the number of blocks, and the words in each text."""
    check_extras(recipe)

    def each(change: Callable[[pa.Array, Recipe], pa.Array], blocks: list[pa.Array]) -> list[pa.Array]:
        return share_out(lambda block: change(block, recipe), blocks, progress, "Cleaning texts")

    blocks = cut_into_blocks(texts)
    copies = (len(cleaning_steps(recipe)) > 1) + len(number_steps(recipe))
    require_room((_FOR_WORDS + copies) * texts.nbytes + _FOR_A_BLOCK * max(block.nbytes for block in blocks))
    whole = blocks = each(cleaned, blocks)
    families = []
    if recipe.taxonomy:
        concepts, blocks = taxonomy_terms(blocks, recipe, progress)
        families.append(concepts)
    blocks = each(numbers_treated, blocks)
    words = find_words(blocks, recipe, progress)
    lengths = words.counts()
    words = without_stop_words(words, recipe, progress)
    if recipe.words:
        families.insert(0, word_terms(words, recipe, progress))
    if recipe.wordnet:
        families.append(wordnet_terms(words, recipe, progress))
    if recipe.syntax:
        families.append(syntax_terms(each(numbers_treated, whole), recipe, progress))
    if recipe.characters:
        families.append(character_terms(blocks, recipe, progress))
    check_terms(sum(len(family.terms) for family in families))
    return _side_by_side(families), len(blocks), lengths


def _side_by_side(families: list[Occurrences]) -> Occurrences:
    if len(families) == 1:
        return families[0]
    parts = zip(*((each.terms.kinds, each.terms.keys, each.terms.names) for each in families), strict=True)
    firsts = offsets_from(np.array([len(family.terms) for family in families])).tolist()

    def streams(block: int) -> list[Stream]:
        # Only word n-grams hold -1, and they come first, where nothing is added.
        return [
            Stream(ids + first, bounds)
            for family, first in zip(families, firsts, strict=False)
            for ids, bounds in family.streams(block)
        ]

    return Occurrences(Terms(*map(pa.concat_arrays, parts)), streams)


def count_terms(texts: pa.Array, recipe: Recipe, progress: Progress) -> TermMatrix:
    """Count every term of the recipe in every text. DF limits are left to `Documents`."""
    found, blocks, lengths = _find_terms(texts.cast(pa.large_string()), recipe, progress)
    return TermMatrix(_count(found, blocks, progress), found.terms, lengths)


def terms_in_order(text: str, recipe: Recipe, progress: Progress) -> list[str]:
    """The names of one text's terms: words, then pairs, then each other kind, all in reading order."""
    found, _, _ = _find_terms(strings([text]), recipe, progress)
    ids = np.concatenate([stream.ids for stream in found.streams(0)])
    return list(found.terms.names.take(ids[ids >= 0]).to_pylist())


def _only(terms: pa.Table, matrix: TermMatrix) -> csr_array:
    columns = matrix.terms.find(terms)
    present = np.flatnonzero(columns >= 0).astype(np.int32)
    choice = csr_array(
        (np.ones(len(present), np.int32), (columns[present], present)), shape=(len(matrix.terms), len(terms))
    )
    return csr_array(matrix.counts @ choice)


def count_given(texts: pa.Array, recipe: Recipe, terms: pa.Table, progress: Progress) -> csr_array:
    """Count new texts into a table's terms (by kind and key): column i is the table's row i.

    All their terms are counted on the way, so texts that do not fit at once are taken in halves.
    """
    try:
        return _only(terms, count_terms(texts, recipe, progress))
    except (NoRoom, MemoryError):
        if len(texts) < 2:
            raise
    halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    return csr_array(vstack([count_given(half, recipe, terms, progress) for half in halves]))
