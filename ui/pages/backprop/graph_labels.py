"""What is written on the Backprop view's graph at one stop, and where. Nothing covers anything else."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPolygonF, QTransform

from playground.network.links import BIAS, SCALE, SHIFT, Link, Unit
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import Walk

from ...base.theme import Theme
from ...figures.network.geometry import Geometry
from ...figures.network.labels import Label, Space, without_layer
from ...figures.notation import Notation, formula, number_text
from .practice.wording import HIDDEN

# With this much height for each unit, its delta stands below it, and its bias above it.
PITCH_FOR_DELTAS_BELOW, _PITCH_FOR_BIASES = 44, 62
# The phases that work on the weights into a unit.
WEIGHT_PHASES = (Phase.FORWARD, Phase.GRADIENT, Phase.UPDATE)
# No more links than this get labels and arrows for being lit.
MOST_LIT = 24
_ARROW = 5.5
_MOST_TRIES = 3
# The places to try on a link, as shares of its length.
_SHARES = np.linspace(0.06, 0.94, 45)
# Each form is narrower than the one before it.
_FORMS: tuple[Callable[[Label], Label], ...] = (lambda label: label, Label.stacked, Label.bare)
Thing = TypeVar("Thing", Link, Unit)


@dataclass(frozen=True)
class Wording:
    """The labels' words. `is_hidden` says whether practice hides a number of a phase, and of a unit."""

    theme: Theme
    walk: Walk
    notation: Notation
    is_hidden: Callable[[Phase, Unit | None], bool]
    is_in_time: bool
    # On paper no link is lit, and each weight is written as strongly as a lit one.
    is_printed: bool = False

    def number(self, value: float, phase: Phase | None = None, unit: Unit | None = None) -> str:
        is_hidden = phase is not None and self.is_hidden(phase, unit)
        return HIDDEN if is_hidden else number_text(value, self.notation.digits)

    def weight(self, link: Link, is_lit: bool, is_brief: bool = False) -> Label:
        """A link's weight or a bias, or what the stop makes of it. A brief update has no old value."""
        trace, stop, name = self.walk.trace, self.walk.stop, self.notation.weight(link)
        value, symbol = trace.weight(link, after=stop.phase == Phase.AFTER), without_layer(name.html)
        rim = "positive" if value > 0 else "negative" if value else "faint"
        label = partial(Label, self.theme, fill="card" if link.joins_units else "", rim=rim)
        if self.is_printed:
            return label(self.number(value), symbol, size=12.5 if link.joins_units else 11.5)
        if not is_lit:
            return label(
                self.number(value), "" if link.joins_units else symbol, ink="muted", rim="border", size=11
            )
        if stop.phase == Phase.GRADIENT and (gradient := trace.gradient_sum(link)):
            # In a recurrent network, each time step's copy of the weight shows its own term of the sum.
            is_shared = link.joins_units and len(gradient.left) > 1
            if self.is_in_time and stop.link and is_shared and trace.batch.size == 1:
                term = gradient.products[trace.network.architecture.tied_with(link).index(link)]
                sign = "+" if term >= 0 and not self.is_hidden(stop.phase, None) else ""
                return label(sign + self.number(term, stop.phase), ink="backward")
            symbol = without_layer(formula("∂{error}/∂{w}", error=self.notation.objective, w=name).html)
            return label(self.number(gradient.total, stop.phase), symbol, ink="backward")
        if stop.phase == Phase.UPDATE and (update := trace.update(link)):
            if is_brief:
                return label(self.number(update.new, stop.phase), symbol, " ← ")
            return label(f"{self.number(value)} → {self.number(update.new, stop.phase)}", symbol, ": ")
        return label(self.number(value), symbol)

    def delta(self, unit: Unit, is_current: bool) -> Label:
        trace, piece = self.walk.trace, self.walk.trace.active_piece(unit)
        number = self.number(trace.delta(unit, piece), Phase.BACKWARD, unit)
        symbol = without_layer(self.notation.delta(*unit, piece).html)
        ink, fill = ("card", "backward") if is_current else ("backward", "backward_tint")
        return Label(self.theme, number, symbol, ink=ink, fill=fill, rim=fill, size=11, bold=is_current)


class GraphLabels:
    """What matters most at this stop is placed first. What finds no place is left to the formulas."""

    def __init__(
        self,
        wording: Wording,
        geometry: Geometry,
        space: Space,
        current: set[Unit],
        lit: Sequence[Link],
        others: Sequence[Link],
    ) -> None:
        """`current` are the units that the stop works on. The `others` links get plain weights."""
        self._wording, self._geometry, self._space, self._current = wording, geometry, space, current
        self._px, self._stop = wording.theme.px, wording.walk.stop
        self.deltas: dict[Unit, Label] = {}
        self.weights: dict[Link, Label] = {}
        self.arrows: dict[Link, QPolygonF] = {}
        layers = sorted({layer for layer, _ in geometry.boxes} - {0})
        for layer in layers:
            self._place_deltas(layer)
            self._place_biases(layer)
        lit = lit if len(lit) <= MOST_LIT else []
        self._labeled = [*lit, *others]
        if self._stop.phase in (Phase.FORWARD, Phase.BACKWARD):
            for link in lit:
                self._place_arrow(link)
        self._place_on_links(lit, is_lit=True)
        for layer in layers:
            self._place_on_links([link for link in others if link.layer == layer], is_lit=False)

    @property
    def all(self) -> list[Label]:
        return [*self.deltas.values(), *self.weights.values()]

    def _place_all(
        self,
        labels: dict[Thing, Label],
        place: Callable[[Thing, Label], Label | None],
        forms: Iterable[Callable[[Label], Label]] = _FORMS,
    ) -> dict[Thing, Label]:
        """Labels that belong together take the same form, and are all shown or none."""
        for form in forms:
            order = list(labels)
            for _ in range(min(len(order), _MOST_TRIES)):
                placed: dict[Thing, Label] = {}
                for thing in order:
                    if (found := place(thing, form(labels[thing]))) is None:
                        break
                    placed[thing] = found
                else:
                    return placed
                self._space.give_back(list(placed.values()))
                if not placed:
                    break
                order.insert(0, order.pop(len(placed)))  # The one that found no place now chooses first.
        return {}

    def _units(self, layer: int) -> list[Unit]:
        return [(layer, number) for number in self._geometry.columns[layer].heights]

    def _place_deltas(self, layer: int) -> None:
        """Beside their units, the deltas take the side that faces away from the links of the stop."""
        stop, px, has_maps = self._stop, self._px, self._geometry.network.architecture.image is not None
        is_beside = has_maps or self._geometry.columns[layer].pitch < px(PITCH_FOR_DELTAS_BELOW)
        is_before_links = layer < stop.layer + (stop.phase == Phase.BACKWARD)
        side = -1 if is_before_links and not has_maps else 1

        def place(unit: Unit, label: Label) -> Label | None:
            box, size = self._geometry.boxes[unit], label.extent
            if is_beside:
                reach = (box.width() + size.width()) / 2 + px(3)
                return self._space.place(label, [box.center() + QPointF(side * reach, 0)])
            # It overlaps the rim of a round unit, as a badge does.
            drop = px(3) if box.height() > px(30) else size.height() / 2
            return self._space.place(label, [QPointF(box.center().x(), box.bottom() + drop)], on=box)

        labels = {
            unit: self._wording.delta(unit, unit in self._current and stop.phase == Phase.BACKWARD)
            for unit in self._units(layer)
            if stop.phase != Phase.AFTER and stop.has_reached(Stop(Phase.BACKWARD, *unit))
        }
        self.deltas |= self._place_all(labels, place, _FORMS[::2])

    def _place_biases(self, layer: int) -> None:
        """Where units stand close, only a bias that the stop works on is written, beside its unit.

        At its own stop, a normalization's scale or shift takes the bias's place.
        """
        stop, trace, px = self._stop, self._wording.walk.trace, self._px
        is_roomy = self._geometry.columns[layer].pitch >= px(_PITCH_FOR_BIASES)

        def place(link: Link, label: Label) -> Label | None:
            box, size = self._geometry.boxes[layer, link.unit], label.extent
            if is_roomy:
                return self._space.place(
                    label, [QPointF(box.center().x(), box.top() - px(2) - size.height() / 2)]
                )
            delta = self.deltas.get((layer, link.unit))
            right = max(delta.box.right(), box.right()) if delta else box.right()
            label = replace(label, fill="card", rim="border")  # Here it lies on the links.
            return self._space.place(
                label, [QPointF(right + px(4) + label.extent.width() / 2, box.center().y())]
            )

        lit, unlit = dict[Link, Label](), dict[Link, Label]()
        for unit in self._units(layer):
            link = Link(*unit, BIAS, 0, trace.active_piece(unit))
            if stop.link and stop.link.source in (SCALE, SHIFT) and unit in self._current:
                link = stop.link
            if not trace.network.architecture.has(link):
                continue
            is_worked = unit in self._current and stop.phase in WEIGHT_PHASES and not stop.softmax
            if is_worked and stop.link in (None, link):
                lit[link] = self._wording.weight(link, is_lit=True)
            elif is_roomy:
                unlit[link] = self._wording.weight(link, is_lit=False)
        for labels in (lit, unlit):
            self.weights |= self._place_all(labels, place, _FORMS[:1])

    def _place_on_links(self, links: Sequence[Link], is_lit: bool) -> None:
        """A label goes where the fewest of the other links pass under it, so that it is clear whose it is."""
        if not links:
            return
        geometry, layers = self._geometry, {link.layer for link in links}
        rank = {
            link: place for place, link in enumerate(each for each in self._labeled if each.layer in layers)
        }
        points = geometry.points_along([geometry.number_of[link] for link in rank], _SHARES)
        # Links from one unit are furthest apart at their ends, and links into one unit at their starts.
        fans_out = (
            len({(link.source, link.source_unit) for link in links}) == 1
            and self._stop.phase == Phase.BACKWARD
        )
        is_fan = fans_out or len({(link.layer, link.unit) for link in links}) == 1

        @cache
        def places(link: Link, width: float, height: float) -> list[QPointF]:
            own, size = points[rank[link]], QSizeF(width, height)
            across, down = (np.abs(own[:, None, None, axis] - points[None, ..., axis]) for axis in (0, 1))
            is_under = (across < width / 2) & (down < height / 2 + 1)
            # A piece of the link stays in sight between the label and its unit.
            inset = min(max((size.width() / 2 + self._px(12)) / (own[-1, 0] - own[0, 0] + 1), 0.28), 0.5)
            detour = np.abs(_SHARES - (1 - inset if fans_out else inset))
            order = np.argsort(is_under.any(axis=2).sum(axis=1) + detour)
            centers = [QPointF(x, y) for x, y in own[order].tolist()]
            pitch = geometry.columns[link.layer if fans_out else link.source].pitch
            if is_lit and is_fan and pitch < self._px(PITCH_FOR_DELTAS_BELOW):
                x, y = geometry.ends[geometry.number_of[link], int(fans_out)]
                centers.insert(0, QPointF(x + (size.width() / 2 + self._px(6)) * (-1 if fans_out else 1), y))
            return centers

        def place(link: Link, label: Label) -> Label | None:
            size = label.extent
            return self._space.place(label, places(link, size.width(), size.height()))

        # Many long labels would hide the links that they are about.
        forms = _FORMS if is_fan or len(links) <= 6 else _FORMS[2:]
        if is_lit and self._stop.phase in (Phase.FORWARD, Phase.BACKWARD):
            forms = forms[::2]  # A weight is clear without its name, so it is never stacked.
        tries = [(False, forms[:-1]), (True, forms)] if self._stop.phase == Phase.UPDATE else [(False, forms)]
        for is_brief, each in tries:
            labels = {link: self._wording.weight(link, is_lit, is_brief) for link in links}
            if placed := self._place_all(labels, place, each):
                self.weights |= placed
                return
        if is_fan or not is_lit:  # In practice, these numbers are what the student works with.
            found = {link: place(link, label.bare()) for link, label in labels.items()}
            self.weights |= {link: label for link, label in found.items() if label}

    def _place_arrow(self, link: Link) -> None:
        geometry, size = self._geometry, self._px(_ARROW)
        number, is_backward = geometry.number_of[link], self._stop.phase == Phase.BACKWARD
        shares = _SHARES[np.argsort(np.abs(_SHARES - (0.3 if is_backward else 0.7)))]
        centers = [QPointF(x, y) for x, y in geometry.points_along([number], shares)[0].tolist()]
        if (box := self._space.take(QSizeF(2.4 * size, 2.4 * size), centers)) is None:
            return
        share = min(
            zip(shares, centers, strict=True), key=lambda at: (at[1] - box.center()).manhattanLength()
        )[0]
        angle = 180 * is_backward - geometry.path(number).angleAtPercent(share)
        turn = QTransform().translate(box.center().x(), box.center().y()).rotate(angle)
        corners = [QPointF(1.2, 0), QPointF(-0.8, -0.85), QPointF(-0.8, 0.85)]
        self.arrows[link] = turn.map(QPolygonF([corner * size for corner in corners]))

    def boxes(self) -> list[QRectF]:
        return [*(label.box for label in self.all), *(arrow.boundingRect() for arrow in self.arrows.values())]
