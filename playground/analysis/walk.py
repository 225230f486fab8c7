"""Everything that the Step view shows at one stop."""

from dataclasses import dataclass

import numpy as np

from playground.analysis.probing import Check, OperatingPoint, check_delta, check_gradient, operating_point
from playground.analysis.stops import Phase, Stop, Stride, all_stops, incoming_links, locate
from playground.analysis.trace import Trace
from playground.arrays import Array
from playground.data.dataset import Point
from playground.network.architecture import Link, Unit
from playground.project import Project

# A stop that spans more units or weights works out this many; a finer stride reaches the others.
MOST_ITEMS = 40
# No stride divides these, so they leave nothing out.
_UNDIVIDED_PHASES = (Phase.INPUT, Phase.ERROR, Phase.AFTER)


@dataclass(frozen=True)
class Walk:
    trace: Trace
    # The example's row in the dataset; None if it was typed.
    row: int | None
    stops: tuple[Stop, ...]
    index: int
    units: list[Unit]
    links: list[Link]
    left_out: int
    # By weight in the gradient phase, and by (unit, piece) going backward.
    checks: dict[Link | tuple[Unit, int], Check]
    operating_point: OperatingPoint

    @property
    def stop(self) -> Stop:
        return self.stops[self.index]


def example_of(project: Project, example: int | Point) -> tuple[Array, Array, int | None]:
    """Its inputs, targets and row. One that no longer fits the data gives way to one that does."""
    examples = project.dataset.examples
    if isinstance(example, Point):
        if (len(example.inputs), len(example.targets)) == (
            examples.inputs.shape[1],
            examples.targets.shape[1],
        ):
            return np.array(example.inputs), np.array(example.targets), None
        example = 0
    row = min(max(example, 0), len(examples.inputs) - 1)
    return examples.inputs[row], examples.targets[row], row


def trace_example(project: Project, example: int | Point) -> tuple[Trace, int | None]:
    inputs, targets, row = example_of(project, example)
    return Trace(project, inputs, targets), row


def walk_to(trace: Trace, row: int | None, stride: Stride, wanted: Stop) -> Walk:
    architecture = trace.network.architecture
    stops = all_stops(trace.network, trace.project.objective.head.function == "softmax", stride)
    index = locate(stops, wanted)
    stop = stops[index]
    numbers = range(architecture.sizes[stop.layer]) if stop.unit is None else [stop.unit]
    units = [(stop.layer, number) for number in numbers]
    links: list[Link] = []
    if stop.phase in (Phase.GRADIENT, Phase.UPDATE):
        incoming = incoming_links(trace.network)
        links = [stop.link] if stop.link else [link for unit in units for link in incoming[unit]]
    left_out = 0
    if stop.phase not in _UNDIVIDED_PHASES and not stop.softmax:
        left_out = max(len(links or units) - MOST_ITEMS, 0)
        units, links = units[:MOST_ITEMS], links[:MOST_ITEMS]

    checks: dict[Link | tuple[Unit, int], Check] = {}
    if stop.phase == Phase.BACKWARD:
        pieces = range(architecture.layer(stop.layer).pieces)
        checks = {(unit, piece): check_delta(trace, unit, piece) for unit in units for piece in pieces}
    elif stop.phase == Phase.GRADIENT:
        checks = {link: check for link in links if (check := check_gradient(trace, link))}
    point = operating_point(trace, units[0] if stop.layer else (1, 0), stop.phase == Phase.AFTER)
    return Walk(trace, row, stops, index, units, links, left_out, checks, point)
