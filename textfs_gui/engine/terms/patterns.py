"""The user's word pattern: running it within a budget of time, and on as little text as possible."""

import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.scanning import LAST_LETTER, LETTER, character_table
from textfs_gui.engine.terms.streams import Stream, cut_into_blocks
from textfs_gui.engine.terms.strings import in_bytes, number, offsets_from, strings

Found = TypeVar("Found")

_ONE_CLASS = r"(\[[^\[\]]+\]|\\[wSd]|\\p\{\w+\})(\+|\{2,\})"
# The usual patterns of scikit-learn's users.
_SAME_AS = {r"\b\w+\b": r"\w+", r"\b\w\w+\b": r"\w{2,}", r"\w\w+": r"\w{2,}"}
# A plain pattern has parts that match one character, groups, repeats and \b. It never looks further around.
_CHARACTER = r"\[\^?+(?:[^\[\]\\]|\\.)+\]|\\[pP]\{\w+\}|\\[dDsSwW\W]|[^\\\[\](){}?*+|^$]"
_PLAIN = rf"(?:({_CHARACTER})|\(\?:|\((?![?*])|[)|?*+]|\{{\d+,?\d*\}}|\\b)+"
# A sound pattern needs under a tenth of this; one that backtracks without end soon uses it up.
_SPARE_SECONDS, _SECONDS_A_CHARACTER = 1.0, 5e-6
_MATCHED_AT_ONCE = 20_000


class WordPattern:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        self._source = pattern.removeprefix("(?u)")
        self._case = "(?i)" if ignore_case else ""
        self._compiled = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)

    def as_runs(self) -> tuple[Ints, bool] | None:
        """For one class of characters, repeated, what `scan` needs to find the matches by itself."""
        simple = regex.fullmatch(_ONE_CLASS, _SAME_AS.get(self._source, self._source))
        return (character_table((self._case + simple[1], LETTER)), simple[2] == "+") if simple else None

    def alphabet(self) -> Ints | None:
        """For a plain pattern that stays on one line, a table of all the characters that it can match.

        Its matches in a run of those characters are the same wherever the run stands.
        """
        if not (plain := regex.fullmatch(_PLAIN, self._source)):
            return None
        either = "|".join(dict.fromkeys([r"\w", *plain.captures(1)]))
        table = character_table((f"{self._case}(?:{either})", LETTER)).copy()
        table[LAST_LETTER:] = LETTER
        return None if table[ord("\n")] else table

    def match(self, texts: pa.Array, progress: Progress) -> tuple[Stream, pa.Array]:
        """Each text's matches as numbers, and their spellings."""
        return _match(texts, self._compiled, progress)

    def match_runs(self, runs: pa.Array, progress: Progress) -> tuple[Stream, pa.Array]:
        """As `match`, for runs of the `alphabet`. Each run's matches end with a line break."""
        lines = ["\n".join([*some.to_pylist(), ""]) for some in cut_into_blocks(runs, _MATCHED_AT_ONCE)]
        or_line_break = regex.compile(f"{self._case}(?:{self._source})|\n")
        (ids, _), spellings = _match(strings(lines), or_line_break, progress)
        ends = np.flatnonzero(ids == pc.index(spellings, "\n").as_py()) + 1
        return Stream(ids, np.r_[0, ends]), spellings

    def spans(self, texts: pa.Array, progress: Progress) -> tuple[Ints, Ints]:
        """The bytes at which the matches start and end."""

        def find(text: str, **options: Any) -> list[tuple[int, int]]:
            return [match.span() for match in self._compiled.finditer(text, **options)]

        found = _within_budget(texts, find, progress)
        return in_bytes(texts, (np.array(each, np.int64).reshape(-1, 2) for each in found))


def _within_budget(
    texts: pa.Array, find: Callable[..., list[Found]], progress: Progress
) -> Iterator[list[Found]]:
    """What `find` gives for each text."""
    seconds = _SPARE_SECONDS
    for text in texts.to_pylist():
        progress.check()
        allowed = min(seconds, _SPARE_SECONDS) + _SECONDS_A_CHARACTER * (len(text) + 10)
        started = time.thread_time()
        try:
            # The timeout counts every thread's time, so it is generous; the budget counts only this one's.
            found = find(text, concurrent=True, timeout=2 * allowed)
            seconds = allowed - (time.thread_time() - started)
        except (TimeoutError, MemoryError):
            seconds = 0
        if seconds <= 0:
            raise TextFSError(
                "The word pattern is too slow on these texts. Simplify it: avoid repeats inside repeats."
            )
        yield found


def _match(texts: pa.Array, pattern: regex.Pattern[str], progress: Progress) -> tuple[Stream, pa.Array]:
    def whole_matches(text: str, **options: Any) -> list[str]:
        return [match[0] for match in pattern.finditer(text, **options)]

    sizes, batches, waiting = [], [], []
    for found in _within_budget(texts, whole_matches if pattern.groups else pattern.findall, progress):
        sizes.append(len(found))
        waiting += found
        if len(waiting) > _MATCHED_AT_ONCE:
            batches.append(strings(waiting))
            waiting = []
    ids, spellings = number(pa.concat_arrays([*batches, strings(waiting)]))
    return Stream(ids, offsets_from(np.array(sizes))), spellings
