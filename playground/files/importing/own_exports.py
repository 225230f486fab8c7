"""What the playground's own ONNX files say about themselves. It is trusted no more than any other file."""

import json

import msgspec
import numpy as np
from onnx import GraphProto, ModelProto

from playground.files.importing.assembly import flat_weights
from playground.files.importing.graph import MALFORMED
from playground.files.importing.nodes import numbers_of
from playground.files.models.description import describe
from playground.files.models.functions import FUNCTIONS
from playground.files.models.onnx_graph import Precision, onnx_graph
from playground.files.models.summary import SUMMARY_KEY, Summary
from playground.network.layers import decode_layer
from playground.network.layout import WeightLayout
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.topics.imported import ImportedNetwork, project_of


def described_in(model: ModelProto) -> ImportedNetwork | None:
    """The network of the file's summary, if exporting that network would give the file's very graph.

    Otherwise the summary is ignored, since it is the graph that other programs run.
    """
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    try:
        summary = msgspec.json.decode(metadata[SUMMARY_KEY], type=Summary, dec_hook=decode_layer)
        network = _network_of(summary, model)
    except (*MALFORMED, RecursionError):
        return None
    # Constants that were computed on another machine may differ in their last bits.
    return network if exports_as(network, model, 1e-14) else None


def exports_as(network: ImportedNetwork, model: ModelProto, slack: float) -> bool:
    """Whether exporting the network gives this graph. Such a graph also keeps to all the limits."""
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    try:
        precision = Precision(*(json.loads(metadata[name]) for name in Precision._fields))
        ours = onnx_graph(describe(project_of(network)), precision).graph
    except (*MALFORMED, RecursionError):
        return False
    return _outline(ours) == _outline(model.graph) and all(
        np.allclose(numbers_of(one), numbers_of(other), rtol=2e-7 + slack, atol=slack)
        for one, other in zip(ours.initializer, model.graph.initializer, strict=True)
    )


def _network_of(summary: Summary, model: ModelProto) -> ImportedNetwork:
    architecture, ends = summary.architecture, summary.ends
    architecture.check()
    ends.check()
    stored, matrices = {tensor.name: tensor for tensor in model.graph.initializer}, {}
    for block in WeightLayout(architecture).blocks:
        number, source = block.layer, block.source
        letter = FUNCTIONS[architecture.layer(number).activation].parameter
        names = {number - 1: f"W{number}", BIAS: f"b{number}", ACTIVATION_PARAMETER: f"{letter}{number}"}
        names |= {SCALE: f"scale{number}", SHIFT: f"shift{number}"}
        matrices[number, source] = numbers_of(stored[names.get(source, f"W{number}_from{source}")])
    statistics = [
        np.array([numbers_of(stored[f"{name}{number}"]).ravel() for name in ("mean", "variance")])
        for number, layer in enumerate(architecture.hidden, 1)
        if layer.norm == "batch"
    ]
    is_scaled = any(ends.target_shift) or set(ends.target_scale) != {1}
    return ImportedNetwork(
        architecture,
        flat_weights(architecture, matrices),
        summary.head,
        ends.input_scaling,
        ends.target_scaling if is_scaled else None,
        target_names=ends.target_names,
        class_names=ends.class_names,
        may_be_logits=ends.may_be_logits,
        task=ends.task,
        variables=ends.variables,
        fill=None if ends.fill is None else np.array(ends.fill),
        features=summary.features,
        feature_bounds=None if ends.feature_bounds is None else np.array(ends.feature_bounds),
        image=ends.image,
        components=summary.components,
        knee=ends.knee,
        statistics=np.hstack(statistics) if statistics else None,
    )


def _outline(graph: GraphProto) -> tuple[object, ...]:
    tensors = [(each.name, each.data_type, list(each.dims)) for each in graph.initializer]
    return list(graph.node), list(graph.input), list(graph.output), tensors
