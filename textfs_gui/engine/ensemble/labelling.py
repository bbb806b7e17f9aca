"""Labelling the rows of a file with an ensemble."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.loading import find_column, source_texts
from textfs_gui.engine.corpus.source import Source
from textfs_gui.engine.ensemble.findings import Ensemble


@dataclass(frozen=True, eq=False)
class Labelled:
    """`table` has every row of the file, then its class and each class's probability."""

    table: pa.Table
    text_columns: tuple[str, ...]
    counts: dict[str, int]
    notes: tuple[str, ...]


def familiar_columns(ensemble: Ensemble, source: Source) -> tuple[str, ...]:
    """The columns that it was trained on, if the file names them all."""
    named = {name.casefold(): name for name in source.columns if source.layout.header_row != 0}
    wanted = [name.casefold() for name in ensemble.text_columns]
    return tuple(named[name] for name in wanted) if named.keys() >= set(wanted) else ()


def _new_names(classes: tuple[str, ...], source: Source) -> list[str]:
    """A file that was labelled before keeps those columns, and the new ones get a number."""
    names = ["predicted", *(f"p({name})" for name in classes)]
    taken, mark, copy = {name.casefold() for name in source.columns}, "", 1
    while any((name + mark).casefold() in taken for name in names):
        copy += 1
        mark = f" {copy}"
    return [name + mark for name in names]


def label_rows(ensemble: Ensemble, source: Source, progress: Progress) -> Labelled:
    """The texts are in the columns asked for, or else the familiar ones, or else the guessed one."""
    asked = tuple(find_column(source, name) for name in source.settings.text)
    classes, columns = ensemble.predictor.classes, asked or familiar_columns(ensemble, source) or source.text
    probabilities = ensemble.predictor.probabilities(source_texts(source, columns), progress)
    guesses = probabilities.argmax(axis=1)
    added = [pa.array(classes).take(guesses), *map(pa.array, probabilities.T)]
    table = pa.table([*source.table.columns, *added], [*source.columns, *_new_names(classes, source)])
    counts = dict(zip(classes, np.bincount(guesses, minlength=len(classes)).tolist(), strict=True))
    notes = [f"Rows that could not be read: {len(source.skipped):,}."] if len(source.skipped) else []
    if len(columns) < len(ensemble.text_columns):
        notes.append(
            f"It was trained on the columns {', '.join(ensemble.text_columns)}, but read fewer here."
        )
    return Labelled(table, columns, counts, tuple(notes))
