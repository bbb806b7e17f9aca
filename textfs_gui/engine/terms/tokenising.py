"""Texts to tokens, by a table of characters or by the user's pattern."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.pieces import share_out
from textfs_gui.engine.terms.patterns import WordPattern
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.scanning import lower_ascii, scan, word_characters
from textfs_gui.engine.terms.spelling import folded
from textfs_gui.engine.terms.streams import Stream, Tokens, gather, split_up
from textfs_gui.engine.terms.strings import number_spans, unpack

_STAGE = "Finding words"


def scan_tokens(
    blocks: list[pa.Array],
    characters: Ints,
    singles: bool,
    recipe: Recipe,
    progress: Progress,
    respell: Callable[[pa.Array], pa.Array] | None = None,
) -> Tokens:
    """What `scan` finds, respelled, and numbered in order of spelling."""

    def read(block: pa.Array) -> tuple[Stream, pa.Array]:
        data, offsets = unpack(block)
        if recipe.lowercase:
            lower_ascii(data)
        starts, ends, bounds = scan(data, offsets, characters, singles)
        ids, spellings = number_spans(data, starts, ends)
        return Stream(ids, bounds), spellings

    return gather(share_out(read, blocks, progress, _STAGE), respell)


def _without_spaces(tokens: pa.Array, recipe: Recipe) -> pa.Array:
    """A space parts the words of an n-gram, and a line break the terms of a file, so no word holds one."""
    gaps = r"[\p{Z}\p{Cc}]+"
    trimmed = pc.replace_substring_regex(folded(tokens, recipe), f"^{gaps}|{gaps}$", "")
    return pc.replace_substring_regex(trimmed, gaps, "_")


def _finder(recipe: Recipe) -> tuple[tuple[Ints, bool] | WordPattern, Callable[[pa.Array], pa.Array]]:
    """What `scan` needs to find the recipe's words, or else their pattern; and what respells them."""
    if recipe.token_pattern is None or not recipe.applies("token_pattern"):
        return (word_characters(), False), partial(folded, recipe=recipe)
    pattern = WordPattern(recipe.token_pattern, recipe.lowercase)
    return pattern.as_runs() or pattern, partial(_without_spaces, recipe=recipe)


def find_words(blocks: list[pa.Array], recipe: Recipe, progress: Progress) -> Tokens:
    """The words of the texts, numbered in order of spelling."""
    finder, respell = _finder(recipe)
    if isinstance(finder, tuple):
        return scan_tokens(blocks, finder[0], finder[1], recipe, progress, respell)
    if (alphabet := finder.alphabet()) is not None:
        runs = scan_tokens(blocks, alphabet, True, recipe, progress)
        return split_up(runs, gather([finder.match_runs(runs.spellings, progress)], respell))
    pieces: list[tuple[Stream, pa.Array]] = []
    for block in blocks:
        progress.report(_STAGE, len(pieces), len(blocks))
        pieces.append(finder.match(block, progress))
    return gather(pieces, respell)


def word_spans(block: pa.Array, recipe: Recipe, progress: Progress) -> tuple[Ints, Ints, Ints, pa.Array]:
    """The bytes at which each word starts and ends, its number, and each number's spelling, perhaps empty."""
    (finder, respell), (data, offsets) = _finder(recipe), unpack(block)
    if isinstance(finder, tuple):
        if recipe.lowercase:
            lower_ascii(data)
        starts, ends, _ = scan(data, offsets, *finder)
    else:
        starts, ends = finder.spans(block, progress)
    ids, spellings = number_spans(data, starts, ends)
    return starts, ends, ids, respell(spellings)
