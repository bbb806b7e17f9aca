"""How wide a table's columns are. Qt's own ways read a thousand rows, or squeeze a column to nothing."""

import math
from collections.abc import Sequence

import pyarrow as pa
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QTableView

from textfs_gui.ui.tables.model import Column

_MEASURED_ROWS = 24
_WIDEST = 220
# Any wider, and a term would stand far from its numbers.
_STRETCHED_CHARACTERS = 40


class ColumnWidths(QObject):
    """Spare width goes first to the columns that stretch, then to all alike. Too little, and it scrolls."""

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view
        self._least: list[int] = []
        # The widest that each column that stretches has a use for, by section.
        self._most: dict[int, float] = {}
        self._room, self._sharing = 0, False
        view.horizontalHeader().geometriesChanged.connect(self._share)
        view.horizontalHeader().sectionResized.connect(self._note_drag)

    def fit(self, table: pa.Table, columns: Sequence[Column]) -> None:
        """From the first rows and the last."""
        metrics = self._view.fontMetrics()
        letter = metrics.averageCharWidth()
        records = table.slice(0, _MEASURED_ROWS).to_pylist() + table.slice(max(len(table) - 1, 0)).to_pylist()
        self._least, self._most, self._room = [], {}, 0
        for section, column in enumerate(columns):
            texts = [column.text(record[column.name])[:60] for record in records]
            extra = 38 if column.classes else 30 if column.remark else 22
            cells = max((metrics.horizontalAdvance(text) + extra for text in texts), default=0)
            least = max(metrics.horizontalAdvance(column.title) + 24, column.characters * letter)
            self._least.append(min(least if column.stretch else max(cells, least), _WIDEST))
            if column.stretch:
                enough = _STRETCHED_CHARACTERS * letter
                self._most[section] = math.inf if cells > enough else enough
        self._share()

    def _note_drag(self, section: int, _before: int, width: int) -> None:
        if not self._sharing and section < len(self._least) and self._view.horizontalHeader().underMouse():
            self._least[section] = width
            self._most.pop(section, None)

    def _share(self) -> None:
        room, widths = self._view.viewport().width(), list(self._least)
        if room == self._room or self._sharing:
            return
        self._room, self._sharing = room, True
        spare = max(room - sum(widths), 0)
        for section, most in self._most.items():
            widths[section] += int(min(max(most - widths[section], 0), spare // len(self._most)))
        each, odd = divmod(max(room - sum(widths), 0), len(widths)) if self._most else (0, 0)
        for section, width in enumerate(widths):
            self._view.setColumnWidth(section, width + each + (section < odd))
        self._sharing = False
