"""A subset's design matrix for the linear models, with one lane for each fold's model.

Lane f trains on the documents outside fold f; the lane after the last fold, the scout, trains on them all.
Arrays with a value a lane are flat float32, `lanes` values to an item.
"""

from typing import NamedTuple

import numpy as np

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.objectives.problem import Problem, merge_rows


class Design(NamedTuple):
    """Rows with the same label and values are merged. TF-IDF is `values · idf · scales`, lane by lane."""

    lanes: int
    binary: bool  # every value is 1
    rows: Ints  # the numbers of them all
    starts: Ints
    terms: Ints  # places in the subset
    values: Floats
    labels: Ints
    weights: Floats  # rows × lanes: training documents, times their class weight
    validated: Floats  # rows × lanes: validation documents
    scales: Floats  # rows × lanes
    idf: Floats  # subset × lanes
    group_of: Ints  # the problem's rows


@kernel
def _fill_tfidf(problem: Problem, subset: Ints, design: Design) -> None:
    """Fill in IDF from each lane's training documents, and the scales that normalise rows over the subset."""
    lanes, folds, documents = design.lanes, len(problem.actual), np.zeros(design.lanes)
    for row in range(len(problem.folds)):
        documents[problem.folds[row]] -= problem.copies[row]
        documents[folds] += problem.copies[row]
    for place in range(len(subset)):
        holders = np.zeros(lanes)
        for entry in range(problem.starts[subset[place]], problem.starts[subset[place] + 1]):
            holders[problem.folds[problem.rows[entry]]] -= problem.copies[problem.rows[entry]]
            holders[folds] += problem.copies[problem.rows[entry]]
        for lane in range(lanes):
            outside = lane != folds
            ratio = (1 + documents[folds] + outside * documents[lane]) / (
                1 + holders[folds] + outside * holders[lane]
            )
            design.idf[place * lanes + lane] = np.log(ratio) + 1
    for row in range(len(design.labels)):
        for lane in range(lanes):
            square = 0.0
            for entry in range(design.starts[row], design.starts[row + 1]):
                square += (design.values[entry] * design.idf[design.terms[entry] * lanes + lane]) ** 2
            # Any scale suits an empty row; a huge one tells the screening that a new term would fill it.
            design.scales[row * lanes + lane] = 1 / np.sqrt(max(square, 1e-12))


@kernel
def _merged(problem: Problem, subset: Ints, class_weights: Floats, group_of: Ints, firsts: Ints) -> Design:
    rows, lanes = len(firsts), class_weights.shape[1]
    starts = np.zeros(rows + 2, np.int64)
    for term in subset:
        for entry in range(problem.starts[term], problem.starts[term + 1]):
            row = problem.rows[entry]
            starts[group_of[row] + 2] += firsts[group_of[row]] == row
    for group in range(rows):
        starts[group + 2] += starts[group + 1]
    terms, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for place in range(len(subset)):
        for entry in range(problem.starts[subset[place]], problem.starts[subset[place] + 1]):
            group = group_of[problem.rows[entry]]
            if firsts[group] == problem.rows[entry]:
                terms[starts[group + 1]], values[starts[group + 1]] = place, problem.values[entry]
                starts[group + 1] += 1
    validated, copies = np.zeros(rows * lanes, np.float32), np.zeros(rows, np.float32)
    for row in range(len(group_of)):
        validated[group_of[row] * lanes + problem.folds[row]] += problem.copies[row]
        copies[group_of[row]] += problem.copies[row]
    labels, weights = np.empty(rows, np.int32), np.empty(rows * lanes, np.float32)
    for group in range(rows):
        labels[group] = problem.labels[firsts[group]]
        for lane in range(lanes):
            trained = copies[group] - validated[group * lanes + lane]
            weights[group * lanes + lane] = trained * class_weights[labels[group], lane]
    scales, idf = np.ones(rows * lanes, np.float32), np.ones(len(subset) * lanes, np.float32)
    binary = True
    for value in values:
        binary &= value == 1
    every = np.arange(rows)
    return Design(
        lanes, binary, every, starts[:-1], terms, values, labels, weights, validated, scales, idf, group_of
    )


def design_for(problem: Problem, subset: Ints, class_weights: Floats, tfidf: bool) -> Design:
    """`class_weights` is classes × lanes, and 0 in unused lanes."""
    design = _merged(problem, subset, class_weights, *merge_rows(problem, subset, problem.labels))
    if tfidf:
        _fill_tfidf(problem, subset, design)
    return design._replace(binary=False) if tfidf else design
