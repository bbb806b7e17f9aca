"""A result's terms as a file, and a list of terms read back."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow.compute as pc

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.result import Result
from textfs_gui.engine.corpus.decoding import to_utf8
from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.suffixes import writer_for
from textfs_gui.storage.tables import write_csv

_BATCH = 50_000


def _write_lines(result: Result, file: BinaryIO) -> None:
    terms = pc.replace_substring_regex(result.terms["term"], r"[\r\n]", " ")
    # In batches, since making Python strings holds the GIL.
    for start in range(0, len(terms), _BATCH):
        file.write(("\n".join(terms.slice(start, _BATCH).to_pylist()) + "\n").encode())


def _write_table(result: Result, file: BinaryIO) -> None:
    table = result.terms.select(["term", "class", "score", "df", "tf", "class_df", "kind"])
    write_csv(table.add_column(0, "rank", [np.arange(1, len(table) + 1)]), file)


VOCABULARY_WRITERS = {".txt": _write_lines, ".csv": _write_table}


def save_vocabulary(result: Result, path: Path) -> None:
    write = writer_for(path, VOCABULARY_WRITERS)
    with replacing(path) as file:
        write(result, file)


def read_term_list(path: Path) -> list[str]:
    """The distinct lines of a text file, in order, without the empty ones."""
    try:
        decoded = to_utf8(path.read_bytes(), None)
    except OSError as error:
        raise TextFSError(
            f"Cannot open {path}: {(error.strerror or '').lower()}. Choose another file."
        ) from None
    if decoded is None:
        raise TextFSError(f"{path} is not a text file. Save it as text, with one term a line.")
    return list(dict.fromkeys(line.decode() for line in decoded[0].splitlines() if line.strip()))
