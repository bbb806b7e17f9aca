"""How long training will take, from one small fit of each learner."""

from functools import partial

from textfs_gui.engine.core.errors import Stopped
from textfs_gui.engine.core.kernels import thread_count
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.base import HALVING, TEACHING_TREES, Maker
from textfs_gui.engine.ensemble.material import Material
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Gram, Shrinking, Spec, Values
from textfs_gui.engine.ensemble.training import Trainer
from textfs_gui.engine.search.base import timed

# A fit's time over the trial's: for a cell of the grid, and on the larger share of a part's turn.
_CELL, _TURN = 0.6, 2.5
# The parts' folds and the scoring at the end, with the grid's folds, over the time of those alone.
_AROUND = 5
_SECONDS_A_SUBSET, _SECONDS_A_PROBABILITY = 1e-4, 1.5e-9


def _trial(material: Material, spec: Spec) -> tuple[float, int]:
    """The seconds of one fit (or tree) in the grid's first fold, and the number of fits in the grid."""
    plan = Maker(material, spec).plan
    # A lone tree also pays for sorting the terms, which a smaller vocabulary makes up for.
    limits = list(plan.sizes)[len(plan.sizes) * 2 // 3 if spec.learner.has_trees else -1]
    fold, span = plan.fits([limits])[0]
    trees = 1 / material.settings.trees
    # The first fit compiles and imports.
    Maker(material, spec).fit(fold, span[:0], trees, rough=True)
    fit = partial(Maker(material, spec).fit, fold, span, trees, rough=True)
    return timed(fit)[0], len(plan.fits(plan.sizes))


class Forecaster:
    """Remembers its trials, so that the forecast follows the ticks at once."""

    def __init__(self, trainer: Trainer) -> None:
        self._trainer = trainer
        self._trials: dict[object, tuple[float, int]] = {}
        self._folding: dict[Gram, float] = {}

    def _model_seconds(self, material: Material, spec: Spec) -> float:
        settings, spec = material.settings, spec._replace(values=Values.COUNTS)
        key = settings.changed(trees=1).shaping(spec)
        if key not in self._trials:
            try:
                self._folding.setdefault(spec.gram, timed(lambda: material.plan)[0])
                self._trials[key] = _trial(material, spec)
            except Stopped:
                raise
            except Exception:
                self._trials[key] = 0, 0  # it will fail as quickly in the run, which says why
        seconds, cells = self._trials[key]
        grid, turns = cells * (settings.shrinking is Shrinking.GRID), 1 + _TURN * settings.parts
        if not spec.learner.has_trees:
            return seconds * (_CELL * grid + turns + _TURN)
        teaching = TEACHING_TREES if spec.learner.is_forest else 1
        return (
            seconds
            * settings.trees
            * (grid * (HALVING[0] + HALVING[1] / 3) + (turns * teaching + _TURN) * _CELL)
        )

    def seconds(self, settings: EnsembleSettings, progress: Progress) -> float:
        """Base models that are already finished cost nothing."""
        trainer, documents, total = self._trainer, self._trainer.documents, 0.0
        for gram in settings.grams:
            material = Material(documents, gram, settings, progress)
            for spec in settings.specs:
                if spec.gram is gram and not trainer.finished(spec, settings):
                    total += self._model_seconds(material, spec)
        subset = _SECONDS_A_SUBSET + _SECONDS_A_PROBABILITY * len(documents) * len(documents.classes)
        return (
            _AROUND * sum(self._folding.get(gram, 0) for gram in settings.grams)
            + total / min(thread_count(), len(settings.specs))
            + settings.generations * settings.population * subset
        )
