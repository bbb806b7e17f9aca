"""Parquet files."""

import json
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus import problems
from textfs_gui.engine.corpus.cells import BATCH_ROWS, TEXT, distinct_names, skipped_rows, text_column
from textfs_gui.engine.corpus.formats import PARQUET
from textfs_gui.engine.corpus.limits import check_shape, check_size
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Reading


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(TEXT).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, and bytes that are no text
        return text_column(column.to_pylist())


def _text_table(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return pa.table([_as_text(column) for column in table.columns], distinct_names(table.column_names))


def _with_class_names(table: pa.Table, metadata: dict[bytes, bytes]) -> pa.Table:
    """Hugging Face saves labels as numbers, and their names apart. The names become a further column."""
    with suppress(LookupError, ValueError, TypeError, AttributeError):  # absent, or in another form
        for column, feature in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            if isinstance(feature, dict) and "names" in feature:
                numbers = pa.array(map(str, range(len(feature["names"]))), TEXT)
                names = text_column(feature["names"]).take(pc.index_in(table[column], numbers))
                table = table.append_column(f"{column} name", names.fill_null(""))
    return table.rename_columns(distinct_names(table.column_names))


def read(name: str, data: bytes, settings: ReadSettings, progress: Progress) -> Reading:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        total = file.metadata.num_rows
        check_shape(name, total, file.metadata.num_columns)
        check_size(
            name, sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
        )
        parts, done, size = [_text_table(file.schema_arrow.empty_table())], 0, 0
        for batch in file.iter_batches(4 * BATCH_ROWS):
            batch.validate(full=True)
            parts.append(_text_table(pa.table(batch)))
            done, size = done + batch.num_rows, size + batch.nbytes
            check_size(name, size, held=size)
            progress.report(f"Reading {name}", done, total)
    except MemoryError:  # Arrow's is an ArrowException too
        raise
    except (pa.ArrowException, OSError):
        raise problems.damaged(name) from None
    table = _with_class_names(pa.concat_tables(parts), file.schema_arrow.metadata or {})
    return Reading(Layout(PARQUET), table, np.arange(done) + 1, skipped_rows())
