"""The held-out score: one model judges every vocabulary, so that results compare."""

import numpy as np
from scipy.sparse import csr_array

from textfs_gui.engine.core.arrays import Floats, Ints
from textfs_gui.engine.core.metrics import (
    LOG_LOSS,
    MAX_LOSS,
    Scorer,
    score_counts,
    score_predictions,
    scorer_for,
)
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import ClassScore, Evaluation
from textfs_gui.engine.core.settings import Model, Scoring
from textfs_gui.engine.evaluation.learners import class_shares, fit_and_predict, learner_for
from textfs_gui.engine.terms.documents import Documents

JUDGE = Model.LOGISTIC
RESAMPLES = 1000


def presence(counts: csr_array) -> csr_array:
    counts.sort_indices()
    return csr_array((np.ones(counts.nnz), counts.indices, counts.indptr), shape=counts.shape)


def _merged(values: csr_array, labels: Ints) -> tuple[csr_array, Ints, Floats]:
    """Documents with the same terms and class become one weighted row: a fit's optimum stays the same."""
    codes = np.random.default_rng(0).integers(0, 2**63, values.shape[1] + 1, dtype=np.uint64)
    hashes = values.astype(np.uint64) @ codes[1:] + labels.astype(np.uint64) * (codes[0] | 1)
    _, first, sizes = np.unique(hashes, return_index=True, return_counts=True)
    return values[first], labels[first], sizes.astype(float)


def predict(model: Model, training: Documents, test: Documents, columns: Ints, progress: Progress) -> Floats:
    """Fit on the presence of `columns`; return log-probabilities, test documents × classes."""
    columns = np.sort(columns)
    values, labels, weights = _merged(presence(training.counts[:, columns]), training.labels)
    unseen = presence(test.counts[:, columns])
    return fit_and_predict(
        learner_for(model), values, labels, unseen, len(training.classes), progress, weights
    )


def resampled_scores(
    scorer: Scorer, labels: Ints, log_probabilities: Floats, groups: Ints | None, resamples: int = RESAMPLES
) -> Floats:
    """The score of each bootstrap sample. The same documents always get the same samples, so scores pair."""
    class_count = log_probabilities.shape[1]
    guesses = log_probabilities.argmax(axis=1)
    losses = np.minimum(-log_probabilities[np.arange(len(labels)), labels], MAX_LOSS)
    text_of = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    texts = int(text_of.max()) + 1
    # A row for each class's hits, then its guesses, then its documents; a column for each text.
    rows = np.concatenate([labels, class_count + guesses, 2 * class_count + labels])
    tallies = np.concatenate([guesses == labels, np.ones(2 * len(labels))]).astype(np.int64)
    tally = csr_array((tallies, (rows, np.tile(text_of, 3))), shape=(3 * class_count, texts))
    text_losses = np.bincount(text_of, losses)
    random = np.random.default_rng(0)
    scores = []
    for _ in range(resamples):
        drawn = np.bincount(random.integers(0, texts, texts), minlength=texts)
        hits, predicted, actual = np.asarray(tally @ drawn).reshape(3, class_count)
        if scorer.measure == LOG_LOSS:
            scores.append((text_losses * drawn).sum() / actual.sum())
        else:
            scores.append(score_counts(scorer, hits, predicted, actual))
    return np.array(scores)


def interval(
    scorer: Scorer, labels: Ints, log_probabilities: Floats, groups: Ints | None = None
) -> tuple[float, float]:
    """The 95% bootstrap interval of the score. Repeats of a text (`groups`) are drawn together."""
    low, high = np.percentile(resampled_scores(scorer, labels, log_probabilities, groups), [2.5, 97.5])
    return float(low), float(high)


def class_scores(classes: tuple[str, ...], labels: Ints, guesses: Ints) -> tuple[ClassScore, ...]:
    """For each class that these documents have, or are taken for."""
    tallies = (
        np.bincount(part, minlength=len(classes)) for part in (labels[guesses == labels], guesses, labels)
    )
    return tuple(
        ClassScore(
            name, hits / max(predicted, 1), hits / max(actual, 1), 2 * hits / (predicted + actual), actual
        )
        for name, hits, predicted, actual in zip(classes, *(each.tolist() for each in tallies), strict=True)
        if predicted + actual
    )


def held_out(
    training: Documents, test: Documents, columns: Ints, scoring: Scoring, progress: Progress
) -> Evaluation:
    progress.report("Scoring on held-out documents")
    return evaluate(training, test, predict(JUDGE, training, test, columns, progress), scoring)


def evaluate(training: Documents, test: Documents, predictions: Floats, scoring: Scoring) -> Evaluation:
    """Of any model's log-probabilities, test documents × classes."""
    scorer = scorer_for(scoring, training.classes, training.labels)
    score = score_predictions(scorer, test.labels, predictions)
    low, high = interval(scorer, test.labels, predictions, test.groups)
    ignorant = np.broadcast_to(class_shares(training.labels, len(training.classes)), predictions.shape)
    baseline = score_predictions(scorer, test.labels, ignorant)
    classes = class_scores(training.classes, test.labels, predictions.argmax(axis=1))
    return Evaluation(scoring.metric, score, min(low, score), max(high, score), baseline, len(test), classes)


def all_terms(training: Documents, test: Documents, scoring: Scoring, progress: Progress) -> Evaluation:
    """The held-out score of the whole vocabulary. Slow on large data: cache it by origin and scoring."""
    return held_out(training, test, training.vocabulary, scoring, progress)
