"""From the term matrix to a Problem: the candidates' columns are picked, and equal documents merged."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.core.metrics import Scorer
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.objectives.base import in_pieces, inverse, pieces_of
from textfs_gui.engine.objectives.problem import Problem, group_equals, scrambled
from textfs_gui.engine.terms.integers import stable_order

_ENTRY_COST = 100  # it is mostly a wait for memory
_BYTES_AN_ENTRY = 8


class Task(NamedTuple):
    """What is to be learnt, and how it is scored. `labels` and `folds` are the documents'."""

    labels: Ints
    folds: Ints
    classes: int
    scorer: Scorer


class _Matrix(NamedTuple):
    starts: Ints
    columns: Ints
    counts: Ints
    place_of: Ints  # for each column, its candidate or -1
    presence: bool


@kernel
def _hash_documents(matrix: _Matrix, first: int, cells: Ints, hashes: Ints) -> None:
    """For the documents from `first` on, of their cells and their values of the candidates."""
    for index in range(len(cells)):
        total = scrambled(-2 - cells[index])
        for entry in range(matrix.starts[first + index], matrix.starts[first + index + 1]):
            place = matrix.place_of[np.uint32(matrix.columns[entry])]
            total += scrambled(place + 1) * np.uint64(
                (place >= 0) * (1 if matrix.presence else matrix.counts[entry])
            )
        hashes[index] = total


@kernel
def _deal(matrix: _Matrix, documents: Ints, first: int, ends: Ints, rows: Ints, values: Ints) -> None:
    """Append `documents`, as the rows from `first` on, to their candidates. With no room, only count."""
    for index, document in enumerate(documents):
        for entry in range(matrix.starts[document], matrix.starts[document + 1]):
            place = matrix.place_of[np.uint32(matrix.columns[entry])]
            if place >= 0:
                if len(rows):
                    rows[ends[place]] = first + index
                    if not matrix.presence:
                        values[ends[place]] = matrix.counts[entry]
                ends[place] += 1


def _by_candidate(matrix: _Matrix, documents: Ints, size: int, progress: Progress) -> tuple[Ints, Ints, Ints]:
    pieces = pieces_of(np.diff(matrix.starts)[documents] * _ENTRY_COST + 1)

    def deal(ends: Ints, rows: Ints, values: Ints) -> None:
        for piece in pieces:
            progress.check()
            _deal(matrix, documents[piece], piece.start, ends, rows, values)

    starts, no_room = np.zeros(size + 1, np.int64), np.empty(0, np.int32)
    deal(starts[1:], no_room, no_room)
    starts = starts.cumsum()
    require_memory(
        starts[-1] * _BYTES_AN_ENTRY,
        "Preparing the search",
        "Use fewer candidates, such as a filter's top N.",
    )
    rows, values = np.empty(starts[-1], np.int32), np.ones(starts[-1], np.int32)
    deal(starts.copy(), rows, values)
    return starts, rows, values


def lay_out(
    counts: csr_array, columns: Ints, presence: bool, task: Task, progress: Progress
) -> tuple[Problem, Ints]:
    """Return the problem whose candidates are `columns` of `counts`, and each document's row in it."""
    place_of = np.full(counts.shape[1], -1, np.int32)
    place_of[columns] = np.arange(len(columns), dtype=np.int32)
    indices, data = (part.astype(np.int32, copy=False) for part in (counts.indices, counts.data))
    matrix = _Matrix(counts.indptr.astype(np.int64), indices, data, place_of, presence)
    cells = task.folds.astype(np.int64) * task.classes + task.labels
    hashes = np.empty(len(cells), np.uint64)
    in_pieces(
        lambda piece: _hash_documents(matrix, piece.start, cells[piece], hashes[piece]),
        np.diff(matrix.starts) * _ENTRY_COST + 1,
        progress,
    )
    group_of, firsts = group_equals(hashes)
    order = stable_order(cells[firsts])
    kept, row_of_group = firsts[order], inverse(order)
    labels, folds, copies = (
        part.astype(np.int32) for part in (task.labels[kept], task.folds[kept], np.bincount(group_of)[order])
    )
    actual = np.bincount(cells, minlength=(int(folds[-1]) + 1) * task.classes).reshape(-1, task.classes)
    fold_starts = np.searchsorted(folds, np.arange(len(actual) + 1))
    entries = _by_candidate(matrix, kept, len(columns), progress)
    return Problem(*entries, labels, folds, copies, fold_starts, actual, task.scorer), row_of_group[group_of]
