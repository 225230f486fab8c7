"""The error curves. Dragging along them travels through the run."""

from collections.abc import Hashable, Iterable
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from playground.arrays import Array
from playground.files.spreadsheet import Cell, Columns
from playground.kept_runs import Curves
from playground.project import Project

from ..base.book import lettered
from ..base.text import short, tr
from ..base.theme import Theme
from ..widgets.legend import Key
from .plot import Plot, Scatter
from .ranges import covering, learning_range, trend
from .rate_strip import COLOR as RATE_COLOR
from .rate_strip import RateStrip

_SMALLEST_ON_LOG_AXIS = 1e-16
# The epoch axis covers this much of a schedule from the start.
_EPOCHS_AHEAD = 1000
_FORMULAS = {"squared": "½‖{book.output} − {book.target}‖²", "likelihood": "−ln p({book.target} | x)"}


def _round_up(value: float) -> float:
    """Round up to one of a few values per decade, so that the axes stand still most of the time."""
    power = 10.0 ** np.floor(np.log10(value))
    factors = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12)
    return float(next(power * factor for factor in factors if power * factor >= value))


def has_log_scale(project: Project) -> bool:
    return not project.objective.head.is_density


class ErrorPlot(Plot):
    name = "error"
    seconds_between_drawings = 0.08
    # The epoch under the pointer, and a token for the drag.
    scrubbed = Signal(float, object)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.add_key_pointer()
        self.y_axis.setGrid(255)
        self.x_axis.whole_numbers = True
        self._training = self.add_curve(theme.color("ink"))
        self._validation = self.add_curve(theme.color("validation"))
        # Under the trend of a noisy curve, the curve itself is drawn faintly.
        self._noisy = [self.add_curve(theme.color(token, 0.3), 1, depth=0) for token in ("ink", "validation")]
        self._earlier = [self.add_curve(theme.color(token, 0.45)) for token in ("ink", "validation")]
        self._edits = self.add_curve(theme.color("muted"), 1.4, "dotted", depth=0)
        self._now = self.add_curve(theme.color("muted"), 1, depth=0)
        self._best_line = self.add_curve(theme.color("validation"), 1, "dashed", depth=0)
        self._dots = self.add(
            Scatter(pen=pg.mkPen(theme.color("card"), width=theme.scale), antialias=True), 3
        )
        self._dot_brushes = [pg.mkBrush(theme.color(token)) for token in ("ink", "validation", "validation")]
        self._drag: Hashable = None
        self._previous = [
            self.add_curve(theme.color(token, 0.4), 1.4, "dashed", 0) for token in ("ink", "validation")
        ]
        self.rates = RateStrip(self)

    def show_errors(self, project: Project, is_log: bool = False, previous: Curves | None = None) -> None:
        """`previous` is the run before this one, which is drawn faintly."""
        self.history = history = project.run.history
        is_log = is_log and has_log_scale(project)
        records, now, best = history.records, history.nearest(project.epoch), history.best
        self.title = tr("Error")
        loss = project.objective.head.loss
        error = lettered(_FORMULAS.get(loss, "")) or tr(project.objective.head.error_label)
        if project.objective.head.target_weights:
            error = lettered("½ Σ rₖ({book.output}ₖ − {book.target}ₖ)²")
        if project.objective.head.error_factor == 2:
            error = error.removeprefix("½").lstrip()
        self.subtitle = tr("{error} per example", error=error)
        if project.dataset.task == "regression" and project.experiment.data.standardize:
            self.subtitle = tr("{error}, {book.target} standardized", error=error)
        self.caption = tr("Lower is better.")
        if best:
            self.caption = tr("Where the validation error turns upward, overfitting begins.")
        self.hint = tr("Drag to go back in time.")
        if history.edits:
            self.caption = tr("A dotted line marks an edit of the data or the network.")
            self.hint = tr("Drag back as far as the edit.")
        self.name_axes(tr("epoch"), tr("mean error"))
        self.y_axis.is_logarithmic = is_log

        def heights(errors: list[float | None] | Array) -> Array:
            values = np.array(errors, float)
            return np.log10(np.maximum(values, _SMALLEST_ON_LOG_AXIS)) if is_log else values

        epochs = np.array([record.epoch for record in records], float)
        training = heights([record.training_error for record in records])
        validation = heights([record.validation_error for record in records])
        before = np.empty((3, 0))
        if history.earlier:  # These lead up to the first record, with the jump that the edit made.
            before = np.array([*history.earlier, records[0].errors], float).T
            # The error before an edit may have been a mixture's, which can be negative.
            before[1:] = heights(np.where(before[1:] < 0, np.nan, before[1:]) if is_log else before[1:])
        for curve, errors in zip(self._earlier, before[1:], strict=True):
            self.set_line(curve, np.array([before[0], errors]) if np.isfinite(errors).any() else None)
        faint = np.empty((3, 0))
        if previous is not None:
            faint = np.array(
                [previous.epochs, *map(heights, (previous.training_loss, previous.validation_loss))]
            )
        # The curves before an edit are of another problem, so they are not searched for overfitting.
        usual = learning_range([training, faint[1], *before[1:]], [validation, faint[2]], is_log)
        if history.earlier:
            usual = covering(usual, before[1:, -2])
        # The end of the previous run must not push the start of this one out of the frame.
        usual = covering(usual, validation[-1:]) if previous is not None else usual
        settings = project.experiment.training
        planned = min(settings.schedule_epochs, _EPOCHS_AHEAD) if settings.is_scheduled else 0
        last = _round_up(max(epochs[-1], *faint[0, -1:], planned, 10))
        self.data_ranges = (0.0, last), covering(usual, training, validation, before[1:], faint[1:])
        self.set_ranges((-0.015 * last, 1.015 * last), usual)
        self._show_curves(epochs, (training, validation))
        self.rates.show_plan(settings, project.epoch)
        span = self.zoom_limits()[1]
        near = usual[0] - 30 * np.ptp(usual), usual[1] + 30 * np.ptp(usual)
        for curve, errors in zip(self._previous, faint[1:].clip(*near), strict=True):
            # Qt takes very long over a dashed line that goes far out of sight.
            self.set_line(curve, np.array([faint[0], errors]) if np.isfinite(errors).any() else None)
        marks = [(epoch, height) for epoch in history.edits for height in (*span, np.nan)]
        self.set_line(self._edits, np.array(marks).T if marks else None)
        self.set_line(self._now, np.array([[now.epoch] * 2, span]) if now is not records[-1] else None)
        best_line = np.array([[best.epoch] * 2, span]) if best and len(records) > 1 else None
        self.set_line(self._best_line, best_line)

        keys = [Key(tr("training {value}", value=short(now.training_error)), "line", self.theme.hex("ink"))]
        dots: list[tuple[int, float | None]] = [(now.epoch, now.training_error)]
        if best is not None:
            red = self.theme.hex("validation")
            keys.append(Key(tr("validation {value}", value=short(now.validation_error or 0.0)), "line", red))
            keys.append(Key(tr("best"), "point", red, "d"))
            dots += [(now.epoch, now.validation_error), (best.epoch, best.validation_error)]
        if history.edits:
            keys.append(Key(tr("edit"), "dotted", self.theme.hex("muted")))
        if previous is not None:
            keys.append(Key(tr("previous run"), "dashed", self.theme.hex("faint")))
        if settings.is_scheduled:
            words = tr("planned rate, now {rate}", rate=short(settings.rate_at(project.epoch)))
            keys.append(Key(words, "line", self.theme.hex(RATE_COLOR)))
            self.caption += " " + tr("The strip is the plan, not a record of past rates.")
        self.legend.show_keys(keys)
        self._dots.setData(
            x=[epoch for epoch, _ in dots],
            y=heights([error for _, error in dots]),
            brush=self._dot_brushes[: len(dots)],
            symbol=["o", "o", "d"][: len(dots)],
            size=[self.theme.px(size) for size in (7, 7, 13)][: len(dots)],
        )

    def _show_curves(self, epochs: Array, curves: tuple[Array, Array]) -> None:
        trends, drawn = [trend(errors, self.usual_ranges[1]) for errors in curves], []
        lines = zip((self._training, self._validation), self._noisy, ("ink", "validation"), strict=True)
        for (line, faint, token), errors, smooth in zip(lines, curves, trends, strict=True):
            points = np.array([epochs, errors if smooth is None else smooth])
            self.set_line(line, points if np.isfinite(errors).any() else None)
            self.set_line(faint, None if smooth is None else np.array([epochs, errors]))
            drawn.append((points, self.theme.color(token)))
        self.mark_exits(drawn)
        if any(smooth is not None for smooth in trends):
            self.caption += " " + tr("Bold: running median.")

    def numbers(self) -> Columns:
        history = self.history
        points = [*history.earlier, *(record.errors for record in history.records)]
        epochs, training, validation = zip(*points, strict=True)
        columns: list[tuple[str, Iterable[Cell]]] = [("epoch", epochs), ("training", training)]
        if any(error is not None for error in validation):
            columns.append(("validation", validation))
        if history.edits:  # The epoch of an edit has two rows, and the second is of the edited project.
            follows_edit = [later == earlier for earlier, later in pairwise((-1, *epochs))]
            columns.append(("edit", map(float, follows_edit)))
        if settings := self.rates.settings:
            columns.append(("planned rate", map(settings.rate_at, epochs)))
        return columns

    def draw(self, painter: QPainter) -> None:
        self.rates.draw(painter)
        super().draw(painter)

    def words_at(self, place: QPointF) -> str:
        return self.rates.words_at(place) or super().words_at(place)

    def read_out(self, point: QPointF) -> str:
        candidates = (self.history.nearest(point.x()).errors, *self.history.earlier)
        record = min(candidates, key=lambda each: abs(each.epoch - point.x()))
        errors = (record.training_error, record.validation_error)
        values = " / ".join(short(error, 4) for error in errors if error is not None)
        return tr("Epoch {epoch}: {errors}", epoch=record.epoch, errors=values)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = object()
            self.dragged(point)

    def dragged(self, point: QPointF) -> None:
        if self._drag is not None:
            self.scrubbed.emit(point.x(), self._drag)
