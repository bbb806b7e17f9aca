"""Log-probabilities, in which every model gives its predictions. None is lower than log loss counts it."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.metrics import MAX_LOSS


def clipped_log(probabilities: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(probabilities, np.exp(-MAX_LOSS)))
    return logs


def log_softmax(margins: Floats) -> Floats:
    """By each row's softmax. SciPy's would add its slow import to every command."""
    logs: Floats = margins.astype(float)
    logs -= logs.max(axis=1, keepdims=True)
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    np.maximum(logs, -MAX_LOSS, out=logs)
    return logs


def class_shares(labels: Ints, class_count: int, weights: Floats | None = None) -> Floats:
    """Those of a model that knows no term: it always guesses the largest class."""
    sizes = np.bincount(labels, weights, class_count)
    return clipped_log(sizes / sizes.sum())
