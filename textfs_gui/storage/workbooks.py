"""Tables as the sheets of an Excel workbook. Text is always text: never a formula, a link or a number."""

import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.storage.cells import plain

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL, LONGEST_NAME = 1_048_576, 16_384, 32_767, 31
_CELLS_AT_ONCE = 5_000
_WIDEST_COLUMN = 60


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rows` are written as they are, in place of a table's; for a summary, whose cells differ in type."""

    name: str
    table: pa.Table | None = None
    rows: Sequence[Sequence[object]] = ()


def _cut(name: str, length: int) -> str:
    """Excel counts in UTF-16 units, and allows no apostrophe at either end."""
    return name.strip(" '").encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").rstrip(" '")


def sheet_names(wanted: Iterable[str]) -> list[str]:
    """Names that Excel accepts, distinct in any case, each as near as can be to the one wanted."""
    names, taken = [], {"HISTORY"}  # Excel keeps that one for itself
    for each in wanted:
        # Excel would read _x0041_ as an escaped letter.
        legal = re.sub(r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]", "_", re.sub(r"_(x[0-9a-fA-F]{4})", r"-\1", each))
        name = stem = _cut(legal, LONGEST_NAME) or "Sheet"
        copy = 1
        while name.casefold().upper() in taken:
            copy += 1
            name = f"{_cut(stem, LONGEST_NAME - len(f' ({copy})'))} ({copy})"
        taken.add(name.casefold().upper())
        names.append(name)
    return names


def _fitting(table: pa.Table) -> pa.Table:
    """The table's plain cells, or a refusal where Excel would lose some."""

    def check(count: int, limit: int, holds: str) -> None:
        if count > limit:
            raise TextFSError(f"An Excel {holds.format(limit)}, and this has {count:,}. Save it as .csv.")

    check(len(table), MOST_ROWS - 1, "sheet holds {:,} rows below its header")
    check(table.num_columns, MOST_COLUMNS, "sheet holds {:,} columns")
    columns = [plain(column) for column in table.columns]
    for texts in (pa.array(table.column_names, pa.large_string()), *columns):
        if texts.type == pa.large_string():
            long = texts.filter(pc.greater(pc.binary_length(texts), LONGEST_CELL))
            doubled = pc.count_substring_regex(long, r"[\x{10000}-\x{10ffff}]")
            longest = pc.max(pc.add(pc.utf8_length(long), doubled)).as_py() or 0
            check(longest, LONGEST_CELL, "cell holds {:,} characters")
    return pa.table(columns, names=table.column_names)


def _write_row(sheet: Any, row: int, cells: Iterable[object], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            if cell:
                sheet.write_string(row, column, cell, style)
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif cell is not None:
            sheet.write_number(row, column, cell)


def _fit_widths(sheet: Any, rows: Sequence[Sequence[object]]) -> None:
    widths: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths.get(column, 0), len(cell) if isinstance(cell, str) else 8)
    for column, width in widths.items():
        sheet.set_column(column, column, min(width + 4, _WIDEST_COLUMN))


def _write_table(sheet: Any, table: pa.Table, bold: Any, progress: Progress) -> None:
    _write_row(sheet, 0, table.column_names, bold)
    sheet.freeze_panes(1, 0)
    step = max(_CELLS_AT_ONCE // max(table.num_columns, 1), 1)
    for start in range(0, max(len(table), 1), step):
        progress.report("Saving", start, len(table))
        rows = list(zip(*(column.to_pylist() for column in table.slice(start, step).columns), strict=True))
        if not start:
            _fit_widths(sheet, [table.column_names, *rows[:200]])
        for row, cells in enumerate(rows, start + 1):
            _write_row(sheet, row, cells)


def write_workbook(sheets: Sequence[Sheet], file: BinaryIO, progress: Progress) -> None:
    import xlsxwriter

    tables = [None if sheet.table is None else _fitting(sheet.table) for sheet in sheets]
    # One long sheet goes through a file, row by row. Many sheets would need too many open files for that.
    streamed = len(sheets) == 1
    packed = io.BytesIO()
    with TemporaryDirectory(prefix="textfs-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": streamed, "in_memory": not streamed, "tmpdir": scratch}
        workbook = xlsxwriter.Workbook(packed, options)
        bold = workbook.add_format({"bold": True})
        try:
            names = sheet_names(sheet.name for sheet in sheets)
            for name, sheet, table in zip(names, sheets, tables, strict=True):
                page = workbook.add_worksheet(name)
                if table is not None:
                    _write_table(page, table, bold, progress)
                _fit_widths(page, sheet.rows)
                for row, cells in enumerate(sheet.rows):
                    _write_row(page, row, cells)
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for page in workbook.worksheets() if streamed else ():
                with suppress(OSError):
                    page.row_data_fh.close()
    file.write(packed.getbuffer())
