"""Everything that the Backprop view shows at one stop (PRML 5.3.1, NNDL 4.4)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, Point
from playground.messages import Refusal
from playground.network.heads.mixture import MixtureHead
from playground.network.links import MIXTURE, Link, Unit
from playground.network.network import Network
from playground.project import Project
from playground.topics.backprop import probing
from playground.topics.backprop.chosen_example import example_of
from playground.topics.backprop.component_trace import ComponentTrace, trace_components
from playground.topics.backprop.penalty_trace import PenaltyTrace, trace_penalties
from playground.topics.backprop.probing import Check, OperatingPoint
from playground.topics.backprop.stops import (
    Phase,
    Stop,
    Stops,
    Stride,
    all_stops,
    link_in,
    locate,
    owners,
    weight_slots,
)
from playground.topics.backprop.trace import MiniBatch, Trace
from playground.training.run import next_batch

# A stop that spans more units or weights works out this many; a finer stride reaches the others.
MOST_ITEMS = 40
# On images the grids show all the numbers, so fewer rows will do. Ten classes still fit.
MOST_ITEMS_ON_IMAGES = 10
MOST_IN_A_BATCH = 2_000
MOST_NUMBERS_IN_A_NODE = 2_000_000
# These phases are never split into smaller stops, so they must show all of their units.
_UNDIVIDED_PHASES = (Phase.INPUT, Phase.ERROR, Phase.AFTER)


@dataclass(frozen=True)
class Walk:
    trace: Trace
    # The example's row in the dataset, or None if it was typed. Transformed copies follow the last row.
    row: int | None
    stops: Stops
    index: int
    # The units and weights that are worked out. A whole map is represented by its strongest position.
    units: list[Unit]
    links: list[Link]
    left_out: int
    # The gradient checks: by weight in the gradient phase, and by (unit, piece) going backward.
    checks: dict[Link | tuple[Unit, int], Check]
    operating_point: OperatingPoint
    penalties: PenaltyTrace
    # None unless the head is a mixture density.
    components: ComponentTrace | None

    @cached_property
    def stop(self) -> Stop:
        return self.stops[self.index]


def copy_count(dataset: Dataset) -> int:
    return dataset.batches["training"].size - len(dataset.rows["training"])


def original_of(dataset: Dataset, row: int) -> tuple[int, int]:
    """The row that an example was copied from, and which copy it is; 0 if it is the row itself."""
    if row < len(dataset.row_ids):
        return row, 0
    copy, place = divmod(row - len(dataset.row_ids), len(dataset.rows["training"]))
    return int(dataset.rows["training"][place]), copy + 1


def _example_or_copy(project: Project, example: int | Point) -> tuple[Array, Array, int | None]:
    dataset = project.dataset
    if isinstance(example, int) and 0 <= (copy := example - len(dataset.row_ids)) < copy_count(dataset):
        inputs = dataset.batches["training"].take(np.array([len(dataset.rows["training"]) + copy])).rows[0]
        return inputs, dataset.examples.targets[original_of(dataset, example)[0]], example
    return example_of(project, example)


def trace_example(project: Project, example: int | Point) -> tuple[Trace, int | None]:
    inputs, targets, row = _example_or_copy(project, example)
    return Trace(project, inputs, targets), row


def largest_batch(network: Network) -> int:
    """The most examples that a walk keeps on one tape."""
    return max(min(MOST_IN_A_BATCH, MOST_NUMBERS_IN_A_NODE // network.widest), 1)


def trace_next_update(project: Project, column: int = 0) -> tuple[Trace, int | None]:
    """The update that training would make next, followed at one column of its mini-batch."""
    dataset, experiment = project.dataset, project.experiment
    dataset.require_examples()
    if (size := experiment.training.batch_size(dataset.training_size)) > largest_batch(project.network):
        raise Refusal(
            "The next update averages {count:,} examples, and this network can be followed through at most "
            "{limit:,}. Choose a smaller batch.",
            count=size,
            limit=largest_batch(project.network),
        )
    seed, own = experiment.initialization.seed, dataset.rows["training"]
    places, examples = next_batch(dataset.batches["training"], experiment.training, seed, project.run)
    rows = np.where(places < len(own), own[places % len(own)], places - len(own) + len(dataset.row_ids))
    column = min(column, len(rows) - 1)
    inputs, targets, row = _example_or_copy(project, int(rows[column]))
    return Trace(project, inputs, targets, MiniBatch(examples, rows), column), row


def at_column(walk: Walk, column: int) -> tuple[Trace, int | None]:
    """The walk's step, followed at another example of its mini-batch."""
    trace = walk.trace
    if trace.among is None or column == trace.column:
        return trace, walk.row
    inputs, targets, row = _example_or_copy(trace.project, int(trace.among.rows[column]))
    return trace.following(column, inputs, targets), row


def _units_at(trace: Trace, stop: Stop) -> tuple[list[Unit], int]:
    """The units to work out, and how many the stop spans."""
    architecture, layer = trace.network.architecture, stop.layer
    if layer == MIXTURE:
        return [], 0
    if stop.unit is not None:
        return [(layer, stop.unit)], 1
    head = trace.project.objective.head
    if stop.softmax and stop.phase == Phase.FORWARD and isinstance(head, MixtureHead):
        return [(layer, number) for number in range(head.components)], head.components
    shape = architecture.shapes[layer]
    if shape is None or not layer:
        return [(layer, number) for number in range(architecture.sizes[layer])], architecture.sizes[layer]
    values = trace.net_inputs(layer) if stop.phase == Phase.FORWARD else trace.deltas(layer)
    by_map = values.reshape(-1, shape.maps, shape.positions)
    if stop.phase == Phase.FORWARD:  # The blank background sees the bias alone.
        by_map = by_map - np.median(by_map, axis=2, keepdims=True)
    strongest = np.abs(by_map).max(axis=0).argmax(axis=1)
    maps = range(shape.maps) if stop.map is None else [stop.map]
    return [(layer, n * shape.positions + int(strongest[n])) for n in maps], len(maps) * shape.positions


def _links_at(trace: Trace, stop: Stop, most: int) -> tuple[list[Link], int]:
    """The weights to work out, and how many the stop spans."""
    if stop.link is not None:
        return [stop.link], 1
    network, owner = trace.network, stop.unit if stop.map is None else stop.map
    spanned = owners(network, stop.layer) if owner is None else [owner]
    slots = np.concatenate([weight_slots(network, stop.layer, each) for each in spanned])
    return [link_in(network, slot) for slot in slots[:most]], len(slots)


def _with_function(trace: Trace, unit: Unit) -> Unit:
    """A subsampling unit has no activation function, so the largest unit in its window stands in."""
    architecture, (layer, number) = trace.network.architecture, unit
    if architecture.layer(layer).has_weights or not (windows := architecture.windows(layer)):
        return unit
    if layer == 1:
        return architecture.depth, 0
    window = windows.pool(number)
    return _with_function(trace, (layer - 1, int(window[trace.activities(layer - 1)[window].argmax()])))


def stops_of(project: Project, stride: Stride) -> Stops:
    head = project.objective.head
    return all_stops(project.network, head.couples_outputs, stride, head.is_density)


def _target_at(trace: Trace, stop: Stop, otherwise: int) -> int:
    """The target whose density is drawn. At the stop of a mixture's mean, that is the mean's own target."""
    head, depth = trace.project.objective.head, trace.network.architecture.depth
    if isinstance(head, MixtureHead) and stop.layer == depth and stop.unit is not None:
        output = head.units[stop.unit]
        return output.target if output.role == "mean" else otherwise
    return otherwise


def walk_to(trace: Trace, row: int | None, stride: Stride, wanted: Stop, target: int = 0) -> Walk:
    """`target` is the one whose density is drawn, if the head is a mixture."""
    stops = stops_of(trace.project, stride)
    index = locate(stops, wanted)
    stop = stops[index]
    most = MOST_ITEMS_ON_IMAGES if trace.network.architecture.image else MOST_ITEMS
    (units, spanned), links, left_out = _units_at(trace, stop), list[Link](), 0
    if stop.phase in (Phase.GRADIENT, Phase.UPDATE):
        links, spanned = _links_at(trace, stop, most)
    if stop.phase not in _UNDIVIDED_PHASES and not stop.softmax:
        units = units[:most]
        left_out = spanned - len(links or units)

    checks: dict[Link | tuple[Unit, int], Check] = {}
    if stop.phase == Phase.BACKWARD and not stop.softmax:
        pieces = range(trace.network.architecture.layer(stop.layer).pieces)
        checks = {
            (unit, piece): probing.check_delta(trace, unit, piece) for unit in units for piece in pieces
        }
    elif stop.phase == Phase.GRADIENT:
        checks = {link: check for link in links if (check := probing.check_gradient(trace, link))}
    plotted = _with_function(trace, units[0] if stop.layer > 0 else (1, 0))
    point = probing.operating_point(trace, plotted, stop.phase == Phase.AFTER)
    penalties = trace_penalties(trace, stop, links)
    components = trace_components(trace, stop.phase == Phase.AFTER, _target_at(trace, stop, target))
    return Walk(trace, row, stops, index, units, links, left_out, checks, point, penalties, components)
