"""Finding how cells are quoted, and mending stray quotes before they swallow the rows after them."""

import re

import numpy as np

from textfs_gui.engine.core.errors import TextFSError
from textfs_gui.engine.corpus.settings import Quoting

_PIECE = 1 << 20


def _sound_cells(data: bytes, separator: bytes, quote: bytes) -> int | None:
    """Count the quoted stretches if every quote opens a cell, closes one or is doubled; else None."""
    codes = np.frombuffer(data, np.uint8)
    may_touch = np.zeros(256, dtype=bool)
    may_touch[list(separator + quote + b"\r\n")] = True
    count = 0
    for start in range(0, len(codes), _PIECE):
        places = np.flatnonzero(codes[start : start + _PIECE] == quote[0]) + start
        before, after = places[count % 2 :: 2] - 1, places[1 - count % 2 :: 2] + 1
        if not may_touch[codes.take(np.append(before, after), mode="clip")].all():
            return None
        count += len(places)
    return None if count % 2 else count // 2


def _without_backslashes(data: bytes) -> bytes:
    return re.sub(rb'\\([\\"])', lambda escape: b'""' if escape[1] == b'"' else b"\\", data)


def _swallows_rows(data: bytes, start: int, end: int, separator: bytes, width: int) -> bool:
    """Whether the lines that a quoted stretch touches are each a whole row of the table."""
    if width < 2 or not re.compile(rb"[\r\n]").search(data, start, end):
        return False
    before = data[max(start - 2000, 0) : start + 1].splitlines()[-1]
    after = data[end - 1 : end + 2000].splitlines()[0]
    lines = [line for line in (before + data[start + 1 : end - 1] + after).splitlines() if line]
    if separator == b"\t":
        return all(line.count(separator) == width - 1 for line in lines)
    # In running text a comma has a space or a line end after it.
    punctuation = re.compile(re.escape(separator) + rb"(?: |$)")
    return all(punctuation.sub(b"", line).count(separator) == width - 1 for line in lines)


def _mend(name: str, data: bytes, separator: bytes, width: int, is_quoted: bool) -> bytes | None:
    """Rewrite the cells that begin with a quote so that they are sound. None if the file is not quoted."""
    edge = re.escape(separator) + rb"\r\n"
    opening = re.compile(rb'"(?:(?<![^%b]")|(?<=%b "))' % (edge, re.escape(separator)))
    sound = re.compile(rb'("(?:[^"]++|"")*+") *(?=[%b]|\Z)' % edge)
    # Quotes inside were not doubled. It ends before any quote that opens another cell.
    loose = re.compile(rb'"((?:[^"]++|(?<![%b])"(?![%b]|\Z))*+)(?<![%b])"' % (edge, edge, edge))
    bare = re.compile(rb"[^%b]*" % edge)
    needs_quotes = re.compile(rb'[%b]|""' % edge)
    pieces, copied, place, closed, stray = [], 0, 0, 0, 0
    while opened := opening.search(data, place):
        start = opened.start()
        indented = data[start - 1 : start] == b" " and start > 0 and separator != b" "
        cell = sound.match(data, start) or (None if indented else loose.match(data, start))
        if cell and not _swallows_rows(data, start, cell.end(), separator, width):
            closed += 1
            is_quoted = is_quoted or needs_quotes.search(cell[0], 1, len(cell[0]) - 1) is not None
            mended = cell[1] if cell.re is sound else b'"%b"' % cell[1].replace(b'"', b'""')
        elif indented:
            place = start + 1
            continue
        else:
            if closed > 10 * stray and _is_cut_short(data, start, separator, width):
                raise TextFSError(
                    f"{name} ends inside a quoted cell, so it seems truncated. "
                    "Download or export it again, or add the closing quote."
                )
            stray += 1
            cell = bare.match(data, start)
            assert cell is not None
            mended = b'"%b"' % cell[0].replace(b'"', b'""')
        place = cell.end()
        if indented or mended != cell[0]:
            pieces += [data[copied : start - indented], mended]
            copied = place
    return b"".join([*pieces, data[copied:]]) if is_quoted or closed > 10 * stray else None


def _is_cut_short(data: bytes, start: int, separator: bytes, width: int) -> bool:
    """Whether the cell that opens here runs to the end of the file, and no whole row does."""
    if data.endswith((b"\n", b"\r")) or not re.compile(rb'"(?:[^"]++|"")*+\Z').match(data, start):
        return False
    return not _swallows_rows(data, start, len(data), separator, width)


def settle_quotes(
    name: str, data: bytes, separator: str, width: int, quoting: Quoting | None
) -> tuple[bytes, Quoting]:
    """Return the text with sound quoting (quotes inside cells doubled), and the quoting it had."""
    mark = separator.encode()
    if quoting in (Quoting.NONE, Quoting.SINGLE):
        return data, quoting
    if quoting is Quoting.BACKSLASH:
        data = _without_backslashes(data)
    cells = _sound_cells(data, mark, b'"')
    if cells:
        return data, quoting or Quoting.DOUBLE
    if quoting is None:
        if (_sound_cells(data, mark, b"'") or 0) > 1:
            return data, Quoting.SINGLE
        if cells is None and b'\\"' in data and _sound_cells(plain := _without_backslashes(data), mark, b'"'):
            return plain, Quoting.BACKSLASH
    mended = data if cells == 0 else _mend(name, data, mark, width, quoting is not None)
    return (data, Quoting.NONE) if mended is None else (mended, quoting or Quoting.DOUBLE)
