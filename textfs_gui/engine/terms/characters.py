"""Character n-grams: runs of characters within what lies between spaces, the spaces included."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.pieces import share_out
from textfs_gui.engine.terms.integers import frequencies
from textfs_gui.engine.terms.matrix import Terms, kinds_of
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.room import require_room
from textfs_gui.engine.terms.scanning import printing_characters
from textfs_gui.engine.terms.spelling import folded
from textfs_gui.engine.terms.streams import Occurrences, Stream, cut_into_blocks, expanded, gather
from textfs_gui.engine.terms.strings import joined, number_spans, unpack
from textfs_gui.engine.terms.tokenising import scan_tokens

SHOWN_SPACE = "␣"
# Memory for each run in the distinct pieces, and for each run in the texts.
_BYTES_A_RUN, _BYTES_AN_OCCURRENCE = 60, 2


@kernel
def _runs(data: Ints, offsets: Ints, shortest: int, longest: int) -> tuple[Ints, Ints, Ints]:
    """The byte at which each run of characters starts and ends, and the number of each text's first."""
    room = len(data) * (longest - shortest + 1)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    found = 0
    for text in range(len(offsets) - 1):
        for start in range(offsets[text], offsets[text + 1]):
            end, length = start, 0
            while length < longest and end < offsets[text + 1] and data[start] & 0xC0 != 0x80:
                end, length = end + 1, length + 1
                while data[end] & 0xC0 == 0x80:
                    end += 1
                starts[found], ends[found] = start, end
                found += length >= shortest
        bounds[text + 1] = found
    return starts[:found], ends[:found], bounds


def character_terms(blocks: list[pa.Array], recipe: Recipe, progress: Progress) -> Occurrences:
    """Each distinct piece of text is cut into runs once; its occurrences then stand for those."""
    shortest, longest = recipe.character_ngrams
    pieces = scan_tokens(
        blocks, printing_characters(), True, recipe, progress, lambda tokens: folded(tokens, recipe)
    )

    def cut(block: pa.Array) -> tuple[Stream, pa.Array]:
        data, offsets = unpack(block)
        starts, ends, bounds = _runs(data, offsets, shortest, longest)
        ids, spellings = number_spans(data, starts, ends)
        return Stream(ids, bounds), spellings

    sizes = pc.utf8_length(pieces.spellings).to_numpy() + 2
    runs_in = sum(np.maximum(sizes - length + 1, 0) for length in range(shortest, longest + 1))
    uses = frequencies([block.ids for block in pieces.blocks], len(sizes))
    require_room(float(np.sum(runs_in * (_BYTES_A_RUN + _BYTES_AN_OCCURRENCE * uses))))
    padded = cut_into_blocks(joined(" ", pieces.spellings, " "), largest=1 << 18)
    runs = gather(share_out(cut, padded, progress, "Finding runs of characters"))
    progress.check()
    keys = runs.spellings
    names = joined("chars:", pc.replace_substring(keys, " ", SHOWN_SPACE))
    return expanded(
        pieces.blocks, runs.whole(), Terms(kinds_of("chars", pc.utf8_length(keys).to_numpy()), keys, names)
    )
