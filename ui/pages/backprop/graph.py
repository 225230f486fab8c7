"""The network with one example's numbers in it, and the part that the current stop works on lit."""

from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF, QTransform

from playground.network.links import BIAS, Link, Unit
from playground.topics.backprop.stops import Phase, Stop

from ...figures import names
from ...figures.network.geometry import Geometry
from ...figures.network.links import draw_links, draw_pill, draw_tie_marks, link_width, pill_box
from ...panels.timeline import PHASES
from .canvas import StepCanvas
from .graph_maps import draw_step_maps
from .practice_wording import HIDDEN

_MOST_PILLS = 24
_PILL_PLACES = (0.3, 0.22, 0.38, 0.7, 0.78, 0.62, 0.5)
# So few weights that all can be written out, as in a textbook's figure.
_FEW_LINKS = 12


def _is_small(geometry: Geometry) -> bool:
    return len(geometry.links) <= _FEW_LINKS and not any(column.left_out for column in geometry.columns)


class StepGraph(StepCanvas):
    name = "step"

    def _lit_links(self, geometry: Geometry) -> list[Link]:
        stop = self.walk.stop
        if stop.link is not None:
            return [
                link
                for link in geometry.network.architecture.tied_with(stop.link)
                if link in geometry.number_of
            ]
        if stop.phase == Phase.BACKWARD:
            return [
                link
                for link in geometry.links
                if link.source == stop.layer and stop.unit in (None, link.source_unit)
            ]
        if stop.phase in (Phase.FORWARD, Phase.GRADIENT, Phase.UPDATE) and not stop.softmax:
            return [
                link for link in geometry.links if link.layer == stop.layer and stop.unit in (None, link.unit)
            ]
        return []

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        walk, theme = self.walk, self.theme
        weights = walk.trace.slots(walk.stop.phase == Phase.AFTER)[geometry.slots]
        lit = self._lit_links(geometry)
        self.draw_all_links(painter, geometry, weights, 0.2 if lit else 0.45)
        draw_links(painter, theme, geometry, weights, (geometry.number_of[link] for link in lit), 0.95)
        draw_tie_marks(painter, theme, geometry)
        if self.frame and self.project.dataset.image:
            draw_step_maps(painter, theme, geometry, walk, self.frame.scene.unit_maps[0])
        if len(lit) <= _MOST_PILLS:
            for link in lit:
                self._draw_arrow(
                    painter, geometry, geometry.number_of[link], weights[geometry.number_of[link]]
                )
        involved = {end for link in lit for end in ((link.layer, link.unit), (link.source, link.source_unit))}
        taken = [
            part
            for unit in geometry.boxes
            for part in self._draw_unit(painter, geometry, unit, unit in involved)
        ]
        others = [link for link in geometry.links if link not in lit] if _is_small(geometry) else []
        for link in (lit if len(lit) <= _MOST_PILLS else []) + others:
            self._draw_link_pill(painter, geometry, link, link in lit, taken)

    def _draw_arrow(self, painter: QPainter, geometry: Geometry, number: int, weight: float) -> None:
        phase = self.walk.stop.phase
        if phase not in (Phase.FORWARD, Phase.BACKWARD):
            return
        path, size = geometry.path(number), self.theme.px(4) + link_width(self.theme, weight) / 2
        share = 0.58 if phase == Phase.FORWARD else 0.42
        tip = path.pointAtPercent(share)
        turn = (
            QTransform()
            .translate(tip.x(), tip.y())
            .rotate(180 * (phase == Phase.BACKWARD) - path.angleAtPercent(share))
        )
        painter.setPen(QPen(self.theme.color("card"), 1))
        painter.setBrush(self.theme.color(PHASES[phase][1]))
        painter.drawPolygon(
            turn.map(QPolygonF([QPointF(1.3 * size, 0), QPointF(-size, -size), QPointF(-size, size)]))
        )

    def _found(self, value: float, phase: Phase, unit: Unit | None = None) -> str:
        return HIDDEN if self._is_hidden(phase, unit) else self._text(value)

    def _link_text(self, link: Link, is_lit: bool) -> tuple[str, str]:
        """What is written on a link or for a bias, and in which color."""
        trace, phase = self.walk.trace, self.walk.stop.phase
        weight = self._text(trace.weight(link, after=phase == Phase.AFTER))
        if is_lit and phase == Phase.GRADIENT and (gradient := trace.gradient_sum(link)):
            # Each step’s copy of the weight says what it adds to the sum.
            if self.is_in_time and self.walk.stop.link and link.joins_units and len(gradient.left) > 1:
                term = gradient.products[self.project.network.architecture.tied_with(link).index(link)]
                return "+" * bool(term >= 0 and not self._is_hidden(phase)) + self._found(
                    term, phase
                ), "backward"
            return f"∂ {self._found(gradient.total, phase)}", "backward"
        if is_lit and phase == Phase.UPDATE and (update := trace.update(link)):
            return f"{weight} → {self._found(update.new, phase)}", "ink"
        return weight, "ink" if is_lit else "muted"

    def _pill_places(self, geometry: Geometry, link: Link, is_lit: bool, box: QRectF) -> Iterator[QPointF]:
        """Links cross in the middle, where a number could belong to either: it goes where they are apart."""
        number, stop = geometry.number_of[link], self.walk.stop
        is_at_end = is_lit and stop.phase == Phase.BACKWARD
        column = geometry.columns[link.layer if is_at_end else link.source]
        is_round = self._is_round(column.pitch)
        if not is_round and stop.unit is not None and is_lit:
            inset = (box.width() / 2 + self.theme.px(4)) * (-1 if is_at_end else 1)
            x, y = geometry.ends[number, int(is_at_end)]
            yield QPointF(x + inset, y)
        if is_round or _is_small(geometry):
            path = geometry.path(number)
            yield from (path.pointAtPercent(1 - share if is_at_end else share) for share in _PILL_PLACES)

    def _draw_link_pill(
        self, painter: QPainter, geometry: Geometry, link: Link, is_lit: bool, taken: list[QRectF]
    ) -> None:
        """At the first free place along the link. Without one it is left out: the formula has the number."""
        (text, ink), size = self._link_text(link, is_lit), 12 if is_lit else 10.5
        box = pill_box(self.theme, QPointF(), text, size)
        for center in self._pill_places(geometry, link, is_lit, box):
            box.moveCenter(center)
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                draw_pill(painter, self.theme, box, text, ink, size=size)
                return

    def _draw_unit(
        self, painter: QPainter, geometry: Geometry, unit: Unit, is_involved: bool
    ) -> list[QRectF]:
        theme, px, box, stop = self.theme, self.theme.px, geometry.boxes[unit], self.walk.stop
        is_current = unit[0] == stop.layer and stop.unit in (None, unit[1])
        is_current &= not stop.softmax or unit in self.walk.units
        tone, radius = PHASES[stop.phase][1], box.height() / 2
        is_round = self._is_round(geometry.columns[unit[0]].pitch)
        if is_current:
            halo = px(6 if is_round else 2)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color(tone, 0.16))
            painter.drawRoundedRect(box.adjusted(-halo, -halo, halo, halo), radius + halo, radius + halo)
        rim = tone if is_current else "ink" if is_involved or unit == self.pointed else "faint"
        painter.setPen(QPen(theme.color(rim), px(2.4) if is_current else 1.3))
        painter.setBrush(theme.color("card"))
        painter.drawRoundedRect(box, radius, radius)

        name, after = self._notation.short_name(unit), stop.phase == Phase.AFTER
        if self._has_activity(unit):
            value, place = (
                self._found(self.walk.trace.activity(unit, after), Phase.FORWARD, unit),
                box.adjusted(-px(20), 0, px(20), 0),
            )
            if is_round:
                self.write(painter, box.translated(0, -0.23 * box.height()), name, 11.5)
                place.translate(0, 0.08 * box.height())
            elif room := self._name_room(unit[0]):
                self.write(painter, QRectF(box.left() + px(5), box.top(), room, box.height()), name, 11.5)
                place.translate(room / 2, 0)
            self.write(
                painter,
                place,
                value,
                min(13.5, 13.5 * (self._notation.digits + 3.4) / len(value)),
                "forward",
                bold=True,
            )
        else:
            self.write(painter, box, name, 13)
        self._draw_name(painter, box, unit, is_round)
        if unit[0] == 0:
            return [box]
        if is_round:
            self._draw_bias(painter, box, unit, is_current)
        if after or not stop.has_reached(Stop(Phase.BACKWARD, *unit)):
            return [box]
        return [
            box,
            self._draw_delta(painter, box, unit, is_round, is_current and stop.phase == Phase.BACKWARD),
        ]

    def _target_of(self, unit: Unit) -> int | None:
        """The one that an output predicts. Of a mixture's outputs, only the means do."""
        if unit[0] != self.project.network.architecture.depth:
            return None
        if (head := names.mixture_head(self.project)) is None:
            return unit[1]
        output = head.units[unit[1]]
        return output.target if output.role == "mean" else None

    def _draw_name(self, painter: QPainter, box: QRectF, unit: Unit, is_round: bool) -> None:
        dataset, px, align = self.project.dataset, self.theme.px, Qt.AlignmentFlag
        number = self._target_of(unit)
        if unit[0] == 0 and (
            not is_round or dataset.feature_names[unit[1]] != self._notation.short_name(unit)
        ):
            place = QRectF(
                box.left() - self.widest(dataset.feature_names) - px(9), box.top(), 0, box.height()
            )
            place.setRight(box.left() - px(9))
            self.write(painter, place, dataset.feature_names[unit[1]], ink="ink", align=align.AlignRight)
        elif number is not None and dataset.image:
            place = box.translated(box.width() + self._delta_room - px(4), 0)
            place.setWidth(self.widest(dataset.output_names) + px(8))
            is_target = dataset.task != "regression" and bool(self.walk.trace.targets[number])
            name, ink = self._notation.output_names[number], "ink" if is_target else "muted"
            self.write(painter, place, name, ink=ink, bold=is_target, align=align.AlignLeft)
        elif number is not None and is_round:
            name = self._notation.output_names[number]
            target = f"{self._notation.letters['target']} = {self._text(self.walk.trace.targets[number])}"
            lines = [name, target] if len(name) > 2 else [target]
            place = QRectF(box.right() + px(10), box.center().y() - px(8) * len(lines), 0, px(16))
            place.setRight(self.width())
            for line, text in enumerate(lines):
                self.write(
                    painter, place.translated(0, px(16) * line), text, ink="ink", align=align.AlignLeft
                )

    def _draw_bias(self, painter: QPainter, box: QRectF, unit: Unit, is_current: bool) -> None:
        stop, px = self.walk.stop, self.theme.px
        link = Link(*unit, BIAS, 0, self.walk.trace.active_piece(unit))
        if self.project.network.architecture.has(link):
            is_lit = (
                is_current
                and stop.link in (None, link)
                and stop.phase in (Phase.FORWARD, Phase.GRADIENT, Phase.UPDATE)
            )
            text, ink = self._link_text(link, is_lit)
            place = QRectF(
                box.center().x() - px(120), box.top() - px(19 if is_current else 15), px(240), px(14)
            )
            self.write(painter, place, f"b: {text}" if text.startswith("∂") else f"b = {text}", 10.5, ink)

    def _draw_delta(
        self, painter: QPainter, box: QRectF, unit: Unit, is_round: bool, is_current: bool
    ) -> QRectF:
        trace, theme = self.walk.trace, self.theme
        text = f"δ {self._found(trace.delta(unit, trace.active_piece(unit)), Phase.BACKWARD, unit)}"
        pill = pill_box(theme, QPointF(box.center().x(), box.bottom() + theme.px(1)), text, 11, bold=True)
        if not is_round:
            pill.moveCenter(QPointF(box.right() + pill.width() / 2 + theme.px(3), box.center().y()))
        ink, fill = ("card", "backward") if is_current else ("backward", "backward_tint")
        draw_pill(painter, theme, pill, text, ink, fill, fill, size=11, bold=True)
        return pill
