"""The stages of the reading, and which of them a stop of the walk leads to."""

from typing import NamedTuple

from playground.messages import mark
from playground.topics.backprop.inner_slopes import couples_examples
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk
from playground.topics.backprop.why import COUPLED, Why, explain

from ....base.text import tr
from ....runtime.frame import Frame
from ....runtime.options import Options
from ..options import BackpropOptions, Stage

# stage: (name, color)
STAGES: dict[Stage, tuple[str, str]] = {
    "nudge": (mark("Nudge"), "forward"),
    "path": (mark("One path"), "forward"),
    "sum": (mark("All paths"), "forward"),
    "fold": (mark("Into deltas"), "backward"),
    "count": (mark("Work saved"), "backward"),
    "output": (mark("Output δ"), "backward"),
}
WITH_NUDGE: tuple[Stage, ...] = ("nudge", "path", "sum")


class Place(NamedTuple):
    """One screen. The folding has one for each layer."""

    stage: Stage
    layer: int = 0


class Screen(NamedTuple):
    """What the reading makes of a frame. `why` is None if there is an obstacle."""

    stage: Stage
    why: Why | None

    @property
    def places(self) -> list[Place]:
        layers = self.why.layers if self.why else (0,)
        return [Place(stage, layer) for stage in STAGES for layer in (layers if stage == "fold" else (0,))]

    def index_of(self, wanted: Place) -> int:
        """A layer that this weight's paths do not reach gives way to the nearest that they do."""
        places = self.places
        same = (index for index, place in enumerate(places) if place.stage == wanted.stage)
        return min(same, key=lambda index: abs(places[index].layer - wanted.layer))


def obstacle_in(frame: Frame) -> str:
    """Why the reading has nothing to show. It is empty if all is well."""
    if frame.walk and couples_examples(frame.walk.trace):
        return tr(COUPLED)
    return "" if frame.reading.why else tr("This network has no weight to nudge.")


def place_in(options: Options, depth: int) -> Place:
    """The screen that the user chose or, if the walk has moved since, the one that explains its stop."""
    own, stop = options[BackpropOptions].why, options.stop
    if own.chosen_at == stop:
        return Place(own.stage, own.layer or depth)
    if stop.phase == Phase.BACKWARD:
        return Place("output") if stop.layer >= depth else Place("fold", stop.layer)
    return Place("sum" if stop.phase in (Phase.GRADIENT, Phase.UPDATE) else "nudge")


def read(walk: Walk, options: Options) -> Screen:
    stage, layer = place_in(options, walk.trace.network.architecture.depth)
    if couples_examples(walk.trace):
        return Screen(stage, None)
    return Screen(stage, explain(walk.trace, options.stop, options[BackpropOptions].why.nudge, layer))
