"""The four models that score vocabularies, each as scikit-learn has it by default."""

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.core.metrics import MAX_LOSS
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Model
from textfs_gui.engine.evaluation.bayes import bernoulli, multinomial
from textfs_gui.engine.evaluation.dual import Ascent, Ending
from textfs_gui.engine.objectives.lanes import padded
from textfs_gui.engine.objectives.logs import class_shares, log_softmax

# Probabilities come within about 0.001 of the optimum's, which is nearer than scikit-learn's do by default.
_ENDING = Ending(0.001, 300, seeks_laggards=True)


class Classifier:
    """Fits a model to the same documents with any vocabulary. Each fit starts where the last ended."""

    def __init__(self, model: Model, labels: Ints, class_count: int) -> None:
        self._model, self._class_count = model, class_count
        self._known = np.flatnonzero(np.bincount(labels))
        self._labels = self._known.searchsorted(labels)
        self._ascent: Ascent | None = None

    def _fit(self, values: csr_array, progress: Progress) -> tuple[Floats, Floats]:
        ones = np.ones(len(self._known))
        if self._model is Model.MULTINOMIAL_NB:
            return multinomial(values, self._labels, ones, 1.0, np.ones(values.shape[1]))
        if self._model is Model.BERNOULLI_NB:
            return bernoulli(values, self._labels, len(ones))
        logistic = self._model is Model.LOGISTIC
        self._ascent = self._ascent or Ascent(self._labels, ones, logistic=logistic, free_bias=logistic)
        return self._ascent.fit(values, _ENDING, progress)

    def predict(self, values: csr_array, unseen: csr_array, progress: Progress) -> Floats:
        """Fit `values`, and give log-probabilities: `unseen`'s rows × all classes, also those never seen.

        An SVM gives the softmax of its margins, which only orders the classes.
        """
        progress.check()
        (count, terms), known = values.shape, self._known
        require_memory(
            padded(self._class_count) * (8 * terms + 4 * count + 28 * unseen.shape[0]),
            f"A model of {terms:,} terms and {self._class_count:,} classes",
            "Use fewer terms, such as by raising the lower DF limit, or merge classes.",
        )
        aligned = np.full((unseen.shape[0], self._class_count), -MAX_LOSS)
        if not terms or len(known) == 1:
            aligned[:, known] = class_shares(self._labels, len(known))
            return aligned
        weights, bias = self._fit(values, progress)
        if self._model is Model.BERNOULLI_NB:
            unseen = unseen.sign()
        aligned[:, known] = log_softmax(unseen @ weights + bias)
        return aligned
