"""A vocabulary's lists of terms as JSON, one term a line.

A list may have millions of rows, so it is written and read in blocks by Arrow, apart from the JSON around it.
"""

import json
import re
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.json

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import TEXT
from textfs_gui.engine.terms.matrix import distinct
from textfs_gui.storage.saved.records import TERM_COLUMNS
from textfs_gui.storage.versions import DEEPEST_JSON, Newer
from textfs_gui.storage.writers.cells import plain
from textfs_gui.storage.writers.lines import joined, respelled, run_together, write_blocks

_KEYS = ("term", "kind", "key", "class", "score", "df", "tf", "class_df")
_LIST = re.compile(rb'"terms"\s*:\s*\[')
_ROWS = pyarrow.json.ParseOptions(
    pa.schema({"rows": pa.list_(pa.struct(TERM_COLUMNS))}),
    newlines_in_values=True,
    unexpected_field_behavior="error",
)
_BLOCK = 1 << 18
# Arrow parses no longer JSON value, and one term can be longer.
_MOST_FOR_ARROW = 999_000


def _value(cells: pa.Array) -> list[object]:
    if cells.type == TEXT:
        escaped = respelled(cells, r'["\\\x00-\x1f]', lambda text: json.dumps(text, ensure_ascii=False)[1:-1])
        return ['"', escaped, '"']
    return [cells.cast(TEXT).fill_null("null")]


def write_rows(terms: pa.Table, file: BinaryIO, progress: Progress) -> None:
    """Write the member `"terms": […]`."""

    def spell(rows: slice) -> pa.Buffer:
        parts: list[object] = []
        for key in _KEYS:
            parts += [f', "{key}": ' if parts else f',\n    {{"{key}": ', *_value(plain(terms[key][rows]))]
        return run_together(joined(*parts, "}"))[0 if rows.start else 1 :]

    file.write(b'"terms": [')
    write_blocks(file, len(terms), 2 * terms.nbytes, spell, progress)
    file.write(b"\n  ]")


def _depths(text: bytes) -> tuple[Ints, Ints]:
    """Where each bracket or brace outside the strings is, and how deep the nesting is after it."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
    codes = np.frombuffer(text, np.uint8)
    as_braces = codes | np.uint8(ord("{") - ord("["))
    places = np.flatnonzero((as_braces == ord("{")) | (as_braces == ord("}")))
    places = places[np.searchsorted(np.flatnonzero(codes == ord('"')), places) % 2 == 0]
    return places, np.cumsum(np.where(as_braces[places] == ord("{"), 1, -1))


def _blocks(data: bytes, start: int, progress: Progress) -> list[slice]:
    """Cut the list whose first row is at `start` between rows. The last block ends at the closing bracket."""
    blocks, size = list[slice](), _BLOCK
    while True:
        progress.check()
        places, depths = _depths(data[start : start + size])
        if len(outside := places[depths < 0]):
            return [*blocks, slice(start, start + int(outside[0]))]
        if start + size >= len(data) or depths.max(initial=0) > DEEPEST_JSON:
            raise ValueError("the list has no end")
        if len(ends := places[depths == 0]):
            blocks.append(slice(start, start := start + int(ends[-1]) + 1))
            size = _BLOCK
        else:
            size *= 2


def cut_out_rows(data: bytes, progress: Progress) -> tuple[bytes, list[list[slice]]]:
    """Return the JSON with a number in place of each list of terms, and the blocks of each list."""
    around, lists, at = [], list[list[slice]](), 0
    while found := _LIST.search(data, at):
        around += [data[at : found.end() - 1], b"[%d" % len(lists)]
        lists.append(_blocks(data, found.end(), progress))
        at = lists[-1][-1].stop
    return b"".join([*around, data[at:]]), lists


def _parsed(block: bytes) -> pa.StructArray:
    text = b'{"rows": [%b]}' % block.lstrip().removeprefix(b",")
    if len(text) > _MOST_FOR_ARROW:
        return pa.array(json.loads(text)["rows"], pa.struct(TERM_COLUMNS))
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=_MOST_FOR_ARROW)
    try:
        return pyarrow.json.read_json(pa.BufferReader(text), options, _ROWS)["rows"].chunk(0).flatten()
    except pa.ArrowInvalid as error:
        raise (Newer if "unexpected field" in str(error) else error) from None


def read_rows(data: bytes, blocks: list[slice], progress: Progress) -> pa.Table:
    def read(block: slice) -> pa.Table:
        progress.check()
        rows = _parsed(data[block])
        rows.validate(full=True)
        return pa.table(rows.flatten(), schema=TERM_COLUMNS)

    terms = pa.concat_tables(in_parallel(read, blocks))
    terms = terms.set_column(_KEYS.index("score"), "score", terms["score"].fill_null(np.nan))
    if any(column.null_count for column in terms.columns) or len(distinct(terms)) < len(terms):
        raise ValueError("a value is missing, or a term is there twice")
    return terms
