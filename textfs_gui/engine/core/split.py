"""Stratified splits that keep repeats of a text together.

`groups` holds one number a document, equal for repeats. Only which documents share a number matters,
never the number itself, so a split of the training documents cannot depend on the held-out ones.
"""

from dataclasses import dataclass

import numpy as np

from textfs_gui.engine.core.arrays import Ints
from textfs_gui.engine.core.errors import TextFSError

# One text to hold out, and two so that every training fold still sees the class.
SMALLEST_TESTABLE_CLASS = 3


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers, ascending."""

    train: Ints
    test: Ints


def _shuffled_classes(labels: Ints, groups: Ints, seed: int) -> tuple[list[Ints], Ints, Ints]:
    """Return each class's groups in random order, the groups' sizes, and each document's group.

    A group whose labels conflict counts for the class of its first document.
    """
    _, first, group_of, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    shuffled = np.argsort(first)[np.random.default_rng(seed).permutation(len(first))]
    by_class = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    boundaries = np.flatnonzero(np.diff(labels[first][by_class])) + 1
    return np.split(by_class, boundaries), sizes, group_of


def hold_out(labels: Ints, groups: Ints, share: float, seed: int) -> Split:
    """Set aside about `share` of each class. A class too small to split stays whole in training."""
    classes, sizes, group_of = _shuffled_classes(labels, groups, seed)
    held = np.zeros(len(sizes), dtype=bool)
    for members in classes:
        if share > 0 and len(members) >= SMALLEST_TESTABLE_CLASS:
            wanted = share * sizes[members].sum()
            # A text repeated very often would swamp the held-out part, or leave it empty.
            members = members[np.argsort(sizes[members] > max(wanted, 1), kind="stable")]
            count = int(np.abs(np.cumsum(sizes[members]) - wanted).argmin()) + 1
            held[members[: min(count, len(members) - 2)]] = True
    # A class whose texts also occur under other labels must not follow them all out of training.
    held[group_of[~np.isin(labels, labels[~held[group_of]])]] = False
    return Split(np.flatnonzero(~held[group_of]), np.flatnonzero(held[group_of]))


def assign_folds(labels: Ints, groups: Ints, folds: int, seed: int) -> Ints:
    """Return each document's fold, from 0. There are fewer than `folds` if two classes cannot fill them."""
    classes, sizes, group_of = _shuffled_classes(labels, groups, seed)
    folds = min(folds, sorted([0, *map(len, classes)])[-2])
    if folds < 2:
        raise TextFSError(
            "Cross-validation needs two classes with at least two different training texts each. "
            "Add documents, or lower the held-out share."
        )
    fold_of = np.empty(len(sizes), dtype=np.int32)
    totals = np.zeros(folds, dtype=np.int64)
    for members in classes:
        # Repeats go first, each to the emptiest fold; single texts then level the folds.
        repeats, singles = members[sizes[members] > 1], members[sizes[members] == 1]
        turn = np.argsort(totals, kind="stable")
        loads = [0] * folds
        for group in repeats[np.argsort(-sizes[repeats], kind="stable")]:
            emptiest = loads.index(min(loads))
            fold_of[group] = turn[emptiest]
            loads[emptiest] += int(sizes[group])
        levels = np.add.outer(loads, np.arange(len(singles)))
        fold_of[singles] = turn[
            np.argsort(levels.ravel(), kind="stable")[: len(singles)] // max(len(singles), 1)
        ]
        totals += np.bincount(fold_of[members], sizes[members], folds).astype(np.int64)
    return fold_of[group_of]
