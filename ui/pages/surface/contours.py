"""The surface from above: colors and contours, with the paths and the local overlays."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.surface.landscape import Landscape

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.heights import height_pixels, words_near
from ...figures.plot import Plot, Scatter
from ...figures.ranges import Span
from ...runtime.frame import Frame
from ...widgets.legend import Key
from . import describing
from .options import SurfaceOptions

# The surface is computed anew for each window, so the zoom has wide limits.
_NARROWEST, _FARTHEST = 1e-6, 5e5
_ARROW_PIXELS = 46


class ContourPlot(Plot):
    name = "surface"
    draws_only_results = True
    clicked = Signal(QPointF)
    # The new window, after a pan or a zoom.
    moved = Signal(object)
    # The options to go back to.
    reset_asked = Signal(object)
    # With one scale on both axes, the gradient crosses the contours at right angles, as it should.
    proportions = "framed"
    # The options as they were before the user zoomed or panned.
    before_zoom: SurfaceOptions | None = None

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.add_key_pointer()
        self.canvas.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._map = self.add(pg.ImageItem(axisOrder="row-major"), -10)
        self._contours = self.add_curve(theme.color("ink", 0.3), 1, depth=-5)
        self._quadratic = self.add_curve(theme.color("forward"), 1.5, "dashed")
        self._eigen_axes = self.add_curve(theme.color("forward"), 2)
        self._path = self.add_curve(theme.color("ink"), 2, depth=3)
        self._arrow = self.add_curve(theme.color("backward"), 2.4, depth=4)
        self._runners: list[pg.PlotCurveItem] = []
        self._dots = self.add(
            Scatter(pen=pg.mkPen(theme.color("card"), width=theme.scale), antialias=True), 5
        )
        self._landscape: Landscape | None = None
        self._was_moved = False
        self._zoom_ends = QTimer(self, singleShot=True, interval=120)
        self._zoom_ends.timeout.connect(self._report_window)
        self.box.sigResized.connect(self._draw_arrow)
        self.ranges_changed.connect(self._draw_arrow)

    def present(self, frame: Frame) -> None:
        self.frame = frame
        landscape = self._landscape = describing.describe(self, frame)
        self.hint = tr("Click to descend from there · drag to pan · scroll to zoom")
        if describing.runners(frame):
            self.hint = tr("Click to race from there · drag to pan · scroll to zoom")
        if landscape is None:
            return
        surface, options, theme = landscape.surface, frame.options[SurfaceOptions], self.theme
        self.set_map(self._map, height_pixels(theme, landscape.relief.heights), surface.x, surface.y)
        self.set_line(self._contours, landscape.relief.contours)
        if not self.is_panning and not self._zoom_ends.isActive():
            window = options.survey(frame.project).window or surface.window
            self.set_ranges(window[:2], window[2:])
        self.name_axes(*describing.axis_names(frame, landscape))
        self.set_line(self._quadratic, landscape.quadratic.contours if options.quadratic else None)
        self.set_line(self._eigen_axes, landscape.quadratic.axes if options.quadratic else None)
        self.set_line(self._path, landscape.path.coordinates.T)
        self._draw_arrow()
        tracks = describing.race_tracks(theme, frame, landscape)
        while len(self._runners) < len(tracks):
            self._runners.append(self.add_curve(theme.color("ink"), depth=2))
        for curve, track in zip(self._runners, tracks, strict=False):
            self.set_line(curve, track.coordinates.T)
            curve.setPen(self.pen(track.color, 1.8))
        for curve in self._runners[len(tracks) :]:
            curve.hide()
        ends = [(track.coordinates[-1], track.color, track.symbol) for track in tracks]
        ends.append((landscape.path.coordinates[-1], theme.color("ink"), "o"))
        places, colors, symbols = zip(*ends, strict=True)
        self._dots.setData(pos=np.array(places), brush=list(colors), symbol=list(symbols), size=theme.px(11))
        keys = describing.keys(theme, landscape, tracks)
        if options.gradient:
            keys.append(Key(tr("downhill, −∇{book.error}"), "line", theme.hex("backward")))
        if options.quadratic:
            high, low = map(short, landscape.quadratic.curvatures)
            words = tr("quadratic, λ = {high}, {low}", high=high, low=low)
            keys.append(Key(words, "dashed", theme.hex("forward")))
        self.legend.show_keys(keys)

    def _draw_arrow(self) -> None:
        """The arrow gives only the direction of −∇E, so it has a fixed length on the screen."""
        if self._landscape is None:
            return
        quadratic, (width, height) = self._landscape.quadratic, np.ptp(self.box.viewRange(), axis=1)
        pixel = np.array([width / max(self.box.width(), 1), height / max(self.box.height(), 1)])
        along = -quadratic.gradient / pixel
        has_direction = 1e-9 < np.abs(quadratic.gradient).max() < np.inf
        if not (self.frame.options[SurfaceOptions].gradient and has_direction):
            self.set_line(self._arrow, None)
            return
        along *= self.theme.px(_ARROW_PIXELS) / np.linalg.norm(along)
        barb = 0.13 * np.array([-along[1], along[0]])
        outline: Array = np.array([0 * along, along, 0.78 * along + barb, along, 0.78 * along - barb])
        self.set_line(self._arrow, (quadratic.center + outline * pixel).T)

    def read_out(self, point: QPointF) -> str:
        if self._landscape is None:
            return ""
        return words_near(self._landscape.surface, point.x(), point.y())

    def paper_size(self) -> QSize:
        return QSize(520, 520)

    def numbers(self) -> Columns:
        return describing.numbers(self._landscape)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._landscape is not None:
            self.clicked.emit(point)

    @property
    def is_zoomed(self) -> bool:
        return self.before_zoom is not None

    def zoom_limits(self) -> tuple[Span, Span]:
        return (-_FARTHEST, _FARTHEST), (-_FARTHEST, _FARTHEST)

    def shortest_lengths(self) -> list[float]:
        return [_NARROWEST, _NARROWEST]

    def move_to(self, x: Span, y: Span) -> None:
        """The window belongs to the options, which are told once the hand has come to rest."""
        if x[1] - x[0] < max(2 * _FARTHEST, 1.001 * np.ptp(self.shown_ranges[0])):
            self.set_ranges(x, y)
            self._zoom_ends.start()

    def follow_grip(self, event: QMouseEvent) -> bool:
        was_panning, is_held = self.is_panning, super().follow_grip(event)
        if was_panning and not self.is_panning:
            self._report_window()
        return is_held

    def _report_window(self) -> None:
        self._zoom_ends.stop()
        if not self.is_panning:
            x, y = self.shown_ranges
            self.moved.emit((*x, *y))
            self.offer_reset()

    def reset_zoom(self) -> None:
        self._zoom_ends.stop()
        before, self.before_zoom = self.before_zoom, None
        if before is not None:
            self.reset_asked.emit(before)
        self.offer_reset()

    def follow_subject(self, data: object) -> None:
        """The zoom is over once the surface follows the weights again, or another plane is chosen."""
        options = self.frame.options[SurfaceOptions]
        if self._was_moved and options.survey(self.frame.project).window is None:
            self.before_zoom = None
        self._was_moved = options.window is not None
        self.offer_reset()
