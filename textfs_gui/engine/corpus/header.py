"""Finding the row that names a grid's columns, below any title."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Bools, Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.cells import distinct_names, is_blank, keep_rows, skipped_rows
from textfs_gui.engine.corpus.guessing import DATE, NUMBER, cell_starts, sample_rows, share_matching
from textfs_gui.engine.corpus.names import names_columns, role
from textfs_gui.engine.corpus.source import Layout, Reading

TOP_ROWS = 30


@dataclass(frozen=True)
class _Habit:
    """What a column's cells are usually like: numbers or dates, a few recurring values, or free text."""

    pattern: str | None
    recurring: frozenset[str]

    def fits(self, cell: str) -> bool | None:
        """None where there is no telling."""
        if not cell or not (self.pattern or self.recurring):
            return None
        return bool(re.fullmatch(self.pattern, cell)) if self.pattern else cell in self.recurring


def _habit(sampled: pa.ChunkedArray, top: pa.ChunkedArray) -> _Habit:
    cells = cell_starts(sampled)
    if share_matching(cells[len(cells) // 2 :], f"{NUMBER}|{DATE}") >= 0.9:
        return _Habit(f"{NUMBER}|{DATE}", frozenset())
    counts = Counter(filter(None, cells.to_pylist()))
    if len(counts) > 0.5 * counts.total() + 1:
        return _Habit(None, frozenset())
    counts |= Counter(cell_starts(top).to_pylist())
    return _Habit(None, frozenset(value for value, count in counts.items() if count > 1))


def _is_sentence(cell: str) -> bool:
    """Column names are short, but for a survey's questions."""
    wide = sum(character >= "\u2e80" for character in cell[:100])  # scripts that leave out spaces
    return (len(cell.split()) > 4 or len(cell) > 60 or wide > 8) and not cell.rstrip().endswith(("?", ":"))


def _find_header(grid: pa.Table) -> int | None:
    """The header's place in a grid without blank rows."""
    top, sample = grid.slice(0, TOP_ROWS), sample_rows(grid)
    written = list(
        zip(*(pc.utf8_slice_codeunits(cells, 0, 300).to_pylist() for cells in top.columns), strict=True)
    )
    folded = list(zip(*(cell_starts(cells).to_pylist() for cells in top.columns), strict=True))
    habits = [_habit(sample[index], top[index]) for index in range(grid.num_columns)]
    usual_fill = float(np.median(np.sum([~is_blank(cells) for cells in sample.columns], axis=0)))
    best: tuple[bool, bool, bool, int] | None = None
    for place, (row, cells) in enumerate(zip(written, folded, strict=True)):
        filled = [cell for cell in row if cell.strip()]
        if len(filled) > 1 and filled == [str(number) for number in range(len(filled))]:
            return place  # what pandas writes for unnamed columns
        fits = [
            fit for habit, cell in zip(habits, cells, strict=True) if (fit := habit.fits(cell)) is not None
        ]
        named = names_columns(filled)
        sentence = any(map(_is_sentence, filled))
        if fits and sum(fits) * 2 > len(fits) and not (named and all(map(role, filled))):
            if best is not None or len(filled) >= usual_fill:
                break  # the data has begun
            continue
        if fits:
            plausible = named or not sentence or len(fits) > 1
        else:
            terse = place == 0 and all(len(cell.split()) == 1 and not _is_sentence(cell) for cell in filled)
            wordy = median(max(len(cell.split()) for cell in other) for other in written) > 2
            plausible = named or (terse and wordy)
        # A lone cell over several columns is a title, unless it stands beside an unnamed index.
        wide = len(filled) >= min(2, usual_fill) or (named and not row[0] and usual_fill <= 2)
        if plausible and wide:
            rank = (len(filled) * 2 > usual_fill, named, len(filled) + 1 >= usual_fill, place)
            if (
                best is None
                or rank[:3] > best[:3]
                or (rank[:3] == best[:3] and not _complete(written[best[3]]))
            ):
                best = rank
        if len(filled) >= usual_fill and sentence and not plausible and best is not None and best[1]:
            break
    return None if best is None else best[3]


def _complete(row: tuple[str, ...]) -> bool:
    """Whether a header leaves no doubt, so that a similar row below it is data."""
    return names_columns(list(row)) and not any(cell.rstrip().endswith(":") for cell in row)


def _all_columns(grid: pa.Table, tests: Iterable[Bools]) -> Bools:
    """The rows that pass a test in every column. Later columns are only tested while some row still does."""
    passing = np.ones(grid.num_rows, dtype=bool)
    for passed in tests:
        passing &= passed
        if not passing.any():
            break
    return passing


def table_from_grid(name: str, grid: pa.Table, rows: Ints, layout: Layout, header_row: int | None) -> Reading:
    """Name the columns, and drop the title, blank rows and columns that have neither a name nor content."""
    grid, rows = keep_rows(grid, rows, ~_all_columns(grid, map(is_blank, grid.columns)))
    if header_row is None:
        place = _find_header(grid) if grid.num_rows else None
        header_row = 0 if place is None else int(rows[place])
    elif header_row and header_row not in rows:
        raise TextFSError(f"Row {header_row} of {name} is empty or missing. Choose another header row.")
    header, skipped = [""] * grid.num_columns, skipped_rows()
    if header_row:
        header = [cells[int(np.searchsorted(rows, header_row))].as_py() for cells in grid.columns]
        grid, rows = keep_rows(grid, rows, rows > header_row)
        again = _all_columns(
            grid, (np.array(pc.equal(grid[index], cell), bool) for index, cell in enumerate(header))
        )
        skipped = skipped_rows(rows[again], "repeats the header")
        grid, rows = keep_rows(grid, rows, ~again)
    used = [index for index, cell in enumerate(header) if cell.strip() or not is_blank(grid[index]).all()]
    table = grid.rename_columns(distinct_names(header)).select(used)
    return Reading(replace(layout, header_row=header_row), table, rows, skipped)
