"""The Another file page: the chosen result, scored on other labelled texts."""

from functools import partial
from pathlib import Path

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import fold
from textfs_gui.engine.corpus.loading import build_corpus, count_labels, read_source
from textfs_gui.engine.corpus.problems import listed
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Source
from textfs_gui.engine.methods.comparing import OtherScore, score_other
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.ui.dialogs import ask_file_to_open, ask_folder
from textfs_gui.ui.results.class_scores import ClassScores
from textfs_gui.ui.results.page import ResultPage
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Kept
from textfs_gui.ui.widgets.editors import OptionEditor
from textfs_gui.ui.widgets.parts import STRETCH, Notice, button, column, label, panel, row
from textfs_gui.ui.wording import counted, in_sentence, shortened

_JOB = "other file"
_ABOUT = "Score this result on other labelled texts, such as a later month's. Nothing is fitted on them."


def _renames(source: Source, column: str | None, own: ReadSettings) -> tuple[tuple[str, str], ...]:
    """The other file's labels are renamed and merged as the open one's are."""
    labels = set(map(fold, count_labels(source, column))) if column and own.rename else set()
    return tuple(pair for pair in own.rename if fold(pair[0]) in labels)


def _notes(score: OtherScore) -> str:
    found = score.evaluation
    notes = [
        f"On {counted(found.documents, 'document')}. "
        f"Always the largest class: {found.largest_class_score:.3f}."
    ]
    if score.seen:
        notes.append(f"Left out as training texts: {score.seen:,}.")
    if score.unknown:
        names, sizes = zip(*score.unknown, strict=True)
        notes.append(f"Left out as of other classes: {sum(sizes):,} ({listed(names)}).")
    if not score.independent:
        notes.append("Not independent: the result was made from other data, which may hold these texts.")
    return " ".join(notes)


class OtherFilePage(ResultPage):
    """The file stays, so that each result that is chosen is scored on it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._source: Source | None = None
        self.about = label(_ABOUT, "muted", wrap=True)
        self.text, self.label = OptionEditor(), OptionEditor()
        for editor, name in ((self.text, "Text"), (self.label, "Label")):
            editor.box.setAccessibleName(name)
            editor.setMinimumWidth(180)
            editor.edited.connect(self.follow)
        self._columns = panel(row(label("Text"), self.text, label("Label"), self.label, STRETCH))
        self.problem = Notice()
        self.score, self.notes = label(role="heading", wrap=True), label(role="muted", wrap=True)
        self.scores = ClassScores(session)
        title = "Open labelled texts to score on"
        top = row(
            self.about,
            button("Choose a file…", partial(ask_file_to_open, self, self._read, title), role="primary"),
            button("Choose a folder…", partial(ask_folder, self, title, self._read)),
            grow=self.about,
        )
        parts = top, self._columns, self.problem, self.score, self.notes, self.scores
        self.setLayout(column(*parts, gap=6, grow=self.scores))
        session.started_afresh.connect(self._forget)
        self._forget()

    def _forget(self) -> None:
        self.session.jobs.cancel(_JOB, f"read {_JOB}")
        self._source = None
        self._columns.hide()
        self._clear("")

    def _clear(self, problem: str) -> None:
        self.score.clear()
        self.notes.clear()
        self.scores.show_scores(None, ())
        self.problem.say(problem)

    def _read(self, path: Path) -> None:
        work = partial(read_source, path, ReadSettings())
        self.session.jobs.start(f"read {_JOB}", f"Opening {path.name}", work, self._use, self.problem.say)

    def _use(self, source: Source) -> None:
        """Columns with the open data's names come first, then the guesses."""
        assert self.session.dataset is not None
        corpus, self._source = self.session.dataset.corpus, source
        text = corpus.text_columns if set(corpus.text_columns) <= set(source.columns) else source.text
        texts = dict.fromkeys([*filter(None, [text]), *((name,) for name in source.columns)])
        self.text.set_options([(" + ".join(names), names) for names in texts])
        self.text.set_value(text)
        self.label.set_options([(name, name) for name in source.columns])
        self.label.set_value(corpus.label_column if corpus.label_column in source.columns else source.label)
        self._columns.show()
        self.follow()

    def show_result(self, kept: Kept, dataset: Dataset) -> None:
        source, session = self._source, self.session
        if source is None or session.opened is None:
            return
        read, own = (
            ReadSettings(text=self.text.value(), label=self.label.value()),
            session.opened.request.read,
        )
        recount = session.recount

        def work(progress: Progress) -> OtherScore:
            other = build_corpus(source, read.changed(rename=_renames(source, read.label, own)), progress)
            return score_other(recount.of(kept.result, dataset, progress), kept.result, other, progress)

        def done(score: OtherScore) -> None:
            found = score.evaluation
            self.score.setText(
                f"{shortened(score.data_name, 40)}: {in_sentence(found.metric.label)} {found.score:.3f} "
                f"(95%: {found.low:.3f} to {found.high:.3f})"
            )
            self.notes.setText(_notes(score))
            self.scores.show_scores(found, dataset.corpus.classes)

        self._clear("")
        session.jobs.start(_JOB, f"Scoring on {source.name}", work, done, self._clear)
