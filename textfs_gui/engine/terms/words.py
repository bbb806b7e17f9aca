"""Words and stems as terms, and the stop words that are left out of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Bools
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.integers import frequencies, stable_order
from textfs_gui.engine.terms.ngrams import word_ngrams
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.scanning import UNSPACED, composed, word_characters
from textfs_gui.engine.terms.spelling import folded, lowered, stemmed
from textfs_gui.engine.terms.streams import Occurrences, Tokens
from textfs_gui.engine.terms.strings import joined, number_in_order, strings
from textfs_gui.engine.terms.tokenising import find_words

STEM_MARK = "~"


def are_stop_words(words: pa.Array, recipe: Recipe, progress: Progress) -> Bools:
    """The list is read as any text is, so "it's" stops the word "it" that the same text would give."""
    listed = composed(strings(recipe.stop_words))
    stops = pa.concat_arrays(
        [folded(listed, recipe), find_words([listed], recipe, progress.quiet()).spellings]
    )
    stopped = pc.is_in(lowered(words), lowered(stops))
    # Unspaced text gives pairs, so a single character such as 的 stops those that hold it.
    singles = "".join(s for s in stops.to_pylist() if len(s) == 1 and word_characters()[ord(s)] == UNSPACED)
    if singles and recipe.token_pattern is None:
        stopped = pc.or_(stopped, pc.match_substring_regex(words, f"[{singles}]"))
    return np.asarray(stopped)


def without_stop_words(words: Tokens, recipe: Recipe, progress: Progress) -> Tokens:
    if not recipe.stop_words:
        return words
    kept = ~are_stop_words(words.spellings, recipe, progress)
    return words.renumbered(np.where(kept, np.cumsum(kept) - 1, -1), words.spellings.filter(kept))


def word_terms(words: Tokens, recipe: Recipe, progress: Progress) -> Occurrences:
    """The recipe's n-grams of words or of stems. A stem is shown as its commonest word, with a mark."""
    if recipe.stemmer is None:
        return word_ngrams(words, words.spellings, "word", recipe.ngrams, progress)
    stem_of, stems = number_in_order(stemmed(words.spellings, recipe.stemmer, progress))
    uses = frequencies([block.ids for block in words.blocks], len(words.spellings))
    by_stem_then_use = stable_order(stem_of.astype(np.int64) << 40 | (uses.max(initial=0) - uses))
    commonest = by_stem_then_use[np.diff(stem_of[by_stem_then_use], prepend=-1) > 0]
    names = joined(words.spellings.take(commonest), STEM_MARK)
    return word_ngrams(words.renumbered(stem_of, stems), names, "stem", recipe.ngrams, progress)
