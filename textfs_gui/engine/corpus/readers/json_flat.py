"""The commonest JSON, which Arrow parses on every core: flat records of strings, whole numbers and booleans.

Arrow would respell fractions, and it stops at any irregularity, so `json_records` reads everything else.
"""

import json
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import TEXT, distinct_names, fold
from textfs_gui.engine.corpus.limits import check_shape
from textfs_gui.engine.corpus.pieces import share_out

# Arrow takes no object, and so no piece, of more than a million bytes.
_SAMPLE, _PIECE, _LONGEST = 1 << 15, 1 << 18, 999_000
_TYPES = {str: TEXT, int: pa.int64(), bool: pa.bool_()}
_LINE_END = re.compile(rb"\n")
# This may lie inside a string, but then the piece before it does not parse.
_COMMA = re.compile(rb'(?<=\}),(?=\s*+\{\s*+")')


class _Irregular(Exception):
    pass


def _pieces(data: bytes, lines: bool, size: int) -> Iterator[memoryview]:
    """Runs of whole records, without the brackets of their list."""
    end = len(data) - len(data[-100:]) + len(data[-100:].rstrip())
    start = 0
    if not lines:
        if not (opening := re.match(rb"\s*\[", data)) or data[end - 1 : end] != b"]":
            raise _Irregular
        start, end = opening.end(), end - 1
    while start < end:
        cut = (_LINE_END if lines else _COMMA).search(data, start + size, min(start + _LONGEST, end))
        if cut is None and end - start > _LONGEST:
            raise _Irregular
        yield memoryview(data)[start : cut.start() if cut else end]
        start = cut.end() if cut else end


def _wrapped(piece: memoryview, lines: bool) -> bytes:
    """Arrow reads only objects."""
    text = b"".join([b'{"records":[', piece, b"]}"])
    return text.replace(b"\n", b",") if lines else text


def _record_type(sample: bytes) -> pa.StructType:
    types: dict[str, pa.DataType] = {}
    for record in json.loads(sample)["records"]:
        if not isinstance(record, dict):
            raise _Irregular
        for key, value in record.items():
            if value is not None and type(value) not in _TYPES:
                raise _Irregular
            types[key] = types.get(key, TEXT) if value is None else _TYPES[type(value)]
    if not types or len(set(map(fold, types))) < len(types):
        raise _Irregular
    return pa.struct(types)


def _parse(piece: memoryview, lines: bool, record: pa.StructType) -> pa.Table:
    text = _wrapped(piece, lines)
    (records,) = pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(pa.schema({"records": pa.list_(record)}), True, "error"),
    )["records"]
    columns = [column.cast(TEXT) for column in records.values.flatten()]
    if pc.coalesce(*columns).null_count:  # an empty record, which is to be listed as skipped
        raise _Irregular
    if lines and len(records) != np.count_nonzero(np.asarray(piece) == ord("\n")) + 1:
        raise _Irregular
    table = pa.table([column.fill_null("") for column in columns], distinct_names(record.names))
    table.validate(full=True)  # half an emoji is no UTF-8
    return table


def flat_table(name: str, data: bytes, lines: bool, progress: Progress) -> pa.Table | None:
    """A row for each record of a list, or for each line. None if the file is of any other kind."""
    counts: list[int] = []

    def parse(piece: memoryview) -> pa.Table:
        table = _parse(piece, lines, record)
        counts.append(table.num_rows)
        check_shape(name, sum(counts), table.num_columns)
        return table

    try:
        record = _record_type(_wrapped(next(_pieces(data, lines, _SAMPLE), memoryview(b"")), lines))
        check_shape(name, 1, record.num_fields)
        return pa.concat_tables(share_out(parse, _pieces(data, lines, _PIECE), progress, f"Reading {name}"))
    except (_Irregular, ValueError, RecursionError):  # the errors of Arrow and of json are ValueErrors
        return None
