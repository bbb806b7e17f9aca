"""The parts of a project: tables as Parquet, and the zip that holds them."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.limits import MAX_BYTES, MAX_CELLS
from textfs_gui.storage.versions import TooLarge

Encode: TypeAlias = Callable[[], bytes | pa.Buffer]
# Takes the immutable object that a part belongs to, the part's name and its bytes; returns where it went.
Put: TypeAlias = Callable[[object, str, Encode], str]

# Room for the largest data that TextFS reads, however it grew when it became a table, and for results.
MOST_BYTES = 4 * MAX_BYTES
_ROWS_AT_ONCE, _BYTES_AT_ONCE = 1 << 20, 1 << 24


def _table_bytes(table: pa.Table, progress: Progress) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    step = min(max(len(table) * _BYTES_AT_ONCE // max(table.nbytes, 1), 1), _ROWS_AT_ONCE)
    # Without dictionaries, a file's stated size bounds the memory that reading it takes.
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        compression_level=1,
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        for start in range(0, len(table), step):
            progress.check()
            writer.write_table(table.slice(start, step))
    return sink.getvalue()


def put_table(put: Put, owner: object, name: str, table: pa.Table, progress: Progress) -> str:
    return put(owner, f"{name}.parquet", lambda: _table_bytes(table, progress))


class TableReader:
    """Reads the tables of one file, which share the limit on size."""

    def __init__(self, get: Callable[[str], bytes], progress: Progress) -> None:
        self._get, self._progress, self._size = get, progress, 0

    def read(self, name: str, schema: pa.Schema | None = None) -> pa.Table:
        """A table without nulls. With a `schema`, it has those columns first."""
        file = pq.ParquetFile(pa.BufferReader(self._get(name)), page_checksum_verification=True)
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
        if any(set(chunk.encodings) - {"PLAIN", "RLE"} for chunk in chunks):
            raise ValueError("not a table that TextFS wrote")
        self._size += sum(max(chunk.total_uncompressed_size, 0) for chunk in chunks)
        if self._size > MOST_BYTES or sum(max(chunk.num_values, 0) for chunk in chunks) > 2 * MAX_CELLS:
            raise TooLarge(MOST_BYTES)
        pieces = []
        for index in range(len(groups)):
            self._progress.check()
            pieces.append(file.read_row_group(index))
        table = pa.concat_tables(pieces) if pieces else file.schema_arrow.empty_table()
        table.validate(full=True)
        if any(column.null_count for column in table.columns):
            raise ValueError("a cell is missing")
        if schema is not None:
            table.select(range(len(schema))).cast(schema)
        return table


def write_zip(file: BinaryIO, parts: Mapping[str, bytes | pa.Buffer], progress: Progress) -> None:
    """Only JSON is not compressed already. No time is recorded, so equal work saves equal bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, part in parts.items():
            progress.check()
            method = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), memoryview(part).cast("B"), method)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise TooLarge(MOST_BYTES)
        yield archive


def read_part(archive: zipfile.ZipFile, name: str, limit: int = MOST_BYTES) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > limit:
        raise TooLarge(limit)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only these two unpack no more than they declare")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)
