"""Cells that are safe in a spreadsheet: text that cannot run, and numbers that are finite."""

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.corpus.cells import TEXT

# Leading apostrophes count too, so that taking one off such a cell always gives back its text.
_FORMULA = r"^'*(?:[\t\r\n]|[\s\p{Z}]*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?\d+(?:\.\d+)?$"


def _would_run(cells: pa.Array) -> pa.Array:
    """A label such as -1 is only a number."""
    found = pc.match_substring_regex(cells, _FORMULA)
    return pc.and_not(found, pc.match_substring_regex(cells, _NUMBER)) if pc.any(found).as_py() else found


def guarded(cells: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run from a CSV file gets an apostrophe in front."""
    found = _would_run(cells)
    if not pc.any(found).as_py():
        return cells
    return pc.if_else(found, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unguarded(cells: pa.Array) -> pa.Array:
    """The text that `guarded` was given."""
    rest = pc.utf8_slice_codeunits(cells, 1)
    return pc.if_else(pc.and_(pc.starts_with(cells, "'"), _would_run(rest)), rest, cells)


def plain(column: pa.ChunkedArray) -> pa.Array:
    """The column as finite numbers, truth values or text; null where there is none."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return plain(column.cast(kind.value_type))
    cells = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_floating(kind):
        finite = pc.is_finite(cells)
        return pc.if_else(finite, cells, None) if finite.false_count else cells
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return cells
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pc.binary_join(cells.cast(pa.large_list(TEXT)), pa.scalar(", ", TEXT))
    return cells.cast(TEXT)
