"""One score a term from its scores for each class, and the class that it points to.

Classes are visited one at a time, over the terms that they use: nothing is as large as terms × classes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Bools, Floats, Ints
from textfs_gui.engine.filters.counts import ClassCounts
from textfs_gui.engine.filters.formulas import (
    FORMULAS,
    ClassFormula,
    Formula,
    chi_square,
    excess,
    sum_over_classes,
)
from textfs_gui.engine.filters.settings import Combine, Filter

# Chi-square overstates a term that chance would put in fewer than 5 documents of its class.
# With 10 seen there, the term is real whatever its exact score.
SMALLEST_EXPECTED, SMALLEST_SEEN = 5, 10


def _apply(formula: ClassFormula, counts: ClassCounts, label: int, places: Ints, held: Ints) -> Floats:
    size, total = float(counts.class_sizes[label]), float(counts.documents)
    return formula(held.astype(float), counts.df[places].astype(float), size, total)


def _maximum(counts: ClassCounts, formula: Formula) -> Floats:
    best = np.full(len(counts.df), -np.inf)
    # Classes come largest first, so the first to lack a term is the one whose lack scores highest.
    in_every_class = np.arange(0 if formula.blank_if_absent else len(best))
    latest = np.full(len(best), -1, np.int16)
    for label in counts.present_classes:
        places, held = counts.of_class(label)
        best[places] = np.maximum(best[places], _apply(formula.one_class, counts, label, places, held))
        if len(in_every_class):
            latest[places] = label
            held_here = latest[in_every_class] == label
            absent, in_every_class = in_every_class[~held_here], in_every_class[held_here]
            best[absent] = np.maximum(best[absent], _when_absent(formula.one_class, counts, label, absent))
    return np.where(np.isfinite(best), best, 0.0)


def _when_absent(formula: ClassFormula, counts: ClassCounts, label: int, places: Ints) -> Floats:
    df = counts.df[places]
    every_df = np.arange(df.max(initial=-1) + 1, dtype=float)
    return formula(0 * every_df, every_df, float(counts.class_sizes[label]), float(counts.documents))[df]


def _mean(counts: ClassCounts, formula: Formula) -> Floats:
    shares = counts.class_sizes / counts.documents
    if not formula.blank_if_absent:
        return sum_over_classes(counts, formula.one_class, shares)
    sums, weights = np.zeros((2, len(counts.df)))
    for label in counts.present_classes:
        places, held = counts.of_class(label)
        sums[places] += shares[label] * _apply(formula.one_class, counts, label, places, held)
        weights[places] += shares[label]
    mean: Floats = np.divide(sums, weights, out=sums, where=weights > 0)
    return mean


def score_terms(counts: ClassCounts, filter: Filter, combine: Combine = Combine.MAX) -> Floats:
    """A finite score for each of `counts.columns`. When classes take turns, it is the maximum."""
    formula = FORMULAS[filter]
    if formula.overall is not None:
        return formula.overall(counts)
    return _mean(counts, formula) if combine is Combine.MEAN else _maximum(counts, formula)


def class_lists(counts: ClassCounts, formula: ClassFormula) -> Iterator[tuple[int, Ints, Ints, Floats]]:
    """Yield each class, and for the terms that point to it: their places, documents in it and scores."""
    for label in counts.present_classes:
        places, held = counts.of_class(label)
        pointing = _apply(excess, counts, label, places, held) > 0
        places, held = places[pointing], held[pointing]
        yield label, places, held, _apply(formula, counts, label, places, held)


@dataclass(frozen=True, eq=False)
class Pointers:
    """Each term's class (-1 for none), its DF in that class, and whether it is too rare for chi-square."""

    labels: Ints
    class_df: Ints
    rare: Bools


def point(counts: ClassCounts) -> Pointers:
    """Of the classes in which a term is commoner than elsewhere, choose the one with the highest chi-square.

    A term is so never shown under a class that avoids it, even where that class gave its score.
    """
    best = np.zeros(len(counts.df))
    labels, class_df = np.full(len(best), -1, dtype=np.int32), np.zeros(len(best), dtype=np.int64)
    for label, places, held, scores in class_lists(counts, chi_square):
        better = scores > best[places]
        places = places[better]
        best[places], labels[places], class_df[places] = scores[better], label, held[better]
    sizes = np.where(labels >= 0, counts.class_sizes[labels], counts.class_sizes.max())
    smaller_side = np.minimum(sizes, counts.documents - sizes).astype(float)
    unexpected = counts.df * smaller_side < SMALLEST_EXPECTED * counts.documents
    return Pointers(labels, class_df, unexpected & (class_df < SMALLEST_SEEN))
