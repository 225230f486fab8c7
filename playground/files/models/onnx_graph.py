"""The model as an ONNX graph, in float32 or float64."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from playground.arrays import Array
from playground.files.models import additions, mixture
from playground.files.models.description import InputFeature, Model
from playground.files.models.functions import FUNCTIONS
from playground.files.models.onnx_double import SUBSTITUTES
from playground.network.layers.export import Operator, Stage, Weights

# The library's own defaults are too new for onnxruntime.
OPSET = 20
IR_VERSION = 9
_TYPES = {"float32": TensorProto.FLOAT, "float64": TensorProto.DOUBLE}


class Precision(NamedTuple):
    input_type: Literal["float32", "float64"]
    # All that the graph computes is of this type too.
    output_type: Literal["float32", "float64"]


class _Graph:
    def __init__(self, is_double: bool) -> None:
        self.is_double = is_double
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, kind: str, /, *inputs: Any, **attributes: Any) -> str:
        if self.is_double and kind in SUBSTITUTES:
            return SUBSTITUTES[kind](self, *inputs, **attributes)
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{kind.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        is_named = isinstance(value, Weights)
        name = value.name if is_named else f"constant_{len(self.constants)}"
        array = np.asarray(value.values if is_named else value)
        if array.dtype.kind == "i":
            array = array.astype(np.int64)
        else:
            array = array.astype(np.float64) if self.is_double else _single(array)
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def onnx_graph(model: Model, precision: Precision) -> ModelProto:
    """Raises `OverflowError` if one of the model's numbers is too large for this precision."""

    def outputs(op: Operator, x: str) -> str:
        activities = [x]
        for stage in model.stages:
            net_input = model.layer_of(stage).in_onnx(op, stage, activities)
            activated = _activated(op, stage, additions.normalized_in_onnx(op, stage, net_input))
            activities.append(additions.activity_in_onnx(op, stage, activated, activities))
        return activities[-1]

    return graph_around(model, precision, outputs)


def graph_around(model: Model, precision: Precision, middle: Callable[[Operator, str], str]) -> ModelProto:
    """`middle` adds the nodes that lead from the prepared inputs to the outputs."""
    op, (given, computed) = _Graph(precision.output_type == "float64"), (_TYPES[name] for name in precision)
    x = _network_inputs(op, model, "x" if given == computed else op("Cast", "x", to=computed))
    results = _results(op, model, middle(op, x))
    op.nodes += [helper.make_node("Identity", [result], [name]) for name, (result, _) in results.items()]
    inputs = [helper.make_tensor_value_info("x", given, ["N", len(model.names["input_names"])])]
    outputs = [
        helper.make_tensor_value_info(name, computed, ["N", *shape]) for name, (_, shape) in results.items()
    ]
    return helper.make_model(
        helper.make_graph(op.nodes, "network", inputs, outputs, op.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="nn-playground",
    )


def _results(op: _Graph, model: Model, y: str) -> dict[str, tuple[str, list[int]]]:
    if model.mixture:
        return mixture.onnx_outputs(op, y, model.mixture, model.target_scaling)
    if model.target_scaling is not None:
        y = op("Add", op("Mul", y, model.target_scaling.scale), model.target_scaling.shift)
    return {"y": (y, [len(model.names["output_names"])])}


def _single(values: Array) -> np.typing.NDArray[np.float32]:
    if not (np.abs(values) <= np.finfo(np.float32).max).all():
        raise OverflowError("too large for float32")
    return values.astype(np.float32)


def _standardized(op: _Graph, x: str, shift: Array, scale: Array) -> str:
    """float32 rounds a mean such as 2008.03 by up to 6e-5, so the rounding error is subtracted too."""
    if op.is_double:
        return op("Div", op("Add", x, -shift), scale)
    rounded = _single(shift)
    return op("Mul", op("Sub", op("Sub", x, rounded), shift - rounded), 1 / scale)


def _network_inputs(op: _Graph, model: Model, given: str) -> str:
    x, scaling = given, model.input_scaling
    if scaling is not None:
        x = _standardized(op, x, scaling.shift, scaling.scale)
    if model.fill is not None:
        # Gaps are filled after standardizing, where the mean is exactly 0 even in float32.
        x = op("Where", op("IsNaN", given), model.fill if scaling is None else scaling.apply(model.fill), x)
    if not model.features:
        return x
    families = groupby(model.features, lambda feature: (feature.kind, len(feature.inputs)))
    return op("Concat", *(_family(op, x, list(family)) for _, family in families), axis=1)


def _family(op: _Graph, x: str, features: list[InputFeature]) -> str:
    """Features of one kind with equally many inputs, computed together."""
    kind, last_axis = features[0].kind, np.array([2])
    columns = np.array([feature.inputs for feature in features])
    used = op("Gather", x, columns[:, 0] if kind == "sine" else columns, axis=1)
    if kind == "sine":
        if not op.is_double:  # Remove whole periods first, since π times a large input would be rounded.
            used = op("Sub", used, op("Mul", op("Round", op("Mul", used, 0.5)), 2.0))
        return op("Sin", op("Mul", used, np.pi))
    if kind == "bump":
        centers, widths = np.array([f.center for f in features]), np.array([f.width for f in features])
        squares = op("ReduceSumSquare", _standardized(op, used, centers, widths), last_axis, keepdims=0)
        return op("Exp", op("Mul", squares, -0.5))
    return op("ReduceL2" if kind == "radius" else "ReduceProd", used, last_axis, keepdims=0)


def _activated(op: Operator, stage: Stage, net_input: str) -> str:
    parameter = stage.parameter
    if stage.windows and isinstance(parameter, Weights):
        parameter = replace(parameter, values=parameter.values[:, None, None])
    return FUNCTIONS[stage.function].onnx(op, net_input, parameter)
