"""Unpacking a file, recognising its format by its content, and handing it to a reader."""

import io
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from isal import igzip, isal_zlib

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus import formats, problems
from textfs_gui.engine.corpus.archives import Member, folder_members, is_workbook, open_zip, zip_members
from textfs_gui.engine.corpus.decoding import to_utf8
from textfs_gui.engine.corpus.limits import check_shape, check_size
from textfs_gui.engine.corpus.readers import folder
from textfs_gui.engine.corpus.readers.mail import is_mail
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Reading

_BINARY_SIGNS = {
    b"PK\x03\x04": formats.WORKBOOK,
    b"\xd0\xcf\x11\xe0": formats.WORKBOOK,
    b"PAR1": formats.PARQUET,
}
_TEXT_SIGNS = {
    rb"(?i)(?:\s|%[^\r\n]*+)*+@relation\s": formats.ARFF,
    rb"(?:\s|(?://|```)[^\r\n]*+)*+"  # a comment or a code fence may come first
    rb'(?:\{\s*["}]|\[\s*(?:\{|\[\s*["\d]|"(?:[^"\\]|\\.)*+"\s*,|\]\s*\Z))': formats.JSON,
    rb'\s*(?:__label__(?![^\s,]*,")|[^\r\n]*[ \t]__label__[^\s,;]+ *[\r\n])': formats.FASTTEXT,
}
_TABLE_SUFFIXES = {
    suffix for kind in formats.FORMATS if kind is not formats.FOLDER for suffix in kind.suffixes
}


def _gunzip(name: str, data: bytes, progress: Progress) -> bytes:
    stream = igzip.IGzipFile(fileobj=io.BytesIO(data))  # type: ignore[no-untyped-call]
    unpacked = io.BytesIO()
    try:
        while unpacked.write(stream.read(1 << 22)):
            check_size(name, unpacked.tell(), held=unpacked.tell())
            progress.report(f"Unpacking {name}")
    except (OSError, EOFError, isal_zlib.error):  # type: ignore[misc]
        raise problems.damaged(name) from None
    return unpacked.getvalue()


def _read_as(
    kind: formats.Format, name: str, data: bytes, settings: ReadSettings, progress: Progress
) -> Reading:
    reader = import_module(f"{__package__}.readers.{kind.reader}")
    reading: Reading = reader.read(name, data, settings, progress)
    return reading


def _read_bytes(name: str, data: bytes, settings: ReadSettings, progress: Progress) -> Reading:
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(name, data, progress)
    if kind := _BINARY_SIGNS.get(data[:4]):
        return _read_as(kind, name, data, settings, progress)
    if (name.lower().endswith(".eml") or data.startswith(b"From ")) and is_mail(data):
        return folder.read(name, [Member((name,), lambda: data)], settings, progress)
    decoded = to_utf8(data, settings.encoding, refuse_doubt=True)
    if decoded is None:
        raise problems.binary(name)
    text, encoding = decoded
    if not re.search(rb"[^\s,;]", text):
        raise problems.empty(name)
    head = text[: 1 << 16]
    if re.match(rb"(?i)\s*<(?:\?xml|!doctype|html|table)\b", head):
        raise TextFSError(f"{name} is a web page or XML, not a table. Export the data as CSV, Excel or JSON.")
    signs = () if settings.separator else _TEXT_SIGNS.items()
    kind = next((kind for sign, kind in signs if re.match(sign, head)), formats.DELIMITED)
    progress.check()
    reading = _read_as(kind, name, text, settings, progress)
    return replace(reading, layout=replace(reading.layout, encoding=encoding))


def _read_members(name: str, members: list[Member], settings: ReadSettings, progress: Progress) -> Reading:
    """Read a folder or a zip: the one table in it, or else a document from each file."""
    if not members:
        raise problems.empty(name)
    files = [member for member in members if not re.match(r"(?i)readme|licen[cs]e", member.parts[-1])]
    tables = [
        member for member in files if Path(member.parts[-1]).suffix.lower() in _TABLE_SUFFIXES - {".txt"}
    ]
    is_flat = all(len(member.parts) == 1 for member in files)
    # A table among class folders is only an index to them.
    is_table = (bool(tables) or len(files) == 1) if is_flat else 2 * len(tables) > len(files)
    if not is_table:
        return folder.read(name, members, settings, progress)
    if len(tables) > 1:
        names = problems.listed("/".join(member.parts) for member in tables)
        raise problems.Unreadable(
            f"{name} holds several tables ({names}). Open one of them, unpacking it first if need be."
        )
    (member,) = tables or files
    return _read_bytes(member.parts[-1], member.read(), settings, progress)


def _read_path(path: Path, name: str, settings: ReadSettings, progress: Progress) -> Reading:
    if path.is_dir():
        return _read_members(name, folder_members(path, progress), settings, progress)
    check_size(name, path.stat().st_size)
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(archive := open_zip(name, data)):
        return _read_members(name, zip_members(name, archive), settings, progress)
    return _read_bytes(name, data, settings, progress)


def read_path(path: Path, settings: ReadSettings, progress: Progress) -> Reading:
    name = path.name
    progress.report(f"Reading {name}")
    try:
        reading = _read_path(path, name, settings, progress)
    except FileNotFoundError:
        raise problems.Unreadable(f"{path} does not exist. Check its name and folder.") from None
    except OSError as error:
        raise problems.Unreadable(
            f"Cannot read {name}: {error.strerror}. Check that you may open it, and try again."
        ) from None
    check_shape(name, *reading.table.shape)
    if not reading.table.num_columns and not reading.skipped.num_rows:
        raise problems.empty(name)
    return reading
