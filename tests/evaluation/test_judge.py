import threading
import warnings

import numpy as np
import pytest
from invented import documents_of, invent
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_info, threadpool_limits

from textfs_gui.engine.core.errors import Stopped
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Metric, Model, Scoring
from textfs_gui.engine.evaluation import learners
from textfs_gui.engine.evaluation.judge import all_terms, held_out, interval, predict
from textfs_gui.engine.evaluation.learners import fit_and_predict, learner_for


def halves(sizes=(120, 80, 50)):
    documents = documents_of(*invent(sizes))
    rows = np.arange(len(documents))
    return documents.take(rows[rows % 3 > 0]), documents.take(rows[rows % 3 == 0])


def presence(documents, columns):
    return csr_array(documents.counts[:, columns].toarray() > 0, dtype=float)


@pytest.mark.parametrize("sizes", [(120, 50), (120, 80, 50)])
@pytest.mark.parametrize("size", [4, 60])
def test_the_judge_is_logistic_regression_on_presence(sizes, size):
    training, test = halves(sizes)
    columns = training.vocabulary[:size]
    model = LogisticRegression().fit(presence(training, columns), training.labels)
    found = held_out(training, test, columns, Scoring(), Progress())
    guesses = model.predict(presence(test, columns))
    assert found.score == pytest.approx(f1_score(test.labels, guesses, average="macro"))
    assert found.largest_class_score == pytest.approx(f1_score(test.labels, 0 * guesses, average="macro"))
    assert found.low < found.score < found.high
    loss = held_out(training, test, columns, Scoring(metric=Metric.LOG_LOSS), Progress())
    assert loss.score == pytest.approx(log_loss(test.labels, model.predict_proba(presence(test, columns))))


@pytest.mark.parametrize("metric", Metric)
def test_every_metric_beats_the_largest_class(metric):
    found = all_terms(*halves(), Scoring(metric=metric), Progress())
    assert found.low <= found.score <= found.high
    assert metric.sign * found.score > metric.sign * found.largest_class_score


@pytest.mark.parametrize("sizes", [(120, 50), (120, 80, 50)])
@pytest.mark.parametrize("model", Model)
def test_merged_rows_change_no_prediction(model, sizes):
    training, test = halves(sizes)
    columns = training.vocabulary[:6]
    plain = learner_for(model).fit(presence(training, columns), training.labels)
    found = predict(model, training, test, columns, Progress())
    assert np.array_equal(found.argmax(axis=1), plain.predict(presence(test, columns)))


def test_a_large_model_reaches_the_same_optimum(monkeypatch):
    training, test = halves()
    small = predict(Model.LOGISTIC, training, test, training.vocabulary, Progress())
    monkeypatch.setattr(learners, "MOST_LBFGS_COEFFICIENTS", 0)
    large = predict(Model.LOGISTIC, training, test, training.vocabulary, Progress())
    assert 0 < np.abs(np.exp(large) - np.exp(small)).max() < 0.01


def test_the_interval_of_accuracy_is_binomial_and_repeats_do_not_narrow_it():
    labels = np.zeros(400, dtype=np.int32)
    predictions = np.log(np.where(np.arange(400)[:, None] < 320, [0.9, 0.1], [0.1, 0.9]))
    scorer = scorer_for(Scoring(metric=Metric.ACCURACY), "ab", labels)
    assert interval(scorer, labels, predictions) == pytest.approx((0.8 - 0.0392, 0.8 + 0.0392), abs=0.006)
    rows = np.tile(np.arange(400), 4)
    assert interval(scorer, labels[rows], predictions[rows], rows) == interval(scorer, labels, predictions)
    assert score_predictions(scorer, labels, predictions) == 0.8


@pytest.mark.parametrize(
    "learner", [*map(learner_for, Model), RandomForestClassifier(5, random_state=0)], ids=str
)
def test_columns_stay_aligned_when_training_lacks_a_class(learner):
    labels = np.tile([0, 3], 10)
    values = csr_array(np.eye(4)[labels])
    found = np.exp(fit_and_predict(learner, values, labels, values, 5, Progress()))
    assert np.array_equal(found.argmax(axis=1), labels)
    assert found[:, [1, 2, 4]].max() < 1e-12


def test_without_terms_the_largest_class_is_guessed():
    training, test = halves((50, 120))
    found = predict(Model.LOGISTIC, training, test, training.vocabulary[:0], Progress())
    assert set(found.argmax(axis=1)) == {1}


class StopsAtThirdCheck(Progress):
    checks = 0

    def check(self):
        self.checks += 1
        if self.checks == 3:
            raise Stopped


@pytest.mark.parametrize(
    "learner", [LogisticRegression(), LogisticRegression(solver="newton-cg"), learner_for(Model.SVM)], ids=str
)
def test_stop_is_noticed_inside_a_fit(learner):
    training, _ = halves()
    values = presence(training, training.vocabulary)
    with pytest.raises(Stopped):
        fit_and_predict(learner, values, training.labels, values, 3, StopsAtThirdCheck())


def test_stop_does_not_wait_for_a_fit_that_cannot_be_interrupted():
    progress, release, ended = Progress(), threading.Event(), threading.Event()

    class Deaf(LinearSVC):
        def fit(self, *_):
            progress.stop()
            release.wait(10)
            ended.set()

    values = csr_array(np.eye(2))
    with pytest.raises(Stopped):
        fit_and_predict(Deaf(), values, np.arange(2), values, 2, progress)
    assert not ended.is_set()
    release.set()
    assert ended.wait(10)


def test_a_fit_that_does_not_converge_is_silent():
    training, _ = halves()
    values = presence(training, training.vocabulary)
    with warnings.catch_warnings(record=True) as leaked:
        warnings.simplefilter("always")
        fit_and_predict(LogisticRegression(max_iter=1), values, training.labels, values, 3, Progress())
    assert not leaked


def test_blas_threads_change_nothing_and_are_given_back():
    random = np.random.default_rng(0)
    values, labels = csr_array(random.random((60, 6000)) < 0.02, dtype=float), np.arange(60) % 4
    found = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            before = threadpool_info()
            found.append(fit_and_predict(LogisticRegression(), values, labels, values, 4, Progress()))
            assert threadpool_info() == before
    assert np.array_equal(*found)
