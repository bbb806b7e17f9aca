"""Each class's keywords, of a filter or of a result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.storage.vocabulary import save_keywords
from textfs_gui.ui.dialogs import ask_file_to_save
from textfs_gui.ui.session import Session
from textfs_gui.ui.tables.model import Column, share_text
from textfs_gui.ui.tables.terms import DF, TERM, TermTable
from textfs_gui.ui.widgets.editors import NumberEditor, OptionEditor
from textfs_gui.ui.widgets.lazy import LazyPage
from textfs_gui.ui.widgets.parts import Commands, Notice, button, column, label, row
from textfs_gui.ui.wording import counted, tooltip

# From the open dataset and a number a class, to the keywords and the dataset that counts them.
Finder = Callable[[Dataset, int, Progress], tuple[pa.Table, Dataset]]

_MOST = 100_000
_COUNTS = (
    Column("class_df", "In class", "How many of the class's training documents hold the term."),
    DF,
    Column("precision", "Precision", "The share of the term's documents that are in the class.", share_text),
    Column("coverage", "Coverage", "The share of the class's documents that hold the term.", share_text),
)


class Keywords(LazyPage):
    def __init__(self, session: Session, name: str, per_class: int) -> None:
        """`name` is the page's in a project."""
        super().__init__(session)
        self._finder: tuple[object, Finder, str] | None = None
        self._found: tuple[pa.Table, Dataset] | None = None
        self._job = name
        self.per_class, self.classes = NumberEditor(1, _MOST), OptionEditor()
        self.per_class.set_value(per_class)
        self.per_class.box.setAccessibleName("Keywords a class")
        self.per_class.setToolTip(tooltip("A class gets fewer if fewer terms point to it."))
        self.per_class.edited.connect(self.refresh)
        self.classes.box.setAccessibleName("Class")
        self.classes.edited.connect(self._show_class)
        self.table = TermTable(session, "Keywords", "keyword")
        self.problem = Notice()
        self.summary = label(role="muted", wrap=True)
        self.save_button = button(
            "Save keywords…", self._save, "A workbook with a sheet a class, or one table. (Ctrl+L)", "primary"
        )
        top = row(label("At most"), self.per_class, label("a class. Show"), self.classes, grow=self.classes)
        bottom = row(self.summary, self.save_button, grow=self.summary)
        self.setLayout(column(top, self.table, self.problem, bottom, grow=self.table))
        session.forms.add(name, lambda: str(self.per_class.value()), self._restore)

    def _restore(self, count: object) -> None:
        if isinstance(count, str) and count.isdecimal():
            self.per_class.set_value(min(int(count[:9]), _MOST))

    def commands(self) -> Commands:
        return {"save": self._save} if self._found else {}

    def find_with(self, source: object, finder: Finder, title: str) -> None:
        """`source` is the filter or the result that `finder` looks in."""
        self._finder = source, finder, title
        self.refresh()

    def basis(self) -> object:
        return self._finder and (self._finder[0], self.session.dataset, self.per_class.value())

    def follow(self) -> None:
        dataset = self.session.dataset
        assert self._finder is not None and dataset is not None
        self._found = None
        self.save_button.setEnabled(False)
        self.problem.clear()
        self.summary.setText("Finding keywords…")
        work = partial(self._finder[1], dataset, int(self.per_class.value() or 1))
        self.session.jobs.start(self._job, "Finding keywords", work, self._show, self._failed)

    def _failed(self, message: str) -> None:
        self.table.clear()
        self.summary.clear()
        self.problem.say(message, ("Try again", self.follow))

    def _show(self, found: tuple[pa.Table, Dataset]) -> None:
        self._found = keywords, dataset = found
        classes, most = dataset.corpus.classes, self.per_class.value() or 1
        sizes = {each["values"]: each["counts"] for each in pc.value_counts(keywords["class"]).to_pylist()}
        options = [(f"{name} ({sizes.get(name, 0):,})", name) for name in classes]
        self.classes.set_options([("All classes", None), *options])
        short = sum(sizes.get(name, 0) < most for name in classes)
        fewer = f" {counted(short, 'class has', 'classes have')} fewer than {most:,}." if short else ""
        self.summary.setText(f"Only terms that point to the class, in the training documents.{fewer}")
        self.save_button.setEnabled(len(keywords) > 0)
        self.table.recipe = dataset.training.recipe
        self._show_class()

    def _show_class(self) -> None:
        if self._found is None:
            return
        (keywords, dataset), name = self._found, self.classes.value()
        columns = [Column("rank", "Rank", "The term's place in its class's list."), TERM, *_COUNTS]
        if name is None:
            self.table.show_table(
                keywords, [Column("class", "Class", classes=dataset.corpus.classes), *columns]
            )
        else:
            self.table.show_table(keywords.filter(pc.equal(keywords["class"], name)), columns)

    def _save(self) -> None:
        assert self._found is not None and self._finder is not None
        keywords, dataset = self._found

        def chosen(path: Path) -> None:
            save = partial(save_keywords, keywords, dataset, path)
            self.session.export(counted(len(keywords), "keyword"), path, save)

        kinds = {".xlsx": "Workbook with a sheet a class", ".csv": "One table"}
        name = f"{Path(dataset.corpus.name).stem} {self._finder[2]}"
        ask_file_to_save(self, "Save keywords", name, kinds, chosen)
