"""Fitting each learner, and turning its margins into probabilities."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import ClassWeights
from textfs_gui.engine.ensemble.models import Linear, Model, Neighbours
from textfs_gui.engine.ensemble.settings import Learner, Values
from textfs_gui.engine.ensemble.trees import Lesson, grow_adaboost, grow_forest, grow_xgboost
from textfs_gui.engine.evaluation.bayes import multinomial
from textfs_gui.engine.evaluation.dual import Ascent, Ending
from textfs_gui.engine.evaluation.weighting import rows_of
from textfs_gui.engine.objectives.logs import class_shares
from textfs_gui.engine.objectives.problem import class_weights

# scikit-learn's C, and alpha for Naive Bayes. TF-IDF values are smaller than counts, hence the difference.
STRENGTHS = {
    Learner.LOGISTIC: {Values.COUNTS: 1.0, Values.TFIDF: 10.0},
    Learner.SVM: {Values.COUNTS: 0.1, Values.TFIDF: 1.0},
    Learner.NAIVE_BAYES: {Values.COUNTS: 1.0, Values.TFIDF: 0.1},
}
# By whether a fit is rough. Counts of long texts would need hundreds of passes.
_ENDINGS = {False: Ending(0.03, 30), True: Ending(0.2, 6)}
_GROWERS: dict[Learner, Callable[[Lesson], Model]] = {
    Learner.FOREST: partial(grow_forest, extra=False),
    Learner.EXTRA_TREES: partial(grow_forest, extra=True),
    Learner.ADABOOST: grow_adaboost,
    Learner.XGBOOST: grow_xgboost,
}
# Every text is compared with each of them, so without a limit the time would grow as the documents' square.
MOST_VOTERS = 20_000
_BLOCK = 1024
_CALIBRATING_CELLS = 100_000


def weigh_classes(labels: Ints, class_count: int, choice: ClassWeights) -> Floats:
    weights: Floats = class_weights(np.bincount(labels, minlength=class_count)[None], choice.power)[0]
    return weights


def _abandonable(grow: Callable[[], Model], progress: Progress) -> Model:
    """Nothing can interrupt one tree or round: on Stop, it is left to end by itself and is thrown away."""
    outcome: Future[Model] = Future()

    def run() -> None:
        try:
            outcome.set_result(grow())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="textfs-fit", daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        progress.check()
    return outcome.result()


def _voters(labels: Ints) -> Ints:
    """Evenly spaced through each class, and at least one of each."""
    classes = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    step = max(1.0, len(labels) / MOST_VOTERS)
    return np.sort(
        np.concatenate([rows[np.arange(0, len(rows) - 0.5, step).astype(int)] for rows in classes])
    )


def _neighbours(lesson: Lesson) -> Neighbours:
    voters = _voters(lesson.labels)
    values = lesson.values[voters]
    values.data /= np.repeat(np.sqrt((values * values).sum(axis=1)), np.diff(values.indptr))
    labels, weights = lesson.labels[voters].astype(np.int32), lesson.class_weights.astype(np.float32)
    return Neighbours(*rows_of(csr_array(values.T)), labels, weights)


class Fitter:
    """Fits a learner to the same documents, with any vocabulary. Each fit starts where the last ended."""

    def __init__(self, learner: Learner, values: Values) -> None:
        self._learner, self._values = learner, values
        self._ascent: Ascent | None = None

    def fit(self, lesson: Lesson, *, rough: bool = False, sizes: Floats | None = None) -> Model:
        """A `rough` fit is good enough to compare vocabularies.

        With `sizes`, the columns are merged twins, and a linear learner gives the weights of one of each.
        """
        learner, class_count = self._learner, len(lesson.class_weights)
        lesson.progress.check()
        if not lesson.values.nnz or (lesson.labels == lesson.labels[0]).all():
            prior = class_shares(lesson.labels, class_count, lesson.weights).astype(np.float32)
            return Linear(np.zeros((lesson.values.shape[1], class_count), np.float32), prior)
        if learner.has_trees:
            return _abandonable(partial(_GROWERS[learner], lesson), lesson.progress)
        if learner is Learner.NEIGHBOURS:
            return _neighbours(lesson)
        strength = STRENGTHS[learner][self._values]
        sizes = np.ones(lesson.values.shape[1]) if sizes is None else sizes
        if learner is Learner.NAIVE_BAYES:
            return Linear(*multinomial(lesson.values, lesson.labels, lesson.class_weights, strength, sizes))
        costs, logistic = lesson.class_weights * strength, learner is Learner.LOGISTIC
        self._ascent = self._ascent or Ascent(lesson.labels, costs, logistic=logistic)
        weights, bias = self._ascent.fit(lesson.values, _ENDINGS[rough], lesson.progress)
        return Linear(weights / np.sqrt(sizes, dtype=np.float32)[:, None], bias)


def margins_of(model: Model, values: csr_array, check: Callable[[], None]) -> Floats:
    """In blocks where that can take long, so that `check` can stop it."""
    check()
    if isinstance(model, Linear) or values.shape[0] <= _BLOCK:
        return model.margins(values)
    blocks = range(0, values.shape[0], _BLOCK)
    return np.concatenate([margins_of(model, values[start : start + _BLOCK], check) for start in blocks])


def probabilities_of(margins: Floats, sharpness: float) -> Floats:
    odds: Floats = np.exp(np.maximum(sharpness * (margins - margins.max(axis=1, keepdims=True)), -30))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def calibrate(margins: Floats, labels: Ints) -> float:
    """The factor for margins under which their softmax best fits unseen documents.

    As in Platt's method, a little doubt about the labels keeps it finite where no document is wrong.
    """
    step = 1 + margins.size // max(_CALIBRATING_CELLS, 1000 * margins.shape[1])
    margins, labels = margins[::step], labels[::step]
    doubt = 1 / (len(labels) + 2)
    wanted = (1 - doubt) * margins[np.arange(len(labels)), labels].mean() + doubt * margins.mean()
    low, high = -5.0, 5.0
    for _ in range(9):
        middle = (low + high) / 2
        expected = (probabilities_of(margins, float(np.exp(middle))) * margins).sum() / len(labels)
        low, high = (low, middle) if expected > wanted else (middle, high)
    return float(np.exp((low + high) / 2))
