"""Terms as a table, with the class that each points to, its counts and its scores."""

import pyarrow as pa

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.filters.counts import ClassCounts, count_classes, require_ranking_room
from textfs_gui.engine.filters.ranking import Ranking, order_terms
from textfs_gui.engine.filters.scores import Pointers, point, score_terms
from textfs_gui.engine.filters.settings import Combine, Filter
from textfs_gui.engine.terms.documents import Documents

_WORTH_THREADS = 5000  # terms a class
_BYTES_A_ROW = 220
_AS_COUNTED = slice(None)


def describe(
    documents: Documents,
    counts: ClassCounts,
    pointers: Pointers,
    scores: Floats,
    order: Ints | slice = _AS_COUNTED,
) -> pa.Table:
    """kind, key, term, class (empty for a term that points to none), score, df, tf and class_df."""
    table = documents.terms.table(counts.columns[order])
    counts.progress.check()
    classes = pa.array(["", *documents.classes], pa.large_string()).take(pointers.labels[order] + 1)
    columns = {
        "class": classes,
        "score": scores[order],
        "df": counts.df[order],
        "tf": counts.tf[order],
        "class_df": pointers.class_df[order],
    }
    for name, values in columns.items():
        table = table.append_column(name, [values])
    return table


def score_table(
    documents: Documents, filter: Filter, combine: Combine, progress: Progress
) -> tuple[Ranking, pa.Table]:
    """The filter's ranking of the vocabulary, and a row for each term in that order.

    The columns are those of `describe`, one for each other filter, and `rare`: too rare for chi-square.
    """
    progress.report("Scoring terms")
    counts = count_classes(documents, progress=progress)
    require_ranking_room(_BYTES_A_ROW * len(counts.columns))
    # On short arrays, threads would only queue for the GIL.
    apply = in_parallel if counts.held.nnz > _WORTH_THREADS * len(documents.classes) else map
    scores = dict(zip(Filter, apply(lambda each: score_terms(counts, each, combine), Filter), strict=True))
    order, ranking = order_terms(counts, scores[filter], filter, combine, documents.pinned)
    pointers = point(counts)
    table = describe(documents, counts, pointers, scores[filter], order)
    for each, values in scores.items():
        progress.check()
        if each.value not in table.column_names:
            table = table.append_column(each.value, [values[order]])
    return ranking, table.append_column("rare", [pointers.rare[order]])
