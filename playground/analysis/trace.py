"""One example's forward pass, backprop and update, read off the tape of the training code."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import structs

from playground.analysis.stops import incoming_links
from playground.arrays import Array
from playground.messages import Refusal
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Link, Unit
from playground.network.operations import Activate
from playground.project import Project
from playground.training.optimizers import OPTIMIZERS, adam_unbiased, memory_for, update

# Below this, the squares and cubes that the formulas take are still finite.
_LARGEST_NUMBER = 1e100


class Term(NamedTuple):
    """One product in a sum, and the link that it belongs to."""

    link: Link
    left: float
    right: float


@dataclass(frozen=True)
class Sum:
    terms: list[Term]
    total: float

    def rest(self, shown: int) -> float:
        """What the terms after the first `shown` add up to, for a sum that is folded."""
        return sum(term.left * term.right for term in self.terms[shown:])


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


class Trace:
    """Making one changes nothing. `applied` gives the project after the update."""

    def __init__(self, project: Project, inputs: Array, targets: Array) -> None:
        self.project, self.network = project, project.network
        self.inputs, self.raw_targets = inputs, targets
        objective, settings = project.objective, project.experiment.training
        if OPTIMIZERS[settings.optimizer].full_batch:  # It has no step for a single example.
            settings = structs.replace(settings, optimizer="sgd")
        # Those of the update that is shown.
        self.settings = settings
        self._memory = memory_for(settings, project.weights, project.run.memory)
        with np.errstate(all="ignore"):
            self.batch = project.dataset.batch(inputs[None], targets[None])
            self._gradient, self._tape = objective.backpropagate(project.weights, self.batch)
            self.new_weights, self._new_memory = update(
                settings, project.weights, self._gradient, self._memory
            )
            self.outputs: Array = objective.head.output(self._tape.nodes[-1])[:, 0]
            self.error = float(objective.error(project.weights, self.batch))
            self.objective = float(objective.value(project.weights, self.batch))
            self._tape_after = self.network.forward(self.new_weights, self.batch.inputs)
            self.outputs_after: Array = objective.head.output(self._tape_after.nodes[-1])[:, 0]
            self.error_after = float(objective.error(self.new_weights, self.batch))
            self.objective_after = float(objective.value(self.new_weights, self.batch))
        tapes = (*self._tape.nodes, *self._tape.adjoints.values(), *self._tape_after.nodes)
        objectives = np.array([self.objective, self.objective_after])
        numbers = (inputs, targets, self._gradient, self.new_weights, objectives)
        if not all(np.all(np.abs(values) <= _LARGEST_NUMBER) for values in (*tapes, *numbers)):
            raise Refusal("With this example the numbers grow too large to compute.")
        # What the objective moves by, at most, when each product in the network is off by the same share.
        self.sensitivity = float(np.abs(project.weights * self._gradient).sum())
        self.targets: Array = self.batch.targets[:, 0]
        self.predictions = project.dataset.target_scaling.undo(self.outputs)
        self.scaled_inputs = project.dataset.input_scaling.apply(inputs)
        self._slots, self._slots_after = map(self.network.layout.spread, (project.weights, self.new_weights))

    def applied(self) -> Project:
        return self.project.with_weights(self.new_weights, self._new_memory)

    def row(self, unit: Unit, piece: int) -> int:
        """Where a piece of a unit is in its layer's net input."""
        return piece * self.network.architecture.sizes[unit[0]] + unit[1]

    def slots(self, after: bool = False) -> Array:
        return self._slots_after if after else self._slots

    def weight(self, link: Link, after: bool = False) -> float:
        return float(self.slots(after)[self.network.layout.slot(link)])

    def net_input(self, unit: Unit, piece: int = 0, after: bool = False) -> float:
        tape = self._tape_after if after else self._tape
        return float(tape.nodes[self.network.net_input_node[unit[0]]][self.row(unit, piece), 0])

    def activity(self, unit: Unit, after: bool = False) -> float:
        if unit[0] == self.network.architecture.depth:
            return float((self.outputs_after if after else self.outputs)[unit[1]])
        tape = self._tape_after if after else self._tape
        return float(tape.nodes[self.network.activity_node[unit[0]]][unit[1], 0])

    def delta(self, unit: Unit, piece: int = 0) -> float:
        return float(self._tape.adjoints[self.network.net_input_node[unit[0]]][self.row(unit, piece), 0])

    def slope(self, unit: Unit, piece: int = 0) -> float:
        """∂(activity)/∂(net input). For softmax, with the other net inputs held."""
        if unit[0] == self.network.architecture.depth:
            seed = 1.0 * (np.arange(len(self.outputs)) == unit[1])
            return float(
                self.project.objective.head.pull_back(self.outputs[:, None], seed[:, None])[unit[1], 0]
            )
        activities = self._tape.nodes[self.network.activity_node[unit[0]]]
        return float(
            self.network.nonlinearity[unit[0]].slope(self._tape, activities)[self.row(unit, piece), 0]
        )

    def active_piece(self, unit: Unit) -> int:
        """The piece that a maxout unit passes on; 0 for any other unit."""
        pieces = range(self.network.architecture.layer(unit[0]).pieces)
        return max(pieces, key=lambda piece: self.net_input(unit, piece))

    def activation_parameter(self, unit: Unit) -> float:
        layer = self.network.architecture.layer(unit[0])
        return (
            self.weight(Link(*unit, ACTIVATION_PARAMETER))
            if layer.learns_parameter
            else layer.parameter_value
        )

    def forward_sum(self, unit: Unit, piece: int = 0) -> Sum:
        """Weight × activity for each incoming link. The total includes the bias."""
        terms = [
            Term(link, self.weight(link), self.activity((link.source, link.source_unit)))
            for link in incoming_links(self.network)[unit]
            if link.joins_units and link.piece == piece
        ]
        return Sum(terms, self.net_input(unit, piece))

    def backward_sum(self, unit: Unit) -> Sum:
        """Weight × delta for each outgoing link of a hidden unit."""
        architecture = self.network.architecture
        outgoing = (
            Link(block.layer, target, *unit, piece)
            for block in self.network.layout.blocks
            if block.source == unit[0]
            for target in range(block.units)
            for piece in range(block.shape[0] // block.units)
        )
        terms = [
            Term(link, self.weight(link), self.delta((link.layer, link.unit), link.piece))
            for link in outgoing
            if architecture.has(link)
        ]
        return Sum(terms, float(self._tape.adjoints[self.network.activity_node[unit[0]]][unit[1], 0]))

    def gradient_sum(self, link: Link) -> Sum | None:
        """Delta × activity for each link that shares the weight; None if it is frozen.

        The total includes the penalties.
        """
        number = self.network.layout.weight_number(link)
        if number is None:
            return None
        terms = [self._gradient_term(member) for member in self.network.architecture.tied_with(link)]
        return Sum(terms, float(self._gradient[number]))

    def _gradient_term(self, link: Link) -> Term:
        unit = (link.layer, link.unit)
        if link.source == ACTIVATION_PARAMETER:
            operation = self.network.nonlinearity[link.layer]
            assert isinstance(operation, Activate)
            return Term(
                link,
                self.backward_sum(unit).total,
                float(operation.parameter_slope(self._tape)[link.unit, 0]),
            )
        activity = 1.0 if link.source == BIAS else self.activity((link.source, link.source_unit))
        return Term(link, self.delta(unit, link.piece), activity)

    def penalty_gradients(self, link: Link) -> list[PenaltyTerm]:
        number = self.network.layout.weight_number(link)
        return [
            PenaltyTerm(
                term.name,
                float(term.strengths[number]),
                float(term.gradient(self.project.weights, self.batch)[number]),
            )
            for term in self.project.objective.penalties
            if number is not None and term.strengths[number]
        ]

    def penalty_values(self, after: bool) -> list[PenaltyTerm]:
        weights = self.new_weights if after else self.project.weights
        return [
            PenaltyTerm(term.name, float(term.strengths.max()), float(term.value(weights, self.batch)))
            for term in self.project.objective.penalties
        ]

    def update(self, link: Link) -> Update | None:
        number = self.network.layout.weight_number(link)
        if number is None:
            return None
        after = self._new_memory
        unbiased = (
            adam_unbiased(after.arrays[0], after.arrays[1], after.updates)
            if after.optimizer == "adam"
            else ()
        )
        before, now, corrected = (
            tuple(float(array[number]) for array in arrays)
            for arrays in (self._memory.arrays, after.arrays, unbiased)
        )
        old, gradient, new = (
            float(array[number]) for array in (self.project.weights, self._gradient, self.new_weights)
        )
        return Update(old, gradient, new, after.updates, before, now, corrected)
