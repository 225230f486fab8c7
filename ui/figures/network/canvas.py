"""The part of a network drawing that all views share: zoom, hover and the layers' titles."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)

from playground.arrays import Array
from playground.course.books import Letters
from playground.network.architecture import Architecture
from playground.network.families import Family, family_of, originals
from playground.network.links import BIAS, SCALE, SHIFT, Link, Unit
from playground.project import Project
from playground.topics.fit.scene import Scene

from ...base.book import followed
from ...base.text import fixed, tr
from ...base.theme import Theme
from ...widgets.key_pointer import KeyPointer
from .. import names
from ..figure import Figure
from .additions import Additions, Darkness, draw_darkness, link_darkness
from .arrangement import FACT_HEIGHT, TITLES, Arrangement
from .geometry import Column, Geometry
from .labels import font_and_metrics
from .links import LinkCache, Stroke, draw_links, draw_pill, link_width, pill_box
from .unrolled import draw_copies

_ZOOM_STEP = 1.5
_LONGEST_NAME = 150
# How much of its strength a link loses when its unit is dropped.
_DROPPED_FADING = 0.88


@lru_cache(maxsize=16)
def _widest(theme: Theme, texts: tuple[str, ...]) -> float:
    metrics = QFontMetricsF(theme.font(11.5))
    return min(max(map(metrics.horizontalAdvance, texts)) + 2, theme.px(_LONGEST_NAME))


@lru_cache(maxsize=128)
def _lettering(
    theme: Theme, size: float, bold: bool, ink: str, align: Qt.AlignmentFlag
) -> tuple[QFont, QPen, int]:
    flags = align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
    return font_and_metrics(theme, size, bold)[0], QPen(theme.color(ink)), int(flags)


@lru_cache(maxsize=1024)
def _elided(theme: Theme, size: float, bold: bool, text: str, width: float) -> str:
    """Most texts are the same from one frame to the next, and measuring one takes as long as drawing it."""
    return font_and_metrics(theme, size, bold)[1].elidedText(text, Qt.TextElideMode.ElideMiddle, width)


@dataclass(frozen=True, eq=False)
class NetworkPicture:
    project: Project
    # What its units compute.
    scene: Scene
    digits: int = 3
    letters: Letters = field(default_factory=followed)
    dropped: Darkness = field(default_factory=dict)


class GraphCanvas(Figure):
    """A subclass says how much room the units need, and draws them and the links."""

    # The size has changed, and the units have moved with it.
    arranged = Signal()
    picture: NetworkPicture
    arrangement: Arrangement
    has_round_units = True

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # Qt need not paint the card behind it.
        self.pointed: Unit | Link | None = None
        # Where the pointer is, while it is on an arc or a tag.
        self._on_addition: QPointF | None = None
        self._additions: Additions | None = None
        self._zoomed_height = 0
        self._link_cache = LinkCache()
        self._focus: list[int] = []
        self._places: tuple[tuple[object, ...], Geometry] | None = None

    def arrange(self) -> Arrangement:
        raise NotImplementedError

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        raise NotImplementedError

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        raise NotImplementedError

    def focus(self, layer: int) -> int:
        """The unit that must be visible if there is no room for its whole layer."""
        return 0

    def darkness(self) -> Darkness:
        """The units to draw as dropped, along with their links: by layer, 1 − dropout's mask."""
        return self.picture.dropped

    def lit_residuals(self) -> Mapping[int, str]:
        """The residual links to stress: a color of the theme, by the layer that the link ends at."""
        return {}

    def show_network(self, picture: NetworkPicture) -> None:
        earlier = None if self.is_blank else self.project
        if earlier and picture.project.network.layout is not earlier.network.layout:
            self._point_at_addition(None)
            self.point_at(None)
        self.picture, self.title = picture, tr("Network")
        self.arrangement = self.arrange()
        self.refocus()
        self._ask_for_room()
        if self.pointed is not None:
            self.hovered.emit(self.describe(self.pointed))
        # The controls over the layers are slow to draw, and training changes nothing there.
        header = self.arrangement.header_height
        only_trains = self.is_passing and earlier and earlier.experiment is self.project.experiment
        is_still = header > TITLES and self.pointed is None and only_trains
        self.update(self.rect().adjusted(0, self.theme.px(header) if is_still else 0, 0, 0))

    def refocus(self) -> None:
        self._focus = [self.focus(layer) for layer in range(self.architecture.depth + 1)]

    def _ask_for_room(self) -> None:
        self._zoomed_height = min(self._zoomed_height, self.arrangement.open_height())
        self.setMinimumSize(self.arrangement.least_size().expandedTo(QSize(0, self._zoomed_height)))

    @property
    def project(self) -> Project:
        return self.picture.project

    @property
    def architecture(self) -> Architecture:
        return self.project.network.architecture

    @property
    def family(self) -> Family | None:
        return family_of(self.architecture)

    @property
    def places(self) -> Geometry:
        key = (self.arrangement, self.size(), self._focus)
        if self._places is None or self._places[0] != key:
            self._places = key, self.arrangement.geometry(self.size(), self.unit_size, self._focus)
        return self._places[1]

    @property
    def additions(self) -> Additions:
        geometry = self.places
        if self._additions is None or self._additions.geometry is not geometry:
            foot = self.arrangement.tag_line(self.height())
            self._additions = Additions(self.theme, self.project, geometry, foot)
        return self._additions

    def paper_size(self) -> QSize:
        return self.arrangement.paper_size()

    def slots(self) -> Array:
        """The number to draw for each link."""
        return self.project.network.layout.spread(self.project.weights)

    def number_on(self, link: Link) -> float:
        return float(self.slots()[self.project.network.layout.slot(link)])

    def link_weights(self, geometry: Geometry) -> Array:
        return self.slots()[geometry.slots]

    def widest(self, texts: list[str] | tuple[str, ...]) -> float:
        return _widest(self.theme, tuple(texts[:64]))

    def write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        size: float = 11.5,
        ink: str = "muted",
        bold: bool = False,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignHCenter,
    ) -> None:
        font, pen, flags = _lettering(self.theme, size, bold, ink, align)
        painter.setFont(font)
        painter.setPen(pen)
        painter.drawText(box, flags, _elided(self.theme, size, bold, text, box.width()))

    def layer_title(self, layer: int, room: float) -> str:
        name, function = names.layer_heading(self.project, layer), names.function_name(self.project, layer)
        both = f"{name} · {function}"
        width_of, margin = font_and_metrics(self.theme, 12, False)[1].horizontalAdvance, self.theme.px(6)
        fits = width_of(both) + margin <= room
        if self.family and layer and not fits:  # All these layers have the same function, so show the name.
            if width_of(tr("Output")) + margin <= room:
                return name
            is_hidden = layer < self.architecture.depth
            return str(layer) if is_hidden else names.output_letter(self.picture.letters)
        return name if not function else both if fits else function

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self.theme.color("card"))
            if not self.is_blank:
                self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        geometry = self.places
        if self.family and isinstance(self.pointed, Link):
            draw_copies(painter, self.theme, geometry, self.pointed, self.link_weights(geometry))
        self.additions.draw_behind(painter)
        self.draw_network(painter, geometry)
        if darkness := self.darkness():
            draw_darkness(painter, self.theme, geometry, darkness, self.has_round_units)
        self.additions.draw_over(painter, self.lit_residuals(), self._on_addition)
        self._draw_layer_texts(painter, geometry)
        self.draw_pointed(painter, geometry)

    def draw_all_links(self, painter: QPainter, geometry: Geometry, weights: Array, opacity: float) -> None:
        darkness = self.darkness()
        shares = link_darkness(geometry, darkness) if darkness else np.zeros(len(weights))

        def stroke(target: QPainter) -> None:
            for share in sorted(set(shares.tolist()), reverse=True):
                numbers, strength = np.flatnonzero(shares == share), opacity * (1 - _DROPPED_FADING * share)
                draw_links(target, self.theme, geometry, weights, numbers, strength)

        self.draw_or_keep(painter, (geometry, opacity, shares.tobytes()), weights, stroke)

    def draw_or_keep(self, painter: QPainter, look: Hashable, weights: Array, stroke: Stroke) -> None:
        """Draw the links, cached during training. `look` is all that they depend on besides the weights."""
        is_passing = self.is_passing and painter.device() is self
        if is_passing and not self._zoomed_height:  # Zoomed, the picture could take 100 MB.
            self._link_cache.draw(painter, look, np.sign(weights) * link_width(self.theme, weights), stroke)
        else:
            stroke(painter)

    def _draw_layer_texts(self, painter: QPainter, geometry: Geometry) -> None:
        first = int(self.arrangement.is_in_time)
        step = min(after.x - before.x for before, after in pairwise(geometry.columns[first:]))
        for layer, column in enumerate(geometry.columns[first:], first):
            reach = min(step / 2, column.x, self.width() - column.x)
            left, width = column.x - reach, 2 * reach
            self.write(painter, QRectF(left, 0, width, self.theme.px(22)), self.layer_title(layer, width), 12)
            if self.arrangement.has_facts(self.height()):
                height = self.theme.px(FACT_HEIGHT)
                for line, text in enumerate(names.layer_facts(self.project, layer)):
                    place = QRectF(left, self.height() - (2 - line) * height - 2, width, height)
                    self.write(painter, place, text, 11, "muted" if line else "ink")
            if column.left_out:
                box, text = self._left_out_pill(column)
                draw_pill(painter, self.theme, box, text, ink="muted", fill="ground", size=10.5)

    def draw_pointed(self, painter: QPainter, geometry: Geometry) -> None:
        """Draw the value of the link under the pointer, over everything else."""
        if self.family and not self.underMouse():  # The pointer is on the folded form, which has the number.
            return
        if isinstance(self.pointed, Link) and self.pointed in geometry.number_of:
            text = fixed(self.number_on(self.pointed), self.picture.digits)
            if family := self.family:
                text = f"{names.shared_symbol(originals(family)[self.pointed])} = {text}"
            middle = geometry.path(geometry.number_of[self.pointed]).pointAtPercent(0.5)
            box = pill_box(self.theme, middle - QPointF(0, self.theme.px(16)), text, bold=True)
            draw_pill(painter, self.theme, box, text, "card", "ink", "ink", bold=True)

    def _left_out_pill(self, column: Column) -> tuple[QRectF, str]:
        text = tr("{count} more", count=column.left_out)
        return pill_box(self.theme, QPointF(column.x, column.left_out_y), text, 10.5), text

    def _is_on_left_out(self, point: QPointF) -> bool:
        return any(c.left_out and self._left_out_pill(c)[0].contains(point) for c in self.places.columns)

    def zoom(self, steps: float) -> None:
        """Make the drawing taller, so that more of a wide layer is shown; it then scrolls."""
        parent = self.parentWidget()
        if not self.is_blank and parent is not None:
            height = round(min(self.height() * _ZOOM_STEP**steps, self.arrangement.open_height()))
            self._zoomed_height = height if height > parent.height() else 0
            self._ask_for_room()

    def zoom_to_keep(self) -> tuple[float | None, ...]:
        return (round(self._zoomed_height / self.theme.scale),) if self._zoomed_height else ()

    def restore_zoom(self, kept: Sequence[float | None]) -> None:
        height = kept[0] if len(kept) == 1 and kept[0] is not None and 0 < kept[0] < math.inf else 0
        if not self.is_blank:
            self._zoomed_height = self.theme.px(min(height, self.arrangement.open_height()))
            self._ask_for_room()

    def add_key_pointer(self) -> None:
        self.key_pointer = KeyPointer(self.theme, self, self._places_to_point_at)
        self.key_pointer.explained.connect(self.hovered)
        # A lit link shows where it is, and the ring would cover its number.
        self.hovered.connect(lambda: self.key_pointer.show_ring(not isinstance(self.pointed, Link)))

    def _places_to_point_at(self) -> list[list[QPointF]]:
        """An arc or a tag goes with the units of the nearest layer."""
        columns, across = self.places.places_to_point_at(), [column.x for column in self.places.columns]
        for place in (each.place for each in self.additions.marks):
            columns[2 * int(np.abs(np.subtract(across, place.x())).argmin()) + 1].append(place)
        return [sorted(column, key=QPointF.y) for column in columns]

    def thing_at(self, point: QPointF) -> Unit | Link | None:
        return self.places.unit_at(point) or self.places.link_at(point, self.theme.px(5))

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """A "layer", a "unit" or a "link", each by the numbers that name it."""
        outline, geometry, place, gap = (
            QPainterPath(),
            self.places,
            tuple(map(int, numbers)),
            self.theme.px(5),
        )
        if part == "link" and Link(*place) in geometry.number_of:
            stroker = QPainterPathStroker()
            stroker.setWidth(3 * gap)
            stroker.setCapStyle(Qt.PenCapStyle.FlatCap)
            return stroker.createStroke(geometry.path(geometry.number_of[Link(*place)])).simplified()
        boxes = [box for unit, box in geometry.items.items() if unit[: len(place)] == place]
        if part in ("layer", "unit") and boxes:
            whole = reduce(QRectF.united, boxes).adjusted(-gap, -gap, gap, gap)
            outline.addRoundedRect(whole, 3 * gap, 3 * gap)
        return outline

    def weight_at(self, point: QPointF) -> Link | None:
        """A unit stands for its bias."""
        thing = self.thing_at(point)
        link = Link(*thing, BIAS) if isinstance(thing, tuple) else thing
        return link if link and self.architecture.has(link) else None

    def describe(self, thing: Unit | Link) -> str:
        if not isinstance(thing, Link):
            name, bias = names.unit_name(self.project, thing), Link(*thing, BIAS)
            if not self.architecture.has(bias):
                return name + self.scale_and_shift(thing)
            value = fixed(self.number_on(bias), self.picture.digits)
            return tr("{unit}: bias {value}", unit=name, value=value) + self.scale_and_shift(thing)
        name = names.link_name(self.project, thing, self.picture.letters)
        text = f"{name}: {fixed(self.number_on(thing), self.picture.digits)}"
        if self.project.network.layout.weight_number(thing) is None:
            text += " · " + tr("frozen")
        if (sharing := len(self.architecture.tied_with(thing))) > 1:
            text += " · " + tr("shared by {count} links", count=sharing)
        return text

    def scale_and_shift(self, unit: Unit) -> str:
        """The end of a normalized unit's read-out. A maxout unit has a γ and a β for each piece."""
        if not self.architecture.has(Link(*unit, SCALE)):
            return ""
        pieces, digits = range(self.architecture.layer(unit[0]).pieces), self.picture.digits
        scale, shift = (
            ", ".join(fixed(self.number_on(Link(*unit, source, 0, piece)), digits) for piece in pieces)
            for source in (SCALE, SHIFT)
        )
        return " · " + tr("scale γ {scale} · shift β {shift}", scale=scale, shift=shift)

    def _point_at_addition(self, point: QPointF | None) -> bool:
        """Read out the arc or tag at this point, and return whether there is one."""
        found = None if point is None else self.additions.mark_at(point)
        if found or self._on_addition is not None:
            self.point_at(None)
            self._on_addition = point if found else None
            self.hovered.emit(found.words if found else "")
            self.update()
        return found is not None

    def point_at(self, thing: Unit | Link | None) -> None:
        if thing != self.pointed:
            self.pointed = thing
            self.hovered.emit("" if thing is None else self.describe(thing))
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.is_blank and not self._point_at_addition(event.position()):
            is_on_pill = self._is_on_left_out(event.position())
            self.point_at(None if is_on_pill else self.thing_at(event.position()))
            is_clickable = self.pointed or is_on_pill
            self.setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.is_blank and self._is_on_left_out(event.position()):
            self.zoom(20)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.is_blank:
            self.arranged.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at_addition(None)
        self.point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(event.angleDelta().y() / 120)
        else:
            event.ignore()

    @property
    def can_zoom(self) -> bool:
        return self._zoomed_height > 0 or any(column.left_out for column in self.places.columns)
