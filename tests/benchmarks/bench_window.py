"""The time until the window shows, and the longest stall of its event loop during each job.

Uses newsgroups, at first with the default recipe and then with bigrams and a lower DF limit of 1.
Set QT_QPA_PLATFORM=offscreen where there is no display.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import corpus_path, duration
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from textfs_gui.engine.core.pins import Term
from textfs_gui.storage import recovery
from textfs_gui.ui import app
from textfs_gui.ui.window import MainWindow

TARGET_SECONDS = 0.1
SEARCH_SECONDS = 4
PRIVATE = "QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])"
OUR_START = f"""
import os, sys
from PySide6.QtCore import QSettings
from textfs_gui.ui import app
{PRIVATE}
app.MainWindow.begin = lambda self, path: (self.repaint(), os._exit(0))
app.main([])
"""
BARE_START = """
import os
from PySide6.QtWidgets import QApplication, QLabel
application, label = QApplication(), QLabel("Nothing")
label.show()
application.processEvents()
os._exit(0)
"""


def start_seconds(script, folder):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", script, folder], check=True, capture_output=True)
    return time.perf_counter() - start


def measure(window, what, *steps, stop_after=None):
    """Take the steps, one to a turn of the event loop, and wait until the window is idle."""
    jobs, loop, waiting = window.session.jobs, QEventLoop(), list(steps)
    start = last = time.perf_counter()
    busy, stalls, quiet = time.process_time(), [], 0

    def beat():
        nonlocal last, busy, quiet
        now, busy_now = time.perf_counter(), time.process_time()
        stalls.append((now - last, busy_now - busy))
        last, busy = now, busy_now
        quiet = 0 if waiting or not jobs.idle else quiet + 1
        if waiting:
            waiting.pop(0)()
        elif stop_after and now - start > stop_after:
            window.run_bar.stop()
        if quiet > 5:
            loop.quit()

    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(beat)
    heart.start()
    loop.exec()
    heart.stop()
    stall = max(wall for wall, _ in stalls)
    # On a busy machine most of a stall is other programs' turn; this much of it was TextFS's own.
    own = max(map(min, stalls))
    print(
        f"{what}: {duration(last - start)}; longest stall {stall * 1e3:.0f} ms, by CPU {own * 1e3:.0f} ms "
        f"(target {duration(TARGET_SECONDS)}, {'met' if stall < TARGET_SECONDS else 'MISSED'})",
        flush=True,
    )


def edit(editor, value):
    return lambda: (editor.set_value(value), editor.edited.emit())


def show_tab(window, title, **options):
    measure(window, f"{title} tab", lambda: window.show_tab(title), **options)
    return window.tabs.currentWidget().body


def show_page(window, tab, page):
    title = tab.pages.tabText(tab.pages.indexOf(page))
    measure(window, f"{title} page", lambda: tab.pages.setCurrentWidget(page))
    return page


def save_as(window, what, ask, path):
    """The file dialog is the system's, so only what follows it is timed."""
    ask()
    (dialog,) = [dialog for dialog in window.findChildren(QFileDialog) if dialog.isVisible()]
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    QApplication.processEvents()
    measure(window, what, dialog.accept)


def term_work(window, filters):
    table = filters.table
    for term in ("the", "space"):
        measure(
            window,
            f"Context of “{term}”",
            partial(window.session.show_term, Term(kind="word-1", key=term, term=term)),
        )
    measure(window, "Click a term", lambda: table.view.setCurrentIndex(table.model.index(5, 1)))
    measure(window, "Ban it", table.buttons.links["ban"].click)
    measure(window, "Keep", filters.offer_bar.keep, stop_after=SEARCH_SECONDS)
    show_page(window, filters, filters.keywords)
    show_page(window, filters, filters.sizes)
    measure(window, "Size chart", filters.sizes.draw, stop_after=3 * SEARCH_SECONDS)


def result_work(window, folder):
    details = show_tab(window, "Details")
    for page in (details.keywords, details.classes, details.confusion):
        show_page(window, details, page)
    for suffix in ("png", "svg"):
        save_as(window, f"Chart as {suffix}", details.confusion.chart.export, folder / f"chart.{suffix}")
    measure(window, "Validate", show_page(window, details, details.validation).run_button.click)
    measure(window, "Refit", details.refit_button.click, stop_after=3 * SEARCH_SECONDS)
    show_tab(window, "Compare", stop_after=3 * SEARCH_SECONDS)
    for name, suffix in (("vocabulary", "xlsx"), ("matrix", "svmlight"), ("whole_report", "html")):
        save_as(window, f"Export {suffix}", window.commands()[name], folder / f"export.{suffix}")
    measure(window, "Copy as Python", window.commands()["python"])
    # Or else opening the project would stop at a question.
    measure(window, "Keep the search", window.pages["Search"].body.offer_bar.keep, stop_after=SEARCH_SECONDS)
    replaced = window.session.results
    save_as(window, "Save the project", window.projects.save, folder / "work.textfs")
    measure(
        window, "Open the project", lambda: window.open(folder / "work.textfs"), stop_after=5 * SEARCH_SECONDS
    )
    assert window.session.results is not replaced


def searches(window, names):
    tab = show_tab(window, "Search")
    for name in names:
        measure(window, f"Choose {name}", edit(tab.methods.picker, name))
        measure(window, f"Run {name}", tab.run_button.click, stop_after=SEARCH_SECONDS)


def table_work(window, table):
    header, scroll = table.view.horizontalHeader(), table.view.verticalScrollBar()
    for section in (1, 2, 4):
        title = table.model.columns[section].title
        measure(window, f"Sort by {title}", lambda section=section: header.sectionClicked.emit(section))
    places = range(0, scroll.maximum(), scroll.maximum() // 50)
    measure(window, "Scroll", *(lambda place=place: scroll.setValue(place) for place in places))
    measure(window, "Select all", table.view.selectAll)
    measure(window, "Find", lambda: table.find_box.setText("space"))


def main(folder):
    ours, bare = (min(start_seconds(script, folder) for _ in range(3)) for script in (OUR_START, BARE_START))
    print(f"First show: {duration(ours)}, an empty Qt window {duration(bare)}: {ours / bare:.1f}× as long")
    for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, folder)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    recovery.recovery_folder = lambda: Path(folder, "recovery")
    application = QApplication()
    app.configure(application)
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    application.processEvents()
    measure(window, "Imports and warm-up", lambda: window.begin(None))
    measure(window, "Open newsgroups", lambda: window.open(corpus_path("newsgroups")))
    measure(window, "Build the other tabs", *[lambda: None] * 600)
    filters = show_tab(window, "Filters")
    measure(window, "Keep, with all terms", filters.offer_bar.keep, stop_after=3 * SEARCH_SECONDS)
    measure(window, "Tune limits", filters.tune_button.click, stop_after=SEARCH_SECONDS)
    searches(window, ("forward", "backward", "best-subset", "genetic", "annealing", "swarm", "ants"))

    recipe = show_tab(window, "Dataset").forms["recipe"].editors
    measure(window, "Count bigrams", edit(recipe["ngrams"], (1, 2)), edit(recipe["min_df"], 1))
    print(f"{len(window.session.dataset.training.vocabulary):,} terms")
    show_tab(window, "Filters", stop_after=2 * SEARCH_SECONDS)
    table_work(window, filters.table)
    measure(window, "Move the cut", edit(filters.cut_editors["size"], 50))
    term_work(window, filters)
    searches(window, ("forward", "genetic"))
    result_work(window, Path(folder))
    window.session.jobs.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as private:
        main(private)
