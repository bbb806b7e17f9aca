"""How long training will take, from two small fits of each learner."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from textfs_gui.engine.core.errors import Stopped
from textfs_gui.engine.core.kernels import thread_count
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.base import HALVING, TEACHING_TREES, Maker
from textfs_gui.engine.ensemble.material import Material
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Gram, Learner, Shrinking, Spec, Values
from textfs_gui.engine.ensemble.training import Trainer
from textfs_gui.engine.search.base import timed

# A cell of the grid over the light trial: it starts from the last cell's fit, and has fewer terms.
_CELL = 0.7
# The share of its rounds that XGBoost typically finds of use, and the most.
_USEFUL_ROUNDS, _MOST_USEFUL_ROUNDS = 0.7, 150
# All of a gram's folds, and predicting with it at the end, over the time of the grid's folds alone.
_AROUND = 5
_SECONDS_A_MODEL, _SECONDS_A_SUBSET, _SECONDS_A_PROBABILITY = 6e-3, 1e-4, 3e-9
# A trial of quick trees has more of them, to last about this long.
_STEADY_SECONDS = 0.05
# Threads share the memory and the interpreter, so n of them do the work of n to this power.
_SHARING = 0.8


class _Trial(NamedTuple):
    """The seconds of a light and a heavy fit in the grid's first fold: rough and close, or 1 and `trees`."""

    light: float = 0.0
    heavy: float = 0.0
    trees: int = 3
    grid_fits: int = 0
    teaching_share: float = 1.0

    def of_trees(self, count: float) -> float:
        each = max((self.heavy - self.light) / (self.trees - 1), self.heavy / self.trees / 10)
        return self.light + each * (math.ceil(count) - 1)


def _trial(material: Material, spec: Spec) -> _Trial:
    plan, settings = material.plan, material.settings
    fold, span = plan.fits([list(plan.sizes)[len(plan.sizes) // 2 if spec.learner.has_trees else -1]])[0]

    def seconds(terms: range | None, trees: int, *, rough: bool) -> float:
        maker, share = Maker(material, spec), (trees - 0.5) / settings.trees  # which is rounded up
        return timed(lambda: maker.fit(fold, terms, share, rough=rough))[0]

    seconds(span[:20], 1, rough=True)  # compiles, imports and finds the twins
    terms = span if settings.shrinking is Shrinking.GRID else None
    light = seconds(terms, 1, rough=True)
    trees = min(max(3, int(_STEADY_SECONDS / light)), 16)
    grid_fits = 0 if terms is None else len(plan.fits(plan.sizes))
    heavy = seconds(terms, trees, rough=False)
    return _Trial(light, heavy, trees, grid_fits, float(material.teachers.mean()))


def _lasso_trial(material: Material) -> _Trial:
    """The quicker of two, since the first may import the library."""
    fold = material.plan.folds[0]
    times = [timed(partial(material.weigher, fold, None, each.weighting))[0] for each in Values]
    return _Trial(min(times))


def _growth(settings: EnsembleSettings) -> tuple[float, float]:
    """The documents of all the parts' turns, and of the last fit, over those of a trial."""
    folds = settings.folds if settings.shrinking is Shrinking.GRID else 3
    whole = 1 / ((1 - 1 / settings.parts) * (1 - 1 / folds))
    return (settings.parts - 1) * whole, whole


def _model_seconds(trial: _Trial, learner: Learner, settings: EnsembleSettings) -> float:
    (turns, whole), trees = _growth(settings), float(settings.trees)
    turns *= trial.teaching_share
    if not learner.has_trees:
        return trial.light * _CELL * trial.grid_fits + trial.heavy * (1 + turns + whole)
    grid = trial.grid_fits * (trial.of_trees(trees * HALVING[0]) + trial.of_trees(trees * HALVING[1]) / 3)
    if learner is Learner.XGBOOST:
        trees = min(trees * _USEFUL_ROUNDS, _MOST_USEFUL_ROUNDS)
    teaching = trees * (TEACHING_TREES if learner.is_forest else 1)
    return grid + trial.of_trees(teaching) * (1 + turns) + trial.of_trees(trees) * whole


class Forecaster:
    """Remembers its trials, so that the forecast follows the ticks at once."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._trials: dict[Hashable, _Trial] = {}

    def _tried(self, key: Hashable, attempt: Callable[[], _Trial]) -> _Trial:
        if key not in self._trials:
            try:
                self._trials[key] = attempt()
            except Stopped:
                raise
            except Exception:
                self._trials[key] = _Trial()  # it will fail as quickly in the run, which says why
        return self._trials[key]

    def _of_gram(
        self, gram: Gram, waiting: list[Spec], settings: EnsembleSettings, progress: Progress
    ) -> tuple[float, list[float]]:
        """The seconds of the work that one thread does, and those of each model still to be fitted."""
        material = Material(self._trainer.documents, gram, settings, progress)
        shaping = settings.changed(trees=1).shaping
        key = shaping(Spec(Learner.LOGISTIC, gram, Values.COUNTS))

        def trial(learner: Learner) -> _Trial:
            spec = Spec(learner, gram, Values.COUNTS)
            return self._tried(shaping(spec), lambda: _trial(material, spec))

        alone = _AROUND * self._tried(("folds", key), lambda: _Trial(timed(lambda: material.plan)[0])).light
        waiting, tasks = [spec for spec in waiting if spec.gram is gram], []
        alone += _SECONDS_A_MODEL * len(waiting)
        if waiting and settings.shrinking is Shrinking.LASSO:
            lasso = self._tried(("lasso", key), lambda: _lasso_trial(material)).light
            tasks += [lasso * (1 + sum(_growth(settings)))] * len(settings.weightings)
        tasks += [_model_seconds(trial(spec.learner), spec.learner, settings) for spec in waiting]
        if gram is settings.grams[0] and settings.ensemble_model is not Learner.LOGISTIC:
            # Two fits for each of two stacks, on about as many values a document as a base model has.
            top = trial(settings.ensemble_model)
            fit = top.of_trees(settings.trees) if settings.ensemble_model.has_trees else top.heavy
            alone += 3 * _growth(settings)[1] * fit
        return alone, tasks

    def seconds(self, settings: EnsembleSettings, progress: Progress) -> float:
        """Base models that are already finished cost nothing. A run that cannot fit is refused here too."""
        documents, waiting = self._trainer.documents, self._trainer.waiting(settings)
        grams = [self._of_gram(gram, waiting, settings, progress) for gram in settings.grams]
        tasks = [task for _, each in grams for task in each]
        fitting = max([sum(tasks) / thread_count() ** _SHARING, *tasks])
        # A subset is scored once, however often it comes up, and few models have few subsets.
        tried = settings.generations * settings.population
        new = tried * min(1.0, 0.1 + len(settings.specs) / 20)
        scoring = new * _SECONDS_A_PROBABILITY * len(documents) * len(documents.classes)
        return sum(alone for alone, _ in grams) + fitting + tried * _SECONDS_A_SUBSET + scoring
