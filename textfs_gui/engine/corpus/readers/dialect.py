"""Which separator makes a table of a text, and how wide that table is."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from textfs_gui.engine.corpus.header import TOP_ROWS
from textfs_gui.engine.corpus.names import Role, names_columns, plain_role

# Stands for a separator that the parser cannot take, or for none at all.
UNIT_SEPARATOR = "\x1f"

# On a tie, those that are rare in running text win.
_COMMON = "\t|;,"
_RARE = "@~^:\x01"
_SAMPLE_ROWS = 300

csv.field_size_limit(2**31 - 1)


def split_rows(text: str, separator: str, quote: str | None) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(
        lines, delimiter=separator, quotechar=quote, quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    )


def top_rows(data: bytes, separator: str, quote: str | None = '"') -> list[list[str]]:
    """The first whole rows, blank ones too. Long documents call for a longer look."""
    for size in (1 << 16, 1 << 19, 1 << 22):
        rows = list(
            islice(split_rows(data[:size].decode(errors="ignore"), separator, quote), _SAMPLE_ROWS + 1)
        )
        if size >= len(data):
            return rows
        if len(rows) > TOP_ROWS:
            break
    return rows[:-1] or rows


def _named_header(rows: list[list[str]]) -> list[str] | None:
    return next((row for row in rows[:TOP_ROWS] if len(row) > 1 and names_columns(row)), None)


def _fitness(rows: list[list[str]], separator: str) -> float:
    """How much like a table the rows are; 0 if the separator is only punctuation."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    title = next((place for place, row in enumerate(rows[:TOP_ROWS]) if len(row) > 1), 0)
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0.0
    body = len(rows) - min(title, len(split))
    covered = len(split) / body
    regular = Counter(map(len, split)).most_common(1)[0][1] / body
    if names_columns(split[0]) and any(map(plain_role, split[0])) and covered > 0.3:
        return 2 + covered + regular
    columns = (*zip(*split, strict=False), [row[-1] for row in split])
    labelled = any(len(set(cells)) <= 0.5 * len(split) + 1 for cells in columns)
    if separator in _RARE:
        return 0.5 * regular if labelled and regular > 0.95 else 0.0
    prose = sum(all(cell[:1] in (" ", "") for cell in row[1:]) for row in split) > 0.7 * len(split)
    if separator in ",;" and prose and not (labelled and covered > 0.9):
        return 0.0
    return covered + regular if regular >= 0.6 or covered >= 0.9 else 0.0


def find_separator(data: bytes) -> str:
    has_lone_name = plain_role(data[:80].decode(errors="ignore").splitlines()[0].strip('"')) is Role.TEXT
    if has_lone_name and not any(_named_header(top_rows(data, separator)[:4]) for separator in _COMMON):
        return UNIT_SEPARATOR
    for separators in (_COMMON, _RARE):
        fitness = {separator: _fitness(top_rows(data, separator), separator) for separator in separators}
        if any(fitness.values()):
            return max(fitness, key=fitness.__getitem__)
    return UNIT_SEPARATOR


def table_width(rows: list[list[str]], header_row: int | None) -> int:
    """The number of columns, though some rows may be short and others have separators in their text."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 1
    usual, count = widths.most_common(1)[0]
    header = rows[header_row - 1] if header_row and header_row <= len(rows) else _named_header(rows)
    if count >= 0.9 * widths.total():
        return max(usual, len(header or ()))
    if header:
        return len(header)
    return min(width for width, count in widths.items() if count >= 0.02 * widths.total() or width == usual)
