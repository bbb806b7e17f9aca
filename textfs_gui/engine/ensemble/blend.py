"""The logistic ensemble model: each class has a regression on the base models' log-odds for that class.

Weights are classes × (models + 1), the last being the bias. They are drawn towards weights that all classes
share, so that a class with few documents borrows from the others. Two classes need only the second's column.
"""

from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.core.kernels import in_parallel
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.ensemble.blas import single_threaded_blas
from textfs_gui.engine.ensemble.models import is_array

_SUREST = 1e-5
_PULL_TO_SHARED = 100.0
_PULL_TO_ZERO = 3.0
_MOST_STEPS = 20


def column_count(class_count: int) -> int:
    return 1 if class_count == 2 else class_count


def log_odds(probabilities: Floats) -> Floats:
    """Columns × documents, from documents × classes."""
    chances = probabilities.T[-column_count(probabilities.shape[1]) :]
    odds: Floats = np.log((chances + _SUREST) / (1 - chances + _SUREST), order="C")
    return odds


def _sigmoid(margins: Floats) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.clip(margins, -30, 30)))
    return chances


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Floats

    def probabilities(self, inputs: list[Floats]) -> Floats:
        margins = self.weights[:, -1:]
        for model, probabilities in enumerate(inputs):
            margins = margins + self.weights[:, model, None] * log_odds(probabilities)
        chances = _sigmoid(np.vstack([-margins, margins]) if len(margins) == 1 else margins).T.copy()
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def sound(self, models: int, classes: int) -> bool:
        return is_array(self.weights, np.float64, column_count(classes), models + 1)


def solve(curvature: Floats, target: Floats, used: Bools) -> Floats:
    """The weights that minimise ½ wᵀ·curvature·w − target·w and both pulls, with zeros where not `used`.

    The last axes are classes × inputs (× inputs); any before them are separate problems.
    """
    curvature, target = curvature * (used[:, :, None] & used[:, None, :]), (target * used)[..., None]
    identity = np.eye(used.shape[1])
    inverse = np.linalg.inv(curvature + _PULL_TO_SHARED * identity)
    shared = np.linalg.solve(
        (inverse @ curvature).sum(axis=-3) + _PULL_TO_ZERO / _PULL_TO_SHARED * identity,
        (inverse @ target).sum(axis=-3),
    )
    weights: Floats = (inverse @ (target + _PULL_TO_SHARED * shared[..., None, :, :]))[..., 0] * used
    return weights


class Evidence:
    """Some base models' log-odds, columns × (models + 1) × documents, with the documents part by part."""

    def __init__(self, inputs: list[Floats], labels: Ints, weights: Floats, part_of: Ints) -> None:
        order, self.class_count = np.argsort(part_of, kind="stable"), inputs[0].shape[1]
        self.labels, self._weights = labels[order].astype(np.int32), weights[order].astype(np.float32)
        self.bounds = np.append(0, np.cumsum(np.bincount(part_of)))
        self.odds = np.ones((column_count(self.class_count), len(inputs) + 1, len(order)), np.float32)
        for model, probabilities in enumerate(inputs):
            self.odds[:, model] = log_odds(probabilities[order])

    def expand(self, weights: Floats, progress: Progress) -> tuple[Floats, Floats, float]:
        """The log loss near these weights, as `solve` takes it but part by part, and its value at them."""

        def column(place: int) -> tuple[Floats, Floats, float]:
            progress.check()
            odds, own = self.odds[place], self.labels == (1 if self.class_count == 2 else place)
            margins = weights[place].astype(np.float32) @ odds
            chances = _sigmoid(margins)
            bend, slope = self._weights * chances * (1 - chances), self._weights * (own - chances)
            parts = [slice(*ends) for ends in zip(self.bounds, self.bounds[1:], strict=False)]
            curvature = np.array([(odds[:, part] * bend[part]) @ odds[:, part].T for part in parts], float)
            target = curvature @ weights[place] + [odds[:, part] @ slope[part] for part in parts]
            return (
                curvature,
                target,
                float(self._weights @ -np.log(_sigmoid(np.where(own, margins, -margins)))),
            )

        curvatures, targets, losses = zip(*in_parallel(column, range(len(self.odds))), strict=True)
        return np.stack(curvatures, axis=1), np.stack(targets, axis=1), sum(losses)

    def fit(self, used: Bools, progress: Progress) -> Blend:
        """Newton's method. `used` is columns × models."""
        used = np.column_stack([used, np.ones(len(used), bool)])
        weights = used / used.sum(axis=1, keepdims=True)
        step, lowest = np.zeros_like(weights), np.inf
        with single_threaded_blas():
            for _ in range(_MOST_STEPS):
                curvature, target, loss = self.expand(weights + step, progress)
                if loss > 1.2 * lowest + _PULL_TO_ZERO:
                    step /= 2
                    continue
                weights, lowest = weights + step, loss
                step = solve(curvature.sum(axis=0), target.sum(axis=0), used) - weights
                if np.abs(step).max() < 0.01:
                    return Blend(weights + step)
        return Blend(weights)
