"""Follow one example through an ONNX graph, and find what each tensor stands for."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper

from playground.arrays import Array
from playground.files.importing import moments, notes, windows
from playground.files.importing.additions import Additions
from playground.files.importing.curves import ELEMENTWISE, Curve, base_of, curve, extreme
from playground.files.importing.limits import require_small
from playground.files.importing.moments import Moment
from playground.files.importing.nodes import (
    Entrance,
    Node,
    as_written,
    attributes_of,
    label_of,
    needed_for,
    numbers_of,
    opset_of,
)
from playground.files.importing.rearranging import MOVES, pieces
from playground.files.importing.signals import Normalizing, Signal, joined
from playground.files.importing.steps import Steps
from playground.messages import Refusal
from playground.progress import checkpoint

REAL_TYPES = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
# What NumPy and onnx raise when a node's inputs or attributes are missing, or do not fit each other.
MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_BROADCASTING = ("Add", "Div", "Max", "Mul", "Sub", "Sum", "Where", *ELEMENTWISE)


@dataclass(frozen=True)
class Softmax:
    node: str
    logits: Signal
    is_log: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return self.logits.shape


@dataclass(frozen=True)
class _Gaps:
    """Which inputs are missing."""

    shape: tuple[int, ...]


class GraphReader:
    def __init__(self, model: ModelProto, entrance: Entrance, plain: Collection[str] = ()) -> None:
        self._model, self._entrance = model, entrance
        self.steps = Steps(math.prod(entrance.shape), plain)
        self.additions = Additions(self.steps)
        self.notes: list[str] = []
        # What the graph puts in the place of a missing input.
        self.fill: Array | None = None
        self.numbers_per_example = 0
        self._values: dict[str, Any] = {each.name: numbers_of(each) for each in model.graph.initializer}
        self._stored = set(self._values)
        self._values[entrance.name] = Signal.of(self.steps.given, entrance.shape)
        # For a tensor that only copies or transposes another, the name of that one.
        self._origins: dict[str, str] = {}

    def read(self, output: str) -> Signal | Softmax:
        opset = opset_of(self._model)
        for proto in needed_for(self._model, [output]):
            checkpoint()
            label = label_of(proto)
            if proto.domain not in ("", "ai.onnx", "ai.onnx.ml") or proto.op_type not in OPERATORS:
                raise Refusal("The playground has no layer for the node {node}.", node=label)
            try:
                inputs = [self._values[name] if name else None for name in proto.input]
                names = [self._origins.get(name, name) for name in proto.input]
                node = Node(
                    proto.op_type, label, inputs, names, attributes_of(proto), opset, len(proto.output)
                )
                results = self._results(node)
                if proto.op_type in ("Identity", "Transpose"):
                    self._origins[proto.output[0]] = names[0]
            except Refusal:
                raise
            except MALFORMED as error:
                raise Refusal("The inputs and settings of the node {node} do not fit.", node=label) from error
            self._values.update(zip(proto.output, results, strict=False))
        result = self._values.get(output)
        if isinstance(result, Curve | Signal):
            return self.steps.settled(result)
        if isinstance(result, Moment):
            raise result.unfinished()
        if not isinstance(result, Softmax):
            raise Refusal("The model’s output does not depend on its input.")
        return result

    def _results(self, node: Node) -> list[Any]:
        first = node.given(0)
        if isinstance(first, Softmax) and node.operator == ("Exp" if first.is_log else "Log"):
            return [replace(first, is_log=not first.is_log)]
        for value in node.inputs:
            if isinstance(value, Softmax) and node.operator not in _AFTER_SOFTMAX:
                raise Refusal(
                    "The softmax of the node {node} must be the network’s last step.", node=value.node
                )
        if node.operator in _BROADCASTING:
            shapes = (each.shape for each in node.inputs if each is not None)
            count = require_small(np.broadcast_shapes(*shapes), node.label)
            self.steps.spend(count * max(len(node.inputs) - 2, 0))  # Each further input is one more pass.
        has_moment = any(isinstance(each, Moment) for each in node.inputs)
        is_on_moment = has_moment and node.operator not in _WITH_MOMENTS
        found = self._on_moment(node) if is_on_moment else OPERATORS[node.operator](self, node)
        found = np.asarray(found) if isinstance(found, np.generic) else found
        results = found if isinstance(found, list) else [found]
        for result in results:
            copies = 1 + 2 * len(result.terms) if isinstance(result, Signal) else 1
            self.steps.spend(copies * (count := require_small(result.shape, node.label)))
            self.numbers_per_example += 0 if isinstance(result, np.ndarray) else count
        return results

    def _signal(self, node: Node, place: int = 0) -> Signal:
        if not isinstance(value := node.inputs[place], Curve | Signal):
            raise node.inexpressible()
        return self.steps.settled(value)

    def _moved(self, value: Any, move: Callable[[Any], Any]) -> Any:
        if isinstance(value, Softmax):
            return replace(value, logits=value.logits.moved(move))
        return move(value) if isinstance(value, np.ndarray) else self.steps.settled(value).moved(move)

    def _move(self, node: Node) -> Any:
        value, batch = node.inputs[0], self._entrance.batch
        if node.operator == "Reshape" and not isinstance(value, np.ndarray) and batch and batch > 1:
            # The exporter wrote the size of its batch into the shape, but one example is followed here.
            first, *others = node.setting("shape")
            first = first // batch if first > 0 and first % batch == 0 else first
            node = replace(node, attributes=node.attributes | {"shape": [first, *others]})
        return self._moved(value, MOVES[node.operator](node, value.shape))

    def _split(self, node: Node) -> list[Any]:
        return [self._moved(node.inputs[0], move) for move in pieces(node, node.inputs[0].shape)]

    def _concat(self, node: Node) -> Any:
        axis, total = node.attributes.get("axis", 1), sum(math.prod(each.shape) for each in node.inputs)
        require_small([total], node.label)
        if all(isinstance(each, np.ndarray) for each in node.inputs):
            return np.concatenate(node.inputs, axis)
        parts = [
            Signal((), each) if isinstance(each, np.ndarray) else self.steps.settled(each)
            for each in node.inputs
        ]
        self.steps.spend(total * sum(1 + len(part.terms) for part in parts))
        return joined([self.steps.summed(node.label, part) if part.terms else part for part in parts], axis)

    def _added(self, node: Node, first: Any, second: Any, sign: int = 1) -> Any:
        def function(a: Any, b: Any) -> Any:
            return a + sign * b

        varying = [each for each in (first, second) if not isinstance(each, np.ndarray)]
        if len(varying) == 2 and base_of(first) is not base_of(second):
            first, second = self.steps.settled(first), self.steps.settled(second).scaled(sign)
            zeros = np.zeros(np.broadcast_shapes(first.shape, second.shape))
            if not zeros.size == first.size == second.size:
                raise node.inexpressible()
            if layer := self.additions.with_residual(node.label, first, second):
                return layer
            return first.scaled(1.0, zeros).plus(second.scaled(1.0, zeros))
        if len(varying) == 1 and isinstance(signal := varying[0], Signal):
            constant = second if signal is first else first
            if sign == 1 and (layer := self.additions.with_learned(node.label, signal, constant, False)):
                return layer
            if signal is first:
                return self.steps.shifted(signal, sign * second)
            return self.steps.shifted(signal if sign == 1 else signal.scaled(-1.0), first)
        return curve(
            node, function, first, second, is_affine=len(varying) == 1, sign=sign * (len(varying) == 2)
        )

    def _sum(self, node: Node) -> Any:
        return reduce(lambda first, second: self._added(node, first, second), node.inputs)

    def _product(self, node: Node) -> Any:
        first, second = node.inputs
        is_constant = [isinstance(each, np.ndarray) for each in node.inputs]
        if node.operator == "Mul":
            signal, factor = (second, first) if is_constant[0] else (first, second)
            is_scaling = isinstance(signal, Signal) and any(is_constant)
            if is_scaling and (layer := self.additions.with_learned(node.label, signal, factor, True)):
                return layer
            return curve(node, np.multiply, first, second, is_affine=any(is_constant))
        if all(is_constant) and first.dtype.kind == second.dtype.kind == "i":
            return np.asarray(np.sign(first) * np.sign(second) * (np.abs(first) // np.abs(second)))
        return curve(node, np.divide, first, second, is_affine=is_constant[1])

    def _maximum(self, node: Node) -> Any:
        if len({base_of(each) for each in node.inputs if not isinstance(each, np.ndarray)}) < 2:
            return extreme(node)
        parts = [self._signal(node, place) for place in range(len(node.inputs))]
        if len({part.shape for part in parts}) > 1:
            raise node.inexpressible()
        self.steps.spend(len(parts) * sum(part.size * len(part.terms) for part in parts))
        flat = joined([part.moved(np.ravel) for part in parts], 0)
        return self.steps.maxout(node.label, flat, len(parts), parts[0].shape)

    def _times(self, node: Node, left: Any, right: Any) -> Any:
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            if max(left.ndim, right.ndim) > 2:
                raise node.inexpressible()
            require_small((*left.shape[:-1], *right.shape[1:]), node.label)
            self.steps.spend(left.size * math.prod(right.shape[1:]) // 100)  # This bounds the time too.
            return np.asarray(left @ right)
        if isinstance(right, np.ndarray) and left.shape[-1] == math.prod(left.shape):
            signal, weights, name = left, right.T, node.input_names[1]
            shape = (*left.shape[:-1], *right.shape[1:])
        elif isinstance(left, np.ndarray) and right.shape[0] == math.prod(right.shape):
            signal, weights, name = right, left, node.input_names[0]
            shape = (*left.shape[:-1], *right.shape[1:])
        else:
            raise node.inexpressible()
        return self.steps.dense(node.label, self.steps.settled(signal), np.atleast_2d(weights), name, shape)

    def _gemm(self, node: Node) -> Any:
        factors = [
            self._moved(value, np.transpose) if node.attributes.get(flag) else value
            for value, flag in zip(node.inputs, ("transA", "transB"), strict=False)
        ]
        place = int(isinstance(factors[1], np.ndarray))
        if not isinstance(factors[place], np.ndarray):
            raise node.inexpressible()
        factors[place] = factors[place] * node.attributes.get("alpha", 1.0)
        product, added, beta = self._times(node, *factors), node.given(2), node.attributes.get("beta", 1.0)
        if added is None or not beta:
            return product
        require_small(np.broadcast_shapes(product.shape, added.shape), node.label)
        added = (
            np.asarray(beta * added)
            if isinstance(added, np.ndarray)
            else self.steps.settled(added).scaled(beta)
        )
        return self._added(node, product, added)

    def _batch_normalization(self, node: Node) -> Signal:
        signal = self._signal(node)
        if node.attributes.get("training_mode") or node.output_count > 1:
            raise _in_training(node)
        sides = (-1, *[1] * (len(signal.shape) - 2))
        scale, bias, mean, variance = (node.constant(place).reshape(sides) for place in range(1, 5))
        if {len(each) for each in (scale, bias, mean, variance)} != {signal.shape[1]}:
            raise node.inexpressible()
        epsilon, momentum = node.attributes.get("epsilon", 1e-5), node.attributes.get("momentum", 0.9)
        learned = self._is_learned(node, 1, 1.0), self._is_learned(node, 2, 0.0)
        statistics = np.array([mean.ravel(), variance.ravel()], float)
        norm = Normalizing("batch", epsilon, scale.ravel(), bias.ravel(), *learned, statistics)
        if layer := self.additions.batch_normalized(node.label, signal, norm, momentum):
            return layer
        factor = scale / np.sqrt(variance + epsilon)
        return signal.scaled(factor, bias - factor * mean)

    def _is_learned(self, node: Node, place: int, neutral: float) -> bool:
        """For a γ or β that a module lacks, exporters write a constant of ones or zeros, and not a weight."""
        values = node.constant(place)
        return values is not None and bool(
            node.input_names[place] in self._stored or (values != neutral).any()
        )

    def _layer_normalization(self, node: Node) -> Signal:
        """Also group and instance normalization, where one group holds all the maps."""
        value = node.inputs[0]
        if isinstance(value, Moment) and value.stage == "centered" and value.scale is None:
            signal = value.of  # Taking the mean off twice changes nothing.
        else:
            signal = self._signal(node)
        is_by_map = node.operator != "LayerNormalization"
        if is_by_map:
            spans_all = node.attributes.get("num_groups", signal.shape[1]) == 1
        else:
            spans_all = math.prod(signal.shape[node.attributes.get("axis", -1) :]) == signal.size
        if not spans_all:
            raise Refusal(
                "The node {node} normalizes parts of a layer separately, but here layer normalization "
                "takes all the units of a layer together.",
                node=node.label,
            )
        learned = [
            node.constant(place) if self._is_learned(node, place, neutral) else None
            for place, neutral in ((1, 1.0), (2, 0.0))
        ]
        if is_by_map:
            sides = (-1, *[1] * (len(signal.shape) - 2))
            learned = [None if each is None else each.reshape(sides) for each in learned]
        return self._normalized(node, signal, node.attributes.get("epsilon", 1e-5), *learned)

    def _normalized(
        self, node: Node, signal: Signal, epsilon: float, scale: Array | None, shift: Array | None = None
    ) -> Signal:
        result = self.additions.standardized(node.label, signal, epsilon)
        for values, is_scale in ((scale, True), (shift, False)):
            if values is None or (values.size == 1 and values.item() == float(is_scale)):
                continue
            if np.broadcast_shapes(values.shape, signal.shape) != signal.shape:
                raise node.inexpressible()
            layer = self.additions.with_learned(node.label, result, values, is_scale)
            result = layer or (result.scaled(values) if is_scale else result.scaled(1.0, values))
        return result

    def _on_moment(self, node: Node) -> Moment | Signal:
        inputs = [self.steps.settled(each) if isinstance(each, Curve) else each for each in node.inputs]
        moment = moments.advanced(node, inputs)
        if moment.stage != "standardized":
            return moment
        result = self._normalized(node, moment.of, moment.epsilon / moment.factor, moment.scale)
        result = result.moved(lambda values: values.reshape(moment.shape))
        return result if moment.factor == 1 else result.scaled(moment.factor**-0.5)

    def _scaler(self, node: Node) -> Signal:
        offset, scale = (
            np.array(node.attributes.get("offset", 0.0)),
            np.array(node.attributes.get("scale", 1.0)),
        )
        signal = self._signal(node)
        require_small(np.broadcast_shapes(signal.shape, offset.shape, scale.shape), node.label)
        return signal.scaled(scale, -offset * scale)

    def _dropout(self, node: Node) -> Any:
        value, probability = node.inputs[0], as_written(node.setting("ratio", 0.5, 1))
        if probability and node.setting("training_mode", False, 2):
            self.notes.append(notes.WAS_DROPPING)
        if self.additions.may_drop(node.label, probability) and isinstance(value, Curve | Signal):
            return self.additions.dropped(node.label, self.steps.settled(value), probability)
        return value

    def _cast(self, node: Node) -> Any:
        value, like = node.inputs[0], node.given(1)
        kind = node.attributes.get("to", TensorProto.DOUBLE)
        if isinstance(like, np.ndarray):
            kind = helper.np_dtype_to_tensor_dtype(like.dtype)
        if isinstance(value, np.ndarray):
            return value.astype(float if kind in REAL_TYPES else helper.tensor_dtype_to_np_dtype(kind))
        if kind not in (TensorProto.FLOAT, TensorProto.DOUBLE):
            raise node.inexpressible()
        # A comparison gives truth values, which become 0 and 1 here.
        return curve(node, lambda a: 1.0 * a, value, is_affine=True) if isinstance(value, Curve) else value

    def _softmax(self, node: Node) -> Softmax:
        signal = self._signal(node)
        axis = node.attributes.get("axis", -1 if node.opset >= 13 else 1)
        if (signal.shape[axis] if node.opset >= 13 else math.prod(signal.shape[axis:])) != signal.size:
            raise Refusal("The softmax of the node {node} must span all the outputs.", node=node.label)
        return Softmax(node.label, signal, node.operator == "LogSoftmax")

    def _gaps(self, node: Node) -> _Gaps:
        if self._signal(node).bare is not self.steps.given:
            raise node.inexpressible()
        return _Gaps(node.inputs[0].shape)

    def _where(self, node: Node) -> Any:
        if not isinstance(node.inputs[0], _Gaps):
            return curve(node, np.where, *node.inputs)
        signal = self._signal(node, 2)
        if not ((term := signal.in_order) and term.step is self.steps.given and self.fill is None):
            raise node.inexpressible()
        self.fill = ((node.constant(1) - signal.offset) / term.factors).ravel()
        return signal

    def _reduction(self, node: Node) -> Any:
        if not isinstance(values := node.inputs[0], np.ndarray):
            if node.operator not in ("ReduceMean", "ReduceMax"):
                raise node.inexpressible()
            if node.operator == "ReduceMean" and moments.spans_example(node, values.shape):
                return moments.mean_of(node, self._signal(node))
            return windows.reduction(node, self.steps, self._signal(node))
        axes, keeps = tuple(node.setting("axes", (), 1)) or None, bool(node.attributes.get("keepdims", 1))
        return np.asarray(_REDUCTIONS[node.operator](values, axis=axes, keepdims=keeps))

    def _on_maps(self, node: Node) -> Signal:
        if self.additions.by_position:
            raise Refusal(
                "The node {node} gives each position of a feature map its own γ or β, but here a map shares "
                "them, as in nn.GroupNorm(1, maps). Only dense layers can follow it.",
                node=self.additions.by_position,
            )
        read = windows.convolution if node.operator == "Conv" else windows.pooling
        return read(node, self.steps, self._signal(node))


def _in_training(node: Node) -> Refusal:
    return Refusal(
        "The node {node} was exported in training mode. Call model.eval() before exporting.", node=node.label
    )


def _constant(node: Node) -> Any:
    ((kind, value),) = node.attributes.items()
    if kind == "sparse_value":
        raise node.inexpressible()
    return np.asarray(value)


def _filled(node: Node) -> Any:
    require_small(shape := node.constant(0).tolist(), node.label)
    return np.full(shape, node.attributes.get("value", np.zeros(1)).item())


def _range(node: Node) -> Any:
    start, stop, step = (node.constant(place).item() for place in range(3))
    require_small([max(math.ceil((stop - start) / step), 0)], node.label)
    return np.arange(start, stop, step)


def _shape(node: Node) -> Any:
    return np.array(node.inputs[0].shape, np.int64)[node.attributes.get("start") : node.attributes.get("end")]


def _alone(read: Callable[[Node], Any]) -> Callable[[GraphReader, Node], Any]:
    return lambda _, node: read(node)


_AFTER_SOFTMAX = ("Cast", "Flatten", "Identity", "Reshape", "Shape", "Squeeze", "Unsqueeze")
_LAYER_NORMALIZATIONS = ("LayerNormalization", "GroupNormalization", "InstanceNormalization")
# These take a moment as they take any other value.
_WITH_MOMENTS = ("Cast", "CastLike", "Identity", "Shape", "Size", *_LAYER_NORMALIZATIONS)
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "ReduceL2": lambda values, **axes: np.sqrt(np.sum(values * values, **axes)),
    "ReduceMax": np.max,
    "ReduceMean": np.mean,
    "ReduceProd": np.prod,
    "ReduceSum": np.sum,
}
OPERATORS: dict[str, Callable[[GraphReader, Node], Any]] = {
    **{name: _alone(read) for name, read in ELEMENTWISE.items()},
    **dict.fromkeys(MOVES, GraphReader._move),
    **dict.fromkeys(_REDUCTIONS, GraphReader._reduction),
    **dict.fromkeys(
        ("Conv", "MaxPool", "AveragePool", "GlobalMaxPool", "GlobalAveragePool"), GraphReader._on_maps
    ),
    **dict.fromkeys(_LAYER_NORMALIZATIONS, GraphReader._layer_normalization),
    "Add": GraphReader._sum,
    "BatchNormalization": GraphReader._batch_normalization,
    "Cast": GraphReader._cast,
    "CastLike": GraphReader._cast,
    "Concat": GraphReader._concat,
    "Constant": _alone(_constant),
    "ConstantOfShape": _alone(_filled),
    "Div": GraphReader._product,
    "Dropout": GraphReader._dropout,
    "Gemm": GraphReader._gemm,
    "Identity": lambda _, node: node.inputs[0],
    "IsNaN": GraphReader._gaps,
    "LogSoftmax": GraphReader._softmax,
    "MatMul": lambda reader, node: reader._times(node, *node.inputs),
    "Max": GraphReader._maximum,
    "Mul": GraphReader._product,
    "Range": _alone(_range),
    "Scaler": GraphReader._scaler,
    "Shape": _alone(_shape),
    "Size": lambda _, node: np.array(math.prod(node.inputs[0].shape)),
    "Softmax": GraphReader._softmax,
    "Split": GraphReader._split,
    "Sub": lambda reader, node: reader._added(node, node.inputs[0], node.inputs[1], -1),
    "Sum": GraphReader._sum,
    "Where": GraphReader._where,
}
