"""The Results dock: every list that was kept, and the held-out score of the chosen one."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QProgressBar, QWidget

from textfs_gui.engine.core.result import Evaluation
from textfs_gui.ui.dialogs import ask_vocabulary_file, confirm
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Kept
from textfs_gui.ui.tables.commands import table_commands
from textfs_gui.ui.tables.model import Column
from textfs_gui.ui.tables.view import Table
from textfs_gui.ui.widgets.parts import STRETCH, Commands, Notice, button, column, label, panel, row
from textfs_gui.ui.wording import counted, described, in_sentence, tooltip

_COMPARED = {
    "This list": "The score of a logistic regression that sees only these terms.",
    "All terms": "The same model with the whole vocabulary.",
    "Largest class": "The score of always guessing the commonest class.",
}


class ScoreCard(QWidget):
    """The headline score with its interval, beside the two scores that give it meaning."""

    def __init__(self) -> None:
        super().__init__()
        self.score = label(role="title")
        self.caption = label(role="muted", wrap=True)
        self.values = {name: label() for name in _COMPARED}
        self._bars = {name: QProgressBar(textVisible=False, maximum=1000) for name in _COMPARED}
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        for place, (name, tip) in enumerate(_COMPARED.items()):
            self._bars[name].setProperty("role", "muted" if place else "")
            self.values[name].setAlignment(Qt.AlignmentFlag.AlignRight)
            for across, part in enumerate(
                (label(name, "muted", tip=tip), self._bars[name], self.values[name])
            ):
                grid.addWidget(part, place, across)
        self.setLayout(column(row(self.score, self.caption, grow=self.caption), grid, gap=4))

    def show_scores(self, own: Evaluation, all_terms: Evaluation | None, pending: bool) -> None:
        self.score.setText(f"{own.score:.3f}")
        self.caption.setText(
            f"Held-out {in_sentence(own.metric.label)}\n95%: {own.low:.3f} to {own.high:.3f}"
        )
        self.caption.setToolTip(tooltip(f"Measured on {counted(own.documents, 'held-out document')}."))
        scores = own.score, all_terms.score if all_terms else None, own.largest_class_score
        full = max(1.0, *(score or 0 for score in scores))
        for name, score in zip(_COMPARED, scores, strict=True):
            self.values[name].setText(f"{score:.3f}" if score is not None else "…" if pending else "–")
            self._bars[name].setValue(round(1000 * (score or 0) / full))


class ResultsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.chosen: Kept | None = None
        self.list = Table(session.jobs, "Results", "list", findable=False)
        self.list.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.row_chosen.connect(lambda place: self._show(session.results.kept[place]))
        self.list.rearranged.connect(self._highlight)
        self.name = label(role="heading", wrap=True)
        self.card = ScoreCard()
        self.origin = label(role="muted", wrap=True)
        self.warning = Notice("warning")
        self.problem = Notice()
        self.terms = Table(session.jobs, "Terms", "term")
        self.terms.count.hide()
        self.save_button = button("Save…", self.save, "Write this list to a file.")
        self.remove_button = button("Remove", self.remove, "Take this list out of Results.")
        details = panel(column(self.name, self.card, self.origin, margin=10, gap=4), "card")
        buttons = row(self.remove_button, STRETCH, self.save_button)
        layout = column(self.list, details, self.warning, self.terms, self.problem, buttons, margin=10)
        layout.setStretchFactor(self.list, 2)
        layout.setStretchFactor(self.terms, 3)
        self.setLayout(layout)
        session.results_changed.connect(self._refresh)
        session.result_chosen.connect(self._choose)
        self._refresh()

    def commands(self) -> Commands:
        return {"save": self.save, **table_commands(self._session, self.terms, self.problem.say)}

    def _caveat(self, kept: Kept) -> str:
        if reason := self._session.result_staleness(kept.result):
            return f"Out of date: {reason} since this list was made. It can still be saved."
        if not kept.result.independent:
            return "Not independent: its candidates came from another split, so its score may be too high."
        return ""

    def _refresh(self) -> None:
        kept = self._session.results.kept
        if not kept:
            self.chosen = None
            return
        table = {
            "name": [each.name for each in kept],
            "score": pa.array(
                [each.result.held_out and each.result.held_out.score for each in kept], pa.float64()
            ),
            "caveat": [self._caveat(each) for each in kept],
        }
        columns = [
            Column("name", "Name", stretch=True, remark=lambda record: str(record["caveat"])),
            Column("score", "Held-out", text=lambda score: "–" if score is None else f"{score:.3f}"),
        ]
        self._show(self.chosen if self.chosen in kept else kept[-1])
        self.list.show_table(pa.table(table), columns, np.array([not text for text in table["caveat"]]))

    def _choose(self, kept: Kept) -> None:
        self._show(kept)
        self._highlight()

    def _highlight(self) -> None:
        if self.chosen is not None:
            self.list.choose_row(self._session.results.kept.index(self.chosen))

    def _show(self, kept: Kept) -> None:
        result, baselines = kept.result, self._session.results.all_terms
        self.name.setText(kept.name)
        self.card.setVisible(result.held_out is not None)
        if result.held_out is not None:
            self.card.show_scores(
                result.held_out, baselines.get(kept.baseline), kept.baseline not in baselines
            )
        saved = f"saved as {kept.saved_as.name}" if kept.saved_as else "not saved"
        unscored = "" if result.held_out else "No documents were held out, so there is no score.\n"
        self.origin.setText(f"{unscored}From {result.origin.data_name} · {saved}")
        self.origin.setToolTip(
            tooltip("\n".join(map(described, (result.settings, result.origin.recipe, result.origin.split))))
        )
        self.warning.say(self._caveat(kept))
        if kept is not self.chosen:
            self.chosen = kept
            self.problem.clear()
            columns = [
                Column("term", "Term", stretch=True),
                Column("class", "Points to", stretch=True, classes=kept.classes),
            ]
            self.terms.show_table(result.terms, columns)

    def save(self) -> None:
        kept = self.chosen
        assert kept is not None

        def chosen(path: Path) -> None:
            self.problem.clear()
            self._session.save(kept, path, self.problem.say)

        ask_vocabulary_file(self, kept.result.origin.data_name, kept.name, chosen)

    def remove(self) -> None:
        kept = self.chosen
        assert kept is not None
        if kept.saved_as is None:
            confirm(self, f"“{kept.name}” is not saved.", {"Remove it": lambda: self._session.remove(kept)})
        else:
            self._session.remove(kept)
