"""Drawing an unrolled network: each input enters at its own step, and a weight's copies light up together."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen

from playground.arrays import Array
from playground.network.links import Link, Unit
from playground.network.network import Network

from ...base.theme import Theme
from .geometry import Column, Geometry
from .links import draw_links, link_width

# An input stands this share of the way back to the step before.
INPUT_LEAD = 0.42
# In narrow columns the units move closer together, and so get smaller.
_PITCH_PER_STEP = 0.8


class TimeGeometry(Geometry):
    """The inputs lie in a row under the steps, and their links leave them upward."""

    def _ends(self, link: Link) -> tuple[tuple[float, float], ...]:
        start, end = super()._ends(link)
        box = self.boxes[link.source, link.source_unit]
        return (start if link.source else (box.center().x(), box.top())), end

    def path(self, number: int) -> QPainterPath:
        if self.links[number].source:
            return super().path(number)
        (x0, y0), (x1, y1) = self.ends[number]
        path = QPainterPath(QPointF(x0, y0))
        path.cubicTo(x0, (y0 + y1) / 2, x0, y1, x1, y1)
        return path


def arrange_in_time(
    network: Network,
    places: list[float],
    area: QRectF,
    most_pitch: float,
    size: Callable[[int, float], QSizeF],
) -> Geometry:
    """`places` holds each layer's x. For the input layer, that is the x of the first input."""
    sizes, step = network.architecture.sizes, places[2] - places[1]
    pitch = min(area.height() / (sizes[1] + 1), most_pitch)
    room = min(pitch, _PITCH_PER_STEP * step)
    middle = area.center().y() - pitch / 2
    row = middle + pitch * (sizes[1] + 1) / 2
    columns = [Column(places[0], room, dict.fromkeys(range(sizes[0]), row), 0, 0)]
    for x, count in zip(places[1:], sizes[1:], strict=True):
        heights = {unit: middle + pitch * (unit - (count - 1) / 2) for unit in range(count)}
        columns.append(Column(x, room, heights, 0, 0))
    boxes: dict[Unit, QRectF] = {}
    for layer, column in enumerate(columns):
        for unit, y in column.heights.items():
            box = boxes[layer, unit] = QRectF(QPointF(), size(layer or 1, room))
            box.moveCenter(QPointF(column.x + (0 if layer else step * unit), y))
    return TimeGeometry(network, columns, boxes, {}, {})


def draw_copies(painter: QPainter, theme: Theme, geometry: Geometry, link: Link, weights: Array) -> None:
    """Highlight every link that shares this link's weight or, for a bias, the units that share it."""
    members = geometry.network.architecture.tied_with(link)
    numbers = [geometry.number_of[member] for member in members if member in geometry.number_of]
    for number in numbers:
        width = link_width(theme, weights[number]) + theme.px(6)
        glow = QPen(theme.color("last_layer", 0.4), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
        painter.strokePath(geometry.path(number), glow)
    draw_links(painter, theme, geometry, weights, numbers, 1.0)
    painter.setPen(QPen(theme.color("last_layer", 0.7), theme.px(3)))
    for member in members:
        if not member.joins_units and (box := geometry.boxes.get((member.layer, member.unit))):
            rim = theme.px(3)
            painter.drawRoundedRect(box.adjusted(-rim, -rim, rim, rim), 2 * rim, 2 * rim)
