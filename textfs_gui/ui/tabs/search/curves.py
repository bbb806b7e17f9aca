"""A search's history and review as the series and lines that the Search tab shows."""

from collections.abc import Sequence

from textfs_gui.engine.core.result import Point
from textfs_gui.engine.core.settings import Metric
from textfs_gui.engine.methods.searching import Review, SearchView
from textfs_gui.ui.charts.curves import Series
from textfs_gui.ui.wording import counted, duration, in_sentence


def _series(name: str, colour: str, points: Sequence[Point], *, band: bool, dashed: bool = False) -> Series:
    spreads = [point.spread for point in points] if band else []
    return Series(
        name, colour, [point.at for point in points], [point.score for point in points], spreads, dashed
    )


def history_series(view: SearchView) -> list[Series]:
    points = view.history
    if view.axis == "size":
        return [_series("Search score ± spread over folds", "accent", points, band=True)]
    best = _series("Best", "accent", points, band=False)
    typical = [point.score if point.typical is None else point.typical for point in points]
    if points and points[0].temperature is not None:
        heat = [point.temperature or 0.0 for point in points]
        return [
            best,
            Series("Current", "third", best.xs, typical),
            Series("Temperature", "rival", best.xs, heat, dashed=True, aside=True),
        ]
    return [best, Series("Mean ± spread", "third", best.xs, typical, [point.spread for point in points])]


def review_series(review: Review) -> list[Series]:
    return [
        _series("Search score", "accent", review.by_size, band=True),
        _series("Unseen", "third", review.unseen, band=False),
        _series("Chi-square, unseen", "rival", review.chi2, band=False, dashed=True),
    ]


def pace(view: SearchView) -> str:
    rate = f" · {view.evaluations / view.seconds:,.0f} a second" if view.seconds > 0 else ""
    line = f"{counted(view.evaluations, 'evaluation')} in {duration(view.seconds)}{rate}"
    return ". ".join([line, *view.notes])


VERDICT_TIP = (
    "The search score is optimistic. For “unseen”, the search and chi-square each chose again from part of "
    "the training documents, and were scored on the rest."
)


def verdict(size: int, search_score: float | None, metric: Metric, review: Review | None) -> str:
    """The optimistic score, and below it the like-for-like comparison with chi-square."""
    line = f"Search score ({in_sentence(metric.label)}) {search_score:.3f}"
    if review is None:
        return line
    line += " · suggested size" if size == review.suggested else ""
    if not review.unseen:
        return f"{line}\nNo unseen score: it cannot be repeated on part of the documents."
    own, rival = min(zip(review.unseen, review.chi2, strict=True), key=lambda pair: abs(pair[0].at - size))
    where = "" if own.at == size else f" (at {own.at:,})"
    gain = "" if metric.sign * (own.score - rival.score) > own.spread else ": no clear gain"
    return f"{line}\nUnseen {own.score:.3f}, chi-square {rival.score:.3f}{where}{gain}"
