"""The main window: the tabs, the Results dock and the run bar, around one session."""

import sys
import traceback
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QDockWidget, QLabel, QMainWindow, QTabWidget, QWidget

from textfs_gui.ui import preferences
from textfs_gui.ui.dialogs import CrashDialog, ask_file_to_open, ask_folder, confirm
from textfs_gui.ui.menus import Menus, apply_chosen_theme
from textfs_gui.ui.session import Session
from textfs_gui.ui.startup import resource, warm_up
from textfs_gui.ui.state import Attempt
from textfs_gui.ui.tabs.table import TABS, TabEntry
from textfs_gui.ui.widgets.page import EmptyState, Page
from textfs_gui.ui.widgets.parts import STRETCH, Notice, Part, button, column, label, panel, row
from textfs_gui.ui.widgets.run_bar import RunBar
from textfs_gui.ui.wording import counted, literal, shortened

_RECENT_ON_WELCOME = 4
_BUILD_GAP_MS = 250
_FIRST_SIZE = QSize(1440, 860)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        apply_chosen_theme()
        self.session = Session(self)
        self._discarding = False
        self.problem = Notice()
        self.tabs = QTabWidget()
        self.pages = {entry.title: self._add_page(entry) for entry in TABS}
        self.setCentralWidget(panel(column(self.problem, self.tabs, gap=0)))
        self.results = self._make_results()
        self.dock = self._make_dock()
        self.run_bar = RunBar(self.session.jobs)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.run_bar, 1)
        self.menus = Menus(self)
        self.setAcceptDrops(True)

        self.session.shown_changed.connect(self._refresh)
        self.session.results_changed.connect(self.results.refresh)
        self.session.result_chosen.connect(self.dock.show)
        self.session.file_opened.connect(self._opened)
        self.session.file_refused.connect(self._refused)
        self.session.said.connect(self.run_bar.say)
        self.session.tab_wanted.connect(lambda title: self.tabs.setCurrentWidget(self.pages[title]))
        self.session.jobs.crashed.connect(self.report_crash)
        self._refresh()
        self.resize(self.screen().availableSize().boundedTo(_FIRST_SIZE))
        self.resizeDocks([self.dock], [280], Qt.Orientation.Horizontal)
        for key, restore in (("geometry", self.restoreGeometry), ("docks", self.restoreState)):
            if isinstance(saved := preferences.store().value(key), QByteArray):
                restore(saved)

    def _add_page(self, entry: TabEntry) -> Page:
        session, first = self.session, entry is TABS[0]
        below: list[Part] = [
            row(
                STRETCH,
                button(
                    "Open a file…", self.ask_to_open, "Choose a file of labelled texts. (Ctrl+O)", "primary"
                ),
                button(
                    "Open a folder…", self.ask_to_open_folder, "Choose a folder with a subfolder a class."
                ),
                button("Try the sample", self.open_sample, "Synthetic, model-labelled support messages."),
                STRETCH,
            )
        ]
        if first and (recent := preferences.recent_files()[:_RECENT_ON_WELCOME]):
            links = [self._recent_link(path) for path in recent]
            below.append(row(STRETCH, label("Recent:", "muted"), *links, STRETCH, gap=12))
        icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        icon.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(72))
        page = Page(
            EmptyState(entry.heading, entry.text, *below, above=icon),
            lambda: (session.shown if first else session.opened) is not None,
            lambda: entry.build(session),
        )
        self.tabs.addTab(page, entry.title)
        return page

    def _recent_link(self, path: Path) -> QWidget:
        return button(literal(shortened(path.name, 18)), lambda: self.open(path), str(path), "link")

    def _make_results(self) -> Page:
        def build() -> QWidget:
            from textfs_gui.ui.results_panel import ResultsPanel

            return ResultsPanel(self.session)

        text = "Keep or save a list in Filters or Search, and it appears here with its held-out score."
        return Page(
            EmptyState("No results yet", text, role="heading"), lambda: bool(self.session.results.kept), build
        )

    def _make_dock(self) -> QDockWidget:
        dock = QDockWidget("Results", self)
        dock.setObjectName("results")
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(self.results)
        dock.setMinimumWidth(250)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        return dock

    def begin(self, path: Path | None) -> None:
        """Start what had to wait until the window was up."""
        self.session.jobs.start(
            "warm up", "Getting ready", warm_up, lambda _: None, self.run_bar.say, background=True
        )
        if path is not None:
            self.open(path)

    def ask_to_open(self) -> None:
        ask_file_to_open(self, self.open)

    def ask_to_open_folder(self) -> None:
        ask_folder(self, "Open a folder with one subfolder a class", self.open)

    def open_sample(self) -> None:
        self.open(resource("sample.csv"))

    def open(self, path: Path) -> None:
        self.problem.clear()
        self.session.open(path)

    def _opened(self, path: Path) -> None:
        if path == resource("sample.csv"):
            self.run_bar.say("The sample's support messages are synthetic and model-labelled.")
        else:
            preferences.remember_file(path)
        self.tabs.setCurrentIndex(0)

    def _refused(self, message: str, attempt: Attempt | None) -> None:
        def adjust() -> None:
            assert attempt is not None
            self.problem.clear()
            self.session.show(attempt)
            self._opened(attempt.request.path)

        self.problem.say(
            message, *([("Adjust its settings", adjust)] if attempt else []), ("Dismiss", self.problem.clear)
        )

    def _refresh(self) -> None:
        dataset = self.session.dataset
        self.setWindowTitle(f"{dataset.corpus.name} – TextFS" if dataset else "TextFS")
        for place, page in enumerate(self.pages.values()):
            page.refresh()
            # One by one while the user looks at the first, so that going to another is instant.
            QTimer.singleShot(place * _BUILD_GAP_MS, page, page.build)

    def report_crash(self, error: BaseException) -> None:
        if sys.stderr is not None:
            traceback.print_exception(error)
        # An error while painting comes again with every repaint.
        if not any(dialog.isVisible() for dialog in self.findChildren(CrashDialog)):
            CrashDialog(self, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.open(paths[0])
        else:
            self._refused("TextFS opens one file or folder at a time. Drop only one.", None)

    def closeEvent(self, event: QCloseEvent) -> None:
        unsaved = self.session.results.unsaved
        if unsaved and not self._discarding:
            event.ignore()
            names = "\n".join(kept.name for kept in unsaved[:8])
            subject = counted(len(unsaved), "result is", "results are")
            confirm(self, f"{subject} not saved:\n\n{names}", {"Close without saving": self._discard})
            return
        preferences.store().setValue("geometry", self.saveGeometry())
        preferences.store().setValue("docks", self.saveState())
        # A kernel that is being compiled cannot be stopped, so vanish first and then wait.
        self.hide()
        self.session.jobs.close()
        event.accept()

    def _discard(self) -> None:
        self._discarding = True
        self.close()
