"""How much a score would vary with other documents: the bootstrap, which draws repeats of a text together.

Texts with the same classes and guesses are one kind. A sample need only say how many of each kind it drew,
so its cost does not grow with the documents.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.core.metrics import LOG_LOSS, MAX_LOSS, Scorer, score_counts

RESAMPLES = 1000
# Losses whose square roots are this close are one kind, with their mean loss.
_LOSS_STEP = 0.02
_DRAWS_AT_ONCE = 500_000


def _outcomes(scorer: Scorer, labels: Ints, predictions: Floats) -> tuple[csr_array, Ints]:
    """What each document adds to the sums behind the score, and a number that is equal where that is alike.

    The sums are the loss and the documents, or else each class's hits, then its guesses, then its documents.
    """
    count, classes = predictions.shape
    if scorer.measure == LOG_LOSS:
        losses = np.clip(-predictions[np.arange(count), labels], 0, MAX_LOSS)
        steps = (np.sqrt(losses) / _LOSS_STEP).astype(np.int64)
        return csr_array(np.column_stack([losses, np.ones(count)])), steps
    guesses = predictions.argmax(axis=1)
    sums = np.column_stack([labels, classes + guesses, 2 * classes + labels]).ravel()
    amounts = np.column_stack([guesses == labels, np.ones((count, 2))]).ravel()
    parts = amounts, sums, np.arange(0, 3 * count + 1, 3)
    return csr_array(parts, shape=(count, 3 * classes)), guesses * classes + labels


def _kinds(outcomes: Sequence[Ints], groups: Ints) -> tuple[Ints, Ints]:
    """Each document's kind of text, and how many texts there are of each kind."""
    text_of = np.unique(groups, return_inverse=True)[1]
    alike = np.zeros(len(groups), np.int64)
    for numbers in outcomes:
        alike = np.unique(alike * (numbers.max() + 1) + numbers, return_inverse=True)[1]
    # Sums wrap around, which makes them 64-bit hashes of the texts' documents.
    marks = np.zeros(text_of.max() + 1, np.int64)
    np.add.at(marks, text_of, np.random.default_rng(0).integers(0, 2**63, alike.max() + 1)[alike])
    _, kind_of, sizes = np.unique(marks, return_inverse=True, return_counts=True)
    return kind_of[text_of], sizes


@kernel
def _score_each(scorer: Scorer, tallies: Ints, scores: Floats) -> Floats:
    for sample in range(len(scores)):
        scores[sample] = score_counts(scorer, tallies[sample, 0], tallies[sample, 1], tallies[sample, 2])
    return scores


def _scores(scorer: Scorer, sums: Floats) -> Floats:
    if scorer.measure == LOG_LOSS:
        return sums[:, 0] / sums[:, 1]
    tallies = np.rint(sums).astype(np.int64, order="C").reshape(len(sums), 3, -1)
    return _score_each(scorer, tallies, np.empty(len(sums)))


def paired_scores(
    scorer: Scorer, labels: Ints, predictions: Sequence[Floats], groups: Ints, resamples: int = RESAMPLES
) -> Floats:
    """Models × samples: the scores of several models' log-probabilities, on the same bootstrap samples."""
    amounts, outcomes = zip(*(_outcomes(scorer, labels, each) for each in predictions), strict=True)
    kind_of, sizes = _kinds(outcomes, groups)
    mean = csr_array((1 / sizes[kind_of], (kind_of, np.arange(len(labels)))))
    by_kind, random = [mean @ each for each in amounts], np.random.default_rng(0)
    blocks, step = [], max(1, _DRAWS_AT_ONCE // len(sizes))
    for done in range(0, resamples, step):
        drawn = random.multinomial(sizes.sum(), sizes / sizes.sum(), min(step, resamples - done))
        blocks.append([_scores(scorer, drawn @ each) for each in by_kind])
    return np.concatenate(blocks, axis=1)


def resampled_scores(
    scorer: Scorer, labels: Ints, predictions: Floats, groups: Ints, resamples: int = RESAMPLES
) -> Floats:
    """The score of each bootstrap sample."""
    scores: Floats = paired_scores(scorer, labels, [predictions], groups, resamples)[0]
    return scores


def interval(value: float, resampled: Floats) -> tuple[float, float]:
    """The middle 95% of the samples, widened if need be to hold the value itself."""
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return min(low, value), max(high, value)
