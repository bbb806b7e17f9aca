"""How the Ensemble tab shows base models, and the pruned stack beside its rivals."""

from collections.abc import Sequence

import pyarrow as pa
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from textfs_gui.engine.ensemble.base import Summary
from textfs_gui.engine.ensemble.findings import Findings
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Spec
from textfs_gui.engine.evaluation.settings import Resampling
from textfs_gui.engine.evaluation.validation import Validation
from textfs_gui.ui.tables.model import Column, Row
from textfs_gui.ui.widgets.parts import label
from textfs_gui.ui.wording import counted, duration, in_sentence, tooltip

_STACKS = {
    "Pruned stack": "The models that pruning kept, under the ensemble model. This is what is saved.",
    "Full stack": "All the base models, under the ensemble model.",
    "Best single": "The base model that scored best on the training documents.",
}


def _score(score: float | None) -> str:
    return "" if score is None else f"{score:.3f}"


def _problem(record: Row) -> str:
    return str(record["problem"])


MODEL_COLUMNS = (
    Column("fate", "Pruning", "Whether pruning kept the model.", remark=_problem, characters=10),
    Column("learner", "Learner", characters=17),
    Column("kind", "Terms", "The kind of term, and what the model sees of it.", stretch=True),
    Column("limits", "DF limits", "The chosen DF limits: at least so many documents, at most this share."),
    Column("before", "Before", "The terms of this kind in the training documents."),
    Column("after", "After", "The terms that are left after shrinking."),
    Column("score", "Score", "Its score on training documents that it was not fitted on.", text=_score),
    Column("seconds", "Time", text=lambda seconds: "" if seconds is None else duration(seconds)),
)


def _record(model: Summary, kept: Sequence[Spec] | None) -> Row:
    spec, cell = model.spec, model.chosen
    record: Row = {"learner": spec.learner.label, "kind": f"{spec.gram.label}, {spec.values.label}"}
    if model.problem:
        return record | {"fate": "Failed", "problem": model.problem}
    return record | {
        "fate": "" if kept is None else "Kept" if spec in kept else "Discarded",
        "problem": "",
        "limits": "Lasso" if cell is None else f"≥{cell.min_df}, ≤{100 * cell.max_df:.3g}%",
        "before": model.terms_before,
        "after": model.terms,
        "score": model.score,
        "seconds": model.seconds,
    }


def models_table(models: Sequence[Summary], kept: Sequence[Spec] | None) -> pa.Table:
    """`kept` is None until pruning has ended."""
    types = dict.fromkeys(("fate", "problem", "learner", "kind", "limits"), pa.string())
    types |= {"before": pa.int64(), "after": pa.int64(), "score": pa.float64(), "seconds": pa.float64()}
    return pa.Table.from_pylist([_record(model, kept) for model in models], pa.schema(types))


def split_of(settings: EnsembleSettings, test_share: float) -> str:
    """Base training, ensemble training and test, such as 60:20:20."""
    ensemble = (1 - test_share) / settings.parts
    return ":".join(f"{100 * share:.0f}" for share in (1 - test_share - ensemble, ensemble, test_share))


def savings(findings: Findings) -> str:
    pruned, full = findings.pruned, findings.full
    return (
        f"Kept {pruned.models} of {counted(full.models, 'model')} and {pruned.terms / full.terms:.0%} of "
        f"their terms; predicts {full.seconds / pruned.seconds:.1f}× as fast."
    )


def validated(validation: Validation, documents: str) -> str:
    noun = "fold" if validation.resampling is Resampling.FOLDS else "bootstrap sample"
    done = len(validation.scores)
    rounds = ("" if done == validation.rounds else f"{done} of ") + counted(validation.rounds, noun)
    return (
        f"Validated over {rounds} of {documents}: {in_sentence(validation.metric.label)} "
        f"{validation.mean:.3f} ± {validation.spread:.3f}"
    )


class Standings(QFrame):
    """A row for each of the three stacks. Hidden while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._titles = [label(title, "muted") for title in ("", "Models", "Terms", "Prediction")]
        self._names = [
            label(name, "" if at else "heading", tip=tip) for at, (name, tip) in enumerate(_STACKS.items())
        ]
        self.cells = [
            [label(role="" if at else "heading") for _ in self._titles] for at in range(len(_STACKS))
        ]
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 4, 10, 4)
        grid.setVerticalSpacing(0)
        for down, line in enumerate((self._titles, *self.cells)):
            for across, cell in enumerate(line, 1):
                grid.addWidget(cell, down, across, Qt.AlignmentFlag.AlignRight)
        for down, name in enumerate(self._names, 1):
            grid.addWidget(name, down, 0)
        self.hide()

    def show_findings(self, findings: Findings) -> None:
        standings, metric = (findings.pruned, findings.full, findings.single), findings.settings.metric
        held_out = findings.pruned.held_out_score is not None
        self._titles[0].setText(
            f"Held-out {in_sentence(metric.label)}" if held_out else "Search score (optimistic)"
        )
        self._titles[-1].setToolTip(tooltip(f"The time to label {counted(findings.timed_texts, 'text')}."))
        self._names[-1].setText(f"Best single: {findings.best.label}")
        for cells, each in zip(self.cells, standings, strict=True):
            score = _score(each.held_out_score if held_out else each.search_score)
            texts = score, str(each.models), f"{each.terms:,}", f"{1000 * each.seconds:,.0f} ms"
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        self.show()
