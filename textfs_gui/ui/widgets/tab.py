"""The skeleton of a tab: settings on the left; charts, a table and a footer on the right."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QWidget

from textfs_gui.ui import preferences
from textfs_gui.ui.session import Session
from textfs_gui.ui.widgets.parts import GAP, STRETCH, Commands, Part, column, label, panel, row

_SIDE_CHARACTERS = 44


def section(title: str, *parts: Part, link: Part = STRETCH) -> QWidget:
    """`link` stands at the right of the heading."""
    return panel(column(row(label(title, "heading"), STRETCH, link), *parts, gap=6))


class Tab(QWidget):
    """A subclass builds its parts, calls `arrange`, and overrides what it has a use for."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._behind = True
        session.dataset_changed.connect(self._dataset_changed)

    def arrange(
        self,
        *,
        settings: list[Part],
        actions: list[Part],
        header: list[Part],
        charts: QWidget,
        table: QWidget,
        footer: list[Part],
        charts_percent: int = 55,
    ) -> None:
        """`settings` scroll if they must; `actions` stay in view under them."""
        self.side = QScrollArea(widgetResizable=True)
        self.side.setFrameShape(QFrame.Shape.NoFrame)
        self.side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        content, pinned = QFrame(), column(self.side, gap=0, grow=self.side)
        side = panel(pinned, "side")
        self.side.setWidget(content)
        side.setFixedWidth(_SIDE_CHARACTERS * self.fontMetrics().horizontalAdvance("x") + 30)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        main = column(margin=10)
        # The parts come last: a widget is styled afresh whenever one of its ancestors gets a parent.
        self.setLayout(row(side, main, gap=0, grow=main))
        content.setLayout(column(*settings, STRETCH, margin=12, gap=14))
        pinned.addLayout(column(*actions, margin=12 if actions else 0))
        main.addLayout(column(*header))
        main.addWidget(splitter, 1)
        splitter.addWidget(charts)
        splitter.addWidget(table)
        main.addLayout(column(*footer))
        splitter.setSizes([100 * charts_percent, 100 * (100 - charts_percent)])
        key = f"splitters/{type(self).__name__}"
        if isinstance(saved := preferences.store().value(key), QByteArray):
            splitter.restoreState(saved)
        splitter.splitterMoved.connect(lambda: preferences.store().setValue(key, splitter.saveState()))

    def follow_dataset(self) -> None:
        """Catch up with the session's dataset. Called only while the tab is in view."""

    def leave_dataset(self) -> None:
        """The dataset has changed: drop at once whatever must not outlive it."""

    def commands(self) -> Commands:
        raise NotImplementedError

    def _dataset_changed(self) -> None:
        self.leave_dataset()
        self._behind = not self.isVisible()
        if not self._behind:
            self.follow_dataset()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._behind and self.session.dataset is not None:
            self._behind = False
            self.follow_dataset()
