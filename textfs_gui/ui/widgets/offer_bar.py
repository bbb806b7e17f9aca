"""The footer of a method's tab: the list in one line, with Keep and Save."""

from pathlib import Path

from PySide6.QtWidgets import QSizePolicy, QWidget

from textfs_gui.engine.methods.table import METHODS
from textfs_gui.ui.dialogs import ask_vocabulary_file
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Offer
from textfs_gui.ui.widgets.parts import Commands, Notice, button, column, label, row
from textfs_gui.ui.wording import counted


class OfferBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.offer: Offer | None = None
        self.barred = False
        self.problem = Notice()
        self.size_label = label(role="figure")
        self.summary = label(role="muted", wrap=True)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.keep_button = button(
            "Keep", self.keep, "Add this list to Results, with its held-out score. (Ctrl+K)"
        )
        self.save_button = button(
            "Save…", self.save, "Keep this list and write it to a file. (Ctrl+L)", "primary"
        )
        line = row(
            self.size_label, self.summary, self.keep_button, self.save_button, gap=10, grow=self.summary
        )
        self.setLayout(column(self.problem, line))
        self.show_offer(None, "")

    def show_offer(self, offer: Offer | None, summary: str) -> None:
        self.offer = offer
        self.size_label.setText(counted(len(offer.selection.columns), "term") if offer else "")
        self.size_label.setVisible(offer is not None)
        self.summary.setText(summary)
        self._enable()

    def withdraw(self) -> None:
        """Another list is on its way. The line stays as it is, so that it does not flicker."""
        self.offer = None
        self._enable()

    def bar(self, barred: bool) -> None:
        """While barred, a list can be neither kept nor saved."""
        self.barred = barred
        self._enable()

    def _enable(self) -> None:
        for each in (self.keep_button, self.save_button):
            each.setEnabled(self.offer is not None and not self.barred)

    def commands(self) -> Commands:
        return {"keep": self.keep, "save": self.save} if self.offer and not self.barred else {}

    def keep(self) -> None:
        if self.offer is not None:
            self.problem.clear()
            self._session.keep(self.offer, self.problem.say)

    def save(self) -> None:
        offer, session = self.offer, self._session
        if offer is None:
            return

        def chosen(path: Path) -> None:
            self.problem.clear()
            failed = self.problem.say
            session.keep(offer, failed, lambda kept: session.save(kept.result, path, failed))

        name = f"{METHODS[offer.method].label} {len(offer.selection.columns)}"
        ask_vocabulary_file(self, offer.dataset.origin.data_name, name, chosen)
