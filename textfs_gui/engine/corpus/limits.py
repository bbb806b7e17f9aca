"""The most that TextFS reads. Readers check as they go, so a refusal comes early."""

from textfs_gui.engine.core.errors import TextFSError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_CLASSES = 1_000


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise TextFSError(
            f"{name} holds more than {MAX_BYTES / 1e9:g} GB once unpacked, the most that TextFS reads. "
            "Use a sample of it."
        )


def check_shape(name: str, rows: int, columns: int = 1) -> None:
    for count, limit, unit, remedy in (
        (rows, MAX_ROWS, "rows", "Use a sample of it."),
        (columns, MAX_COLUMNS, "columns", "Keep only the text and label columns."),
        (rows * columns, MAX_CELLS, "cells", "Keep only the text and label columns."),
    ):
        if count > limit:
            raise TextFSError(f"{name} has more than {limit:,} {unit}, the most that TextFS reads. {remedy}")
