"""The DF limits page of the Filters tab: the distribution with its limits, and tuning them."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject

from textfs_gui.engine.core.settings import Scoring
from textfs_gui.engine.evaluation.grid import Cell, Grid
from textfs_gui.engine.filters.settings import TuningSettings
from textfs_gui.engine.methods.tuning import tune
from textfs_gui.engine.terms.recipe import Recipe
from textfs_gui.ui.charts.heat_map import HeatMap, Scores
from textfs_gui.ui.charts.histogram import Histogram, bin_values
from textfs_gui.ui.session import Session
from textfs_gui.ui.widgets.data_problem import explain_problem
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.parts import Notice, button, label, panel, row
from textfs_gui.ui.widgets.tab import section
from textfs_gui.ui.wording import counted, in_sentence

_HINT = "“Tune limits” cross-validates a model for each pair of limits, and shows the scores here."


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _describe(cell: Cell, grid: Grid) -> str:
    score = f"{in_sentence(grid.metric.label)} {cell.score:.3f} ± {cell.spread:.3f}"
    return f"{counted(cell.terms, 'term')}, {score}"


def heat_map_scores(grid: Grid) -> Scores:
    scores = np.full((len(grid.min_dfs), len(grid.max_dfs)), np.nan)
    notes = {}
    for cell in grid.cells:
        place = grid.min_dfs.index(cell.min_df), grid.max_dfs.index(cell.max_df)
        scores[place], notes[place] = cell.score, _describe(cell, grid)
    lows, highs = [str(low) for low in grid.min_dfs], [_percent(high) for high in grid.max_dfs]
    return Scores("Lower limit (documents)", lows, "Upper limit", highs, scores, grid.metric.sign, notes)


class Limits(QObject):
    """Owns `sections`, for the tab's side, and `page`, for its charts. The limits are the recipe's own."""

    def __init__(self, session: Session, problem: Notice) -> None:
        super().__init__(problem)
        self._session, self._problem = session, problem
        self.grid: Grid | None = None
        self._tuned_for: object = None
        self._cell: Cell | None = None
        self.form = SettingsForm(Recipe(), ("min_df", "max_df"))
        self.form.changed.connect(lambda: self._revise(self.form.settings))
        own = [name for name in TuningSettings.model_fields if name not in Scoring.model_fields]
        self.tuning = SettingsForm(TuningSettings(), own)
        self.tuning.keep_in(session.forms, "tuning")
        self.histogram = Histogram("Document frequency", "Terms", log_counts=True)
        self.histogram.dropped.connect(self._dropped)
        self.heat_map = HeatMap("Score by limits", _HINT)
        self.heat_map.picked.connect(self._pick)
        self.tuning_problem = Notice(narrow=True)
        self.choice = label(role="muted", wrap=True)
        self.use_button = button("Use", self._use, "Put the outlined limits in the recipe.")
        self._choice_line = panel(row(self.choice, self.use_button, grow=self.choice))
        self.heat_map.add_footer(self._choice_line)
        self.sections = (
            section("DF limits", self.form),
            section("Tuning the limits", self.tuning, self.tuning_problem),
        )
        self.page = panel(row(self.histogram, self.heat_map))
        session.shown_changed.connect(self._show_recipe)
        self._show_recipe()
        self._show_grid(None)

    def follow_dataset(self) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        origin, df = dataset.origin, dataset.training.df
        # The grid ignores the recipe's own limits, so it outlives a change of them.
        basis = origin.fingerprint, origin.split, origin.recipe.changed(min_df=1, max_df=1.0), dataset.pins
        if basis != self._tuned_for:
            self._tuned_for = basis
            self._session.jobs.cancel("tune")
            self._show_grid(None)
        self._session.jobs.start(
            "frequencies",
            "Counting frequencies",
            lambda _: bin_values(df[df > 0], len(dataset.training), log=True),
            lambda bins: self.histogram.show_bins(bins, "Documents holding a term"),
            self._problem.say,
            background=True,
        )

    def _show_recipe(self) -> None:
        session = self._session
        assert session.shown is not None and session.dataset is not None
        in_use = session.dataset.training.recipe
        self.form.set_settings(session.shown.request.recipe)
        self.histogram.set_limits(in_use.min_df, in_use.max_df * len(session.dataset.training))
        explain_problem(session, {"recipe": self.form}, self._problem)
        self._show_choice()

    def _revise(self, recipe: Recipe) -> None:
        assert self._session.opened is not None
        self._session.revise(replace(self._session.opened.request, recipe=recipe))

    def _dropped(self, which: int, documents: float) -> None:
        dataset = self._session.dataset
        assert dataset is not None
        share = documents / len(dataset.training)
        # On a logarithmic axis the last tenth is a pixel or two wide: a drop there means no limit.
        limit = (
            {"max_df": 1.0 if share > 0.9 else float(f"{share:.2g}")}
            if which
            else {"min_df": max(1, round(documents))}
        )
        self._revise(dataset.training.recipe.changed(**limit))

    def tune(self, scoring: Scoring) -> None:
        dataset, jobs = self._session.dataset, self._session.jobs
        assert dataset is not None
        if not self.tuning.commit():
            return
        own, shared = self.tuning.settings, {name: getattr(scoring, name) for name in Scoring.model_fields}
        self.tuning_problem.clear()
        jobs.start(
            "tune",
            "Tuning DF limits",
            lambda progress: tune(dataset.training, own.changed(**shared), progress),
            self._show_grid,
            self.tuning_problem.say,
            stopped=self._show_choice,
            partial=self._show_grid,
        )

    def _show_grid(self, grid: Grid | None) -> None:
        self.grid = grid
        self._choose(grid.best if grid and grid.cells else None)

    def _pick(self, x: int, y: int) -> None:
        assert self.grid is not None
        limits = self.grid.min_dfs[x], self.grid.max_dfs[y]
        self._choose(next(cell for cell in self.grid.cells if (cell.min_df, cell.max_df) == limits))

    def _choose(self, cell: Cell | None) -> None:
        self._cell, grid = cell, self.grid
        if grid is None or cell is None:
            self.heat_map.show_scores(None)
        else:
            place = grid.min_dfs.index(cell.min_df), grid.max_dfs.index(cell.max_df)
            self.heat_map.show_scores(heat_map_scores(grid), place)
        self._show_choice()

    def _show_choice(self) -> None:
        cell, grid, dataset = self._cell, self.grid, self._session.dataset
        self._choice_line.setVisible(cell is not None)
        if cell is not None and grid is not None and dataset is not None:
            recipe = dataset.training.recipe
            in_use = (recipe.min_df, recipe.max_df) == (cell.min_df, cell.max_df)
            self.choice.setText(("Best: " if cell == grid.best else "") + _describe(cell, grid))
            self.use_button.setEnabled(not in_use)
            self.use_button.setText("In use" if in_use else "Use")

    def _use(self) -> None:
        assert self._cell is not None and self._session.dataset is not None
        recipe = self._session.dataset.training.recipe
        self._revise(recipe.changed(min_df=self._cell.min_df, max_df=self._cell.max_df))
