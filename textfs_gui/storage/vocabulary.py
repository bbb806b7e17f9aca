"""A result's terms as a file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Result
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.records import savable
from textfs_gui.storage.suffixes import writer_for
from textfs_gui.storage.summaries import cautions, method_facts, origin_facts, pin_facts, score_facts
from textfs_gui.storage.tables import write_csv
from textfs_gui.storage.vocabulary_json import write_vocabulary_json
from textfs_gui.storage.workbooks import Sheet, sheet_names, write_workbook

ALL_TERMS = "All terms"
COLUMNS = ["rank", "term", "class", "score", "df", "tf", "class_df", "kind"]
_KEYWORD_COLUMNS = ["rank", "term", "score", "class_df", "df", "precision", "coverage"]
_BATCH = 50_000


def _write_lines(result: Result, file: BinaryIO, progress: Progress) -> None:
    terms = pc.replace_substring_regex(result.terms["term"], r"[\r\n]", " ")
    # In batches, since making Python strings holds the GIL.
    for start in range(0, len(terms), _BATCH):
        progress.check()
        file.write(("\n".join(terms.slice(start, _BATCH).to_pylist()) + "\n").encode())


def _ranked(terms: pa.Table) -> pa.Table:
    return terms.select(COLUMNS[1:]).add_column(0, "rank", [np.arange(1, len(terms) + 1)])


def _write_table(result: Result, file: BinaryIO, progress: Progress) -> None:
    write_csv(_ranked(result.terms), file, progress)


def by_class(table: pa.Table) -> dict[str, pa.Table]:
    """A table's rows for each class that it names, in the order of the classes."""
    table = table.filter(pc.not_equal(table["class"], "")).sort_by("class")
    counted = pc.value_counts(table["class"])
    names, sizes = counted.field("values").to_pylist(), counted.field("counts").to_pylist()
    starts = np.cumsum([0, *sizes]).tolist()
    return {name: table.slice(start, size) for name, start, size in zip(names, starts, sizes, strict=False)}


def class_terms(result: Result, keywords: pa.Table | None) -> dict[str, pa.Table]:
    """For each class, its `keywords`; without them, the result's terms that point to it."""
    if keywords is None:
        share = pc.divide(result.terms["class_df"].cast(pa.float64()), result.terms["df"])
        keywords = _ranked(result.terms).append_column("precision", share)
    shown = [name for name in _KEYWORD_COLUMNS if name in keywords.column_names]
    return {name: table.select(shown) for name, table in by_class(keywords).items()}


def _write_sheets(
    facts: Sequence[Sequence[object]],
    terms: pa.Table,
    classes: dict[str, pa.Table],
    file: BinaryIO,
    progress: Progress,
) -> None:
    # A sheet's name may be a poor likeness of its class's, so the summary gives both.
    names = sheet_names(["Summary", ALL_TERMS, *classes])
    index = [
        (label, len(table), name) for (label, table), name in zip(classes.items(), names[2:], strict=True)
    ]
    summary = Sheet(names[0], rows=[*facts, (), ("Class", "Terms", "Sheet"), *index])
    write_workbook([summary, Sheet(ALL_TERMS, terms), *map(Sheet, classes, classes.values())], file, progress)


def _write_workbook(
    result: Result, file: BinaryIO, progress: Progress, keywords: pa.Table | None = None
) -> None:
    facts = [
        *(("Vocabulary", savable(result.name)), ("Terms", len(result.terms))),
        *score_facts(result),
        *(("Note", note) for note in cautions(result)),
        *((), *method_facts(result)),
        *((), *origin_facts(result.origin)),
    ]
    _write_sheets(facts, _ranked(result.terms), class_terms(result, keywords), file, progress)


VOCABULARY_WRITERS = {
    ".txt": _write_lines,
    ".csv": _write_table,
    ".xlsx": _write_workbook,
    ".json": write_vocabulary_json,
}


def save_vocabulary(
    result: Result, path: Path, progress: Progress | None = None, dataset: Dataset | None = None
) -> None:
    """Given the `dataset` that the result came from, a workbook's class sheets are its keyword lists."""
    write = writer_for(path, VOCABULARY_WRITERS)
    if write is _write_workbook:
        write = partial(_write_workbook, keywords=keywords_of(result, dataset))
    with replacing(path) as file:
        write(result, file, progress or Progress())


def keywords_of(result: Result, dataset: Dataset | None) -> pa.Table | None:
    """None if the result was made from other data than this."""
    from textfs_gui.engine.filters.keywords import keywords_among

    if dataset is None or dataset.origin != result.origin:
        return None
    return keywords_among(dataset.training, result.terms)


def save_keywords(keywords: pa.Table, dataset: Dataset, path: Path, progress: Progress) -> None:
    """Keyword lists, as `top_keywords` gives them: a workbook with a sheet a class, or one CSV table."""
    terms = keywords.select(["class", *_KEYWORD_COLUMNS, "kind"])
    found = by_class(keywords)
    classes = {
        name: found.get(name, keywords[:0]).select(_KEYWORD_COLUMNS) for name in dataset.corpus.classes
    }
    facts = [("Keywords", len(terms)), *pin_facts(dataset.pins), (), *origin_facts(dataset.origin)]
    writers = {".xlsx": partial(_write_sheets, facts, terms, classes), ".csv": partial(write_csv, terms)}
    write = writer_for(path, writers)
    with replacing(path) as file:
        write(file, progress)
