"""Naive Bayes as weights and a bias: scikit-learn's models, in a third of the time and with no import."""

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.evaluation.weighting import Rows, rows_of
from textfs_gui.engine.objectives.logs import class_shares


@kernel
def _add_by_class(rows: Rows, labels: Ints, presence: bool, sums: Floats) -> None:
    values, columns, starts = rows
    for row in range(len(labels)):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            sums[np.uint32(columns[at]), np.uint32(labels[row])] += np.float32(1) if presence else values[at]


def _class_sums(values: csr_array, labels: Ints, class_count: int, *, presence: bool) -> Floats:
    sums = np.zeros((values.shape[1], class_count), np.float32)
    _add_by_class(rows_of(values), labels.astype(np.int32), presence, sums)
    return sums


def multinomial(
    values: csr_array, labels: Ints, class_weights: Floats, smoothing: float, sizes: Floats
) -> tuple[Floats, Floats]:
    """A column stands for `sizes` terms, and has the values of one of them times the root of that number."""
    class_count, roots = len(class_weights), np.sqrt(sizes, dtype=np.float32)
    weights = _class_sums(values, labels, class_count, presence=False)
    weights *= class_weights.astype(np.float32)
    weights /= roots[:, None]
    totals = np.bincount(labels, values @ roots, class_count) * class_weights
    weights += smoothing
    weights /= (totals + smoothing * sizes.sum()).astype(np.float32)
    # A class without documents would otherwise find every term likelier than the real classes find rare ones.
    if len(absent := np.flatnonzero(np.bincount(labels, minlength=class_count) == 0)):
        weights[:, absent] = weights.min()
    prior = class_shares(labels, class_count, class_weights[labels])
    return np.log(weights, out=weights), prior.astype(np.float32)


def bernoulli(values: csr_array, labels: Ints, class_count: int) -> tuple[Floats, Floats]:
    """For the presence of the values, whatever they are."""
    held = _class_sums(values, labels, class_count, presence=True)
    held += 1
    held /= (np.bincount(labels, minlength=class_count) + 2).astype(np.float32)
    lacking = np.log1p(-held)
    weights = np.log(held, out=held)
    weights -= lacking
    return weights, class_shares(labels, class_count) + lacking.sum(axis=0, dtype=float)
