"""What every command that reads a labelled file shares."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textfs_gui.cli.options import add_options, idle_notes, settings_from
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import SplitSettings
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.terms.lists import load_stop_words, load_taxonomy
from textfs_gui.engine.terms.recipe import Recipe

if TYPE_CHECKING:
    from textfs_gui.engine.corpus.corpus import Corpus
    from textfs_gui.engine.methods.dataset import Dataset

# A recipe holds these lists themselves; on the command line they are named.
_LISTS = {
    "stop_words": {
        "action": "append",
        "metavar": "LIST",
        "help": "Leave out the words of a language's list, such as english, or of a file. May be repeated.",
    },
    "taxonomy": {
        "action": "append",
        "metavar": "FILE",
        "help": "A table of words or phrases and the concept that each stands for. May be repeated.",
    },
}


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="The labelled texts.")
    add_options(parser, "reading the file", ReadSettings)
    add_options(parser, "terms", Recipe, _LISTS)
    add_options(parser, "held-out documents", SplitSettings)


@dataclass(frozen=True)
class Data:
    """A file and how to prepare it. Making one checks the options, and does not read the file."""

    path: Path
    reading: ReadSettings
    recipe: Recipe
    split: SplitSettings
    inputs: tuple[Path, ...]

    @classmethod
    def of(cls, arguments: Namespace) -> Data:
        stop_lists, taxonomies = (getattr(arguments, name, []) for name in _LISTS)
        lists = {
            "stop_words": [word for source in stop_lists for word in load_stop_words(source)],
            "taxonomy": [pair for source in taxonomies for pair in load_taxonomy(Path(source))],
        }
        return cls(
            arguments.file,
            settings_from(arguments, ReadSettings),
            settings_from(arguments, Recipe, **{name: rows for name, rows in lists.items() if rows}),
            settings_from(arguments, SplitSettings),
            (arguments.file, *map(Path, stop_lists + taxonomies)),
        )

    def corpus(self, progress: Progress) -> Corpus:
        from textfs_gui.engine.corpus.loading import load_corpus

        return load_corpus(self.path, self.reading, progress, ask=True)

    def dataset(self, corpus: Corpus, progress: Progress) -> Dataset:
        from textfs_gui.engine.methods.dataset import prepare

        return prepare(corpus, self.recipe, self.split, progress)

    def notes(self, dataset: Dataset) -> list[str]:
        skipped = len(dataset.corpus.skipped)
        lost = [f"Rows skipped: {skipped:,}. textfs inspect says why."] if skipped else []
        return [*lost, *dataset.notes, *idle_notes(self.reading, self.recipe, self.split)]


def sizes(dataset: Dataset) -> dict[str, object]:
    return {
        "training_documents": len(dataset.training),
        "held_out_documents": len(dataset.split.test),
    }
