"""Weka's ARFF files, dense or sparse."""

import io
import re
from collections.abc import Iterator

import arff
import numpy as np

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus import problems
from textfs_gui.engine.corpus.cells import BATCH_ROWS, distinct_names, skipped_rows, text_grid
from textfs_gui.engine.corpus.formats import ARFF
from textfs_gui.engine.corpus.limits import check_shape
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Reading

_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(.*)""")


class _Lines(Iterator[str]):
    """The file's lines, counted, with the declarations that Weka takes but the library does not put right."""

    def __init__(self, data: bytes) -> None:
        self._lines = io.TextIOWrapper(io.BytesIO(data), "utf-8")
        self.number = 0

    def __next__(self) -> str:
        line = next(self._lines).strip()
        self.number += 1
        if declared := _ATTRIBUTE.match(line):
            kind = declared[2]
            return f"@attribute {declared[1]} {'string' if kind.lower().startswith('date') else kind}"
        return "@relation data" if line[:9].lower() == "@relation" else line


def read(name: str, data: bytes, settings: ReadSettings, progress: Progress) -> Reading:
    lines = _Lines(data)
    records, rows = [], []
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        for record in content["data"]:
            records.append(record)
            rows.append(lines.number)
            check_shape(name, len(rows), len(record))
            if len(rows) % BATCH_ROWS == 0:
                progress.report(f"Reading {name}")
    except (arff.ArffException, ValueError):
        number = lines.number
        if next(lines, None) is None and not data.endswith((b"\n", b"\r")):
            raise problems.damaged(name) from None
        raise TextFSError(
            f"Line {number} of {name} is not valid ARFF, or does not fit the attributes. "
            "Correct or remove it."
        ) from None
    names = distinct_names(attribute for attribute, _ in content["attributes"])
    table = text_grid(records, len(names)).rename_columns(names)
    return Reading(Layout(ARFF), table, np.array(rows, dtype=np.int64), skipped_rows())
