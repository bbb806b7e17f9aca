"""The held-out score: one model judges every vocabulary, so that results compare."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import ClassScore, Evaluation
from textfs_gui.engine.core.settings import Model, Scoring
from textfs_gui.engine.evaluation.bootstrap import interval, resampled_scores
from textfs_gui.engine.evaluation.learners import Classifier
from textfs_gui.engine.evaluation.weighting import presence
from textfs_gui.engine.objectives.logs import class_shares
from textfs_gui.engine.terms.documents import Documents

JUDGE = Model.LOGISTIC


def predict(training: Documents, test: Documents, columns: Ints, progress: Progress) -> Floats:
    """Fit on the presence of `columns`; return log-probabilities, test documents × classes."""
    values, unseen = (presence(part.counts, columns) for part in (training, test))
    return Classifier(JUDGE, training.labels, len(training.classes)).predict(values, unseen, progress)


def _class_scores(classes: tuple[str, ...], labels: Ints, guesses: Ints) -> tuple[ClassScore, ...]:
    """For each class that these documents have, or are taken for."""
    tallies = (
        np.bincount(part, minlength=len(classes)) for part in (labels[guesses == labels], guesses, labels)
    )
    return tuple(
        ClassScore(
            name, hits / max(predicted, 1), hits / max(actual, 1), 2 * hits / (predicted + actual), actual
        )
        for name, hits, predicted, actual in zip(classes, *(each.tolist() for each in tallies), strict=True)
        if predicted + actual
    )


def held_out(
    training: Documents, test: Documents, columns: Ints, scoring: Scoring, progress: Progress
) -> Evaluation:
    progress.report("Scoring on held-out documents")
    return evaluate(training, test, predict(training, test, columns, progress), scoring)


def evaluate(training: Documents, test: Documents, predictions: Floats, scoring: Scoring) -> Evaluation:
    """Of any model's log-probabilities, test documents × classes."""
    scorer = scorer_for(scoring, training.classes, training.labels)
    score = score_predictions(scorer, test.labels, predictions)
    low, high = interval(score, resampled_scores(scorer, test.labels, predictions, test.groups))
    ignorant = np.broadcast_to(class_shares(training.labels, len(training.classes)), predictions.shape)
    baseline = score_predictions(scorer, test.labels, ignorant)
    classes = _class_scores(training.classes, test.labels, predictions.argmax(axis=1))
    return Evaluation(scoring.metric, score, low, high, baseline, len(test), classes)


def all_terms(training: Documents, test: Documents, scoring: Scoring, progress: Progress) -> Evaluation:
    """The held-out score of the whole vocabulary."""
    return held_out(training, test, training.vocabulary, scoring, progress)
