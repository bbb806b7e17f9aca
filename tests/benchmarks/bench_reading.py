"""Loading a corpus, with everything detected, beside pandas reading the same file; and the longest stall."""

import gzip
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import pandas as pd
from harness import compare, corpus_path, duration, fastest

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.loading import load_corpus, read_source
from textfs_gui.engine.corpus.settings import ReadSettings


def load(path):
    return load_corpus(path, ReadSettings(), Progress())


def longest_stall(work):
    """How long another thread, such as the window's, waits for the GIL at worst."""
    worker = threading.Thread(target=work)
    longest, last = 0.0, time.perf_counter()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return longest


def race(what, path, peer, peer_name, target):
    ours, corpus = fastest(partial(load, path), 5)
    theirs, frame = fastest(partial(peer, path), 5)
    assert corpus.source.found == len(frame)
    compare(what, ours, theirs, peer_name, target)
    table_only, _ = fastest(partial(read_source, path, ReadSettings(), Progress()), 5)
    print(f"  without classes, repeats and fingerprint: {duration(table_only)}, {theirs / table_only:.3g}×")
    print(f"  longest stall: {duration(longest_stall(partial(load, path)))}")


def main(folder):
    race("newsgroups as CSV", corpus_path("newsgroups"), pd.read_csv, "pandas.read_csv", 1 / 1.5)

    short = pd.read_csv(corpus_path("banking77"))
    short.sample(1_000_000, replace=True, random_state=0).to_csv(folder / "million.csv", index=False)
    race("a million short rows", folder / "million.csv", pd.read_csv, "pandas.read_csv", 1 / 1.5)

    for name in ("banking77", "r8"):
        book = folder / f"{name}.xlsx"
        pd.read_csv(corpus_path(name)).to_excel(book, index=False)
        race(f"{name} as a workbook", book, partial(pd.read_excel, engine="openpyxl"), "pandas.read_excel", 3)

    long = pd.read_csv(corpus_path("newsgroups"))
    (folder / "long.csv.gz").write_bytes(gzip.compress(corpus_path("newsgroups").read_bytes(), 1))
    long.to_json(folder / "long.json", orient="records")
    long.to_json(folder / "long.jsonl", orient="records", lines=True)
    race("newsgroups gzipped", folder / "long.csv.gz", pd.read_csv, "pandas.read_csv", 1 / 1.5)
    race("newsgroups as JSON", folder / "long.json", pd.read_json, "pandas.read_json", 1 / 1.5)
    race(
        "newsgroups as JSON Lines",
        folder / "long.jsonl",
        partial(pd.read_json, lines=True),
        "pandas.read_json",
        1 / 1.5,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
