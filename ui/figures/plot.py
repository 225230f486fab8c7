"""The base of every plot: themed pyqtgraph axes above a legend, with the pointer reported in data units."""

import html
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsPathItem, QSizePolicy

from playground.arrays import Array

from ..base.theme import Theme
from ..widgets.colors import Pixels
from ..widgets.controls import column
from ..widgets.key_pointer import KeyPointer, Places, grid_over
from ..widgets.legend import LINE_STYLES, Legend
from .axes import Axes, Axis, counted_from, origin_of
from .plot_printing import draw_axis, draw_item
from .ranges import Span, covering, exits, kept_within, scaled
from .zoomable import Zoomable, is_pan_button

# The space around the axes: left, top, right and bottom.
_MARGINS = (0, 7, 14, 3)
MOST_ZOOM = 10_000
# A map is not enlarged beyond this many cells of its grid a side.
_FEWEST_CELLS = 10


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        """pyqtgraph's pens count device pixels. The ratio can change, as the window moves to a projector."""
        pen = self.opts["pen"]
        self.opts["pen"] = widened = QPen(pen)
        widened.setWidthF(pen.widthF() * painter.device().devicePixelRatioF())
        try:
            super().paint(painter, *arguments)
        finally:
            self.opts["pen"] = pen


class Scatter(pg.ScatterPlotItem):  # type: ignore[misc]
    def points(self) -> Any:
        """pyqtgraph would keep these in the array that they refer to, and such a ring is never freed."""
        return np.array([pg.SpotItem(row, self, number) for number, row in enumerate(self.data)], object)

    def mouseClickEvent(self, event: Any) -> None:
        """The plot takes all clicks. pyqtgraph would first make an object for every point."""
        event.ignore()


class Plot(Zoomable):
    # Other ranges are shown, by a zoom or for new data.
    ranges_changed = Signal()
    # Where both axes are in the same units, a circle must be round. The axes are then "framed" to the shape
    # of their ranges, as suits a map, or the ranges are "widened" to the shape of the card.
    proportions: Literal["free", "framed", "widened"] = "free"

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.x_axis, self.y_axis = Axis("bottom", theme), Axis("left", theme)
        self.canvas = pg.GraphicsView(background=theme.color("card"))
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.canvas.setFrameShape(QFrame.Shape.NoFrame)
        self.canvas.setAcceptDrops(False)  # A dropped file is for the window.
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.setMinimumSize(theme.px(120), theme.px(60))
        self.axes = Axes(self.x_axis, self.y_axis)
        self.canvas.setCentralItem(self.axes)
        self._margins: tuple[float, ...] = ()
        self.box = self.axes.box
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.x_axis.setHeight(theme.px(31))
        self.y_axis.fit_texts([])
        self.legend = Legend(theme)
        self.setLayout(column(self.canvas, self.legend, spacing=theme.px(2)))
        self._viewport = self.canvas.viewport()
        self._viewport.installEventFilter(self)
        self._viewport.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._names, self._brief_y = ("", ""), ""
        self._chosen_names: tuple[str | None, str | None] = (None, None)
        self.box.sigResized.connect(self._fit_axis_names)
        self._default_ranges: tuple[Span, Span] = ((0.0, 1.0), (0.0, 1.0))
        self._ranges: tuple[float, ...] = ()
        # An x and a y range that override the plot's own. They are logarithms on a logarithmic axis.
        self.chosen_ranges: tuple[Span | None, Span | None] | None = None
        # The ranges of all the data, if the default ones leave some out. Zooming out ends there.
        self.data_ranges: tuple[Span, Span] | None = None
        # The least x and y range that is worth zooming to, as on a grid.
        self.least_lengths = (0.0, 0.0)
        self._subject: tuple[object, ...] = ()
        self._zoomed_data: object = None
        self._click: QPointF | None = None
        self._leaving_curves: Sequence[tuple[Array, QColor]] = ()
        self.exit_marks: Any = None
        self.takes_clicks = type(self).pressed is not Plot.pressed
        self.takes_drags = type(self).dragged is not Plot.dragged
        self._frame_axes()
        self.axes.geometryChanged.connect(self._frame_axes)
        self.box.sigResized.connect(self._show_ranges)
        self.box.geometryChanged.connect(self.offer_reset)

    def add_key_pointer(self) -> None:
        """Let the keyboard click on a plot whose clicks do something that no other control does."""
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.key_pointer = KeyPointer(self.theme, self._viewport, self.key_places)
        self.key_pointer.explained.connect(self._explain_keys)

    def _explain_keys(self, words: str) -> None:
        self.pointer = None  # Or the next frame would read out what is under the mouse.
        self.hovered.emit(words)

    def key_places(self) -> Places:
        return grid_over(self.box.sceneBoundingRect(), 41, 41)

    def name_axes(self, x: str, y: str, brief_y: str = "") -> None:
        """`brief_y` stands in where a low plot has no room for `y`."""
        if ((x, y), brief_y) != (self._names, self._brief_y):
            self._names, self._brief_y = (x, y), brief_y
            self._fit_axis_names()

    def choose_names(self, x: str | None, y: str | None) -> None:
        """Override the plot's own names of the axes. None gives an axis its own name back."""
        self._chosen_names = x, y
        self._fit_axis_names()

    @property
    def axis_names(self) -> list[str]:
        return [
            own if name is None else name for name, own in zip(self._chosen_names, self._names, strict=True)
        ]

    def _fit_axis_names(self) -> None:
        metrics = QFontMetrics(self.theme.font(12))
        spare = 2 * self._margins[0]  # Framed axes leave room on both sides.
        lengths = (self.box.width() + spare + self.theme.px(20), self.box.height() + self.theme.px(8))
        for axis, name, length in zip((self.x_axis, self.y_axis), self.axis_names, lengths, strict=True):
            # Without the origin the ticks would be misread, so only the name is cut.
            room = length - metrics.horizontalAdvance(counted_from("", axis.origin))
            if axis is self.y_axis and metrics.horizontalAdvance(name) > room:
                name = self._brief_y or name
            shown = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(room))
            if (text := html.escape(counted_from(shown, axis.origin))) != axis.labelText:
                axis.setLabel(text, color=self.theme.hex("muted"))
            axis.resizeEvent()  # Centers the new name.

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The ranges to show, except where others are chosen."""
        self._default_ranges = (x, y)
        self._show_ranges()

    def choose_ranges(self, x: Span | None, y: Span | None) -> None:
        """Override the plot's own ranges. None gives an axis its own range back."""
        self.chosen_ranges = None if x is None and y is None else (x, y)
        self._show_ranges()
        self.offer_reset()

    @property
    def shown_ranges(self) -> tuple[Span, Span]:
        (left, right), (bottom, top) = self.box.viewRange()
        return (float(left), float(right)), (float(bottom), float(top))

    def _show_ranges(self) -> None:
        chosen = self.chosen_ranges or (None, None)
        x, y = chosen[0] or self._default_ranges[0], chosen[1] or self._default_ranges[1]
        if self.proportions == "widened":
            x, y = self._widened(x, y)
        if (*x, *y) != self._ranges:
            self._ranges = (*x, *y)
            for axis, span in ((self.x_axis, x), (self.y_axis, y)):
                if (origin := 0.0 if axis.is_logarithmic else origin_of(*span)) != axis.origin:
                    axis.origin = origin
                    self._fit_axis_names()
            self.box.setRange(xRange=x, yRange=y, padding=0)
            self.y_axis.fit_width(y)
            self._mark_exits()
            self.ranges_changed.emit()
        self._frame_axes()

    def _widened(self, x: Span, y: Span) -> tuple[Span, Span]:
        across, up = (x[1] - x[0]) / max(self.box.width(), 1), (y[1] - y[0]) / max(self.box.height(), 1)
        if min(across, up) <= 0:
            return x, y
        unit = max(across, up)
        return scaled(x, sum(x) / 2, unit / across), scaled(y, sum(y) / 2, unit / up)

    def _frame_axes(self) -> None:
        left, top, right, bottom = map(self.theme.px, _MARGINS)
        across = down = 0.0
        if self.proportions == "framed":
            lengths = np.ptp(self.shown_ranges, axis=1)
            width = self.axes.width() - left - right - self.y_axis.maximumWidth()
            height = self.axes.height() - top - bottom - self.x_axis.maximumHeight()
            if min(width, height, *lengths) > 0:
                used = lengths * min(width / lengths[0], height / lengths[1])
                across, down = float(width - used[0]) / 2, float(height - used[1]) / 2
        margins = tuple(round(each, 1) for each in (left + across, top + down, right + across, bottom + down))
        if margins != self._margins:
            self._margins = margins
            self.axes.layout.setContentsMargins(*margins)

    def mark_exits(self, curves: Sequence[tuple[Array, QColor]]) -> None:
        """Where one of these `(2, n)` curves leaves by the top or the bottom, an arrowhead says so."""
        self._leaving_curves = curves
        self._mark_exits()

    def _mark_exits(self) -> None:
        span = self.shown_ranges[1]
        found = [(*each, color) for points, color in self._leaving_curves for each in exits(points, span)]
        if found and self.exit_marks is None:
            self.exit_marks = self.add(Scatter(pen=None, antialias=True), 4)
            self.box.sigResized.connect(self._mark_exits)
        if self.exit_marks is not None:
            size = self.theme.px(10)
            inset = 0.5 * size * (span[1] - span[0]) / max(self.box.height(), 1)
            self.exit_marks.setData(
                x=[x for x, _, _ in found],
                y=[(span[0] + inset, span[1] - inset)[end] for _, end, _ in found],
                symbol=[("t", "t1")[end] for _, end, _ in found],
                brush=[pg.mkBrush(color) for _, _, color in found],
                size=size,
            )

    @property
    def zoom_area(self) -> QRectF:
        return QRectF(self.box.geometry())

    @property
    def is_zoomed(self) -> bool:
        return self.chosen_ranges is not None

    def key_center(self) -> QPointF:
        pointer = getattr(self, "key_pointer", None)
        if pointer and pointer.hasFocus() and self.zoom_area.contains(place := pointer.geometry().center()):
            return QPointF(place)
        return super().key_center()

    @property
    def usual_ranges(self) -> tuple[Span, Span]:
        return self._widened(*self._default_ranges) if self.proportions == "widened" else self._default_ranges

    def zoom_limits(self) -> tuple[Span, Span]:
        x, y = self.usual_ranges
        if self.data_ranges is None or self.proportions != "free":
            return x, y
        return covering(x, self.data_ranges[0]), covering(y, self.data_ranges[1])

    def shortest_lengths(self) -> list[float]:
        """Zooming in ends at `MOST_ZOOM`, and well before floats run out."""
        return [
            max(least, (high - low) / MOST_ZOOM, 1e-12 * abs(high))
            for (low, high), least in zip(self._default_ranges, self.least_lengths, strict=True)
        ]

    def zoom_at(self, pixel: QPointF, factor: float) -> None:
        """Over an axis, only that axis zooms."""
        point, shown, area = self.point_under(pixel)[0], self.shown_ranges, self.zoom_area
        pairs = zip(self.shortest_lengths(), shown, strict=True)
        factors = [max(factor, min(least / (high - low), 1.0)) for least, (low, high) in pairs]
        if self.proportions != "free":
            factors = [max(factors)] * 2
        elif pixel.x() < area.left():
            factors[0] = 1.0
        elif pixel.y() > area.bottom():
            factors[1] = 1.0
        fixed = [min(max(at, low), high) for at, (low, high) in zip(point.toTuple(), shown, strict=True)]
        self.move_to(*map(scaled, shown, fixed, factors))

    def pan_by(self, pixels: QPointF) -> None:
        shift = self.box.mapSceneToView(QPointF()) - self.box.mapSceneToView(pixels)
        (left, right), (bottom, top) = self.shown_ranges
        self.move_to((left + shift.x(), right + shift.x()), (bottom + shift.y(), top + shift.y()))

    def move_to(self, x: Span, y: Span) -> None:
        """Go as near to these ranges as the limits allow. An axis that is back at its usual range is free."""
        chosen = []
        for span, limits, usual in zip((x, y), self.zoom_limits(), self.usual_ranges, strict=True):
            kept = kept_within(span, limits)
            is_usual = np.abs(np.subtract(kept, usual)).max() <= 1e-6 * (usual[1] - usual[0])
            chosen.append(None if is_usual else kept)
        self.choose_ranges(*chosen)

    def reset_zoom(self) -> None:
        self.choose_ranges(None, None)

    def zoom_to_keep(self) -> tuple[float | None, ...]:
        return tuple(end for span in self.chosen_ranges or () for end in span or (None, None))

    def restore_zoom(self, kept: Sequence[float | None]) -> None:
        if not kept:
            self.reset_zoom()
            return
        spans = list(self.usual_ranges)
        for axis, (low, high) in enumerate(zip(kept[::2], kept[1::2], strict=False)):
            if (
                low is not None
                and high is not None
                and self.shortest_lengths()[axis] / 2 < high - low < np.inf
            ):
                spans[axis] = low, high
        self.move_to(*spans)

    def subject(self) -> tuple[object, ...]:
        """What the axes stand for."""
        return self._names, self.x_axis.is_logarithmic, self.y_axis.is_logarithmic

    def follow_subject(self, data: object) -> None:
        if self.chosen_ranges is not None:
            pairs = zip(self.shown_ranges, self.zoom_limits(), strict=True)
            is_empty = not self.is_passing and any(a[0] >= b[1] or a[1] <= b[0] for a, b in pairs)
            if is_empty or data is not self._zoomed_data or self.subject() != self._subject:
                self.reset_zoom()
        self._subject, self._zoomed_data = self.subject(), data

    def pen(self, color: QColor, width: float = 1.8, kind: str = "line") -> QPen:
        pen: QPen = pg.mkPen(color, width=width * self.theme.scale, style=LINE_STYLES[kind])
        return pen

    def add(self, item: Any, depth: int = 0) -> Any:
        item.setZValue(depth)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def add_curve(self, color: QColor, width: float = 1.8, kind: str = "line", depth: int = 1) -> Any:
        return self.add(Curve(pen=self.pen(color, width, kind), antialias=True, connect="finite"), depth)

    def add_text(self, text: str = "", anchor: tuple[float, float] = (0.5, 0.5), size: float = 11) -> Any:
        item = self.add(pg.TextItem(text, self.theme.color("ink"), anchor=anchor), 6)
        item.setFont(self.theme.font(size))
        return item

    def add_area(self, color: QColor) -> Any:
        area = QGraphicsPathItem()
        area.setPen(Qt.PenStyle.NoPen)
        area.setBrush(color)
        return self.add(area)

    @staticmethod
    def set_bars(area: Any, edges: Array, bottoms: Array, tops: Array) -> None:
        path = QPainterPath()
        for left, right, bottom, top in zip(edges, edges[1:], bottoms, tops, strict=False):
            if top > bottom:
                path.addRect(left, bottom, 0.88 * (right - left), top - bottom)
        area.setPath(path)

    def set_map(self, image: Any, pixels: Pixels, x: Array, y: Array) -> None:
        """Each pixel is centered on its grid point."""
        dx, dy = x[1] - x[0], y[1] - y[0]
        self.least_lengths = (_FEWEST_CELLS * dx, _FEWEST_CELLS * dy)
        image.setImage(pixels, autoLevels=False, levels=None)
        image.setRect(QRectF(x[0] - dx / 2, y[0] - dy / 2, x[-1] - x[0] + dx, y[-1] - y[0] + dy))

    def set_line(self, curve: Any, points: Array | None) -> None:
        """`points` is (2, n), with NaN between the pieces of the line."""
        curve.setVisible(points is not None and points.shape[1] > 1)
        if points is not None:
            # Separate segments are drawn eight times as fast, with slightly rougher edges.
            pen = curve.opts["pen"]
            is_plain = pen.style() == Qt.PenStyle.SolidLine and pen.color().alpha() == 255
            curve.setSegmentedLineMode("on" if self.is_passing and is_plain else "off")
            curve.setData(points[0], points[1], connect="finite")

    def pixel_of(self, x: float, y: float) -> QPointF:
        """Where a point of the data is on the canvas."""
        return QPointF(self.canvas.mapFromScene(self.box.mapViewToScene(QPointF(x, y))))

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """A "point" by its place, or a band along "x" or "y" by its two ends."""
        outline, (across, up) = QPainterPath(), self.box.viewRange()
        if part == "point":
            outline.addEllipse(self.pixel_of(*numbers), self.theme.px(12), self.theme.px(12))
        elif part in ("x", "y"):
            across, up = (np.clip(numbers, *across), up) if part == "x" else (across, np.clip(numbers, *up))
            outline.addRect(
                QRectF(self.pixel_of(across[0], up[1]), self.pixel_of(across[1], up[0])).normalized()
            )
        return outline.translated(self.canvas.mapTo(self, QPointF()))

    def nearest(self, points: Array, to: QPointF, within: float) -> int | None:
        """Which of `(n, 2)` points is closest on the screen, if it is within that many pixels."""
        with np.errstate(over="ignore"):  # A distance that overflows to infinity still compares correctly.
            distances = np.hypot(*((points - (to.x(), to.y())) / self.box.viewPixelSize()).T)
        return int(distances.argmin()) if len(points) and distances.min() <= self.theme.px(within) else None

    def draw(self, painter: QPainter) -> None:
        self.box.prepareForPaint()  # pyqtgraph maps the data to pixels only when it is about to paint.
        for axis in (self.x_axis, self.y_axis):
            draw_axis(painter, axis)
        painter.save()
        painter.setClipRect(self.box.sceneBoundingRect())
        is_smooth = bool(self.canvas.renderHints() & QPainter.RenderHint.SmoothPixmapTransform)
        for item in sorted(self.box.childGroup.childItems(), key=lambda item: item.zValue()):
            if item.isVisible():
                draw_item(painter, item, is_smooth)
        painter.restore()
        painter.translate(self.legend.pos())
        self.legend.draw(painter)

    def read_out(self, point: QPointF) -> str:
        """Words for what is at this point of the data."""
        raise NotImplementedError

    def point_under(self, pixel: QPointF) -> tuple[QPointF, bool]:
        """The point of the data at this pixel of the canvas, and whether it is inside the axes."""
        in_scene = self.canvas.mapToScene(pixel.toPoint())
        return self.box.mapSceneToView(in_scene), self.box.sceneBoundingRect().contains(in_scene)

    def words_at(self, place: QPointF) -> str:
        point, is_inside = self.point_under(place)
        return self.read_out(point) if is_inside else ""

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        """A click inside the axes. Where a drag would pan, it comes only with the release."""

    def dragged(self, point: QPointF) -> None:
        """The pointer moved with the left button held."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.move_pointer(None)
        if isinstance(event, QWheelEvent):
            self.zoom_by_wheel(event)
            return True
        if not isinstance(event, QMouseEvent) or not self.has_content:
            return False
        kind, (point, inside) = event.type(), self.point_under(event.position())
        click = None if self.is_panning else self._click
        if self.follow_grip(event):
            if kind == QEvent.Type.MouseButtonRelease and click is not None:
                self.pressed(click, event)
        elif kind == QEvent.Type.MouseMove:
            self.move_pointer(event.position())
            if event.buttons() & Qt.MouseButton.LeftButton and not is_pan_button(event):
                self.dragged(point)
        elif kind == QEvent.Type.MouseButtonDblClick and not (inside and self.takes_clicks):
            self.reset_zoom()
        elif kind == QEvent.Type.MouseButtonPress:
            is_free = event.button() == Qt.MouseButton.LeftButton and not (inside and self.takes_drags)
            if is_pan_button(event) or (is_free and (not inside or self.shown_ranges != self.zoom_limits())):
                self._click = point if inside and not is_pan_button(event) else None
                self.hold(event.position())
            elif inside:
                self.pressed(point, event)
        return True
