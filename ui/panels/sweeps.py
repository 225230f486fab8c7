"""Parts of the pages that train many networks: Sweeps, Early stopping and Model comparison."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playground.arrays import Array
from playground.data.dataset import PARTS, Part
from playground.topics.regularization.sweep_trials import Measure, Sweep, Trial

from ..base.text import tr
from ..figures import sweep_wording
from ..figures.lines import Series
from ..figures.points import part_color
from ..figures.trials_plot import TrialsPlot
from ..runtime.analysis import Analysis, Question
from ..runtime.frame import Frame
from ..runtime.state import State
from ..widgets.legend import Key
from .fit_cards import FitCard, PickedFit, Shown


def plan_analysis(name: str, job: Callable[..., object], ask: Callable[[Frame], Question[Any]]) -> Analysis:
    """An analysis that trains networks of its own, so its result depends on the plan alone."""
    return Analysis(
        name,
        job,
        lambda frame: ask(frame).arguments,
        hints=lambda frame: {"output": frame.output},
        follows_weights=False,
        stands_alone=True,
    )


class SweptPlot(TrialsPlot):
    """Plots the networks of a sweep against the swept quantity. A subclass gives their heights."""

    def heights(self, trial: Trial) -> list[float]:
        """One value for each point that this network has in the plot."""
        raise NotImplementedError

    def places_of(self, trial: Trial) -> Array:
        x = np.log10(trial.value) if self.x_axis.is_logarithmic else trial.value
        return np.array([(x, y) for y in self.vertical(np.array(self.heights(trial)))])

    def set_sweep(self, sweep: Sweep | None, frame: Frame) -> None:
        """`self.sweep` stays None until the first network has finished."""
        self.subtitle = self.caption = self.hint = self.message = ""
        self.sweep = sweep if sweep and sweep.trials else None
        self._loaded = self.sweep.trial_of(frame.project) if self.sweep else None
        if self.sweep is None or self.pointed_trial not in self.sweep.trials:
            self._point_at(None)

    def show_errors(
        self, sweep: Sweep, measure: Measure, parts: Sequence[Part], name: str, log: bool
    ) -> None:
        """For each part of the data, draw one point per network and a line through the medians."""
        values, series, keys = np.array([trial.value for trial in sweep.trials]), [], []
        for part, symbol in zip(parts, "od", strict=False):
            color, pale = part_color(self.theme, part), part_color(self.theme, part)
            pale.setAlphaF(0.6)
            errors = np.array([trial.measured(measure, part) for trial in sweep.trials])
            series.append(Series("", np.array(list(sweep.by_value)), sweep.medians(measure, part), color))
            series.append(Series(tr(PARTS[part]), values, errors, pale, "point", symbol))
            keys.append(Key(tr(PARTS[part]), "point", color.name(), symbol))
        keys.append(Key(tr("median"), "line", self.theme.hex("muted")))
        self.show_trials(sweep, series, keys, name, log)

    def show_trials(self, sweep: Sweep, series: list[Series], keys: list[Key], name: str, log: bool) -> None:
        """`name` labels the vertical axis, and `log` makes that axis logarithmic."""
        plan, theme = sweep.plan, self.theme
        if self._loaded:
            keys.append(Key(tr("loaded"), "hollow", theme.hex("positive")))
        # An invisible series spans the whole range, so that the axis stands still while the points arrive.
        ends = Series("", np.array([plan.values[0], plan.values[-1]]), np.full(2, np.nan), theme.color("ink"))
        self.x_axis.whole_numbers = plan.quantity != "decay"
        log_axes = "x" * plan.is_logarithmic + "y" * log
        self.show_series([*series, ends], (sweep_wording.axis_name(plan), name), log_axes, keys)
        self._ring(self._loaded_rings, self._loaded)
        self._ring(self._pointed_rings, self.pointed_trial)


class TrialCard(FitCard):
    """Previews the network that is pointed at in one of the plots. A click on its point loads it."""

    def __init__(self, figure: PickedFit, state: State, *plots: TrialsPlot) -> None:
        super().__init__(figure)
        self._state, self._plots = state, plots
        for plot in plots:
            plot.pointed.connect(self._preview_trial)
            plot.chosen.connect(self._load)

    def _preview_trial(self, trial: Trial | None) -> None:
        if trial and (sweep := self._plots[0].sweep):
            self.preview(Shown(sweep_wording.trial_name(sweep.plan, trial), trial.fit))
        else:
            self.preview(None)

    def _load(self, trial: Trial) -> None:
        self._state.set_playing(False)
        self._state.change(lambda _: trial.fit.project)
