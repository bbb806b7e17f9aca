"""Refusing a recipe that gives too many terms, or needs too much memory, before the step that would."""

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.corpus import limits

_REMEDY = "Use shorter n-grams, fewer kinds of term, or a sample of the documents."


class NoRoom(TextFSError):
    """Fewer texts might fit."""


def require_room(needed: float) -> None:
    try:
        require_memory(needed, "Counting the terms", _REMEDY)
    except TextFSError as refusal:
        raise NoRoom(*refusal.args) from None


def check_terms(count: int) -> None:
    if count > limits.MAX_TERMS:
        raise NoRoom(
            f"The recipe gives more than {limits.MAX_TERMS:,} terms, the most that TextFS takes. {_REMEDY}"
        )


def check_counts(count: int) -> None:
    if count > limits.MAX_COUNTS:
        raise NoRoom(f"The recipe gives over two billion counts, the most that TextFS takes. {_REMEDY}")
