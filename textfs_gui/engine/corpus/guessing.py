"""Which column holds the texts, and which the labels."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.corpus.limits import MAX_CLASSES
from textfs_gui.engine.corpus.names import Role, is_split, is_target, plain_role, role

_SAMPLE_ROWS = 1_000
_CELL_START = 120

NUMBER = r"[-+−]?[$€£]?\d[\d.,]*(?:e[-+]?\d+)?%?"
DATE = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ t].{0,25})?|.{0,22}\d\d?:\d\d(?::\d\d)?[^a-z]*(?:[a-z]{1,4}[^a-z]*)?"
)
# Addresses, paths and identifiers: one run of ASCII, with a digit or a mark that words do not have.
_CODE = r"[!-~]*[\d/@_\\][!-~]*"
_MISSING = {"", "na", "n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class _Profile:
    """A column's sampled cells, cut short and in lower case. Shares are of the filled cells."""

    name: str
    cells: list[str]
    counts: Counter[str]
    length: float
    words: float
    dates: float

    @property
    def filled(self) -> float:
        return self.counts.total() / max(len(self.cells), 1)

    @property
    def variety(self) -> float:
        return len(self.counts) / max(self.counts.total(), 1)


def sample_rows(table: pa.Table) -> pa.Table:
    """Rows from all over a table, since files are often sorted by class. A fixed stride would miss cycles."""
    if table.num_rows <= _SAMPLE_ROWS:
        return table
    places = np.sort(np.random.default_rng(0).choice(table.num_rows, _SAMPLE_ROWS, replace=False))
    # Taking from a whole table would first copy its chunks into one.
    parts, start = [], 0
    for batch in table.to_batches():
        low, high = np.searchsorted(places, [start, start + batch.num_rows])
        parts.append(batch.take(places[low:high] - start))
        start += batch.num_rows
    return pa.Table.from_batches(parts)


def cell_starts(column: pa.ChunkedArray) -> list[str]:
    starts = pc.utf8_slice_codeunits(column, 0, _CELL_START).to_pylist()
    return [cell.strip() for cell in starts]


def share_matching(counts: Counter[str], pattern: str) -> float:
    """The share of the counted cells that match as a whole."""
    matches = re.compile(pattern).fullmatch
    return sum(count for cell, count in counts.items() if matches(cell)) / max(counts.total(), 1)


def _profile(name: str, column: pa.ChunkedArray) -> _Profile:
    cells = [cell.lower() for cell in cell_starts(column)]
    counts = Counter(filter(None, cells))
    length = (pc.sum(pc.binary_length(column)).as_py() or 0) / max(counts.total(), 1)
    some = Counter(dict(islice(counts.items(), 0, None, len(counts) // 200 + 1)))
    words = 1 - share_matching(some, rf"{NUMBER}|{DATE}|{_CODE}|[\W\d]+")
    return _Profile(name, cells, counts, length, words, share_matching(some, DATE))


def _text_score(column: _Profile) -> float:
    weight = {Role.TEXT: 3.0, Role.HEADING: 1.0, None: 1.0}.get(role(column.name), 0.2)
    if named_text := plain_role(column.name) is Role.TEXT:
        weight *= 2
    most_variety = 0.5 if plain_role(column.name) is Role.LABEL else 0.1
    is_named = role(column.name) in (Role.LABEL, Role.CATEGORY)
    is_label = is_named and column.variety < most_variety and column.length < 30
    if is_label or not column.counts or not (column.words or named_text):
        return 0.0
    return float(weight * max(column.words, 0.1) * column.filled * column.length**0.75 * column.variety**0.5)


def _label_rank(column: _Profile) -> int | None:
    """0: named as the label. 1: named like one. 2: looks like one. 3: might be. 4: has one value."""
    named = role(column.name)
    if plain_role(column.name) is Role.LABEL and set(column.counts) - _MISSING:
        return 0
    if not column.counts or column.dates > 0.5 or column.length > _CELL_START:
        return None
    is_named = named in (Role.LABEL, Role.CATEGORY)
    too_few_to_tell = column.counts.total() <= 6 and named is not Role.OTHER
    repeats = column.variety <= (0.9 if is_named else 0.6) or too_few_to_tell
    if not repeats or len(column.counts) > MAX_CLASSES:
        return None
    if len(column.counts) == 1:
        return None if named is Role.OTHER else 4
    fractions = sum(bool(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", value)) for value in column.counts)
    if column.filled < 0.5 or fractions > 10 or all(map(is_split, column.counts)):
        return 3
    if is_named:
        return 1
    many_numbers = len(column.counts) > 20 and not column.words
    return 3 if named is not None or many_numbers or len(column.counts) > 200 else 2


def _same_classes(one: _Profile, other: _Profile) -> bool:
    """Whether two columns group the rows alike, as a code and its name do."""
    return len(set(zip(one.cells, other.cells, strict=True))) == len(set(one.cells)) == len(set(other.cells))


def _label_choices(columns: list[_Profile]) -> tuple[str, ...]:
    ranked = [(rank, column) for column in columns if (rank := _label_rank(column)) is not None]
    ranked.sort(key=lambda pair: (pair[0], -round(pair[1].filled, 1), len(pair[1].counts), -pair[1].words))
    if not ranked:
        return ()
    # A name like "category" is a hint, but does not rule out a column that looks as good.
    # Nor does "target" rule out such a name: in stance data it is the subject, and the label is beside it.
    only_target = all(is_target(column.name) for rank, column in ranked if rank == 0)
    worst = {0: 1 if only_target else 0, 1: 2}.get(ranked[0][0], ranked[0][0])
    choices: list[_Profile] = []
    for rank, column in ranked:
        if rank <= worst and not any(_same_classes(column, chosen) for chosen in choices[:10]):
            choices.append(column)
    if (ranked[0][0], worst) == (0, 1):
        choices.sort(key=lambda column: len(column.counts))
    return tuple(column.name for column in choices)


def guess_columns(table: pa.Table, text: tuple[str, ...] = ()) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the text column (unless given) and the columns that could be the label, best first."""
    sample = sample_rows(table)
    columns = [_profile(name, sample[name]) for name in sample.column_names]
    best = max(columns, key=_text_score, default=None)
    if not text and best is not None and _text_score(best) > 0:
        text = (best.name,)
    return text, _label_choices([column for column in columns if column.name not in text])
