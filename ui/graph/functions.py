"""The network with each unit drawn as the function that it computes."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Link, Unit

from .. import names
from ..frame import Frame
from ..text import fixed, tr
from ..widgets.colors import UNIT_STRENGTH, signed_pixels, tinted_pixels, to_image
from ..widgets.legend import Key
from .canvas import GraphCanvas
from .geometry import Geometry
from .links import draw_links, draw_tie_marks

_LARGEST_UNIT = 62
_LABEL_HEIGHT = 16
# With less height than this for each unit, what is written under the units has no room.
_PITCH_FOR_LABELS = 42


class FunctionGraph(GraphCanvas):
    name = "network"
    label_prefix = ""

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self.subtitle = names.shape_summary(frame.project)
        self.caption = tr("Each square shows its unit’s function; a wider link is a larger weight.")
        keys = self.outer_keys = [
            Key(tr("positive"), "scale", low_text=tr("negative"), strength=UNIT_STRENGTH)
        ]
        if len(frame.project.dataset.input_names) > 2:
            keys.append(Key(tr("the squares show a slice through two inputs"), "text"))
        if frame.project.network.architecture.frozen:
            keys.append(Key(tr("frozen (≡ for a bias)"), "dashed", self.theme.hex("muted")))
        if frame.project.network.architecture.tied:
            keys.append(Key(tr("same letter: one shared weight"), "text"))

    def numbers(self) -> Columns:
        layout = self.project.network.layout
        return [
            ("link", [names.link_name(self.project, link) for link in layout.links]),
            ("weight", self.slots()[layout.present]),
        ]

    def _has_labels(self, pitch: float) -> bool:
        return pitch >= self.theme.px(_PITCH_FOR_LABELS)

    def _label_lines(self, layer: int) -> int:
        architecture = self.project.network.architecture
        if layer == architecture.depth:
            return 1 + (architecture.outputs > 1)
        return 1 + (layer > 0 and architecture.layer(layer).learns_parameter)

    def _has_long_input_names(self) -> bool:
        return self.widest(self.project.dataset.feature_names) > self.theme.px(26)

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        below = self._label_lines(layer) * _LABEL_HEIGHT + 5 if layer and self._has_labels(pitch) else 5
        side = min(pitch - self.theme.px(below + 0.1 * pitch), self.theme.px(_LARGEST_UNIT))
        if layer == 0 and self._has_long_input_names():
            side = min(side, self.theme.px(36))
        side = max(round(side), self.theme.px(16))
        return QSizeF(side, side)

    def column_width(self) -> float:
        return self.theme.px(88)

    def side_margins(self) -> tuple[float, float]:
        half_unit = 18 if self._has_long_input_names() else _LARGEST_UNIT / 2
        return self.widest(self.project.dataset.feature_names) + self.theme.px(half_unit + 6), self.theme.px(
            56
        )

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        assert self.frame is not None
        weights, pointed = self.link_weights(geometry), self.pointed
        lit = [] if pointed is None else self._lit_links(geometry, pointed)
        draw_links(painter, self.theme, geometry, weights, range(len(weights)), 0.2 if lit else 0.72)
        draw_links(painter, self.theme, geometry, weights, (geometry.number_of[link] for link in lit), 1.0)
        draw_tie_marks(painter, self.theme, geometry)
        slots = self.slots()
        for unit, box in geometry.boxes.items():
            self._draw_function(painter, box, unit, unit == pointed)
            self._draw_labels(painter, unit, slots)
        if isinstance(pointed, tuple) and pointed in geometry.boxes:
            self.draw_enlarged(painter, pointed)

    def _lit_links(self, geometry: Geometry, pointed: Unit | Link) -> list[Link]:
        if isinstance(pointed, Link):
            return [
                link
                for link in geometry.network.architecture.tied_with(pointed)
                if link in geometry.number_of
            ]
        return geometry.touching(pointed)

    def _draw_function(self, painter: QPainter, box: QRectF, unit: Unit, is_lit: bool = False) -> None:
        assert self.frame is not None
        theme, values = self.theme, self.frame.scene.unit_maps[unit[0]][unit[1]]
        is_class = (
            self.project.dataset.task == "multiclass" and unit[0] == self.project.network.architecture.depth
        )
        if values.ndim == 2 and is_class:
            pixels = tinted_pixels(
                theme.color("card"), theme.class_color(unit[1]), UNIT_STRENGTH * (values + 1) / 2
            )
            painter.drawImage(box.adjusted(0.5, 0.5, -0.5, -0.5), to_image(pixels))
        elif values.ndim == 2:
            painter.drawImage(
                box.adjusted(0.5, 0.5, -0.5, -0.5), to_image(signed_pixels(theme, values, UNIT_STRENGTH))
            )
        else:
            painter.fillRect(box, theme.color("card"))
            x = np.linspace(box.left(), box.right(), len(values))
            y = box.center().y() - values * box.height() * 0.42
            for token, side in (("positive", np.minimum), ("negative", np.maximum)):
                middle = box.center().y()
                area = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[middle, side(y, middle), middle])
                painter.fillPath(area, theme.color(token, 0.4))
            painter.strokePath(pg.arrayToQPath(x, y), QPen(theme.color("ink"), 1.0))
        painter.setPen(
            QPen(theme.color("ink" if is_lit or not theme.dark else "muted"), 2.2 if is_lit else 1.2)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 3, 3)

    def labels(self, unit: Unit) -> list[tuple[QRectF, list[Link]]]:
        """The lines of numbers under a unit: where each is, and the weights that it gives."""
        places, (layer, number) = self.places, unit
        if layer == 0 or not self._has_labels(places.columns[layer].pitch):
            return []
        settings, box = places.network.architecture.layer(layer), places.boxes[unit]
        lines = (
            [[Link(layer, number, BIAS, 0, piece) for piece in range(settings.pieces)]]
            if settings.bias
            else []
        )
        if settings.learns_parameter:
            lines.append([Link(layer, number, ACTIVATION_PARAMETER)])
        width, height = self.theme.px(100 if settings.pieces > 1 else 72), self.theme.px(_LABEL_HEIGHT)
        left, top = box.center().x() - width / 2, box.bottom() + 2
        return [(QRectF(left, top + height * line, width, height), links) for line, links in enumerate(lines)]

    def thing_at(self, point: QPointF) -> Unit | Link | None:
        for unit in self.places.boxes:
            for place, links in self.labels(unit):
                if place.contains(point):
                    return links[
                        min(int((point.x() - place.left()) / place.width() * len(links)), len(links) - 1)
                    ]
        return super().thing_at(point)

    def _draw_labels(self, painter: QPainter, unit: Unit, slots: Array) -> None:
        box, px, network = self.places.boxes[unit], self.theme.px, self.project.network
        if unit[0] == 0:
            name, is_long = self.project.dataset.feature_names[unit[1]], self._has_long_input_names()
            place = QRectF(0, box.top(), box.left() - px(5), box.height())
            self.write(
                painter, place, name, 11.5 if is_long else 13, "ink", align=Qt.AlignmentFlag.AlignRight
            )
        for place, links in self.labels(unit):
            letter = "b" if links[0].source == BIAS else names.parameter_letter(self.project, unit[0])
            values = ", ".join(fixed(round(slots[network.layout.slot(link)], 2), 2) for link in links)
            is_frozen = network.layout.weight_number(links[0]) is None
            ink = "ink" if self.pointed in links else "muted"
            self.write(
                painter, place, f"{self.label_prefix}{letter} {'≡' if is_frozen else '='} {values}", 11, ink
            )
        is_named_output = unit[0] == network.architecture.depth and network.architecture.outputs > 1
        if is_named_output and self._has_labels(self.places.columns[-1].pitch):
            place = QRectF(
                box.center().x() - px(54), box.top() - px(_LABEL_HEIGHT + 1), px(108), px(_LABEL_HEIGHT)
            )
            self.write(painter, place, self.project.dataset.output_names[unit[1]], 11.5, "ink")

    def draw_enlarged(self, painter: QPainter, unit: Unit) -> None:
        """In the corner farthest from the unit, where it hides few of the unit's links."""
        assert self.frame is not None
        px, visible = self.theme.px, QRectF(self.visibleRegion().boundingRect())
        center, side = self.places.boxes[unit].center(), px(150)
        card = QRectF(0, 0, side + px(16), side + px(34))
        card.moveLeft(
            visible.left() + 1 if center.x() > visible.center().x() else visible.right() - card.width() - 1
        )
        card.moveBottom(visible.bottom() - 1)
        painter.setPen(self.theme.color("border"))
        painter.setBrush(self.theme.color("card"))
        painter.drawRoundedRect(card, px(8), px(8))
        picture = QRectF(card.left() + px(8), card.top() + px(8), side, side)
        self._draw_function(painter, picture, unit)
        axes = " × ".join(self.project.dataset.input_names[index] for index in self.frame.scene.inputs)
        self.write(
            painter, QRectF(picture.left(), picture.bottom(), side, px(24)), tr("over {axes}", axes=axes), 11
        )
