"""Labelled documents, ready to be counted."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.corpus.source import Source


@dataclass(frozen=True, eq=False)
class Corpus:
    """`labels` index `classes`, which are sorted. `groups` are equal for repeats of a text.

    `source_rows` gives each document's place in `source.table`. `skipped` has the columns row and reason;
    with the documents it adds up to `source.found`.
    """

    source: Source
    text_columns: tuple[str, ...]
    label_column: str
    texts: pa.LargeStringArray
    labels: Ints
    classes: tuple[str, ...]
    groups: Ints
    source_rows: Ints
    skipped: pa.Table
    fingerprint: str

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def class_sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def repeats(self) -> int:
        """How many documents repeat an earlier one."""
        return len(self) - int(self.groups.max()) - 1
