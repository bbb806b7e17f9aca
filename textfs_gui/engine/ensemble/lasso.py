"""Shrinking a vocabulary by lasso."""

import warnings

import numpy as np

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Weighting
from textfs_gui.engine.evaluation.grid import Fold


def kept_by_lasso(fold: Fold, weighting: Weighting, strength: float, progress: Progress) -> Ints:
    """The places of the terms that least squares under an L1 penalty uses for any class, and the pinned.

    Columns have unit length, so with two classes a term enters when it is `strength` standard errors from
    being useless. More classes share one threshold, from their summed variance: a small class's own would be
    so low that any of its terms passed.
    """
    from sklearn.linear_model import Lasso

    kept = fold.pinned.copy()
    if not len(kept):
        return np.flatnonzero(kept)
    table = fold.weigher(np.arange(len(kept)), weighting)(fold.counts, fold.seen).tocsc().astype(float)
    table.data /= np.repeat(np.sqrt((table * table).sum(axis=0)), np.diff(table.indptr))
    warnings.filterwarnings("ignore", module=r"sklearn\.")
    known, sizes = np.unique(fold.labels, return_counts=True)
    threshold = strength * np.sqrt((1 - np.square(sizes / sizes.sum()).sum()) / 2)
    for label in known[1:] if len(known) <= 2 else known:
        progress.check()
        sides = (fold.labels == label).astype(float)
        # A term that alone is nowhere near the threshold is not tried: with many classes, nearly all.
        likely = np.flatnonzero(np.abs((sides - sides.mean()) @ table) > threshold / 2)
        if len(likely):
            lasso = Lasso(threshold / len(sides), max_iter=20, tol=1e-3, copy_X=False)
            kept[likely] |= lasso.fit(table[:, likely], sides).coef_ != 0
    return np.flatnonzero(kept)
