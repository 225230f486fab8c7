"""The outputs of an ONNX graph by onnx's own reference evaluator, computed in float64."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from playground.arrays import Array
from playground.files.importing.graph import REAL_TYPES
from playground.files.importing.limits import require_few
from playground.files.importing.nodes import Entrance, attributes_of, needed_for, numbers_of
from playground.files.models.onnx_file import AveragePool, MaxPool
from playground.messages import Refusal


class BatchNormalization(OpRun):
    """The standard's formula. For opsets 9 to 13, the library's own mixes in the statistics of the batch."""

    def _run(self, *inputs: Array, **settings: Any) -> tuple[Array]:
        x, *constants = inputs
        scale, bias, mean, variance = (each.reshape(-1, *[1] * (x.ndim - 2)) for each in constants)
        return (scale * (x - mean) / np.sqrt(variance + settings["epsilon"]) + bias,)


class Dropout(OpRun):
    """All units are kept, also in a file that was exported in training mode."""

    def _run(self, x: Array, *_: Any, **__: Any) -> tuple[Array, ...]:
        return (x, np.ones(x.shape, bool))[: len(self.onnx_node.output)]


def reference(
    model: ModelProto, entrance: Entrance, output: str, numbers: int = 0
) -> Callable[[Array], Array]:
    """`numbers` is how many the graph computes for one example. It must be known to keep to the limits."""
    require_few(numbers * (entrance.batch or 1))
    nodes = [_widened(node) for node in needed_for(model, [output])]
    graph = helper.make_graph(
        nodes,
        "check",
        [helper.make_tensor_value_info(entrance.name, TensorProto.DOUBLE, None)],
        [helper.make_tensor_value_info(output, TensorProto.DOUBLE, None)],
        [numpy_helper.from_array(numbers_of(tensor), tensor.name) for tensor in model.graph.initializer],
    )
    wide = helper.make_model(graph, opset_imports=model.opset_import)
    # The library's pools take minutes on images. The quick ones serve wherever there is no padding.
    pools = [attributes_of(node) for node in nodes if node.op_type in ("MaxPool", "AveragePool")]
    are_plain = all(
        "strides" in each and not (any(each.get("pads", ())) or each.get("ceil_mode")) for each in pools
    ) and not any(each.get("auto_pad", "").startswith("SAME") for each in pools)

    own: list[Any] = [BatchNormalization, Dropout, *[MaxPool, AveragePool] * are_plain]

    def outputs(rows: Array) -> Array:
        size = entrance.batch or len(rows)
        shape = entrance.shape if len(entrance.shape) == 1 else (size, *entrance.shape[1:])
        try:
            evaluator = ReferenceEvaluator(wide, new_ops=own)
            batches = (np.resize(rows[start:], shape) for start in range(0, len(rows), size))
            results = [evaluator.run(None, {entrance.name: batch})[0] for batch in batches]  # type: ignore[index]
            return np.vstack([np.reshape(each, (size, -1)) for each in results], dtype=float)[: len(rows)]
        except Exception as error:  # The evaluator raises errors of many classes.
            raise Refusal(
                "The model was not imported, since onnx cannot run it to check the result: {cause}",
                cause=str(error)[:200],
            ) from error

    return outputs


def _widened(original: NodeProto) -> NodeProto:
    node = NodeProto()
    node.CopyFrom(original)
    node.domain = "" if node.domain == "ai.onnx" else node.domain
    for attribute in list(node.attribute):
        if attribute.HasField("t") or attribute.name in ("value_float", "value_floats"):
            values = np.asarray(attributes_of(original)[attribute.name])
            attribute.CopyFrom(helper.make_attribute("value", numpy_helper.from_array(values)))
        elif attribute.name == "to" and attribute.i in REAL_TYPES:
            attribute.i = TensorProto.DOUBLE
    if node.op_type == "ConstantOfShape" and not node.attribute:
        node.attribute.append(helper.make_attribute("value", numpy_helper.from_array(np.zeros(1))))
    return node
