"""The numbers inside each penalty's value and gradient, for one example (PRML 5.5)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.network.dual import directional_derivative
from playground.network.links import BIAS, MIXTURE, Link
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.trace import PenaltyTerm, Sum, Trace
from playground.training.penalties.regularization import InputDecay, LayerDecay
from playground.training.penalties.slopes import SlopePenalty
from playground.training.penalties.soft_sharing import SoftSharing


class DecayGroup(NamedTuple):
    """The weights, or the biases, of one layer; or the weights that leave one input."""

    layer: int
    is_bias: bool
    strength: float
    weights: Array
    input: int | None = None

    @property
    def squares(self) -> float:
        return float(self.weights @ self.weights)


@dataclass(frozen=True)
class MixtureTrace:
    # For each component: the learned mean, log width and logit, and the width and share that follow.
    parameters: Array
    widths: Array
    shares: Array
    # The weights that the mixture describes, and their places in the weight vector.
    numbers: Indices
    weights: Array
    log_densities: Array
    # `(components, weights)`
    log_terms: Array
    responsibilities: Array


@dataclass(frozen=True)
class SlopeTrace:
    # `(outputs, features)` and `(directions, features)`
    jacobian: Array
    directions: Array
    # Jτ, `(directions, outputs)`, and its derivative by the stop's weight, if that has a single one.
    slopes: Array
    changes: Array | None

    def slope_sum(self, direction: int, output: int) -> Sum:
        return Sum(self.jacobian[output], self.directions[direction], float(self.slopes[direction, output]))

    def gradient_sum(self) -> Sum:
        """∂Ω/∂w, by the chain rule through each slope."""
        assert self.changes is not None
        return Sum(self.slopes.ravel(), self.changes.ravel(), float((self.slopes * self.changes).sum()))


@dataclass(frozen=True)
class PenaltyTrace:
    """The penalties' numbers at one stop. A field is empty if the stop does not show it."""

    values: list[PenaltyTerm] = field(default_factory=list)
    gradients: dict[Link, list[PenaltyTerm]] = field(default_factory=dict)
    groups: list[DecayGroup] = field(default_factory=list)
    mixture: MixtureTrace | None = None
    # By the penalty's name.
    slopes: dict[str, SlopeTrace] = field(default_factory=dict)


def _decay_groups(trace: Trace, penalty: LayerDecay, weights: Array) -> list[DecayGroup]:
    layout, groups = trace.network.layout, []
    for layer in range(1, trace.network.architecture.depth + 1):
        for is_bias in (False, True):
            members = (layout.weight_layers == layer) & ((layout.weight_sources == BIAS) == is_bias)
            members &= penalty.strengths > 0
            if members.any():
                strength = float(penalty.strengths[members][0])
                groups.append(DecayGroup(layer, is_bias, strength, weights[members]))
    return groups


def _input_groups(trace: Trace, penalty: InputDecay, weights: Array) -> list[DecayGroup]:
    inputs, groups = trace.network.layout.weight_inputs, []
    for number in np.unique(inputs[penalty.strengths > 0]).tolist():
        members = inputs == number
        groups.append(DecayGroup(0, False, float(penalty.strengths[members][0]), weights[members], number))
    return groups


def _mixture(penalty: SoftSharing, weights: Array) -> MixtureTrace:
    layout, numbers = penalty.layout, np.flatnonzero(penalty.strengths)
    mixture, own = layout.mixture(weights), weights[numbers]
    return MixtureTrace(
        layout.matrices(weights)[layout.block_number[MIXTURE, MIXTURE]],
        mixture.widths[:, 0],
        np.exp(mixture.log_shares[:, 0]),
        numbers,
        own,
        mixture.log_density(own),
        mixture.log_terms(own),
        mixture.responsibilities(own),
    )


def _slopes(trace: Trace, penalty: SlopePenalty, weights: Array, number: int | None) -> SlopeTrace:
    """The penalty has its own network, which predicts: it drops no unit, and uses the running statistics."""
    network, head, seeds = penalty.network, penalty.head, np.eye(len(trace.outputs))

    def by_feature(point: Array) -> Array:
        """Jᵀ, with one backprop for each output (PRML 5.3.4)."""
        tape = network.forward(point, np.tile(trace.batch.inputs, len(seeds)))
        return network.input_adjoint(tape, head.pull_back(head.output(tape.nodes[-1]), seeds))

    directions, transposed, changes = penalty.directions(trace.batch)[..., 0], by_feature(weights), None
    if number is not None:
        along = 1.0 * (np.arange(len(weights)) == number)
        changes = directions @ directional_derivative(by_feature, weights, along)
    return SlopeTrace(transposed.T, directions, directions @ transposed, changes)


def trace_penalties(trace: Trace, stop: Stop, links: list[Link]) -> PenaltyTrace:
    if stop.phase not in (Phase.ERROR, Phase.GRADIENT, Phase.AFTER):
        return PenaltyTrace()
    after, is_gradient = stop.phase == Phase.AFTER, stop.phase == Phase.GRADIENT
    weights = trace.new_weights if after else trace.project.weights
    number = trace.network.layout.weight_number(stop.link) if stop.link and stop.layer != MIXTURE else None
    groups, mixture, slopes = list[DecayGroup](), None, {}
    for penalty in trace.minimized.penalties:
        if isinstance(penalty, LayerDecay):
            groups += _decay_groups(trace, penalty, weights)
        elif isinstance(penalty, InputDecay) and not is_gradient:
            groups += _input_groups(trace, penalty, weights)
        elif isinstance(penalty, SoftSharing):
            mixture = _mixture(penalty, weights)
        elif (
            isinstance(penalty, SlopePenalty)
            and trace.batch.size == 1
            and (number is not None or not is_gradient)
        ):
            slopes[penalty.name] = _slopes(trace, penalty, weights, number)
    values = [] if is_gradient else trace.penalty_values(after)
    gradients = {link: trace.penalty_gradients(link) for link in links}
    return PenaltyTrace(values, gradients, groups, mixture, slopes)
