"""The network with each unit drawn as the function that it computes, or on images as its activity."""

from functools import reduce

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.network.families import Recurrent
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT, Link, Unit
from playground.topics.fit.scene import receptive_field

from ...base.text import fixed, short, tr
from ...widgets.colors import MAP_STRENGTH, UNIT_STRENGTH, Pixels, signed_pixels, tinted_pixels, to_image
from ...widgets.legend import LINE_STYLES, Key
from ...widgets.pictures import draw_frame, draw_picture
from .. import names
from ..unit_looks import unit_look
from .additions import addition_keys
from .arrangement import Arrangement
from .canvas import GraphCanvas, NetworkPicture
from .geometry import Geometry
from .kernels import cell_of, fitted, kernel_entry
from .links import draw_links, draw_tie_marks
from .maps import draw_field, draw_kernels, draw_maps, draw_wires
from .picking import WeightPicker

_LARGEST_UNIT = 62
_LABEL_HEIGHT = 16
# If a unit gets less height than this, there is no room for the labels under it.
_PITCH_FOR_LABELS, _PITCH_FOR_NORM = 42, 76
_LARGEST_ACTIVITY = 36
_NARROWEST_LABEL = 54
# Narrow enough to show twelve steps at once.
_FAMILY_COLUMN_WIDTH = 34
_LEAST_SIDE_FOR_NUMBER = 30
_CARD_SIDE = 150
_MOST_NUMBERS_ACROSS = 5
_LETTERS = {BIAS: "b", SCALE: "γ", SHIFT: "β"}

Labels = list[tuple[QRectF, list[Link]]]


def _label_number(value: float) -> str:
    """Large numbers lose their decimals. If it were cut off to fit, 117.04 could read as 7.04."""
    return fixed(round(value, 2), 2) if abs(value) < 100 else short(value)


class FunctionGraph(GraphCanvas):
    name = "network"
    label_prefix = ""
    has_round_units = False
    # In a narrow card the layers stand closer, and an input image is smaller.
    is_narrow = False
    picker: WeightPicker | None = None
    # The places of the labels, which are kept while training runs.
    _labeled: tuple[Geometry, dict[Unit, Labels]] | None = None

    def show_network(self, picture: NetworkPicture) -> None:
        super().show_network(picture)
        self._pixels: dict[int, Pixels] = {}
        self.subtitle = names.shape_summary(self.project)
        self.caption = tr("Each square shows its unit’s function; a wider link is a larger weight.")
        scale = Key(tr("positive"), "scale", low_text=tr("negative"), strength=UNIT_STRENGTH)
        keys = self.outer_keys = [scale]
        if self._is_on_images:
            self.caption = tr(
                "Maps show the activities for one image; the small squares before them are weights."
            )
            keys += self._edge_keys()
        elif len(self.project.dataset.input_names) > 2:
            words = tr("inputs: their distributions; other squares: a slice through two inputs")
            keys.append(Key(words, "text"))
        if self.architecture.frozen:
            words = tr("frozen (≡ bias, slashed cell)") if self._is_on_images else tr("frozen (≡ for a bias)")
            keys.append(Key(words, "dashed", self.theme.hex("muted")))
        if self.architecture.tied and not self.family:
            keys.append(Key(tr("same letter: one shared weight"), "text"))
        keys += addition_keys(self.theme, self.architecture)
        if picture.dropped:
            keys.append(Key(tr("dark: dropped for one example"), "text"))

    def _edge_keys(self) -> list[Key]:
        return [
            Key(tr("layer {number}’s windows stop short of the edge", number=layer), "text")
            for layer in range(1, self.architecture.depth)
            if (windows := self.architecture.windows(layer)) and windows.stops_short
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
        """For an image, the largest output must stay visible."""
        is_output = self._is_on_images and layer == self.architecture.depth
        return int(self.picture.scene.outputs.argmax()) if is_output and not self._is_mixture else 0

    def _has_labels(self, pitch: float) -> bool:
        return pitch >= self.theme.px(_PITCH_FOR_LABELS)

    def _has_norm_label(self, layer: int, pitch: float) -> bool:
        """γ and β are written under a unit only if that leaves its square large enough."""
        lacks_width = self._is_on_images or self.is_narrow or self.label_prefix
        if lacks_width or not 0 < layer < self.architecture.depth:
            return False
        settings = self.architecture.layer(layer)
        has_room = pitch >= self.theme.px(_PITCH_FOR_NORM + settings.learns_parameter * _LABEL_HEIGHT)
        return has_room and settings.norm is not None and settings.pieces == 1

    def _label_lines(self, layer: int) -> int:
        if layer == self.architecture.depth:
            return 1 + (self.architecture.outputs > 1 and not self._is_mixture)
        return 1 + (layer > 0 and self.architecture.layer(layer).learns_parameter)

    def _has_long_input_names(self) -> bool:
        return self.widest(self.project.dataset.feature_names) > self.theme.px(26)

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        px = self.theme.px
        if self._is_on_images:
            is_labeled = layer < self.architecture.depth and self._has_labels(pitch)
            room = pitch - px(4 + is_labeled * self._label_lines(layer) * _LABEL_HEIGHT)
            return QSizeF(px(_LARGEST_ACTIVITY), min(round(room), px(_LARGEST_ACTIVITY)))
        lines = self._label_lines(layer) + self._has_norm_label(layer, pitch)
        below = lines * _LABEL_HEIGHT + 5 if layer and self._has_labels(pitch) else 5
        side = min(pitch - px(below + 0.1 * pitch / self.theme.scale), px(_LARGEST_UNIT))
        if layer == 0 and self._has_long_input_names():
            side = min(side, px(36))
        side = max(round(side), px(16))
        return QSizeF(side, side)

    @property
    def _image_side(self) -> int:
        return 50 if self.is_narrow else 80

    def arrange(self) -> Arrangement:
        on_images, usual = (78, 70) if self.is_narrow else (112, 88)
        width = _FAMILY_COLUMN_WIDTH if self.family else on_images if self._is_on_images else usual
        network, theme, margins = self.project.network, self.theme, self._side_margins()
        return Arrangement(network, theme, theme.px(width), margins, image_side=self._image_side)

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
        """Draw the units, and everything else that lies over the links."""
        draw_tie_marks(painter, self.theme, geometry)
        pointed, slots = self.pointed, self.slots()
        if self._is_on_images:
            self._draw_images(painter, slots)
        for unit, box in geometry.boxes.items():
            if self._is_on_images:
                self._draw_activity(painter, box, unit)
            else:
                self._draw_function(painter, box, unit, unit == pointed)
        if not (self.is_passing and self._labeled and self._labeled[0] is geometry):
            self._labeled = geometry, {unit: self.labels(unit) for unit in geometry.items}
        for unit, labels in self._labeled[1].items():
            self._draw_labels(painter, unit, labels, slots)

    def draw_pointed(self, painter: QPainter, geometry: Geometry) -> None:
        super().draw_pointed(painter, geometry)
        if isinstance(self.pointed, Link):
            self._draw_kernel_card(painter, self.pointed, self.slots())
        elif self.pointed in geometry.boxes and not self._is_on_images:
            self.draw_enlarged(painter, self.pointed)

    def describe(self, thing: Unit | Link) -> str:
        if isinstance(thing, Link) or not self._is_on_images:
            return super().describe(thing)
        layer, number = thing
        scene, digits = self.picture.scene, self.picture.digits
        name, value = names.unit_name(self.project, thing), fixed(scene.activities[layer][number], digits)
        if layer == 0 and scene.pixels is not None:
            pixel = short(scene.pixels[number], 4)
            return tr(
                "{unit}: {pixel}, which the network gets as {value}", unit=name, pixel=pixel, value=value
            )
        text = tr("{unit}: activity {value}", unit=name, value=value)
        if self.architecture.has(bias := Link(layer, number, BIAS)):
            text += ", " + tr("bias {value}", value=fixed(self.number_on(bias), digits))
        text += self.scale_and_shift(thing)
        if self.architecture.shapes[layer] is None:
            return text
        seen = receptive_field(self.architecture, thing)[0][0]
        rows, columns = (int(np.count_nonzero(seen.any(axis=axis))) for axis in (1, 0))
        return text + " · " + tr("sees {rows} × {columns} pixels", rows=rows, columns=columns)

    def _lit_links(self, geometry: Geometry, pointed: Unit | Link) -> list[Link]:
        if isinstance(pointed, Link):
            return [link for link in self.architecture.tied_with(pointed) if link in geometry.number_of]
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

    def _pixels_of(self, layer: int) -> Pixels:
        """A whole layer is colored in hardly more time than one unit."""
        if layer not in self._pixels:
            self._pixels[layer] = signed_pixels(
                self.theme, self.picture.scene.unit_maps[layer], UNIT_STRENGTH
            )
        return self._pixels[layer]

    def _draw_function(self, painter: QPainter, box: QRectF, unit: Unit, is_lit: bool = False) -> None:
        theme, values = self.theme, self.picture.scene.unit_maps[unit[0]][unit[1]]
        is_class = self.project.dataset.task == "multiclass" and unit[0] == self.architecture.depth
        if self._shows_distribution(unit):
            self._draw_distribution(painter, box, self.picture.scene.distributions[unit[1]])
        elif values.ndim == 2:
            if is_class:
                shares = UNIT_STRENGTH * (values + 1) / 2
                pixels = tinted_pixels(theme.color("card"), theme.class_color(unit[1]), shares)
            else:
                pixels = self._pixels_of(unit[0])[unit[1]]
            painter.drawImage(box.adjusted(0.5, 0.5, -0.5, -0.5), to_image(pixels))
        else:
            painter.fillRect(box, theme.color("card"))
            x = np.linspace(box.left(), box.right(), len(values))
            y = box.center().y() - values * box.height() * 0.42
            for token, side in (("positive", np.minimum), ("negative", np.maximum)):
                middle = box.center().y()
                area = pg.arrayToQPath(np.r_[x[0], x, x[-1]], np.r_[middle, side(y, middle), middle])
                painter.fillPath(area, theme.color(token, 0.4))
            painter.strokePath(pg.arrayToQPath(x, y), QPen(theme.color("ink"), theme.scale))
        rim = theme.color("ink" if is_lit or not theme.dark else "muted")
        painter.setPen(QPen(rim, (2.2 if is_lit else 1.2) * theme.scale))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 3, 3)
        scene = self.picture.scene
        if unit[0] == scene.unit_layer and unit[1] < len(scene.unit_lines):
            self._draw_unit_look(painter, box, unit[1])

    def _draw_unit_look(self, painter: QPainter, box: QRectF, number: int) -> None:
        """A frame and a number like those of the unit's line in the prediction."""
        (color, kind), px = unit_look(self.theme, number), self.theme.px
        painter.setPen(QPen(color, 2 * self.theme.scale, LINE_STYLES[kind]))
        painter.drawRoundedRect(box.adjusted(-2, -2, 2, 2), 4, 4)
        tag = QRectF(box.left() - px(21), box.top(), px(17), px(14))
        painter.fillRect(tag, self.theme.color("card", 0.9))
        painter.setFont(self.theme.font(11, bold=True))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, str(number + 1))

    def labels(self, unit: Unit) -> Labels:
        """The lines of numbers under a unit: where each is, and the weights that it gives."""
        places, (layer, number) = self.places, unit
        architecture, box, px = places.network.architecture, places.items[unit], self.theme.px
        is_beside = self._is_on_images and (layer == architecture.depth or unit not in places.boxes)
        if layer == 0 or not (is_beside or self._has_labels(places.columns[layer].pitch)):
            return []
        settings = architecture.layer(layer)
        lines = []
        if settings.bias:
            lines.append([Link(layer, number, BIAS, 0, piece) for piece in range(settings.pieces)])
        if settings.learns_parameter:
            lines.append([Link(layer, number, ACTIVATION_PARAMETER)])
        width: float = px(100 if settings.pieces > 1 else 72)
        if self._has_norm_label(layer, places.columns[layer].pitch):
            lines.append([Link(layer, number, SCALE), Link(layer, number, SHIFT)])
            width = px(100)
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
                    share = (point.x() - place.left()) / place.width()
                    return links[min(int(share * len(links)), len(links) - 1)]
        return super().thing_at(point)

    def _draw_labels(self, painter: QPainter, unit: Unit, labels: Labels, slots: Array) -> None:
        box, px, network = self.places.items[unit], self.theme.px, self.project.network
        align = Qt.AlignmentFlag.AlignLeft if self._is_on_images else Qt.AlignmentFlag.AlignHCenter
        if unit[0] == 0 and self.arrangement.is_in_time:
            below = QRectF(box.center().x() - px(36), box.bottom() + 2, px(72), px(_LABEL_HEIGHT))
            self.write(painter, below, self.project.dataset.feature_names[unit[1]], 13, "ink")
        elif unit[0] == 0 and not self._is_on_images:
            name = self.project.dataset.feature_names[unit[1]]
            size = 11.5 if self._has_long_input_names() else 13
            place = QRectF(0, box.top(), box.left() - px(5), box.height())
            self.write(painter, place, name, size, "ink", align=Qt.AlignmentFlag.AlignRight)
        for place, links in labels:
            ink, is_pair = "ink" if self.pointed in links else "muted", links[0].source == SCALE
            if is_pair:
                text = " ".join(self._label_text([link], slots).replace(" ", "") for link in links)
            else:
                text = self._label_text(links, slots)
            self.write(painter, place, text, 10 if self._is_on_images or is_pair else 11, ink, align=align)
        if unit[0] == network.architecture.depth:
            self._name_output(painter, box, names.output_unit_names(self.project)[unit[1]])

    def _label_text(self, links: list[Link], slots: Array) -> str:
        layout, first = self.project.network.layout, links[0]
        letter = _LETTERS.get(first.source) or names.parameter_letter(self.project, first.layer)
        values = ", ".join(_label_number(float(slots[layout.slot(link)])) for link in links)
        return f"{self.label_prefix}{letter} {'≡' if layout.weight_number(first) is None else '='} {values}"

    def _name_output(self, painter: QPainter, box: QRectF, name: str) -> None:
        px, left = self.theme.px, Qt.AlignmentFlag.AlignLeft
        middle, room = box.center(), self.width() - box.right() - px(5)
        beside = QRectF(box.right() + px(5), middle.y() - px(7), room, px(14))
        if self._is_on_images:
            self.write(painter, beside.translated(0, -px(6)), name, 12, "ink", True, left)
        elif self._is_mixture:
            self.write(painter, beside, name, 13, "ink", align=left)
        elif self.architecture.outputs > 1 and self._has_labels(self.places.columns[-1].pitch):
            place = QRectF(middle.x() - px(54), box.top() - px(_LABEL_HEIGHT + 1), px(108), px(_LABEL_HEIGHT))
            self.write(painter, place, name, 11.5, "ink")

    def draw_enlarged(self, painter: QPainter, unit: Unit) -> None:
        axes = " × ".join(self.project.dataset.input_names[index] for index in self.picture.scene.inputs)
        center, size = self.places.boxes[unit].center(), QSizeF(1, 1) * self.theme.px(_CARD_SIDE)
        is_distribution = self._shows_distribution(unit)
        title = tr("training examples, low to high") if is_distribution else tr("over {axes}", axes=axes)
        self._draw_function(painter, self._draw_card(painter, center, size, title), unit)

    def _draw_card(self, painter: QPainter, away_from: QPointF, size: QSizeF, words: str) -> QRectF:
        """Draw an empty card in the corner farthest from a point, and return the place for its picture."""
        theme, px, visible = self.theme, self.theme.px, QRectF(self.visibleRegion().boundingRect())
        card = QRectF(0, 0, max(size.width(), px(_CARD_SIDE)) + px(16), size.height() + px(34))
        is_left = away_from.x() > visible.center().x()
        card.moveLeft(visible.left() + 1 if is_left else visible.right() - card.width() - 1)
        card.moveBottom(visible.bottom() - 1)
        painter.setPen(theme.color("border"))
        painter.setBrush(theme.color("card"))
        painter.drawRoundedRect(card, px(8), px(8))
        picture = QRectF(QPointF(round(card.center().x() - size.width() / 2), card.top() + px(8)), size)
        below = QRectF(card.left() + px(4), picture.bottom(), card.width() - px(8), px(24))
        self.write(painter, below, words, 11)
        return picture

    def _draw_kernel_card(self, painter: QPainter, link: Link, slots: Array) -> None:
        """The kernel that holds a link's weight, with its numbers if they fit."""
        geometry, theme = self.places, self.theme
        entry, cell = kernel_entry(geometry.network, link), geometry.weight_rect(link)
        if entry is None or cell is None:
            return
        draw_frame(painter, theme, cell)
        kernel, row, column = entry
        values = slots[geometry.kernel_slots[kernel]]
        if kernel.layer == 1:
            words = tr("weights on the image")
        else:
            words = tr("weights on map {map}", map=kernel.source_map + 1)
        has_numbers = max(values.shape) <= _MOST_NUMBERS_ACROSS
        side = max(_CARD_SIDE, 40 * max(values.shape) * has_numbers)
        box = self._draw_card(painter, cell.center(), fitted(values.shape, theme.px(side)), words)
        shades = values / (np.abs(values).max() or 1)
        draw_picture(painter, theme, box, signed_pixels(theme, shades, MAP_STRENGTH))
        painter.setPen(theme.color("ink"))
        painter.setFont(theme.font(12))
        for place, value in np.ndenumerate(values) if has_numbers else ():
            text = fixed(round(value, 2), 2)
            painter.drawText(cell_of(box, values.shape, *place), Qt.AlignmentFlag.AlignCenter, text)
        draw_frame(painter, theme, cell_of(box, values.shape, row, column))

    def _draw_images(self, painter: QPainter, slots: Array) -> None:
        """Maps and kernels, and over them what the unit under the pointer sees."""
        theme, geometry, pointed = self.theme, self.places, self.pointed
        field = None
        if isinstance(pointed, tuple) and self.architecture.shapes[pointed[0]] is not None:
            field = receptive_field(self.architecture, pointed)
        draw_wires(painter, theme, geometry, 0.4 if field else 1.0)
        draw_maps(painter, theme, geometry, self.picture.scene.unit_maps, field)
        draw_kernels(painter, theme, geometry, slots)
        if field:
            draw_field(painter, theme, geometry, field)
        elif isinstance(pointed, Link) and geometry.weight_rect(pointed):
            self._frame_ends(painter, pointed)
        elif isinstance(pointed, tuple) and (strip := geometry.strips.get(pointed)):
            draw_frame(painter, theme, strip.box.adjusted(-2, -2, 2, 2))

    def _frame_ends(self, painter: QPainter, link: Link) -> None:
        """Frame the units that a kernel's weight multiplies, and those that it feeds."""
        links = self.architecture.tied_with(link)
        sources = {(each.source, each.source_unit) for each in links}
        targets = {(each.layer, each.unit) for each in links}
        for ends in (sources, targets):
            cells = [cell for unit in ends if (cell := self.places.rect(unit))]
            if cells and self.architecture.windows(link.layer):  # One frame around all cells of the map.
                cells = [reduce(QRectF.united, cells)]
            for box in cells:
                draw_frame(painter, self.theme, box, "forward")

    def _draw_activity(self, painter: QPainter, box: QRectF, unit: Unit) -> None:
        """A dense unit, filled by its activity."""
        theme, scene, is_lit = self.theme, self.picture.scene, unit == self.pointed
        shade = scene.unit_maps[unit[0]][unit[1] : unit[1] + 1]
        painter.setBrush(QColor(*signed_pixels(theme, shade, MAP_STRENGTH + 0.1)[0].tolist()))
        painter.setPen(
            QPen(theme.color("ink" if is_lit else "muted"), (2.2 if is_lit else 1.0) * theme.scale)
        )
        painter.drawRoundedRect(box, 3, 3)
        if box.width() >= theme.px(_LEAST_SIDE_FOR_NUMBER):
            value = float(scene.activities[unit[0]][unit[1]])
            text = fixed(round(value, 2), 2) if abs(value) < 9.995 else short(value, 2)
            self.write(painter, box, text, 10.5, "ink")
