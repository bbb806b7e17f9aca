"""Each filter's formula, and the table of them.

A formula for one class sees the documents inside it that hold the term (A), all that hold it (A+B),
the class's size (A+C) and all documents (N), as floats. For A = 0 it must not fall as the class grows:
only the largest class without the term is tried for the maximum.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Floats
from textfs_gui.engine.filters.counts import ClassCounts
from textfs_gui.engine.filters.settings import Filter

ClassFormula = Callable[[Floats, Floats, float, float], Floats]
BNS_CLIP = 0.0005


def _ratio(above: Floats, below: Floats | float, otherwise: float = 0.0) -> Floats:
    ratio = np.full(len(above), otherwise)
    np.divide(above, below, out=ratio, where=np.greater(below, 0))
    return ratio


def excess(held: Floats, df: Floats, size: float, total: float) -> Floats:
    """AD − CB: above 0 where the term points to the class."""
    return held * total - df * size


def chi_square(held: Floats, df: Floats, size: float, total: float) -> Floats:
    margins = df * (total - df) * (size * (total - size))
    return _ratio(total * excess(held, df, size, total) ** 2, margins)


def mutual_information(held: Floats, df: Floats, size: float, total: float) -> Floats:
    return np.log2(_ratio(held * total, df * size))


def proportional_difference(held: Floats, df: Floats, size: float, total: float) -> Floats:
    return _ratio(2 * held - df, df, -1.0)


def bi_normal_separation(held: Floats, df: Floats, size: float, total: float) -> Floats:
    from scipy.special import ndtri  # slow to import, and no other filter needs it

    inside, outside = (
        ndtri(np.clip(rate, BNS_CLIP, 1 - BNS_CLIP))
        for rate in (held / size, _ratio(df - held, total - size))
    )
    separation: Floats = np.abs(inside - outside)
    return separation


def _class_surprise(held: Floats, df: Floats, size: float, total: float) -> Floats:
    """Σ observed · ln(observed / expected) over a class's two cells: with the term, and without."""
    surprise = np.zeros(len(held))
    for observed, margin in ((held, df), (size - held, total - df)):
        ratio = _ratio(observed * total, margin * size, 1.0)
        surprise += observed * np.log(ratio, out=ratio, where=observed > 0)
    return surprise


def log_likelihood(held: Floats, df: Floats, size: float, total: float) -> Floats:
    both = _class_surprise(held, df, size, total) + _class_surprise(df - held, df, total - size, total)
    return 2 * np.maximum(both, 0)


def sum_over_classes(counts: ClassCounts, formula: ClassFormula, weights: Floats) -> Floats:
    """Σ weight · formula. A class without the term depends on its DF alone, so is computed once a DF."""
    df = counts.df.astype(float)
    occurring = np.flatnonzero(np.bincount(counts.df))
    sums, absent, all_absent = np.zeros(len(df)), *np.zeros((2, counts.documents + 1))
    for label in counts.present_classes:
        size, total = float(counts.class_sizes[label]), float(counts.documents)
        possible = occurring[occurring <= total - size]
        absent[occurring] = 0
        absent[possible] = formula(np.zeros(len(possible)), possible.astype(float), size, total)
        all_absent[occurring] += weights[label] * absent[occurring]
        places, held = counts.of_class(label)
        present = formula(held.astype(float), df[places], size, total)
        sums[places] += weights[label] * (present - absent[counts.df[places]])
    return sums + all_absent[counts.df]


def information_gain(counts: ClassCounts) -> Floats:
    nats = sum_over_classes(counts, _class_surprise, np.ones(len(counts.class_sizes)))
    return np.maximum(nats, 0) / (counts.documents * float(np.log(2)))


@dataclass(frozen=True)
class Formula:
    """`overall` is for a score not combined from classes; `one_class` then only orders their turns."""

    one_class: ClassFormula
    overall: Callable[[ClassCounts], Floats] | None = None
    blank_if_absent: bool = False


def _held(held: Floats, df: Floats, size: float, total: float) -> Floats:
    return held


FORMULAS = {
    Filter.CHI2: Formula(chi_square),
    # The gain of one class against the rest is G² / (2N ln 2), so both give the same order.
    Filter.IG: Formula(log_likelihood, overall=information_gain),
    Filter.MI: Formula(mutual_information, blank_if_absent=True),
    Filter.PD: Formula(proportional_difference),
    Filter.BNS: Formula(bi_normal_separation),
    Filter.G2: Formula(log_likelihood),
    Filter.DF: Formula(_held, overall=lambda counts: counts.df.astype(float)),
    Filter.TF: Formula(_held, overall=lambda counts: counts.tf.astype(float)),
}
