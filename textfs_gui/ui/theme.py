"""The light and dark looks, and the colours of classes."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    stripe: str
    line: str
    text: str
    muted: str
    left_out: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    rival: str
    third: str
    error: str
    error_ground: str
    warning: str
    warning_ground: str
    mark: str


LIGHT = Theme(
    window="#f3f4f6",
    card="#ffffff",
    stripe="#f8f9fb",
    line="#d9dde3",
    text="#1c2430",
    muted="#5b6573",
    left_out="#7d8694",
    faint="#b4bcc8",
    accent="#0b6bb8",
    on_accent="#ffffff",
    selection="#d5e8f9",
    rival="#c75b00",
    third="#00805e",
    error="#a3231b",
    error_ground="#fdeceb",
    warning="#7a5200",
    warning_ground="#fdf4dc",
    mark="#ffe58f",
)
DARK = Theme(
    window="#1b1e23",
    card="#24282f",
    stripe="#282d35",
    line="#3b424d",
    text="#e6e9ee",
    muted="#a0a9b6",
    left_out="#858f9d",
    faint="#5d6775",
    accent="#5cb0f0",
    on_accent="#0d1b27",
    selection="#27496a",
    rival="#f0a43c",
    third="#3fc9a0",
    error="#ffaaa3",
    error_ground="#452726",
    warning="#f2cd7a",
    warning_ground="#3e3420",
    mark="#6b5510",
)

# Okabe and Ito's colours, then Paul Tol's: told apart with any common colour blindness, on either ground.
_CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#ddcc77", "#aa4499", "#44aa99", "#999933", "#cc6677", "#8a8f98"),
)

_STYLE = Template("""
QToolTip { color: $text; background: $card; border: 1px solid $faint; padding: 4px; }
QMenuBar, QStatusBar { background: $card; }
QStatusBar { border-top: 1px solid $line; }
QStatusBar::item { border: none; }
QMainWindow::separator { background: $line; width: 1px; height: 1px; }
QSplitter::handle { background: transparent; }
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { color: $muted; padding: 8px 20px; border: none; border-bottom: 3px solid transparent; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTabBar::tab:selected:focus { background: $selection; }
QTabWidget[role="inner"]::pane { border: none; }
QTabWidget[role="inner"] QTabBar::tab { padding: 3px 10px; margin-bottom: 6px; border-bottom-width: 2px; }
QFrame[role="card"] { background: $card; border: 1px solid $line; border-radius: 6px; }
QFrame[role="card"]:focus { border-color: $accent; }
QFrame[role="side"] { border: none; border-right: 1px solid $line; }
QFrame[role="error"] { background: $error_ground; border-radius: 6px; }
QFrame[role="error"] QLabel { color: $error; }
QFrame[role="warning"] { background: $warning_ground; border-radius: 6px; }
QFrame[role="warning"] QLabel { color: $warning; }
QLabel[role="muted"] { color: $muted; }
QLabel[role="heading"] { font-weight: 600; }
QLabel[role="figure"] { font-size: ${figure_size}pt; font-weight: 600; }
QLabel[role="title"] { font-size: ${title_size}pt; font-weight: 600; }
QPushButton {
    background: $card; border: 1px solid $faint; border-radius: 5px; padding: 5px 12px; outline: 0;
}
QPushButton:hover, QPushButton:pressed { background: $selection; }
QPushButton:focus { border: 2px solid $accent; padding: 4px 11px; }
QPushButton[role="primary"] {
    color: $on_accent; background: $accent; border-color: $accent; font-weight: 600;
}
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus { border-color: $text; }
QPushButton:disabled { color: $faint; background: $window; border-color: $line; }
QPushButton[role="link"] {
    color: $accent; background: transparent; border: 1px solid transparent; padding: 2px 0;
}
QPushButton[role="link"]:hover { text-decoration: underline; }
QPushButton[role="link"]:focus { border: 1px dotted $accent; }
QPushButton[role="link"]:disabled { color: $faint; }
QPushButton::menu-indicator { image: none; width: 0; }
QToolButton { background: transparent; border: 1px solid transparent; border-radius: 4px; }
QToolButton:hover, QToolButton:checked { background: $selection; }
QToolButton:focus { border-color: $accent; }
QListWidget, QTextBrowser { background: $card; border: none; }
QLineEdit[role="find"] { background: $card; border: 1px solid $faint; border-radius: 4px; padding: 2px 4px; }
QLineEdit[role="find"]:focus, QCheckBox::indicator:unchecked:focus { border-color: $accent; }
QCheckBox::indicator:unchecked { background: $card; border: 1px solid $left_out; border-radius: 2px; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QProgressBar[role="muted"]::chunk { background: $left_out; }
QTableView { border: none; selection-background-color: $selection; selection-color: $text; }
QTableView::item { padding: 0 4px; }
QTableView::item:selected { color: $text; background: $selection; }
QAbstractScrollArea::corner { background: transparent; border: none; }
QHeaderView { background: $card; }
QHeaderView::section {
    color: $muted; background: $card; border: none; border-bottom: 1px solid $line; padding: 3px 7px;
}
QScrollBar { background: transparent; border: none; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: $faint; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
""")


def current() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def class_colour(index: int) -> QColor:
    """A class's colour in every chart and table. Past the twelfth they come round lighter, then darker."""
    turn, place = divmod(index, len(_CLASS_COLOURS))
    return QColor(_CLASS_COLOURS[place]).lighter((100, 120, 72)[turn % 3])


def apply(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    for colour, parts in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.card, (role.Base, role.ToolTipBase)),
        (theme.stripe, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for part in parts:
            palette.setColor(part, QColor(colour))
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.faint))
    points = application.font().pointSizeF()
    style = _STYLE.substitute(asdict(theme), figure_size=round(points * 1.4), title_size=round(points * 2))
    if application.styleSheet() != style:
        application.setPalette(palette)
        application.setStyleSheet(style)
