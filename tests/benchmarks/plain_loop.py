"""An ensemble's base models as an analyst would write them in scikit-learn."""

from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline

from textfs_gui.engine.ensemble.settings import Learner

# As in the manual's table of learners: on counts, then on TF-IDF.
STRENGTHS = {Learner.LOGISTIC: (1, 10), Learner.NAIVE_BAYES: (1, 0.1), Learner.SVM: (0.1, 1)}


def _learner(learner, strength, trees):
    if learner is Learner.XGBOOST:
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=trees, tree_method="exact")
    return {
        Learner.LOGISTIC: linear_model.LogisticRegression(C=strength, max_iter=1000),
        Learner.NAIVE_BAYES: naive_bayes.MultinomialNB(alpha=strength),
        Learner.SVM: svm.LinearSVC(C=strength),
        Learner.FOREST: ensemble.RandomForestClassifier(trees, random_state=0),
        Learner.EXTRA_TREES: ensemble.ExtraTreesClassifier(trees, random_state=0),
        Learner.ADABOOST: ensemble.AdaBoostClassifier(n_estimators=trees, random_state=0),
        Learner.NEIGHBOURS: neighbors.KNeighborsClassifier(15, metric="cosine", weights="distance"),
    }[learner]


def pipeline_for(spec, limits, settings, vectorizer=CountVectorizer, calibrated=False):
    tfidf = spec.values == "tfidf"
    counter = vectorizer(ngram_range=(spec.gram.words,) * 2, min_df=limits[0], max_df=limits[1])
    model = _learner(spec.learner, STRENGTHS.get(spec.learner, (1, 1))[tfidf], settings.trees)
    if calibrated and spec.learner is Learner.SVM:
        model = CalibratedClassifierCV(model, cv=3, ensemble=False)
    return make_pipeline(counter, *[TfidfTransformer()] * tfidf, model)
