"""From the names in a list back to terms: as TextFS shows them, or as a person types them."""

from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.labels import fold
from textfs_gui.engine.terms.characters import SHOWN_SPACE
from textfs_gui.engine.terms.cleaning import cleaned, numbers_treated
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.spelling import folded, stemmed
from textfs_gui.engine.terms.strings import strings
from textfs_gui.engine.terms.syntax import SHOWN_LINK
from textfs_gui.engine.terms.tokenising import find_words
from textfs_gui.engine.terms.words import STEM_MARK, without_stop_words

_Row = tuple[str, str, str]


def _run(words: list[str], shown: list[str], stems: bool) -> _Row:
    family, mark = ("stem", STEM_MARK) if stems else ("word", "")
    return f"{family}-{len(words)}", " ".join(words), " ".join(word + mark for word in shown)


def _marked(name: str, recipe: Recipe, concepts: dict[str, str]) -> _Row | None:
    """The term that a name stands for, if the name says what kind it is."""
    family, _, rest = name.partition(":")
    if rest and family in ("concept", "wordnet"):
        key = concepts.get(fold(rest), rest) if family == "concept" else rest
        return family, key, f"{family}:{key}"
    if rest and family in ("chars", "syntax"):
        shown = folded(strings([rest]), recipe)[0].as_py()
        key = shown.replace(SHOWN_SPACE if family == "chars" else SHOWN_LINK, " ")
        return f"{family}-{len(key if family == 'chars' else key.split())}", key, f"{family}:{shown}"
    parts = name.split()
    if not all(len(part) > 1 and part.endswith(STEM_MARK) for part in parts):
        return None
    words = folded(strings([part[:-1] for part in parts]), recipe)
    keys = stemmed(words, recipe.stemmer, Progress()) if recipe.stemmer else words
    return _run(keys.to_pylist(), words.to_pylist(), True)


def _typed(names: list[str], recipe: Recipe, progress: Progress) -> list[_Row]:
    """Each name read as a text would be. One that gives no word stays as it is, and will match nothing."""
    texts = numbers_treated(cleaned(strings(names), recipe), recipe)
    words = without_stop_words(find_words([texts], recipe, progress), recipe, progress)
    keys = stemmed(words.spellings, recipe.stemmer, progress) if recipe.stemmer else words.spellings
    ids, bounds = words.whole()
    shown, keys = words.spellings.take(ids).to_pylist(), keys.take(ids).to_pylist()
    return [
        _run(keys[first:last], shown[first:last], recipe.stemmer is not None)
        if last > first
        else _run(name.split(), name.split(), False)
        for name, first, last in zip(names, bounds.tolist(), bounds[1:].tolist(), strict=False)
    ]


def terms_named(documents: Documents, names: Sequence[str], progress: Progress) -> pa.Table:
    """The kind, key and term of each name that is not blank, whether or not the documents hold the term."""
    terms, recipe = documents.terms, documents.recipe
    given = strings([name.strip() for name in names if name.strip()])
    likely = np.flatnonzero(pc.is_in(terms.names, given).to_numpy(zero_copy_only=False))
    shown = terms.table(likely)
    known = {row[2]: row for row in reversed(list(zip(*shown.to_pydict().values(), strict=True)))}
    concepts = {fold(concept): normalize("NFC", concept) for _, concept in recipe.taxonomy}
    listed = given.to_pylist()
    rows = [known.get(name) or _marked(name, recipe, concepts) for name in listed]
    plain = [name for name, row in zip(listed, rows, strict=True) if row is None]
    typed = iter(_typed(plain, recipe, progress) if plain else ())
    whole = [row or next(typed) for row in rows]
    return pa.table(
        {name: [row[at] for row in whole] for at, name in enumerate(shown.column_names)}, shown.schema
    )
