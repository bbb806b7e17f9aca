"""An ensemble as the user keeps it: what predicts, and what was learned in making it."""

from dataclasses import dataclass

from textfs_gui.engine.core.result import Point
from textfs_gui.engine.ensemble.base import Summary
from textfs_gui.engine.ensemble.predictor import Predictor
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Spec


@dataclass(frozen=True)
class Standing:
    """`seconds` is the time from texts to probabilities, for `Findings.timed_texts` texts."""

    models: int
    terms: int
    search_score: float
    held_out_score: float | None
    seconds: float


@dataclass(frozen=True)
class Findings:
    """`models` are all that were tried, and `single` is the standing of `best`, the best of them alone."""

    settings: EnsembleSettings
    models: tuple[Summary, ...]
    history: tuple[Point, ...]
    best: Spec
    pruned: Standing
    full: Standing
    single: Standing
    timed_texts: int


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`text_columns` are those that it was trained on, to look for in a new file."""

    predictor: Predictor
    findings: Findings
    text_columns: tuple[str, ...]

    @property
    def kept(self) -> list[Spec]:
        return [member.spec for member in self.predictor.stack.members]
