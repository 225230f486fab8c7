"""Pictures of lessons, without words: the network, beside its fit, surface or matrix, and the view's icon."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap

from playground.arrays import Array
from playground.course.lessons import Lesson

from ...base.theme import Theme
from ...base.worker import Worker
from ...pages import VIEWS
from ...widgets.colors import MAP_STRENGTH, UNIT_STRENGTH, signed_pixels, tinted_pixels, to_image
from ...widgets.pictures import round_pen
from .sketches import Diagram, Picture, Sketch, sketch

# Everything is drawn in these units, and scaled.
_WIDTH, _HEIGHT = 168, 88
ASPECT = _WIDTH / _HEIGHT
_PICTURE = QRectF(86, 6, 76, 76)
_BESIDE_PICTURE, _ALONE = QRectF(12, 16, 62, 56), QRectF(26, 16, 120, 56)
_ICON = QRect(3, 3, 13, 13)
# The sketches by lesson ID. They depend on neither theme nor language, so they outlive the browser.
_SKETCHES: dict[str, Sketch] = {}


def _key_of(lesson: Lesson) -> str:
    """A user's own lesson shows its first step, which they may change."""
    return getattr(lesson.setup(None).snapshot, "name", lesson.id)


class Thumbnails(QObject):
    """A lesson is sketched in a worker thread once it is first shown. Until then its picture is blank."""

    arrived = Signal()

    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._theme, self._is_stopped = theme, False
        self._wanted: dict[str, Lesson] = {}
        self._pictures: dict[tuple[str, int, float], QPixmap] = {}
        self._worker = Worker(self)
        self._worker.finished.connect(self._take)
        self._worker.failed.connect(self._fail)

    def picture(self, lesson: Lesson, width: int, ratio: float) -> QPixmap:
        if (found := _SKETCHES.get(_key_of(lesson))) is None:
            self._wanted[_key_of(lesson)] = lesson
            self._work()
            return painted(self._theme, lesson, None, width, ratio)
        if (key := (_key_of(lesson), width, ratio)) not in self._pictures:
            self._pictures[key] = painted(self._theme, lesson, found, width, ratio)
        return self._pictures[key]

    def stop(self) -> None:
        self._is_stopped = True
        self._worker.shut_down()

    def _work(self) -> None:
        if self._wanted and not (self._worker.busy or self._is_stopped):
            lesson = next(iter(self._wanted.values()))
            self._worker.start(lambda _: (_key_of(lesson), sketch(lesson)))

    def _take(self, result: tuple[str, Sketch]) -> None:
        _SKETCHES[result[0]] = result[1]
        del self._wanted[result[0]]
        self.arrived.emit()
        self._work()

    def _fail(self, error: Exception) -> None:
        """Stop sketching after a bug, so that it is reported once and not at every repaint."""
        self._is_stopped = True
        raise error


def painted(theme: Theme, lesson: Lesson, found: Sketch | None, width: int, ratio: float = 1.0) -> QPixmap:
    pixmap = QPixmap(round(width * ratio), round(width * ratio / ASPECT))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(pixmap.width() / _WIDTH, pixmap.height() / _HEIGHT)
        painter.setPen(QPen(theme.color("border"), 0.7))
        painter.setBrush(theme.color("ground"))
        painter.drawRoundedRect(QRectF(0.5, 0.5, _WIDTH - 1, _HEIGHT - 1), 6, 6)
        icon = theme.icon(VIEWS.get(lesson.setup(None).view, VIEWS["train"]).icon, "muted").pixmap(
            pixmap.width() // 6
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawPixmap(_ICON, icon)
        if found is not None:
            _paint_diagram(painter, theme, found.diagram, _BESIDE_PICTURE if found.picture else _ALONE)
            if found.picture:
                _paint_picture(painter, theme, found.picture)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def _at(box: QRectF, x: float, y: float) -> QPointF:
    return QPointF(box.left() + x * box.width(), box.bottom() - y * box.height())


def _paint_diagram(painter: QPainter, theme: Theme, diagram: Diagram, box: QRectF) -> None:
    places = [_at(box, x, y) for x, y, _ in diagram.units]
    columns = len({x for x, _, _ in diagram.units})
    radius = min(box.width() / (3 * columns), 3.6 if len(places) > 8 or box is not _ALONE else 6.5)
    for start, end, color, width in diagram.links:
        path, middle = QPainterPath(places[start]), (places[start].x() + places[end].x()) / 2
        path.cubicTo(QPointF(middle, places[start].y()), QPointF(middle, places[end].y()), places[end])
        painter.strokePath(path, round_pen(theme.color(color, 0.8), radius * (0.2 + 0.35 * width)))
    painter.setPen(round_pen(theme.color("ink"), 0.8))
    activities = np.zeros(len(places)) if diagram.activities is None else diagram.activities
    fills = signed_pixels(theme, activities, UNIT_STRENGTH).tolist()
    for place, (_, _, is_square), fill in zip(places, diagram.units, fills, strict=True):
        painter.setBrush(QColor(*fill))
        corner = 1 if is_square else radius
        outline = QRectF(place.x() - radius, place.y() - radius, 2 * radius, 2 * radius)
        painter.drawRoundedRect(outline, corner, corner)


def _paint_picture(painter: QPainter, theme: Theme, picture: Picture) -> None:
    box, outline = _PICTURE, QPainterPath()
    outline.addRoundedRect(box, 3, 3)
    painter.fillPath(outline, theme.color("card"))
    painter.setClipPath(outline)
    if picture.shades is not None:
        pixels = (
            tinted_pixels(theme.color("card"), theme.color(picture.tint), picture.shades)
            if picture.tint
            else signed_pixels(theme, picture.shades, UNIT_STRENGTH if picture.has_cells else MAP_STRENGTH)
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not picture.has_cells)
        painter.drawImage(box, to_image(pixels))
    if picture.bars is not None:
        _paint_bars(painter, theme, picture.bars, picture.tint)
    for x, y, number in picture.points:
        painter.setPen(round_pen(theme.class_color(number), 2.6))
        painter.drawPoint(_at(box, x, y))
    for (xs, ys), color, width in picture.lines:
        # Qt is slow to clip points that lie far outside, as on a path that diverges.
        xs, ys = box.left() + xs.clip(-9, 9) * box.width(), box.bottom() - ys.clip(-9, 9) * box.height()
        painter.strokePath(pg.arrayToQPath(xs, ys, connect="finite"), round_pen(theme.color(color), width))
    painter.setClipping(False)
    painter.strokePath(outline, round_pen(theme.color("border"), 0.7))


def _paint_bars(painter: QPainter, theme: Theme, bars: Array, tint: str) -> None:
    box = _PICTURE.adjusted(7, 8, -7, -8)
    low = min(float(bars.min()), 0.0)
    tops, base = (bars - low) / (1 - low), -low / (1 - low)
    for left, top in zip(np.arange(len(bars)) / len(bars), tops, strict=True):
        bar = QRectF(_at(box, left + 0.12 / len(bars), top), _at(box, left + 0.88 / len(bars), base))
        painter.fillRect(bar.normalized(), theme.color(tint or ("positive" if top > base else "negative")))
    painter.setPen(round_pen(theme.color("muted"), 0.7))
    painter.drawLine(_at(box, 0, base), _at(box, 1, base))
