"""The units of the small Boltzmann machine in a ring, with a link between every two of them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPainterPath, QPen

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.relatives.boltzmann import Machine
from playground.topics.relatives.gibbs import Sampling

from ....base.text import short, tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....widgets.legend import Key
from ..painted import Painted
from .analyses import SAMPLING, link_in, machine_in, own, stop_in
from .wording import link_name, unit_name

_RADIUS, _BESIDE = 17, 66
# A larger machine writes only the weights of the chosen link, and of the unit whose turn it is.
_MOST_WITH_NUMBERS = 4
_CENTER = Qt.AlignmentFlag.AlignCenter


def _written(weight: float) -> str:
    return short(round(weight, 2) + 0.0)


class MachineDrawing(Painted):
    name = "boltzmann-machine"
    link_clicked = Signal(object)
    edit_asked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.machine = Machine(np.zeros((2, 2)), np.zeros(2), 2)
        self._link = (0, 1)
        # While it samples: the state of the first chain, and the unit that was drawn last.
        self._state: Array | None = None
        self._turn: int | None = None

    def present(self, frame: Frame) -> None:
        theme, self.machine, self._link = self.theme, machine_in(frame), link_in(frame)
        sampling, self._state, self._turn = frame.found(SAMPLING.name, Sampling), None, None
        self.title = tr("The machine")
        self.caption = tr("A positive weight makes its two units tend to be on together.")
        self.hint = tr("Click a link or a unit to choose its weight or bias.")
        self.outer_keys = [
            Key(tr("positive"), "line", theme.hex("positive")),
            Key(tr("negative"), "dashed", theme.hex("negative")),
        ]
        if (
            own(frame.options).topic == "sampling"
            and sampling
            and sampling.machine.units == self.machine.units
        ):
            turn = sampling.turn(stop_in(frame, sampling))
            self._state, self._turn = turn.after, turn.unit
            self.outer_keys.append(Key(tr("on (1)"), "point", theme.hex("forward")))
        if self.machine.hidden:
            self.outer_keys.append(Key(tr("hidden unit"), "hollow", theme.hex("muted"), "s"))
        self.update()

    @property
    def _sized(self) -> Theme:
        """In a large card, the units and the numbers grow too."""
        room = min(self.width() / self.theme.px(380), self.height() / self.theme.px(280))
        return replace(self.theme, scale=self.theme.scale * min(max(room, 1), 1.7))

    def place_of(self, unit: int) -> QPointF:
        px, count = self._sized.px, self.machine.units
        angles = 2 * math.pi * (np.arange(count) - 0.5) / count
        across, up = np.sin(angles), np.cos(angles)
        height = max(self.height() - 2.0 * px(_RADIUS + 6), 1.0)
        width = min(max(self.width() - 2 * px(_RADIUS + _BESIDE + 5), 1), 2.4 * height)
        height = min(height, 1.2 * width)
        x = across[unit] / np.abs(across).max() * width / 2
        y = (up[unit] - (up.max() + up.min()) / 2) / max(np.ptp(up), 1) * height
        return QPointF(self.width() / 2 + x, self.height() / 2 - y)

    def _line(self, link: tuple[int, int]) -> QLineF:
        return QLineF(*map(self.place_of, link))

    def middle_of(self, link: tuple[int, int]) -> QPointF:
        """Where its number is written. Long links cross in their middles, so theirs stands aside."""
        return self._line(link).pointAt(0.3 if 2 * (link[1] - link[0]) == self.machine.units > 2 else 0.5)

    def draw(self, painter: QPainter) -> None:
        theme, machine = self._sized, self.machine
        links, largest = list(combinations(range(machine.units), 2)), max(np.abs(machine.weights).max(), 3)
        for link in links:
            weight = round(machine.weights[link], 2)
            width = (0.8 + 4 * abs(weight) / largest) * theme.scale
            if link == self._link:
                painter.setPen(QPen(theme.color("glow", 0.45), width + theme.px(7)))
                painter.drawLine(self._line(link))
            pen = QPen(
                theme.color("faint" if weight == 0 else "positive" if weight > 0 else "negative"), width
            )
            pen.setStyle(Qt.PenStyle.DashLine if weight < 0 else Qt.PenStyle.SolidLine)
            painter.setPen(pen)
            painter.drawLine(self._line(link))
        for link in links:
            if machine.units <= _MOST_WITH_NUMBERS or link == self._link or self._turn in link:
                self._write(painter, self.middle_of(link), _written(machine.weights[link]))
        for unit in range(machine.units):
            self._draw_unit(painter, unit)

    def _write(self, painter: QPainter, center: QPointF, text: str) -> None:
        font = self._sized.font(12)
        box = QRectF(
            0, 0, QFontMetricsF(font).horizontalAdvance(text) + self._sized.px(6), self._sized.px(16)
        )
        box.moveCenter(center)
        painter.fillRect(box, self._sized.color("card"))
        painter.setFont(font)
        painter.setPen(self._sized.color("ink"))
        painter.drawText(box, _CENTER, text)

    def _draw_unit(self, painter: QPainter, unit: int) -> None:
        theme, center, radius = self._sized, self.place_of(unit), self._sized.px(_RADIUS)
        box = QRectF(center.x() - radius, center.y() - radius, 2 * radius, 2 * radius)
        is_on = self._state is not None and bool(self._state[unit])
        corner = radius if unit < self.machine.visible else theme.px(3)
        if self._link == (unit, unit):
            painter.setPen(QPen(theme.color("glow", 0.6), theme.px(10)))
            painter.drawRoundedRect(box, corner, corner)
        has_turn = unit == self._turn
        painter.setPen(
            QPen(theme.color("ink" if has_turn else "muted"), (3.5 if has_turn else 1.3) * theme.scale)
        )
        painter.setBrush(theme.color("forward" if is_on else "card"))
        painter.drawRoundedRect(box, corner, corner)
        painter.setFont(theme.font(14, bold=True))
        painter.setPen(theme.color("card" if is_on else "ink"))
        painter.drawText(box, _CENTER, unit_name(unit))
        is_left = center.x() < self.width() / 2 - 1
        beside = QRectF(0, box.top(), theme.px(_BESIDE), box.height())
        beside.moveLeft(box.left() - theme.px(5) - beside.width() if is_left else box.right() + theme.px(5))
        side = Qt.AlignmentFlag.AlignRight if is_left else Qt.AlignmentFlag.AlignLeft
        lines = [] if self._state is None else [f"{unit_name(unit)} = {int(is_on)}"]
        painter.setFont(theme.font(11))
        painter.setPen(theme.color("muted"))
        words = "\n".join([*lines, f"b = {_written(self.machine.biases[unit])}"])
        painter.drawText(beside, side | Qt.AlignmentFlag.AlignVCenter, words)

    def link_at(self, place: QPointF) -> tuple[int, int] | None:
        def distance(link: tuple[int, int]) -> float:
            line = self._line(link)
            along = QPointF.dotProduct(place - line.p1(), line.p2() - line.p1()) / max(line.length() ** 2, 1)
            away = QLineF(place, line.pointAt(min(max(along, 0), 1))).length()
            return away - self._sized.px(_RADIUS) * (link[0] == link[1])

        nearest = min(combinations_with_replacement(range(self.machine.units), 2), key=distance)
        return nearest if distance(nearest) <= self._sized.px(9) else None

    def words_at(self, place: QPointF) -> str:
        link = self.link_at(place)
        return f"{link_name(link)} = {short(self.machine.parameters[link], 4)}" if link else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (link := self.link_at(event.position())):
            self.link_clicked.emit(link)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.link_at(event.position()):
            self.edit_asked.emit()

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """A "unit" by its number from 0."""
        outline, radius = QPainterPath(), self._sized.px(_RADIUS + 5)
        if part == "unit" and len(numbers) == 1 and 0 <= numbers[0] < self.machine.units:
            outline.addEllipse(self.place_of(int(numbers[0])), radius, radius)
        return outline

    def numbers(self) -> Columns:
        links = list(combinations_with_replacement(range(self.machine.units), 2))
        values = [self.machine.parameters[link] for link in links]
        return [("parameter", [link_name(link) for link in links]), ("value", values)]

    def paper_size(self) -> QSize:
        return QSize(480, 340)
