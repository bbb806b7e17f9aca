"""Charts as SVG to put inside a page, which gives their classes a look. All text is escaped."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate

_ROW, _LETTER = 24, 7
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Bar:
    """`note` is written at the bar's end. A `faint` bar is there to compare with."""

    label: str
    value: float
    note: str
    interval: tuple[float, float] | None = None
    faint: bool = False


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]


def text(value: object) -> str:
    """Any value as inert text for a page."""
    return escape(_UNPRINTABLE.sub("\ufffd", str(value)))


def _widths(label: str) -> list[int]:
    """About how far each of the label's characters reaches."""
    return list(accumulate(_LETTER * (1 + (unicodedata.east_asian_width(c) in "WF")) for c in label[:100]))


def _shortened(label: str, room: int) -> str:
    fitting = sum(width <= room for width in _widths(label))
    return label if fitting == len(label) else label[: fitting - 1] + "…"


def _svg(title: str, width: int, height: int, parts: Sequence[str]) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}"'
    return f'<svg {size} role="img" aria-label="{text(title)}">{"".join(parts)}</svg>'


def _label(x: float, y: float, words: str, anchor: str = "start", look: str = "ink") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" class="{look}">{text(words)}</text>'


def bar_chart(title: str, bars: Sequence[Bar], width: int, largest: float = 0, room: int = 0) -> str:
    """Bars from 0 to at least `largest`. Labels get `room`, or else as much as they need."""
    bars = [bar for bar in bars if math.isfinite(bar.value)]
    needed = max((max(_widths(bar.label), default=0) for bar in bars), default=0)
    left = (room or min(needed, 2 * width // 5)) + 12
    span = width - left - _LETTER * max((len(bar.note) for bar in bars), default=0) - 10
    scale = span / (max([largest, *(max(bar.interval or [bar.value]) for bar in bars)]) or 1)
    parts = []
    for row, bar in enumerate(bars):
        top, end = row * _ROW + 4, left + max(bar.value, 0) * scale
        parts.append(f"<g><title>{text(bar.label)}: {text(bar.note)}</title>")
        parts.append(_label(left - 8, top + 12, _shortened(bar.label, left - 12), "end"))
        look = "faint" if bar.faint else "bar"
        parts.append(
            f'<rect x="{left}" y="{top}" width="{end - left:.1f}" height="16" rx="2" class="{look}"/>'
        )
        if bar.interval:
            low, end = (left + value * scale for value in bar.interval)
            parts.append(f'<path d="M{low:.1f} {top + 3}v10m0 -5H{end:.1f}m0 -5v10" class="interval"/>')
        parts.append(_label(end + 6, top + 12, bar.note, look="muted") + "</g>")
    return _svg(title, width, len(bars) * _ROW + 2, parts)


def _ticks(low: float, high: float, whole: bool) -> list[float]:
    """About five round values that reach from `low` to `high`."""
    rough = max((high - low) / 5, 1 if whole else 1e-3)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * count for count in range(first, max(math.ceil(high / step), first + 1) + 1)]


def line_chart(title: str, lines: Sequence[Line], across: str, up: str, width: int) -> str:
    """One or two lines over whole numbers. Points that are not finite are left out."""
    lines = [Line(line.name, [p for p in line.points if math.isfinite(p[1])]) for line in lines]
    points = [point for line in lines for point in line.points]
    if not points:
        return ""
    xs, ys = zip(*points, strict=True)
    x_ticks, y_ticks = _ticks(min(xs), max(xs), True), _ticks(min(ys), max(ys), False)
    left, right, top, bottom = 64, width - 24, 28, 228

    def x_at(x: float) -> float:
        return left + (right - left) * (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0])

    def y_at(y: float) -> float:
        return bottom - (bottom - top) * (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])

    parts = [_label(x_at(x), bottom + 18, f"{x:,.0f}", "middle", "muted") for x in x_ticks]
    for y in y_ticks:
        parts.append(f'<path d="M{left} {y_at(y):.1f}H{right}" class="grid"/>')
        parts.append(_label(left - 8, y_at(y) + 4, f"{y:.4g}", "end", "muted"))
    parts.append(_label((left + right) / 2, bottom + 38, across, "middle"))
    parts.append(f'<g transform="rotate(-90)">{_label(-(top + bottom) / 2, 14, up, "middle")}</g>')
    for place, (line, look) in enumerate(zip(lines, ("first", "second"), strict=False)):
        path = " ".join(f"{x_at(x):.1f},{y_at(y):.1f}" for x, y in line.points)
        parts.append(f'<polyline points="{path}" class="{look}"/>')
        for x, y in line.points if len(line.points) <= 40 else ():
            tip = f"<title>{text(across)} {x:,.0f}: {y:.3f}</title>"
            parts.append(f'<circle cx="{x_at(x):.1f}" cy="{y_at(y):.1f}" r="2" class="{look}">{tip}</circle>')
        if len(lines) > 1:
            start = left + 180 * place
            parts.append(f'<path d="M{start} 10h24" class="{look}"/>{_label(start + 30, 14, line.name)}')
    return _svg(title, width, bottom + 46, parts)
