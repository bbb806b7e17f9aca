"""What the window knows, with no Qt in it and nothing heavy imported."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Evaluation, Origin, Result, Selection
from textfs_gui.engine.core.settings import Scoring, SplitSettings
from textfs_gui.engine.corpus.problems import Unreadable
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.terms.recipe import Recipe

if TYPE_CHECKING:
    from textfs_gui.engine.corpus.source import Source
    from textfs_gui.engine.methods.dataset import Dataset


@dataclass(frozen=True)
class Request:
    """All that the user chooses about the data."""

    path: Path
    read: ReadSettings = field(default_factory=ReadSettings)
    recipe: Recipe = field(default_factory=Recipe)
    split: SplitSettings = field(default_factory=SplitSettings)


@dataclass(frozen=True, eq=False)
class Attempt:
    """It has a dataset, or else the problem that prevents one; and a source once the file could be read."""

    request: Request
    source: Source | None
    dataset: Dataset | None = None
    problem: str = ""


def attempt(
    request: Request, earlier: Attempt | None, counted: Dataset | None, progress: Progress
) -> Attempt:
    """Load a request, redoing only what differs from `earlier` and reusing the counts of `counted`."""
    from textfs_gui.engine.corpus.loading import build_corpus, read_source
    from textfs_gui.engine.methods.dataset import prepare

    source = earlier.source if earlier else None
    try:
        if source is None or not source.settings.reads_like(request.read):
            source = read_source(request.path, request.read, progress)
        if earlier is not None and earlier.dataset is not None and earlier.request.read == request.read:
            corpus = earlier.dataset.corpus
        else:
            corpus = build_corpus(source, request.read, progress)
        return Attempt(request, source, prepare(corpus, request.recipe, request.split, progress, counted))
    except Unreadable:
        raise
    except TextFSError as error:
        return Attempt(request, source, problem=str(error))


@dataclass(eq=False)
class Kept:
    """A result in Results."""

    name: str
    result: Result
    classes: tuple[str, ...]
    saved_as: Path | None = None

    @property
    def baseline(self) -> tuple[object, ...]:
        """Results for which this is equal share their “all terms” score."""
        settings = self.result.settings
        return self.result.origin, settings.metric, settings.target_class


@dataclass(eq=False)
class Offer:
    """A list that a tab shows. It has no held-out score until the user keeps it."""

    dataset: Dataset
    method: str
    settings: Scoring
    selection: Selection
    parents: tuple[Result, ...] = ()


@dataclass(eq=False)
class Results:
    kept: list[Kept] = field(default_factory=list)
    all_terms: dict[tuple[object, ...], Evaluation | None] = field(default_factory=dict)

    def matching(self, offer: Offer) -> Kept | None:
        """The result that keeping this offer would only repeat."""
        for kept in self.kept:
            result = kept.result
            made_alike = (result.method, result.origin, result.settings, result.parents) == (
                offer.method,
                offer.dataset.origin,
                offer.settings,
                offer.parents,
            )
            ours, theirs = result.selection.columns, offer.selection.columns
            if made_alike and len(ours) == len(theirs) and (ours == theirs).all():
                return kept
        return None

    def add(self, result: Result, classes: tuple[str, ...]) -> Kept:
        taken = {kept.name for kept in self.kept}
        names = (f"{result.name} ({copy})" for copy in range(2, len(taken) + 2))
        name = next(name for name in (result.name, *names) if name not in taken)
        self.kept.append(Kept(name, result, classes))
        return self.kept[-1]

    @property
    def unsaved(self) -> list[Kept]:
        return [kept for kept in self.kept if kept.saved_as is None]


def what_changed(then: Origin, now: Origin | None) -> str:
    """Why something made from `then` is out of date; empty if it is not."""
    if now is None or then.fingerprint != now.fingerprint:
        return "the data has changed"
    if then.recipe != now.recipe:
        return "the recipe has changed"
    return "the split has changed" if then.split != now.split else ""
