"""Counting terms beside CountVectorizer; then memory, and how long other threads wait for the GIL."""

import resource
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pyarrow as pa
from harness import compare, corpus_path, duration, fastest

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.loading import load_corpus
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.terms.counting import count_terms
from textfs_gui.engine.terms.documents import Documents
from textfs_gui.engine.terms.lists import load_stop_words
from textfs_gui.engine.terms.recipe import Recipe

ENGLISH = load_stop_words("english")
BIGRAMS = Recipe(ngrams=(1, 2))
# The peer cannot stem, so it is timed on the lighter job of stop words alone.
CASES = [
    ("newsgroups", "words", Recipe(), {}, 10),
    ("newsgroups", "bigrams", BIGRAMS, {"ngram_range": (1, 2)}, 15),
    ("newsgroups", "stop words", Recipe(stop_words=ENGLISH), {"stop_words": list(ENGLISH)}, 5),
    (
        "newsgroups",
        "stop words and stems",
        Recipe(stop_words=ENGLISH, stemmer="english"),
        {"stop_words": list(ENGLISH)},
        5,
    ),
    (
        "newsgroups",
        "characters 3-5",
        Recipe(words=False, characters=True),
        {"analyzer": "char_wb", "ngram_range": (3, 5)},
        5,
    ),
    ("sms", "words", Recipe(), {}, 1),
    ("de_news", "words", Recipe(), {}, 1),
    ("hi_trec", "words", Recipe(), {}, 1),
    ("zh_waimai", "pairs", Recipe(), {"analyzer": "char", "ngram_range": (2, 2)}, 1),
]


def texts_of(name):
    return load_corpus(corpus_path(name), ReadSettings(), Progress()).texts


def speed():
    from sklearn.feature_extraction.text import CountVectorizer

    for name, what, recipe, options, target in CASES:
        texts = texts_of(name)
        ours, _ = fastest(partial(count_terms, texts, recipe, Progress()), 5)
        repeats = 1 if "ngram_range" in options else 2
        peer, _ = fastest(partial(CountVectorizer(**options).fit_transform, texts.to_pylist()), repeats)
        compare(f"{name}, {what}", ours, peer, "CountVectorizer", target)


def many_short_texts():
    texts = texts_of("sms")
    texts = texts.take(np.arange(1_000_000) % len(texts))
    print(f"a million short texts: {duration(fastest(partial(count_terms, texts, Recipe(), Progress()))[0])}")


def longest_wait():
    texts = texts_of("newsgroups")

    def work():
        matrix, rows = count_terms(texts, BIGRAMS, Progress()), np.arange(len(texts))
        documents = Documents(matrix.counts, rows % 2, rows, ("a", "b"), matrix.terms, BIGRAMS, 0)
        documents.take(rows[rows % 5 > 0]).within(1, 1.0)

    work()
    worker, beats = threading.Thread(target=work), [time.perf_counter()]
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        beats.append(time.perf_counter())
    print(f"newsgroups, bigrams: another thread waits at most {duration(np.diff(beats).max())} (limit 50 ms)")


def peak_memory(longest):
    texts = pa.concat_arrays([texts_of("newsgroups")] * 10)
    count_terms(texts, Recipe(ngrams=(1, longest)), Progress())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    ratio = peak / (10 * corpus_path("newsgroups").stat().st_size)
    print(f"ten-fold newsgroups, n-grams 1-{longest}: the process peaks at {ratio:.1f}× the file (limit 8×)")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        peak_memory(int(sys.argv[1]))
    else:
        # First, and each in a process of its own: a child inherits its parent's peak.
        for longest in "12":
            subprocess.run([sys.executable, __file__, longest], check=True)
        speed()
        many_short_texts()
        longest_wait()
