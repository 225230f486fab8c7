"""Normalization, dropout and residual links as equations between matrices.

A layer that has any of them takes more equations than one screen holds, so its stops come in parts.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.network.layers.normalization import RUNNING_SHARE, AcrossExamples, Standardize
from playground.network.links import SCALE, SHIFT
from playground.topics.backprop.choices import Part
from playground.topics.backprop.matrix_algebra import (
    Entrywise,
    Equation,
    Expression,
    Function,
    Matrix,
    Negated,
    Ratio,
    Role,
    Scaled,
    Spread,
    Squared,
)
from playground.topics.backprop.matrix_groups import GroupMean, Groups, Repeated
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.trace import Trace


def parts_at(trace: Trace, stop: Stop) -> list[Part]:
    """The parts of a stop, in the order in which they are worked out."""
    architecture = trace.network.architecture
    if not 0 < stop.layer < architecture.depth:
        return [""]
    layer, norm = architecture.layer(stop.layer), trace.standardization(stop.layer)
    later: list[Part] = ["activation"]
    if layer.dropout:
        later.append("dropout")
    if layer.residual:
        later.append("residual")
    match stop.phase:
        case Phase.FORWARD | Phase.BACKWARD if norm is None and len(later) > 1:
            return ["links", *(later if stop.phase == Phase.FORWARD else later[::-1])]
        case _ if norm is None:
            return [""]
        case Phase.FORWARD if norm.measures(trace.tape.mode):
            return ["links", "mean", "variance", "standardize", "scale", *later]
        case Phase.FORWARD:
            return ["links", "running", "standardize", "scale", *later]
        case Phase.BACKWARD if norm.measures(trace.tape.mode):
            routes: list[Part] = ["direct", "through_mean", "stretch", "through_variance", "total"]
            return ["links", *later[::-1], "scale", *routes]
        case Phase.BACKWARD:
            return ["links", *later[::-1], "scale", "standardize"]
        case Phase.UPDATE if isinstance(norm, AcrossExamples):
            return ["links", "scale", "running"]
    return ["links", "scale"]


class Additions:
    """Writes the equations between a hidden layer's net inputs and its activities, and those back."""

    def __init__(self, trace: Trace, layer: int, of_units: Callable[[Role, int, Array], Matrix]) -> None:
        """`of_units` lays out the values of a node as a matrix."""
        self.trace, self.layer, self._of_units = trace, layer, of_units
        network, self._settings = trace.network, trace.network.architecture.layer(layer)
        first, function = network.net_input_node[layer], network.function_node[layer]
        # Where two roles share a node, the later one names it.
        roles: dict[int, Role] = {
            first + 1: "standardized",
            network.nonlinearity[layer].source: "argument",
            first: "net_input",
            function + 1: "dropped",
            function: "function",
            network.activity_node[layer]: "activity",
        }
        self._roles, self._first, self._function = roles, first, function
        self._argument, self._last = network.nonlinearity[layer].source, network.activity_node[layer]
        self._made: dict[object, Matrix] = {}

    def _matrix(self, role: Role, values: Array, of: Role = "activity") -> Matrix:
        """Each matrix is made once, so that two equations can be seen to share it."""
        if (role, of) not in self._made:
            self._made[role, of] = replace(self._of_units(role, self.layer, values), of=of)
        return self._made[role, of]

    def _value(self, node: int) -> Matrix:
        return self._matrix(self._roles[node], self.trace.tape.nodes[node])

    def _adjoint(self, node: int) -> Matrix:
        role: Role = "delta" if node == self._first else "returned"
        return self._matrix(role, self.trace.tape.adjoints[node], self._roles[node])

    def _weights(self, source: int) -> Matrix:
        return Matrix("weights", self.layer, self.trace.matrix(self.layer, source).reshape(-1, 1), source)

    # Normalization

    @property
    def _norm(self) -> Standardize:
        norm = self.trace.standardization(self.layer)
        assert norm is not None
        return norm

    @property
    def _groups(self) -> Groups:
        net_inputs, is_batch = self._value(self._first), isinstance(self._norm, AcrossExamples)
        rows, columns = net_inputs.values.shape
        return Groups("examples" if is_batch else "units", (rows, columns), net_inputs.positions)

    def _of_groups(self, role: Role, values: Array) -> Matrix:
        """`values` broadcast against the net inputs."""
        if role not in self._made:
            every = np.broadcast_to(values, self.trace.tape.nodes[self._first].shape)
            own = self._groups.one_each(self._of_units(role, self.layer, every).values)
            self._made[role] = Matrix(role, self.layer, own, over=self._groups.over)
        return self._made[role]

    def _moments(self) -> tuple[Matrix, Matrix, Matrix]:
        """μ, σ² and s."""
        (mean, variance), measures = (
            self._norm.moments(self.trace.tape),
            self._norm.measures(self.trace.tape.mode),
        )
        return (
            self._of_groups("group_mean" if measures else "kept_mean", mean),
            self._of_groups("variance" if measures else "kept_variance", variance),
            self._of_groups("spread", np.sqrt(variance + self._norm.epsilon)),
        )

    def _each(self, by_group: Expression) -> Expression:
        return Repeated(by_group, self._groups)

    def _normalizing(self, part: Part) -> list[Equation]:
        net_inputs, standardized = self._value(self._first), self._value(self._first + 1)
        mean, variance, spread = self._moments()
        centered = Entrywise("−", net_inputs, self._each(mean))
        root = Equation(spread, Spread(variance, self._norm.epsilon))
        match part:
            case "mean":
                return [Equation(mean, GroupMean(net_inputs, self._groups))]
            case "variance":
                return [Equation(variance, GroupMean(Squared(centered), self._groups)), root]
            case "running":
                return [Equation(mean), Equation(variance), root]
            case "standardize":
                return [Equation(standardized, Entrywise("/", centered, self._each(spread)))]
        scaled = Entrywise("⊙", self._weights(SCALE), standardized)
        return [Equation(self._value(self._argument), Entrywise("+", scaled, self._weights(SHIFT)))]

    def _stretch(self) -> Matrix:
        """The mean of â ∂E/∂â in each group."""
        tape, node = self.trace.tape, self._first + 1
        return self._of_groups("stretch", self._norm.mean(tape.adjoints[node] * tape.nodes[node]))

    def _back_through_norm(self, part: Part) -> list[Equation]:
        standardized, adjoint = self._value(self._first + 1), self._adjoint(self._first + 1)
        routes, spread = self.trace.batch_routes(self.layer), self._each(self._moments()[2])
        direct = self._matrix("direct", routes.direct)
        by_mean = self._matrix("through_mean", routes.through_mean)
        by_variance = self._matrix("through_variance", routes.through_variance)
        match part:
            case "scale":
                return [
                    Equation(adjoint, Entrywise("⊙", self._weights(SCALE), self._adjoint(self._argument)))
                ]
            case "standardize":
                return [Equation(self._adjoint(self._first), Entrywise("/", adjoint, spread))]
            case "direct":
                return [Equation(direct, Entrywise("/", adjoint, spread))]
            case "through_mean":
                mean = self._each(GroupMean(adjoint, self._groups))
                return [Equation(by_mean, Negated(Entrywise("/", mean, spread)))]
            case "stretch":
                products = Entrywise("⊙", adjoint, standardized)
                return [Equation(self._stretch(), GroupMean(products, self._groups))]
            case "through_variance":
                share = Entrywise("/", self._each(self._stretch()), spread)
                return [Equation(by_variance, Negated(Entrywise("⊙", standardized, share)))]
        return [Equation(self._adjoint(self._first), Entrywise("+", direct, by_mean, by_variance))]

    def gradient_terms(self, source: int) -> Expression:
        """Each example's share of the gradient of γ or β."""
        adjoint = self._adjoint(self._argument)
        return Entrywise("⊙", adjoint, self._value(self._first + 1)) if source == SCALE else adjoint

    def running_statistics(self) -> list[Equation]:
        norm, mode, (mean, variance, _) = self._norm, self.trace.tape.mode, self._moments()
        assert isinstance(norm, AcrossExamples)
        if not norm.measures(mode):
            return [Equation(mean), Equation(variance)]
        count, equations = self._groups.shape[1], []
        measured: dict[Role, Expression] = {
            "kept_mean": mean,
            "kept_variance": Ratio(count, count - 1, variance),
        }
        for row, (role, own) in enumerate(measured.items()):
            old = Matrix(role, self.layer, mode.statistics[row, norm.columns, None], over="examples")
            new = replace(old, values=self.trace.new_statistics[row, norm.columns, None], is_new=True)
            shares = Scaled("number", 1 - RUNNING_SHARE, old), Scaled("number", RUNNING_SHARE, own)
            equations.append(Equation(new, Entrywise("+", *shares)))
        return equations

    # The whole layer

    def _masked(self, operand: Matrix) -> Expression:
        mask = self.trace.batch_mask(self.layer)
        assert mask is not None
        return Ratio(1, 1 - self._settings.dropout, Entrywise("⊙", self._matrix("mask", mask), operand))

    def forward(self, part: Part) -> list[Equation]:
        function = self._value(self._function)
        match part:
            case "activation":
                argument = self._value(self._argument)
                pieces = np.arange(len(argument.values) * argument.positions).reshape(
                    self._settings.pieces, -1
                )
                return [Equation(function, Function((argument,), pieces, function))]
            case "dropout":
                return [Equation(self._value(self._function + 1), self._masked(function))]
            case "residual":
                source = self.layer - self._settings.residual
                earlier = self._of_units("activity", source, self.trace.batch_activities(source))
                return [
                    Equation(self._value(self._last), Entrywise("+", self._value(self._last - 1), earlier))
                ]
        return self._normalizing(part)

    def backward(self, part: Part, times_slopes: Callable[[Matrix], Expression]) -> list[Equation]:
        match part:
            case "residual":
                return [Equation(self._adjoint(self._last - 1), self._adjoint(self._last))]
            case "dropout":
                return [
                    Equation(self._adjoint(self._function), self._masked(self._adjoint(self._function + 1)))
                ]
            case "activation":
                return [Equation(self._adjoint(self._argument), times_slopes(self._adjoint(self._function)))]
        return self._back_through_norm(part)
