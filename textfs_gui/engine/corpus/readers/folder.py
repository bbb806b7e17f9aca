"""A folder or a zip with one subfolder a class."""

import re

import numpy as np

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.archives import Member
from textfs_gui.engine.corpus.cells import skipped_rows, text_grid
from textfs_gui.engine.corpus.decoding import to_utf8
from textfs_gui.engine.corpus.formats import FOLDER
from textfs_gui.engine.corpus.limits import check_shape
from textfs_gui.engine.corpus.names import is_split
from textfs_gui.engine.corpus.readers.mail import is_mail, mail_texts
from textfs_gui.engine.corpus.settings import ReadSettings
from textfs_gui.engine.corpus.source import Layout, Reading

_UNLABELLED = ("unsup", "unlabeled", "unlabelled")
# Mail programs' own folders, and years or batch numbers.
_FILING = r"cur|new|tmp|[\W\d]*"


def _folders(member: Member) -> tuple[str, ...]:
    """A mailbox stands for a folder."""
    *folders, file = member.parts
    return (*folders, file.removesuffix(".mbox")) if file.lower().endswith(".mbox") else tuple(folders)


def _class_level(paths: set[tuple[str, ...]]) -> int:
    """The first level below any folder that wraps all the others, and below those such as train and test."""
    level = 0
    while above := {path[level] for path in paths if len(path) > level + 1}:
        here = {path[level] for path in paths if len(path) > level}
        are_splits = all(map(is_split, above)) and sum(map(is_split, here)) > 1
        if len(here) > 1 and not are_splits:
            break
        level += 1
    return level


def _label_columns(paths: set[tuple[str, ...]], level: int) -> list[str]:
    """Where each folder holds the same subfolders, as in site/spam, either level could be the classes."""
    pairs = {path[level : level + 2] for path in paths if len(path) > level + 1}
    outer = {path[level] for path in paths if len(path) > level}
    inner = {name for _, name in pairs}
    are_classes = not all(is_split(name) or re.fullmatch(_FILING, name) for name in inner)
    if len(inner) > 1 and are_classes and len(pairs) == len(outer) * len(inner):
        return ["folder", "subfolder"]
    return ["label"] if outer else []


def read(name: str, members: list[Member], settings: ReadSettings, progress: Progress) -> Reading:
    """A row for each text file and each e-mail, in the order of their paths."""
    paths = set(map(_folders, members))
    level = _class_level(paths)
    columns = _label_columns(paths, level)
    documents: list[tuple[str, ...]] = []
    rows: list[int] = []
    problems: dict[int, str] = {}
    for done, member in enumerate(members):
        if done % 100 == 0:
            progress.report(f"Reading {name}", done, len(members))
        path = "/".join(member.parts)
        folders = (*_folders(member)[level:], "", "")[: len(columns)]
        labels = ["" if folder.lower() in _UNLABELLED else folder for folder in folders]
        try:
            data = member.read()
        except OSError as error:
            problems[len(rows) + len(problems) + 1] = f"{path}: {error.strerror}"
            continue
        if is_mail(data) or path.lower().endswith((".eml", ".mbox")):
            texts = mail_texts(data, settings.encoding)
        elif decoded := to_utf8(data, settings.encoding):
            texts = iter([decoded[0].decode()])
        else:
            problems[len(rows) + len(problems) + 1] = f"{path} is not text"
            continue
        for text in texts:
            rows.append(len(rows) + len(problems) + 1)
            documents.append((text, *labels, path))
            check_shape(name, len(rows))
            progress.check()
    table = text_grid(documents, len(columns) + 2).rename_columns(["text", *columns, "file"])
    skipped = skipped_rows(list(problems), list(problems.values()))
    return Reading(Layout(FOLDER), table, np.array(rows, dtype=np.int64), skipped)
