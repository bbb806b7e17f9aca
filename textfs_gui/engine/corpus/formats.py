"""The table of file formats. It imports no reader, so a file dialog can use it at once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """`reader` names a module in `readers`; `overrides` names the ReadSettings fields that it heeds."""

    label: str
    suffixes: tuple[str, ...]
    reader: str
    overrides: tuple[str, ...] = ()


DELIMITED = Format(
    "Delimited text",
    (".csv", ".tsv", ".tab", ".txt", ".gz"),
    "delimited",
    ("encoding", "separator", "quoting", "header_row"),
)

FORMATS = (DELIMITED,)
