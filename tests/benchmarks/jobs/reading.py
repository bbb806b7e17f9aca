"""Every reader: a file to a corpus, with all that is detected, beside a library's reader told the format."""

import email.policy
import mailbox
import re
from email.message import EmailMessage
from functools import partial

import arff
import pandas as pd
from measuring import Race, Skipped
from sklearn.datasets import load_files

from textfs_gui.engine.corpus.loading import load_corpus
from textfs_gui.engine.corpus.settings import ReadSettings

AS_CSV, AS_LIBRARY = 1 / 1.5, 1 / 1.1
MOST_FILES = 25_000
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f]")


def reader(name, write, peer_name, peer, target, subject):
    path = subject.folder / name if write else subject.path
    if write:
        write(subject.frame, path)
    ours = partial(load_corpus, path, ReadSettings())
    return Race(ours, peer_name, partial(peer, path), target, command=["inspect", path], script=["count"])


def saved(how, **options):
    return lambda frame, path: getattr(frame, f"to_{how}")(path, index=False, **options)


def few(frame):
    if len(frame) > MOST_FILES:
        raise Skipped(f"this format is made for up to {MOST_FILES:,} documents")
    return frame


def write_workbook(frame, path):
    texts = [CONTROLS.sub(" ", text)[:32_000].lstrip("=") for text in few(frame).text]
    options = {"options": {"strings_to_urls": False}}
    frame.assign(text=texts).to_excel(path, index=False, engine="xlsxwriter", engine_kwargs=options)


def write_arff(frame, path):
    attributes = [("text", "STRING"), ("label", sorted(set(frame.label)))]
    path.write_text(arff.dumps({"relation": "texts", "attributes": attributes, "data": frame.to_numpy()}))


def write_fasttext(frame, path):
    rows = zip(frame.label.str.replace(" ", "_"), frame.text, strict=True)
    path.write_text("".join(f"__label__{label} {' '.join(text.split())}\n" for label, text in rows))


def write_folder(frame, path):
    for number, (text, label) in enumerate(few(frame).itertuples(index=False)):
        (path / label).mkdir(parents=True, exist_ok=True)
        (path / label / f"{number}.txt").write_text(text)


def write_mail(frame, path):
    path.mkdir()
    for label, rows in few(frame).groupby("label"):
        box = mailbox.mbox(path / f"{label}.mbox")
        for text in rows.text:
            message = EmailMessage()
            message["Subject"] = "News"
            message.set_content(text)
            box.add(message)
        box.close()


def read_mail(path):
    parse = partial(email.message_from_binary_file, policy=email.policy.default)
    return [
        message.get_body().get_content() for box in path.iterdir() for message in mailbox.mbox(box, parse)
    ]


def split_lines(path):
    return pd.DataFrame([line.split(" ", 1) for line in path.read_text().splitlines()])


FORMATS = {
    "CSV": ("", None, "read_csv", pd.read_csv, AS_CSV),
    "tab-separated": ("t.tsv", saved("csv", sep="\t"), "read_csv", partial(pd.read_csv, sep="\t"), AS_CSV),
    "UTF-16 with semicolons": (
        "t.csv",
        saved("csv", sep=";", encoding="utf-16"),
        "read_csv",
        partial(pd.read_csv, sep=";", encoding="utf-16"),
        AS_CSV,
    ),
    "gzipped CSV": (
        "t.csv.gz",
        saved("csv", compression={"method": "gzip", "compresslevel": 1}),
        "read_csv",
        pd.read_csv,
        AS_CSV,
    ),
    "workbook": ("t.xlsx", write_workbook, "read_excel", partial(pd.read_excel, engine="openpyxl"), 3),
    "JSON": ("t.json", saved("json", orient="records"), "read_json", pd.read_json, AS_LIBRARY),
    "JSON Lines": (
        "t.jsonl",
        saved("json", orient="records", lines=True),
        "read_json",
        partial(pd.read_json, lines=True),
        AS_LIBRARY,
    ),
    "Parquet": ("t.parquet", saved("parquet"), "read_parquet", pd.read_parquet, AS_LIBRARY),
    "ARFF": ("t.arff", write_arff, "liac-arff", lambda path: arff.loads(path.read_text()), AS_LIBRARY),
    "fastText": ("t.train", write_fasttext, "splitting lines", split_lines, AS_LIBRARY),
    "folders": ("texts", write_folder, "load_files", partial(load_files, encoding="utf-8"), AS_LIBRARY),
    "mailboxes": ("mail", write_mail, "mailbox", read_mail, AS_LIBRARY),
}

JOBS = {name: partial(reader, *parts) for name, parts in FORMATS.items()}
