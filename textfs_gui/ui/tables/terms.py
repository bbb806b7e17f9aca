"""How the engine's tables of terms are shown."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textfs_gui.ui.tables.model import Column


def ranked(terms: pa.Table) -> pa.Table:
    return terms.add_column(0, "rank", [np.arange(1, len(terms) + 1, dtype=np.int32)])


def term_columns(classes: Sequence[str], score: Column, *, roomy: bool = True) -> list[Column]:
    """For a table that `ranked` has numbered. If it is `roomy`, the term takes the spare width."""
    return [
        Column("rank", "Rank", "The term's place in the list."),
        Column("term", "Term", stretch=roomy, characters=16),
        Column("class", "Points to", "The class that the term speaks for most strongly.", classes=classes),
        score,
        Column("df", "DF", "Document frequency: how many training documents hold the term."),
        Column("class_df", "In class", "How many of those documents are in the class that it points to."),
        Column("tf", "TF", "Word frequency: how often the term occurs in the training documents."),
    ]
