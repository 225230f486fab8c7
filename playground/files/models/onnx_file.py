"""The model as an ONNX file, in the narrowest numbers that give the app's answers."""

import json

from onnx import ModelProto, helper

from playground.files.models.description import Model
from playground.files.models.onnx_check import Check
from playground.files.models.onnx_graph import Precision, onnx_graph
from playground.messages import Refusal, mark
from playground.project import Project

# In the order in which they are tried, each with what its user must be told.
PRECISIONS: dict[Precision, tuple[str, ...]] = {
    Precision("float32", "float32"): (),
    Precision("float32", "float64"): (
        mark(
            "This file takes float32 but computes and answers in float64, since float32 is too coarse here."
        ),
    ),
    Precision("float64", "float64"): (
        mark("This file takes and gives float64, since float32 is too coarse for these inputs."),
    ),
}
ON_A_THRESHOLD = mark(
    "For some examples a step unit is exactly at its threshold. "
    "There rounding decides, and the file may answer otherwise than the app."
)


def onnx_file(project: Project, model: Model) -> tuple[bytes, tuple[str, ...]]:
    """With all that its user should be told, which the file says too."""
    precision, proto, caveats = _agreeing(Check(project, model), model)
    notes = (*PRECISIONS[precision], *caveats, *model.notes)
    metadata = {"task": model.task, **model.names, **precision._asdict(), "notes": notes}
    metadata |= {"image": model.image} if model.image else {}
    metadata |= {"time_origins": model.origins} if model.origins else {}
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in metadata.items()})
    proto.doc_string = " ".join(notes)
    return bytes(proto.SerializeToString()), notes


def _agreeing(check: Check, model: Model) -> tuple[Precision, ModelProto, tuple[str, ...]]:
    """The first that agrees on every row, or else the first that agrees wherever any file could."""
    failed = []
    for precision in PRECISIONS:
        try:
            proto = onnx_graph(model, precision)
        except OverflowError:
            continue
        if not (wrong := check.wrong_rows(proto)).any():
            return precision, proto, ()
        failed.append((precision, proto, wrong))
    undecided = check.rows_on_a_threshold()
    for precision, proto, wrong in failed:
        if not (wrong & ~undecided).any():
            return precision, proto, (ON_A_THRESHOLD,)
    raise Refusal(
        "Even in float64, an ONNX file would not give the app’s answers: this network magnifies rounding "
        "errors too much. Standardize the data, or train with smaller weights."
    )
