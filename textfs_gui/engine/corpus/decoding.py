"""Bytes in any encoding to UTF-8."""

import codecs

import chardet

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.problems import quoted

_PIECE = 1 << 20
# cp949 and cp874 read the same files, and the Windows characters in them too.
_SUBSETS = ("euc_kr", "tis-620")
_MERE_GUESS = 0.02
_TOO_SHORT_TO_BE_SURE = 20_000


def to_utf8(data: bytes, encoding: str | None, *, refuse_doubt: bool = False) -> tuple[bytes, str] | None:
    """Return the text and the encoding that it had, or None for bytes that are no text."""
    if encoding is None:
        found = chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=_SUBSETS,
            max_bytes=len(data) or 1,
        )
        encoding = found["encoding"]
        if encoding is None:
            return None
        if refuse_doubt and found["confidence"] < _MERE_GUESS and len(data) > _TOO_SHORT_TO_BE_SURE:
            raise TextFSError(
                "The file's encoding is unclear: it may be damaged, or mix two encodings. "
                "Set the encoding; utf-8 is the likeliest, and marks the bytes that do not fit."
            )
        if encoding in ("ascii", "Windows-1252") and data.isascii():  # the latter, for a control character
            encoding = "utf-8"
        # Nothing to convert. chardet vouches for all of it but a last character that was cut short.
        if encoding == "utf-8" and data[-1:].isascii():
            return data, encoding
    try:
        "".encode(encoding)  # fails for codecs that are not for text
        # A piece at a time, so that the window gets its turns.
        pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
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
    return text.removeprefix(codecs.BOM_UTF8), encoding.lower()
