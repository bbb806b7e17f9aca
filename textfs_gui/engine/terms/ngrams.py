"""Runs of neighbouring words, numbered in order of spelling without comparing any strings.

An n-gram is a pair of numbers: its first n-1 words (its head) and its last word. A space sorts before
every character of a word, so the order of the pairs is the order of spelling.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel, kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.pieces import share_out
from textfs_gui.engine.terms.integers import stable_order
from textfs_gui.engine.terms.matrix import Terms, kinds_of
from textfs_gui.engine.terms.room import check_terms, require_room
from textfs_gui.engine.terms.streams import Occurrences, Stream, Tokens
from textfs_gui.engine.terms.strings import SCATTER, offsets_from, spell, table_bits

# Pairs are dealt into piles by head, each small enough to be numbered within a core's cache.
_PILE = 1 << 16
_MOST_PILES = 512
_SAMPLED_EVERY = 61
_MEASURE, _DEAL, _COLLECT = range(3)
# Memory for each pair that occurs; for each distinct n-gram; and for each word in that, spelled out.
_BYTES_A_PAIR, _BYTES_A_TERM, _BYTES_A_WORD = 18, 35, 18


@dataclass(frozen=True, eq=False)
class _Level:
    """The distinct n-grams of one length, and for each block the one that starts at each word."""

    heads: Ints
    last_words: Ints
    blocks: list[Ints]


@kernel
def _walk(
    step: int, words: Stream, heads: Ints, reach: int, piles: Ints, cursors: Ints, pairs: Ints, grams: Ints
) -> None:
    """Visit a block's pairs, always in the same order, so that each meets its own place in its pile."""
    ids, bounds = words
    for text in range(len(bounds) - 1):
        for signed in range(bounds[text], bounds[text + 1] - reach):
            at = np.uint64(signed)
            pile = piles[np.uint32(heads[at])]
            place = np.uint64(cursors[pile])
            cursors[pile] += 1
            if step == _DEAL:
                pairs[place] = np.int64(heads[at]) << 32 | ids[np.uint64(signed + reach)]
            elif step == _COLLECT:
                grams[at] = pairs[place]


@kernel
def _number_pairs(pairs: Ints) -> Ints:
    """Replace each pair by its number among the distinct ones, and return those."""
    bits = table_bits(2 * len(pairs))
    slots = np.zeros(1 << bits, np.uint32)
    distinct = np.empty(len(pairs) + 1, np.int64)
    count = 0
    for at in range(len(pairs)):
        pair = pairs[at]
        # An empty slot leads to entry 0, so that one test ends the search either way.
        distinct[0] = pair
        slot = (np.uint64(pair ^ pair >> 17) * SCATTER) >> np.uint64(64 - bits)
        while distinct[slots[slot]] != pair:
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        new = slots[slot] == 0
        count += new
        found = np.uint32(slots[slot] + new * count)
        slots[slot], distinct[found], pairs[at] = found, pair, found - 1
    return distinct[1 : count + 1].copy()


def _piles(shorter: _Level) -> Ints:
    """A pile for each head: neighbouring heads share one, and all are about as large."""
    sample = np.sort(np.concatenate([heads[::_SAMPLED_EVERY] for heads in shorter.blocks]))
    sample = sample[sample >= 0]
    stride = max(_PILE // _SAMPLED_EVERY, len(sample) // _MOST_PILES)
    sizes = np.diff(np.r_[0, np.unique(sample[stride::stride]), len(shorter.heads)])
    return np.repeat(np.arange(len(sizes), dtype=np.uint16), sizes)


def _lengthen(shorter: _Level, words: Tokens, reach: int, progress: Progress) -> _Level:
    """The n-grams whose last word is `reach` places after their first."""
    stage = f"Finding runs of {reach + 1} words"
    piles = _piles(shorter)
    blocks = range(len(words.blocks))
    sizes = np.zeros((len(blocks), int(piles.max(initial=0)) + 1), np.int64)
    pairs = np.empty(0, np.int64)

    def walk(step: int, block: int, cursors: Ints) -> Ints:
        progress.check()
        heads = shorter.blocks[block]
        grams = np.full(len(heads) if step == _COLLECT else 0, -1, np.int32)
        _walk(step, words.blocks[block], heads, reach, piles, cursors, pairs, grams)
        return grams

    in_parallel(lambda block: walk(_MEASURE, block, sizes[block]), blocks)
    offsets = offsets_from(sizes.T.ravel())
    places = offsets[:-1].reshape(-1, len(blocks)).T
    require_room(_BYTES_A_PAIR * offsets[-1])
    pairs = np.empty(offsets[-1], np.int64)
    in_parallel(lambda block: walk(_DEAL, block, places[block].copy()), blocks)
    dealt = np.split(pairs, places[0, 1:])

    distinct = share_out(_number_pairs, dealt, progress, stage)
    firsts = offsets_from(np.array([len(found) for found in distinct]))
    heads, last_words = np.empty((2, firsts[-1]), np.int32)

    def put_in_order(pile: int) -> None:
        progress.check()
        first, last = firsts[pile : pile + 2]
        order = stable_order(distinct[pile])
        ranks = np.empty_like(order)
        ranks[order] = np.arange(first, last)
        dealt[pile][:] = ranks.take(dealt[pile])
        ordered = distinct[pile].take(order)
        heads[first:last], last_words[first:last] = ordered >> 32, ordered & 0xFFFFFFFF

    in_parallel(put_in_order, range(len(dealt)))
    return _Level(heads, last_words, in_parallel(lambda b: walk(_COLLECT, b, places[b].copy()), blocks))


@kernel
def _interleave(heads: Ints, last_words: Ints, firsts: Ints, shortest: int) -> tuple[Ints, Ints, Ints]:
    """Merge the levels, given end to end: each n-gram is followed by those that it is the head of.

    Returns the column of each, and each column's words and length.
    """
    longest = len(firsts) - 1
    total = firsts[-1] - firsts[shortest - 1]
    columns = np.empty(firsts[-1], np.int32)
    parts, lengths = np.empty((total, longest), np.int32), np.empty(total, np.int8)
    cursors, path = firsts.copy(), np.empty(longest, np.int32)
    depth, column = 0, 0
    while depth >= 0:
        at = cursors[depth]
        if at == firsts[depth + 1] or (depth and heads[at] != cursors[depth - 1] - 1 - firsts[depth - 1]):
            depth -= 1
            continue
        cursors[depth] += 1
        path[depth] = last_words[at]
        if depth + 1 >= shortest:
            for place in range(longest):
                parts[column, place] = path[place] if place <= depth else -1
            columns[at], lengths[column] = column, depth + 1
            column += 1
        depth = min(depth + 1, longest - 1)
    return columns, parts, lengths


@kernel
def _look_up(ids: Ints, table: Ints) -> Ints:
    found = np.empty(len(ids), np.int32)
    for at in range(len(ids)):
        found[at] = table[np.uint32(ids[at])] if ids[at] >= 0 else -1
    return found


def word_ngrams(
    words: Tokens, names: pa.Array, family: str, ngrams: tuple[int, int], progress: Progress
) -> Occurrences:
    """The runs of words of the given lengths. `names` is how each word is shown."""
    shortest, longest = ngrams
    count = len(words.spellings)
    if longest == 1:
        terms = Terms(kinds_of(family, np.ones(count, np.int8)), words.spellings, names)
        return Occurrences(terms, lambda block: [words.blocks[block]])

    levels = [
        _Level(np.zeros(count, np.int32), np.arange(count, dtype=np.int32), [b.ids for b in words.blocks])
    ]
    for reach in range(1, longest):
        levels.append(_lengthen(levels[-1], words, reach, progress))
        check_terms(sum(len(level.heads) for level in levels[shortest - 1 :]))
    require_room(
        sum(len(level.heads) * (_BYTES_A_TERM + _BYTES_A_WORD * n) for n, level in enumerate(levels, 1))
    )
    firsts = offsets_from(np.array([len(level.heads) for level in levels]))
    columns, parts, lengths = _interleave(
        np.concatenate([level.heads for level in levels]),
        np.concatenate([level.last_words for level in levels]),
        firsts,
        shortest,
    )
    progress.check()
    keys = spell(parts, words.spellings)
    progress.check()
    terms = Terms(kinds_of(family, lengths), keys, keys if names is words.spellings else spell(parts, names))
    tables = np.split(columns, firsts[1:-1])
    kept = [(tables[at], levels[at].blocks) for at in range(shortest - 1, longest)]
    return Occurrences(
        terms, lambda at: [Stream(_look_up(ids[at], table), words.blocks[at].bounds) for table, ids in kept]
    )
