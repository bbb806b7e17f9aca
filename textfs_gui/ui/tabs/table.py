"""The tabs, as the window knows them before they can be imported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textfs_gui.ui.session import Session
    from textfs_gui.ui.widgets.tab import Tab


@dataclass(frozen=True)
class TabEntry:
    """`heading` and `text` stand in for the tab until there is data."""

    title: str
    heading: str
    text: str
    build: Callable[[Session], Tab]


def _dataset(session: Session) -> Tab:
    from textfs_gui.ui.tabs.dataset import DatasetTab

    return DatasetTab(session)


def _filters(session: Session) -> Tab:
    from textfs_gui.ui.tabs.filters import FiltersTab

    return FiltersTab(session)


def _search(session: Session) -> Tab:
    from textfs_gui.ui.tabs.search import SearchTab

    return SearchTab(session)


def _ensemble(session: Session) -> Tab:
    from textfs_gui.ui.tabs.ensemble import EnsembleTab

    return EnsembleTab(session)


TABS = (
    TabEntry(
        "Dataset",
        "Find the terms that tell your classes apart",
        "Open a table with a text and a label on each row, or a folder with one subfolder a class. "
        "You can also drop it on this window.",
        _dataset,
    ),
    TabEntry(
        "Filters",
        "Rank every term at once",
        "A filter scores each term on its own, and you choose where to cut the list. Open a file to begin.",
        _filters,
    ),
    TabEntry(
        "Search",
        "Find terms that work together",
        "A search tries sets of terms in a classifier, and so finds shorter lists than a filter. "
        "Open a file to begin.",
        _search,
    ),
    TabEntry(
        "Ensemble",
        "Many models in, a few small ones out",
        "An ensemble stacks many models, and prunes them to the few that matter. Open a file to begin, or "
        "use File ▸ Predict to label texts with a saved ensemble.",
        _ensemble,
    ),
)
