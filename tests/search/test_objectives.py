"""Every fast objective against scikit-learn on the same folds."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import objective_over, packed, planted_counts
from scipy.sparse import csc_array
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from textfs_gui.engine.core.metrics import scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import ClassWeights, Metric, Model, Scoring, Weighting
from textfs_gui.engine.core.split import assign_folds
from textfs_gui.engine.objectives import base
from textfs_gui.engine.objectives.layout import Task, lay_out
from textfs_gui.engine.objectives.linear_model import LinearModel
from textfs_gui.engine.objectives.predictions import ListModel

QUIET = Progress()
VARIANTS = [
    (model, weighting)
    for model in Model
    for weighting in Weighting
    if model is not Model.BERNOULLI_NB or weighting is Weighting.PRESENCE
]


@pytest.fixture(autouse=True)
def tight_solver(monkeypatch):
    monkeypatch.setattr(LinearModel, "tolerance", 1e-11)


class Case:
    def __init__(
        self, model, metric, classes, weighting=Weighting.PRESENCE, weights=ClassWeights.NONE, folds=4
    ):
        self.counts, self.labels = planted_counts(classes=classes, seed=classes)
        self.folds = assign_folds(self.labels, np.arange(len(self.labels)), folds, 0)
        self.model, self.metric, self.weighting, self.weights = model, metric, weighting, weights
        scorer = scorer_for(
            Scoring(metric=metric, target_class="1"), list(map(str, range(classes))), self.labels
        )
        self.objective = objective_over(
            self.counts, self.labels, self.folds, classes, scorer, model, weighting, weights
        )

    def fitted(self, values, labels):
        sample_weight = compute_sample_weight("balanced", labels) ** self.weights.power
        if self.model is Model.LOGISTIC:
            return LogisticRegression(tol=1e-10, solver="newton-cholesky").fit(values, labels, sample_weight)
        if self.model is Model.SVM:
            return LinearSVC(tol=1e-10, dual=False).fit(values, labels, sample_weight)
        prior = np.bincount(labels, sample_weight) / sample_weight.sum()
        bayes = BernoulliNB if self.model is Model.BERNOULLI_NB else MultinomialNB
        return bayes(class_prior=prior).fit(values, labels)

    def measure(self, model, values, labels):
        if self.metric is Metric.LOG_LOSS:
            return -metrics.log_loss(labels, model.predict_proba(values))
        if self.metric is Metric.ACCURACY:
            return metrics.accuracy_score(labels, model.predict(values))
        average, name = self.metric.split("-")
        options = {"average": "macro", "labels": [1]} if average == "class" else {"average": average}
        return getattr(metrics, f"{name}_score")(labels, model.predict(values), zero_division=0, **options)

    def expected(self, subset):
        scores = []
        for train, test in PredefinedSplit(self.folds).split():
            values = self.counts[:, subset].toarray().astype(float)
            if self.weighting is Weighting.PRESENCE:
                values = np.sign(values)
            elif self.weighting is Weighting.TFIDF:
                values = TfidfTransformer().fit(values[train]).transform(values).toarray()
            scores.append(
                self.measure(self.fitted(values[train], self.labels[train]), values[test], self.labels[test])
            )
        return scores

    def check(self, tolerance):
        subset = np.array([0, 1, 3, 8, 13])
        position = self.objective.position(subset, QUIET)
        assert position.folds == pytest.approx(self.expected(subset), abs=tolerance)
        for terms in (np.array([2, 5, 20]), np.array([0, 3])):
            neighbours = [np.setxor1d(subset, [term]) for term in terms]
            expected = np.array([self.expected(neighbour) for neighbour in neighbours])
            stepped = position.neighbours(terms, QUIET)
            whole = self.objective.subsets(packed(neighbours), QUIET, with_loss=True)
            warm = self.objective.near(packed(neighbours), QUIET).subsets(packed(neighbours), QUIET)
            assert warm.folds == pytest.approx(expected, abs=tolerance)
            assert stepped.folds == pytest.approx(expected, abs=tolerance)
            assert whole.folds == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(("model", "weighting"), VARIANTS)
def test_every_model_equals_scikit_learn(model, weighting, classes):
    Case(model, Metric.MACRO_F1, classes, weighting).check(1e-9)


@pytest.mark.parametrize("classes", [2, 14])
@pytest.mark.parametrize(("model", "weighting"), [pair for pair in VARIANTS if pair[0] is not Model.SVM])
def test_log_loss_equals_scikit_learn(model, weighting, classes):
    Case(model, Metric.LOG_LOSS, classes, weighting).check(1e-4)


@pytest.mark.parametrize("metric", [metric for metric in Metric if metric is not Metric.LOG_LOSS])
def test_every_metric_equals_scikit_learn(metric):
    Case(Model.BERNOULLI_NB, metric, 3).check(1e-12)


@pytest.mark.parametrize("model", Model)
def test_class_weights_and_more_folds_than_lanes(model):
    Case(model, Metric.ACCURACY, 3, weights=ClassWeights.SQUARE_ROOT, folds=9).check(1e-9)


@pytest.mark.parametrize("model", [Model.BERNOULLI_NB, Model.MULTINOMIAL_NB, Model.LOGISTIC])
def test_moves_break_ties_by_log_loss(model):
    position = Case(model, Metric.MACRO_F1, 3).objective.position(np.array([1, 2]), QUIET)
    reference = Case(model, Metric.LOG_LOSS, 3)
    expected = [-np.mean(reference.expected([1, 2, term])) for term in (3, 9)]
    assert position.losses(np.array([3, 9]), QUIET) == pytest.approx(expected, abs=1e-4)


def test_whole_bayes_subsets_break_ties_by_the_true_class_falling_short():
    objective, subset = (case := Case(Model.BERNOULLI_NB, Metric.MACRO_F1, 3)).objective, np.arange(5)
    values, shortfalls = case.counts[:, subset].sign().toarray(), []
    for train, test in PredefinedSplit(case.folds).split():
        logs = case.fitted(values[train], case.labels[train]).predict_log_proba(values[test])
        shortfalls.append((logs.max(axis=1) - logs[np.arange(len(test)), case.labels[test]]).mean())
    expected = np.mean(shortfalls)
    assert objective.subsets(packed([subset]), QUIET, with_loss=True).loss == pytest.approx([expected])


@pytest.mark.parametrize("classes", [2, 14])
@pytest.mark.parametrize(("metric", "name"), [(Metric.MACRO_F1, "f1_macro"), (Metric.ACCURACY, "accuracy")])
def test_every_forward_step_equals_cross_val_score(classes, metric, name):
    case = Case(Model.BERNOULLI_NB, metric, classes)
    position = case.objective.position(np.empty(0, int), QUIET)
    values, split = case.counts.toarray(), PredefinedSplit(case.folds)
    for _ in range(3):
        terms = np.setdiff1d(np.arange(12), position.subset)
        scores = position.neighbours(terms, QUIET)
        for term, folds in zip(terms, scores.folds, strict=True):
            columns = [*position.subset, term]
            expected = cross_val_score(BernoulliNB(), values[:, columns], case.labels, cv=split, scoring=name)
            assert folds == pytest.approx(expected, abs=1e-12)
        position = position.moved(terms[[scores.mean.argmax()]], QUIET)


@given(
    st.integers(0, 999),
    st.integers(2, 15),
    st.booleans(),
    st.sets(st.integers(0, 23), min_size=1, max_size=23),
)
def test_bayes_scores_do_not_depend_on_the_path(seed, classes, multinomial, members):
    counts, labels = planted_counts(documents=60, classes=classes, seed=seed)
    model = (Model.MULTINOMIAL_NB, Weighting.COUNTS) if multinomial else (Model.BERNOULLI_NB,)
    scorer = scorer_for(Scoring(), [], labels)
    objective = objective_over(counts, labels, np.arange(60) % 3, classes, scorer, *model)
    subset = np.array(sorted(members))
    position = objective.position(subset, QUIET)
    for terms in (subset, np.setdiff1d(np.arange(24), subset)):
        whole = objective.subsets(packed([np.setxor1d(subset, [term]) for term in terms]), QUIET)
        assert position.neighbours(terms, QUIET).folds == pytest.approx(whole.folds, abs=1e-14)


@pytest.mark.parametrize(("model", "weighting"), VARIANTS)
def test_a_leader_of_the_screening_is_about_as_good_as_the_best_move(model, weighting):
    case = Case(model, Metric.MACRO_F1, 3, weighting)
    subset = np.array([0, 1, 2, 3, 4, 6, 8])
    position = case.objective.position(subset, QUIET)
    for terms in (subset, np.setdiff1d(np.arange(24), subset)):
        losses = position.losses(terms, QUIET)
        leaders = np.argsort(-position.promise(terms, QUIET))[:4]
        assert losses[leaders].min() < losses.min() + 0.006


@pytest.mark.parametrize("classes", [2, 4])
def test_lists_are_predicted_as_by_scikit_learn(classes):
    case = Case(Model.LOGISTIC, Metric.LOG_LOSS, classes)
    documents = SimpleNamespace(counts=case.counts, labels=case.labels, classes=range(classes))
    lists = [np.array(terms) for terms in ([3, 1], [1, 3, 5, 7], [9], [7, 2, 1])]

    def expected(terms, fold):
        values, own = case.counts[:, terms].sign().toarray(), case.folds == fold
        return case.fitted(values[~own], case.labels[~own]).predict_log_proba(values[own])

    model = ListModel(Model.LOGISTIC, documents, case.folds, lists, QUIET)
    together = model.a_list_a_fold(QUIET)
    for fold, (terms, in_turn) in enumerate(zip(lists, model.each_list(2, QUIET), strict=True)):
        assert together[case.folds == fold] == pytest.approx(expected(terms, fold), abs=1e-3)
        assert in_turn == pytest.approx(expected(terms, 2), abs=1e-3)


@pytest.mark.parametrize("presence", [False, True])
def test_the_layout_holds_every_document_however_it_is_cut_up(presence, monkeypatch):
    monkeypatch.setattr(base, "_LARGEST_PIECE", 5000)
    (counts, labels), columns = planted_counts(), np.array([7, 0, 3])
    task = Task(labels, np.arange(len(labels)) % 3, 3, scorer_for(Scoring(), [], labels))
    problem, row_of = lay_out(counts, columns, presence, task, QUIET)
    rows = csc_array((problem.values, problem.rows, problem.starts), shape=(len(problem.labels), 3))
    assert rows.has_sorted_indices
    assert (rows.toarray()[row_of] == (counts.sign() if presence else counts).toarray()[:, columns]).all()
    assert (problem.labels[row_of] == labels).all()
    assert (problem.folds[row_of] == task.folds).all()
    assert (problem.copies == np.bincount(row_of)).all()
    assert len(problem.labels) == len(np.unique(np.c_[rows.toarray(), problem.labels, problem.folds], axis=0))
