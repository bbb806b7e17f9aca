"""A folder or a zip with one subfolder a class."""

from pathlib import PurePath

import numpy as np

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.archives import Member
from textfs_gui.engine.corpus.cells import skipped_rows, text_grid
from textfs_gui.engine.corpus.decoding import to_utf8
from textfs_gui.engine.corpus.formats import FOLDER
from textfs_gui.engine.corpus.guessing import SPLIT_NAMES
from textfs_gui.engine.corpus.limits import check_shape
from textfs_gui.engine.corpus.readers.mail import is_mail, mail_texts
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Reading


def _label(member: Member, depth: int) -> str:
    """The class is the subfolder, or the name of a mailbox that stands in its place."""
    below = member.parts[depth:]
    if len(below) > 1 or (below and below[0].lower().endswith(".mbox")):
        return below[0].removesuffix(".mbox")
    return ""


def read(name: str, members: list[Member], settings: ReadSettings, progress: Progress) -> Reading:
    """A row for each text file and each e-mail, in the order of their paths."""
    deep = {member.parts[0].lower() for member in members if len(member.parts) > 2}
    depth = int(
        bool(deep) and all(top.rpartition("-")[2] in SPLIT_NAMES for top in deep)
    )  # as in train/spam/
    documents: list[tuple[str, str, str]] = []
    rows: list[int] = []
    problems: dict[int, str] = {}
    for done, member in enumerate(members):
        if done % 100 == 0:
            progress.report(f"Reading {name}", done, len(members))
        path, label = "/".join(member.parts), _label(member, depth)
        try:
            data = member.read()
        except OSError as error:
            problems[len(rows) + len(problems) + 1] = f"{path}: {error.strerror}"
            continue
        if is_mail(data) or PurePath(path).suffix.lower() in (".eml", ".mbox"):
            texts = mail_texts(data, settings.encoding)
        elif decoded := to_utf8(data, settings.encoding):
            texts = iter([decoded[0].decode()])
        else:
            problems[len(rows) + len(problems) + 1] = f"{path} is not text"
            continue
        for text in texts:
            rows.append(len(rows) + len(problems) + 1)
            documents.append((text, label, path))
            check_shape(name, len(rows))
            progress.check()
    table = text_grid(documents, 3).rename_columns(["text", "label", "file"])
    if not any(label for _, label, _ in documents):
        table = table.drop_columns("label")
    skipped = skipped_rows(list(problems), list(problems.values()))
    return Reading(Layout(FOLDER), table, np.array(rows, dtype=np.int64), skipped)
