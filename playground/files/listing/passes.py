"""The inputs, the forward pass and the backward pass (NNDL 4.3, 4.4)."""

import numpy as np

from playground.data.features import bare_inputs
from playground.files.listing.functions import LayerFunction
from playground.files.listing.heads import head_lines
from playground.files.listing.inner import InnerLines
from playground.files.listing.lines import Value
from playground.files.listing.wiring import Wiring
from playground.files.listing.writer import Writer, constant
from playground.messages import mark
from playground.topics.backprop.stops import Phase, Stop


def write_inputs(code: Writer, wiring: Wiring) -> None:
    trace, dataset = code.trace, code.trace.project.dataset
    inputs, targets = mark("inputs"), mark("targets")
    if dataset.features != bare_inputs(len(dataset.input_names)):
        inputs = mark("features of the inputs")
    elif not np.array_equal(trace.scaled_inputs, trace.inputs):
        inputs = mark("standardized inputs")
    if not np.array_equal(trace.targets, trace.raw_targets):
        targets = mark("standardized targets")
    code.give(code.of_layer(0, "x", trace.batch.inputs, inputs, "forward"))
    code.give(Value(code.target, trace.batch.targets, targets, is_by_example=True))
    for parameter in wiring.parameters.values():
        code.give(parameter.holding(trace.slots()), mark("the parameters"))
    if code.over_batch:
        code.assign(Stop(), constant("B", trace.batch.size, mark("examples in the batch")), "x.shape[-1]")


def write_forward(code: Writer, wiring: Wiring) -> None:
    """From the inputs to the error."""
    trace, depth, head = code.trace, code.architecture.depth, head_lines(code)
    for layer in range(1, depth + 1):
        stop, function = code.going_forward(Phase.FORWARD, layer), LayerFunction(code, layer)
        net_input = " + ".join(term.rules.forward for term in wiring.terms(layer))
        # The net input has no line of its own where nothing is done to it, or nothing else will read it.
        is_only_passed_on = function.is_identity and not code.architecture.layer(layer).has_weights
        is_read_once = code.is_after and function.reads_once and not (layer == depth and head.reads_net_input)
        if code.architecture.layer(layer).norm or not (is_only_passed_on or is_read_once):
            numbers = trace.batch_net_inputs(layer, code.is_after)
            result = code.of_layer(layer, code.net_input(layer), numbers, mark("net inputs"), "forward")
            net_input = code.assign(stop, result, net_input)
        if layer == depth:
            head.write_outputs(net_input)
        else:
            InnerLines(code, layer).write_forward(net_input)
    head.write_error()


def write_backward(code: Writer, wiring: Wiring) -> None:
    trace = code.trace
    head_lines(code).write_deltas()
    for layer in range(code.architecture.depth - 1, 0, -1):
        terms = (term for later in trace.fed_layers(layer) for term in wiring.terms(later))
        returned = " + ".join(term.rules.backward for term in terms if term.source == layer)
        InnerLines(code, layer).write_backward(returned)


def write_running_statistics(code: Writer) -> None:
    for layer in reversed(code.trace.network.batch_norms):
        InnerLines(code, layer).write_running_statistics()
