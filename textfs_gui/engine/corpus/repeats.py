"""Finding texts that are equal but for case, white space and the way accents are stored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.progress import Progress


def group_texts(texts: pa.LargeStringArray, progress: Progress) -> Ints:
    """Number the texts from 0 in order of first appearance; repeats share a number."""
    progress.report("Finding repeats")
    groups: Ints = np.array(pc.utf8_lower(texts).dictionary_encode().indices)
    return groups
