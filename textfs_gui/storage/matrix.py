"""A result's reduced document-term matrix as CSV or svmlight, written straight from its sparse counts."""

import io
import json
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Result
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.engine.terms.counting import count_given
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.storage.atomic import replacing
from textfs_gui.storage.cells import guarded
from textfs_gui.storage.suffixes import writer_for
from textfs_gui.storage.tables import write_csv

MOST_CSV_CELLS = 2_000_000_000
_CELLS_AT_ONCE, _COUNTS_AT_ONCE = 4_000_000, 200_000


def reduced_counts(result: Result, dataset: Dataset, progress: Progress) -> csr_array:
    """Every document of the dataset × the result's terms, counted under the result's own recipe."""
    recipe = result.origin.recipe
    assert isinstance(recipe, Recipe)
    if recipe.same_counts(dataset.training.recipe):
        columns = dataset.matrix.terms.find(result.terms)
        if (columns >= 0).all():
            return dataset.matrix.counts[:, columns]
    return count_given(dataset.corpus.texts, recipe, result.terms, progress)


def _joined(*parts: object) -> pa.Array:
    """Numbers and texts side by side, as one text a row."""
    texts = [
        pa.scalar(part, pa.large_string()) if isinstance(part, str) else pc.cast(part, pa.large_string())
        for part in (*parts, "")
    ]
    return pc.binary_join_element_wise(*texts)


def _write_lines(
    file: BinaryIO, starts: pa.Array, entries: pa.Array, bounds: Ints, ends: pa.Array | str
) -> None:
    rows = pc.binary_join(pa.LargeListArray.from_arrays(bounds, entries), pa.scalar("", pa.large_string()))
    lines = _joined(starts, rows, ends)
    file.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def _block(counts: csr_array, rows: slice) -> csr_array:
    block = counts[rows]
    block.sort_indices()
    return block


def _parts(dataset: Dataset) -> pa.Array:
    held = np.zeros(len(dataset.corpus), np.int8)
    held[dataset.split.test] = 1
    return pa.array(["training", "held-out"]).take(held)


def _write_csv(
    result: Result, dataset: Dataset, counts: csr_array, file: BinaryIO, progress: Progress
) -> None:
    corpus, (height, width) = dataset.corpus, counts.shape
    if height * width > MOST_CSV_CELLS:
        raise TextFSError(
            f"As CSV, {height:,} documents × {width:,} terms would take over "
            f"{2 * height * width / 1e9:,.0f} GB. Save them as .svmlight, or keep fewer terms."
        )
    # The brackets keep these apart from the words “row”, “class” and “part”.
    names = ["(row)", "(class)", "(part)", *result.terms["term"].to_pylist()]
    header = io.BytesIO()
    write_csv(pa.table([pa.array([], pa.int8())] * len(names), names=names), header, progress.quiet())
    file.write(header.getbuffer())
    classes = _joined(',"', pc.replace_substring(guarded(pa.array(corpus.classes)), '"', '""'), '",')
    numbers, parts = corpus.source.rows[corpus.source_rows], _parts(dataset)
    step = max(_CELLS_AT_ONCE // (width + 50), 1)
    for first in range(0, height, step):
        progress.report("Saving the matrix", first, height)
        rows = slice(first, first + step)
        block = _block(counts, rows)
        filled = np.diff(block.indptr) > 0
        previous = np.append(-1, block.indices)[:-1]
        previous[block.indptr[:-1][filled]] = -1
        last = np.where(filled, np.append(-1, block.indices)[block.indptr[1:]], -1)
        entries = _joined(pc.binary_repeat(",0", block.indices - previous - 1), ",", block.data)
        starts = _joined(numbers[rows], classes.take(corpus.labels[rows]), parts[rows])
        ends = _joined(pc.binary_repeat(",0", width - 1 - last), "\r\n")
        _write_lines(file, starts, entries, block.indptr, ends)


def _write_svmlight(
    result: Result, dataset: Dataset, counts: csr_array, file: BinaryIO, progress: Progress
) -> None:
    corpus, height = dataset.corpus, counts.shape[0]
    # SVMlight itself takes the sign of a label for one of two classes.
    targets = np.array([-1, 1]) if len(corpus.classes) == 2 else np.arange(1, len(corpus.classes) + 1)
    legend = [f"# class {t}: {json.dumps(name)}\n" for t, name in zip(targets, corpus.classes, strict=True)]
    terms = enumerate(result.terms["term"].to_pylist(), 1)
    legend += [f"# term {number}: {json.dumps(term)}\n" for number, term in terms]
    file.write("".join(legend).encode())
    numbers, parts = corpus.source.rows[corpus.source_rows], _parts(dataset)
    ones = _joined(" ", np.arange(1, counts.shape[1] + 1), ":1")
    step = max(_COUNTS_AT_ONCE * height // (counts.nnz + height), 1)
    for first in range(0, height, step):
        progress.report("Saving the matrix", first, height)
        rows = slice(first, first + step)
        block = _block(counts, rows)
        # Most counts are 1, so their entries are spelled only once.
        more = np.flatnonzero(block.data != 1)
        others, places = _joined(" ", block.indices[more] + 1, ":", block.data[more]), block.indices.copy()
        places[more] = len(ones) + np.arange(len(more))
        entries = pa.concat_arrays([ones, others]).take(places)
        ends = _joined(" # row ", numbers[rows], " ", parts[rows], "\n")
        _write_lines(file, targets[corpus.labels[rows]], entries, block.indptr, ends)


MATRIX_WRITERS = {".csv": _write_csv, ".svmlight": _write_svmlight}


def save_matrix(result: Result, dataset: Dataset, path: Path, progress: Progress) -> None:
    write = writer_for(path, MATRIX_WRITERS)
    counts = reduced_counts(result, dataset, progress)
    with replacing(path) as file:
        write(result, dataset, counts, file, progress)
