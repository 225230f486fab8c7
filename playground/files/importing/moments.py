"""Layer normalization that is written out: (a − mean(a)) / √(mean((a − mean(a))²) + ε), node by node."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from playground.arrays import Array
from playground.files.importing.nodes import Node, as_written
from playground.files.importing.rearranging import MOVES
from playground.files.importing.signals import Signal
from playground.messages import Refusal

Stage = Literal["mean", "centered", "squared", "variance", "spread", "inverse", "standardized"]
_POWERS: dict[tuple[Stage, float], Stage] = {
    ("centered", 2.0): "squared",
    ("variance", 0.5): "spread",
    ("variance", -0.5): "inverse",
    ("spread", -1.0): "inverse",
}


@dataclass(frozen=True)
class Moment:
    """A value on the way from the signal `of` to its layer normalization."""

    # The node that took the mean.
    node: str
    of: Signal
    stage: Stage
    shape: tuple[int, ...]
    # The variance stands for `factor` × σ² + `epsilon`. The factor is n/(n − 1) in an unbiased variance.
    factor: float = 1.0
    epsilon: float = 0.0
    # A γ by which the centered values were multiplied before the division.
    scale: Array | None = field(default=None, compare=False)

    def unfinished(self) -> Refusal:
        return Refusal(
            "The mean of the node {node} is no part of a layer normalization, (a − μ)/√(σ² + ε), "
            "and the playground has no other layer that takes such a mean.",
            node=self.node,
        )


def spans_example(node: Node, shape: tuple[int, ...]) -> bool:
    """Whether a reduction runs over all the numbers of each example, and is not a pooling of maps."""
    axes = {axis % len(shape) for axis in node.setting("axes", (), 1)}
    is_pooling = len(shape) == 4 and axes == {2, 3}
    return (
        0 not in axes and not is_pooling and math.prod(shape[axis] for axis in axes) == math.prod(shape) > 1
    )


def mean_of(node: Node, signal: Signal) -> Moment:
    return Moment(node.label, signal, "mean", _reduced(node, signal.shape))


def _reduced(node: Node, shape: tuple[int, ...]) -> tuple[int, ...]:
    return (1,) * (
        len(shape) - (0 if node.attributes.get("keepdims", 1) else len(node.setting("axes", (), 1)))
    )


def advanced(node: Node, inputs: list[Any]) -> Moment:
    """The result of a node that takes a moment. Its other inputs are constants, signals or moments."""
    operator, moment = node.operator, next(each for each in inputs if isinstance(each, Moment))
    is_first, stage = moment is inputs[0], moment.stage
    other = inputs[int(is_first)] if len(inputs) > 1 else None
    number = float(other.item()) if isinstance(other, np.ndarray) and other.size == 1 else None
    if operator == "Sub" and stage == "mean" and not is_first and other is moment.of:
        return replace(moment, stage="centered", shape=np.broadcast_shapes(moment.shape, other.shape))
    if operator in MOVES and is_first and math.prod(moment.shape) == 1:
        return replace(moment, shape=MOVES[operator](node, moment.shape)(np.zeros(moment.shape)).shape)
    if operator == "ReduceMean" and stage == "squared" and spans_example(node, moment.shape):
        return replace(moment, stage="variance", shape=_reduced(node, moment.shape))
    power = {"Sqrt": 0.5, "Reciprocal": -1.0, "Pow": number if is_first else None}.get(operator)
    if isinstance(other, Moment) and other.of is moment.of:
        if operator == "Mul" and other.stage == stage == "centered" and other.scale is None:
            power = 2.0
        centered, divisor = (other, moment) if (operator, stage) == ("Mul", "inverse") else (moment, other)
        is_division = (operator, divisor.stage) in (("Div", "spread"), ("Mul", "inverse"))
        if is_division and centered.stage == "centered":
            shape = np.broadcast_shapes(centered.shape, divisor.shape)
            return replace(divisor, stage="standardized", shape=shape, scale=centered.scale)
    if operator == "Div" and not is_first and number == 1:
        power = -1.0
    if power is not None and (stage, power) in _POWERS and moment.scale is None:
        return replace(moment, stage=_POWERS[stage, power])
    if stage == "variance" and number is not None and number > 0:
        if operator in ("Add", "Sum") and len(inputs) == 2:
            return replace(moment, epsilon=moment.epsilon + as_written(number))
        if operator == "Mul" or (operator == "Div" and is_first):
            factor = number if operator == "Mul" else 1 / number
            return replace(moment, factor=moment.factor * factor, epsilon=moment.epsilon * factor)
    if operator == "Mul" and stage == "centered" and isinstance(other, np.ndarray):
        if number == 1:
            return moment
        if moment.scale is None:
            return replace(moment, scale=other)
    raise moment.unfinished()
