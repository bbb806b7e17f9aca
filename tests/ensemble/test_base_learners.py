"""Each learner against scikit-learn's or XGBoost's own, through the plain arrays that predict."""

from dataclasses import replace

import numpy as np
import pytest
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from invented import documents_of, invent
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import ClassWeights
from textfs_gui.engine.ensemble import learners
from textfs_gui.engine.ensemble.blend import column_count
from textfs_gui.engine.ensemble.learners import STRENGTHS, Fitter, calibrate, weigh_classes
from textfs_gui.engine.ensemble.models import NEIGHBOURS, Tied
from textfs_gui.engine.ensemble.settings import Learner, Values
from textfs_gui.engine.ensemble.trees import Lesson
from textfs_gui.engine.ensemble.twins import Twins
from textfs_gui.engine.evaluation.grid import Fold

SIZES = {"two": (150, 70), "three": (90, 70, 40), "eleven": (24,) * 11}


@pytest.fixture(scope="module", params=SIZES)
def fold(request):
    documents = documents_of(*invent(SIZES[request.param]))
    return Fold(documents, documents.folds(4) == 0, 1)


def fitted(fold, learner, values=Values.TFIDF, class_count=None, trees=8):
    """The lesson, the unseen documents' values, and their margins."""
    weigh = fold.weigher(np.arange(len(fold.columns)), values.weighting)
    weights = weigh_classes(fold.labels, class_count or fold.labels.max() + 1, ClassWeights.SQUARE_ROOT)
    values_seen, unseen = (weigh(fold.counts, rows) for rows in (fold.seen, fold.own))
    lesson = Lesson(values_seen, fold.labels, weights, trees, 0, Progress())
    model = Fitter(learner, values).fit(lesson)
    assert model.sound(len(fold.columns), len(weights))
    return lesson, unseen, model.margins(unseen)


@pytest.mark.parametrize("values", Values)
def test_logistic_regression(fold, values):
    lesson, unseen, margins = fitted(fold, Learner.LOGISTIC, values)
    peer = LogisticRegression(
        C=STRENGTHS[Learner.LOGISTIC][values], fit_intercept=False, tol=1e-8, max_iter=999
    )
    seen, unseen = (np.column_stack([x.toarray(), np.ones(x.shape[0])]) for x in (lesson.values, unseen))
    expected = peer.fit(seen, fold.labels, lesson.weights).predict_proba(unseen)
    assert softmax(margins, axis=1) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("values", Values)
def test_linear_svm(fold, values):
    lesson, unseen, margins = fitted(fold, Learner.SVM, values)
    peer = LinearSVC(C=STRENGTHS[Learner.SVM][values], dual=False, tol=1e-8)
    expected = peer.fit(lesson.values, fold.labels, lesson.weights).decision_function(unseen)
    assert (margins if expected.ndim == 2 else margins[:, 1]) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("values", Values)
def test_naive_bayes(fold, values):
    lesson, unseen, margins = fitted(fold, Learner.NAIVE_BAYES, values)
    peer = MultinomialNB(alpha=STRENGTHS[Learner.NAIVE_BAYES][values])
    expected = peer.fit(lesson.values, fold.labels, lesson.weights).predict_joint_log_proba(unseen)
    assert margins == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("values", Values)
@pytest.mark.parametrize("learner", [learner for learner in Learner if learner.is_linear])
def test_merging_twins_gives_the_same_model(learner, values):
    documents = documents_of(*invent(SIZES["three"]), ngrams=(1, 3))
    pinned = np.flatnonzero(documents.df == 1)[::50]  # cuts through sets of twins
    fold = Fold(replace(documents, pinned=pinned), documents.folds(4) == 0, 1)
    twins = Twins(fold)
    for span in (fold.span(1, 0.2), fold.span(2, 1.0)):
        weigh = fold.weigher(fold.kept(span), values.weighting)
        seen, unseen = (weigh(fold.counts, rows) for rows in (fold.seen, fold.own))
        lesson = Lesson(seen, fold.labels, np.array([1.0, 2, 3]), 1, 0, Progress())
        expected = Fitter(learner, values).fit(lesson).margins(unseen)
        merged, merged_unseen, sizes = twins.merged(span, values.weighting)
        small = Fitter(learner, values).fit(replace(lesson, values=merged), sizes=sizes)
        tied, terms = Tied(small.weights, small.bias, twins.columns(span)), seen.shape[1]
        assert len(sizes) < sizes.sum() == terms and tied.sound(terms, 3)
        assert not replace(tied, rows=tied.rows + 1).sound(terms, 3)
        assert tied.margins(unseen) == pytest.approx(expected, abs=1e-3)
        assert small.margins(merged_unseen) == pytest.approx(expected, abs=1e-3)


def test_xgboost_ends_when_watched_documents_gain_nothing(fold):
    lesson, unseen, _ = fitted(fold, Learner.XGBOOST, trees=1)
    lesson = replace(lesson, trees=1000, watched=(unseen, fold.unseen_labels))
    model = Fitter(Learner.XGBOOST, Values.TFIDF).fit(lesson)
    assert 8 < len(model.roots) / column_count(len(lesson.class_weights)) < 100


@pytest.mark.parametrize(
    ("learner", "kind"),
    [(Learner.FOREST, RandomForestClassifier), (Learner.EXTRA_TREES, ExtraTreesClassifier)],
)
def test_forests_vote_much_as_scikit_learn_s_do(fold, learner, kind):
    lesson, unseen, margins = fitted(fold, learner, trees=120)
    peer = kind(60, random_state=0).fit(lesson.values, fold.labels, lesson.weights)
    assert np.abs(softmax(margins, axis=1) - peer.predict_proba(unseen)).mean() < 0.06


@pytest.mark.parametrize("values", Values)
def test_a_tree_of_all_documents_is_pure(fold, values):
    lesson = fitted(fold, Learner.EXTRA_TREES, values, trees=1)[0]
    assert (
        Fitter(Learner.EXTRA_TREES, values).fit(lesson).margins(lesson.values).argmax(axis=1) == fold.labels
    ).all()


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=2, max_size=25), st.sampled_from(list(Learner)))
def test_empty_repeated_and_conflicting_documents_give_sound_models(rows, learner):
    table = np.array(rows)
    lesson = Lesson(csr_array(table[:, 1:].astype(float)), table[:, 0], np.ones(3), 3, 0, Progress())
    model = Fitter(learner, Values.COUNTS).fit(lesson)
    assert model.sound(3, 3) and np.isfinite(model.margins(lesson.values)).all()


def test_adaboost(fold):
    lesson, unseen, margins = fitted(fold, Learner.ADABOOST)
    peer = AdaBoostClassifier(n_estimators=8, random_state=0).fit(lesson.values, fold.labels, lesson.weights)
    assert (margins.argmax(axis=1) == peer.predict(unseen)).all()


@pytest.mark.parametrize("values", Values)
def test_xgboost(fold, values):
    lesson, unseen, margins = fitted(fold, Learner.XGBOOST, values)
    start = 0.5 if margins.shape[1] == 2 else 0.0
    peer = xgboost.XGBClassifier(n_estimators=8, tree_method="exact", base_score=start, n_jobs=1)
    expected = peer.fit(lesson.values, fold.labels, sample_weight=lesson.weights).predict_proba(unseen)
    assert softmax(margins, axis=1) == pytest.approx(expected, abs=1e-4)


def test_neighbours_vote_by_cosine(fold):
    lesson, unseen, margins = fitted(fold, Learner.NEIGHBOURS)
    peer = KNeighborsClassifier(NEIGHBOURS, metric="cosine", weights=lambda distances: 1 - distances)
    votes = peer.fit(lesson.values, fold.labels).predict_proba(unseen) * lesson.class_weights
    assert softmax(margins, axis=1) == pytest.approx(votes / votes.sum(axis=1, keepdims=True), abs=0.011)


def test_many_documents_are_thinned_to_voters_of_every_class(monkeypatch):
    monkeypatch.setattr(learners, "MOST_VOTERS", 100)
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 3], [699, 300, 1]))
    lesson = Lesson(csr_array(np.eye(4)[labels]), labels, np.ones(4), 1, 0, Progress())
    model = Fitter(Learner.NEIGHBOURS, Values.COUNTS).fit(lesson)
    assert model.sound(4, 4) and np.bincount(model.labels).tolist() == [70, 30, 0, 1]
    assert (model.margins(lesson.values).argmax(axis=1) == labels).all()


@pytest.mark.parametrize("learner", Learner)
def test_columns_stay_aligned_when_a_class_is_missing(learner):
    documents = documents_of(*invent((60, 60, 60)))
    fold = Fold(documents, (documents.labels == 1) | (documents.folds(4) == 0), 1)
    guesses = fitted(fold, learner, class_count=3)[2].argmax(axis=1)
    known = fold.unseen_labels != 1
    assert 1 not in guesses
    assert (guesses == fold.unseen_labels)[known].mean() > 0.75


def test_calibration_finds_the_true_scale():
    random = np.random.default_rng(0)
    margins = random.normal(size=(4000, 4))
    labels = (3 * margins + random.gumbel(size=margins.shape)).argmax(axis=1)
    assert calibrate(margins, labels) == pytest.approx(3, rel=0.06)
