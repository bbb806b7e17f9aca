"""Every filter beside scikit-learn's quickest, `chi2`; and the table of all scores."""

from functools import partial

import numpy as np
from measuring import Race
from sklearn.feature_selection import chi2, mutual_info_classif
from subject import SIZE

from textfs_gui.engine.filters.ranking import rank
from textfs_gui.engine.filters.settings import Combine, Filter
from textfs_gui.engine.filters.table import score_table

PEER_CELLS = 1_000_000


def ranked(filter, subject):
    training, counts = subject.training, subject.training.counts[:, subject.training.vocabulary]
    return Race(
        lambda progress: rank(training, filter, progress=progress),
        "chi2",
        lambda: np.argsort(-chi2(counts.sign(), training.labels)[0], kind="stable"),
        command=subject.select(filter, "--size", SIZE, "--test-share", 0),
    )


def all_scores(subject):
    """The peer scores one term at a time, so it gets a sample of them."""
    training = subject.training
    terms = np.clip(PEER_CELLS // len(training), 5, 200)
    sample = np.random.default_rng(0).choice(training.vocabulary, terms, replace=False)
    presence = subject.presence(sample).astype(int).tocsc()
    return Race(
        partial(score_table, training, Filter.CHI2, Combine.MAX),
        "mutual_info_classif",
        lambda: mutual_info_classif(presence, training.labels),
        100 if subject.name == "newsgroups" else 2,
        len(training.vocabulary) / terms,
        ["scores", subject.path, "--out", subject.folder / "scores.csv"],
    )


JOBS = {filter.value: partial(ranked, filter) for filter in Filter} | {"all scores": all_scores}
