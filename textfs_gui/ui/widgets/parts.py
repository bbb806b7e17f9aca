"""Small widgets and layouts. No label made here reads its text as HTML."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QWidget,
)

from textfs_gui.ui import theme
from textfs_gui.ui.wording import tooltip

GAP = 8
STRETCH = None

Part = QWidget | QLayout | None
# The caption and action of a button.
Remedy = tuple[str, Callable[[], object]]
# What a part of the window can do just now, by the names that the menus use.
Commands = dict[str, Callable[[], object]]


def label(text: str = "", role: str = "", *, wrap: bool = False, tip: str = "") -> QLabel:
    """`role` is one of the style sheet's: muted, heading, figure or title."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    widget.setToolTip(tooltip(tip))
    if wrap:
        # A long unbroken word, such as a file's path, must not widen the window.
        widget.setMinimumWidth(1)
    return widget


def button(text: str, action: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: action())
    return widget


def fill(bar: QProgressBar, value: int) -> None:
    """`setValue` alone paints at once, and with the bar all else in the window that is waiting to be."""
    if value != bar.value():
        bar.setUpdatesEnabled(False)
        bar.setValue(value)
        bar.setUpdatesEnabled(True)


class IconButton(QToolButton):
    """A small button drawn in the theme's ink, from lines on a grid of 20 by 20."""

    EXPORT = (10, 4, 10, 12), (10, 12, 7, 9), (10, 12, 13, 9), (5, 15.5, 15, 15.5)
    CLOSE = (7, 7, 13, 13), (7, 13, 13, 7)

    def __init__(self, lines: Sequence[Sequence[float]], name: str, action: Callable[[], object]) -> None:
        super().__init__(autoRaise=True)
        self._lines = [QLineF(*line) for line in lines]
        self.setFixedSize(20, 20)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: action())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.current().muted), 1.4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLines(self._lines)


def inner_tabs(*pages: tuple[QWidget, str, str]) -> QTabWidget:
    """Each page comes with its title and tooltip."""
    tabs = QTabWidget()
    tabs.setProperty("role", "inner")
    for page, title, tip in pages:
        tabs.setTabToolTip(tabs.addTab(page, title), tooltip(tip))
    return tabs


def _box(
    direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int, gap: int, grow: Part
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout


def row(*parts: Part, margin: int = 0, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, gap, grow)


def column(*parts: Part, margin: int = 0, gap: int = GAP, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, gap, grow)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class Notice(QFrame):
    """An inline "error" or "warning", to be placed beside its cause. Hidden while it has nothing to say."""

    def __init__(self, role: str = "error", *, narrow: bool = False) -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._line = (column if narrow else row)(self._text, margin=GAP, grow=self._text)
        self._buttons: list[QPushButton] = []
        self.setLayout(self._line)
        self.hide()

    @property
    def text(self) -> str:
        return self._text.text()

    def say(self, text: str, *remedies: Remedy) -> None:
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = [button(caption, action) for caption, action in remedies]
        for new in self._buttons:
            self._line.addWidget(new)
        self._text.setText(text)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.say("")


class Figure(QWidget):
    """A number above its caption."""

    def __init__(self, caption: str, tip: str) -> None:
        super().__init__()
        self.value = label("–", "figure")
        self.setToolTip(tooltip(tip))
        self.setLayout(column(self.value, label(caption, "muted"), gap=0))
