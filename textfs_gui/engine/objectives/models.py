"""The table of models: training documents and candidates in, an Objective out."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.metrics import Scorer
from textfs_gui.engine.core.settings import ClassWeights, Model, Weighting
from textfs_gui.engine.objectives.base import StepwiseObjective
from textfs_gui.engine.objectives.bayes import BayesObjective
from textfs_gui.engine.objectives.linear import LinearObjective
from textfs_gui.engine.objectives.linear_losses import LOGISTIC, SQUARED_HINGE, TOTALS
from textfs_gui.engine.objectives.problem import Problem, lay_out

# Each takes the problem, each document's row in it, whether values are TF-IDF, and the class weights' power.
_MODELS: dict[Model, Callable[[Problem, Ints, bool, float], StepwiseObjective]] = {
    Model.BERNOULLI_NB: lambda problem, rows, tfidf, power: BayesObjective(problem, rows, False, power),
    Model.MULTINOMIAL_NB: lambda problem, rows, tfidf, power: (
        LinearObjective(problem, rows, TOTALS, tfidf, power)
        if tfidf
        else BayesObjective(problem, rows, True, power)
    ),
    Model.LOGISTIC: lambda problem, rows, tfidf, power: LinearObjective(
        problem, rows, LOGISTIC, tfidf, power
    ),
    Model.SVM: lambda problem, rows, tfidf, power: LinearObjective(
        problem, rows, SQUARED_HINGE, tfidf, power
    ),
}


def objective_for(
    counts: csr_array,
    labels: Ints,
    folds: Ints,
    classes: int,
    scorer: Scorer,
    model: Model,
    weighting: Weighting = Weighting.PRESENCE,
    class_weights: ClassWeights = ClassWeights.NONE,
) -> StepwiseObjective:
    """`counts` is documents × candidates, and `folds` each document's fold."""
    if weighting is Weighting.PRESENCE:
        counts = csr_array((np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape)
    problem, row_of = lay_out(counts, labels, folds, classes, scorer)
    return _MODELS[model](problem, row_of, weighting is Weighting.TFIDF, class_weights.power)
