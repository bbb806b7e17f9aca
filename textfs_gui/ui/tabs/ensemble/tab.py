"""The Ensemble tab: tick base models, watch them fill in and be pruned, and save what is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.core.result import Result
from textfs_gui.engine.ensemble.base import Summary
from textfs_gui.engine.ensemble.settings import EnsembleSettings, Spec
from textfs_gui.engine.ensemble.training import View
from textfs_gui.engine.evaluation.settings import ValidationSettings
from textfs_gui.engine.evaluation.validation import Validation
from textfs_gui.engine.methods.dataset import Dataset
from textfs_gui.engine.methods.ensemble import EnsembleRun, ensemble_of
from textfs_gui.engine.methods.searching import SearchView
from textfs_gui.ui.charts.curves import CurveChart
from textfs_gui.ui.charts.heat_map import HeatMap
from textfs_gui.ui.session import Session
from textfs_gui.ui.state import Kept, Offer, Unkept
from textfs_gui.ui.tables.view import Table, table_commands
from textfs_gui.ui.tabs.ensemble.bar import EnsembleBar
from textfs_gui.ui.tabs.ensemble.form import EnsembleForm
from textfs_gui.ui.tabs.ensemble.views import MODEL_COLUMNS, models_table, savings, split_of, validated
from textfs_gui.ui.tabs.filters.limits import heat_map_scores
from textfs_gui.ui.tabs.search.curves import history_series
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.parts import Commands, Notice, button, label, panel, row
from textfs_gui.ui.widgets.tab import Tab, section
from textfs_gui.ui.wording import about, counted

Outcome = TypeVar("Outcome")

# Forecasts, runs and validations share an EnsembleRun, so they are one kind of job and never overlap.
_JOB = "ensemble"
_FORECAST_AFTER_MS = 200
_UNTRAINED = "No ensemble has been trained yet."
_GRID_TITLE = "Score by DF limits"
_GRID_HINT = "The DF grid of the base model chosen in the table appears here. Lasso has none."
_PRUNING_HINT = "Press Run. When the base models are done, the score is drawn here as they are pruned."


@dataclass(eq=False)
class _Workshop:
    """A dataset's EnsembleRun is made by the first worker that needs it."""

    dataset: Dataset
    run: EnsembleRun | None = None

    def ready(self, settings: EnsembleSettings, progress: Progress) -> EnsembleRun:
        if self.run is None or not self.run.serves(settings):
            self.run = EnsembleRun(self.dataset, settings, progress)
        return self.run


class EnsembleTab(Tab):
    """`kept` is the ensemble on show. It outlives a change of data, marked as out of date."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view = View(())
        self.kept: Kept | None = None
        self._workshop: _Workshop | None = None
        self._picked: Spec | None = None
        self._validated: EnsembleSettings | None = None
        self._busy = self._highlighting = False
        self.settings = EnsembleForm()
        self.settings.changed.connect(self._settings_changed)
        self.validation_form = SettingsForm(ValidationSettings())
        self._forecast_timer = QTimer(self, singleShot=True, interval=_FORECAST_AFTER_MS)
        self._forecast_timer.timeout.connect(self._forecast)
        self.forecast = label(role="muted", wrap=True)
        self.problem, self.warning = Notice(), Notice("warning")
        self.run_button = button(
            "Run", self._run_or_stop, "Train the base models and prune them. (Ctrl+R; Esc stops)", "primary"
        )
        self.validate_button = button(
            "Validate",
            self._validate,
            "Repeat the whole procedure on several splits of all the documents, and average the scores.",
        )
        self.status = label(_UNTRAINED, "muted", wrap=True)
        self.validation = label(wrap=True)
        self.validation.hide()
        self.heat_map, self.curve = HeatMap(_GRID_TITLE, _GRID_HINT), CurveChart("Pruning", _PRUNING_HINT)
        self.table = Table(session.jobs, "Base models", "model")
        self.table.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._pick)
        self.table.rearranged.connect(self._highlight)
        self.bar = EnsembleBar(session)
        self.arrange(
            settings=[self.settings, section("Validate", self.validation_form)],
            actions=[self.problem, self.forecast, row(self.run_button, self.validate_button)],
            header=[self.warning, self.status, self.validation],
            charts=panel(row(self.heat_map, self.curve)),
            table=self.table,
            footer=[self.bar],
        )
        session.forms.add("ensemble", lambda: self.settings.form.settings, self._restore)
        self.validation_form.keep_in(session.forms, "ensemble validation")
        session.started_afresh.connect(self._start_afresh)
        session.results_changed.connect(self._follow_results)
        session.unkept.append(self._unkept)
        self._follow_results()

    def _unkept(self) -> Unkept | None:
        """A finished ensemble is in Results already."""
        if self.kept is None and self.view.models:
            return Unkept(f"An unfinished ensemble of {counted(len(self.view.models), 'base model')}")
        return Unkept("An ensemble that is being trained or validated") if self._busy else None

    def commands(self) -> Commands:
        return {"run": self._run, **table_commands(self), **self.bar.commands()}

    def _start_afresh(self) -> None:
        self.session.jobs.cancel(_JOB)
        self._busy = False
        self._show_view(View(()), "")
        self.status.setText(_UNTRAINED)

    def _restore(self, settings: object) -> None:
        if isinstance(settings, EnsembleSettings):
            self.settings.restore(settings, self.session.classes)

    def leave_dataset(self) -> None:
        self._workshop = self._validated = None
        if not self._busy:
            self.session.jobs.cancel(_JOB)
        self._show_state()

    def follow_dataset(self) -> None:
        assert self.session.dataset is not None
        self._workshop = _Workshop(self.session.dataset)
        self.settings.set_classes(self.session.dataset.corpus.classes)
        self._settings_changed()

    def _follow_results(self) -> None:
        """An ensemble that leaves Results leaves here too, and the newest that is there takes its place."""
        results = self.session.results.kept
        if self._busy or self.kept in results or (self.kept is None and self.view.models):
            return
        if ensembles := [kept for kept in results if kept.result.ensemble is not None]:
            self._show_kept(ensembles[-1])
        elif self.kept is not None:
            self._show_view(View(()), "")
            self.status.setText("The ensemble was removed from Results.")

    def _settings_changed(self) -> None:
        self.problem.clear()
        self._forecast_again()

    def _forecast_again(self) -> None:
        if not self._busy:
            self.session.jobs.cancel(_JOB)
            self._forecast_timer.start()
        self._show_forecast("forecasting…" if not self._busy else "running")
        self._show_state()

    def _show_forecast(self, time: str) -> None:
        form, dataset = self.settings.form, self.session.dataset
        if form.valid and dataset is not None:
            split = split_of(form.settings, dataset.origin.split.test_share)
            self.forecast.setText(f"{counted(len(form.settings.specs), 'model')}, split {split}, {time}")
        else:
            self.forecast.clear()

    def _forecast(self) -> None:
        workshop, settings = self._workshop, self.settings.form.settings
        if workshop is not None and self.settings.form.valid and not self._busy:
            self.session.jobs.start(
                _JOB,
                "Forecasting",
                lambda progress: workshop.ready(settings, progress).forecast(settings, progress),
                lambda seconds: self._show_forecast(about(seconds)),
                self.problem.say,
                stopped=self.forecast.clear,
                background=True,
            )

    def _show_state(self) -> None:
        valid = self.settings.form.valid
        self.run_button.setText("Stop" if self._busy else "Run")
        self.run_button.setEnabled(valid or self._busy)
        self.validate_button.setEnabled(valid and not self._busy)
        # Beside other settings, the score would pass for theirs.
        self.validation.setVisible(self._validated == self.settings.form.settings)
        reason = self.session.result_staleness(self.kept.result) if self.kept else ""
        failures = [model for model in self.view.models if model.problem]
        lines = [f"Out of date: {reason} since this ensemble was made. It can still be saved."] * bool(reason)
        if failures:
            first = failures[0]
            lines.append(f"{counted(len(failures), 'model')} failed. {first.spec.label}: {first.problem}")
        self.warning.say("\n".join(lines))

    def _start(
        self,
        title: str,
        work: Callable[[EnsembleRun, Progress], Outcome],
        done: Callable[[Outcome], object],
        stopped: Callable[[], object],
        partial: Callable[..., object],
    ) -> None:
        workshop, settings = self._workshop, self.settings.form.settings
        assert workshop is not None

        def ending(then: Callable[..., object]) -> Callable[..., None]:
            def end(*outcome: object) -> None:
                then(*outcome)
                self._busy = False
                self._forecast_again()

            return end

        self._busy = True
        self._settings_changed()
        self.session.jobs.start(
            _JOB,
            title,
            lambda progress: work(workshop.ready(settings, progress), progress),
            ending(done),
            ending(self.problem.say),
            stopped=ending(stopped),
            partial=partial,
        )

    def _run_or_stop(self) -> None:
        if self._busy:
            self.session.jobs.stop(_JOB)
        else:
            self._run()

    def _run(self) -> None:
        if not self.settings.form.commit():
            return
        workshop, settings = self._workshop, self.settings.form.settings
        assert workshop is not None
        self._picked = None

        def show(view: View) -> None:
            self._show_view(view, settings.metric.label)
            self.status.setText(f"{len(view.models)} of {counted(len(settings.specs), 'base model')} done.")

        def stopped() -> None:
            show(workshop.run.trainer.view if workshop.run else View(()))
            self.status.setText(f"Stopped with {self.status.text()} Run again reuses them.")

        def done(outcome: tuple[Dataset, Result]) -> None:
            dataset, result = outcome
            offer, results = Offer(dataset, result.method, settings, result.selection), self.session.results
            self._show_kept(results.matching(offer) or results.add(result, dataset.corpus.classes))
            self.session.keep(offer, self.bar.problem.say)

        self._start(
            "Ensemble", lambda run, progress: (run.dataset, run.run(settings, progress)), done, stopped, show
        )

    def _validate(self) -> None:
        if not (self.settings.form.commit() and self.validation_form.commit()):
            return
        settings, how, workshop = self.settings.form.settings, self.validation_form.settings, self._workshop

        def show(validation: Validation) -> None:
            self.validation.setText(validated(validation, "all documents, held-out ones too"))
            self._validated = settings if workshop is self._workshop else None
            self._show_state()

        self._validated = None
        self._start(
            "Validating", lambda run, progress: run.validate(settings, how, progress), show, bool, show
        )

    def _show_kept(self, kept: Kept) -> None:
        """Kept models come first."""
        ensemble = ensemble_of(kept.result)
        findings = ensemble.findings
        models = sorted(findings.models, key=lambda model: model.spec not in ensemble.kept)
        self._show_view(View(tuple(models), findings.history), findings.settings.metric.label, kept)
        self.status.setText(savings(findings))
        self.table.view.scrollToTop()

    def _show_view(self, view: View, metric: str, kept: Kept | None = None) -> None:
        same_rows = view.models is self.view.models and kept is self.kept
        self.view, self.kept = view, kept
        curve = SearchView(view.history, "generation", pa.table({}), 0, 0.0, kept is not None)
        self.curve.show_series(history_series(curve), "Round", metric)
        if not same_rows:
            specs = ensemble_of(kept.result).kept if kept else None
            shaded = None if specs is None else np.array([model.spec in specs for model in view.models])
            self.table.show_table(models_table(view.models, specs), MODEL_COLUMNS, shaded)
        self._show_state()

    @property
    def chosen(self) -> Summary | None:
        """The model that the user picked; or else the first that was kept, or the last in the table."""
        models = self.view.models
        picked = (model for model in models if model.spec == self._picked)
        return next(picked, models[0 if self.kept else -1]) if models else None

    def _pick(self, place: int) -> None:
        if not self._highlighting:
            self._picked = self.view.models[place].spec
            self._show_chosen()

    def _highlight(self) -> None:
        if self.chosen is not None:
            self._highlighting = True
            self.table.choose_row(self.view.models.index(self.chosen))
            self._highlighting = False
        self._show_chosen()

    def _show_chosen(self) -> None:
        model = self.chosen
        self.bar.offer(self.kept, model.spec if model else None)
        self.heat_map.title.setText(model.spec.label if model else _GRID_TITLE)
        if model is None or model.grid is None or model.chosen is None:
            self.heat_map.show_scores(None)
        else:
            place = (
                model.grid.min_dfs.index(model.chosen.min_df),
                model.grid.max_dfs.index(model.chosen.max_df),
            )
            self.heat_map.show_scores(heat_map_scores(model.grid), place)
