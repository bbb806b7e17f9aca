"""A document-term matrix as CSV, zeros and all, written straight from its sparse counts."""

from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import TEXT
from textfs_gui.storage.writers.counts import CLASS, PART, ROW, Matrix, by_row
from textfs_gui.storage.writers.csv_table import LINE_END, quoted, write_header
from textfs_gui.storage.writers.lines import joined, run_together, write_blocks

MOST_CELLS = 2_000_000_000


def write_matrix(matrix: Matrix, file: BinaryIO, progress: Progress) -> None:
    height, width = matrix.counts.shape
    if height * width > MOST_CELLS:
        raise TextFSError(
            f"As CSV, {height:,} documents × {width:,} terms would take over "
            f"{2 * height * width / 1e9:,.0f} GB. Save them as .svmlight, or keep fewer terms."
        )
    classes = quoted(pa.array(matrix.classes))

    def spell(rows: slice) -> pa.Buffer:
        block = matrix.block(rows)
        filled, columns = np.diff(block.indptr) > 0, np.append(-1, block.indices)
        previous = columns[:-1].copy()
        previous[block.indptr[:-1][filled]] = -1
        last = np.where(filled, columns[block.indptr[1:]], -1)
        entries = joined(pc.binary_repeat(",0", block.indices - previous - 1), ",", block.data)
        about = matrix.rows[rows], ",", classes.take(matrix.labels[rows]), ",", matrix.parts[rows]
        last_zeros = pc.binary_repeat(",0", width - 1 - last)
        return run_together(joined(*about, by_row(entries, block), last_zeros, LINE_END))

    write_header(pa.concat_arrays([pa.array([ROW, CLASS, PART], TEXT), matrix.terms]), file)
    write_blocks(file, height, 2 * height * width + matrix.sparse_size, spell, progress)
