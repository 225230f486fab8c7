"""One forward pass, backprop and update, read off the training code's tape (PRML 5.3, NNDL 4.4)."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec import structs

from playground.arrays import Array, Indices
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.heads import PlainHead
from playground.network.layers import Subsampling
from playground.network.layers.base import Factors, Place
from playground.network.layers.normalization import Routes, Standardize
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link, Unit
from playground.network.operations import Activate
from playground.project import Project
from playground.topics.backprop.update_rule import UpdateRule, update_rule
from playground.training.optimizers.table import OPTIMIZERS, adam_shares, memory_for
from playground.training.penalties.soft_sharing import SoftSharing
from playground.training.updates import Updater

# Below this, the squares and cubes that the formulas take are still finite.
_LARGEST_NUMBER = 1e100
# The values between a hidden layer's net input and its activity: â = (a − μ)/s, the activation's argument
# γâ + β, and the activation's result. Without additions these last two are the net input and the activity.
Inner = Literal["standardized", "argument", "function"]


@dataclass(frozen=True)
class Sum:
    """A sum of the products left × right."""

    left: Array
    right: Array
    total: float

    @staticmethod
    def of(parts: list[tuple[Array, Array]], total: float) -> "Sum":
        """Builds the sum from pairs of factors. NaN marks a link that is not there, which is left out."""
        left, right = (np.concatenate([[], *(part[side].ravel() for part in parts)]) for side in (0, 1))
        is_there = ~np.isnan(left + right)
        return Sum(left[is_there], right[is_there], total)

    @property
    def products(self) -> Array:
        return self.left * self.right

    def rest(self, shown: int) -> float:
        """What the terms after the first `shown` add up to, for a sum that is folded."""
        return float(self.products[shown:].sum())


class PenaltyTerm(NamedTuple):
    name: str
    strength: float
    value: float


@dataclass(frozen=True)
class Update:
    old: float
    gradient: float
    new: float
    number: int
    # This weight's entries in the optimizer's memory, and Adam's after the bias correction.
    memory_before: tuple[float, ...]
    memory_after: tuple[float, ...]
    unbiased: tuple[float, ...]
    # The λ by which AdamW shrinks this weight, apart from the gradient.
    decay: float = 0.0


class MiniBatch(NamedTuple):
    """The examples of training's next update, and the number of each in the data set."""

    examples: Batch
    rows: Indices


class Trace:
    """Every number of one training step. The project is not changed; `applied` gives the updated one.

    The step is taken on one example, or on a mini-batch. Then net inputs, activities and deltas are those of
    the example in `column`, and gradients are means over the batch.
    """

    def __init__(
        self, project: Project, inputs: Array, targets: Array, among: MiniBatch | None = None, column: int = 0
    ) -> None:
        self.project, self.among = project, among
        self.inputs, self.raw_targets, self.column = inputs, targets, column
        self._sizes = project.network.architecture.sizes
        self._matrices: dict[tuple[int, int, bool], Array] = {}
        run, settings, head = project.run, project.experiment.training, project.objective.head
        if OPTIMIZERS[settings.optimizer].full_batch:  # Its step is a search, and no formula in the gradient.
            settings = structs.replace(settings, optimizer="sgd", schedule="constant", clip=None)
        # The training settings of the update that is shown.
        self.settings = settings
        self.memory = memory_for(settings, project.weights, run.memory)
        self.updater = Updater(project.objective, settings, project.experiment.initialization.seed, run.epoch)
        with np.errstate(all="ignore"):
            batch = self.batch = (
                among.examples if among else project.dataset.batch(inputs[None], targets[None])
            )
            # A single example is no part of the epoch. It gets new masks after each update.
            position = run.position if among else project.dataset.training_size + run.memory.updates
            # The objective and the network as this update sees them, with masks and batch statistics.
            objective = self.minimized = self.updater.objective_for(position, batch.size, run.statistics)
            self.network = objective.network
            self.gradient, self.tape = objective.backpropagate(project.weights, batch)
            if batch.size > self.network.examples_per_pass:  # Training sums in parts, which rounds otherwise.
                self.gradient = objective.gradient(project.weights, batch)
            change, self.new_memory = self.updater.step(project.weights, self.gradient, self.memory)
            self.new_weights, self.new_statistics = (
                project.weights + change,
                self.network.statistics_after(self.tape),
            )
            self.tape_after = self.network.forward(self.new_weights, batch.inputs)
            # Before the update and after it: each example's outputs and error, and what training minimizes.
            ends = self.tape.nodes[-1], self.tape_after.nodes[-1]
            self._outputs = [head.output(end) for end in ends]
            self._errors = [head.error(end, batch.targets) for end in ends]
            self.objective = float(objective.value(project.weights, batch))
            self.objective_after = float(objective.value(self.new_weights, batch))
        tapes = (*self.tape.nodes, *self.tape.adjoints.values(), *self.tape_after.nodes)
        objectives = np.array([self.objective, self.objective_after])
        numbers = (inputs, targets, self.gradient, self.new_weights, objectives)
        if not all(np.all(np.abs(values) <= _LARGEST_NUMBER) for values in (*tapes, *numbers)):
            raise Refusal("With this example the numbers grow too large to compute.")
        # Σ|w ∂E/∂w|, which says how much a relative rounding error in the products can move the objective.
        self.sensitivity = float(np.abs(project.weights * self.gradient).sum())
        # Empty unless the error is a weighted one.
        self.target_weights = head.target_weights
        self._slots, self._slots_after = map(self.network.layout.spread, (project.weights, self.new_weights))

    def applied(self) -> Project:
        if self.among and self.settings is self.project.experiment.training:
            return self.project.after_one_update()
        return self.project.with_weights(self.new_weights, self.new_memory, self.new_statistics)

    def following(self, column: int, inputs: Array, targets: Array) -> "Trace":
        """The same step, read at another example of the batch. Nothing is computed again."""
        other = copy(self)
        other.column, other.inputs, other.raw_targets = column, inputs, targets
        return other

    def afterwards(self) -> "Trace":
        """The forward pass through the new weights, with the same batch and masks. It has no deltas."""
        other = copy(self)
        other.tape, other._slots, other._matrices = self.tape_after, self._slots_after, {}
        other._outputs, other._errors = [self._outputs[1]] * 2, [self._errors[1]] * 2
        return other

    @property
    def example(self) -> Batch:
        """The followed example, as a batch of one."""
        return self.batch.take(slice(self.column, self.column + 1))

    @property
    def targets(self) -> Array:
        return self.batch.targets[:, self.column]

    @property
    def outputs(self) -> Array:
        return self._outputs[0][:, self.column]

    @property
    def outputs_after(self) -> Array:
        return self._outputs[1][:, self.column]

    @property
    def predictions(self) -> Array:
        """In the user's units."""
        predicted = self.project.objective.head.prediction(self.outputs[:, None])[:, 0]
        return self.project.dataset.target_scaling.undo(predicted)

    @property
    def scaled_inputs(self) -> Array:
        return self.project.dataset.input_scaling.apply(self.inputs)

    @property
    def error(self) -> float:
        return float(self._errors[0][self.column])

    @property
    def error_after(self) -> float:
        return float(self._errors[1][self.column])

    # The whole batch, one column an example

    def batch_errors(self, after: bool = False) -> Array:
        return self._errors[after]

    def mean_error(self, after: bool = False) -> float:
        return float(self._errors[after].mean())

    def batch_net_inputs(self, layer: int, after: bool = False) -> Array:
        return (self.tape_after if after else self.tape).nodes[self.network.net_input_node[layer]]

    def batch_activities(self, layer: int, after: bool = False) -> Array:
        if layer == self.network.architecture.depth:
            return self._outputs[after]
        return (self.tape_after if after else self.tape).nodes[self.network.activity_node[layer]]

    def batch_deltas(self, layer: int) -> Array:
        return self.tape.adjoints[self.network.net_input_node[layer]]

    def batch_returned(self, layer: int) -> Array:
        return self.tape.adjoints[self.network.activity_node[layer]]

    def batch_slopes(self, layer: int) -> Array:
        return self.network.nonlinearity[layer].slope(
            self.tape, self.tape.nodes[self.network.function_node[layer]]
        )

    def _inner_node(self, layer: int, inner: Inner) -> int:
        if inner == "function":
            return self.network.function_node[layer]
        if layer == self.network.architecture.depth:
            return self.network.net_input_node[layer]
        return self.network.nonlinearity[layer].source - (inner == "standardized")

    def batch_inner(self, layer: int, inner: Inner, after: bool = False) -> Array:
        if inner == "function" and layer == self.network.architecture.depth:
            return self._outputs[after]
        return (self.tape_after if after else self.tape).nodes[self._inner_node(layer, inner)]

    def batch_inner_adjoints(self, layer: int, inner: Inner) -> Array:
        return self.tape.adjoints[self._inner_node(layer, inner)]

    def has_additions(self, layer: int) -> bool:
        """Whether more than the activation lies between a layer's net inputs and its activities."""
        network = self.network
        return (
            0 < layer < network.architecture.depth
            and network.activity_node[layer] > network.net_input_node[layer] + 1
        )

    def standardization(self, layer: int) -> Standardize | None:
        if not 0 < layer < self.network.architecture.depth:
            return None
        following = self.network.operations[self.network.net_input_node[layer]]
        return following if isinstance(following, Standardize) else None

    def batch_moments(self, layer: int) -> tuple[Array, Array]:
        """A normalized layer's μ and σ², repeated so that each net input has its own."""
        operation, shape = self.standardization(layer), self.batch_net_inputs(layer).shape
        assert operation is not None
        mean, variance = operation.moments(self.tape)
        return np.broadcast_to(mean, shape), np.broadcast_to(variance, shape)

    def batch_routes(self, layer: int) -> Routes:
        """The three terms of each δ in a normalized layer."""
        operation, standardized = self.standardization(layer), self.batch_inner(layer, "standardized")
        assert operation is not None
        routes = operation.routes(self.tape, standardized, self.batch_inner_adjoints(layer, "standardized"))
        return Routes(*(np.broadcast_to(route, standardized.shape) for route in routes))

    def batch_mask(self, layer: int) -> Array | None:
        """1 where dropout keeps a unit and 0 where it drops one; None if the layer has no dropout."""
        return self.network.mode.masks.get(layer)

    # The followed example

    def inner(self, unit: Unit, inner: Inner, piece: int = 0) -> float:
        return float(self.batch_inner(unit[0], inner)[self.row(unit, piece), self.column])

    def inner_adjoint(self, unit: Unit, inner: Inner, piece: int = 0) -> float:
        return float(self.batch_inner_adjoints(unit[0], inner)[self.row(unit, piece), self.column])

    def is_dropped(self, unit: Unit) -> bool:
        mask = self.batch_mask(unit[0])
        return mask is not None and not mask[unit[1], self.column]

    def row(self, unit: Unit, piece: int) -> int:
        """Where a piece of a unit is in its layer's net input."""
        return piece * self._sizes[unit[0]] + unit[1]

    def slots(self, after: bool = False) -> Array:
        return self._slots_after if after else self._slots

    def weight(self, link: Link, after: bool = False) -> float:
        return float(self.slots(after)[self.network.layout.slot(link)])

    def _by_piece(self, layer: int, rows: Array) -> Array:
        return rows[:, self.column].reshape(-1, self._sizes[layer])

    def net_inputs(self, layer: int, after: bool = False) -> Array:
        """A layer's net inputs, `(pieces, units)`. Its deltas have the same shape."""
        return self._by_piece(layer, self.batch_net_inputs(layer, after))

    def arguments(self, layer: int, after: bool = False) -> Array:
        """What the activation is applied to, `(pieces, units)`."""
        return self._by_piece(layer, self.batch_inner(layer, "argument", after))

    def activities(self, layer: int, after: bool = False) -> Array:
        return self.batch_activities(layer, after)[:, self.column]

    def error_terms(self, after: bool) -> Array:
        """Each output's share of the error. A mixture's error is no such sum."""
        head, net_inputs = (
            self.project.objective.head,
            self.net_inputs(self.network.architecture.depth, after),
        )
        assert isinstance(head, PlainHead)
        return head.error_terms(net_inputs.T, self.targets[:, None])[:, 0]  # type: ignore[no-any-return]

    def deltas(self, layer: int) -> Array:
        return self._by_piece(layer, self.batch_deltas(layer))

    def returned(self, layer: int) -> Array:
        """∂E/∂z for each activity z of a hidden layer: Σ wδ (PRML 5.56), plus what residual links return."""
        return self.batch_returned(layer)[:, self.column]

    def slopes(self, layer: int) -> Array:
        """The slopes of a hidden layer's activation at its arguments, `(pieces, units)`."""
        return self._by_piece(layer, self.batch_slopes(layer))

    def net_input(self, unit: Unit, piece: int = 0, after: bool = False) -> float:
        return float(self.net_inputs(unit[0], after)[piece, unit[1]])

    def activity(self, unit: Unit, after: bool = False) -> float:
        return float(self.activities(unit[0], after)[unit[1]])

    def delta(self, unit: Unit, piece: int = 0) -> float:
        return float(self.deltas(unit[0])[piece, unit[1]])

    def slope(self, unit: Unit, piece: int = 0) -> float:
        """The slope of the unit's activation. For softmax, with the other net inputs held."""
        if unit[0] == self.network.architecture.depth:
            seed = 1.0 * (np.arange(len(self.outputs)) == unit[1])
            pulled = self.project.objective.head.pull_back(self.outputs[:, None], seed[:, None])
            return float(pulled[unit[1], 0])
        return float(self.slopes(unit[0])[piece, unit[1]])

    def active_piece(self, unit: Unit) -> int:
        """The piece that a maxout unit passes on; 0 for any other unit."""
        return int(self.arguments(unit[0])[:, unit[1]].argmax())

    def activation_parameter(self, unit: Unit) -> float:
        layer = self.network.architecture.layer(unit[0])
        if layer.learns_parameter:
            return self.weight(Link(*unit, ACTIVATION_PARAMETER))
        return layer.parameter_value

    def _block(self, slots: Array, layer: int, source: int) -> Array:
        """`(pieces, units or maps, columns)`, with NaN for a link that is not there."""
        layout = self.network.layout
        block = layout.block(layer, source)
        values = np.where(layout.present[block.slots], slots[block.slots], np.nan)
        return values.reshape(-1, block.units, block.shape[1])

    def matrix(self, layer: int, source: int, after: bool = False) -> Array:
        if (key := (layer, source, after)) not in self._matrices:
            self._matrices[key] = self._block(self.slots(after), layer, source)
        return self._matrices[key]

    def error_gradients(self, layer: int, source: int) -> Array:
        """The mean error's gradient for each slot by itself, without the penalties."""
        return self._block(self.network.slot_gradients(self.tape) / self.batch.size, layer, source)

    def by_slot(self, numbers: Array, layer: int, source: int) -> Array:
        """One number for each weight, laid out as a matrix is. A frozen or absent weight has NaN."""
        layout = self.network.layout
        block = layout.block(layer, source)
        places = np.where(layout.free[block.slots], layout.weight_of_slot[block.slots], layout.size)
        return np.append(numbers, np.nan)[places].reshape(-1, block.units, block.shape[1])

    def gradients(self, layer: int, source: int) -> Array:
        """The gradients that the update uses, penalties included."""
        return self.by_slot(self.gradient, layer, source)

    def shares(self, layer: int) -> Array:
        """Each window entry's share in a subsampling layer's result, `(maps, entries, positions)`."""
        architecture = self.network.architecture
        subsampling = architecture.layer(layer)
        assert isinstance(subsampling, Subsampling)
        return subsampling.shares(architecture.place(layer), self.activities(layer - 1))

    def _between(self, layer: int, source: int) -> tuple[Place, Array, Array]:
        """The first arguments of a layer's `incoming` and `outgoing`: its place, weights and inputs."""
        architecture = self.network.architecture
        weights = self.matrix(layer, source) if architecture.layer(layer).has_weights else np.zeros(0)
        return architecture.place(layer), weights, self.activities(source)

    def incoming(self, unit: Unit, piece: int, source: int) -> Factors:
        """The weights from one layer into a unit, and the activities that they multiply."""
        layer = self.network.architecture.layer(unit[0])
        return layer.incoming(*self._between(unit[0], source), unit[1], piece)

    def outgoing(self, unit: Unit, later: int) -> Factors:
        """The weights from a unit into a later layer, and the deltas at their ends."""
        layer = self.network.architecture.layer(later)
        return layer.outgoing(*self._between(later, unit[0]), unit[1], self.deltas(later))

    def fed_layers(self, layer: int) -> list[int]:
        architecture = self.network.architecture
        return [n for n in range(layer + 1, architecture.depth + 1) if layer in architecture.sources(n)]

    def residual_ends(self, layer: int) -> list[int]:
        """The later layers to which a residual link adds this layer's activities."""
        architecture = self.network.architecture
        return [n for n in range(layer + 1, architecture.depth) if architecture.residual_source(n) == layer]

    def forward_sum(self, unit: Unit, piece: int = 0) -> Sum:
        """Weight × activity for each incoming link. The total includes the bias."""
        parts = [self.incoming(unit, piece, source) for source in self.network.architecture.sources(unit[0])]
        return Sum.of(parts, self.net_input(unit, piece))

    def backward_sum(self, unit: Unit) -> Sum:
        """Weight × delta for each outgoing link of a hidden unit. The total includes residual links."""
        parts = [self.outgoing(unit, later) for later in self.fed_layers(unit[0])]
        by_unit = [(left.T, right.T) if left.ndim == 2 else (left, right) for left, right in parts]
        return Sum.of(by_unit, float(self.returned(unit[0])[unit[1]]))

    def gradient_factors(self, link: Link) -> tuple[Array, Array]:
        """A link's deltas and activities, `(positions, examples)`, with NaN on a convolution's padding."""
        architecture, layer = self.network.architecture, link.layer
        positions = architecture.positions(layer)
        first = self.row((layer, link.unit - link.unit % positions), link.piece)
        own = slice(first, first + positions)
        if link.source == ACTIVATION_PARAMETER:
            operation = self.network.nonlinearity[layer]
            assert isinstance(operation, Activate)
            adjoints = self.batch_inner_adjoints(layer, "function")
            return adjoints[own], operation.parameter_slope(self.tape)[own]
        if link.source in (SCALE, SHIFT):
            adjoints = self.batch_inner_adjoints(layer, "argument")[own]
            is_scale = link.source == SCALE
            return adjoints, self.batch_inner(layer, "standardized")[own] if is_scale else np.ones(
                adjoints.shape
            )
        deltas = self.batch_deltas(layer)[own]
        if link.source == BIAS:
            return deltas, np.ones(deltas.shape)
        place, below = architecture.place(layer), self.batch_activities(link.source)
        return deltas, architecture.layer(layer).multiplied(place, below, link.unit, link.source_unit)

    def gradient_sum(self, link: Link) -> Sum | None:
        """Delta × activity for each link that shares the weight, and each example; None if it is frozen.

        The total is the gradient: this sum over the number of examples, plus the penalties.
        """
        architecture, number = self.network.architecture, self.network.layout.weight_number(link)
        if number is None:
            return None
        members = (link,) if architecture.windows(link.layer) else architecture.tied_with(link)
        parts = [self.gradient_factors(member) for member in members if member.layer != MIXTURE]
        return Sum.of(parts, float(self.gradient[number]))

    @cached_property
    def gradients_of_penalties(self) -> list[Array]:
        return [term.gradient(self.project.weights, self.batch) for term in self.minimized.penalties]

    def penalty_gradients(self, link: Link) -> list[PenaltyTerm]:
        """The share of each penalty that acts on this weight."""
        number = self.network.layout.weight_number(link)
        if number is None:
            return []
        pairs = zip(self.minimized.penalties, self.gradients_of_penalties, strict=True)
        if link.layer == MIXTURE:
            sharing = [(term, gradient) for term, gradient in pairs if isinstance(term, SoftSharing)]
            return [PenaltyTerm(t.name, float(t.strengths.max()), float(g[number])) for t, g in sharing]
        return [
            PenaltyTerm(term.name, float(term.strengths[number]), float(gradient[number]))
            for term, gradient in pairs
            if term.strengths[number]
        ]

    def penalty_values(self, after: bool) -> list[PenaltyTerm]:
        weights = self.new_weights if after else self.project.weights
        return [
            PenaltyTerm(term.name, float(term.strengths.max()), float(term.value(weights, self.batch)))
            for term in self.minimized.penalties
        ]

    @cached_property
    def rule(self) -> UpdateRule:
        return update_rule(self.updater, self.gradient)

    @cached_property
    def unbiased(self) -> tuple[Array, ...]:
        """Adam's new running means after the bias correction. Other optimizers have none."""
        arrays, updates = self.new_memory.arrays, self.new_memory.updates
        return tuple(map(np.divide, arrays, adam_shares(updates))) if self.rule.is_corrected else ()

    def update(self, link: Link) -> Update | None:
        number = self.network.layout.weight_number(link)
        if number is None:
            return None
        after = self.new_memory
        before, now, corrected = (
            tuple(float(array[number]) for array in arrays)
            for arrays in (self.memory.arrays, after.arrays, self.unbiased)
        )
        old, gradient, new = (
            float(array[number]) for array in (self.project.weights, self.gradient, self.new_weights)
        )
        decay = 0.0 if self.updater.decay is None else float(self.updater.decay[number])
        return Update(old, gradient, new, after.updates, before, now, corrected, decay)
