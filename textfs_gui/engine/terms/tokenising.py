"""Texts to tokens. Whatever can be is done to the distinct tokens, which are few, rather than to the text."""

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.scanning import composed, lower_ascii, scan, word_characters
from textfs_gui.engine.terms.streams import Stream, Tokens, gather, share_out
from textfs_gui.engine.terms.strings import number_in_order, number_spans, unpack


def _lowered(tokens: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(tokens)).as_py():
        return tokens
    # Arrow does not know that a Greek word ends in ς rather than σ.
    return pc.utf8_lower(pc.replace_substring_regex(tokens, r"(\pL\pM*)Σ$", r"\1ς"))


def find_words(blocks: list[pa.Array], recipe: Recipe, progress: Progress) -> Tokens:
    """The words of the texts, numbered in order of spelling."""
    characters = word_characters()

    def read(block: pa.Array) -> tuple[Stream, pa.Array]:
        data, offsets = unpack(composed(block))
        if recipe.lowercase:
            lower_ascii(data)
        starts, ends, bounds = scan(data, offsets, characters, False)
        ids, spellings = number_spans(data, starts, ends)
        return Stream(ids, bounds), spellings

    pieces = share_out(read, blocks, progress, "Finding words")
    return gather(pieces, lambda tokens: number_in_order(_lowered(tokens) if recipe.lowercase else tokens))
