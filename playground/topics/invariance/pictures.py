"""What each approach to invariance does to examples and to a network (PRML 5.5.3 to 5.5.6)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.transformations import Amounts, Copies, InputSpace, Kind, TangentKind
from playground.messages import mark
from playground.project import Project
from playground.topics.grids import evenly
from playground.training.penalties.slopes import TangentPropagation

MOST_SLOPE_EXAMPLES = 200
MOST_ARROWS = 60
_CIRCLES, _CIRCLE_POINTS = 4, 181


def moved_by(space: InputSpace, row: Array, kind: Kind, amount: float) -> Array:
    """The row shifted right, enlarged or turned counterclockwise. A warp or noise is the same each time."""
    rows = row[None]
    if kind == "shift":
        moved = space.moved(rows, shift=amount * np.eye(space.axes)[0])
    elif kind == "scale":
        moved = space.moved(rows, factor=1 + amount)
    elif kind == "rotation":
        moved = space.moved(rows, degrees=amount)
    else:
        moved = space.exactly(rows, Amounts(**{kind: amount}), np.random.default_rng(0))
    return moved[0]  # type: ignore[no-any-return]


def copied_rows(project: Project, copies: Copies) -> Array:
    """`(1 + copies, examples, inputs)`: what training takes, or would take with these copies switched on."""
    data, dataset = project.experiment.data, project.dataset
    if data.copies != copies:
        dataset = Dataset(replace(data, copies=copies), dataset.sample)
    return dataset.batches["training"].rows.reshape(1 + copies.count, -1, len(dataset.input_names))


@dataclass(frozen=True, eq=False)
class TangentStep:
    """A row of PRML figure 5.16."""

    # A template for the amount: pixels, a factor or degrees.
    label: str
    amount: float
    epsilon: float
    tangent: Array
    linear: Array
    true: Array


def tangent_steps(
    space: InputSpace, image: Array, kinds: Iterable[TangentKind], degrees: float
) -> list[TangentStep]:
    """ε is `degrees` in radians. A shift goes as far as that rotation moves a pixel halfway to the rim."""
    assert space.image
    rows, angle, steps = image[None], math.radians(degrees), list[TangentStep]()
    pixels = round(angle * max(space.image) / 4, 2)
    moves: dict[TangentKind, list[tuple[str, float, float, Array]]] = {
        "shift": [
            (mark("{amount} px right"), pixels, pixels, space.moved(rows, shift=np.array([pixels, 0]))),
            (mark("{amount} px up"), pixels, pixels, space.moved(rows, shift=np.array([0, pixels]))),
        ],
        "scale": [
            (mark("scale × {amount}"), math.exp(angle), angle, space.moved(rows, factor=math.exp(angle)))
        ],
        "rotation": [(mark("rotation {amount}°"), degrees, angle, space.moved(rows, degrees=degrees))],
    }
    for kind in kinds:
        tangents = space.tangents(rows, [kind])
        for (label, amount, epsilon, true), (tangent,) in zip(moves[kind], tangents, strict=True):
            steps.append(TangentStep(label, amount, epsilon, tangent, image + epsilon * tangent, true[0]))
    return steps


@dataclass(frozen=True, eq=False)
class Arrows:
    """ετ at some training examples, in the user's units."""

    epsilon: float
    starts: Array
    targets: Array
    # `(tangents, examples, inputs)`.
    moves: dict[TangentKind, Array]


def tangent_arrows(dataset: Dataset, kinds: Iterable[TangentKind], degrees: float) -> Arrows:
    training, epsilon = dataset.rows["training"], math.radians(degrees)
    rows = training[evenly(len(training), MOST_ARROWS)]
    starts = dataset.examples.inputs[rows]
    moves = {kind: epsilon * dataset.space.tangents(starts, [kind]) for kind in kinds}
    return Arrows(epsilon, starts, dataset.examples.targets[rows], moves)


def tangent_slope(project: Project, kinds: Iterable[TangentKind]) -> float:
    """The root mean square of ‖Jτ‖ over training examples: what tangent propagation pushes toward 0."""
    dataset, network = project.dataset, project.network
    usable = tuple(kind for kind in kinds if kind in dataset.space.kinds)
    spread = evenly(len(dataset.rows["training"]), MOST_SLOPE_EXAMPLES)
    penalty = TangentPropagation(np.ones(1), network, project.objective.head, dataset, usable)
    return math.sqrt(2 * float(penalty.value(project.weights, dataset.batches["training"].take(spread))))


@dataclass(frozen=True, eq=False)
class Orbits:
    """Circles about the center of rotation, and an output along them."""

    # `(circles, points, inputs)` in the user's units, and `(circles, points)`.
    places: Array
    outputs: Array

    @property
    def largest_change(self) -> float:
        return float(np.ptp(self.outputs, axis=1).max())


def orbits(project: Project, output: int) -> Orbits:
    dataset, numeric = project.dataset, project.dataset.numeric_inputs
    scaling = dataset.input_scaling
    radii = np.linalg.norm(scaling.apply(dataset.examples.inputs[:])[:, numeric], axis=1)
    scaled = np.tile(scaling.apply(dataset.input_means), (_CIRCLES, _CIRCLE_POINTS, 1))
    angles = np.linspace(0, 2 * np.pi, _CIRCLE_POINTS)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    scaled[..., numeric] = np.linspace(0, radii.max(), _CIRCLES + 2)[1:-1, None, None] * circle
    places = scaling.undo(scaled)
    outputs = project.network_prediction(places.reshape(-1, places.shape[-1]))[:, output]
    return Orbits(places, outputs.reshape(places.shape[:2]))


@dataclass(frozen=True, eq=False)
class Responses:
    """An image shifted by whole pixels, and what the network makes of it."""

    shifts: tuple[int, ...]
    images: Array
    # By hidden layer, `(shifts, height, width)`: one feature map, or else all its units in a block.
    layers: dict[int, Array]
    outputs: Array


def shift_responses(project: Project, image: Array, feature_map: int) -> Responses:
    """Shifts the image toward the side that has more room, so that the ink stays in the picture."""
    dataset, network, space = project.dataset, project.network, project.dataset.space
    assert space.image
    ink = np.abs(image - space.background).reshape(space.image).sum(axis=0)
    side = 1 if ink @ np.linspace(-1, 1, len(ink)) <= 0 else -1
    shifts = tuple(side * step * max(space.image[1] // 8, 1) for step in range(3))
    images = np.vstack([space.moved(image[None], shift=np.array([shift, 0])) for shift in shifts])
    nodes = network.forward(project.weights, dataset.network_inputs(images)).nodes
    layers = {}
    for layer in range(1, network.architecture.depth):
        activities = nodes[network.activity_node[layer]].T
        if (shape := network.architecture.shapes[layer]) and shape.positions > 1:
            layers[layer] = activities.reshape(-1, *shape)[:, min(feature_map, shape.maps - 1)]
        else:
            units = activities.shape[1]
            height = max(n for n in range(1, math.isqrt(units) + 1) if units % n == 0)
            layers[layer] = activities.reshape(len(shifts), height, -1)
    return Responses(shifts, images, layers, project.network_prediction(images))
