"""The size chart beside GridSearchCV, and a term in context beside a regular expression over the texts.

Usage: bench_insight.py [CORPUS ...]
"""

import re
import sys

import numpy as np
from harness import compare, corpus_path, duration, fastest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from textfs_gui.engine.core.pins import terms_in
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.settings import SplitSettings
from textfs_gui.engine.corpus.loading import load_corpus
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.filters.settings import Filter, FilterSettings
from textfs_gui.engine.methods.context import in_context
from textfs_gui.engine.methods.dataset import prepare
from textfs_gui.engine.methods.size_chart import size_chart
from textfs_gui.engine.terms.recipe import Recipe


def chart(corpus):
    """Both sides start from the texts, and score the same sizes and all terms on the same folds."""

    def ours(filters=(Filter.CHI2,)):
        dataset = prepare(corpus, Recipe(), SplitSettings(), Progress())
        return dataset, size_chart(dataset, FilterSettings(), filters, [], Progress())

    seconds, (dataset, found) = fastest(ours, 2)
    search = GridSearchCV(
        make_pipeline(
            CountVectorizer(binary=True, min_df=2), SelectKBest(chi2), LogisticRegression(max_iter=1000)
        ),
        {"selectkbest__k": [*(point.at for point in found.curves[0].points), "all"]},
        scoring="f1_macro",
        cv=PredefinedSplit(dataset.training.folds(5)),
        refit=False,
    )
    texts = corpus.texts.take(dataset.split.train).to_pylist()
    with threadpool_limits(1):  # on such small fits, BLAS threads slow scikit-learn down
        peer, _ = fastest(lambda: search.fit(texts, dataset.training.labels), 1)
    compare(f"{corpus.name}, size chart of chi-square", seconds, peer, "GridSearchCV", 10)
    theirs = search.cv_results_["mean_test_score"][-1]
    print(f"  all terms score {found.all_terms.score:.4f}, and in GridSearchCV {theirs:.4f}")
    print(f"  all {len(Filter)} filters: {duration(fastest(lambda: ours(list(Filter)), 1)[0])}")
    return dataset, texts


def context(dataset, texts):
    vocabulary = dataset.training.vocabulary
    for term in terms_in(dataset.matrix.terms.table(vocabulary[np.array([0, 500])])):
        pattern = re.compile(rf"\b{re.escape(term.key)}\b", re.IGNORECASE)
        seconds, _ = fastest(lambda term=term: in_context(dataset, term, Progress()))
        peer, _ = fastest(lambda pattern=pattern: [list(pattern.finditer(text)) for text in texts], 1)
        compare(f"{dataset.corpus.name}, “{term.term}” in context", seconds, peer, "re", 1)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["sms", "polarity", "banking77", "r8", "newsgroups"]:
        context(*chart(load_corpus(corpus_path(name), ReadSettings(), Progress())))
