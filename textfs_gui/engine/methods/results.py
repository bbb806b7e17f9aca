"""From a method's selection to what the user keeps."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Result, Selection
from textfs_gui.engine.core.settings import Scoring
from textfs_gui.engine.evaluation.judge import held_out
from textfs_gui.engine.filters.counts import count_classes
from textfs_gui.engine.filters.scores import point
from textfs_gui.engine.filters.table import describe
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.engine.methods.table import METHODS
from textfs_gui.engine.terms.documents import Documents


def terms_table(documents: Documents, columns: Ints, scores: Floats) -> pa.Table:
    """A row for each of `columns`, as `Result.terms` has them."""
    counts = count_classes(documents, columns)
    return describe(documents, counts, point(counts), scores)


def columns_named(documents: Documents, names: list[str]) -> tuple[Ints, int]:
    """The vocabulary's columns that are shown under these names, and how many names match none.

    A name that is not there as typed is looked for as the recipe would spell it.
    """
    shown = documents.terms.names.take(documents.vocabulary)
    typed = pa.array(names, shown.type)
    spelled = pa.array([unicodedata.normalize("NFC", name.strip()) for name in names], shown.type)
    if documents.recipe.lowercase:
        spelled = pc.utf8_lower(spelled)
    wanted = pc.if_else(pc.is_in(typed, shown), typed, spelled)
    found = pc.is_in(shown, wanted).to_numpy(zero_copy_only=False)
    return documents.vocabulary[found], pc.is_in(wanted, shown).false_count


def make_result(
    dataset: Dataset,
    method_name: str,
    settings: Scoring,
    selection: Selection,
    progress: Progress,
    parents: tuple[Result, ...] = (),
) -> Result:
    """This is the only step of a method that looks at the held-out documents."""
    terms = terms_table(dataset.training, selection.columns, selection.scores)
    evaluation = None
    if dataset.test is not None:
        evaluation = held_out(dataset.training, dataset.test, selection.columns, settings, progress)
    name = f"{METHODS[method_name].label} {len(terms):,}"
    return Result(
        name, method_name, settings, dataset.origin, terms, selection, evaluation, parents, dataset.pins
    )
