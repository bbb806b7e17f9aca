"""The project file: the data and all the work done on it, as a zip of JSON and Parquet."""

import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pydantic import ConfigDict, Field

from textfs_gui.engine.core.pins import Pins
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Evaluation, Point, Result, Selection
from textfs_gui.engine.core.settings import Metric, Settings, SplitSettings
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Source
from textfs_gui.engine.ensemble.findings import Ensemble
from textfs_gui.engine.evaluation.settings import Resampling
from textfs_gui.engine.evaluation.validation import Validation
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.ensemble import SUFFIX, ensemble_from_bytes, ensemble_to_bytes
from textfs_gui.storage.parts import Encode, Put, TableReader, open_zip, put_table, read_part, write_zip
from textfs_gui.storage.records import (
    TERM_COLUMNS,
    Record,
    ResultRecord,
    SettingsRecord,
    described,
    lineage,
    savable,
)
from textfs_gui.storage.source_record import SourceRecord
from textfs_gui.storage.versions import MANIFEST, MOST_JSON_BYTES, PROJECT, Foreign, starts_as_project

_SELECTION = pa.schema({"column": pa.int64(), "score": pa.float64()})
_STABILITY = pa.schema([*list(TERM_COLUMNS)[:3], ("chosen", pa.int64()), ("share", pa.float64())])


@dataclass(frozen=True, eq=False)
class Entry:
    """A result as it is listed: under the user's name for it, with what has been found out about it since."""

    name: str
    result: Result
    classes: tuple[str, ...]
    all_terms: Evaluation | None = None
    validation: Validation | None = None


@dataclass(frozen=True, eq=False)
class Project:
    """`tabs` holds each form's settings, and `choices` whatever else the window picks, such as a method."""

    source: Source
    read: ReadSettings
    recipe: Recipe
    split: SplitSettings
    pins: Pins = field(default_factory=Pins)
    tabs: Mapping[str, Settings] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    entries: tuple[Entry, ...] = ()


class _Exact(Record):
    model_config = ConfigDict(ser_json_inf_nan="strings")


class _Result(ResultRecord, _Exact):
    history: tuple[Point, ...] = ()
    terms: str
    selection: str
    ensemble: str | None = None


class _Validation(_Exact):
    metric: Metric
    resampling: Resampling
    rounds: int
    scores: tuple[float, ...] = Field(min_length=1)
    sizes: tuple[int, ...]
    stability: str


class _Entry(_Exact):
    name: str
    result: int = Field(ge=0)
    classes: tuple[str, ...]
    all_terms: Evaluation | None = None
    validation: _Validation | None = None


class _Manifest(_Exact):
    format: str
    version: int
    source: SourceRecord
    read: ReadSettings
    recipe: Recipe
    split: SplitSettings
    pins: Pins
    tabs: dict[str, SettingsRecord]
    choices: dict[str, str]
    results: tuple[_Result, ...]
    entries: tuple[_Entry, ...]


def _encode_result(result: Result, places: dict[Result, int], put: Put, progress: Progress) -> _Result:
    selection = pa.table([result.selection.columns, result.selection.scores], names=_SELECTION.names)
    ensemble = None
    if isinstance(result.ensemble, Ensemble):
        ensemble = put(result, f"model{SUFFIX}", partial(ensemble_to_bytes, result.ensemble, progress))
    return _Result(
        **described(result, places),
        history=result.selection.history,
        terms=put_table(put, result, "terms", result.terms, progress),
        selection=put_table(put, result, "selection", selection, progress),
        ensemble=ensemble,
    )


def _decode_result(record: _Result, earlier: list[Result], tables: TableReader) -> Result:
    columns, scores = (np.array(each) for each in tables.read(record.selection, _SELECTION).columns)
    if (columns < 0).any():
        raise ValueError("no column")
    selection = Selection(columns, scores, history=record.history)
    return record.result(tables.read(record.terms, TERM_COLUMNS), selection, earlier)


def _encode_entry(entry: Entry, places: dict[Result, int], put: Put, progress: Progress) -> _Entry:
    validation = None
    if entry.validation is not None:
        stability = put_table(put, entry.validation, "stability", entry.validation.stability, progress)
        validation = _Validation.model_validate(vars(entry.validation) | {"stability": stability})
    return _Entry(
        name=savable(entry.name),
        result=places[entry.result],
        classes=entry.classes,
        all_terms=entry.all_terms,
        validation=validation,
    )


def _decode_entry(record: _Entry, results: list[Result], tables: TableReader) -> Entry:
    validation = None
    if record.validation is not None:
        stability = tables.read(record.validation.stability, _STABILITY)
        validation = Validation(**dict(record.validation) | {"stability": stability})
    return Entry(record.name, results[record.result], record.classes, record.all_terms, validation)


def encode_project(project: Project, put: Put, progress: Progress) -> bytes:
    """Hand every part to `put`, and return the JSON that ties them together."""
    progress.report("Saving the project")
    places = lineage(entry.result for entry in project.entries)
    manifest = _Manifest(
        format=PROJECT.tag,
        version=PROJECT.version,
        source=SourceRecord.of(project.source, put, progress),
        read=project.read,
        recipe=project.recipe,
        split=project.split,
        pins=project.pins,
        tabs={name: SettingsRecord.of(settings) for name, settings in project.tabs.items()},
        choices=dict(project.choices),
        results=tuple(_encode_result(result, places, put, progress) for result in places),
        entries=tuple(_encode_entry(entry, places, put, progress) for entry in project.entries),
    )
    return manifest.model_dump_json().encode()


def decode_project(manifest: bytes, get: Callable[[str], bytes], folder: Path, progress: Progress) -> Project:
    """`folder` is where the source file is taken to be, should it be read again."""
    progress.report("Opening the project")
    saved, tables = PROJECT.parse(manifest, _Manifest), TableReader(get, progress)
    tabs = {name: record.settings() for name, record in saved.tabs.items()}
    results: list[Result] = []
    for record in saved.results:
        ensemble = ensemble_from_bytes(get(record.ensemble), progress) if record.ensemble else None
        results.append(replace(_decode_result(record, results, tables), ensemble=ensemble))
    entries = tuple(_decode_entry(record, results, tables) for record in saved.entries)
    source = saved.source.source(tables, folder)
    return Project(source, saved.read, saved.recipe, saved.split, saved.pins, tabs, saved.choices, entries)


def save_project(project: Project, path: Path, progress: Progress) -> None:
    parts: dict[str, bytes | pa.Buffer] = {}

    def put(owner: object, name: str, encode: Encode) -> str:
        numbered = f"{len(parts)}-{name}"
        parts[numbered] = encode()
        return numbered

    with replacing(path) as file:
        manifest = encode_project(project, put, progress)
        write_zip(file, {MANIFEST: manifest} | parts, progress)


def load_project(path: Path, progress: Progress) -> Project:
    with PROJECT.refusing(path):
        if not starts_as_project(path) and not zipfile.is_zipfile(path):
            raise Foreign
        with open_zip(path) as archive:
            if MANIFEST not in archive.namelist():
                raise Foreign
            manifest = read_part(archive, MANIFEST, MOST_JSON_BYTES)
            folder = path.absolute().parent
            return decode_project(manifest, lambda name: read_part(archive, name), folder, progress)
