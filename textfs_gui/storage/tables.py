"""Tables as files that open right in a spreadsheet."""

import codecs
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.suffixes import writer_for

# Leading apostrophes count too, so that taking one off such a cell always gives back its text.
_FORMULA = r"^'*(?:[\t\r\n]|[\s\p{Z}]*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?\d+(?:\.\d+)?$"


def _inert(cells: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run gets an apostrophe in front. A label such as -1 is only a number."""
    risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column
    return _inert(column.cast(pa.large_string()))


def write_csv(table: pa.Table, file: BinaryIO) -> None:
    names = _inert(pa.array(table.column_names, pa.string())).to_pylist()
    plain = all(name.isidentifier() for name in names)
    options = pyarrow.csv.WriteOptions(eol="\r\n", quoting_header="none" if plain else "needed")
    # Without the mark, Excel reads UTF-8 in the system's old encoding.
    file.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table([_cells(column) for column in table.columns], names=names), file, options)


TABLE_WRITERS = {".csv": write_csv}


def save_table(table: pa.Table, path: Path) -> None:
    write = writer_for(path, TABLE_WRITERS)
    with replacing(path) as file:
        write(table, file)
