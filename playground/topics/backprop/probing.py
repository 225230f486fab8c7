"""Nudging one number and running the network again: the gradient check (PRML 5.3.3), and a unit's curve."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from playground.arrays import Array
from playground.network.heads.mixture import MixtureHead
from playground.network.links import Link, Unit
from playground.network.mode import Mode
from playground.network.operations import Activate, Tape
from playground.topics.backprop.trace import Trace

EPSILON = 1e-6
_OFFSETS = np.array([-EPSILON, 0.0, EPSILON])


@dataclass(frozen=True)
class Check:
    """Backprop's derivative beside the central difference (PRML 5.69)."""

    backprop: float
    difference: float
    # "corner": the slopes to the left and right differ, so no difference can find the derivative.
    # "rounding": the numbers are so large that a step of ε is lost in them.
    verdict: Literal["agree", "corner", "rounding", "disagree"]


def compare(trace: Trace, backprop: float, errors: Array) -> Check:
    """`errors` are those after a change of −ε, 0 and ε."""
    left, right = np.diff(errors) / EPSILON
    difference = float(left + right) / 2
    rounding = 8 * np.finfo(float).eps * max(np.abs(errors).max(), trace.sensitivity, 1.0) / EPSILON
    gap = abs(difference - backprop)
    if gap <= 1e-6 * abs(backprop) + rounding:
        is_plain_to_see = gap > max(1e-2 * abs(backprop), EPSILON)
        return Check(backprop, difference, "rounding" if is_plain_to_see else "agree")
    return Check(backprop, difference, "corner" if abs(left - right) >= gap else "disagree")


def _nudged_errors(trace: Trace, unit: Unit, piece: int) -> Array:
    """The error after each offset is added to the unit's net input."""
    network, head, row = trace.network, trace.project.objective.head, trace.row(unit, piece)
    node, rows = network.net_input_node[unit[0]], trace.net_inputs(unit[0]).size
    if not network.differs_in_training:
        nudge = np.zeros((rows, len(_OFFSETS)))
        nudge[row] = _OFFSETS
        tape = network.forward(trace.project.weights, trace.example.inputs, {node: nudge})
        return head.error(tape.nodes[-1], trace.example.targets)
    batch, column = trace.batch, trace.column
    if batch.size > 1 and not network.batch_norms:  # The example goes alone, with its own masks.
        masks = {layer: mask[:, [column]] for layer, mask in network.mode.masks.items()}
        network, batch, column = network.in_mode(Mode(batch=1, masks=masks)), trace.example, 0
    # Through a batch's statistics the nudge reaches every example, so all their errors are added up.
    errors = []
    for offset in _OFFSETS:
        nudge = np.zeros((rows, batch.size))
        nudge[row, column] = offset
        tape = network.forward(trace.project.weights, batch.inputs, {node: nudge})
        errors.append(head.error(tape.nodes[-1], batch.targets).sum())
    return np.array(errors)


def check_delta(trace: Trace, unit: Unit, piece: int = 0) -> Check:
    return compare(trace, trace.delta(unit, piece), _nudged_errors(trace, unit, piece))


def check_gradient(trace: Trace, link: Link) -> Check | None:
    """Checks the gradient of the whole objective, penalties included. None for a frozen weight."""
    gradient = trace.gradient_sum(link)
    if gradient is None:
        return None
    weights = np.tile(trace.project.weights, (len(_OFFSETS), 1))
    weights[:, trace.network.layout.weight_number(link)] += _OFFSETS
    return compare(trace, gradient.total, trace.minimized.value(weights, trace.batch))


@dataclass(frozen=True)
class OperatingPoint:
    """Where the activation itself works: after any normalization, and before dropout and a residual link."""

    unit: Unit
    net_input: float
    activity: float
    slope: float
    # The activity against the net input, and a piece of the tangent; each is (2, points).
    curve: Array
    tangent: Array


def _curve(trace: Trace, unit: Unit, piece: int, axis: Array) -> Array:
    """The unit's activity as one net input runs along the axis. Only what that depends on is computed."""
    net_inputs = trace.arguments(unit[0])
    if unit[0] == trace.network.architecture.depth:
        rows = np.repeat(net_inputs.T, len(axis), axis=1)
        rows[unit[1]] = axis
        return trace.project.objective.head.output(rows)[unit[1]]  # type: ignore[no-any-return]
    rows = np.repeat(net_inputs[:, [unit[1]]], len(axis), axis=1)
    rows[piece] = axis
    operation = replace(trace.network.nonlinearity[unit[0]], source=0)
    if isinstance(operation, Activate):
        operation = replace(operation, learned=None, fixed_parameter=trace.activation_parameter(unit))
    return operation.forward(Tape([], [rows], {}, []))[0]  # type: ignore[no-any-return]


def operating_point(trace: Trace, unit: Unit, after: bool = False) -> OperatingPoint:
    if after:
        trace = trace.afterwards()
    piece = trace.active_piece(unit)
    net_input, activity = trace.inner(unit, "argument", piece), trace.inner(unit, "function")
    slope = trace.slope(unit, piece)
    head, middle, reach = trace.project.objective.head, 0.0, max(3.0, 1.3 * abs(net_input))
    is_output = unit[0] == trace.network.architecture.depth
    if is_output and isinstance(head, MixtureHead) and head.units[unit[1]].role == "width":
        middle, reach = net_input, 2.0  # Further out, the exponential would dwarf the point.
    axis = middle + np.linspace(-reach, reach, 241)
    along = np.array([-0.25, 0.25]) * reach
    tangent = np.array([net_input + along, activity + slope * along])
    curve = np.array([axis, _curve(trace, unit, piece, axis)])
    return OperatingPoint(unit, net_input, activity, slope, curve, tangent)
