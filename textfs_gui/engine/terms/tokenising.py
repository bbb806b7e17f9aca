"""Texts to tokens, by a table of characters or by the user's pattern."""

import time
from collections.abc import Callable
from functools import partial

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
from textfs_gui.engine.terms.strings import number, number_spans, offsets_from, strings, unpack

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


def _match(block: pa.Array, pattern: regex.Pattern[str], progress: Progress) -> tuple[Stream, pa.Array]:
    sizes, batches, waiting = [], [], []
    seconds = _SPARE_SECONDS
    for text in block.to_pylist():
        progress.check()
        allowed = min(seconds, _SPARE_SECONDS) + _SECONDS_A_CHARACTER * (len(text) + 10)
        started = time.thread_time()
        # The timeout counts every thread's time, so it is generous; the budget counts only this one's.
        limit = 2 * allowed
        if pattern.groups:
            found = [match[0] for match in pattern.finditer(text, concurrent=True, timeout=limit)]
        else:
            found = pattern.findall(text, concurrent=True, timeout=limit)
        seconds = allowed - (time.thread_time() - started)
        if seconds <= 0:
            raise TimeoutError
        sizes.append(len(found))
        waiting += found
        if len(waiting) > _MATCHED_AT_ONCE:
            batches.append(strings(waiting))
            waiting = []
    ids, spellings = number(pa.concat_arrays([*batches, strings(waiting)]))
    return Stream(ids, offsets_from(np.array(sizes))), spellings


def find_words(blocks: list[pa.Array], recipe: Recipe, progress: Progress) -> Tokens:
    """The words of the texts, numbered in order of spelling."""
    if recipe.token_pattern is None or not recipe.applies("token_pattern"):
        return scan_tokens(blocks, word_characters(), False, recipe, progress, partial(folded, recipe=recipe))
    respell = partial(_without_spaces, recipe=recipe)
    plain = recipe.token_pattern.removeprefix("(?u)")
    if simple := regex.fullmatch(_ONE_CLASS, _SAME_AS.get(plain, plain)):
        characters = character_table((("(?i)" if recipe.lowercase else "") + simple[1], LETTER))
        return scan_tokens(blocks, characters, simple[2] == "+", recipe, progress, respell)

    pattern = regex.compile(recipe.token_pattern, regex.IGNORECASE if recipe.lowercase else 0)
    pieces: list[tuple[Stream, pa.Array]] = []
    try:
        for block in blocks:
            progress.report(_STAGE, len(pieces), len(blocks))
            pieces.append(_match(block, pattern, progress))
    except (TimeoutError, MemoryError):
        raise TextFSError(
            "The word pattern is too slow on these texts. Simplify it: avoid repeats inside repeats."
        ) from None
    return gather(pieces, respell)
