"""From an ONNX model to an imported network that has been checked against it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from onnx import ModelProto, version_converter

from playground.files.importing.agreement import require_agreement
from playground.files.importing.graph import MALFORMED
from playground.files.importing.graph_network import read_graph
from playground.files.importing.loading import load
from playground.files.importing.nodes import entrance_of, opset_of, scores_of
from playground.files.importing.older_exports import recovered_from, with_names
from playground.files.importing.own_exports import described_in
from playground.files.importing.reference import reference
from playground.messages import Refusal
from playground.progress import Progress, portion
from playground.topics.imported import ImportedNetwork

# Before this opset, broadcasting followed other rules, which onnx itself can translate.
_FIRST_OPSET = 7


def read_file(path: Path, progress: Progress, input_shape: Sequence[int] | None) -> ImportedNetwork:
    model = load(path)
    progress(0.1)
    try:
        with np.errstate(all="ignore"):
            network = _checked(model, input_shape, portion(progress, 0.3, 1.0))
    except Refusal:
        raise
    except (*MALFORMED, RuntimeError) as error:
        raise Refusal("“{name}” is not an ONNX model, or it is damaged.", name=path.name) from error
    return replace(network, name=path.name)


def _converted(model: ModelProto) -> ModelProto:
    try:
        return version_converter.convert_version(model, _FIRST_OPSET)
    except Exception as error:  # The converter raises errors of many classes.
        raise ValueError("the model cannot be converted") from error


def _checked(model: ModelProto, input_shape: Sequence[int] | None, progress: Progress) -> ImportedNetwork:
    if opset_of(model) < _FIRST_OPSET:
        model = _converted(model)
    entrance = entrance_of(model, input_shape)
    if network := described_in(model) or recovered_from(model, entrance):
        require_agreement(network, reference(model, entrance, "y"), progress)
        return network
    network, reading, numbers = read_graph(model, entrance)
    network, outputs = with_names(network, model), reference(model, entrance, scores_of(model)[0], numbers)
    require_agreement(network, lambda rows: reading(outputs(rows)), progress)
    return network
