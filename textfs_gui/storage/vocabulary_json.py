"""A vocabulary as JSON: its terms with all that it takes to count them again, and how they were chosen."""

import codecs
import json
from pathlib import Path
from typing import Annotated, BinaryIO, NotRequired

import numpy as np
import pyarrow as pa
from pydantic import Field
from typing_extensions import TypedDict

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Result, Selection
from textfs_gui.engine.terms.matrix import distinct
from textfs_gui.storage.cells import plain
from textfs_gui.storage.records import TERM_COLUMNS, ResultRecord, described, lineage
from textfs_gui.storage.versions import MOST_JSON_BYTES, VOCABULARY, read_limited

_BATCH = 2_000
_Count = Annotated[int, Field(ge=0, lt=2**63)]
_Row = TypedDict(
    "_Row",
    {
        "term": str,
        "kind": str,
        "key": str,
        "class": str,
        "score": NotRequired[float | None],
        "df": _Count,
        "tf": _Count,
        "class_df": _Count,
    },
)


class _Listed(ResultRecord):
    terms: list[_Row]


class _File(_Listed):
    format: str
    version: int
    made_from: tuple[_Listed, ...] = ()


def _write_members(result: Result, places: dict[Result, int], file: BinaryIO, progress: Progress) -> None:
    """A result's record and its terms, one a line, without the braces around them."""
    record = ResultRecord(**described(result, places)).model_dump_json(indent=2)
    file.write(f'{record[1:-2]},\n  "terms": ['.encode())
    terms = pa.table({name: plain(result.terms[name]) for name in _Row.__annotations__})
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    for start in range(0, len(terms), _BATCH):
        progress.report("Saving", start, len(terms))
        lines = ",\n    ".join(map(encode, terms.slice(start, _BATCH).to_pylist()))
        file.write(f"{',' if start else ''}\n    {lines}".encode())
    file.write(b"\n  ]")


def write_vocabulary_json(result: Result, file: BinaryIO, progress: Progress) -> None:
    places = lineage(result.parents)
    file.write(f'{{\n  "format": "{VOCABULARY.tag}",\n  "version": {VOCABULARY.version},'.encode())
    _write_members(result, places, file, progress)
    file.write(b',\n  "made_from": [')
    for parent, place in places.items():
        file.write(b", {" if place else b"{")
        _write_members(parent, places, file, progress)
        file.write(b"\n  }")
    file.write(b"]\n}\n")


def read_vocabulary_json(path: Path) -> Result:
    """The result as it was saved. No data is at hand, so its selection has no columns."""
    results: list[Result] = []
    with VOCABULARY.refusing(path):
        saved = VOCABULARY.parse(read_limited(path, MOST_JSON_BYTES).removeprefix(codecs.BOM_UTF8), _File)
        for record in (*saved.made_from, saved):
            terms = pa.Table.from_pylist(record.terms, TERM_COLUMNS)
            terms = terms.set_column(4, "score", terms["score"].fill_null(np.nan))
            if len(distinct(terms)) < len(terms):
                raise ValueError("a term is there twice")
            results.append(record.result(terms, Selection(np.empty(0, np.int32), np.empty(0)), results))
    return results[-1]
