"""The files in a folder or a zip."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus import problems
from textfs_gui.engine.corpus.limits import check_shape, check_size


@dataclass(frozen=True)
class Member:
    """`parts` is its path, below the folders that all members share."""

    parts: tuple[str, ...]
    read: Callable[[], bytes]


def _is_clutter(part: str) -> bool:
    return part.startswith(".") or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def _in_order(members: list[Member]) -> list[Member]:
    levels = zip(*{member.parts[:-1] for member in members}, strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    members.sort(key=lambda member: member.parts)
    return [replace(member, parts=member.parts[shared:]) for member in members] if shared else members


def _file_bytes(path: str) -> bytes:
    with io.FileIO(path) as file:
        return file.readall()


def folder_members(path: Path, progress: Progress) -> list[Member]:
    members, size, seen = [], 0, {path.resolve()}
    waiting: list[tuple[str, ...]] = [()]
    while waiting:
        progress.check()
        parts = waiting.pop()
        with os.scandir(path.joinpath(*parts)) as entries:
            # A folder comes before any link to it, and is read once.
            listed = sorted(entries, key=lambda entry: (entry.is_symlink(), entry.name))
        for entry in listed:
            if _is_clutter(entry.name):
                continue
            if entry.is_file():
                members.append(Member((*parts, entry.name), partial(_file_bytes, entry.path)))
                size += entry.stat().st_size
            elif entry.is_dir() and (real := Path(entry.path).resolve()) not in seen:
                seen.add(real)
                waiting.append((*parts, entry.name))
        check_size(path.name, size)
        check_shape(path.name, len(members))
    return _in_order(members)


def open_zip(name: str, data: bytes) -> zipfile.ZipFile:
    """Open a zip, which a modern workbook also is, unless it is locked or would unpack to too much."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise problems.damaged(name) from None
    if any(entry.flag_bits & 1 for entry in archive.infolist()) or "encrypted-package" in archive.namelist():
        raise problems.locked(name)
    check_size(name, sum(entry.file_size for entry in archive.infolist()))
    return archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Whether a zip is an office document, and so not a folder of texts."""
    return not {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist())


def _unzip(name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # never more than it declares
    except NotImplementedError:
        raise TextFSError(
            f"{name} is compressed in a way that TextFS does not read. Unpack it first."
        ) from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError):
        raise problems.damaged(name) from None


def _entry_parts(entry: zipfile.ZipInfo) -> tuple[str, ...]:
    name = entry.filename
    if not entry.flag_bits & 0x800:  # macOS and Linux write UTF-8 names without setting the flag that says so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/")).parts


def zip_members(name: str, archive: zipfile.ZipFile) -> list[Member]:
    files = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    members = [Member(_entry_parts(entry), partial(_unzip, name, archive, entry)) for entry in files]
    return _in_order(
        [member for member in members if member.parts and not any(map(_is_clutter, member.parts))]
    )
