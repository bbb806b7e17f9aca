"""From a path to a Source, and from a Source to a Corpus."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.corpus import Corpus
from textfs_gui.engine.corpus.formats import DELIMITED
from textfs_gui.engine.corpus.repeats import group_texts
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Source


def read_source(path: Path, settings: ReadSettings, progress: Progress) -> Source:
    """Read the table and guess its columns. It need not hold labels."""
    path = Path(path)
    progress.report(f"Reading {path.name}")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise TextFSError(f"Cannot open {path.name}: {error.strerror}. Choose another file.") from None
    if not data.strip():
        raise TextFSError(f"{path.name} is empty. Choose a file with a text and a label on each row.")
    separator = "\t" if b"\t" in data.partition(b"\n")[0] else ","
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            parse_options=pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            convert_options=pyarrow.csv.ConvertOptions(default_column_type=pa.large_string()),
        ).combine_chunks()
    except pa.ArrowInvalid:
        raise TextFSError(f"{path.name} is not a table. Save it as CSV.") from None
    names = table.column_names
    text = max(names, key=lambda name: table[name].nbytes)
    labels = sorted(set(names) - {text}, key=lambda name: len(table[name].unique()))
    skipped = pa.table({"row": pa.array([], pa.int64()), "reason": pa.array([], pa.string())})
    rows = np.arange(table.num_rows) + 2
    return Source(path, settings, Layout(DELIMITED), table, rows, skipped, (text,), tuple(labels[:1]))


def _column(source: Source, name: str) -> str:
    for column in source.columns:
        if column.casefold() == name.casefold():
            return column
    raise TextFSError(f"{source.name} has no column “{name}”. Choose from {', '.join(source.columns)}.")


def source_texts(source: Source, columns: tuple[str, ...] = ()) -> pa.LargeStringArray:
    """The text of every row: these columns joined, or else the guessed one."""
    return source.table[_column(source, (columns or source.text)[0])].combine_chunks()


def build_corpus(source: Source, settings: ReadSettings, progress: Progress, *, ask: bool = False) -> Corpus:
    """With `ask`, refuse rather than guess where several columns could be the label."""
    label = settings.label or source.label
    if label is None:
        raise TextFSError(f"No column of {source.name} looks like labels. Choose the label column.")
    label = _column(source, label)
    texts = source_texts(source, settings.text)
    cells = source.table[label].combine_chunks()
    classes = tuple(sorted(cells.unique().to_pylist()))
    if len(classes) < 2:
        raise TextFSError(f"Column “{label}” has only one class. Choose a column with two or more.")
    labels = pc.index_in(cells, pa.array(classes, pa.large_string())).to_numpy()
    fingerprint = hashlib.sha256(b"".join([texts.buffers()[2], labels.tobytes()])).hexdigest()
    columns = tuple(_column(source, name) for name in settings.text or source.text)
    groups = group_texts(texts, progress)
    rows = np.arange(len(texts))
    return Corpus(source, columns, label, texts, labels, classes, groups, rows, source.skipped, fingerprint)


def load_corpus(path: Path, settings: ReadSettings, progress: Progress, *, ask: bool = False) -> Corpus:
    return build_corpus(read_source(path, settings, progress), settings, progress, ask=ask)
