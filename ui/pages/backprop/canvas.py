"""The Step view's graph apart from its painting: sizes, captions, read-outs and clicks."""

from PySide6.QtCore import QPointF, QSizeF, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent

from playground.course.practice.questions import can_ask
from playground.data.sources import Listed
from playground.files.spreadsheet import Columns
from playground.network.links import Link, Unit
from playground.topics.backprop.stops import Phase, Stop, link_stop, unit_stop
from playground.topics.backprop.walk import Walk

from ...base.text import tr
from ...figures import names
from ...figures.network.canvas import GraphCanvas
from ...figures.network.geometry import Spacing
from ...figures.notation import Notation, number_text
from ...figures.points import describe_targets
from ...runtime.frame import Frame
from ...widgets.colors import UNIT_STRENGTH
from ...widgets.legend import Key
from .example_names import example_words
from .graph_maps import delta_places, reached

# With less height than this for each unit, units are drawn as slim capsules.
_PITCH_FOR_CIRCLES = 72
_MAP_COLUMN_WIDTH = 108
# Beside maps the units stand closer, so that ten classes fit.
_SPACING, _SPACING_ON_IMAGES = Spacing(27, 150), Spacing(21, 60)


class StepCanvas(GraphCanvas):
    map_spacing = Spacing(26, 110)
    image_side, map_side = 96, 54
    stop_chosen = Signal(object)

    @property
    def walk(self) -> Walk:
        assert self.frame is not None
        assert self.frame.walk is not None
        return self.frame.walk

    def present(self, frame: Frame) -> None:
        self._notation = Notation(frame.project, frame.options.letters, frame.options.digits, {})
        widest_number = "−0." + "0" * frame.options.digits
        self._unit_width = QFontMetricsF(self.theme.font(13.5, bold=True)).horizontalAdvance(
            widest_number
        ) + self.theme.px(14)
        self.spacing = _SPACING_ON_IMAGES if frame.project.dataset.image else _SPACING
        super().present(frame)
        walk, dataset = self.walk, frame.project.dataset
        targets = describe_targets(frame.project, walk.trace.raw_targets, frame.options.letters)
        if dataset.task == "multiclass" and isinstance(frame.project.experiment.data.source, Listed):
            # "t = 2" would contradict the targets beside the outputs.
            targets = tr("class {name}", name=dataset.output_names[int(walk.trace.raw_targets.argmax())])
        self.subtitle = f"{example_words(dataset, walk.row)} · {targets}"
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
        self.hint = self.caption + " " + tr("Click a unit to jump to its step.")

    def numbers(self) -> Columns:
        """In practice, without those of the units that the walk has not finished."""
        trace, sizes = self.walk.trace, self.project.network.architecture.sizes
        units = [(layer, number) for layer, size in enumerate(sizes) for number in range(size)]
        inner = [(unit, trace.active_piece(unit)) for unit in units[sizes[0] :]]
        blank, is_practice = [None] * sizes[0], bool(self.frame and self.frame.quiz and can_ask(trace))

        def found(value: float, phase: Phase, unit: Unit) -> float | None:
            is_forward, stop = phase == Phase.FORWARD, self.walk.stop
            is_reached = self._has_activity(unit) if is_forward else stop.has_reached(Stop(phase, *unit))
            return None if is_practice and (self._is_hidden(phase, unit) or not is_reached) else value

        return [
            ("unit", [names.unit_name(self.project, unit, self._notation.book) for unit in units]),
            ("net input", [*blank, *(found(trace.net_input(*at), Phase.FORWARD, at[0]) for at in inner)]),
            ("activity", [found(trace.activity(unit), Phase.FORWARD, unit) for unit in units]),
            ("delta", [*blank, *(found(trace.delta(*at), Phase.BACKWARD, at[0]) for at in inner)]),
        ]

    def _is_hidden(self, phase: Phase, unit: Unit | None = None) -> bool:
        """A number of this phase, and of this unit, is for the student to find."""
        hidden = self.frame.quiz.hidden if self.frame and self.frame.quiz else []
        return self.walk.stop.phase == phase and any(unit in (None, each.unit) for each in hidden)

    def _has_activity(self, unit: Unit) -> bool:
        """The walk has come to it."""
        is_softmax = self._needs_softmax(unit)
        computed_at = Stop(Phase.FORWARD, unit[0], softmax=True) if is_softmax else Stop(Phase.FORWARD, *unit)
        return unit[0] == 0 or self.walk.stop.has_reached(computed_at)

    def _needs_softmax(self, unit: Unit) -> bool:
        if unit[0] != self.project.network.architecture.depth:
            return False
        head = names.mixture_head(self.project)
        return unit[1] < head.components if head else self.project.objective.head.function == "softmax"

    def _is_round(self, pitch: float) -> bool:
        return pitch >= self.theme.px(_PITCH_FOR_CIRCLES)

    def _name_room(self, layer: int) -> float:
        """Inside a slim unit. Only a mixture's outputs cannot be told by their place."""
        is_named = layer == self.project.network.architecture.depth and self.walk.components is not None
        return self.widest(names.output_unit_names(self.project)) + self.theme.px(6) if is_named else 0

    def unit_size(self, layer: int, pitch: float) -> QSizeF:
        if not self._is_round(pitch):
            width = self._unit_width + self.theme.px(4) + self._name_room(layer)
            return QSizeF(width, min(self.theme.px(23), pitch - 2))
        height = min(pitch - self.theme.px(28), self.theme.px(66))
        return QSizeF(max(self._unit_width, height), height)

    def column_width(self) -> float:
        return self._unit_width + self.theme.px(80)

    def _least_steps(self) -> list[float]:
        """Maps are narrower than units with their deltas."""
        shapes = self.project.network.architecture.shapes
        saved = self.column_width() - self.theme.px(_MAP_COLUMN_WIDTH)
        return [
            step - saved * bool(shape) for step, shape in zip(super()._least_steps(), shapes, strict=False)
        ]

    def side_margins(self) -> tuple[float, float]:
        dataset, half = self.project.dataset, max(self._unit_width, self.theme.px(66)) / 2
        named = self._name_room(self.project.network.architecture.depth) / 2
        outputs = max(self.widest(dataset.output_names), self._unit_width) + named
        if dataset.image:
            return self.theme.px(self.image_side / 2 + 6), half + named + self._delta_room + self.widest(
                dataset.output_names
            )
        return half + self.widest(dataset.feature_names) + self.theme.px(12), half + outputs + self.theme.px(
            24
        )

    @property
    def _delta_room(self) -> float:
        """Beside a slim unit."""
        return self._unit_width + self.theme.px(20)

    def focus(self, layer: int) -> int:
        """The stop's own unit or map, the one that its weight comes from, or its subsampled twin."""
        stop, architecture = self.walk.stop, self.project.network.architecture
        own, positions = (stop.unit or 0) if stop.map is None else stop.map, architecture.positions(layer)
        if stop.link and stop.link.source == layer:
            return stop.link.source_unit // positions * positions
        is_twin = abs(layer - stop.layer) == 1 and not architecture.layer(max(layer, stop.layer)).has_weights
        return own * positions if layer == stop.layer or is_twin else 0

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
        return " · ".join(parts)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A unit leads to its step in this phase, and from there to its step in the other direction."""
        super().mousePressEvent(event)
        thing, stop, network = self.thing_at(event.position()), self.walk.stop, self.project.network
        if isinstance(thing, Link):
            phase = Phase.UPDATE if stop.phase == Phase.UPDATE else Phase.GRADIENT
            self.stop_chosen.emit(link_stop(network, phase, thing))
        elif thing is not None and thing[0] == 0:
            self.stop_chosen.emit(Stop())
        elif thing is not None:
            phase = stop.phase if Phase.BACKWARD <= stop.phase <= Phase.UPDATE else Phase.FORWARD
            if network.architecture.shapes[thing[0]]:  # Its map leads forward, and its delta map back.
                phase = Phase.FORWARD
            if self._delta_at(event.position()):
                phase = Phase.BACKWARD
            elif stop.covers(unit_stop(network, phase, thing)):
                phase = Phase.BACKWARD if phase == Phase.FORWARD else Phase.FORWARD
            self.stop_chosen.emit(unit_stop(network, phase, thing))
