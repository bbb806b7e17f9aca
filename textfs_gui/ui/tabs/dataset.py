"""The Dataset tab: which columns to use, how text becomes terms, and what is held out."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
from PySide6.QtWidgets import QStackedWidget

from textfs_gui.engine.core.settings import SplitSettings
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.ui.charts.bars import Bar, BarChart
from textfs_gui.ui.charts.histogram import Histogram, bin_most
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Attempt
from textfs_gui.ui.tables.commands import table_commands
from textfs_gui.ui.tables.model import Column
from textfs_gui.ui.tables.view import Table
from textfs_gui.ui.widgets.data_problem import explain_problem
from textfs_gui.ui.widgets.editors import OptionEditor
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.parts import Commands, Figure, Notice, button, label, panel, row
from textfs_gui.ui.widgets.tab import Tab, section

_RECIPE_FIELDS = ("lowercase", "ngrams", "min_df", "max_df")
_FIGURES = {
    "documents": "Rows with a text and a label.",
    "held out": "Documents that nothing sees until a list is scored.",
    "classes": "Different labels.",
    "terms": "Terms of the training documents that are within the DF limits.",
    "repeats": "Documents whose text repeats an earlier one; they stay on the same side of every split.",
    "skipped": "Rows that could not be used.",
}
_PREVIEW_COLUMNS = 30


class DatasetTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._previewed: Attempt | None = None
        self.text, self.label = OptionEditor(), OptionEditor()
        columns = {"text": self.text, "label": self.label}
        # Named after the parts of a Request.
        self.forms: dict[str, SettingsForm[Any]] = {
            "read": SettingsForm(ReadSettings(), columns, columns),
            "recipe": SettingsForm(Recipe(), _RECIPE_FIELDS),
            "split": SettingsForm(SplitSettings()),
        }
        for form in self.forms.values():
            form.changed.connect(self._revise)
        self.figures = {name: Figure(name, tip) for name, tip in _FIGURES.items()}
        self.notes = Notice("warning")
        self.problem = Notice()
        self.classes = BarChart("Class balance", every="Classes, largest first (point at one for its name)")
        self.lengths = Histogram("Document length", "Documents")
        self.preview = Table(session.jobs, "Preview", "row")
        self.skipped = Table(session.jobs, "Skipped", "row")
        self._tables = QStackedWidget()
        self._tables.addWidget(self.preview)
        self._tables.addWidget(self.skipped)
        self.skipped_button = button(
            "Show skipped rows", self._swap_tables, "List each with its reason.", "link"
        )
        self.skipped_button.setCheckable(True)
        self._layout_line = label(role="muted", wrap=True)
        self.next_button = button(
            "Next: rank the terms",
            lambda: session.tab_wanted.emit("Filters"),
            "Go to the Filters tab.",
            "primary",
        )
        self._summary = panel(row(*self.figures.values(), margin=10), "card")
        self._charts = panel(row(self.classes, self.lengths))
        self.arrange(
            settings=[
                section("Columns", self.forms["read"]),
                section("Recipe", self.forms["recipe"]),
                section("Held-out documents", self.forms["split"]),
            ],
            actions=[self.next_button],
            header=[self.problem, self._summary, self.notes],
            charts=self._charts,
            table=self._tables,
            footer=[row(self._layout_line, self.skipped_button, grow=self._layout_line)],
        )
        session.shown_changed.connect(self._show_attempt)
        self._show_attempt()

    def commands(self) -> Commands:
        table = self.skipped if self.skipped_button.isChecked() else self.preview
        return table_commands(self.session, table, self.problem.say)

    def _revise(self) -> None:
        assert self.session.shown is not None
        parts = {name: form.settings for name, form in self.forms.items()}
        self.session.revise(replace(self.session.shown.request, **parts))

    def _swap_tables(self) -> None:
        skipped = self.skipped_button.isChecked()
        self._tables.setCurrentWidget(self.skipped if skipped else self.preview)
        self.skipped_button.setText("Show the preview" if skipped else "Show skipped rows")

    def _show_attempt(self) -> None:
        shown, opened = self.session.shown, self.session.opened
        assert shown is not None
        source, read = shown.source, shown.request.read
        self.text.set_options([(name, (name,)) for name in source.columns])
        self.label.set_options([(name, name) for name in source.columns])
        for name, form in self.forms.items():
            form.set_settings(getattr(shown.request, name))
        text, label_name = read.text or source.text, read.label or source.label
        if label_name is None:
            self.label.set_options([("Choose a column", None), *((name, name) for name in source.columns)])
        self.text.set_value(text)
        self.label.set_value(label_name)
        explain_problem(self.session, self.forms, self.problem)

        # The figures and charts are of the open data, which another file's preview must not stand beside.
        same_file = opened is not None and opened.request.path == shown.request.path
        for part in (self._summary, self._charts):
            part.setVisible(same_file)
        self.notes.say(" ".join(shown.dataset.notes) if shown.dataset else "")
        self.next_button.setEnabled(same_file)
        if shown is not self._previewed:
            self._previewed = shown
            self._show_tables(shown, text, label_name)

    def _show_tables(self, shown: Attempt, text: Sequence[str], label_name: str | None) -> None:
        source, corpus = shown.source, shown.dataset.corpus if shown.dataset else None
        self._layout_line.setText(f"{source.name} · {source.layout.describe()}")
        chosen = [name for name in (label_name, *text) if name in source.columns]
        names = list(dict.fromkeys([*chosen, *source.columns]))[:_PREVIEW_COLUMNS]
        row_number = next(name for name in ("row", "row in file", "#" * 40) if name not in source.columns)
        columns = [Column(row_number, "Row", "The row's number in the file.")]
        for name in names:
            is_label, is_text = name == label_name, name in text
            role = " (label)" if is_label else " (text)" if is_text else ""
            columns.append(
                Column(
                    name,
                    name if role == f" ({name.lower()})" else name + role,
                    classes=corpus.classes if corpus and is_label else (),
                    stretch=is_text and len(names) <= 3,
                    characters=50 if is_text else 0,
                )
            )
        self.preview.show_table(source.table.select(names).add_column(0, row_number, [source.rows]), columns)
        skipped: pa.Table = corpus.skipped if corpus else source.skipped
        self.skipped.show_table(skipped, [Column("row", "Row"), Column("reason", "Reason", stretch=True)])
        self.skipped_button.setVisible(len(skipped) > 0)
        self.skipped_button.setChecked(False)
        self._swap_tables()

    def follow_dataset(self) -> None:
        dataset = self.session.dataset
        assert dataset is not None
        corpus = dataset.corpus
        counts = (
            len(corpus),
            len(dataset.split.test),
            len(corpus.classes),
            len(dataset.training.vocabulary),
            corpus.repeats,
            len(corpus.skipped),
        )
        for figure, count in zip(self.figures.values(), counts, strict=True):
            figure.value.setText(f"{count:,}")
        bars = [
            Bar(name, int(size), name) for name, size in zip(corpus.classes, corpus.class_sizes, strict=True)
        ]
        self.classes.show_bars(sorted(bars, key=lambda bar: -bar.value), corpus.classes, "Documents")
        self.session.jobs.start(
            "lengths",
            "Measuring documents",
            lambda _: bin_most(dataset.matrix.lengths),
            lambda bins: self.lengths.show_bins(bins, "Words in a document"),
            self.problem.say,
            background=True,
        )
