"""The models: training documents and candidates in, an Objective out."""

from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import ClassWeights, Model, Weighting
from textfs_gui.engine.objectives.base import StepwiseObjective
from textfs_gui.engine.objectives.bayes import BayesObjective
from textfs_gui.engine.objectives.layout import Task, lay_out
from textfs_gui.engine.objectives.linear import LinearObjective
from textfs_gui.engine.objectives.linear_model import LinearModel


def objective_for(
    counts: csr_array,
    columns: Ints,
    task: Task,
    progress: Progress,
    model: Model,
    weighting: Weighting = Weighting.PRESENCE,
    class_weights: ClassWeights = ClassWeights.NONE,
) -> StepwiseObjective:
    """The candidates are `columns` of `counts`."""
    problem, _ = lay_out(counts, columns, weighting is Weighting.PRESENCE, task, progress)
    tfidf = weighting is Weighting.TFIDF
    if model in (Model.BERNOULLI_NB, Model.MULTINOMIAL_NB) and not tfidf:
        return BayesObjective(problem, model is Model.MULTINOMIAL_NB, class_weights.power)
    return LinearObjective(LinearModel(problem, model, tfidf, class_weights.power))
