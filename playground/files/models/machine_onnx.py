"""A kernel machine as an ONNX file, in the narrowest precision that gives the app's answers."""

import json
from typing import Any

import numpy as np
from onnx import ModelProto, helper
from onnx.reference import ReferenceEvaluator

from playground.arrays import Array
from playground.files.models.description import Model
from playground.files.models.functions import onnx_logistic
from playground.files.models.machine_files import describe_machine
from playground.files.models.onnx_file import MOST_ROWS, PRECISIONS, TOLERANCE
from playground.files.models.onnx_graph import Precision, graph_around
from playground.messages import Refusal
from playground.network.layers.export import Operator
from playground.relatives.machines import Machine
from playground.topics.grids import evenly


def _graph(model: Model, arrays: dict[str, Array], precision: Precision) -> ModelProto:
    # Measured from the middle of the centers, the three terms of a squared distance cancel less.
    middle, width = arrays["centers"].mean(axis=0), arrays["width"]
    centers = (arrays["centers"] - middle) / width

    def outputs(op: Operator, x: str) -> str:
        x = op("Div", op("Sub", x, middle), width)
        products = op("Sub", op("MatMul", x, 2 * centers.T), np.square(centers).sum(axis=1))
        basis = op("Exp", op("Sub", products, op("ReduceSumSquare", x, np.array([1]))))
        scores = op("Add", op("MatMul", basis, arrays["W"].T), arrays["b"])
        if model.task == "multiclass":
            return op("Softmax", op("Neg", op("Softplus", op("Neg", scores))), axis=1)
        return scores if model.task == "regression" else onnx_logistic(op, scores)

    return graph_around(model, precision, outputs)


def machine_onnx(machine: Machine) -> tuple[bytes, tuple[str, ...]]:
    (model, arrays), examples = describe_machine(machine), machine.dataset.examples
    rows = np.asarray(examples.inputs[evenly(len(examples.inputs), MOST_ROWS // 4)])
    expected, spread = machine.predict(rows), examples.targets.std(axis=0)
    unit = np.where(spread > 0, spread, 1.0) if model.task == "regression" else 1.0
    for precision, caveats in PRECISIONS.items():
        try:
            proto = _graph(model, arrays, precision)
        except OverflowError:
            continue
        with np.errstate(all="ignore"):
            results: Any = ReferenceEvaluator(proto).run(None, {"x": rows.astype(precision.input_type)})
        # Half of the tolerance is left for the rows that were not tried.
        if (np.abs(results[0] - expected) <= TOLERANCE / 2 * unit + 4 * np.spacing(np.abs(expected))).all():
            notes = (*caveats, *model.notes)
            metadata: dict[str, Any] = {
                "model": machine.settings.kind,
                "task": model.task,
                **model.names,
                "notes": notes,
            }
            metadata |= precision._asdict() | ({"time_origins": model.origins} if model.origins else {})
            helper.set_model_props(proto, {key: json.dumps(value) for key, value in metadata.items()})
            proto.doc_string = " ".join(notes)
            return bytes(proto.SerializeToString()), notes
    raise Refusal(
        "An ONNX file would round this machine’s distances too much. "
        "Choose a larger width, or export a .py file."
    )
