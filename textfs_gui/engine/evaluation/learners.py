"""Fitting any scikit-learn classifier: stoppable, silent, and the same on any number of threads."""

import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.metrics import MAX_LOSS
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Model

# An unfitted scikit-learn classifier. It is cloned for each fit.
Learner: TypeAlias = Any
Outcome = TypeVar("Outcome")

# L-BFGS holds the GIL for a time that grows with the coefficients, and keeps some 25 copies of them.
# Past this many, Newton-CG finds the same optimum without either fault.
MOST_LBFGS_COEFFICIENTS = 100_000


def learner_for(model: Model) -> Learner:
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import BernoulliNB, MultinomialNB
    from sklearn.svm import LinearSVC

    return {
        Model.LOGISTIC: LogisticRegression(max_iter=1000),
        Model.BERNOULLI_NB: BernoulliNB(),
        Model.MULTINOMIAL_NB: MultinomialNB(),
        # The dual solver draws from one random generator that all threads share.
        Model.SVM: LinearSVC(dual=False),
    }[model]


class _Watched(csr_array):
    """A matrix that notices Stop whenever a solver multiplies by it; callbacks exist only for L-BFGS."""

    progress = Progress()

    def __matmul__(self, other: Any) -> Any:
        self.progress.check()
        return super().__matmul__(other)


class _SingleThreadedBlas:
    """BLAS sums depend on its thread count. The limit is process-wide, so overlapping fits share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


single_threaded_blas = _SingleThreadedBlas().held


def class_shares(labels: Ints, class_count: int, weights: Floats | None = None) -> Floats:
    """The log-probabilities of a model that knows no term: it always guesses the largest class."""
    sizes = np.bincount(labels, weights, class_count)
    return clipped_log(sizes / sizes.sum())


def clipped_log(probabilities: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(probabilities, np.exp(-MAX_LOSS)))
    return logs


def _fit(
    learner: Learner, values: csr_array, labels: Ints, weights: Floats | None, progress: Progress
) -> Learner:
    from sklearn import clone

    progress.check()
    fresh = clone(learner)
    coefficients = values.shape[1] * len(np.unique(labels))
    if getattr(fresh, "solver", None) == "lbfgs" and coefficients > MOST_LBFGS_COEFFICIENTS:
        fresh.set_params(solver="newton-cg")
        values = csr_array(
            (values.data.astype(np.float32), values.indices, values.indptr), shape=values.shape
        )
    watched = _Watched(values)
    watched.progress = progress
    return fresh.fit(watched, labels, **({} if weights is None else {"sample_weight": weights}))


def abandonable(work: Callable[[], Outcome], progress: Progress) -> Outcome:
    """For a fit that nothing can interrupt: on Stop, it is left to end by itself and is thrown away."""
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="textfs-fit", daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        progress.check()
    return outcome.result()


def fit_and_predict(
    learner: Learner,
    values: csr_array,
    labels: Ints,
    unseen: csr_array,
    class_count: int,
    progress: Progress,
    weights: Floats | None = None,
) -> Floats:
    """Log-probabilities, `unseen`'s rows × all classes, also those that `labels` lacks.

    A learner without probabilities gives the softmax of its margins, which only orders the classes.
    """
    known = np.unique(labels)
    if values.shape[1] == 0 or len(known) == 1:
        return np.tile(class_shares(labels, class_count, weights), (unseen.shape[0], 1))
    aligned = np.full((unseen.shape[0], class_count), -MAX_LOSS)
    # Left in place: catch_warnings would restore other threads' filters too.
    warnings.filterwarnings("ignore", module=r"sklearn\.")
    with single_threaded_blas():
        if hasattr(learner, "predict_proba"):
            probabilities = _fit(learner, values, labels, weights, progress).predict_proba(unseen)
            aligned[:, known] = clipped_log(probabilities)
            return aligned
        # One class against the rest, as an SVM does anyway, so that Stop leaves little running.
        margins = np.zeros((unseen.shape[0], len(known)))
        for place in range(1 if len(known) == 2 else 0, len(known)):
            sides = (labels == known[place]).astype(np.int8)
            fitted = abandonable(partial(_fit, learner, values, sides, weights, progress), progress)
            margins[:, place] = fitted.decision_function(unseen)
    aligned[:, known] = np.maximum(log_softmax(margins, axis=1), -MAX_LOSS)
    return aligned
