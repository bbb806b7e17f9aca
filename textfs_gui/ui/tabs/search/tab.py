"""The Search tab: forecast, run, watch, stop and continue, and then choose a size."""

from functools import partial
from typing import Any

import pyarrow as pa
from PySide6.QtCore import QTimer

from textfs_gui.engine.methods.searching import Forecast, Review, SearchView
from textfs_gui.engine.methods.table import SEARCHES
from textfs_gui.engine.search.settings import Candidates, ForwardSettings
from textfs_gui.ui.charts.curves import CurveChart
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Offer, Unkept
from textfs_gui.ui.tables.model import Column
from textfs_gui.ui.tables.terms import TermTable, ranked, term_columns
from textfs_gui.ui.tables.view import table_commands
from textfs_gui.ui.tabs.search.curves import VERDICT_TIP, history_series, pace, review_series, verdict
from textfs_gui.ui.tabs.search.work import RIVAL, Plan
from textfs_gui.ui.widgets.editors import OptionEditor
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.method_form import MethodForm
from textfs_gui.ui.widgets.offer_bar import OfferBar
from textfs_gui.ui.widgets.parts import Commands, Notice, button, label, panel, row
from textfs_gui.ui.widgets.tab import Tab
from textfs_gui.ui.wording import about, counted, tooltip

_FORECAST_AFTER_MS = 200
_HINT = "Press Run. The score is drawn here as the search goes, and its terms appear below."
_UNSEARCHED = "No search has run yet."
_SCORE = Column(
    "score",
    "Score",
    "The search score of the list down to this term; past the 200th, of the whole list.",
    text=lambda score: f"{score:.3f}",
)
_RIVAL = Column(
    RIVAL, "Chi-square's list", "The term that chi-square ranks here, for comparison.", stretch=True
)


class SearchTab(Tab):
    """`plan` is the search on show. It outlives a change to the open data, marked as out of date."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plan: Plan | None = None
        self.review: Review | None = None
        self._searching = False
        # The lists that have been on offer since the search last ran.
        self._offered: list[Offer] = []
        self._earlier: dict[SettingsForm[Any], OptionEditor] = {}
        self.methods = MethodForm("Search", SEARCHES, next(iter(SEARCHES)), extend=self._add_earlier)
        self.methods.changed.connect(self._settings_changed)
        self._forecast_timer = QTimer(self, singleShot=True, interval=_FORECAST_AFTER_MS)
        self._forecast_timer.timeout.connect(self._forecast)
        self.forecast = label(role="muted", wrap=True)
        self.problem, self.warning = Notice(), Notice("warning")
        self.run_button = button(
            "Run", self._run_or_stop, "Start this search. (Ctrl+R; Esc stops)", "primary"
        )
        self.continue_button = button(
            "Continue", self._continue, "Carry on from where it stopped, or with more terms, rounds or time."
        )
        self.sizes = CurveChart("Score by size", _HINT)
        self.sizes.picked.connect(self._pick)
        self.rounds = CurveChart("Score by round")
        self.rounds.hide()
        self.table = TermTable(session, "Terms found")
        self.pace = label(_UNSEARCHED, "muted", wrap=True)
        self.offer_bar = OfferBar(session)
        self.offer_bar.summary.setToolTip(tooltip(VERDICT_TIP))
        self.arrange(
            settings=[self.methods],
            actions=[self.problem, self.forecast, row(self.run_button, self.continue_button)],
            header=[self.warning, self.pace],
            charts=panel(row(self.rounds, self.sizes)),
            table=self.table,
            footer=[self.offer_bar],
        )
        session.results_changed.connect(self._offer_results)
        session.pinning.changed.connect(self._show_caveat)
        session.started_afresh.connect(self._start_afresh)
        session.unkept.append(self._unkept)
        self.methods.keep_in(session, "search")
        session.forms.add("search candidates", self._earlier_name, self._restore_earlier)

    def commands(self) -> Commands:
        return {"run": self._run, **table_commands(self), **self.offer_bar.commands()}

    def _unkept(self) -> Unkept | None:
        kept = any(map(self.session.results.matching, self._offered))
        if self.plan is None or kept or not (self._searching or len(self.table.model.table)):
            return None
        name, offer = SEARCHES[self.plan.method].label, self.offer_bar.offer
        if offer is None:
            return Unkept(f"{name}, which is still running")
        if self.offer_bar.barred:
            return Unkept(f"{name}, whose list goes against a pin or ban")
        return Unkept(f"{name} {len(offer.selection.columns):,}, which has not been kept", offer)

    def _start_afresh(self) -> None:
        self.session.jobs.cancel("search")
        self.plan = self.review = None
        self._searching, self._offered = False, []
        self.rounds.hide()
        self.sizes.show()
        self.sizes.title.setText("Score by size")
        self.sizes.show_series([])
        self.table.clear()
        self.pace.setText(_UNSEARCHED)
        self.offer_bar.problem.clear()
        self.offer_bar.show_offer(None, "")

    def _add_earlier(self, form: SettingsForm[Any]) -> None:
        editor = self._earlier[form] = OptionEditor()
        editor.edited.connect(self._settings_changed)
        tip = "The list in Results whose terms are the candidates."
        form.add_row(
            "Result", tip, editor, "candidates", lambda settings: settings.candidates is Candidates.RESULT
        )
        self._offer_results()

    def _offer_results(self) -> None:
        options = [(kept.name, kept.result) for kept in reversed(self.session.results.kept)]
        for editor in self._earlier.values():
            before = editor.value()
            editor.set_options(options or [("None kept yet", None)])
            if editor.isVisible() and editor.value() is not before:
                self._settings_changed()

    def _earlier_name(self) -> str:
        form, results = self.methods.form, self.session.results.kept
        earlier = self._earlier[form].value() if form.settings.candidates is Candidates.RESULT else None
        return next((kept.name for kept in results if kept.result is earlier), "")

    def _restore_earlier(self, name: object) -> None:
        self._offer_results()
        results = (kept.result for kept in self.session.results.kept if kept.name == name)
        self._earlier[self.methods.form].set_value(next(results, None))

    def _planned(self) -> Plan:
        form, dataset = self.methods.form, self.session.dataset
        assert dataset is not None
        earlier = self._earlier[form].value() if form.settings.candidates is Candidates.RESULT else None
        return Plan(dataset, self.methods.method, form.settings, (earlier,) if earlier else ())

    def leave_dataset(self) -> None:
        self.session.jobs.cancel("forecast")
        self._show_state()

    def follow_dataset(self) -> None:
        assert self.session.dataset is not None
        self.methods.set_classes(self.session.dataset.corpus.classes)
        self._settings_changed()

    def _settings_changed(self) -> None:
        self.session.jobs.cancel("forecast")
        self.problem.clear()
        self.forecast.setText("Forecasting…" if self.methods.form.valid else "")
        self._forecast_timer.start()
        self._show_state()

    def _forecast(self) -> None:
        # A trial beside a running search would slow it, and be slowed.
        if self.methods.form.valid and not self.session.jobs.running("search"):
            work = self._planned().forecast
            self.session.jobs.start(
                "forecast", "Forecasting", work, self._show_forecast, self._refuse, background=True
            )
        elif self.methods.form.valid:
            self._forecast_timer.start()

    def _show_forecast(self, forecast: Forecast) -> None:
        cost = f"{counted(forecast.evaluations, 'evaluation')}, {about(forecast.seconds)}"
        cost += f", then {about(forecast.review_seconds)} to check." if forecast.review_seconds >= 1 else "."
        self.forecast.setText(f"{cost} {forecast.note}".strip())

    def _refuse(self, message: str) -> None:
        self.forecast.clear()
        self.problem.say(message)

    def _show_state(self) -> None:
        plan, valid = self.plan, self.methods.form.valid
        self.run_button.setText("Stop" if self._searching else "Run")
        self.run_button.setEnabled(valid or self._searching)
        resumable = False
        if plan is not None and plan.view is not None and valid and not self._searching:
            planned = self._planned()
            goes_on = not plan.view.finished or plan.settings != planned.settings
            resumable = goes_on and plan.resembles(planned) and plan.run.can_extend(planned.settings)
        self.continue_button.setEnabled(resumable)
        self._show_caveat()

    def _show_caveat(self) -> None:
        """A list that goes against a later pin or ban is not on offer."""
        plan, pins = self.plan, self.session.pinning.pins
        reason = self.session.staleness(plan.dataset.origin) if plan else ""
        defiant = plan is not None and plan.defies(pins, self.table.model.table)
        self.offer_bar.bar(defiant)
        if defiant:
            self.warning.say("This list goes against a pin or ban made since the search began. Run again.")
        elif reason:
            self.warning.say(f"Out of date: {reason} since this search began. Keep its list, or Run again.")
        elif plan is not None and plan.dataset.pins != pins:
            self.warning.say("Pins or bans have changed since this search began. Run again to use them.")
        else:
            self.warning.clear()

    def _run_or_stop(self) -> None:
        if self._searching:
            self.session.jobs.stop("search")
        else:
            self._run()

    def _run(self) -> None:
        if self.methods.form.commit():
            self._search(self._planned())

    def _continue(self) -> None:
        if self.methods.form.commit() and self.plan is not None:
            self._search(self.plan)

    def _search(self, plan: Plan) -> None:
        """What is on show stays until the search has something to put in its place."""
        jobs = self.session.jobs
        if jobs.running("forecast") or self._forecast_timer.isActive():
            jobs.cancel("forecast")
            self.forecast.clear()
            self._forecast_timer.start()
        self.problem.clear()
        self._searching = True
        self._show_state()
        jobs.start(
            "search",
            SEARCHES[plan.method].label,
            partial(plan.search, self.methods.form.settings),
            lambda _: self._ended(plan),
            self._failed,
            stopped=partial(self._ended, plan),
            partial=partial(self._show_view, plan),
        )

    def _failed(self, message: str) -> None:
        self._refuse(message)
        self._give_up()

    def _give_up(self) -> None:
        """The new search found nothing, so finish whatever it interrupted of the one on show."""
        self._searching = False
        self._show_state()
        if self.plan is not None and self.plan.view is not None and self.offer_bar.offer is None:
            self._ended(self.plan)

    def _show_view(self, plan: Plan, view: SearchView) -> None:
        self.plan, self.review, self._offered = plan, None, []
        self.table.recipe = plan.dataset.training.recipe
        by_size, metric = view.axis == "size", plan.settings.metric.label
        self.rounds.setVisible(not by_size)
        self.sizes.setVisible(by_size)
        self.sizes.title.setText("Score by size")
        chart = self.sizes if by_size else self.rounds
        chart.show_series(history_series(view), "Terms" if by_size else "Round", metric)
        scroll = self.table.view.verticalScrollBar()
        at_newest = by_size and scroll.value() == scroll.maximum() and len(view.terms) <= len(view.history)
        columns = term_columns(plan.dataset.corpus.classes, _SCORE)
        if not isinstance(plan.settings, ForwardSettings):  # the others' terms are not yet in order
            columns.remove(_SCORE)
        self.table.show_table(ranked(view.terms), columns)
        if at_newest:
            self.table.view.scrollToBottom()
        self.pace.setText(f"{SEARCHES[plan.method].label}: {pace(view)}")
        self.offer_bar.show_offer(None, "")
        self._show_state()

    def _ended(self, plan: Plan) -> None:
        self._searching = False
        view = plan.view
        if view is None:
            self._give_up()
            return
        self._show_view(plan, view)
        if not view.history:
            self.offer_bar.show_offer(None, "Stopped before anything was found.")
        elif view.finished:
            self.offer_bar.show_offer(None, "Checking each size on unseen documents… Stop skips this.")
            self._review(plan, then_pick=True)
        else:
            self._select(plan, None, then_review=True)

    def _review(self, plan: Plan, *, then_pick: bool) -> None:
        """Unless `then_pick`, a list is already on offer: the review goes on quietly, and leaves it there."""

        def done(review: Review) -> None:
            self.review = review
            self.sizes.show()
            self.sizes.title.setText("Score by size: click to choose one")
            self.sizes.show_series(review_series(review), "Terms", plan.settings.metric.label)
            offer = self.offer_bar.offer
            self._pick(review.suggested if then_pick or offer is None else len(offer.selection.columns))

        def skipped() -> None:
            if then_pick:
                self._select(plan, None)

        self.session.jobs.start(
            "search",
            SEARCHES[plan.method].label,
            lambda progress: plan.run.review(progress),
            done,
            self.offer_bar.problem.say,
            stopped=skipped,
            background=not then_pick,
        )

    def _pick(self, size: int) -> None:
        if self.plan is not None and not self._searching:
            self._select(self.plan, size)

    def _select(self, plan: Plan, size: int | None, *, then_review: bool = False) -> None:
        suggested = self.review.suggested if self.review else None

        def done(outcome: tuple[Offer, pa.Table]) -> None:
            offer, table = outcome
            self._offered.append(offer)
            columns = term_columns(plan.dataset.corpus.classes, _SCORE)
            self.table.show_table(table, [*columns[:-1], _RIVAL])
            self.table.view.scrollToTop()
            self.sizes.choose(len(table), suggested)
            self.offer_bar.show_offer(
                offer, verdict(len(table), offer.selection.search_score, plan.settings.metric, self.review)
            )
            self._show_caveat()
            if then_review:
                self._review(plan, then_pick=False)

        self.offer_bar.problem.clear()
        self.offer_bar.withdraw()
        self.sizes.choose(size, suggested)
        work = partial(plan.offer, size)
        self.session.jobs.start(
            "search", "Listing the terms", work, done, self.offer_bar.problem.say, background=True
        )
