"""The searches' linear models as plain classifiers of presence, for scoring lists that are already chosen."""

from collections.abc import Iterator, Sequence

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.memory import require_memory
from textfs_gui.engine.core.metrics import LOG_LOSS, MICRO, Scorer
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Model
from textfs_gui.engine.objectives.layout import Task, lay_out
from textfs_gui.engine.objectives.linear_model import LinearModel
from textfs_gui.engine.terms.documents import Documents


class ListModel:
    """Predicts documents from the other folds' documents, with `lists` of columns."""

    def __init__(
        self, model: Model, documents: Documents, fold_of: Ints, lists: Sequence[Ints], progress: Progress
    ) -> None:
        columns = np.unique(np.concatenate(lists))
        self._fold_of, self._size = fold_of, len(columns)
        self._subsets = [np.searchsorted(columns, np.sort(terms)) for terms in lists]
        task = Task(documents.labels, fold_of, len(documents.classes), Scorer(LOG_LOSS, MICRO, 0))
        problem, self._row_of = lay_out(documents.counts, columns, True, task, progress)
        self._model = LinearModel(problem, model)
        require_memory(self._model.fit_bytes(len(columns)), "Scoring the lists", "Ask for fewer terms.")

    def a_list_a_fold(self, progress: Progress) -> Floats:
        """Documents × classes: each document's log-probabilities, by a model of its own fold's list."""
        model, everything = self._model, np.arange(self._size)
        design = model.design(everything)
        seen = design.idf.reshape(self._size, design.lanes)  # a lane is blind to a term whose factor is 0
        seen[:] = 0
        for fold, subset in enumerate(self._subsets):
            seen[subset, fold] = 1
        fit = model.fit(everything, design, model.blank, progress)
        predictions = np.empty((len(self._fold_of), model.problem.actual.shape[1]))
        for fold in range(len(self._subsets)):
            own = self._fold_of == fold
            predictions[own] = model.log_probabilities(design, fit, fold, self._row_of[own])
        return predictions

    def each_list(self, fold: int, progress: Progress) -> Iterator[Floats]:
        """The log-probabilities of one fold's documents by each list, whose fit starts from the last."""
        model, fit, rows = self._model, self._model.blank, self._row_of[self._fold_of == fold]
        for subset in self._subsets:
            design = model.design(subset)
            fit = model.fit(subset, design, fit, progress)
            yield model.log_probabilities(design, fit, fold, rows)
