"""The surface from above: colors and contours, with the paths and the local overlays."""

from typing import cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.surface.landscape import Landscape

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.heights import height_pixels, point_words
from ...figures.plot import Plot
from ...runtime.frame import Frame
from ...widgets.legend import Key
from . import describing
from .options import SurfaceOptions

_ZOOM_PER_NOTCH = 0.8
_CLICK_PIXELS = 4
_ARROW_PIXELS = 46


class ContourPlot(Plot):
    name = "surface"
    draws_only_results = True
    clicked = Signal(QPointF)
    # The new window, after a pan or a zoom.
    moved = Signal(object)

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
        self._dots = self.add(pg.ScatterPlotItem(pen=pg.mkPen(theme.color("card")), antialias=True), 5)
        self._landscape: Landscape | None = None
        # The point of the data that is held, and where on the screen the press was.
        self._grip: tuple[QPointF, QPointF] | None = None
        self._is_panning = False
        self._zoom_ends = QTimer(self, singleShot=True, interval=120)
        self._zoom_ends.timeout.connect(self._report_window)
        self.box.sigResized.connect(self._draw_arrow)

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
        if not self._is_panning and not self._zoom_ends.isActive():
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
            keys.append(Key(tr("downhill, −∇E"), "line", theme.hex("backward")))
        if options.quadratic:
            high, low = map(short, landscape.quadratic.curvatures)
            words = tr("quadratic, λ = {high}, {low}", high=high, low=low)
            keys.append(Key(words, "dashed", theme.hex("forward")))
        self.legend.show_keys(keys)
        self._keep_square()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._keep_square()

    def _keep_square(self) -> None:
        """With one scale on both axes, the gradient crosses the contours at right angles, as it should."""
        px = self.theme.px
        width = self.width() - self.y_axis.fixedWidth - px(14)
        height = self.height() - self.legend.heightForWidth(self.width()) - self.x_axis.fixedHeight - px(12)
        across, down = max(width - height, 0) / 2, max(height - width, 0) / 2
        self.axes.layout.setContentsMargins(across, px(7) + down, px(14) + across, px(3) + down)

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
        surface = self._landscape.surface
        column, row = np.abs(surface.x - point.x()).argmin(), np.abs(surface.y - point.y()).argmin()
        return point_words(surface, int(row), int(column))

    def paper_size(self) -> QSize:
        return QSize(520, 520)

    def numbers(self) -> Columns:
        return describing.numbers(self._landscape)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._landscape is not None:
            self._grip = (point, event.position())

    def dragged(self, point: QPointF) -> None:
        if self._grip is None:
            return
        held, pressed_at = self._grip
        moved = self.pixel_of(point.x(), point.y()) - pressed_at
        self._is_panning |= moved.manhattanLength() > _CLICK_PIXELS
        if self._is_panning:
            shift = held - point
            x, y = (np.array(self.box.viewRange()) + np.array([[shift.x()], [shift.y()]])).tolist()
            self.set_ranges(tuple(x), tuple(y))

    def _report_window(self) -> None:
        x, y = self.box.viewRange()
        self.moved.emit(tuple(map(float, (*x, *y))))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonRelease and self._grip is not None:
            (point, _), was_panning = self._grip, self._is_panning
            self._grip, self._is_panning = None, False
            self._report_window() if was_panning else self.clicked.emit(point)
        elif event.type() == QEvent.Type.Wheel and self._landscape is not None:
            self._zoom(cast(QWheelEvent, event))
            return True
        return super().eventFilter(watched, event)

    def _zoom(self, event: QWheelEvent) -> None:
        point = self.box.mapSceneToView(self.canvas.mapToScene(event.position().toPoint()))
        fixed = np.array([[point.x()], [point.y()]])
        factor = _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        ranges = fixed + (np.array(self.box.viewRange()) - fixed) * factor
        if 1e-6 < np.ptp(ranges[0]) < 1e6:
            self.set_ranges(tuple(ranges[0].tolist()), tuple(ranges[1].tolist()))
            self._zoom_ends.start()
