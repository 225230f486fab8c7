"""The network that an ONNX graph computes, with its head and its scaling."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from onnx import ModelProto

from playground.arrays import Array
from playground.data.scaling import Scaling
from playground.files.importing import notes
from playground.files.importing.assembly import assembled
from playground.files.importing.graph import GraphReader, Softmax
from playground.files.importing.nodes import Entrance, label_of, scores_of
from playground.files.importing.signals import Signal, Step
from playground.messages import Refusal
from playground.topics.imported import ImportedNetwork

# Turns a source's outputs, one row for each example, into what the imported network predicts.
Reading = Callable[[Array], Array]
# Reading a node as a plain one can leave others without their place, so a graph may be read this often.
_MOST_READINGS = 6
# The operators that can be read without an addition to a layer.
_OPTIONAL = ("Add", "BatchNormalization", "Dropout", "Gemm", "Sub", "Sum")


def read_graph(model: ModelProto, entrance: Entrance) -> tuple[ImportedNetwork, Reading, int]:
    """The network, which is not checked yet, and how many numbers the graph computes for one example."""
    try:
        return _read(model, entrance, set())
    except Refusal as refusal:
        # With its additions folded or left out, the network may need fewer layers, and so fit the limits.
        plain = {label_of(node) for node in model.graph.node if node.op_type in _OPTIONAL}
        try:
            return _read(model, entrance, plain)
        except Refusal:
            raise refusal from refusal.__cause__


def _read(model: ModelProto, entrance: Entrance, plain: set[str]) -> tuple[ImportedNetwork, Reading, int]:
    output, classes = scores_of(model)
    for _ in range(_MOST_READINGS):
        reader = GraphReader(model, entrance, plain)
        result, steps = reader.read(output), reader.steps
        head, net_outputs, target_scaling, reading = _head(result)
        last = Step("activation", "", net_outputs.size, steps.used(net_outputs))
        image = steps.image or _image(entrance.shape)
        if (misfits := reader.additions.misfits(last, image)) <= plain:
            break
        plain = plain | misfits
    architecture, weights, statistics, remarks = assembled(last, steps.input, image)
    remarks = [*reader.notes, *reader.additions.notes_for(last), *remarks]
    if isinstance(result, Softmax) and result.is_log:
        remarks.insert(0, notes.LOGARITHMS)
    count, scaling = architecture.outputs, steps.scaling
    is_bare = head == "linear" and target_scaling is None
    has_classes = head == "softmax" or (head == "logistic" and count == 1)
    network = ImportedNetwork(
        architecture,
        weights,
        head,
        scaling if scaling and (scaling.shift.any() or (scaling.scale != 1).any()) else None,
        target_scaling,
        class_names=classes if has_classes and len(classes) == max(count, 2) else (),
        # scikit-learn's classifiers always end in probabilities.
        may_be_logits=is_bare and model.producer_name != "skl2onnx",
        task="regression" if target_scaling else None,
        fill=reader.fill,
        statistics=statistics,
        notes=tuple(dict.fromkeys(remarks)),
    )
    return network, reading, reader.numbers_per_example


def _image(shape: tuple[int, ...]) -> tuple[int, int] | None:
    sides = [side for side in shape[1:] if side > 1]
    is_image = len(sides) == 2 and (len(shape) == 3 or (len(shape) == 4 and 1 in (shape[1], shape[3])))
    return (sides[0], sides[1]) if is_image else None


def _head(result: Signal | Softmax) -> tuple[str, Signal, Scaling | None, Reading]:
    """The head, its net inputs, and the scaling that follows it."""
    if isinstance(result, Softmax):
        return "softmax", result.logits, None, np.exp if result.is_log else np.asarray
    result = result.moved(np.ravel)
    if len(result.terms) != 1:
        return "linear", result, None, np.asarray
    (step, units, factors), shifts = result.terms[0], result.offset
    logits = step.source if step.activation == "logistic" and not step.residual else None
    if logits and step.norm:  # The head takes the logistic, and the normalization keeps the layer.
        added = step.added[:-1] if step.dropout else step.added
        logits = Signal.of(replace(step, activation="identity", dropout=0.0, added=added), (step.size,))
    if logits and np.array_equal([units, factors, shifts], [[0, 0], [-1, 1], [1, 0]]) and step.size == 1:
        return "logistic", logits, None, lambda outputs: outputs[:, 1:]  # The outputs are 1 − p and p.
    if not (result.in_order and (factors > 0).all()):
        return "linear", result, None, np.asarray
    scaling = None if result.bare else Scaling(shifts, factors)
    if logits:
        return "logistic", logits, scaling, np.asarray
    return "linear", Signal.of(step, result.shape), scaling, np.asarray
