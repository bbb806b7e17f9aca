"""Compiling and importing ahead of time, by running a method on a few made-up texts."""

import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Scoring
from textfs_gui.engine.methods.table import METHODS, run_method
from textfs_gui.engine.search.settings import Candidates
from textfs_gui.engine.terms.counting import count_terms
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.recipe import Recipe

# Whatever could make the run long, or refer to the user's data. The rest decides which kernels run.
_BRIEF = {
    "max_size": 3,
    "percent": None,
    "threshold": None,
    "size_percent": None,
    "target_class": None,
    "folds": 2,
    "candidates": Candidates.TOP,
    "top": 8,
    "generations": 2,
    "population": 4,
    "time_limit": None,
}


def _made_up(class_count: int, progress: Progress) -> Documents:
    rows = np.arange(12 * class_count, dtype=np.int32)
    labels = rows % class_count
    texts = [
        f"a{label} b{row % 5} c{row % 7} d{label}{row // class_count % 2}" for row, label in enumerate(labels)
    ]
    matrix = count_terms(pa.array(texts, pa.large_string()), Recipe(), progress)
    return Documents(matrix.counts, labels, rows, tuple("abc"[:class_count]), matrix.terms, Recipe(), 0)


def warm_up(
    method_name: str, progress: Progress, settings: Scoring | None = None, many_classes: bool = True
) -> None:
    """Afterwards the method's `seconds` are its own work, with these settings or else its defaults."""
    progress.report("Getting ready")
    settings = settings or METHODS[method_name].settings()
    brief = _BRIEF | {"size": 3 if getattr(settings, "size", None) else None}
    settings = settings.changed(**{name: brief[name] for name in brief.keys() & dict(settings).keys()})
    run_method(method_name, _made_up(3 if many_classes else 2, progress.quiet()), settings, progress.quiet())
