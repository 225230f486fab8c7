"""The errors of all networks of a sweep (PRML figure 5.10). The pointer or the arrow keys pick one."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from playground.analysis.sweep_trials import JUDGED_PARTS, Measure, Sweep, Trial
from playground.arrays import Array
from playground.data.dataset import PARTS
from playground.files.spreadsheet import Columns

from ....frame import Frame
from ....stop_reasons import remedy_for_divergence
from ....text import tr
from ....theme import Theme
from ....widgets.legend import Key
from ....widgets.lines import LinesPlot, Series
from ....widgets.points import part_color
from ..plan_panel import why_empty
from . import wording
from .analyses import NAME, ask, can_be_logarithmic, measure_of, sweep_in

_REACH_PIXELS = 14
_SYMBOLS = {"training": "o", "validation": "d"}
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}


def _why_no_points(frame: Frame, sweep: Sweep | None) -> str:
    question = ask(frame)
    if sweep and sweep.done == sweep.plan.count:
        return tr("Every network diverged. {remedy}", remedy=remedy_for_divergence(frame.project))
    if question.plan and question.waits_for_start(frame, NAME):
        return tr(
            "Press Start to train {count:,} networks, from random weights, over this range of {quantity}. "
            "Their errors appear here as they finish.",
            count=question.plan.count,
            quantity=wording.axis_name(question.plan),
        )
    return why_empty(frame, question, NAME)


class SweepPlot(LinesPlot):
    name = "sweep"
    draws_only_results = True
    # Each gives a `Trial`; `pointed` gives None once there is none.
    pointed = Signal(object)
    chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.sweep: Sweep | None = None
        self.measure: Measure = "error"
        self.pointed_trial: Trial | None = None
        self._loaded: Trial | None = None
        self._drawn: tuple[object, ...] = ()
        self._loaded_rings, self._pointed_rings = (
            self.add(
                pg.ScatterPlotItem(
                    pen=self.pen(theme.color(color), 2), brush=None, size=theme.px(size), antialias=True
                ),
                4,
            )
            for color, size in (("positive", 16), ("muted", 13))
        )

    def present(self, frame: Frame) -> None:
        self.frame, self.title, self.subtitle = frame, tr("Sweep"), ""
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
        is_log = frame.options.regularize.sweeps.log and can_be_logarithmic(frame)
        drawn = (sweep, self.measure, is_log, self._loaded)
        if drawn != self._drawn:
            self._drawn = drawn
            self._draw_sweep(frame, sweep, is_log)

    def _summary(self, sweep: Sweep) -> str:
        if sweep.done < sweep.plan.count:
            words = tr("{done:,} of {count:,} networks", done=sweep.done, count=sweep.plan.count)
        else:
            best = wording.value_name(sweep.plan, sweep.best_value(self.measure))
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
        axes = wording.axis_name(plan), wording.measure_names(frame.project)[self.measure]
        self.show_series(series, axes, log, keys)
        self._ring(self._loaded_rings, self._loaded)
        self._ring(self._pointed_rings, self.pointed_trial)

    def places_of(self, trial: Trial) -> Array:
        """Its training point and its validation point, `(2, 2)`."""
        x = np.log10(trial.value) if self.x_axis.is_logarithmic else trial.value
        heights = self.vertical(np.array([trial.measured(self.measure, part) for part in JUDGED_PARTS]))
        return np.column_stack([[x, x], heights])

    def _ring(self, rings: pg.ScatterPlotItem, trial: Trial | None) -> None:
        rings.setVisible(trial is not None)
        if trial is not None:
            rings.setData(pos=self.places_of(trial))

    def _trial_at(self, point: QPointF) -> Trial | None:
        if self.sweep is None:
            return None
        places = np.hstack([p for each, p in zip(self.series, self._places, strict=True) if each.name])
        nearest = self.nearest(places.T, point, _REACH_PIXELS)
        return None if nearest is None else self.sweep.trials[nearest % len(self.sweep.trials)]

    def _point_at(self, trial: Trial | None) -> str:
        if trial is not self.pointed_trial:
            self.pointed_trial = trial
            self._ring(self._pointed_rings, trial)
            self.canvas.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if trial else Qt.CursorShape.ArrowCursor
            )
            self.pointed.emit(trial)
        return wording.trial_words(self.sweep.plan, trial, self.measure) if trial and self.sweep else ""

    def read_out(self, point: QPointF) -> str:
        return self._point_at(self._trial_at(point))

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (trial := self._trial_at(point)):
            self.chosen.emit(trial)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().eventFilter(watched, event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.sweep and event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        ):
            self.pointer = None
            self.hovered.emit(self._point_at(self._loaded or self.sweep.best(self.measure)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.hovered.emit(self._point_at(None))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sweep, key = self.sweep, Qt.Key(event.key())
        if sweep and key in _ARROWS:
            self.pointer = None  # Or the next frame would go back to the trial under the mouse.
            self.hovered.emit(self._point_at(self._neighbor(sweep, *_ARROWS[key])))
        elif self.pointed_trial and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(self.pointed_trial)
        else:
            super().keyPressEvent(event)

    def _neighbor(self, sweep: Sweep, across: int, up: int) -> Trial:
        """Across the values, and up the starts in the order of their validation errors."""
        if (trial := self.pointed_trial) is None:
            return self._loaded or sweep.best(self.measure)
        values, rank = list(sweep.by_value), sweep.ranked(trial.value, self.measure).index(trial)
        value = values[min(max(values.index(trial.value) + across, 0), len(values) - 1)]
        ranked = sweep.ranked(value, self.measure)
        return ranked[min(max(rank + up, 0), len(ranked) - 1)]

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
