"""The errors of all networks of a sweep (PRML figure 5.10)."""

import numpy as np

from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns
from playground.topics.regularization.sweep_trials import JUDGED_PARTS, Sweep, Trial

from ....base.text import tr
from ....figures import sweep_wording
from ....figures.lines import Series
from ....figures.points import part_color
from ....figures.trials_plot import TrialsPlot
from ....panels.plan_panel import why_empty
from ....runtime.frame import Frame
from ....runtime.stop_reasons import remedy_for_divergence
from ....widgets.legend import Key
from ..options import RegularizeOptions
from .analyses import ask, can_be_logarithmic, measure_of, sweep_in

_SYMBOLS = {"training": "o", "validation": "d"}


def _why_no_points(frame: Frame, sweep: Sweep | None) -> str:
    question = ask(frame)
    if sweep and sweep.done == sweep.plan.count:
        return tr("Every network diverged. {remedy}", remedy=remedy_for_divergence(frame.project))
    if question.plan and question.waits_for_start:
        return tr(
            "Press Start to train {count:,} networks, from random weights, over this range of {quantity}. "
            "Their errors appear here as they finish.",
            count=question.plan.count,
            quantity=sweep_wording.axis_name(question.plan),
        )
    return why_empty(question)


class SweepPlot(TrialsPlot):
    name = "sweep"

    def present(self, frame: Frame) -> None:
        self.title, self.subtitle = tr("Sweep"), ""
        sweep = sweep_in(frame)
        self.sweep = sweep if sweep and sweep.trials else None
        if self.sweep is None or self.pointed_trial not in self.sweep.trials:
            self._point_at(None)
        if sweep is None or not sweep.trials:
            self.caption = self.hint = ""
            self.message = _why_no_points(frame, sweep)
            return
        self.message, self.measure = "", measure_of(frame, sweep.plan)
        self.caption = tr("A point is one trained network; the lines join the medians of the starts.")
        self.hint = tr(
            "A point is one trained network. Click it to load it, or use the arrow keys and Enter."
        )
        self.subtitle = self._summary(sweep)
        self._loaded = sweep.trial_of(frame.project)
        is_log = frame.options[RegularizeOptions].sweeps.log and can_be_logarithmic(frame)
        drawn = (sweep, self.measure, is_log, self._loaded)
        if drawn != self._drawn:
            self._drawn = drawn
            self._draw_sweep(frame, sweep, is_log)

    def _summary(self, sweep: Sweep) -> str:
        if sweep.done < sweep.plan.count:
            words = tr("{done:,} of {count:,} networks", done=sweep.done, count=sweep.plan.count)
        else:
            best = sweep_wording.value_name(sweep.plan, sweep.best_value(self.measure))
            words = tr("lowest validation median at {value}", value=best)
        return words + (" · " + tr("{count:,} diverged", count=sweep.diverged) if sweep.diverged else "")

    def _draw_sweep(self, frame: Frame, sweep: Sweep, is_log: bool) -> None:
        plan, theme = sweep.plan, self.theme
        values, series, keys = np.array([trial.value for trial in sweep.trials]), [], []
        for part in JUDGED_PARTS:
            color, pale = part_color(theme, part), part_color(theme, part)
            pale.setAlphaF(0.6)
            errors = np.array([trial.measured(self.measure, part) for trial in sweep.trials])
            series.append(
                Series("", np.array(list(sweep.by_value)), sweep.medians(self.measure, part), color)
            )
            series.append(Series(tr(PARTS[part]), values, errors, pale, "point", _SYMBOLS[part]))
            keys.append(Key(tr(PARTS[part]), "point", color.name(), _SYMBOLS[part]))
        keys.append(Key(tr("median"), "line", theme.hex("muted")))
        if self._loaded:
            keys.append(Key(tr("loaded"), "hollow", theme.hex("positive")))
        # The whole range from the first network on, so that the axis stands still as the sweep fills in.
        ends = np.array([plan.values[0], plan.values[-1]])
        series.append(Series("", ends, np.full(2, np.nan), theme.color("ink")))
        self.x_axis.whole_numbers = plan.quantity != "decay"
        log = "x" * plan.is_logarithmic + "y" * is_log
        axes = sweep_wording.axis_name(plan), sweep_wording.measure_names(frame.project)[self.measure]
        self.show_series(series, axes, log, keys)
        self._ring(self._loaded_rings, self._loaded)
        self._ring(self._pointed_rings, self.pointed_trial)

    def places_of(self, trial: Trial) -> Array:
        """Its training point and its validation point, `(2, 2)`."""
        x = np.log10(trial.value) if self.x_axis.is_logarithmic else trial.value
        heights = self.vertical(np.array([trial.measured(self.measure, part) for part in JUDGED_PARTS]))
        return np.column_stack([[x, x], heights])

    def words_for(self, sweep: Sweep, trial: Trial) -> str:
        return sweep_wording.trial_words(sweep.plan, trial, self.measure)

    def numbers(self) -> Columns:
        assert self.sweep is not None
        trials, (across, measure) = self.sweep.trials, self._axis_names
        return [
            (across, [trial.value for trial in trials]),
            ("start", [trial.start for trial in trials]),
            *(
                (f"{part} {measure}", [trial.measured(self.measure, part) for trial in trials])
                for part in JUDGED_PARTS
            ),
        ]
