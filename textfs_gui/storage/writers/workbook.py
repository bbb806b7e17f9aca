"""Tables as the sheets of an Excel workbook. Text is always text: never a formula, a link or a number.

XlsxWriter makes the workbook, with its headings and summaries. It takes a Python call for each cell, so the
tables' rows are spelled with Arrow instead, and put into its sheets.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import IO, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import TEXT
from textfs_gui.storage.writers.cells import plain
from textfs_gui.storage.writers.lines import joined, respelled, run_together, write_blocks

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL, LONGEST_NAME = 1_048_576, 16_384, 32_767, 31
_WIDEST_COLUMN, _ROWS_MEASURED, _MARKUP_A_CELL = 60, 200, 40
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# XML cannot hold control characters. Excel writes them as _x0001_, so such text needs an escape of its own.
_SPECIAL = "[&<>\\x00-\\x08\\x0b-\\x1f\ufffe\uffff]"
_LIKE_AN_ESCAPE = "x[0-9a-fA-F]{4}"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rows` are written as they are, in place of a table's; for a summary, whose cells differ in type."""

    name: str
    table: pa.Table | None = None
    rows: Sequence[Sequence[str | float]] = ()


def _cut(name: str, length: int) -> str:
    """Excel counts in UTF-16 units, and allows no apostrophe at either end."""
    return name.strip(" '").encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").rstrip(" '")


def sheet_names(wanted: Iterable[str]) -> list[str]:
    """Names that Excel accepts, distinct in any case, each as near as can be to the one wanted."""
    names, taken = [], {"HISTORY"}  # Excel keeps that one for itself
    for each in wanted:
        legal = re.sub(
            r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]", "_", re.sub(f"_(?={_LIKE_AN_ESCAPE})", "-", each)
        )
        name = stem = _cut(legal, LONGEST_NAME) or "Sheet"
        copy = 1
        while name.casefold().upper() in taken:
            copy += 1
            name = f"{_cut(stem, LONGEST_NAME - len(f' ({copy})'))} ({copy})"
        taken.add(name.casefold().upper())
        names.append(name)
    return names


def _check(count: int, limit: int, holds: str) -> None:
    if count > limit:
        raise TextFSError(f"An Excel {holds.format(limit)}, and this has {count:,}. Save it as .csv.")


def _check_lengths(texts: pa.Array) -> None:
    if texts.nbytes > LONGEST_CELL:
        long = texts.filter(pc.greater(pc.binary_length(texts), LONGEST_CELL))
        doubled = pc.count_substring_regex(long, r"[\x{10000}-\x{10ffff}]")
        longest = pc.max(pc.add(pc.utf8_length(long), doubled)).as_py() or 0
        _check(longest, LONGEST_CELL, "cell holds {:,} characters")


def _escaped(text: str) -> str:
    special = f"{_SPECIAL}|_(?={_LIKE_AN_ESCAPE})"
    return re.sub(special, lambda found: _ENTITIES.get(found[0], f"_x{ord(found[0]):04X}_"), text)


def _cell_markup(letters: str, numbers: pa.Array, cells: pa.Array) -> list[object]:
    """The parts to join. Empty cells are left out."""
    opening, closing = '"><v>', "</v></c>"
    if pa.types.is_boolean(cells.type):
        opening, cells = '" t="b"><v>', cells.cast(pa.int8())
    elif cells.type == TEXT:
        _check_lengths(cells)
        opening, closing = '" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
        cells = respelled(cells, f"{_SPECIAL}|_{_LIKE_AN_ESCAPE}", _escaped)
        if (empty := pc.equal(cells, pa.scalar("", TEXT))).true_count:
            cells = pc.if_else(empty, None, cells)
    parts = [f'<c r="{letters}', numbers, opening, cells, closing]
    return [joined(*parts).fill_null("")] if cells.null_count else parts


def _size(table: pa.Table) -> int:
    return int(table.nbytes + _MARKUP_A_CELL * len(table) * table.num_columns)


def _write_sheet(empty: bytes, table: pa.Table, file: IO[bytes], progress: Progress) -> None:
    """`empty` is the sheet's XML with only its heading."""
    from xlsxwriter.utility import xl_col_to_name

    letters = [xl_col_to_name(column) for column in range(table.num_columns)]

    def spell(rows: slice) -> pa.Buffer:
        block = table[rows]
        numbers = pc.cast(np.arange(len(block)) + rows.start + 2, TEXT)
        columns = zip(letters, map(plain, block.columns), strict=True)
        parts = [part for name, cells in columns for part in _cell_markup(name, numbers, cells)]
        return run_together(joined('<row r="', numbers, '">', *parts, "</row>"))

    before, end, after = empty.partition(b"</sheetData>")
    extent = f'<dimension ref="A1:{letters[-1]}{len(table) + 1}"'
    file.write(re.sub(rb'<dimension ref="[^"]*"', extent.encode(), before))
    write_blocks(file, len(table), _size(table), spell, progress)
    file.write(end + after)


def _fill(page: Any, rows: Sequence[Sequence[str | float]], style: Any = None) -> None:
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            (page.write_string if isinstance(cell, str) else page.write_number)(row, column, cell, style)


def _fit_widths(page: Any, columns: Iterable[Iterable[object]]) -> None:
    for column, cells in enumerate(columns):
        width = max(len(cell) if isinstance(cell, str) else 8 for cell in cells)
        page.set_column(column, column, min(width + 4, _WIDEST_COLUMN))


def _without_rows(sheets: Sequence[Sheet], progress: Progress) -> zipfile.ZipFile:
    import xlsxwriter

    packed = io.BytesIO()
    workbook = xlsxwriter.Workbook(packed, {"in_memory": True})
    bold = workbook.add_format({"bold": True})
    for name, sheet in zip(sheet_names(sheet.name for sheet in sheets), sheets, strict=True):
        progress.check()
        page, table = workbook.add_worksheet(name), sheet.table
        if table is None:
            _fill(page, sheet.rows)
            _fit_widths(page, zip_longest(*sheet.rows, fillvalue=""))
            continue
        _check(len(table), MOST_ROWS - 1, "sheet holds {:,} rows below its header")
        _check(table.num_columns, MOST_COLUMNS, "sheet holds {:,} columns")
        _check_lengths(pa.array(table.column_names, TEXT))
        _fill(page, [table.column_names], bold)
        page.freeze_panes(1, 0)
        tops = (column.to_pylist() for column in table.slice(0, _ROWS_MEASURED).columns)
        _fit_widths(page, ([name, *top] for name, top in zip(table.column_names, tops, strict=True)))
    workbook.close()
    return zipfile.ZipFile(packed)


def write_workbook(sheets: Sequence[Sheet], file: BinaryIO, progress: Progress) -> None:
    tables = {f"xl/worksheets/sheet{number}.xml": sheet.table for number, sheet in enumerate(sheets, 1)}
    with (
        _without_rows(sheets, progress) as frame,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in frame.namelist():
            table = tables.get(name)
            if table is None or not len(table):
                archive.writestr(name, frame.read(name))
                continue
            # Not every spreadsheet reads Zip64, so it is only for sheets that may need it.
            with archive.open(name, "w", force_zip64=2 * _size(table) > zipfile.ZIP64_LIMIT) as page:
                _write_sheet(frame.read(name), table, page, progress)


def write_table(table: pa.Table, file: BinaryIO, progress: Progress) -> None:
    write_workbook([Sheet("Table", table)], file, progress)
