"""An ONNX graph as plain values: its nodes, its input, and the output that holds its scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from playground.files.importing.limits import require_small
from playground.messages import Refusal

# Attributes with these names have been inputs since some opset, in this place.
_LATER_INPUTS = {"shape": 1, "starts": 1, "ends": 2, "pads": 1, "min": 1, "max": 2, "split": 1, "value": 2}
_WHOLE_TYPES = (TensorProto.INT64, TensorProto.INT32, TensorProto.STRING, TensorProto.BOOL)
# What exporters append to the scores in order to name the winning class.
_LABELING = ("Identity", "Cast", "Reshape", "Squeeze", "Concat", "ArrayFeatureExtractor", "ZipMap", "ArgMax")
_LONGEST_TAIL = 20


@dataclass(frozen=True)
class Node:
    operator: str
    # Its name and operator, as a refusal gives them.
    label: str
    inputs: list[Any]
    input_names: Sequence[str]
    attributes: dict[str, Any]
    opset: int
    output_count: int

    def given(self, place: int) -> Any:
        return self.inputs[place] if place < len(self.inputs) else None

    def constant(self, place: int) -> Any:
        """An input that must not depend on the example; None if it is left out."""
        if not ((value := self.given(place)) is None or isinstance(value, np.ndarray)):
            raise self.inexpressible()
        return value

    def setting(self, name: str, default: Any = None, place: int | None = None) -> Any:
        """A number or list that old opsets give as an attribute, and new ones may give as an input."""
        if name in self.attributes:
            return self.attributes[name]
        value = self.constant(_LATER_INPUTS[name] if place is None else place)
        return default if value is None else value.tolist()

    def inexpressible(self) -> Refusal:
        return Refusal("The playground’s layers cannot express what the node {node} does.", node=self.label)


def label_of(node: NodeProto) -> str:
    return f"“{(node.name or next(iter(node.output), ''))[:100]}” ({node.op_type[:100]})"


def numbers_of(tensor: TensorProto) -> np.typing.NDArray[Any]:
    """A tensor's values, with every kind of real number widened to float64."""
    values = numpy_helper.to_array(tensor)
    return values if values.dtype.kind in "iubOSU" else values.astype(float)


def as_written(number: float) -> float:
    """A setting such as 0.1, which a float32 holds as 0.10000000149."""
    return float(str(np.float32(number))) if float(np.float32(number)) == number else number


def attributes_of(node: NodeProto) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, float):  # An attribute is a float32, so 0.01 is stored as 0.0099999998.
            return as_written(value)
        if isinstance(value, TensorProto):
            return numbers_of(value)
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    return {each.name: plain(helper.get_attribute_value(each)) for each in node.attribute}


def opset_of(model: ModelProto) -> int:
    return max((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), default=13)


def needed_for(model: ModelProto, outputs: Iterable[str]) -> list[NodeProto]:
    """The nodes that these outputs depend on, in the order in which they run."""
    wanted, nodes = set(outputs), []
    for node in reversed(model.graph.node):
        if wanted.intersection(node.output):
            nodes.append(node)
            wanted.update(filter(None, node.input))
    return nodes[::-1]


def input_of(model: ModelProto) -> ValueInfoProto:
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs: list[ValueInfoProto] = [each for each in model.graph.input if each.name not in stored]
    if len(inputs) != 1:
        raise Refusal("A network takes one input tensor, but this model takes {number}.", number=len(inputs))
    return inputs[0]


@dataclass(frozen=True)
class Entrance:
    """How the graph takes its examples."""

    name: str
    # The shape of a batch of one example.
    shape: tuple[int, ...]
    # The number of examples that it takes at once; None for any number.
    batch: int | None


def entrance_of(model: ModelProto, input_shape: Sequence[int] | None) -> Entrance:
    given = input_of(model)
    sides = [max(side.dim_value, 0) for side in given.type.tensor_type.shape.dim]
    if input_shape is not None and not (len(sides) > 1 and all(sides[1:])):
        sides = [sides[0] if len(sides) > 1 else 0, *input_shape]
    if not (sides and all(sides[1:]) and any(sides)):
        raise Refusal("The model leaves the size of an example open. Export it with a fixed size.")
    require_small(sides, f"“{given.name}”")
    if len(sides) == 1:  # It takes one bare example.
        return Entrance(given.name, (sides[0],), 1)
    return Entrance(given.name, (1, *sides[1:]), sides[0] or None)


def scores_of(model: ModelProto) -> tuple[str, tuple[str, ...]]:
    """The name of the tensor of outputs or probabilities, and the classes that the graph names."""
    makers = {name: node for node in model.graph.node for name in node.output}
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    scores: list[str] = []
    voters: list[str] = []
    classes: list[Any] = []
    for output in model.graph.output:
        name, is_label = output.name, output.type.tensor_type.elem_type in _WHOLE_TYPES
        passed = _LABELING if is_label else ("Identity", "ZipMap")
        for _ in range(_LONGEST_TAIL):
            if not ((node := makers.get(name)) and node.op_type in passed and node.input):
                break
            name = node.input[-1 if node.op_type == "ArrayFeatureExtractor" else 0]
            if node.op_type == "ArrayFeatureExtractor" and node.input[0] in stored:
                classes = numbers_of(stored[node.input[0]]).ravel().tolist()
            elif node.op_type == "ZipMap":
                classes = classes or next(iter(attributes_of(node).values()), [])
            elif node.op_type == "ArgMax":
                break
        if not is_label:
            scores.append(name)
        elif node and node.op_type == "ArgMax":
            voters.append(name)
    names = list(dict.fromkeys(scores or voters or [model.graph.output[0].name]))
    if len(names) > 1:
        raise Refusal(
            "A network has one output tensor, but this model has several: {names}.",
            names=", ".join(names[:5]),
        )
    return names[0], tuple(c.decode(errors="replace") if isinstance(c, bytes) else str(c) for c in classes)
