"""Saving and reopening on newsgroups, beside what an analyst would otherwise use."""

import gzip
import pickle
import threading
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import compare, corpus_path, duration, fastest
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer

import textfs_gui
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Selection
from textfs_gui.engine.core.settings import SplitSettings
from textfs_gui.engine.corpus.loading import load_corpus
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.filters.ranking import rank
from textfs_gui.engine.filters.settings import Filter, FilterSettings
from textfs_gui.engine.methods.dataset import prepare
from textfs_gui.engine.methods.results import make_result
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.storage.matrix import reduced_counts, save_matrix
from textfs_gui.storage.project import Entry, Project, load_project, save_project
from textfs_gui.storage.recovery import Recovery
from textfs_gui.storage.report import save_report
from textfs_gui.storage.tables import save_table
from textfs_gui.storage.vocabulary import save_vocabulary


def longest_stall(work):
    """How long the main thread waits for the GIL while a worker does this."""
    worker, longest = threading.Thread(target=work), 0
    worker.start()
    while worker.is_alive():
        start = time.perf_counter()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    return longest


def main(folder):
    progress, read = Progress(), ReadSettings()
    corpus = load_corpus(corpus_path("newsgroups"), read, progress)
    dataset = prepare(corpus, Recipe(), SplitSettings(test_share=0), progress)
    ranking = rank(dataset.training, Filter.CHI2)

    def best(size):
        selection = Selection(ranking.columns[:size], ranking.scores[:size])
        return make_result(dataset, "chi2", FilterSettings(size=size), selection, progress)

    def versus(what, ours, peer_name, peer):
        compare(what, fastest(ours)[0], fastest(peer, 1)[0], peer_name, 2)

    result, path = best(1000), folder / "work.textfs"
    entries = tuple(Entry(str(size), best(size), corpus.classes) for size in range(100, 1001, 100))
    project = Project(corpus.source, read, Recipe(), dataset.origin.split, entries=entries)
    frame, texts = corpus.source.table.to_pandas(), corpus.texts.to_pylist()
    state, packed = (frame, [entry.result.terms for entry in entries]), folder / "work.gz"
    versus(
        "Save a project",
        lambda: save_project(project, path, progress),
        "pickle with gzip -1",
        lambda: packed.write_bytes(gzip.compress(pickle.dumps(state), 1)),
    )
    versus(
        "Open a project",
        lambda: load_project(path, progress),
        "pickle with gzip",
        lambda: pickle.loads(gzip.decompress(packed.read_bytes())),
    )
    print(f"Project file: {path.stat().st_size / 1e6:.1f} MB")
    print("Longest stall in saving:", duration(longest_stall(lambda: save_project(project, path, progress))))
    print("Longest stall in opening:", duration(longest_stall(lambda: load_project(path, progress))))
    recovery = Recovery(folder / "recovery")
    recovery.save(project, progress)
    more = [replace(project, entries=(*entries, Entry("new", best(50), corpus.classes))) for _ in range(3)]
    versus(
        "Autosave one more result",
        lambda: recovery.save(more.pop(), progress),
        "a whole save",
        lambda: save_project(project, path, progress),
    )
    recovery.discard()

    counts, terms = reduced_counts(result, dataset, progress), result.terms["term"].to_pylist()
    versus(
        "Matrix as CSV",
        lambda: save_matrix(result, dataset, folder / "m.csv", progress),
        "pandas",
        lambda: pd.DataFrame(counts.toarray(), columns=terms).to_csv(folder / "peer.csv"),
    )
    versus(
        "Matrix as svmlight",
        lambda: save_matrix(result, dataset, folder / "m.svmlight", progress),
        "scikit-learn",
        lambda: dump_svmlight_file(counts, corpus.labels, str(folder / "peer.svmlight")),
    )
    table = best(20_000).terms
    versus(
        "20,000 rows as xlsx",
        lambda: save_table(table, folder / "t.xlsx"),
        "pandas",
        lambda: table.to_pandas().to_excel(folder / "peer.xlsx", index=False),
    )
    save_vocabulary(result, folder / "v.json")
    versus(
        "Transform texts",
        lambda: textfs_gui.load_vocabulary(folder / "v.json").transform(texts),
        "CountVectorizer",
        lambda: CountVectorizer(vocabulary=terms).transform(texts),
    )
    print(
        "Report:",
        duration(fastest(lambda: save_report(entries[-1:], dataset, folder / "r.html", progress))[0]),
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
