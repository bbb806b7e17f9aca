"""Cross-validating lists of terms that differ from fold to fold."""

import numpy as np
from scipy.special import log_softmax

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, MICRO, Scorer, score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.core.settings import Model, Scoring
from textfs_gui.engine.evaluation.learners import Classifier
from textfs_gui.engine.evaluation.weighting import presence
from textfs_gui.engine.objectives.linear import LinearObjective
from textfs_gui.engine.objectives.linear_design import design_for
from textfs_gui.engine.objectives.linear_losses import lane_decisions
from textfs_gui.engine.objectives.linear_solver import solve
from textfs_gui.engine.objectives.models import objective_for
from textfs_gui.engine.terms.documents import Documents

# Up to so many terms, many documents are alike, and the searches' solver is quicker because it merges them.
MOST_AT_ONCE = 300


def _all_at_once(documents: Documents, fold_of: Ints, lists: list[Ints], progress: Progress) -> Floats:
    """The searches' logistic regression, with each fold's lane blind to the terms that its list lacks."""
    columns, classes = np.unique(np.concatenate(lists)), len(documents.classes)
    unused = Scorer(LOG_LOSS, MICRO, 0)
    objective = objective_for(
        documents.counts[:, columns], documents.labels, fold_of, classes, unused, Model.LOGISTIC
    )
    assert isinstance(objective, LinearObjective)
    design = design_for(objective.problem, np.arange(len(columns)), objective.class_weights, False)
    seen = design.idf.reshape(len(columns), design.lanes)
    seen[:] = 0
    for fold, terms in enumerate(lists):
        seen[np.searchsorted(columns, terms), fold] = 1
    coefficients, outputs = objective.blank(len(columns)).reshape(-1), objective.loss.outputs
    tolerance = objective.tolerance * len(documents) * len(lists)
    solve(design, objective.loss, coefficients, tolerance, np.frombuffer(progress.stop_flag, np.uint8))
    progress.check()
    decisions, merged = np.zeros((len(documents), classes)), design.group_of[objective.row_of]
    for fold in range(len(lists)):
        own = fold_of == fold
        decisions[own, -outputs:] = lane_decisions(design, outputs, coefficients, fold)[merged[own]]
    predictions: Floats = np.maximum(log_softmax(decisions, axis=1), -MAX_LOSS)
    return predictions


def _one_by_one(
    model: Model, documents: Documents, fold_of: Ints, lists: list[Ints], progress: Progress
) -> Floats:
    predictions = np.empty((len(documents), len(documents.classes)))

    def fill(fold: int) -> None:
        seen, own = (np.flatnonzero((fold_of == fold) == side) for side in (False, True))
        values, unseen = (presence(documents.counts, lists[fold], rows) for rows in (seen, own))
        classifier = Classifier(model, documents.labels[seen], len(documents.classes))
        predictions[own] = classifier.predict(values, unseen, progress)

    in_parallel(fill, range(len(lists)))
    return predictions


def cross_predict(
    model: Model, documents: Documents, fold_of: Ints, lists: list[Ints], progress: Progress
) -> Floats:
    """Each document's log-probabilities, by a model of its fold's list that was fitted on the other folds."""
    progress.check()
    if model is Model.LOGISTIC and 0 < max(map(len, lists)) <= MOST_AT_ONCE:
        return _all_at_once(documents, fold_of, lists, progress)
    return _one_by_one(model, documents, fold_of, lists, progress)


def score_folds(documents: Documents, fold_of: Ints, predictions: Floats, scoring: Scoring) -> Floats:
    scorer = scorer_for(scoring, documents.classes, documents.labels)
    folds = (fold_of == fold for fold in range(fold_of.max() + 1))
    return np.array([score_predictions(scorer, documents.labels[own], predictions[own]) for own in folds])


def point_of(size: int, scores: Floats) -> Point:
    return Point(size, float(scores.mean()), float(scores.std()))
