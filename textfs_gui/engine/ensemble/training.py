"""The whole procedure, on training documents alone: base models, then pruning, then the ensemble model."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.core.errors import Stopped, TextFSError
from textfs_gui.engine.core.kernels import thread_count
from textfs_gui.engine.core.metrics import scorer_for
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Point
from textfs_gui.engine.ensemble.base import BaseModel, Maker, Summary
from textfs_gui.engine.ensemble.blas import single_threaded_blas
from textfs_gui.engine.ensemble.blend import Blend, Evidence, column_count
from textfs_gui.engine.ensemble.learners import Fitter, calibrate, margins_of, weigh_classes
from textfs_gui.engine.ensemble.material import Material, teachers
from textfs_gui.engine.ensemble.models import Model
from textfs_gui.engine.ensemble.predictor import Learned, Stack, side_by_side
from textfs_gui.engine.ensemble.pruning import ColumnObjective, pruning_search
from textfs_gui.engine.ensemble.room import require_room
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Learner, Spec, Values
from textfs_gui.engine.ensemble.trees import Lesson
from textfs_gui.engine.terms.documents import Documents


@dataclass(frozen=True)
class View:
    """What can be shown so far: the base models that have ended, and the pruning's curve."""

    models: tuple[Summary, ...]
    history: tuple[Point, ...] = ()


@dataclass(frozen=True, eq=False)
class Trained:
    """`search_scores` are cross-validated over the parts, for the pruned stack, the full and the single."""

    view: View
    pruned: Stack
    full: Stack
    single: Stack
    search_scores: tuple[float, float, float]
    evaluations: int
    seconds: float


def _signed(point: Point, sign: int) -> Point:
    typical = None if point.typical is None else sign * point.typical
    return replace(point, score=sign * point.score, typical=typical)


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There was not enough memory."
    line = next(iter(str(error).strip().splitlines()), "")
    return line if isinstance(error, TextFSError) else f"{type(error).__name__}: {line[:200]}"


class Trainer:
    """Keeps finished base models for the next run, also after Stop. `documents` hold the n-grams needed."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.view = View(())
        self._finished: dict[Spec, tuple[object, BaseModel]] = {}

    def finished(self, spec: Spec, settings: EnsembleSettings) -> BaseModel | None:
        shaping, model = self._finished.get(spec, (None, None))
        return model if shaping == settings.shaping(spec) else None

    def waiting(self, settings: EnsembleSettings) -> list[Spec]:
        """The base models still to be made, a kind of term at a time. It refuses if they cannot fit."""
        specs = [spec for spec in settings.specs if not self.finished(spec, settings)]
        require_room(self.documents, settings, specs)
        return sorted(specs, key=lambda spec: spec.gram.words)

    def _base_models(self, settings: EnsembleSettings, progress: Progress) -> list[BaseModel]:
        specs, failures = settings.specs, dict[Spec, Summary]()
        waiting = self.waiting(settings)
        # A kind of term's folds are let go before the next are made.
        left = Counter(spec.gram for spec in waiting)
        materials = {gram: Material(self.documents, gram, settings, progress.quiet()) for gram in left}

        def make(spec: Spec) -> Spec:
            try:
                progress.check()
                self._finished[spec] = settings.shaping(spec), Maker(materials[spec.gram], spec).make()
            except Stopped:
                pass
            except Exception as error:
                failures[spec] = Summary(spec, problem=_reason(error))
            return spec

        def report() -> None:
            known = ((self.finished(spec, settings), failures.get(spec)) for spec in specs)
            ended = tuple(filter(None, (model.summary if model else failure for model, failure in known)))
            self.view = View(ended)
            # Every task ends at once after Stop, and waiting for them leaves nothing running.
            with suppress(Stopped):
                stage = f"Base models: {len(ended)} of {len(specs)} done"
                progress.report(stage, len(ended), len(specs), partial=self.view)

        report()
        parallel = Parallel(thread_count(), "threading", return_as="generator_unordered", batch_size=1)
        with single_threaded_blas():
            for spec in parallel(map(delayed(make), waiting)):
                left[spec.gram] -= 1
                if not left[spec.gram]:
                    del materials[spec.gram]
                report()
        progress.check()
        if len(failures) == len(specs):
            raise TextFSError(f"No base model could be made. {failures[specs[0]].problem}")
        return [model for spec in specs if (model := self.finished(spec, settings))]

    def _teaching(self, settings: EnsembleSettings) -> tuple[Ints, Ints, Floats]:
        """The teachers' labels and parts, and each class's weight."""
        documents, part_of = self.documents, self.documents.folds(settings.parts)
        rows = teachers(documents.labels, part_of)
        weights = weigh_classes(documents.labels, len(documents.classes), settings.class_weights)
        return documents.labels[rows], part_of[rows], weights

    def _evidence(self, models: list[BaseModel], settings: EnsembleSettings) -> Evidence:
        labels, part_of, weights = self._teaching(settings)
        return Evidence([model.unseen for model in models], labels, weights[labels], part_of)

    def _learned(
        self, inputs: list[Floats], used: Bools, settings: EnsembleSettings, progress: Progress
    ) -> Learned:
        table, (labels, part_of, weights) = side_by_side(inputs, used), self._teaching(settings)

        def fit(rows: Bools) -> Model:
            lesson = Lesson(table[rows], labels[rows], weights, settings.trees, self.documents.seed, progress)
            return Fitter(settings.ensemble_model, Values.TFIDF).fit(lesson)

        first = part_of == 0
        sharpness = calibrate(margins_of(fit(~first), table[first], progress.check), labels[first])
        return Learned(used, fit(np.ones_like(first)), sharpness)

    def _stack(
        self, models: list[BaseModel], used: Bools, settings: EnsembleSettings, progress: Progress
    ) -> Stack:
        members = tuple(model.member for model in models)
        if settings.ensemble_model is Learner.LOGISTIC:
            return Stack(members, self._evidence(models, settings).fit(used, progress))
        return Stack(members, self._learned([model.unseen for model in models], used, settings, progress))

    def train(self, settings: EnsembleSettings, progress: Progress) -> Trained:
        """Reports carry a View. However it ends, `view` then holds the last."""
        start, documents, sign = time.perf_counter(), self.documents, settings.metric.sign
        scorer = scorer_for(settings, documents.classes, documents.labels)
        documents.folds(settings.parts)  # refuses too few documents
        models = self._base_models(settings, progress)
        progress.report("Stacking")
        everything = np.ones((column_count(len(documents.classes)), len(models)), bool)
        evidence = self._evidence(models, settings)
        blend = evidence.fit(everything, progress)
        objective = ColumnObjective(evidence, blend, scorer, progress)
        scores = np.array([model.summary.score for model in models])
        ranked = np.argsort(-sign * scores, kind="stable")
        members = tuple(model.member for model in models)
        search = pruning_search(objective, ranked, members, settings, documents.seed)
        while search.share_done < 1:
            search.advance(progress)
            self.view = View(self.view.models, (*self.view.history, _signed(search.history[-1], sign)))
            progress.report(
                f"Pruning: {search.stage}", search.rounds, settings.generations, partial=self.view
            )

        progress.report("Fitting the ensemble model")
        kept, used = objective.used(search.best())
        pruned = self._stack([models[place] for place in kept], used, settings, progress)
        full = Stack(members, blend)
        if settings.ensemble_model is not Learner.LOGISTIC:
            full = self._stack(models, everything, settings, progress)
        single = Stack((members[ranked[0]],), Blend(np.tile([1.0, 0.0], (len(everything), 1))))
        search_scores = (
            self.view.history[-1].score,
            sign * float(objective.judge(np.arange(objective.size))[0].mean()),
            float(scores[ranked[0]]),
        )
        seconds = time.perf_counter() - start
        return Trained(self.view, pruned, full, single, search_scores, search.evaluations, seconds)
