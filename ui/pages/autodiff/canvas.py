"""Draws a computation graph with its numbers. It fits its room, or scrolls where that would be too small."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform

from playground.files.spreadsheet import Columns
from playground.topics.autodiff.graph import VARIABLE
from playground.topics.autodiff.study import Drawing

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...figures.notation import number_text
from .geometry import PILL_HEIGHT, SMALL_SIZE, TITLE_SIZE, VALUE_SIZE, Places

_LEAST_READABLE_SCALE, _LARGEST_FITTED_SCALE, _LARGEST_SCALE = 0.8, 1.5, 2.5
_ZOOM_STEP = 1.25
_CENTERED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True)
class Marks:
    """What is written on the graph. Links are (target, the operand's place)."""

    values: Mapping[int, float]
    derivatives: Mapping[int, float] = field(default_factory=dict)
    # The color of the derivatives, and of the node and the links at work.
    tone: str = "forward"
    current: int | None = None
    # The links at work, each with its slope if that is used.
    active: Mapping[tuple[int, int], float | None] = field(default_factory=dict)


class ExpressionCanvas(Figure):
    # The drawing or its scale has changed.
    arranged = Signal()
    node_clicked = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.drawing: Drawing | None = None
        self.places: Places | None = None
        self.marks = Marks({})
        self._digits = 3
        self._arranged_for: object = None
        self._zoomed: float | None = None
        # What can be seen of it at once, when it is in a scroll area.
        self._room: QSizeF | None = None

    def show_graph(self, drawing: Drawing, marks: Marks, digits: int, has_pills: bool) -> None:
        if self.drawing is None or len(drawing.graph.nodes) != len(self.drawing.graph.nodes):
            self._zoomed = None
        self.drawing, self.marks, self._digits = drawing, marks, digits
        if (drawing.graph, digits) != self._arranged_for:
            self._arranged_for = (drawing.graph, digits)
            # The same for all values, so that the boxes keep still while the network trains.
            widest = QFontMetricsF(self.theme.font(VALUE_SIZE, bold=True)).horizontalAdvance(
                "−0." + "0" * digits
            )
            self.places = Places(self.theme, drawing, widest, has_pills)
            self._fit()
        self.update()

    def offer_room(self, room: QSize) -> None:
        self._room = QSizeF(room)
        self._fit()

    @property
    def _whole_scale(self) -> float:
        """At which all of it can be seen."""
        room, size = self._room or QSizeF(self.size()), self.places.size if self.places else QSizeF(1, 1)
        return max(
            min(room.width() / size.width(), room.height() / size.height(), _LARGEST_FITTED_SCALE), 0.01
        )

    @property
    def scale(self) -> float:
        if self._room is None:
            return self._whole_scale
        return max(self._whole_scale, self._zoomed or _LEAST_READABLE_SCALE)

    @property
    def can_zoom(self) -> bool:
        return not self.message and (self._whole_scale < 1 or self._zoomed is not None)

    def zoom(self, steps: int) -> None:
        self._zoomed = min(max(self.scale * _ZOOM_STEP**steps, self._whole_scale), _LARGEST_SCALE)
        self._fit()

    def _fit(self) -> None:
        if self.places and self._room:
            size = self.places.size * self.scale
            self.setMinimumSize(math.floor(size.width()), math.floor(size.height()))
            self.arranged.emit()
            self.update()

    def _transform(self) -> QTransform:
        assert self.places is not None
        spare = (QSizeF(self.size().expandedTo(self.minimumSize())) - self.places.size * self.scale) / 2
        return QTransform(self.scale, 0, 0, self.scale, spare.width(), spare.height())

    def box_of(self, number: int) -> QRectF:
        assert self.places is not None
        return self._transform().mapRect(self.places.boxes[number])

    def paper_size(self) -> QSize:
        return (self.places.size.toSize() if self.places else QSize()).expandedTo(QSize(640, 120))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        if self.places is None or self.message:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setTransform(self._transform(), combine=True)
        for link in sorted(self.places.paths, key=lambda link: link in self.marks.active):
            self._draw_link(painter, link)
        for number, box in self.places.boxes.items():
            self._draw_node(painter, number, box)
        for link, slope in self.marks.active.items():
            if slope is not None:
                center = self.places.label_places[link]
                self._draw_pill(painter, center, slope, ink="ink", fill="card", edge=self.marks.tone)

    def _is_skipped(self, number: int) -> bool:
        """It lies in a branch that was not taken."""
        assert self.drawing is not None
        return number not in self.drawing.values and bool(self.drawing.graph.nodes[number].operands)

    def _draw_link(self, painter: QPainter, link: tuple[int, int]) -> None:
        assert self.drawing is not None
        assert self.places is not None
        theme, path, is_active = self.theme, self.places.paths[link], link in self.marks.active
        color = theme.color(self.marks.tone if is_active else "faint")
        pen = QPen(color, theme.scale * (2.4 if is_active else 1.3))
        if any(map(self._is_skipped, (link[0], self.drawing.graph.nodes[link[0]].operands[link[1]]))):
            pen.setStyle(Qt.PenStyle.DashLine)
        painter.strokePath(path, pen)
        is_back = is_active and self.marks.tone == "backward"
        tip, length = path.pointAtPercent(0 if is_back else 1), theme.px(7) * (1 if is_back else -1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawPolygon([tip, tip + QPointF(length, length / 2), tip + QPointF(length, -length / 2)])

    def _draw_node(self, painter: QPainter, number: int, box: QRectF) -> None:
        assert self.drawing is not None
        assert self.places is not None
        theme, px, marks, node = self.theme, self.theme.px, self.marks, self.drawing.graph.nodes[number]
        is_current, is_known = number == marks.current, number in marks.values
        radius = px(7 if node.operands else 16)
        if is_current:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color(marks.tone, 0.2))
            painter.drawRoundedRect(
                box.adjusted(-px(4), -px(4), px(4), px(4)), radius + px(3), radius + px(3)
            )
        edge = marks.tone if is_current else "muted" if is_known else "faint"
        pen = QPen(theme.color(edge), theme.scale * (2 if is_current else 1.1))
        pen.setStyle(Qt.PenStyle.DashLine if self._is_skipped(number) else Qt.PenStyle.SolidLine)
        painter.setPen(pen)
        painter.setBrush(theme.color("selected" if node.operation == VARIABLE else "card"))
        painter.drawRoundedRect(box, radius, radius)
        painter.setFont(theme.font(TITLE_SIZE))
        painter.setPen(theme.color("ink" if is_known else "muted"))
        painter.drawText(
            QRectF(box.left(), box.top() + px(3), box.width(), px(16)), _CENTERED, self.places.titles[number]
        )
        lower = QRectF(box.left(), box.top() + px(19), box.width(), px(17))
        if is_known:
            text, size = number_text(marks.values[number], self._digits), float(VALUE_SIZE)
            width = QFontMetricsF(theme.font(size, bold=True)).horizontalAdvance(text)
            painter.setFont(theme.font(size * min(1, (box.width() - px(8)) / width), bold=True))
            painter.setPen(theme.color("forward"))
            painter.drawText(lower, _CENTERED, text)
        elif self._is_skipped(number):
            painter.setFont(theme.font(SMALL_SIZE))
            painter.drawText(lower, _CENTERED, tr("not run"))
        if number in marks.derivatives:
            center = QPointF(box.center().x(), box.bottom() + px(PILL_HEIGHT / 2 - 4))
            tint = "backward_tint" if marks.tone == "backward" else "grid"
            ink, fill = ("card", marks.tone) if is_current else (marks.tone, tint)
            self._draw_pill(painter, center, marks.derivatives[number], ink, fill, marks.tone)

    def _draw_pill(
        self, painter: QPainter, center: QPointF, value: float, ink: str, fill: str, edge: str
    ) -> None:
        theme, text = self.theme, number_text(value, self._digits)
        font = theme.font(SMALL_SIZE, bold=fill != "card")
        width = max(QFontMetricsF(font).horizontalAdvance(text) + theme.px(9), theme.px(20))
        pill = QRectF(0, 0, width, theme.px(PILL_HEIGHT))
        pill.moveCenter(center)
        painter.setPen(QPen(theme.color(edge, 0.5), theme.scale))
        painter.setBrush(theme.color(fill))
        painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2)
        painter.setFont(font)
        painter.setPen(theme.color(ink))
        painter.drawText(pill, _CENTERED, text)

    def _node_at(self, point: QPointF) -> int | None:
        boxes = self.places.boxes if self.places and not self.message else {}
        return next((number for number in boxes if self.box_of(number).contains(point)), None)

    def derivative_name(self, number: int) -> str:
        raise NotImplementedError

    def read_out(self, number: int) -> str:
        assert self.places is not None
        title, marks = self.places.titles[number], self.marks
        if number not in marks.values:
            return title
        words = f"{title} = {short(marks.values[number], 10)}"
        if number in marks.derivatives:
            words += f" · {self.derivative_name(number)} = {short(marks.derivatives[number], 10)}"
        return words

    def words_at(self, place: QPointF) -> str:
        return "" if (number := self._node_at(place)) is None else self.read_out(number)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_pointer(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (number := self._node_at(event.position())) is not None:
            self.node_clicked.emit(number)

    def numbers(self) -> Columns:
        assert self.drawing is not None
        assert self.places is not None
        titles, values = self.places.titles, self.drawing.values
        return [("node", list(titles.values())), ("value", [values.get(n, math.nan) for n in titles])]
