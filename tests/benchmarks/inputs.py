"""The benchmarks' inputs: real corpora, and four made ones that stretch a dimension each."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

CORPORA = Path(__file__).resolve().parents[3] / "shared" / "corpora"
MADE_IN = Path(tempfile.gettempdir()) / "textfs-benchmark-inputs"
REAL = [
    "sms",
    "polarity",
    "reviews",
    "trec",
    "r8",
    "banking77",
    "newsgroups",
    "de_news",
    "zh_waimai",
    "hi_trec",
]


def invented(documents, words, length, classes):
    """Texts of invented words with Zipf's frequencies. One word in five is from its class's own few."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    spellings = {"".join(random.choice(letters, random.integers(4, 10))) for _ in range(2 * words)}
    vocabulary = random.permutation(np.array(sorted(spellings), dtype=object))[:words]
    weights = 1 / (np.arange(words) + 10)
    labels = random.integers(classes, size=documents)
    tokens = random.choice(words, (documents, length), p=weights / weights.sum())
    favourites = random.integers(min(words, 5000), size=(classes, 60))
    own = favourites[labels[:, None], random.geometric(0.06, tokens.shape) % 60]
    tokens = np.where(random.random(tokens.shape) < 0.2, own, tokens)
    texts = [" ".join(row) for row in vocabulary[tokens].tolist()]
    return pd.DataFrame({"text": texts, "label": [f"class {label}" for label in labels]})


def tenfold():
    """Each copy ends in a word of its own, or the copies would count as repeats."""
    table = read("newsgroups")
    return pd.concat([table.assign(text=table.text + f" copy{copy}") for copy in range(10)])


MADE = {
    "wide": lambda: invented(500, 10_000, 400, 4),
    "tenfold": tenfold,
    "million": lambda: invented(1_000_000, 100_000, 10, 5),
    "classes150": lambda: invented(22_500, 8_000, 10, 150),
}


def corpus_path(name):
    if name in MADE:
        path = MADE_IN / f"{name}.csv"
        if not path.exists():
            MADE_IN.mkdir(exist_ok=True)
            MADE[name]().to_csv(path.with_suffix(".part"), index=False)
            path.with_suffix(".part").replace(path)
        return path
    path = CORPORA / f"{name}.csv"
    if not path.exists():
        sys.exit(f"This benchmark needs {name}.csv (columns text and label) in {CORPORA}.")
    return path


def read(name):
    return pd.read_csv(corpus_path(name), keep_default_na=False, dtype=str)
