"""Texts to tokens, by a table of characters or by the user's pattern."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.scanning import LETTER, character_table, lower_ascii, scan, word_characters
from textfs_gui.engine.terms.spelling import folded
from textfs_gui.engine.terms.streams import Stream, Tokens, gather, share_out
from textfs_gui.engine.terms.strings import in_bytes, number, number_spans, offsets_from, strings, unpack

Found = TypeVar("Found")

_STAGE = "Finding words"
# A pattern that is one class of characters, repeated, needs no regular-expression engine.
_ONE_CLASS = r"(\[[^\[\]]+\]|\\[wSd]|\\p\{\w+\})(\+|\{2,\})"
# Nor do the usual patterns of scikit-learn's users.
_SAME_AS = {r"\b\w+\b": r"\w+", r"\b\w\w+\b": r"\w{2,}", r"\w\w+": r"\w{2,}"}
# A sound pattern needs under a tenth of this; one that backtracks without end soon uses it up.
_SPARE_SECONDS, _SECONDS_A_CHARACTER = 1.0, 5e-6
_MATCHED_AT_ONCE = 20_000


def scan_tokens(
    blocks: list[pa.Array],
    characters: Ints,
    singles: bool,
    recipe: Recipe,
    progress: Progress,
    respell: Callable[[pa.Array], pa.Array],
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


def _matches(block: pa.Array, find: Callable[..., list[Found]], progress: Progress) -> Iterator[list[Found]]:
    """What `find` gives for each text, within a budget of time."""
    seconds = _SPARE_SECONDS
    for text in block.to_pylist():
        progress.check()
        allowed = min(seconds, _SPARE_SECONDS) + _SECONDS_A_CHARACTER * (len(text) + 10)
        started = time.thread_time()
        try:
            # The timeout counts every thread's time, so it is generous; the budget counts only this one's.
            found = find(text, concurrent=True, timeout=2 * allowed)
            seconds = allowed - (time.thread_time() - started)
        except (TimeoutError, MemoryError):
            seconds = 0
        if seconds <= 0:
            raise TextFSError(
                "The word pattern is too slow on these texts. Simplify it: avoid repeats inside repeats."
            )
        yield found


def _match(block: pa.Array, pattern: regex.Pattern[str], progress: Progress) -> tuple[Stream, pa.Array]:
    def whole_matches(text: str, **options: Any) -> list[str]:
        return [match[0] for match in pattern.finditer(text, **options)]

    sizes, batches, waiting = [], [], []
    for found in _matches(block, whole_matches if pattern.groups else pattern.findall, progress):
        sizes.append(len(found))
        waiting += found
        if len(waiting) > _MATCHED_AT_ONCE:
            batches.append(strings(waiting))
            waiting = []
    ids, spellings = number(pa.concat_arrays([*batches, strings(waiting)]))
    return Stream(ids, offsets_from(np.array(sizes))), spellings


def _finder(recipe: Recipe) -> tuple[tuple[Ints, bool] | regex.Pattern[str], Callable[[pa.Array], pa.Array]]:
    """What `scan` needs to find the recipe's words, or else their pattern; and what respells them."""
    if recipe.token_pattern is None or not recipe.applies("token_pattern"):
        return (word_characters(), False), partial(folded, recipe=recipe)
    respell = partial(_without_spaces, recipe=recipe)
    plain = recipe.token_pattern.removeprefix("(?u)")
    if simple := regex.fullmatch(_ONE_CLASS, _SAME_AS.get(plain, plain)):
        characters = character_table((("(?i)" if recipe.lowercase else "") + simple[1], LETTER))
        return (characters, simple[2] == "+"), respell
    return regex.compile(recipe.token_pattern, regex.IGNORECASE if recipe.lowercase else 0), respell


def find_words(blocks: list[pa.Array], recipe: Recipe, progress: Progress) -> Tokens:
    """The words of the texts, numbered in order of spelling."""
    finder, respell = _finder(recipe)
    if isinstance(finder, tuple):
        return scan_tokens(blocks, finder[0], finder[1], recipe, progress, respell)
    pieces: list[tuple[Stream, pa.Array]] = []
    for block in blocks:
        progress.report(_STAGE, len(pieces), len(blocks))
        pieces.append(_match(block, finder, progress))
    return gather(pieces, respell)


def word_spans(block: pa.Array, recipe: Recipe, progress: Progress) -> tuple[Ints, Ints, Ints, pa.Array]:
    """The bytes at which each word starts and ends, its number, and each number's spelling, perhaps empty."""
    (finder, respell), (data, offsets) = _finder(recipe), unpack(block)
    if isinstance(finder, tuple):
        if recipe.lowercase:
            lower_ascii(data)
        starts, ends, _ = scan(data, offsets, *finder)
    else:

        def spans(text: str, **options: Any) -> list[tuple[int, int]]:
            return [match.span() for match in finder.finditer(text, **options)]

        found = (np.array(each, np.int64).reshape(-1, 2) for each in _matches(block, spans, progress))
        starts, ends = in_bytes(block, found)
    ids, spellings = number_spans(data, starts, ends)
    return starts, ends, ids, respell(spellings)
