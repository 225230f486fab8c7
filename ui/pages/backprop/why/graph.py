"""The network with the error as its last node. A nudge travels forward in it, and the deltas come back."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPainterPath, QPen

from playground.files.spreadsheet import Columns
from playground.messages import mark
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT, Link, Unit
from playground.topics.backprop.paths import Path
from playground.topics.backprop.stops import Phase, Stop, link_stop, unit_stop

from ....base.text import tr
from ....base.theme import Theme
from ....figures import names
from ....figures.network.additions import Darkness
from ....figures.network.arrangement import Arrangement
from ....figures.network.canvas import GraphCanvas
from ....figures.network.geometry import Geometry, Spacing
from ....figures.network.links import draw_links, draw_pill, draw_tie_marks, link_width, pill_box
from ....figures.network.maps import draw_kernels, draw_maps, draw_wires
from ....figures.notation import Notation, number_text
from ....figures.points import describe_targets
from ....panels.own_figures import network_in
from ....runtime.frame import Frame
from ....widgets.key_pointer import KeepsArrows
from ....widgets.pictures import draw_frame
from ..example_card import example_words
from .labels import Labels
from .marks import Marks, Tag, units_on
from .stages import Screen, obstacle_in
from .wave import Wave

# With less height for each unit than the first, units are capsules. With less than the second, a unit's tag
# stands beside it and not below.
_PITCH_FOR_CIRCLES, _PITCH_FOR_TAGS_BELOW = 66, 44
_MOST_WITH_TAGS_BELOW = 2
_IMAGE_SIDE = 84
_MOST_PULSES = 160
_CAPTIONS = {
    "nudge": mark("▲ and ▼ show what changed."),
    "path": mark("Each × is a slope on the path."),
    "sum": mark("▲ and ▼ show what changed."),
    "fold": mark("The deltas are found from right to left."),
    "count": mark("The deltas are found from right to left."),
    "output": mark("Backprop starts at the outputs."),
}


class WhyGraph(GraphCanvas):
    name = "nudge"
    # The stop of the weight, or of the unit, that was clicked.
    stop_chosen = Signal(object)
    marks: Marks

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.shown = Screen("nudge", None)
        # The path that is pointed at in the table.
        self.spotlight: Path | None = None
        # Where each link's label and each unit's tag were last drawn.
        self._label_boxes: dict[Unit | Link, QRectF] = {}
        self.wave = Wave(self)
        self.wave.valueChanged.connect(lambda _: self.update())
        self.wave.finished.connect(self.update)
        self.add_key_pointer()
        KeepsArrows(self.key_pointer)

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        earlier, self.shown, self.trace, options = self.shown, frame.reading, frame.walk.trace, frame.options
        if earlier.why and earlier.why.trace.network.layout is not self.trace.network.layout:
            self.spotlight = None
        stage = self.shown.stage
        self.message = obstacle_in(frame)
        self._notation = Notation(frame.project, options.letters, options.digits, {})
        metrics = QFontMetricsF(self.theme.font(13.5, bold=True))
        self._unit_width = metrics.horizontalAdvance("−0." + "0" * options.digits) + self.theme.px(14)
        self._mark()
        self.show_network(network_in(frame))
        targets = describe_targets(frame.project, self.trace.raw_targets, options.letters)
        self.subtitle = f"{example_words(frame.project.dataset, frame.walk.row)} · {targets}"
        self.caption, offer = tr(_CAPTIONS[stage]), tr("Click a link, or a unit for its bias.")
        if stage == "output":
            offer = tr("Click one to see its δ.") if self.architecture.outputs > 1 else ""
        self.hint = f"{self.caption} {offer}".strip()
        self.wave.follow(earlier, self.shown)

    def _mark(self) -> None:
        if why := self.shown.why:
            self.marks = Marks(self.shown.stage, why, self.spotlight, self._notation.digits)

    def light(self, path: Path | None) -> None:
        if path != self.spotlight and self.has_content:
            self.spotlight = path
            self._mark()
            self.show_network(self.picture)  # In a wide layer, other units may have to come into view.

    def hideEvent(self, event: QEvent) -> None:
        self.wave.stop()

    def numbers(self) -> Columns:
        nudge, sizes = self.marks.why.nudge, self.architecture.sizes
        units = [(layer, number) for layer, size in enumerate(sizes) for number in range(size)]
        named = (names.unit_name(self.project, unit, self._notation.book) for unit in units)
        return [
            ("unit", [*named, "error"]),
            ("value", [*map(self.trace.activity, units), self.trace.error]),
            ("change", [*(nudge.changes[layer][number] for layer, number in units), nudge.error_change]),
        ]

    # Room

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        px = self.theme.px
        if pitch < px(_PITCH_FOR_CIRCLES):
            return QSizeF(self._unit_width + px(4), min(px(23), pitch - 2))
        height = min(pitch - px(24), px(66))
        return QSizeF(max(self._unit_width, height), height)

    @property
    def _error_width(self) -> float:
        return max(self._unit_width, self.theme.px(66))

    def _gap_after(self, units: int) -> float:
        """In a layer of many units, each one's tag is beside it."""
        return self._unit_width + self.theme.px(18) if units > _MOST_WITH_TAGS_BELOW else self.theme.px(50)

    @property
    def _way_to_error(self) -> float:
        return self._error_width + self._gap_after(self.architecture.outputs) + self.theme.px(22)

    def arrange(self) -> Arrangement:
        px, has_image = self.theme.px, self.project.dataset.image is not None
        left = px(_IMAGE_SIDE / 2 + 6) if has_image else self._error_width / 2 + px(8)
        return Arrangement(
            self.project.network,
            self.theme,
            self._unit_width + self._gap_after(max(self.architecture.sizes[1:])),
            (left, self._way_to_error + self._error_width / 2 + px(14)),
            map_column_width=px(100),
            spacing=Spacing(21, 60) if has_image else Spacing(25, 130),
            map_spacing=Spacing(26, 110),
            image_side=_IMAGE_SIDE,
            map_side=54,
        )

    def focus(self, layer: int) -> int:
        return self.marks.focus(layer) if self.shown.why else 0

    def darkness(self) -> Darkness:
        masks = self.trace.network.mode.masks if self.has_content else {}
        return {layer: 1 - mask[:, self.trace.column] for layer, mask in masks.items()}

    def lit_residuals(self) -> Mapping[int, str]:
        return dict.fromkeys(self.marks.lit_residuals(), "last_layer") if self.has_content else {}

    def _error_box(self, geometry: Geometry) -> QRectF:
        last = geometry.columns[-1]
        box = QRectF(0, 0, self._error_width, min(self.theme.px(66), 0.42 * self.height()))
        box.moveCenter(QPointF(last.x + self._way_to_error, float(np.mean(list(last.heights.values())))))
        return box

    def _line_to_error(self, geometry: Geometry, output: int) -> QPainterPath:
        start, end = geometry.boxes[self.architecture.depth, output], self._error_box(geometry)
        line, middle = QPainterPath(), (start.right() + end.left()) / 2
        line.moveTo(start.right(), start.center().y())
        line.cubicTo(middle, start.center().y(), middle, end.center().y(), end.left(), end.center().y())
        return line

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """It goes around a link's label or a unit's tag too, so that the glow crosses out no number."""
        outline, place, gap = super().outline_of(part, numbers), [*map(int, numbers)], self.theme.px(5)
        if outline.isEmpty() or part == "layer":
            return outline
        if not (label := self._label_boxes.get(Link(*place) if part == "link" else (place[0], place[1]))):
            return outline
        around, box = QPainterPath(), label.adjusted(-gap, -gap, gap, gap)
        around.addRoundedRect(box if part == "link" else box | outline.boundingRect(), 2 * gap, 2 * gap)
        return outline.united(around) if part == "link" else around

    # Pointing and clicking

    def describe(self, thing: Unit | Link) -> str:
        if isinstance(thing, Link) or not self.has_content:
            return super().describe(thing)
        value = tr("activity {value}", value=number_text(self.trace.activity(thing), self._notation.digits))
        parts = (names.unit_name(self.project, thing, self._notation.book), value, self.marks.tag(thing).text)
        return " · ".join(filter(None, parts))

    def _stop_of(self, unit: Unit) -> Stop:
        """A unit stands for its bias. More clicks go through its other biases, γ, β and learned parameter."""
        network, pieces = self.project.network, range(self.architecture.layer(unit[0]).pieces)
        own = [Link(*unit, source, 0, piece) for source in (BIAS, SCALE, SHIFT) for piece in pieces]
        own.append(Link(*unit, ACTIVATION_PARAMETER))
        stops = [link_stop(network, Phase.GRADIENT, link) for link in own if self.architecture.has(link)]
        if not stops:
            return unit_stop(network, Phase.GRADIENT, unit)
        now = next((place for place, stop in enumerate(stops) if stop.link == self.marks.why.link), -1)
        return stops[(now + 1) % len(stops)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        thing = self.thing_at(event.position()) if self.has_content else None
        if isinstance(thing, Link):
            self.stop_chosen.emit(link_stop(self.project.network, Phase.GRADIENT, thing))
        elif thing and thing[0] and self.architecture.layer(thing[0]).has_weights:
            self.stop_chosen.emit(self._stop_of(thing))

    # Drawing

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        if not self.has_content:
            return
        self._label_boxes.clear()
        marks, lit = self.marks, self.marks.lit_links(geometry.links)
        outputs = filter(marks.reaches_error, geometry.columns[-1].heights)
        last_lines = [self._line_to_error(geometry, output) for output in outputs]
        self._draw_links(painter, geometry, lit, last_lines)
        self._draw_pulses(painter, geometry, lit, last_lines)
        taken = [*self._draw_units(painter, geometry), *geometry.maps.values(), *geometry.kernels.values()]
        labels = Labels(painter, self.theme, geometry, taken)
        if marks.picked:
            labels.on_weight(marks.labeled_weight, marks.weight_labels())
        for link, text in marks.link_labels(lit).items():
            self._label_boxes[link] = labels.on_line(geometry.path(geometry.number_of[link]), text)
        if marks.last_label and last_lines:
            labels.on_line(last_lines[0], marks.last_label)

    def _draw_links(
        self, painter: QPainter, geometry: Geometry, lit: list[Link], last_lines: list[QPainterPath]
    ) -> None:
        theme, weights = self.theme, self.link_weights(geometry)
        numbers = [geometry.number_of[link] for link in lit]
        self.draw_all_links(painter, geometry, weights, 0.16)
        for output in geometry.columns[-1].heights:
            painter.strokePath(
                self._line_to_error(geometry, output), QPen(theme.color("border"), 1.2 * theme.scale)
            )
        if self.project.dataset.image:
            self._draw_maps(painter, geometry)
        for line in (*map(geometry.path, numbers), *last_lines) if self.marks.path else ():
            painter.strokePath(line, QPen(theme.color("last_layer", 0.45), theme.px(9)))
        draw_links(painter, theme, geometry, weights, numbers, 1.0)
        for line in last_lines:
            painter.strokePath(line, QPen(theme.color("ink"), 1.8 * theme.scale))
        for link in self.marks.picked:
            if (number := geometry.number_of.get(link)) is not None:
                width = link_width(theme, float(weights[number])) + theme.px(1.5)
                painter.strokePath(geometry.path(number), QPen(theme.color("ink"), width))
            elif cell := geometry.weight_rect(link):
                draw_frame(painter, theme, cell)
        draw_tie_marks(painter, theme, geometry)

    def _draw_maps(self, painter: QPainter, geometry: Geometry) -> None:
        theme, shapes, shades = self.theme, self.architecture.shapes, [self.picture.scene.unit_maps[0]]
        for layer in (layer for layer, shape in enumerate(shapes) if layer and shape):
            values = self.marks.on_map(layer)
            shades.append(self.wave.opacity(layer) * values / (np.abs(values).max() or 1.0))
        draw_wires(painter, theme, geometry, 0.6)
        draw_maps(painter, theme, geometry, shades)
        draw_kernels(painter, theme, geometry, self.slots())
        # A link from a map has no line of its own, so the lit path joins the cells.
        painter.setPen(QPen(theme.color("last_layer"), theme.px(2.5)))
        for start, end in pairwise(units_on(self.marks.path) if self.marks.path else ()):
            if shapes[start[0]] and (one := geometry.rect(start)) and (other := geometry.rect(end)):
                painter.drawLine(one.center(), other.center())

    def _draw_pulses(
        self, painter: QPainter, geometry: Geometry, lit: list[Link], last_lines: list[QPainterPath]
    ) -> None:
        if (front := self.wave.front) is None:
            return
        depth, radius = self.architecture.depth, self.theme.px(4.5)
        crossed = [link for link in lit if link.source < front < link.layer][:_MOST_PULSES]
        ways = [(geometry.path(geometry.number_of[link]), link.source, link.layer) for link in crossed]
        painter.setPen(QPen(self.theme.color("card"), self.theme.scale))
        painter.setBrush(self.theme.color("forward" if self.marks.is_forward else "backward"))
        for line, start, end in ways + [(line, depth, depth + 1) for line in last_lines if front > depth]:
            painter.drawEllipse(line.pointAtPercent((front - start) / (end - start)), radius, radius)

    def _draw_units(self, painter: QPainter, geometry: Geometry) -> list[QRectF]:
        """Returns the areas that the labels of the links must avoid."""
        marks, px, error = self.marks, self.theme.px, self._error_box(geometry)
        self.write(painter, QRectF(error.left() - 10, 0, error.width() + 20, px(22)), tr("Error"), 12)
        self._draw_node(painter, error, self._notation.letters["error"], self.trace.error, is_lit=True)
        tags = [self._draw_tag(painter, error, self.architecture.depth + 1, marks.error_tag, is_below=True)]
        for unit, box in geometry.boxes.items():
            is_lit = marks.is_lit(unit) or unit == self.pointed
            self._draw_node(painter, box, self._notation.short_name(unit), self.trace.activity(unit), is_lit)
            is_below = geometry.columns[unit[0]].pitch >= px(_PITCH_FOR_TAGS_BELOW)
            tags.append(self._draw_tag(painter, box, unit[0], marks.tag(unit), is_below))
            self._label_boxes[unit] = tags[-1]
        return [error, *geometry.boxes.values(), *tags]

    def _draw_node(self, painter: QPainter, box: QRectF, name: str, value: float, is_lit: bool) -> None:
        theme, digits, place = self.theme, self._notation.digits, box.adjusted(-20, 0, 20, 0)
        painter.setPen(QPen(theme.color("ink" if is_lit else "faint"), 1.5 * theme.scale))
        painter.setBrush(theme.color("card"))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        if box.height() > theme.px(36):
            self.write(painter, box.translated(0, -0.23 * box.height()), name)
            place.translate(0, 0.1 * box.height())
        text = number_text(value, digits)
        size = min(13.5, 13.5 * (digits + 3.4) / len(text))
        self.write(painter, place, text, size, "forward" if is_lit else "muted", bold=True)

    def _draw_tag(self, painter: QPainter, box: QRectF, layer: int, tag: Tag, is_below: bool) -> QRectF:
        if not tag.text:
            return QRectF()
        px = self.theme.px
        pill = pill_box(self.theme, QPointF(box.center().x(), box.bottom() + px(10)), tag.text, bold=True)
        pill.adjust(px(2), px(1), -px(2), -px(1))
        if not is_below:
            pill.moveCenter(QPointF(box.right() + pill.width() / 2 + px(2), box.center().y()))
        painter.setOpacity(self.wave.opacity(layer))
        draw_pill(painter, self.theme, pill, tag.text, tag.ink, tag.fill, tag.fill, bold=True)
        painter.setOpacity(1.0)
        return pill
