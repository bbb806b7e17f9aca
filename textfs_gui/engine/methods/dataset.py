"""A corpus, counted and split: what every method starts from."""

from dataclasses import dataclass, field, replace

import numpy as np

from textfs_gui.engine.core.arrays import Bools
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.pins import Pins
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Origin
from textfs_gui.engine.core.settings import SplitSettings
from textfs_gui.engine.core.split import SMALLEST_TESTABLE_CLASS, Split, hold_out
from textfs_gui.engine.corpus.corpus import Corpus
from textfs_gui.engine.corpus.problems import quoted
from textfs_gui.engine.terms.counting import count_terms
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.matrix import TermMatrix
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.engine.terms.room import require_room

_NAMES_SHOWN = 5
_BYTES_A_TERM = 30


@dataclass(frozen=True, eq=False)
class Dataset:
    """`test` is None when nothing is held out. `notes` are plain lines for the user."""

    corpus: Corpus
    matrix: TermMatrix
    split: Split
    training: Documents
    test: Documents | None
    origin: Origin
    notes: tuple[str, ...]
    pins: Pins = field(default_factory=Pins)

    def with_pins(self, pins: Pins) -> "Dataset":
        """The same data and origin under other pins and bans, without counting again."""
        training = self.training.with_pins(pins)
        _ = training.vocabulary  # raises if no terms are left
        test = self.test and replace(self.test, pinned=training.pinned, banned=training.banned)
        return replace(self, training=training, test=test, pins=pins)


def _too_small(corpus: Corpus, small: Bools) -> str:
    names = [corpus.classes[label] for label in np.flatnonzero(small)]
    listed = ", ".join(map(quoted, names[:_NAMES_SHOWN]))
    if len(names) > _NAMES_SHOWN:
        listed += f" and {len(names) - _NAMES_SHOWN:,} more"
    subject = f"The class {listed} is" if len(names) == 1 else f"The classes {listed} are"
    return f"{subject} too small to split, with fewer than {SMALLEST_TESTABLE_CLASS} different texts"


def _split(corpus: Corpus, settings: SplitSettings) -> tuple[Split, tuple[str, ...]]:
    split = hold_out(corpus.labels, corpus.groups, settings.test_share, settings.seed)
    small = np.bincount(corpus.labels[split.test], minlength=len(corpus.classes)) == 0
    if settings.test_share == 0 or not small.any():
        return split, ()
    if np.count_nonzero(~small) < 2:
        raise TextFSError(f"{_too_small(corpus, small)}. Add documents, or set the held-out share to 0.")
    remedy = "used for training only, and not tested. Add documents, or merge small classes."
    return split, (f"{_too_small(corpus, small)}: {remedy}",)


def _counts_alike(earlier: Dataset, corpus: Corpus, recipe: Recipe) -> bool:
    same_texts = earlier.corpus is corpus or earlier.corpus.texts.equals(corpus.texts)
    return bool(same_texts) and earlier.training.recipe.same_counts(recipe)


def prepare(
    corpus: Corpus,
    recipe: Recipe,
    split_settings: SplitSettings,
    progress: Progress,
    earlier: Dataset | None = None,
    pins: Pins | None = None,
) -> Dataset:
    """Count and split. `earlier`'s matrix is reused if only labels, DF limits or the split differ."""
    split, notes = _split(corpus, split_settings)
    progress.check()
    if earlier is not None and _counts_alike(earlier, corpus, recipe):
        matrix = earlier.matrix
    else:
        matrix = count_terms(corpus.texts, recipe, progress)
    progress.report("Splitting documents")
    everything = Documents(
        matrix.counts, corpus.labels, corpus.groups, corpus.classes, matrix.terms, recipe, split_settings.seed
    )
    training, test = everything, None
    if len(split.test):
        require_room(2 * matrix.counts.data.nbytes + _BYTES_A_TERM * len(matrix.terms))
        training = everything.take(split.train)
        progress.check()
        test = everything.take(split.test)
    progress.check()
    origin = Origin(corpus.name, corpus.fingerprint, recipe, split_settings)
    return Dataset(corpus, matrix, split, training, test, origin, notes).with_pins(pins or Pins())
