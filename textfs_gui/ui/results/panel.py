"""The Results dock: every list that was kept, and the held-out score of the chosen one."""

from functools import partial

import numpy as np
import pyarrow as pa
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QMenu, QPushButton, QSizePolicy, QWidget

from textfs_gui.storage.summaries import method_facts, origin_facts
from textfs_gui.ui.dialogs import confirm
from textfs_gui.ui.projects import Projects
from textfs_gui.ui.results.choices import EXPORTS
from textfs_gui.ui.results.exports import Exports
from textfs_gui.ui.results.making import can_refit, import_list, refit_result
from textfs_gui.ui.results.score_card import ScoreCard
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Kept
from textfs_gui.ui.tables.model import Column, score_text
from textfs_gui.ui.tables.view import Table
from textfs_gui.ui.tabs.table import COMPARE, DETAILS
from textfs_gui.ui.widgets.parts import Commands, Notice, button, column, label, panel, row
from textfs_gui.ui.wording import shortened, tooltip

SCORE = Column("score", "Held-out", text=score_text, remark=lambda record: str(record["remark"]))


def caveat(session: Session, kept: Kept) -> str:
    if reason := session.result_staleness(kept.result):
        return f"Out of date: {reason}."
    return "" if kept.result.independent else "Not independent: its score may be too high."


def _measure(kept: Kept) -> str:
    settings = kept.result.settings
    named = settings.metric.needs_class and settings.target_class
    return f"{settings.metric.label} ({named})" if named else settings.metric.label


def score_remark(kept: Kept, first: Kept) -> str:
    """Why a score is not what its column suggests. `first` is the result at the top of the list."""
    if kept.held_out is None:
        return ""
    notes = ["The method's score, from before the refit."] * (kept.result.held_out is None)
    if _measure(kept) != _measure(first):
        notes.append(f"{_measure(kept)}, unlike the first result's score.")
    return " ".join(notes)


def result_commands(parent: QWidget, session: Session, projects: Projects) -> Commands:
    """All that can be done with the chosen result."""
    kept, dataset = session.chosen, session.dataset
    if kept is None or dataset is None:
        return {}

    def remove() -> None:
        if kept.saved_as is None and not projects.holds(kept):
            text = f"“{shortened(kept.name, 60)}” is not saved."
            confirm(parent, text, {"Remove it": partial(session.remove, kept)})
        else:
            session.remove(kept)

    commands = Exports(parent, session, dataset, kept).commands()
    if can_refit(kept):
        commands["refit"] = partial(refit_result, session, kept)
    return commands | {
        "save": commands["vocabulary"],
        "details": partial(session.tab_wanted.emit, DETAILS),
        "compare": partial(session.tab_wanted.emit, COMPARE),
        "remove": remove,
    }


class ResultsPanel(QWidget):
    def __init__(self, session: Session, projects: Projects) -> None:
        super().__init__()
        self._session, self._projects = session, projects
        self._listed: object = None
        self.list = Table(session.jobs, "Results", "list", findable=False)
        self.list.count.setMaximumHeight(0)
        self.list.add_to_heading(
            button("Import…", partial(import_list, self, session), "Score a word list. (Ctrl+I)", "link"),
            self._button("Compare", "compare", "Set results side by side, or combine them. (Ctrl+M)", "link"),
        )
        self.list.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.view.activated.connect(partial(self._do, "details"))
        self.list.row_chosen.connect(lambda place: session.choose(session.results.kept[place]))
        self.list.rearranged.connect(self._highlight)
        self.card = ScoreCard()
        self.unscored = label("No documents were held out, so there is no score.", "muted", wrap=True)
        self.origin = label(role="muted")
        self.origin.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.warning = Notice("warning")
        self.export_button = button(
            "Export ▾", self._pop_up, "The matrix, a report, Python code or the command."
        )
        remove = self._button("Remove", "remove", "Take this list out of Results.", "link")
        footer = row(self.origin, remove, grow=self.origin)
        score = panel(column(self.card, self.unscored, footer, margin=8, gap=0), "card")
        buttons = row(
            self._button(
                "Details", "details", "Terms, keywords, class scores, confusion, Validate. (Ctrl+D)"
            ),
            self.export_button,
            self._button("Save…", "save", "Write this list to a file."),
            gap=6,
        )
        self.setLayout(column(self.list, score, self.warning, buttons, margin=8, gap=6, grow=self.list))
        session.results_changed.connect(self._refresh)
        session.result_chosen.connect(self._refresh)
        self._refresh()

    def commands(self) -> Commands:
        return {"save": partial(self._do, "save"), **self.list.commands()}

    def _do(self, name: str, *_: object) -> None:
        result_commands(self, self._session, self._projects)[name]()

    def _button(self, text: str, name: str, tip: str, role: str = "") -> QPushButton:
        return button(text, partial(self._do, name), tip, role)

    def _pop_up(self) -> None:
        menu = QMenu(self, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, (text, tip) in EXPORTS.items():
            menu.addAction(text, partial(self._do, name)).setToolTip(tooltip(tip))
        menu.popup(self.export_button.mapToGlobal(self.export_button.rect().bottomLeft()))

    def _refresh(self) -> None:
        session = self._session
        kept = session.results.kept
        if session.chosen is None:
            return
        self._show(session.chosen)
        caveats = [caveat(session, each) for each in kept]
        if (listed := (*kept, *caveats)) == self._listed:
            self._highlight()
            return
        self._listed = listed
        table = {
            "name": [each.name for each in kept],
            "score": pa.array([each.held_out and each.held_out.score for each in kept], pa.float64()),
            "caveat": caveats,
            "remark": [score_remark(each, kept[0]) for each in kept],
        }
        columns = [
            Column("name", "Name", stretch=True, remark=lambda record: str(record["caveat"])),
            SCORE,
        ]
        self.list.show_table(pa.table(table), columns, np.array([not text for text in caveats]))

    def _highlight(self) -> None:
        if self._session.chosen is not None:
            self.list.choose_row(self._session.results.kept.index(self._session.chosen))

    def _show(self, kept: Kept) -> None:
        result, baselines = kept.result, self._session.results.all_terms
        self.card.setVisible(kept.held_out is not None)
        self.unscored.setVisible(kept.held_out is None)
        if kept.held_out is not None:
            pending = kept.baseline not in baselines
            self.card.show_scores(
                kept.held_out,
                baselines.get(kept.baseline),
                pending,
                refitted=result.held_out is None,
                stacked=result.ensemble is not None,
            )
        file = kept.saved_as or (self._projects.path if self._projects.holds(kept) else None)
        self.origin.setText(f"Saved in {shortened(file.name, 20)}" if file else "Not saved")
        facts = *method_facts(result), *origin_facts(result.origin)
        self.origin.setToolTip(
            tooltip("\n".join(f"{name}: {shortened(str(value), 40)}" for name, value in facts))
        )
        self.warning.say(caveat(self._session, kept))
