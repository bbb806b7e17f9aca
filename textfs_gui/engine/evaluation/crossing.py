"""Cross-validating lists of terms that differ from fold to fold."""

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.core.metrics import score_predictions, scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.core.settings import Model, Scoring
from textfs_gui.engine.evaluation.learners import Classifier
from textfs_gui.engine.evaluation.weighting import presence
from textfs_gui.engine.objectives.predictions import ListModel
from textfs_gui.engine.terms.documents import Documents

# Up to so many terms the searches' solver is quicker, because it merges the documents that are alike.
MOST_AT_ONCE = 300
# With fewer classes than this it is quicker for longer lists too, since it fits all folds in one pass.
_MANY_CLASSES = 24


def _one_by_one(
    model: Model, documents: Documents, fold_of: Ints, lists: list[Ints], progress: Progress
) -> Floats:
    shape = len(documents), len(documents.classes)
    require_memory(8 * shape[0] * shape[1], "Cross-validating", "Use fewer documents, or merge classes.")
    predictions = np.empty(shape)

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
    most = MOST_AT_ONCE * max(1, _MANY_CLASSES // len(documents.classes))
    if model is Model.LOGISTIC and 0 < max(map(len, lists)) <= most:
        return ListModel(model, documents, fold_of, lists, progress).a_list_a_fold(progress)
    return _one_by_one(model, documents, fold_of, lists, progress)


def score_folds(documents: Documents, fold_of: Ints, predictions: Floats, scoring: Scoring) -> Floats:
    scorer = scorer_for(scoring, documents.classes, documents.labels)
    folds = (fold_of == fold for fold in range(fold_of.max() + 1))
    return np.array([score_predictions(scorer, documents.labels[own], predictions[own]) for own in folds])


def point_of(size: int, scores: Floats) -> Point:
    return Point(size, float(scores.mean()), float(scores.std()))
