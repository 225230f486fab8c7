"""The network with each unit drawn as the function that it computes, or on images as its activity."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.network.families import Recurrent
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link, Unit

from ...base.text import fixed, short, tr
from ...widgets.colors import UNIT_STRENGTH, signed_pixels, tinted_pixels, to_image
from ...widgets.legend import Key
from .. import names
from .arrangement import Arrangement
from .canvas import GraphCanvas, NetworkPicture
from .close_up import draw_card, draw_kernel_card
from .geometry import Geometry
from .image_network import describe_activity, draw_activity, draw_images
from .links import draw_links, draw_tie_marks
from .picking import WeightPicker

_LARGEST_UNIT = 62
_LABEL_HEIGHT = 16
# With less height than this for each unit, what is written under the units has no room.
_PITCH_FOR_LABELS = 42
_LARGEST_ACTIVITY = 36
_NARROWEST_LABEL = 54
# Narrow enough to show twelve steps at once.
_FAMILY_COLUMN_WIDTH = 34


def _label_number(value: float) -> str:
    """A large one goes without decimals: cut in the middle, 117.04 would read as 7.04."""
    return fixed(round(value, 2), 2) if abs(value) < 100 else short(value)


class FunctionGraph(GraphCanvas):
    name = "network"
    label_prefix = ""
    # In a narrow card the layers stand closer, and an input image is smaller.
    is_narrow = False
    picker: WeightPicker | None = None

    def show_network(self, picture: NetworkPicture) -> None:
        super().show_network(picture)
        self.subtitle = names.shape_summary(self.project)
        self.caption = tr("Each square shows its unit’s function; a wider link is a larger weight.")
        keys = self.outer_keys = [
            Key(tr("positive"), "scale", low_text=tr("negative"), strength=UNIT_STRENGTH)
        ]
        if self._is_on_images:
            self.caption = tr(
                "Maps show the activities for one image; the small squares before them are weights."
            )
            keys += self._edge_keys()
        elif len(self.project.dataset.input_names) > 2:
            keys.append(
                Key(tr("inputs: their distributions; other squares: a slice through two inputs"), "text")
            )
        if self.project.network.architecture.frozen:
            words = tr("frozen (≡ bias, slashed cell)") if self._is_on_images else tr("frozen (≡ for a bias)")
            keys.append(Key(words, "dashed", self.theme.hex("muted")))
        if self.project.network.architecture.tied and not self.family:
            keys.append(Key(tr("same letter: one shared weight"), "text"))

    def _edge_keys(self) -> list[Key]:
        architecture = self.project.network.architecture
        return [
            Key(tr("layer {number}’s windows stop short of the edge", number=layer), "text")
            for layer in range(1, architecture.depth)
            if (windows := architecture.windows(layer)) and windows.stops_short
        ]

    @property
    def _is_on_images(self) -> bool:
        return self.project.dataset.image is not None

    @property
    def _is_mixture(self) -> bool:
        return self.project.objective.head.is_density

    def numbers(self) -> Columns:
        layout = self.project.network.layout
        return [
            ("link", [names.link_name(self.project, link) for link in layout.links]),
            ("weight", self.slots()[layout.present]),
        ]

    def focus(self, layer: int) -> int:
        """For an image, the largest output."""
        is_output = self._is_on_images and layer == self.project.network.architecture.depth
        return int(self.picture.scene.outputs.argmax()) if is_output and not self._is_mixture else 0

    def _has_labels(self, pitch: float) -> bool:
        return pitch >= self.theme.px(_PITCH_FOR_LABELS)

    def _label_lines(self, layer: int) -> int:
        architecture = self.project.network.architecture
        if layer == architecture.depth:
            return 1 + (architecture.outputs > 1 and not self._is_mixture)
        return 1 + (layer > 0 and architecture.layer(layer).learns_parameter)

    def _has_long_input_names(self) -> bool:
        return self.widest(self.project.dataset.feature_names) > self.theme.px(26)

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        if self._is_on_images:
            is_labeled = layer < self.project.network.architecture.depth and self._has_labels(pitch)
            room = pitch - self.theme.px(4 + is_labeled * self._label_lines(layer) * _LABEL_HEIGHT)
            return QSizeF(
                self.theme.px(_LARGEST_ACTIVITY), min(round(room), self.theme.px(_LARGEST_ACTIVITY))
            )
        below = self._label_lines(layer) * _LABEL_HEIGHT + 5 if layer and self._has_labels(pitch) else 5
        side = min(pitch - self.theme.px(below + 0.1 * pitch), self.theme.px(_LARGEST_UNIT))
        if layer == 0 and self._has_long_input_names():
            side = min(side, self.theme.px(36))
        side = max(round(side), self.theme.px(16))
        return QSizeF(side, side)

    @property
    def _image_side(self) -> int:
        return 50 if self.is_narrow else 80

    def arrange(self) -> Arrangement:
        on_images, usual = (78, 70) if self.is_narrow else (112, 88)
        width = self.theme.px(
            _FAMILY_COLUMN_WIDTH if self.family else on_images if self._is_on_images else usual
        )
        return Arrangement(
            self.project.network, self.theme, width, self._side_margins(), image_side=self._image_side
        )

    def _side_margins(self) -> tuple[float, float]:
        if self._is_on_images:
            beside = max(self.widest(names.output_unit_names(self.project)), self.theme.px(66))
            return self.theme.px(self._image_side / 2 + 4), self.theme.px(_LARGEST_ACTIVITY / 2 + 6) + beside
        if isinstance(self.family, Recurrent):
            return self.theme.px(_LARGEST_UNIT / 2), self.theme.px(_LARGEST_UNIT / 2 + 4)
        half_unit = 18 if self._has_long_input_names() else _LARGEST_UNIT / 2
        left = self.widest(self.project.dataset.feature_names) + self.theme.px(half_unit + 6)
        return left, self.theme.px(70 if self._is_mixture else 56)

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        weights, pointed = self.link_weights(geometry), self.pointed
        lit = [] if pointed is None else self._lit_links(geometry, pointed)
        self.draw_all_links(painter, geometry, weights, 0.2 if lit else 0.72)
        draw_links(painter, self.theme, geometry, weights, (geometry.number_of[link] for link in lit), 1.0)
        self._draw_units(painter, geometry)
        if self.picker:
            self.picker.draw(painter)

    def _draw_units(self, painter: QPainter, geometry: Geometry) -> None:
        """And all else that lies over the links."""
        draw_tie_marks(painter, self.theme, geometry)
        pointed, slots = self.pointed, self.slots()
        if self._is_on_images:
            draw_images(painter, self, slots)
        for unit, box in geometry.boxes.items():
            if self._is_on_images:
                draw_activity(painter, self, box, unit)
            else:
                self._draw_function(painter, box, unit, unit == pointed)
        for unit in geometry.items:
            self._draw_labels(painter, unit, slots)

    def draw_pointed(self, painter: QPainter, geometry: Geometry) -> None:
        super().draw_pointed(painter, geometry)
        if isinstance(self.pointed, Link):
            draw_kernel_card(painter, self, self.pointed, self.slots())
        elif self.pointed in geometry.boxes and not self._is_on_images:
            self.draw_enlarged(painter, self.pointed)

    def describe(self, thing: Unit | Link) -> str:
        if isinstance(thing, Link) or not self._is_on_images:
            return super().describe(thing)
        return describe_activity(self, thing, self.picture.digits)

    def _lit_links(self, geometry: Geometry, pointed: Unit | Link) -> list[Link]:
        if isinstance(pointed, Link):
            return [
                link
                for link in geometry.network.architecture.tied_with(pointed)
                if link in geometry.number_of
            ]
        return geometry.touching(pointed)

    def _shows_distribution(self, unit: Unit) -> bool:
        return unit[0] == 0 and bool(self.picture.scene.distributions)

    def _draw_distribution(self, painter: QPainter, box: QRectF, heights: Array) -> None:
        painter.fillRect(box, self.theme.color("card"))
        margin = 0.09 * box.width()
        room = box.adjusted(margin, 1.5 * margin, -margin, -margin)
        pitch = room.width() / len(heights)
        gap = 0.2 * pitch if pitch > 4 else 0.0
        for number, share in enumerate(heights.tolist()):
            height = max(share * room.height(), 1.0) if share else 0.0  # A rare value must not vanish.
            bar = QRectF(room.left() + number * pitch + gap / 2, room.bottom() - height, pitch - gap, height)
            painter.fillRect(bar, self.theme.color("muted"))

    def _draw_function(self, painter: QPainter, box: QRectF, unit: Unit, is_lit: bool = False) -> None:
        theme, values = self.theme, self.picture.scene.unit_maps[unit[0]][unit[1]]
        is_class = (
            self.project.dataset.task == "multiclass" and unit[0] == self.project.network.architecture.depth
        )
        if self._shows_distribution(unit):
            self._draw_distribution(painter, box, self.picture.scene.distributions[unit[1]])
        elif values.ndim == 2 and is_class:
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
        architecture, box, px = places.network.architecture, places.items[unit], self.theme.px
        is_beside = self._is_on_images and (layer == architecture.depth or unit not in places.boxes)
        if layer == 0 or not (is_beside or self._has_labels(places.columns[layer].pitch)):
            return []
        settings = architecture.layer(layer)
        lines = (
            [[Link(layer, number, BIAS, 0, piece) for piece in range(settings.pieces)]]
            if settings.bias
            else []
        )
        if settings.learns_parameter:
            lines.append([Link(layer, number, ACTIVATION_PARAMETER)])
        width: float = px(100 if settings.pieces > 1 else 72)
        height = px(_LABEL_HEIGHT)
        left, top = box.center().x() - width / 2, box.bottom() + 2
        if is_beside and layer == architecture.depth:
            left, top, height = box.right() + px(5), box.center().y(), px(13)
        elif is_beside:
            left, top = box.right() + px(3), box.center().y() - height
            width = min(width, places.left_edge(layer + 1) - left)
            if width < px(_NARROWEST_LABEL):
                return []
        elif self._is_on_images:
            left = box.left() - px(4)  # Clear of its kernels.
        return [(QRectF(left, top + height * line, width, height), links) for line, links in enumerate(lines)]

    def thing_at(self, point: QPointF) -> Unit | Link | None:
        for unit in self.places.items:
            for place, links in self.labels(unit):
                if place.contains(point):
                    return links[
                        min(int((point.x() - place.left()) / place.width() * len(links)), len(links) - 1)
                    ]
        return super().thing_at(point)

    def _draw_labels(self, painter: QPainter, unit: Unit, slots: Array) -> None:
        box, px, network = self.places.items[unit], self.theme.px, self.project.network
        align = Qt.AlignmentFlag.AlignLeft if self._is_on_images else Qt.AlignmentFlag.AlignHCenter
        if unit[0] == 0 and self.arrangement.is_in_time:
            below = QRectF(box.center().x() - px(36), box.bottom() + 2, px(72), px(_LABEL_HEIGHT))
            self.write(painter, below, self.project.dataset.feature_names[unit[1]], 13, "ink")
        elif unit[0] == 0 and not self._is_on_images:
            name, is_long = self.project.dataset.feature_names[unit[1]], self._has_long_input_names()
            place = QRectF(0, box.top(), box.left() - px(5), box.height())
            self.write(
                painter, place, name, 11.5 if is_long else 13, "ink", align=Qt.AlignmentFlag.AlignRight
            )
        for place, links in self.labels(unit):
            letter = "b" if links[0].source == BIAS else names.parameter_letter(self.project, unit[0])
            values = ", ".join(_label_number(float(slots[network.layout.slot(link)])) for link in links)
            is_frozen = network.layout.weight_number(links[0]) is None
            ink = "ink" if self.pointed in links else "muted"
            text = f"{self.label_prefix}{letter} {'≡' if is_frozen else '='} {values}"
            self.write(painter, place, text, 10 if self._is_on_images else 11, ink, align=align)
        if unit[0] == network.architecture.depth:
            self._name_output(painter, box, names.output_unit_names(self.project)[unit[1]])

    def _name_output(self, painter: QPainter, box: QRectF, name: str) -> None:
        px, left = self.theme.px, Qt.AlignmentFlag.AlignLeft
        beside = QRectF(
            box.right() + px(5), box.center().y() - px(7), self.width() - box.right() - px(5), px(14)
        )
        if self._is_on_images:
            self.write(painter, beside.translated(0, -px(6)), name, 12, "ink", True, left)
        elif self._is_mixture:
            self.write(painter, beside, name, 13, "ink", align=left)
        elif self.project.network.architecture.outputs > 1 and self._has_labels(
            self.places.columns[-1].pitch
        ):
            place = QRectF(
                box.center().x() - px(54), box.top() - px(_LABEL_HEIGHT + 1), px(108), px(_LABEL_HEIGHT)
            )
            self.write(painter, place, name, 11.5, "ink")

    def draw_enlarged(self, painter: QPainter, unit: Unit) -> None:
        axes = " × ".join(self.project.dataset.input_names[index] for index in self.picture.scene.inputs)
        center, size = self.places.boxes[unit].center(), QSizeF(1, 1) * self.theme.px(150)
        title = (
            tr("training examples, low to high")
            if self._shows_distribution(unit)
            else tr("over {axes}", axes=axes)
        )
        self._draw_function(painter, draw_card(painter, self, center, size, title), unit)
