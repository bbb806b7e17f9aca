"""Bytes in any encoding to UTF-8."""

import codecs

import chardet
import pyarrow as pa

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.cells import as_one_cell
from textfs_gui.engine.corpus.problems import quoted

_PIECE = 1 << 20
# cp949 and cp874 read the same files, and the Windows characters in them too.
_SUBSETS = ("euc_kr", "tis-620")
# chardet keeps the GIL, so the window stalls for as long as it looks.
_EXAMINED = 64_000_000
_MERE_GUESS = 0.02
_TOO_SHORT_TO_BE_SURE = 20_000


def _unclear() -> TextFSError:
    return TextFSError(
        "The file's encoding is unclear: it may be damaged, or mix two encodings. "
        "Set the encoding; utf-8 is the likeliest, and marks the bytes that do not fit."
    )


def _is_valid(utf8: bytes) -> bool:
    try:
        as_one_cell(utf8).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _telling_part(data: bytes) -> bytes:
    """All of a file or, of a large one, the first part that is more than ASCII."""
    parts = (data[start : start + _EXAMINED] for start in range(0, len(data), _EXAMINED))
    return next((part for part in parts if not part.isascii()), None) or data[:_EXAMINED]


def to_utf8(data: bytes, encoding: str | None, *, refuse_doubt: bool = False) -> tuple[bytes, str] | None:
    """Return the text and the encoding that it had, or None for bytes that are no text."""
    errors = "replace"
    if encoding is None:
        part, era = _telling_part(data), chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(part, encoding_era=era, exclude_encodings=_SUBSETS, max_bytes=_EXAMINED)
        encoding = found["encoding"]
        if encoding is None:
            return None
        if refuse_doubt and found["confidence"] < _MERE_GUESS and len(data) > _TOO_SHORT_TO_BE_SURE:
            raise _unclear()
        # chardet calls ASCII with a control character Windows-1252.
        if encoding == "ascii" or (encoding == "Windows-1252" and part.isascii()):
            encoding = "utf-8"
        if len(part) < len(data):
            errors = "strict"
    if encoding == "utf-8" and _is_valid(data):  # nothing to convert
        return data.removeprefix(codecs.BOM_UTF8), encoding
    try:
        "".encode(encoding)  # fails for codecs that are not for text
        # A piece at a time, so that the window gets its turns.
        pieces = (data[start : start + _PIECE] for start in range(0, len(data), _PIECE))
        text = b"".join(
            piece.encode(errors="replace") for piece in codecs.iterdecode(pieces, encoding, errors)
        )
    except LookupError:
        raise TextFSError(
            f"There is no encoding called {quoted(encoding)}. Try utf-8, utf-16 or cp1252, or leave it unset."
        ) from None
    except UnicodeError:
        if errors == "strict":
            raise _unclear() from None
        raise TextFSError(
            f"The file is not in {encoding}. Choose another encoding, or leave it unset."
        ) from None
    return text.removeprefix(codecs.BOM_UTF8), encoding.lower()
