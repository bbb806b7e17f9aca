"""Weka's ARFF files, dense or sparse."""

import io
import re
from collections.abc import Iterator
from itertools import chain, takewhile

import arff
import numpy as np

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus import problems
from textfs_gui.engine.corpus.cells import BATCH_ROWS, distinct_names, skipped_rows, text_grid
from textfs_gui.engine.corpus.formats import ARFF
from textfs_gui.engine.corpus.limits import check_shape, estimated_count, require_room
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Reading

_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(.*)""")
_BYTES_A_CELL = 100
_INVALID = (arff.ArffException, ValueError, IndexError, OverflowError)
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def _declaration(line: str) -> str:
    """Put right what Weka takes but the library does not: dates, tabs and unquoted relation names."""
    if declared := _ATTRIBUTE.match(line):
        return (
            f"@attribute {declared[1]} {'string' if declared[2].lower().startswith('date') else declared[2]}"
        )
    return "@relation data" if line.lower().startswith("@relation") else line


def read(name: str, data: bytes, settings: ReadSettings, progress: Progress) -> Reading:
    require_room(name, 2 * len(data) + _BYTES_A_CELL * estimated_count(data, b",\n"))
    number = 0

    def counted_lines() -> Iterator[str]:
        nonlocal number
        for line in io.TextIOWrapper(io.BytesIO(data), "utf-8"):
            number += 1
            if number % BATCH_ROWS == 0:
                progress.report(f"Reading {name}")
            yield _WEIGHT.sub("", line.strip())

    lines = counted_lines()
    header = [
        *map(_declaration, takewhile(lambda line: not line.lower().startswith("@data"), lines)),
        "@data",
    ]
    try:
        names = distinct_names(attribute for attribute, _ in arff.load(header)["attributes"])
    except _INVALID:
        raise TextFSError(
            f"The @attribute lines of {name} are truncated, invalid or relational. Export it again."
        ) from None
    records: dict[int, list[object]] = {}
    invalid = []
    while True:
        try:
            for record in arff.load(chain(header, lines), return_type=arff.DENSE_GEN)["data"]:
                records[number] = record
                check_shape(name, len(records), len(names))
            break
        except _INVALID:  # the library gives up at a bad line, so it starts anew
            invalid.append(number)
    if invalid[-1:] == [number] and not data.endswith((b"\n", b"\r")):
        raise problems.damaged(name)
    table = text_grid(list(records.values()), len(names)).rename_columns(names)
    skipped = skipped_rows(invalid, "does not fit the attributes")
    return Reading(Layout(ARFF), table, np.fromiter(records, np.int64), skipped)
