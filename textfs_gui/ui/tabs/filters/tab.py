"""The Filters tab: every term ranked, and a cut that its controls, its chart and its score all follow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from PySide6.QtCore import Qt

from textfs_gui.engine.core.pins import terms_in
from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Origin, Point, Selection
from textfs_gui.engine.filters.keywords import top_keywords
from textfs_gui.engine.filters.settings import Filter, FilterSettings
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.engine.methods.table import FILTERS
from textfs_gui.ui.charts.bars import Bar, BarChart
from textfs_gui.ui.charts.histogram import Histogram
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Kept, Offer
from textfs_gui.ui.tables.model import Column, Row
from textfs_gui.ui.tables.terms import TermTable, term_columns
from textfs_gui.ui.tables.view import table_commands
from textfs_gui.ui.tabs.filters.limits import Limits
from textfs_gui.ui.tabs.filters.sizes import SizePage
from textfs_gui.ui.tabs.filters.work import Cut, Ranked
from textfs_gui.ui.widgets.editors import NumberEditor
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.keywords import Keywords
from textfs_gui.ui.widgets.method_form import MethodForm
from textfs_gui.ui.widgets.offer_bar import OfferBar
from textfs_gui.ui.widgets.parts import Commands, Notice, button, inner_tabs, panel, row
from textfs_gui.ui.widgets.tab import Tab, section
from textfs_gui.ui.wording import in_sentence

_CUTS = ("size", "percent", "threshold")
_TOP_TERMS = 40
# Where the cut falls until a size has been suggested.
_PLAIN_SIZE = 100


def _rarity(record: Row) -> str:
    return "This term is too rare for chi-square to be reliable." if record["rare"] else ""


def _columns(ranked: Ranked) -> list[Column]:
    def score(filter: Filter) -> Column:
        remark = _rarity if filter is Filter.CHI2 else None
        return Column(filter.value, filter.label, FILTERS[filter].help, remark=remark)

    own = score(ranked.filter)
    columns = term_columns(ranked.dataset.corpus.classes, own, roomy=False)
    columns = [column for column in columns if column is own or column.name != own.name]
    return columns + [score(each) for each in Filter if each not in [column.name for column in columns]]


def _keywords(
    filter: Filter, dataset: Dataset, per_class: int, progress: Progress
) -> tuple[pa.Table, Dataset]:
    return top_keywords(dataset.training, filter, per_class), dataset


class FiltersTab(Tab):
    """`_asked` is the cut as the user last gave it, by one of three names; empty asks for a suggestion."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.ranked: Ranked | None = None
        self._asked: dict[str, Any] = {}
        self._suggested: Point | None = None
        self._held: dict[str, Any] | None = None
        self._cut_on: Origin | None = None
        self.methods = MethodForm("Filter", FILTERS, Filter.CHI2, hidden=(*_CUTS, "max_size"))
        self.methods.changed.connect(self._settings_changed)
        self.cut_editors = {
            "size": NumberEditor(1, 1),
            "percent": NumberEditor(0.0001, 100, 4),
            "threshold": NumberEditor(-1e12, 1e12, 8),
        }
        # Not a form of its own settings: the three show one cut, though only one of them may be given.
        self.cut_form = SettingsForm(FilterSettings(), ())
        for name, editor in self.cut_editors.items():
            field = FilterSettings.model_fields[name]
            self.cut_form.add_row(field.title or "", (field.description or "").partition(";")[0], editor)
            editor.edited.connect(partial(self._cut_edited, name))
        self.suggest_button = button(
            "Suggest a size",
            partial(self._ask, {}),
            "The smallest size that scores about as well as the best.",
            "link",
        )
        self.problem, self.data_problem = Notice(narrow=True), Notice()
        self.limits = Limits(session, self.data_problem)
        self.tune_button = button(
            "Tune limits", self._tune, "Find the DF limits with which a model scores best."
        )
        self.histogram = Histogram("Scores: drag the line to cut", "Terms", log_counts=True)
        self.histogram.dragged.connect(self._dragged)
        self.histogram.dropped.connect(self._dragged)
        self.top_terms = BarChart("Top terms")
        self.top_terms.setCursor(Qt.CursorShape.PointingHandCursor)
        self.top_terms.picked.connect(self._show_top_term)
        self.keywords = Keywords(session, "filter keywords", 20)
        self.sizes = SizePage(session, self.methods)
        self.pages = inner_tabs(
            (panel(row(self.histogram, self.top_terms)), "Scores", "The ranking, and where it is cut."),
            (self.limits.page, "DF limits", "Leave out terms that are too rare or too common."),
            (self.keywords, "Keywords", "The best terms of each class."),
            (self.sizes, "Score by size", "Compare the filters, and your results, at every size."),
        )
        self.pages.currentChanged.connect(self._turned)
        self.table = TermTable(session, "Ranked terms")
        self.offer_bar = OfferBar(session)
        cut, (limits, tuning) = (
            section("Cut", self.cut_form, self.problem, link=self.suggest_button),
            self.limits.sections,
        )
        self._cut_sections = cut, tuning
        self.arrange(
            settings=[self.methods, self.sizes.choices, cut, limits, tuning],
            actions=[self.tune_button],
            header=[self.data_problem],
            charts=self.pages,
            table=self.table,
            footer=[self.offer_bar],
        )
        self.methods.keep_in(session, "filter")
        session.forms.add("filter cut", lambda: FilterSettings(**self._asked), self._restore_cut)
        session.started_afresh.connect(lambda: self.pages.setCurrentIndex(0))
        session.size_chart_wanted.connect(self._show_sizes)

    def commands(self) -> Commands:
        if self.keywords.isVisible():
            return {**table_commands(self), **self.keywords.commands()}
        if self.sizes.isVisible():
            return {"run": self.sizes.draw}
        return {"run": self._tune, **table_commands(self), **self.offer_bar.commands()}

    def _turned(self) -> None:
        """Keywords and sizes do not depend on the cut, and need the room."""
        about_the_cut = self.pages.currentWidget() not in (self.keywords, self.sizes)
        for part in (self.table, self.offer_bar, *self._cut_sections, self.tune_button):
            part.setVisible(about_the_cut)
        self.sizes.choices.setVisible(self.pages.currentWidget() is self.sizes)

    def _show_sizes(self, results: Sequence[Kept]) -> None:
        self.pages.setCurrentWidget(self.sizes)
        self.sizes.draw_with(results)

    def _show_top_term(self, place: int) -> None:
        if self.ranked is not None:
            self.session.show_term(terms_in(self.ranked.table.slice(place, 1))[0])

    def _restore_cut(self, settings: object) -> None:
        if isinstance(settings, FilterSettings) and self.session.dataset is not None:
            self._asked = {name: value for name, value in settings if name in _CUTS and value is not None}
            self._cut_on, self._suggested = self.session.dataset.origin, None

    def leave_dataset(self) -> None:
        self.session.jobs.cancel("rank", "cut", "cut score")
        self.ranked = None
        self.offer_bar.show_offer(None, "")

    def follow_dataset(self) -> None:
        assert self.session.dataset is not None
        if self._cut_on != self.session.dataset.origin:
            self._cut_on = self.session.dataset.origin
            self._asked = {} if self._asked is self._held else self._asked
            self._asked.pop("threshold", None)
        elif not self._asked and self._suggested is not None:
            # Only pins or bans have changed: the list keeps its size, and refills, until the data changes.
            self._asked = self._held = {"size": self._suggested.at}
        self.methods.set_classes(self.session.classes)
        self.limits.follow_dataset()
        self._settings_changed()

    def _tune(self) -> None:
        if self.methods.form.commit():
            self.pages.setCurrentWidget(self.limits.page)
            self.limits.tune(self.methods.form.settings)

    def _settings_changed(self) -> None:
        dataset, settings = self.session.dataset, self.methods.form.settings
        filter = Filter(self.methods.method)
        self._suggested = None
        if dataset is None or not self.methods.form.valid:
            return
        self.keywords.find_with(filter, partial(_keywords, filter), f"{filter.label} keywords")
        if self.ranked is not None and self.ranked.serves(filter, settings):
            self._ask(self._asked)
            return
        # One filter's threshold means nothing to another, but the size that it gave does.
        if "threshold" in self._asked and self.ranked is not None:
            self._asked = {"size": self.cut_editors["size"].value()}
        self.leave_dataset()
        self.offer_bar.show_offer(None, "Ranking terms…")
        self.session.jobs.start(
            "rank",
            "Ranking terms",
            lambda progress: Ranked(dataset, filter, settings, progress),
            self._show_ranking,
            self._not_ranked,
            stopped=partial(self._not_ranked, "Ranking was stopped."),
        )

    def _not_ranked(self, message: str) -> None:
        self.table.clear()
        self.histogram.show_bins(None, "")
        self.top_terms.show_bars((), (), "")
        self.offer_bar.show_offer(None, "")
        self.problem.say(message, ("Rank again", self._settings_changed))

    def _show_ranking(self, ranked: Ranked) -> None:
        self.ranked = ranked
        unit, top = ranked.filter.label, ranked.table.slice(0, _TOP_TERMS).to_pylist()
        self.table.show_table(ranked.table, _columns(ranked))
        self.histogram.show_bins(ranked.bins, unit)
        bars = [Bar(record["term"], record["score"], record["class"]) for record in top]
        self.top_terms.show_bars(bars, ranked.dataset.corpus.classes, unit)
        self.cut_editors["size"].set_range(1, len(ranked.ranking))
        self.cut_editors["threshold"].box.setSingleStep(float(f"{abs(top[0]['score']) / 100 or 0.01:.0e}"))
        if "size" in self._asked:
            self._asked["size"] = min(max(self._asked["size"], ranked.ranking.pinned), len(ranked.ranking))
        self._ask(self._asked)

    def _cut_edited(self, name: str) -> None:
        self._ask({name: self.cut_editors[name].value()})

    def _dragged(self, _line: int, threshold: float) -> None:
        if self.ranked is not None:
            # The axis ends a little past the best score, where a cut would keep nothing.
            self._ask({"threshold": min(float(f"{threshold:.4g}"), self.ranked.best_score)})

    def _ask(self, asked: dict[str, Any]) -> None:
        self._asked, ranked = asked, self.ranked
        if ranked is None:
            return
        self.session.jobs.cancel("cut score")
        self.problem.clear()
        self.offer_bar.withdraw()
        size = (
            self._suggested.at
            if self._suggested
            else min(max(_PLAIN_SIZE, ranked.ranking.pinned), len(ranked.ranking))
        )
        settings = self.methods.form.settings.changed(**(asked or {"size": size}))

        def failed(message: str) -> None:
            self.problem.say(message)
            self.offer_bar.show_offer(None, "")

        self.session.jobs.start(
            "cut",
            "Cutting the list",
            lambda _: ranked.cut(settings),
            lambda cut: self._show_cut(ranked, settings, cut),
            failed,
            background=True,
        )

    def _show_cut(self, ranked: Ranked, settings: FilterSettings, cut: Cut) -> None:
        size, lowest = len(cut.kept), float(cut.kept.scores.min())
        shown = {
            "size": size,
            "percent": float(f"{100 * size / len(ranked.ranking):.3g}"),
            "threshold": float(f"{lowest:.5g}"),
        }
        for name, value in shown.items():
            self.cut_editors[name].set_value(
                value if getattr(settings, name) is None else getattr(settings, name)
            )
        self.histogram.set_limits(lowest if settings.threshold is None else settings.threshold)
        self.table.set_kept(cut.rows)
        offer = Offer(
            ranked.dataset, ranked.filter.value, settings, Selection(cut.kept.columns, cut.kept.scores)
        )
        if self._asked:
            self._score(ranked, settings, offer)
        elif self._suggested is not None:
            self._show_score(offer, self._suggested, "\nSuggested size")
        else:
            self._suggest(ranked, settings, offer)

    def _suggest(self, ranked: Ranked, settings: FilterSettings, meanwhile: Offer) -> None:
        def done(point: Point) -> None:
            self._suggested = point
            self._ask({})

        self.offer_bar.show_offer(meanwhile, "for now. Looking for a better size…")
        self.session.jobs.start(
            "cut score",
            "Suggesting a size",
            partial(ranked.suggest, settings),
            done,
            partial(self.offer_bar.show_offer, meanwhile),
            stopped=partial(self._ask, {"size": settings.size}),
        )

    def _score(self, ranked: Ranked, settings: FilterSettings, offer: Offer) -> None:
        self.offer_bar.show_offer(offer, "Cross-validating…")
        self.session.jobs.start(
            "cut score",
            "Cross-validating the cut",
            partial(ranked.score, len(offer.selection.columns), settings),
            partial(self._show_score, offer),
            partial(self.offer_bar.show_offer, offer),
            background=True,
        )

    def _show_score(self, offer: Offer, point: Point, note: str = "") -> None:
        selection = replace(offer.selection, search_score=point.score, evaluations=1, history=(point,))
        metric = in_sentence(offer.settings.metric.label)
        summary = f"Cross-validated {metric} {point.score:.3f} ± {point.spread:.3f}{note}"
        self.offer_bar.show_offer(replace(offer, selection=selection), summary)
