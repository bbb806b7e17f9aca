"""Screens every term against a fitted linear model, in one pass over the matrix."""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.objectives.lanes import WIDTH, load, store
from textfs_gui.engine.objectives.problem import Problem


class Residuals(NamedTuple):
    """What the model of all the documents still gets wrong."""

    group_of: Ints  # the problem's rows
    weights: Floats  # the problem's rows: copies, times the class weight
    derivatives: Floats  # flat groups × 2 × width, for a weight of 1
    curvature: Floats  # width: over all rows
    norms: Floats  # groups: squared TF-IDF length; empty unless TF-IDF
    idf: Floats  # candidates; empty unless TF-IDF


@kernel
def screen(
    problem: Problem, residuals: Residuals, terms: Ints, coefficients: Floats, penalty: float, promise: Floats
) -> None:
    """Estimate how far moving each term lowers the loss, from its slope g and curvature h in each class.

    An addition gains Σ g²/(h + penalty), the score test. A removal, for which `coefficients` (terms × outputs)
    is not empty, costs Σ w²·(h + 1). h is centred, since the intercept takes up what a term adds to every row.
    """
    width = len(residuals.curvature)
    sums = np.empty(3 * width, np.float32)
    for index in range(len(terms)):
        sums.fill(0)
        for entry in range(problem.starts[terms[index]], problem.starts[terms[index] + 1]):
            row, value = problem.rows[entry], np.float32(problem.values[entry])
            group = residuals.group_of[row]
            if len(residuals.idf):
                value *= residuals.idf[terms[index]]
                value /= np.sqrt(residuals.norms[group] + (0 if len(coefficients) else value * value))
            amount = value * residuals.weights[row]
            for start in range(0, width, WIDTH):
                slope = load(residuals.derivatives, 2 * group * width + start) * amount
                curvature = load(residuals.derivatives, (2 * group + 1) * width + start) * amount
                store(sums, start, load(sums, start) + slope)
                store(sums, width + start, load(sums, width + start) + curvature)
                store(sums, 2 * width + start, load(sums, 2 * width + start) + curvature * value)
        gain = 0.0
        for output in range(coefficients.shape[1]):
            centred = max(
                sums[2 * width + output] - sums[width + output] ** 2 / residuals.curvature[output], 0
            )
            if len(coefficients):
                gain -= coefficients[index, output] ** 2 * (centred + 1)
            else:
                gain += sums[output] ** 2 / (centred + penalty)
        promise[index] = gain
