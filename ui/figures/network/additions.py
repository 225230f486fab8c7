"""Drawing what is added to a plain network: residual and skip links, normalization and dropout."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPainterPathStroker, QPen

from playground.arrays import Array
from playground.messages import mark
from playground.network.architecture import Architecture
from playground.network.families import family_of
from playground.project import Project

from ...base.text import short, tr
from ...base.theme import Theme
from ...widgets.legend import Key
from .. import names
from .geometry import Geometry
from .links import draw_pill, pill_box

# By layer, a number for each unit: 1 if it is dropped, 0 if it is kept, and in between while it fades.
Darkness = Mapping[int, Array]

# The room above the units for the arcs, and below them for the tags.
_ARC_LANE, _TAG_LANE = 34, 28
_PLUS_RADIUS, _BAND_MARGIN, _LABEL_ROOM, _TAG_SIZE = 8, 5, 13, 10
# Up to this many skip links each get a glow. More of them get one arc for each pair of layers.
_MOST_GLOWING = 24
_VEIL = 0.72
# The first hides the solid rim of a dropped unit.
_RIMS = (("card", 3.2, Qt.PenStyle.SolidLine), ("ink", 1.8, Qt.PenStyle.DashLine))
_NORM_TAGS = {"layer": "LN", "batch": "BN"}
_NORM_KEYS = {"layer": mark("LN: layer normalization"), "batch": mark("BN: batch normalization")}
_NORM_WORDS = {
    "layer": mark("Layer normalization: each example’s net inputs are standardized across the layer."),
    "batch": mark("Batch normalization: each unit’s net input is standardized across the batch."),
}


def _skip_counts(architecture: Architecture) -> Counter[tuple[int, int]]:
    """By (source, layer). The skip links of a recurrent or graph network are its ordinary links."""
    if not architecture.skips or family_of(architecture):
        return Counter()
    return Counter((link.source, link.layer) for link in architecture.skips)


def lanes(architecture: Architecture) -> tuple[int, int]:
    """The height that the additions need above the units, and below them."""
    hidden = architecture.hidden
    has_arcs = any(layer.residual for layer in hidden) or _skip_counts(architecture).total() > _MOST_GLOWING
    return has_arcs * _ARC_LANE, any(layer.norm or layer.dropout for layer in hidden) * _TAG_LANE


def addition_keys(theme: Theme, architecture: Architecture) -> list[Key]:
    hidden, keys = architecture.hidden, []
    if any(layer.residual for layer in hidden):
        keys.append(Key(tr("⊕ residual link"), "line", theme.hex("bypass")))
    if count := _skip_counts(architecture).total():
        is_arc = count > _MOST_GLOWING
        color = theme.hex("bypass" if is_arc else "bypass_glow")
        keys.append(Key(tr("skip links"), "dashed" if is_arc else "line", color))
    used = {layer.norm for layer in hidden}
    return keys + [Key(tr(words), "text") for norm, words in _NORM_KEYS.items() if norm in used]


@dataclass(frozen=True)
class Arc:
    """A residual link, or else all the skip links between two layers."""

    source: int
    layer: int
    path: QPainterPath
    # The ⊕ of a residual link.
    plus: QRectF | None
    words: str

    @property
    def place(self) -> QPointF:
        return self.plus.center() if self.plus else self.path.pointAtPercent(0.5)


@dataclass(frozen=True)
class Tag:
    box: QRectF
    text: str
    words: str

    @property
    def place(self) -> QPointF:
        return self.box.center()


class Additions:
    """The additions of one network, placed around its units."""

    def __init__(self, theme: Theme, project: Project, geometry: Geometry, foot: float | None) -> None:
        """`foot` is the height of the tags' middle, or None if there is no room for tags and arcs."""
        self._theme, self._project, self.geometry = theme, project, geometry
        architecture = geometry.network.architecture
        skips = _skip_counts(architecture)
        self.arcs = [
            self._residual_arc(source, layer)
            for layer in range(1, architecture.depth)
            if (source := architecture.residual_source(layer)) is not None
        ]
        self.glowing: list[int] = []
        if skips.total() > _MOST_GLOWING:
            self.arcs += [self._skip_arc(*ends, count) for ends, count in sorted(skips.items())]
        elif skips:
            self.glowing = [n for n, link in enumerate(geometry.links) if link.source < link.layer - 1]
        self._joined = {end for arc in self.arcs if arc.plus for end in (arc.source, arc.layer)}
        self.tags: list[Tag] = []
        if foot is None:
            self.arcs = []
        else:
            self.tags = [tag for layer in range(1, architecture.depth) for tag in self._tags(layer, foot)]

    def _band(self, layer: int) -> QRectF:
        """The frame around all that is shown of a layer."""
        column, margin = self.geometry.columns[layer], self._theme.px(_BAND_MARGIN)
        whole = reduce(QRectF.united, (self.geometry.item(layer, number) for number in column.heights))
        if not self.geometry.network.architecture.shapes[layer]:  # A label may stand above the first unit.
            spare = (column.pitch - self.geometry.item(layer, min(column.heights)).height()) / 2
            whole.setTop(whole.top() - max(min(spare - margin, self._theme.px(_LABEL_ROOM)), 0))
        if column.left_out:
            whole.setBottom(column.left_out_y)
        return whole.adjusted(-margin, -margin, margin, margin)

    def _path(self, source: int, layer: int) -> QPainterPath:
        """From the top of one layer to the top of another, over all that lie between."""
        px, columns = self._theme.px, self.geometry.columns
        tops = [self._band(each).top() - px(_PLUS_RADIUS) for each in range(source, layer + 1)]
        start, end = QPointF(columns[source].x, tops[0]), QPointF(columns[layer].x, tops[-1])
        peak, bend = min(tops) - px(14 if layer == source + 1 else 19), min((end - start).x() / 2, px(44))
        path = QPainterPath(start)
        path.quadTo(start.x() + bend / 4, peak, start.x() + bend, peak)
        path.lineTo(end.x() - bend, peak)
        path.quadTo(end.x() - bend / 4, peak, end.x(), end.y())
        return path

    def _ends(self, source: int, layer: int) -> dict[str, str]:
        name = names.layer_name
        return {"first": name(self._project, source), "second": name(self._project, layer)}

    def _residual_arc(self, source: int, layer: int) -> Arc:
        path, side = self._path(source, layer), 2 * self._theme.px(_PLUS_RADIUS)
        plus = QRectF(0, 0, side, side)
        plus.moveCenter(path.currentPosition())
        words = tr(
            "Residual link: {first} is added to {second}, unit by unit and with no weights.",
            **self._ends(source, layer),
        )
        return Arc(source, layer, path, plus, words)

    def _skip_arc(self, source: int, layer: int, count: int) -> Arc:
        words = tr(
            "Skip links from {first} to {second}, each with a weight of its own: {count:,}",
            count=count,
            **self._ends(source, layer),
        )
        return Arc(source, layer, self._path(source, layer), None, words)

    def _tags(self, number: int, foot: float) -> Iterator[Tag]:
        layer, texts, gap = self.geometry.network.architecture.layer(number), {}, self._theme.px(2)
        if layer.norm:
            texts[_NORM_TAGS[layer.norm]] = tr(_NORM_WORDS[layer.norm])
        if layer.dropout:
            words = tr("Dropout: training drops each unit with probability {p}.", p=short(layer.dropout))
            texts[f"p = {short(layer.dropout, 2)}" if layer.norm else _dropout_tag(layer.dropout)] = words
        boxes = [pill_box(self._theme, QPointF(0, foot), text, _TAG_SIZE) for text in texts]
        left = self.geometry.columns[number].x - (sum(box.width() + gap for box in boxes) - gap) / 2
        for box, (text, words) in zip(boxes, texts.items(), strict=True):
            box.moveLeft(left)
            left += box.width() + gap
            yield Tag(box, text, words)

    @property
    def marks(self) -> list[Arc | Tag]:
        return [*self.tags, *self.arcs]

    def mark_at(self, point: QPointF) -> Arc | Tag | None:
        stroker = QPainterPathStroker()
        stroker.setWidth(self._theme.px(10))
        found: list[Arc | Tag] = [tag for tag in self.tags if tag.box.contains(point)]
        found += [arc for arc in self.arcs if arc.plus and arc.plus.contains(point)]
        found += [arc for arc in self.arcs if stroker.createStroke(arc.path).contains(point)]
        return found[0] if found else None

    def draw_behind(self, painter: QPainter) -> None:
        """A band behind the layers that a residual link joins, and a glow behind each skip link."""
        theme = self._theme
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.color("bypass", 0.16))
        for layer in self._joined:
            painter.drawRoundedRect(self._band(layer), theme.px(7), theme.px(7))
        glow = QPen(theme.color("bypass_glow"), 9 * theme.scale, c=Qt.PenCapStyle.FlatCap)
        for number in self.glowing:
            painter.strokePath(self.geometry.path(number), glow)

    def draw_over(self, painter: QPainter, lit: Mapping[int, str], pointed: QPointF | None) -> None:
        """`lit` gives the color of a residual link, by the layer that it ends at."""
        theme, scale, at = self._theme, self._theme.scale, None if pointed is None else self.mark_at(pointed)
        for arc in self.arcs:
            width = (3.4 if arc.plus else 2.0) + 1.6 * (arc is at or bool(arc.plus and arc.layer in lit))
            color = theme.color(lit.get(arc.layer, "bypass") if arc.plus else "bypass")
            style = Qt.PenStyle.SolidLine if arc.plus else Qt.PenStyle.DashLine
            pen, start = (
                QPen(color, width * scale, style, Qt.PenCapStyle.RoundCap),
                arc.path.pointAtPercent(0),
            )
            painter.strokePath(arc.path, pen)
            painter.setPen(pen)
            painter.drawLine(start, start + QPointF(0, theme.px(_PLUS_RADIUS)))
        for arc in self.arcs:
            if arc.plus:
                painter.setPen(QPen(theme.color(lit.get(arc.layer, "bypass")), 2 * scale))
                painter.setBrush(theme.color("card"))
                painter.drawEllipse(arc.plus)
                box, middle = arc.plus, arc.plus.center()
                painter.drawLine(QLineF(box.left() + scale, middle.y(), box.right() - scale, middle.y()))
                painter.drawLine(QLineF(middle.x(), box.top() + scale, middle.x(), box.bottom() - scale))
        for tag in self.tags:
            rim = "ink" if tag is at else "faint"
            draw_pill(painter, theme, tag.box, tag.text, "ink", "ground", rim, _TAG_SIZE)


def _dropout_tag(probability: float) -> str:
    return tr("dropout {p}", p=short(probability, 2))


def link_darkness(geometry: Geometry, darkness: Darkness) -> Array:
    """A link is as dark as its ends. A dropped unit still passes on what a residual link brings to it."""
    architecture = geometry.network.architecture
    silent = {layer: units for layer, units in darkness.items() if not architecture.layer(layer).residual}
    return np.array(
        [
            max(
                darkness[link.layer][link.unit] if link.layer in darkness else 0.0,
                silent[link.source][link.source_unit] if link.source in silent else 0.0,
            )
            for link in geometry.links
        ]
    )


def draw_darkness(
    painter: QPainter, theme: Theme, geometry: Geometry, darkness: Darkness, is_round: bool
) -> None:
    """A dark veil over each dropped unit, and over each dropped cell of a map.

    A veil hardly shows on a dark ground, so a unit also gets a dashed rim or a cross.
    """
    for (layer, unit), box in geometry.boxes.items():
        if layer in darkness and (share := float(darkness[layer][unit])):
            radius = box.height() / 2 if is_round else 3
            # A round unit has its number inside, which must stay readable.
            painter.setBrush(theme.color("dropped", share * (0.4 if is_round else _VEIL)))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawRoundedRect(box, radius, radius)
            if is_round:
                painter.setBrush(Qt.BrushStyle.NoBrush)
                for token, width, style in _RIMS:
                    painter.setPen(QPen(theme.color(token, share), width * theme.scale, style))
                    painter.drawRoundedRect(box, radius, radius)
            else:
                painter.setPen(QPen(theme.color("struck", share), 1.6 * theme.scale))
                painter.drawLines(
                    [QLineF(box.bottomLeft(), box.topRight()), QLineF(box.topLeft(), box.bottomRight())]
                )
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    for (layer, number), box in geometry.maps.items():
        if layer in darkness and (shape := geometry.network.architecture.shapes[layer]):
            pixels = np.empty((*shape[1:], 4), np.uint8)
            pixels[..., :3] = theme.color("dropped").toTuple()[:3]  # type: ignore[index]
            pixels[..., 3] = 255 * _VEIL * darkness[layer].reshape(shape)[number]
            rows, columns = shape[1:]
            painter.drawImage(box, QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888).copy())
    painter.restore()
