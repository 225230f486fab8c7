"""The network with one example's numbers in it. The part that the current stop works on is highlighted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter, QPainterPath, QPen

from playground.arrays import Array
from playground.course.practice.questions import can_ask
from playground.data.sources import Listed
from playground.files.spreadsheet import Columns
from playground.network.links import Link, Unit
from playground.topics.backprop.stops import Phase, Stop, link_stop, unit_stop
from playground.topics.backprop.walk import Walk

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...figures.network.additions import Darkness, addition_keys
from ...figures.network.arrangement import Arrangement
from ...figures.network.canvas import GraphCanvas
from ...figures.network.flow import Flow, Stream
from ...figures.network.geometry import Geometry, Spacing
from ...figures.network.labels import Space
from ...figures.network.links import draw_links, draw_tie_marks, tie_marks
from ...figures.notation import Notation, number_text
from ...figures.points import describe_targets
from ...panels.own_figures import network_in
from ...panels.timeline import PHASES
from ...runtime.frame import Frame
from ...widgets.colors import UNIT_STRENGTH
from ...widgets.legend import Key
from ...widgets.pictures import draw_frame
from .example_card import example_words
from .graph_labels import MOST_LIT, PITCH_FOR_DELTAS_BELOW, WEIGHT_PHASES, GraphLabels, Wording
from .graph_maps import delta_places, draw_walk_maps, reached

# With less height than this for each unit, units are drawn as slim capsules.
_PITCH_FOR_CIRCLES = 74
# In a lower drawing all units are slim, however few they are.
_HEIGHT_FOR_CIRCLES = 190
_IMAGE_SIDE = 96
# Beside maps the units stand closer, so that ten classes fit.
_SPACING, _SPACING_ON_IMAGES = Spacing(23, 150), Spacing(21, 60)
_TITLE_HEIGHT = 18
_PAGE_WIDTH = 650


class _Note(NamedTuple):
    """A name or a target beside a unit."""

    box: QRectF
    text: str
    ink: str = "ink"
    bold: bool = False


def _ends(link: Link) -> set[Unit]:
    return {(link.layer, link.unit), *([(link.source, link.source_unit)] if link.joins_units else [])}


class BackpropGraph(GraphCanvas):
    name = "step"
    stop_chosen = Signal(object)
    # With at most this many links, all weights are written out, as in a textbook's figure.
    few_links = 12
    # How strongly the links are drawn while none of them is lit.
    link_opacity = 0.45
    is_printed = False
    # The links that a reading points at. They are lit in place of the stop's own.
    spotlight: frozenset[Link] | None = None

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.flow = Flow(self, self._stream)
        self._labels: tuple[Geometry, GraphLabels] | None = None

    def light(self, links: frozenset[Link] | None) -> None:
        if links != self.spotlight:
            self.spotlight, self._labels = links, None
            if not self.is_blank:
                self.refocus()
                self._start_flow()
            self.update()

    def _start_flow(self) -> None:
        """While training redraws the graph at every frame, nothing else moves in it."""
        flows = self.walk.stop.phase in (Phase.FORWARD, Phase.BACKWARD) and not self.is_passing
        self.flow.follow((self.walk.stop, self.walk.row, self.spotlight) if flows else None)

    def _stream(self) -> Stream | None:
        geometry, phase = self.places, self.walk.stop.phase
        if len(lit := self._lit_links(geometry)) > 4 * MOST_LIT:
            return None
        paths = [geometry.path(geometry.number_of[link]) for link in lit]
        return Stream(paths, PHASES[phase][1], phase == Phase.BACKWARD, self.labels.boxes())

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        self.walk: Walk = frame.walk
        self._quiz = frame.quiz
        # A beginner's first networks only compute, so they show no target.
        self._is_plain = frame.is_plain and frame.walk.stop.phase <= Phase.FORWARD
        self._notation = Notation(frame.project, frame.options.letters, frame.options.digits, {})
        metrics = QFontMetricsF(self.theme.font(13.5, bold=True))
        self._unit_width = metrics.horizontalAdvance("−0." + "0" * frame.options.digits) + self.theme.px(14)
        self.show_network(network_in(frame))
        self._wording = Wording(
            self.theme,
            self.walk,
            self._notation,
            self._is_hidden,
            self.arrangement.is_in_time,
            self.is_printed,
        )
        self._labels = None
        self._start_flow()
        walk, dataset = self.walk, frame.project.dataset
        targets = describe_targets(frame.project, walk.trace.raw_targets, frame.options.letters)
        if dataset.task == "multiclass" and isinstance(frame.project.experiment.data.source, Listed):
            # "t = 2" would contradict the targets beside the outputs.
            targets = tr("class {name}", name=dataset.output_names[int(walk.trace.raw_targets.argmax())])
        self.subtitle = f"{example_words(dataset, walk.row)} · {targets}"
        if walk.trace.batch.size > 1 and walk.stop.phase in (Phase.GRADIENT, Phase.UPDATE):
            self.subtitle = tr("δ of one example, gradients of the batch")
        self.caption = tr("Green activities flow forward, magenta deltas flow back.")
        self.outer_keys = []
        if dataset.image:
            self.outer_keys = [Key(tr("positive"), "scale", low_text=tr("negative"), strength=UNIT_STRENGTH)]
            self.caption = tr("The small squares are weights. Green goes forward, magenta back.")
        if frame.project.network.architecture.windows(1):
            self.outer_keys += [
                Key(tr("patch and position"), "line", self.theme.hex("forward")),
                Key(tr("a map’s deltas, on its right"), "line", self.theme.hex("backward")),
            ]
        self.outer_keys += addition_keys(self.theme, self.architecture)
        if walk.trace.network.dropouts:
            self.outer_keys.append(Key(tr("dark: dropped for one example"), "text"))
        self.hint = self.caption + " " + tr("Click a unit to jump to its step.")
        if self._is_plain:
            self.subtitle = ""
            self.caption = self.hint = tr("The numbers flow from left to right.")

    def darkness(self) -> Darkness:
        trace = self.walk.trace
        return {layer: 1 - mask[:, trace.column] for layer, mask in trace.network.mode.masks.items()}

    def lit_residuals(self) -> Mapping[int, str]:
        """Those that add a term to the stop's sums."""
        stop = self.walk.stop
        if self.is_printed or self.spotlight is not None:
            return {}
        if stop.phase == Phase.BACKWARD:
            return dict.fromkeys(self.walk.trace.residual_ends(stop.layer), "backward")
        return {stop.layer: "forward"} if stop.phase == Phase.FORWARD else {}

    def numbers(self) -> Columns:
        """In practice mode, the numbers that the walk has not yet found are left out."""
        trace, sizes = self.walk.trace, self.project.network.architecture.sizes
        units = [(layer, number) for layer, size in enumerate(sizes) for number in range(size)]
        inner = [(unit, trace.active_piece(unit)) for unit in units[sizes[0] :]]
        blank, is_practice = [None] * sizes[0], bool(self._quiz and can_ask(trace))

        def found(value: float, phase: Phase, unit: Unit) -> float | None:
            is_forward, stop = phase == Phase.FORWARD, self.walk.stop
            is_reached = self._has_activity(unit) if is_forward else stop.has_reached(Stop(phase, *unit))
            return None if is_practice and (self._is_hidden(phase, unit) or not is_reached) else value

        masks = [(trace.batch_mask(unit[0]) is not None, not trace.is_dropped(unit)) for unit in units]
        kept = [float(is_kept) if has_mask else None for has_mask, is_kept in masks]
        return [
            ("unit", [names.unit_name(self.project, unit, self._notation.book) for unit in units]),
            ("net input", [*blank, *(found(trace.net_input(*at), Phase.FORWARD, at[0]) for at in inner)]),
            ("activity", [found(trace.activity(unit), Phase.FORWARD, unit) for unit in units]),
            ("delta", [*blank, *(found(trace.delta(*at), Phase.BACKWARD, at[0]) for at in inner)]),
            *([("mask", kept)] if trace.network.dropouts else []),
        ]

    def _is_hidden(self, phase: Phase, unit: Unit | None = None) -> bool:
        """Whether practice mode hides a number of this phase (and of this unit) for the student to find."""
        hidden = self._quiz.hidden if self._quiz else []
        return self.walk.stop.phase == phase and any(unit in (None, each.unit) for each in hidden)

    def _has_activity(self, unit: Unit) -> bool:
        """Whether the walk has computed this unit's activity yet."""
        is_softmax = self._needs_softmax(unit)
        computed_at = Stop(Phase.FORWARD, unit[0], softmax=True) if is_softmax else Stop(Phase.FORWARD, *unit)
        return unit[0] == 0 or self.walk.stop.has_reached(computed_at)

    def _needs_softmax(self, unit: Unit) -> bool:
        if unit[0] != self.project.network.architecture.depth:
            return False
        head = names.mixture_head(self.project)
        return unit[1] < head.components if head else self.project.objective.head.function == "softmax"

    def _is_round(self, pitch: float) -> bool:
        return pitch >= self.theme.px(_PITCH_FOR_CIRCLES) and self.height() >= self.theme.px(
            _HEIGHT_FOR_CIRCLES
        )

    def _name_room(self, layer: int) -> float:
        """The width for a name inside a slim unit. Only a mixture's outputs need names to be told apart."""
        is_named = layer == self.project.network.architecture.depth and self.walk.components is not None
        return self.widest(names.output_unit_names(self.project)) + self.theme.px(6) if is_named else 0

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        if not self._is_round(pitch):
            width = self._unit_width + self.theme.px(4) + self._name_room(layer)
            return QSizeF(width, min(self.theme.px(23), pitch - 2))
        height = min(pitch - self.theme.px(31), self.theme.px(66))
        return QSizeF(max(self._unit_width, height), height)

    def arrange(self) -> Arrangement:
        return Arrangement(
            self.project.network,
            self.theme,
            self._unit_width + max(self.theme.px(80), self._unit_width + self.theme.px(8)),
            self._side_margins(),
            # Maps are narrower than units with their deltas.
            map_column_width=self.theme.px(108),
            spacing=_SPACING_ON_IMAGES if self.project.dataset.image else _SPACING,
            map_spacing=Spacing(26, 110),
            image_side=_IMAGE_SIDE,
            map_side=54,
            gives_way=True,
            has_straight_links=self.is_printed,
        )

    def _side_margins(self) -> tuple[float, float]:
        dataset, px = self.project.dataset, self.theme.px
        half, output_name = max(self._unit_width, px(66)) / 2, self.widest(dataset.output_names)
        right = half + self._name_room(self.project.network.architecture.depth) / 2
        if dataset.image:
            return px(_IMAGE_SIDE / 2 + 6), right + self._delta_room + output_name
        left = half + self.widest(dataset.feature_names) + px(12)
        return left, right + max(output_name, self._unit_width) + px(24)

    @property
    def _delta_room(self) -> float:
        """The width for a delta beside a slim unit."""
        return self._unit_width + self.theme.px(36)

    def focus(self, layer: int) -> int:
        """The unit to keep in view: the stop's own, its weight's source, or its match across subsampling."""
        stop, architecture = self.walk.stop, self.project.network.architecture
        own, positions = (stop.unit or 0) if stop.map is None else stop.map, architecture.positions(layer)
        pointed_at = {unit for link in self.spotlight or () for on, unit in _ends(link) if on == layer}
        if len(pointed_at) == 1:
            return pointed_at.pop() // positions * positions
        if stop.link and stop.link.source == layer:
            return stop.link.source_unit // positions * positions
        is_pair = abs(layer - stop.layer) == 1 and not architecture.layer(max(layer, stop.layer)).has_weights
        return own * positions if layer == stop.layer or is_pair else 0

    def _text(self, value: float) -> str:
        return number_text(value, self._notation.digits)

    def _delta_at(self, point: QPointF) -> Unit | None:
        return delta_places(self.theme, self.places, self.walk).unit_at(point)

    def thing_at(self, point: QPointF) -> Unit | Link | None:
        return self._delta_at(point) or super().thing_at(point)

    def number_on(self, link: Link) -> float:
        return self.walk.trace.weight(link, after=self.walk.stop.phase == Phase.AFTER)

    def describe(self, thing: Unit | Link) -> str:
        """A unit on a map has no room for its numbers, so they are read out, once the walk has found them."""
        if isinstance(thing, Link) or not self.project.network.architecture.shapes[thing[0]]:
            return super().describe(thing)
        walk, (layer, number) = self.walk, thing
        parts = [names.unit_name(self.project, thing, self._notation.book)]
        after = walk.stop.phase == Phase.AFTER
        if not layer or number < reached(walk, Phase.FORWARD, layer):
            parts.append(tr("activity {value}", value=self._text(walk.trace.activity(thing, after))))
        if layer and not after and number < reached(walk, Phase.BACKWARD, layer):
            delta = walk.trace.delta(thing, walk.trace.active_piece(thing))
            parts.append(tr("delta {value}", value=self._text(delta)))
        if walk.trace.is_dropped(thing):
            parts.append(tr("dropped"))
        return " · ".join(parts)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a unit goes to its stop in this phase. Another goes to its stop in the other pass."""
        super().mousePressEvent(event)
        thing, stop, network = self.thing_at(event.position()), self.walk.stop, self.project.network
        if isinstance(thing, Link):
            phase = Phase.UPDATE if stop.phase == Phase.UPDATE else Phase.GRADIENT
            self.stop_chosen.emit(link_stop(network, phase, thing))
        elif thing is not None and thing[0] == 0:
            self.stop_chosen.emit(Stop())
        elif thing is not None:
            phase = stop.phase if Phase.BACKWARD <= stop.phase <= Phase.UPDATE else Phase.FORWARD
            if network.architecture.shapes[thing[0]]:  # A map leads forward, and a delta map backward.
                phase = Phase.FORWARD
            if self._delta_at(event.position()):
                phase = Phase.BACKWARD
            elif stop.covers(unit_stop(network, phase, thing)):
                phase = Phase.BACKWARD if phase == Phase.FORWARD else Phase.FORWARD
            self.stop_chosen.emit(unit_stop(network, phase, thing))

    def _lit_links(self, geometry: Geometry) -> list[Link]:
        """The links that are highlighted."""
        if self.spotlight is not None:
            return [link for link in geometry.links if link in self.spotlight]
        return self._links_of_stop(geometry)

    def _links_of_stop(self, geometry: Geometry) -> list[Link]:
        stop, links = self.walk.stop, geometry.links
        if stop.link is not None:
            tied = geometry.network.architecture.tied_with(stop.link)
            return [link for link in tied if link in geometry.number_of]
        if stop.phase == Phase.BACKWARD:
            return [
                link for link in links if link.source == stop.layer and stop.unit in (None, link.source_unit)
            ]
        if stop.phase in WEIGHT_PHASES and not stop.softmax:
            return [link for link in links if link.layer == stop.layer and stop.unit in (None, link.unit)]
        return []

    def _units_of_stop(self, geometry: Geometry) -> set[Unit]:
        stop = self.walk.stop
        units = {unit for unit in geometry.boxes if unit[0] == stop.layer and stop.unit in (None, unit[1])}
        return units.intersection(self.walk.units) if stop.softmax else units

    @property
    def labels(self) -> GraphLabels:
        geometry = self.places
        if self._labels is None or self._labels[0] is not geometry:
            lit = self._lit_links(geometry)
            is_small = len(geometry.links) <= self.few_links and not any(c.left_out for c in geometry.columns)
            others = (
                [link for link in geometry.links if link not in lit]
                if is_small and not self.spotlight
                else []
            )
            space = Space(
                QRectF(self.rect()).adjusted(0, self.theme.px(_TITLE_HEIGHT), 0, 0), self.fixed_boxes()
            )
            current = self._units_of_stop(geometry)
            if self.spotlight:
                current &= set[Unit]().union(*map(_ends, self.spotlight))
            self._labels = geometry, GraphLabels(self._wording, geometry, space, current, lit, others)
        return self._labels[1]

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """It goes around the part's labels too, so that the glow crosses out no number."""
        outline, place, gap = super().outline_of(part, numbers), tuple(map(int, numbers)), self.theme.px(5)
        if outline.isEmpty():
            return outline
        if part == "link":
            own = [label for link, label in self.labels.weights.items() if link == Link(*place)]
        else:
            biases = {(k.layer, k.unit): each for k, each in self.labels.weights.items() if not k.joins_units}
            of_units = (*biases.items(), *self.labels.deltas.items())
            own = [label for unit, label in of_units if unit[: len(place)] == place]
        for label in own:
            around, box = QPainterPath(), label.box.adjusted(-gap, -gap, gap, gap)
            around.addRoundedRect(box if part == "link" else box | outline.boundingRect(), 2 * gap, 2 * gap)
            outline = outline.united(around) if part == "link" else around
        return outline

    def fixed_boxes(self) -> list[QRectF]:
        """All that no label may cover."""
        geometry = self.places
        return [
            *geometry.boxes.values(),
            *geometry.maps.values(),
            *(tag.box for tag in self.additions.tags),
            *(strip.box for strip in geometry.strips.values()),
            *(note.box for unit in geometry.boxes for note in self._notes(geometry, unit)),
            *(box for box, _ in tie_marks(self.theme, geometry)),
            *(self._left_out_pill(column)[0] for column in geometry.columns if column.left_out),
        ]

    def draw_network(self, painter: QPainter, geometry: Geometry) -> None:
        walk, theme, tone = self.walk, self.theme, PHASES[self.walk.stop.phase][1]
        weights = walk.trace.slots(walk.stop.phase == Phase.AFTER)[geometry.slots]
        lit = self._lit_links(geometry)
        self._draw_links(painter, geometry, weights, lit)
        draw_tie_marks(painter, theme, geometry)
        if self.project.dataset.image:
            draw_walk_maps(painter, theme, geometry, walk, self.picture.scene.unit_maps[0])
            for cell in filter(None, map(geometry.weight_rect, self.spotlight or ())):
                draw_frame(painter, theme, cell, tone)
        ends = [_ends(link) for link in self.spotlight or lit]
        involved, current = set[Unit]().union(*ends), self._units_of_stop(geometry)
        # The unit that all lit links share is the one whose number they make.
        hubs = set.intersection(*ends) if len(ends) > 1 else set()
        for unit in geometry.boxes:
            if self.spotlight and unit in involved:
                self._draw_unit(painter, geometry, unit, tone, 1.0 if unit in hubs else 0.16)
            elif unit in current and not self.spotlight:
                self._draw_halo(painter, geometry.boxes[unit], tone)
                self._draw_unit(painter, geometry, unit, tone)
            else:
                self._draw_unit(
                    painter,
                    geometry,
                    unit,
                    "ink" if unit in involved or unit == self.pointed else "faint",
                    is_thin=True,
                )
        painter.setPen(QPen(theme.color("card"), theme.scale))
        painter.setBrush(theme.color(tone))
        for arrow in self.labels.arrows.values():
            painter.drawPolygon(arrow)
        for label in self.labels.all:
            label.draw(painter)

    def _draw_links(self, painter: QPainter, geometry: Geometry, weights: Array, lit: list[Link]) -> None:
        """The links of the stop keep the colors of their signs. A spotlight gives them the phase's color."""
        theme, numbers = self.theme, [geometry.number_of[link] for link in lit]
        self.draw_all_links(painter, geometry, weights, 0.2 if lit or self.spotlight else self.link_opacity)
        if not self.spotlight:
            draw_links(painter, theme, geometry, weights, numbers, 0.95)
            return
        width = theme.scale * (3.0 if len(lit) <= MOST_LIT else 1.0)
        pen = QPen(theme.color(PHASES[self.walk.stop.phase][1]), width, c=Qt.PenCapStyle.FlatCap)
        for number in numbers:
            painter.strokePath(geometry.path(number), pen)

    def _draw_halo(self, painter: QPainter, box: QRectF, tone: str) -> None:
        halo = self.theme.px(5 if box.height() > self.theme.px(30) else 2)
        radius = box.height() / 2 + halo
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self.theme.color(tone, 0.16))
        painter.drawRoundedRect(box.adjusted(-halo, -halo, halo, halo), radius, radius)

    def _draw_unit(
        self,
        painter: QPainter,
        geometry: Geometry,
        unit: Unit,
        rim: str,
        fill: float = 0.0,
        is_thin: bool = False,
    ) -> None:
        """`fill` is how strongly the unit takes the color of its rim."""
        theme, px, box = self.theme, self.theme.px, geometry.boxes[unit]
        painter.setPen(QPen(theme.color(rim), 1.3 if is_thin else px(2.4)))
        for brush in (theme.color("card"), *([theme.color(rim, fill)] if fill else [])):
            painter.setBrush(brush)
            painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        name_ink, ink = ("card", "card") if fill == 1 else ("muted", "forward")
        if self.walk.trace.is_dropped(unit):  # Only the strongest ink can be read through the dark veil.
            name_ink = ink = "ink"
        name, after = self._notation.short_name(unit), self.walk.stop.phase == Phase.AFTER
        if self._has_activity(unit):
            value = self._wording.number(self.walk.trace.activity(unit, after), Phase.FORWARD, unit)
            place = box.adjusted(-px(20), 0, px(20), 0)
            if self._is_round(geometry.columns[unit[0]].pitch):
                self.write(painter, box.translated(0, -0.25 * box.height()), name, 11.5, name_ink)
                place.translate(0, 0.08 * box.height())
            elif room := self._name_room(unit[0]):
                self.write(
                    painter, QRectF(box.left() + px(5), box.top(), room, box.height()), name, 11.5, name_ink
                )
                place.translate(room / 2, 0)
            size = min(13.5, 13.5 * (self._notation.digits + 3.4) / len(value))
            self.write(painter, place, value, size, ink, bold=True)
        else:
            self.write(painter, box, name, 13, name_ink)
        for note in self._notes(geometry, unit):
            self.write(painter, note.box, note.text, ink=note.ink, bold=note.bold)

    def _target_of(self, unit: Unit) -> int | None:
        """The index of the target that an output unit predicts. In a mixture, only the means predict one."""
        if unit[0] != self.project.network.architecture.depth:
            return None
        if (head := names.mixture_head(self.project)) is None:
            return unit[1]
        output = head.units[unit[1]]
        return output.target if output.role == "mean" else None

    def _notes(self, geometry: Geometry, unit: Unit) -> Iterator[_Note]:
        dataset, px, box = self.project.dataset, self.theme.px, geometry.boxes[unit]
        number, pitch = self._target_of(unit), geometry.columns[unit[0]].pitch
        top = box.center().y() - px(8)
        if unit[0] == 0:
            name, inside = dataset.feature_names[unit[1]], self._notation.short_name(unit)
            if not self._is_round(pitch) or inside not in (name, f"{name}₁"):
                width = self.widest([name])
                yield _Note(QRectF(box.left() - width - px(8), top, width, px(16)), name)
        elif number is not None and dataset.image:
            is_target = dataset.task != "regression" and bool(self.walk.trace.targets[number])
            name = self._notation.output_names[number]
            place = QRectF(box.right() + self._delta_room - px(6), top, self.widest([name]) + px(8), px(16))
            yield _Note(place, name, "ink" if is_target else "muted", is_target)
        elif number is not None and pitch >= px(PITCH_FOR_DELTAS_BELOW) and not self._is_plain:
            name = self._notation.output_names[number]
            target = f"{self._notation.letters['target']} = {self._text(self.walk.trace.targets[number])}"
            lines = [name, target] if len(name) > 2 and self._is_round(pitch) else [target]
            for line, text in enumerate(lines):
                left, y = box.right() + px(10), top + px(16) * (line - (len(lines) - 1) / 2)
                yield _Note(QRectF(left, y, min(self.widest([text]), self.width() - left), px(16)), text)


class SolutionGraph(BackpropGraph):
    """The graph of a worked solution. No step is singled out, and every link has its weight."""

    few_links = 48
    link_opacity = 0.85
    is_printed = True

    def _links_of_stop(self, geometry: Geometry) -> list[Link]:
        return []

    def _units_of_stop(self, geometry: Geometry) -> set[Unit]:
        return set()

    def paper_size(self) -> QSize:
        """A page is narrow and long, so the links get their room from the height."""
        size = super().paper_size()
        if self.project.dataset.image or self.family:
            return size
        width = max(self.arrangement.least_size().width() + 90 * self.architecture.depth, _PAGE_WIDTH)
        return QSize(width, max(size.height(), 134 * min(max(self.architecture.sizes), 5)))
