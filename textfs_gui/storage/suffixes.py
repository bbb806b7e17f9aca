"""Choosing how to write a file by the end of its name."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from textfs_gui.engine.core.errors import TextFSError

Writer = TypeVar("Writer")


def writer_for(path: Path, writers: Mapping[str, Writer]) -> Writer:
    if path.suffix.lower() not in writers:
        raise TextFSError(f"Cannot tell how to save {path}. End its name with {' or '.join(writers)}.")
    return writers[path.suffix.lower()]
