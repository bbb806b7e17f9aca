"""Bytes in any encoding to UTF-8."""

import codecs
from collections.abc import Iterator

import chardet
import numpy as np
import pyarrow as pa

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.problems import quoted

_PIECE = 1 << 20


def _is_utf8(data: bytes) -> bool:
    """Nearly every file is, and to check that is far quicker than to detect and convert.

    UTF-16 and ISO-2022 pass as UTF-8 too, but for their NUL and escape characters.
    """
    ends = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    head = data[:4096]
    return head.count(0) <= 1 + len(head) // 100 and b"\x1b$" not in head


def _pieces(data: bytes, encoding: str, errors: str) -> Iterator[bytes]:
    """Convert a piece at a time, so that the window gets its turns."""
    pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
    return (piece.encode(errors=errors) for piece in codecs.iterdecode(pieces, encoding, errors))


def _detect(data: bytes) -> str | None:
    # chardet takes UTF-8 with a single bad byte for some other encoding, which would garble every accent.
    bad = len(data) - sum(map(len, _pieces(data, "utf-8", "ignore")))
    if 0 < bad * 10 < np.count_nonzero(np.frombuffer(data, np.uint8) > 127):
        return "utf-8"
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, prefer_superset=True, max_bytes=len(data))["encoding"]


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str] | None:
    """Return the text and the encoding that it had, or None for bytes that are no text."""
    if encoding is None and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8), "utf-8"
    encoding = encoding or _detect(data)
    if encoding is None:
        return None
    try:
        "".encode(encoding)  # fails for codecs that are not for text
        text = b"".join(_pieces(data, encoding, "replace"))
    except LookupError:
        raise TextFSError(
            f"There is no encoding called {quoted(encoding)}. Try utf-8, utf-16 or cp1252, or leave it unset."
        ) from None
    except UnicodeError:
        raise TextFSError(
            f"The file is not in {encoding}. Choose another encoding, or leave it unset."
        ) from None
    return text.removeprefix(codecs.BOM_UTF8), encoding.lower()
