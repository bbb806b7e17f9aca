"""Terms in order of a filter's score, and where that list is cut."""

import math
from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.filters.counts import ClassCounts, count_classes
from textfs_gui.engine.filters.formulas import FORMULAS
from textfs_gui.engine.filters.scores import class_lists, score_terms
from textfs_gui.engine.filters.settings import Combine, Filter, FilterSettings
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.integers import stable_order

# Scores that agree in this many leading bits are tied: the rest is rounding, from the order of a sum.
_SIGNIFICANT_BITS = 36


@dataclass(frozen=True, eq=False)
class Ranking:
    """Columns of the term matrix, best first. The first `pinned` are pinned terms.

    After those, scores fall along it, unless classes take turns.
    """

    columns: Ints
    scores: Floats
    pinned: int = 0

    def __len__(self) -> int:
        return len(self.columns)

    def cut(self, settings: FilterSettings) -> "Ranking":
        """The part that the settings' size, percent or threshold keeps. It may be empty, but loses no pin."""
        kept: slice | Ints = slice(settings.size and max(settings.size, self.pinned))
        if settings.percent is not None:
            kept = slice(max(1, self.pinned, math.floor(len(self) * settings.percent / 100 + 0.5)))
        elif settings.threshold is not None:
            high = _rounded(self.scores) >= _rounded(np.array(settings.threshold))
            high[: self.pinned] = True
            kept = np.flatnonzero(high)
        return Ranking(self.columns[kept], self.scores[kept], self.pinned)


def _rounded(scores: Floats) -> Floats:
    mantissas, exponents = np.frexp(scores)
    rounded: Floats = np.ldexp(np.rint(mantissas * 2.0**_SIGNIFICANT_BITS), exponents - _SIGNIFICANT_BITS)
    return rounded


def best_first(scores: Floats) -> Ints:
    return np.argsort(-_rounded(scores), kind="stable")


@kernel
def _take_turns(queued: Ints, starts: Ints, term_count: int) -> Ints:
    """Each queue in turn gives its first term not yet taken. The last queue waits for all the others."""
    order = np.empty(term_count, dtype=np.int64)
    taken = np.zeros(term_count, dtype=np.bool_)
    heads = starts[:-1].copy()
    count, before, last = 0, -1, len(heads) - 1
    while count < term_count:
        first, end = (0, last) if count > before else (last, last + 1)
        before = count if first == 0 else term_count
        for queue in range(first, end):
            while heads[queue] < starts[queue + 1] and taken[queued[heads[queue]]]:
                heads[queue] += 1
            if heads[queue] < starts[queue + 1]:
                order[count] = queued[heads[queue]]
                taken[order[count]] = True
                count += 1
    return order


def _in_turns(counts: ClassCounts, filter: Filter, overall: Ints) -> Ints:
    queues = []
    for _, places, _, scores in class_lists(counts, FORMULAS[filter].one_class):
        queues.append(places[best_first(scores)])
    queues.append(overall)
    return _take_turns(np.concatenate(queues), np.cumsum([0, *map(len, queues)]), len(overall))


def order_terms(
    counts: ClassCounts, scores: Floats, filter: Filter, combine: Combine, pinned: Ints
) -> tuple[Ints, Ranking]:
    """Places in `counts.columns`, pins and then the best first, and their Ranking. Ties keep their order."""
    counts.progress.check()
    order = best_first(scores)
    counts.progress.check()
    if combine is Combine.TURNS:
        order = _in_turns(counts, filter, order)
    first = np.isin(counts.columns, pinned)[order]
    order = np.concatenate([order[first], order[~first]])
    return order, Ranking(counts.columns[order], scores[order], int(first.sum()))


def rank(
    documents: Documents,
    filter: Filter,
    combine: Combine = Combine.MAX,
    columns: Ints | None = None,
    progress: Progress | None = None,
    without: Ints | None = None,
) -> Ranking:
    """Rank what `count_classes` counts. Ties go to higher DF, then to spelling."""
    if columns is not None:
        columns = columns[stable_order((len(documents) - documents.df[columns]) << 32 | columns)]
    counts = count_classes(documents, columns, progress, without)
    return order_terms(counts, score_terms(counts, filter, combine), filter, combine, documents.pinned)[1]
