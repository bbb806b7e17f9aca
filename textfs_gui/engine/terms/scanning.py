"""Finding where words start and end in UTF-8 text."""

import sys
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from textfs_gui.engine.core.arrays import Bools, Ints
from textfs_gui.engine.core.kernels import kernel
from textfs_gui.engine.terms.strings import strings, unpack

# What a character is to the scanner. A mark belongs to whatever run it follows.
GAP, LETTER, UNSPACED, MARK = range(4)
# What a character is to Unicode's quick check for NFC.
_STABLE, _STACKING, _UNSTABLE = range(3)

_UNSPACED_SCRIPTS = "".join(
    rf"\p{{{script}}}" for script in ("Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar")
)
# Soft hyphens, joiners and variation selectors change how a word is drawn, not which word it is.
_INVISIBLE = r"[\u00ad\u200c\u200d\u2060\p{Variation_Selector}]"
# Above this, Unicode has only tags, variation selectors and private use.
_LAST_LETTER = 0x40000


def _character_table(*classes: tuple[str, int]) -> Ints:
    """For every code point, the value of the last pattern that it matches, or 0."""
    points = np.r_[:_LAST_LETTER, 0xE0100:0xE01F0].astype("<u4")
    characters = points.tobytes().decode("utf-32-le", "surrogatepass")
    table = np.zeros(sys.maxunicode + 1, np.uint8)
    for pattern, value in classes:
        for run in regex.finditer(f"{pattern}+", characters, regex.V1, concurrent=True):
            table[points[run.start() : run.end()]] = value
    return table


@cache
def word_characters() -> Ints:
    # The long-vowel and repeat signs of kana belong to no script of their own.
    return _character_table(
        (r"[\p{L}\p{N}_]", LETTER),
        (rf"[[{_UNSPACED_SCRIPTS}ーｰﾞﾟ〆〱-〵]&&[\p{{L}}\p{{Nl}}]]", UNSPACED),
        (r"\p{M}", MARK),
    )


@cache
def printing_characters() -> Ints:
    return _character_table((r"[\s\p{Cc}]", 1)) ^ np.uint8(LETTER)


@cache
def _stability() -> Ints:
    return _character_table((r"\P{ccc=0}", _STACKING), (rf"[\P{{NFC_QC=Y}}{_INVISIBLE}]", _UNSTABLE))


@kernel
def _decode(data: Ints, at: int) -> tuple[int, int]:
    """The code point that starts at a byte above 127, and its width."""
    lead = np.int64(data[at])
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> width)
    for step in range(1, width):
        point = point << 6 | data[np.uint64(at + step)] & 0x3F
    return min(point, 0x10FFFF), width


@kernel
def _unsettled(data: Ints, offsets: Ints, stability: Ints) -> Bools:
    """Which texts may change when they are composed."""
    doubtful = np.zeros(len(offsets) - 1, np.bool_)
    for text in range(len(doubtful)):
        at, end, stacked_until = offsets[text], offsets[text + 1], -1
        while at < end:
            if data[np.uint64(at)] < 128:
                at += 1
                continue
            point, width = _decode(data, at)
            if stability[point] == _UNSTABLE or (stability[point] == _STACKING and stacked_until == at):
                doubtful[text] = True
                break
            at += width
            if stability[point] == _STACKING:
                stacked_until = at
    return doubtful


def composed(texts: pa.Array) -> pa.Array:
    """The texts in NFC, without invisible characters. Most are so already, and are only looked over."""
    foreign = np.flatnonzero(~pc.string_is_ascii(texts).to_numpy(zero_copy_only=False))
    if not len(foreign):
        return texts
    doubtful = np.zeros(len(texts), np.bool_)
    doubtful[foreign] = _unsettled(*unpack(texts.take(foreign)), _stability())
    if not doubtful.any():
        return texts
    invisible = regex.compile(_INVISIBLE)
    settled = [
        unicodedata.normalize("NFC", invisible.sub("", text)) for text in texts.filter(doubtful).to_pylist()
    ]
    return pc.replace_with_mask(texts, pa.array(doubtful), strings(settled))


@kernel
def scan(data: Ints, offsets: Ints, characters: Ints, shortest: int) -> tuple[Ints, Ints, Ints]:
    """Find runs of at least `shortest` letters, and overlapping pairs in runs of unspaced characters.

    Returns the byte at which each starts and ends, and the number of each text's first.
    """
    room = len(data) // 2 + len(offsets)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    bounds = np.zeros(len(offsets), np.int64)
    found = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        before, run, start, last = GAP, 0, at, at
        while at < end:
            byte = data[np.uint64(at)]
            kind, width = np.int64(characters[byte]), 1
            if byte >= 128:
                point, width = _decode(data, at)
                kind = np.int64(characters[point])
                if kind == MARK:
                    kind = max(before, LETTER)
                if kind == UNSPACED and before == UNSPACED:
                    starts[found], ends[found] = last, at + width
                    found += 1
                last = at
            # Written every time and kept only at a word's end: a branch here would often be mispredicted.
            starts[np.uint64(found)], ends[np.uint64(found)] = start, at
            letter = kind == LETTER
            found += (run >= shortest) & (not letter)
            run = (run + 1) * letter
            at += width
            start = start if letter else at
            before = kind
        starts[found], ends[found] = start, end
        found += run >= shortest
        bounds[text + 1] = found
    return starts[:found], ends[:found], bounds
