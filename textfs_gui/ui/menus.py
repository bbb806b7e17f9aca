"""The menus and their shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from textfs_gui.ui import preferences, theme
from textfs_gui.ui.dialogs import inform
from textfs_gui.ui.results.choices import EXPORTS
from textfs_gui.ui.tabs.ensemble.predict import Prediction
from textfs_gui.ui.tabs.table import PINS
from textfs_gui.ui.wording import literal

if TYPE_CHECKING:
    from textfs_gui.ui.window import MainWindow

Key = QKeySequence.StandardKey

_SCORES_HELP = """\
Held-out score: measured on documents that were set aside before anything was chosen. It is the number to \
report, and it appears when you keep or save a list. If two results' 95% intervals overlap widely, the data \
cannot tell them apart.

Cross-validated score: measured on training documents, with a filter's terms ranked afresh in each fold. Use \
it to place the cut.

Search score: what a search maximised. It is optimistic, because the search has seen those documents. \
“Unseen” is fairer: the search was repeated on part of the training documents and scored on the rest.

“All terms” is the held-out score of the whole vocabulary; “largest class” is that of always guessing the \
commonest class."""


def apply_chosen_theme() -> None:
    chosen = preferences.store().value("theme", "System")
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme.apply(theme.DARK if chosen == "Dark" or (chosen == "System" and system_is_dark) else theme.LIGHT)


class Menus(QObject):
    """A command goes to the first that knows it: the part with the focus, the current tab, then the docks."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._commands: dict[QAction, str] = {}
        bar = window.menuBar()
        self._fill_file(self._menu(bar.addMenu("&File")))
        self._fill_edit(self._menu(bar.addMenu("&Edit")))
        self._fill_result(self._menu(bar.addMenu("&Result")))
        self._fill_view(bar.addMenu("&View"))
        menu = bar.addMenu("&Help")
        self._add(
            menu, "Reading the &scores", lambda: inform(window, "Reading the scores", _SCORES_HELP), "F1"
        )
        self._add(menu, "&About TextFS", self._about)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def _fill_file(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&Open…", window.ask_to_open, "Ctrl+O")
        self._add(menu, "Open &folder…", window.ask_to_open_folder, "Ctrl+Shift+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self._add(menu, "&Try the sample", window.open_sample)
        menu.addSeparator()
        self._command(menu, "&Save project", "save_project", "Ctrl+S")
        self._command(menu, "Save project &as…", "save_project_as", "Ctrl+Shift+S")
        menu.addSeparator()
        self._command(menu, "&Import a word list…", "import", "Ctrl+I")
        self._command(menu, "Save &vocabulary…", "save", "Ctrl+L")
        self._command(menu, "&Export table…", "export", "Ctrl+E")
        self._add(
            menu,
            "&Predict with a saved ensemble…",
            Prediction(window, window.session, window.problem.say).with_saved,
        )
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        self._command(menu, "&Undo", "undo", Key.Undo)
        self._command(menu, "Re&do", "redo", Key.Redo)
        menu.aboutToShow.connect(self._name_steps)
        menu.addSeparator()
        self._command(menu, "&Pin or unpin", "pin", "Ctrl+P")
        self._command(menu, "&Ban or unban", "ban", "Ctrl+B")
        menu.addSeparator()
        self._command(menu, "&Run", "run", "Ctrl+R")
        self._add(menu, "S&top", self._window.run_bar.stop, "Esc")
        self._command(menu, "&Keep in Results", "keep", "Ctrl+K")
        menu.addSeparator()
        self._command(menu, "&Copy terms", "copy", Key.Copy)
        self._command(menu, "Select &all", "select_all", Key.SelectAll)
        self._command(menu, "&Find", "find", Key.Find)

    def _name_steps(self) -> None:
        pinning = self._window.session.pinning
        for name, steps in (("Undo", pinning.done), ("Redo", pinning.undone)):
            self.actions[name].setText(literal(f"{name} {steps[-1][0]}") if steps else name)

    def _fill_result(self, menu: QMenu) -> None:
        self._command(menu, "&Details", "details", "Ctrl+D")
        self._command(menu, "&Compare", "compare", "Ctrl+M")
        self._command(menu, "Re&fit on all documents", "refit")
        menu.addSeparator()
        for name, (text, _) in EXPORTS.items():
            self._command(menu, text, name)
        menu.addSeparator()
        self._command(menu, "Re&move", "remove")

    def _fill_view(self, menu: QMenu) -> None:
        window = self._window
        for index, title in enumerate(window.pages):
            self._add(menu, title, partial(window.tabs.setCurrentIndex, index), f"Ctrl+{index + 1}")
        self._add(menu, PINS, partial(window.show_tab, PINS))
        menu.addSeparator()
        for dock, keys in ((window.dock, "Ctrl+0"), (window.context_dock, "Ctrl+9")):
            dock.toggleViewAction().setShortcut(keys)
            menu.addAction(dock.toggleViewAction())
        themes, group = menu.addMenu("&Theme"), QActionGroup(self)
        for name in ("System", "Light", "Dark"):
            action = self._add(themes, name, partial(self._choose_theme, name))
            action.setCheckable(True)
            action.setChecked(name == preferences.store().value("theme", "System"))
            group.addAction(action)

    def _menu(self, menu: QMenu) -> QMenu:
        """Commands are greyed only while their menu is open, so a shortcut is never found disabled."""
        menu.aboutToShow.connect(lambda: self._enable(only_possible=True))
        menu.aboutToHide.connect(lambda: self._enable(only_possible=False))
        return menu

    def _enable(self, *, only_possible: bool) -> None:
        for action, name in self._commands.items():
            action.setEnabled(not only_possible or self._handler(name) is not None)

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], keys: str | Key = "") -> QAction:
        action = self.actions[text.replace("&", "")] = QAction(text, self)
        action.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(keys)])
        action.triggered.connect(lambda: act())
        menu.addAction(action)
        return action

    def _command(self, menu: QMenu, text: str, name: str, keys: str | Key = "") -> None:
        self._commands[self._add(menu, text, lambda: (self._handler(name) or bool)(), keys)] = name

    def _handler(self, name: str) -> Callable[[], object] | None:
        window = self._window
        focus: QWidget | None = window.focusWidget()
        pages: list[Any] = [window.tabs.currentWidget(), window.results, window.context]
        pages.sort(key=lambda page: focus is None or not page.isAncestorOf(focus))
        known = [page.body.commands() for page in pages if page.body is not None and page.body.isVisible()]
        return next(filter(None, (commands.get(name) for commands in (*known, window.commands()))), None)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in preferences.recent_files():
            action = self.recent.addAction(literal(f"{path.name}  –  {path.parent}"))
            action.triggered.connect(lambda _=False, path=path: self._window.open(path))
        if self.recent.isEmpty():
            self.recent.addAction("No files yet").setEnabled(False)

    def _choose_theme(self, name: str) -> None:
        preferences.store().setValue("theme", name)
        apply_chosen_theme()

    def _follow_system(self) -> None:
        apply_chosen_theme()

    def _about(self) -> None:
        text = f"TextFS {version('textfs-gui')}\n\nChooses vocabularies for text classification, offline."
        inform(self._window, "About TextFS", text)
