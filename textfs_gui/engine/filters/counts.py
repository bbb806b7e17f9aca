"""How many documents of each class hold each term: all that a filter needs to know."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.integers import stable_order
from textfs_gui.engine.terms.strings import offsets_from

# To count a term, score it and put it in order.
_BYTES_A_TERM = 70


def require_ranking_room(needed: float) -> None:
    require_memory(needed, "Ranking the terms", "Raise the lower DF limit, or use shorter n-grams.")


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Every array over terms follows `columns`. `held` is classes × terms, with no stored zeros.

    All scoring goes class by class, so `of_class` is where it notices a Stop of `progress`.
    """

    columns: Ints
    held: csr_array
    class_sizes: Ints
    df: Ints
    tf: Ints
    progress: Progress = field(default_factory=Progress)

    @cached_property
    def documents(self) -> int:
        return int(self.class_sizes.sum())

    @cached_property
    def present_classes(self) -> list[int]:
        """The classes that have documents, largest first."""
        order = np.argsort(-self.class_sizes, kind="stable")
        return [int(label) for label in order if self.class_sizes[label]]

    def of_class(self, label: int) -> tuple[Ints, Ints]:
        """The places in `columns`, ascending, of a class's terms, and how many of its documents hold each."""
        self.progress.check()
        row = slice(self.held.indptr[label], self.held.indptr[label + 1])
        return self.held.indices[row].astype(np.intp), self.held.data[row]


@kernel
def _tally(matrix: tuple[Ints, Ints, Ints], rows: Ints, place_of: Ints, tally: Ints, met: Ints) -> Ints:
    """Add the rows' documents and occurrences to `tally`. Return the places that had no documents before."""
    starts, columns, counts = matrix
    found = 0
    for row in rows:
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            place = np.uint32(place_of[np.uint32(columns[entry])])
            met[np.uint64(found)] = place
            found += tally[place, 0] == 0
            tally[place, 0] += 1
            tally[place, 1] += counts[entry]
    return met[:found]


def count_classes(
    documents: Documents,
    columns: Ints | None = None,
    progress: Progress | None = None,
    without: Ints | None = None,
) -> ClassCounts:
    """Count distinct `columns`, by default the vocabulary, in one pass over the matrix and with no copy.

    The documents at the places `without` count neither here nor for the vocabulary, which may then be empty.
    """
    matrix, recipe, progress = documents.counts, documents.recipe, progress or Progress()
    if columns is None:
        whole = without is None
        columns = documents.vocabulary if whole else documents.within(recipe.min_df, recipe.max_df, without)
    rows = stable_order(documents.labels.astype(np.int64))
    if without is not None:
        rows = rows[np.isin(rows, without, invert=True, kind="table")]
    sizes = np.bincount(documents.labels[rows], minlength=len(documents.classes))
    require_ranking_room(_BYTES_A_TERM * len(columns))
    # All other columns share a last place, which never looks new.
    width = len(columns)
    place_of = np.full(matrix.shape[1], width, np.int32)
    place_of[columns] = np.arange(width)
    tally, met, df = (
        np.zeros((width + 1, 2), np.int64),
        np.empty(width + 1, np.int32),
        np.zeros(width, np.int64),
    )
    tally[width] = 1
    places, held = [], []
    for members in np.split(rows, np.cumsum(sizes)[:-1]):
        progress.check()
        places.append(
            np.sort(_tally((matrix.indptr, matrix.indices, matrix.data), members, place_of, tally, met))
        )
        own = places[-1].astype(np.intp)
        held.append(tally[own, 0].astype(np.int32))
        df[own] += held[-1]
        tally[own, 0] = 0
    starts = offsets_from(np.array([len(own) for own in places])).astype(np.int32)
    table = csr_array((np.concatenate(held), np.concatenate(places), starts), shape=(len(sizes), width))
    return ClassCounts(columns, table, sizes, df, tally[:width, 1].copy(), progress)
