"""Filters and tuning beside scikit-learn: python tests/benchmarks/bench_filters.py [CORPUS ...]"""

import sys
import tracemalloc

import numpy as np
from harness import compare, corpus_path, duration, fastest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import Scoring, SplitSettings
from textfs_gui.engine.corpus.loading import load_corpus
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.evaluation.cuts import CutScores
from textfs_gui.engine.evaluation.judge import all_terms
from textfs_gui.engine.filters.settings import Combine, Filter, FilterSettings, TuningSettings
from textfs_gui.engine.filters.table import score_table
from textfs_gui.engine.methods.dataset import prepare
from textfs_gui.engine.methods.tuning import tune
from textfs_gui.engine.terms.recipe import Recipe

PEER_TERMS = 400


def every_score(documents):
    return score_table(documents, Filter.CHI2, Combine.MAX, Progress())


def scores(name, documents):
    """The peer scores one term at a time, so its time on a sample is scaled to the vocabulary."""
    sample = np.random.default_rng(0).choice(documents.vocabulary, PEER_TERMS, replace=False)
    presence = (documents.counts[:, sample] > 0).astype(np.int64).tocsc()
    peer, _ = fastest(lambda: mutual_info_classif(presence, documents.labels), 1)
    ours, _ = fastest(lambda: every_score(documents))
    terms = len(documents.vocabulary)
    compare(
        f"{name}, all scores of {terms:,} terms", ours, peer * terms / PEER_TERMS, "mutual_info_classif", 100
    )


def tuning(name, dataset):
    """The peer's time for one pair of limits is scaled to the grid."""
    training = dataset.training
    ours, grid = fastest(lambda: tune(training, TuningSettings(), Progress()), 1)
    texts, folds = (
        dataset.corpus.texts.take(dataset.split.train).to_pylist(),
        PredefinedSplit(training.folds(5)),
    )
    pipeline = make_pipeline(CountVectorizer(min_df=3, max_df=0.25), MultinomialNB())
    peer, _ = fastest(
        lambda: cross_val_score(pipeline, texts, training.labels, cv=folds, scoring="f1_macro"), 1
    )
    peer *= len(grid.cells)
    print(f"{name}, tuning limits: {duration(ours)}, a pipeline {duration(peer)}: {peer / ours:.3g}×")


def waits(name, dataset):
    settings, progress = FilterSettings(size=100), Progress()
    cuts = CutScores(dataset.training, Filter.CHI2, settings, progress)
    for what, work in {
        "scoring a cut of 100 terms": lambda: cuts.fold_scores(settings, progress),
        "suggesting a size": lambda: cuts.suggest(settings, progress),
        "the all-terms score": lambda: all_terms(dataset.training, dataset.test, Scoring(), progress),
    }.items():
        print(f"{name}, {what}: {duration(fastest(work, 1)[0])}", flush=True)


def bigrams(name, corpus):
    documents = prepare(
        corpus, Recipe(ngrams=(1, 2), min_df=1), SplitSettings(test_share=0), Progress()
    ).training
    scores(f"{name} with bigrams", documents)
    tracemalloc.start()
    every_score(documents)
    print(f"{name} with bigrams, peak of arrays: {tracemalloc.get_traced_memory()[1] / 2**20:,.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    for name in sys.argv[1:] or ["sms", "r8", "banking77", "newsgroups"]:
        corpus = load_corpus(corpus_path(name), ReadSettings(), Progress())
        dataset = prepare(corpus, Recipe(), SplitSettings(), Progress())
        scores(name, dataset.training)
        tuning(name, dataset)
        waits(name, dataset)
        bigrams(name, corpus)
