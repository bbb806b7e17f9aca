"""Tables as files that open right in a spreadsheet."""

import codecs
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.csv

from textfs_gui.engine.core.progress import Progress
from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.cells import guarded, plain
from textfs_gui.storage.suffixes import writer_for
from textfs_gui.storage.workbooks import Sheet, write_workbook

_BATCH = 100_000


def write_csv(table: pa.Table, file: BinaryIO, progress: Progress) -> None:
    names = guarded(pa.array(table.column_names, pa.string())).to_pylist()
    quoting = "none" if all(name.isidentifier() for name in names) else "needed"
    # Without the mark, Excel reads UTF-8 in the system's old encoding.
    file.write(codecs.BOM_UTF8)
    for start in range(0, max(len(table), 1), _BATCH):
        progress.report("Saving", start, len(table))
        columns = map(plain, table.slice(start, _BATCH).columns)
        cells = [guarded(column) if column.type == pa.large_string() else column for column in columns]
        options = pyarrow.csv.WriteOptions(include_header=not start, eol="\r\n", quoting_header=quoting)
        pyarrow.csv.write_csv(pa.table(cells, names=names), file, options)


def _write_xlsx(table: pa.Table, file: BinaryIO, progress: Progress) -> None:
    write_workbook([Sheet("Table", table)], file, progress)


TABLE_WRITERS = {".csv": write_csv, ".xlsx": _write_xlsx}


def save_table(table: pa.Table, path: Path, progress: Progress | None = None) -> None:
    write = writer_for(path, TABLE_WRITERS)
    with replacing(path) as file:
        write(table, file, progress or Progress())
