"""A plot with points for each of many trained networks. The pointer or the arrow keys pick one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from playground.arrays import Array
from playground.data.dataset import PARTS, Part
from playground.project import Project
from playground.topics.regularization.choices import Measure
from playground.topics.regularization.sweep_trials import Sweep, Trial

from ..base.text import tr
from ..base.theme import Theme
from ..widgets.key_pointer import ARROWS
from ..widgets.legend import Key
from . import sweep_wording
from .lines import LinesPlot, Series
from .plot import Scatter
from .points import part_color

_REACH_PIXELS = 14


class TrialsPlot(LinesPlot):
    """A subclass gives the height of each network, and the words for it."""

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
        self._loaded_rings = self._add_rings("positive", 16)
        self._pointed_rings = self._add_rings("muted", 13)

    def _add_rings(self, color: str, size: int) -> Any:
        pen = self.pen(self.theme.color(color), 2)
        return self.add(Scatter(pen=pen, brush=None, size=self.theme.px(size), antialias=True), 4)

    def heights(self, trial: Trial) -> list[float]:
        """One value for each point that this network has in the plot."""
        raise NotImplementedError

    def places_of(self, trial: Trial) -> Array:
        x = np.log10(trial.value) if self.x_axis.is_logarithmic else trial.value
        return np.array([(x, y) for y in self.vertical(np.array(self.heights(trial)))])

    def set_sweep(self, sweep: Sweep | None, project: Project) -> None:
        """`self.sweep` stays None until the first network has finished."""
        self.subtitle = self.caption = self.hint = self.message = ""
        self.sweep = sweep if sweep and sweep.trials else None
        self._loaded = self.sweep.trial_of(project) if self.sweep else None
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

    def words_for(self, sweep: Sweep, trial: Trial) -> str:
        raise NotImplementedError

    def _ring(self, rings: Scatter, trial: Trial | None) -> None:
        rings.setVisible(trial is not None)
        if trial is not None:
            rings.setData(pos=self.places_of(trial))

    def _trial_at(self, point: QPointF) -> Trial | None:
        if self.sweep is None:
            return None
        places = np.array([self.places_of(trial) for trial in self.sweep.trials])
        nearest = self.nearest(places.reshape(-1, 2), point, _REACH_PIXELS)
        return None if nearest is None else self.sweep.trials[nearest // places.shape[1]]

    def _point_at(self, trial: Trial | None) -> str:
        if trial is not self.pointed_trial:
            self.pointed_trial = trial
            self._ring(self._pointed_rings, trial)
            is_loadable = trial is not None and not self.example
            cursor = Qt.CursorShape.PointingHandCursor if is_loadable else Qt.CursorShape.ArrowCursor
            self.canvas.viewport().setCursor(cursor)
            self.pointed.emit(trial)
        return self.words_for(self.sweep, trial) if trial and self.sweep else ""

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
        by_tab = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if self.sweep and by_tab:
            self.pointer = None
            self.hovered.emit(self._point_at(self._loaded or self.sweep.best(self.measure)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.hovered.emit(self._point_at(None))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        sweep, key = self.sweep, Qt.Key(event.key())
        if sweep and key in ARROWS:
            self.pointer = None  # Or the next frame would go back to the trial under the mouse.
            self.hovered.emit(self._point_at(self._neighbor(sweep, *ARROWS[key])))
        elif self.pointed_trial and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(self.pointed_trial)
        else:
            super().keyPressEvent(event)

    def _neighbor(self, sweep: Sweep, across: int, up: int) -> Trial:
        """Left and right go through the swept values; up and down through the starts, by validation error."""
        if (trial := self.pointed_trial) is None:
            return self._loaded or sweep.best(self.measure)
        values, rank = list(sweep.by_value), sweep.ranked(trial.value, self.measure).index(trial)
        value = values[min(max(values.index(trial.value) + across, 0), len(values) - 1)]
        ranked = sweep.ranked(value, self.measure)
        return ranked[min(max(rank + up, 0), len(ranked) - 1)]
