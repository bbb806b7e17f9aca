"""Changes the state, by jobs, and tells the widgets. They only show it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Evaluation, Origin, Result
from textfs_gui.engine.methods.table import ENSEMBLE
from textfs_gui.ui.jobs import Jobs
from textfs_gui.ui.startup import import_everything
from textfs_gui.ui.state import Attempt, Kept, Offer, Request, Results, attempt, what_changed
from textfs_gui.ui.wording import counted

if TYPE_CHECKING:
    from textfs_gui.engine.methods.dataset import Dataset

Failed = Callable[[str], object]


class Session(QObject):
    """`opened` is the data in use. `shown` is what the forms show: the same, or an attempt that failed."""

    dataset_changed = Signal()
    shown_changed = Signal()
    results_changed = Signal()
    result_chosen = Signal(object)
    file_opened = Signal(object)
    # The message, and the Attempt if other settings might help.
    file_refused = Signal(str, object)
    said = Signal(str)
    tab_wanted = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.opened: Attempt | None = None
        self.shown: Attempt | None = None
        self.results = Results()

    @property
    def dataset(self) -> Dataset | None:
        return self.opened.dataset if self.opened else None

    def staleness(self, origin: Origin) -> str:
        return what_changed(origin, self.dataset.origin if self.dataset else None)

    def result_staleness(self, result: Result) -> str:
        """An ensemble counts n-grams of its own, whatever range the recipe has."""
        origin = result.origin
        if result.method == ENSEMBLE and self.dataset is not None:
            origin = replace(origin, recipe=origin.recipe.changed(ngrams=self.dataset.training.recipe.ngrams))
        return self.staleness(origin)

    def open(self, path: Path) -> None:
        """The recipe and the split carry over; the layout, columns and classes are found afresh."""
        request = Request(path)
        if self.opened is not None:
            request = replace(self.opened.request, path=path, read=request.read)

        def work(progress: Progress) -> Attempt:
            import_everything(progress)
            return attempt(request, None, None, progress)

        def done(outcome: Attempt) -> None:
            if outcome.source is None or (outcome.dataset is None and self.opened is not None):
                refused(f"{path.name} was not opened. {outcome.problem}", outcome)
            else:
                self.show(outcome)
                self.file_opened.emit(path)

        def refused(message: str, outcome: Attempt | None = None) -> None:
            self.shown_changed.emit()
            self.file_refused.emit(message, outcome)

        self.jobs.start("data", f"Opening {path.name}", work, done, refused, stopped=self.shown_changed.emit)

    def revise(self, request: Request) -> None:
        """Load the open file, or the shown one, with other settings."""
        known = (each for each in (self.shown, self.opened) if each and each.request.path == request.path)
        earlier, dataset = next(known), self.dataset
        self.jobs.start(
            "data",
            f"Updating {request.path.name}",
            lambda progress: attempt(request, earlier, dataset, progress),
            self.show,
            lambda message: self.show(Attempt(request, earlier.source, problem=message)),
            stopped=self.shown_changed.emit,
        )

    def show(self, outcome: Attempt) -> None:
        """Show an attempt, and use its dataset if it has one."""
        self.shown = outcome
        if outcome.dataset is not None and outcome is not self.opened:
            self.opened = outcome
            self.dataset_changed.emit()
            self.results_changed.emit()
        self.shown_changed.emit()

    def revert(self) -> None:
        """Give up a failed attempt."""
        if self.opened is not None:
            self.jobs.cancel("data")
            self.show(self.opened)

    def keep(self, offer: Offer, failed: Failed, then: Callable[[Kept], object] | None = None) -> None:
        """Add a list to Results, which gives it its held-out score."""
        from textfs_gui.engine.methods.results import make_result

        def work(progress: Progress) -> Result:
            return make_result(
                offer.dataset, offer.method, offer.settings, offer.selection, progress, offer.parents
            )

        def done(result: Result) -> None:
            finish(self.results.matching(offer) or self.results.add(result, offer.dataset.corpus.classes))

        def finish(kept: Kept) -> None:
            self._score_all_terms(kept, offer.dataset)
            self.results_changed.emit()
            self.result_chosen.emit(kept)
            if then is not None:
                then(kept)

        if kept := self.results.matching(offer):
            finish(kept)
        else:
            # Each is a kind of its own: keeping one list must not cancel keeping another.
            self.jobs.start(f"keep {id(work)}", "Adding to Results", work, done, failed)

    def _score_all_terms(self, kept: Kept, dataset: Dataset) -> None:
        from textfs_gui.engine.evaluation.judge import all_terms

        test, kind = dataset.test, f"all terms {kept.baseline}"
        if test is None or self.results.all_terms.get(kept.baseline) or self.jobs.running(kind):
            return

        def done(evaluation: Evaluation | None) -> None:
            self.results.all_terms[kept.baseline] = evaluation
            self.results_changed.emit()

        self.jobs.start(
            kind,
            "Scoring all terms, for comparison",
            lambda progress: all_terms(dataset.training, test, kept.result.settings, progress.quiet()),
            done,
            lambda _: done(None),
            background=True,
        )

    def remove(self, kept: Kept) -> None:
        self.results.kept.remove(kept)
        self.results_changed.emit()

    def save(self, kept: Kept, path: Path, failed: Failed) -> None:
        from textfs_gui.storage.vocabulary import save_vocabulary

        def done() -> None:
            kept.saved_as = path
            self.results_changed.emit()
            self.said.emit(f"Saved {counted(len(kept.result.terms), 'term')} as {path}")

        self.write(path, lambda: save_vocabulary(kept.result, path), done, failed)

    def write(
        self, path: Path, save: Callable[[], object], done: Callable[[], object], failed: Failed
    ) -> None:
        data_file = self.opened.request.path if self.opened else None

        def work(progress: Progress) -> None:
            if data_file is not None and path.resolve() == data_file.resolve():
                raise TextFSError(
                    f"{path.name} holds the open data, which would be lost. Choose another name."
                )
            save()

        self.jobs.start(f"write {path}", f"Saving {path.name}", work, lambda _: done(), failed)
