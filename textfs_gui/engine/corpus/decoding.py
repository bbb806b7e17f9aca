"""Bytes in any encoding to UTF-8."""

import codecs

import chardet

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.problems import quoted

_PIECE = 1 << 20


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str] | None:
    """Return the text and the encoding that it had, or None for bytes that are no text."""
    encoding = (
        encoding
        or chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) or 1
        )["encoding"]
    )
    if encoding is None:
        return None
    # In pieces, so that the window gets its turns.
    pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
    try:
        "".encode(encoding)
        text = b"".join(
            piece.encode(errors="replace") for piece in codecs.iterdecode(pieces, encoding, "replace")
        )
    except LookupError:
        raise TextFSError(
            f"There is no encoding called {quoted(encoding)}. Try utf-8, utf-16 or cp1252, or leave it unset."
        ) from None
    except UnicodeError:
        raise TextFSError(
            f"The file is not in {encoding}. Choose another encoding, or leave it unset."
        ) from None
    is_plain = encoding == "Windows-1252" and text.isascii()  # chardet's name for ASCII, which would puzzle
    return text.removeprefix(codecs.BOM_UTF8), "utf-8" if is_plain else encoding.lower()
