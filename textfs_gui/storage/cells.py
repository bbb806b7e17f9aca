"""Cells that are safe in a spreadsheet: text that cannot run, and numbers that are finite."""

import pyarrow as pa
import pyarrow.compute as pc

# Leading apostrophes count too, so that taking one off such a cell always gives back its text.
_FORMULA = r"^'*(?:[\t\r\n]|[\s\p{Z}]*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?\d+(?:\.\d+)?$"


def _would_run(cells: pa.Array) -> pa.Array:
    """A label such as -1 is only a number."""
    return pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))


def guarded(cells: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run from a CSV file gets an apostrophe in front."""
    return pc.if_else(_would_run(cells), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def unguarded(cells: pa.Array) -> pa.Array:
    """The text that `guarded` was given."""
    rest = pc.utf8_slice_codeunits(cells, 1)
    return pc.if_else(pc.and_(pc.starts_with(cells, "'"), _would_run(rest)), rest, cells)


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column as finite numbers, truth values or text; null where there is none."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return plain(column.cast(kind.value_type))
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return column
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        texts = column.cast(pa.large_list(pa.large_string()))
        return pc.binary_join(texts, pa.scalar(", ", pa.large_string()))
    return column.cast(pa.large_string())
