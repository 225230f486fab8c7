"""The diagonal approximation (PRML 5.4.1): second derivatives sent back like deltas, cross terms dropped."""

from dataclasses import replace
from functools import singledispatch

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.dual import directional_derivative
from playground.network.heads import Head
from playground.network.layers.convolution import Convolve
from playground.network.layers.dense import WeightedSum
from playground.network.layers.dropout import Drop
from playground.network.layers.normalization import AcrossExamples, ScaleAndShift
from playground.network.layers.residual import AddResidual
from playground.network.layers.subsampling import Subsample
from playground.network.network import Network
from playground.network.operations import Activate, Maximum, Tape
from playground.progress import Progress
from playground.training.chunks import finite, parts, pass_size, spans
from playground.training.gauss_newton import outer_product_rows, penalty_diagonal
from playground.training.objective import Objective


def diagonal_approximation(objective: Objective, weights: Array, batch: Batch, progress: Progress) -> Array:
    """`(W,)`. A shared weight gets the sum over its links, and a slope penalty its outer product."""
    network = objective.network
    assert not network.mode.batch, "its rules are those of a network that predicts"
    with np.errstate(all="ignore"):
        total = penalty_diagonal(objective, weights, batch)
        for part, _ in parts(batch, pass_size(network, batch)[1], progress):
            total = total + _summed(objective, weights, part) / batch.size
        if objective.slope_penalties:
            for rows, _ in outer_product_rows(objective, weights, batch, with_error=False):
                total = total + (rows * rows).sum(axis=0)
                progress(1.0)
    return finite(total)


def _summed(objective: Objective, weights: Array, batch: Batch) -> Array:
    network = objective.network
    tape = Objective(network, objective.head).backpropagate(weights, batch)[1]
    last = len(network.operations)
    # Here the "adjoints" are ∂²E/∂node², and the "gradients" ∂²E/∂w². With weights and activities squared,
    # a linear operation's own backward rule gives Σ w² ∂²E/∂a² and z² ∂²E/∂a² (PRML 5.79, 5.81).
    squared = Tape(
        [matrix * matrix for matrix in tape.matrices],
        [node * node for node in tape.nodes],
        {last: _output_curvature(objective.head, tape.nodes[last], batch.targets)},
        tape.matrices.copy(),
    )
    for node in range(last, 0, -1):
        send_curvature_back(network.operations[node - 1], tape, node, squared)
    return network.layout.gather(network.slot_gradients(squared))


def _output_curvature(head: Head, net_input: Array, targets: Array) -> Array:
    """∂²E/∂a² of each output, exactly."""
    count = len(net_input)
    curvature = np.empty(net_input.shape)
    for span in spans(count, 8):
        outputs = np.arange(count)[span]
        each = 1.0 * (outputs[:, None, None] == np.arange(count)[:, None])
        tangents = directional_derivative(lambda a: head.delta(a, targets), net_input, each)
        curvature[span] = tangents[outputs - span.start, outputs]
    return curvature


def has_rules_for(network: Network) -> bool:
    """Layer normalization has none: all that it does lies in the cross terms."""
    missing = send_curvature_back.dispatch(object)
    return all(send_curvature_back.dispatch(type(each)) is not missing for each in network.operations)


@singledispatch
def send_curvature_back(operation: object, tape: Tape, node: int, squared: Tape) -> None:
    """Each operation has its rule. One that has none must not be taken for linear."""
    raise Refusal("The diagonal approximation is not defined for one of this network’s layers.")


@send_curvature_back.register
def _through_linear(
    operation: WeightedSum | Convolve | ScaleAndShift | AddResidual | Drop,
    tape: Tape,
    node: int,
    squared: Tape,
) -> None:
    operation.backward(squared, tape.nodes[node], squared.adjoints[node])


@send_curvature_back.register
def _through_running_statistics(operation: AcrossExamples, tape: Tape, node: int, squared: Tape) -> None:
    """With its statistics held fixed, batch normalization divides by a constant."""
    variance = operation.moments(tape)[1]
    squared.send_back(operation.source, squared.adjoints[node] / (variance + operation.epsilon))


@send_curvature_back.register
def _through_maximum(operation: Maximum, tape: Tape, node: int, squared: Tape) -> None:
    """It picks its piece by the activities themselves. Its slopes, 0 and 1, are their own squares."""
    operation.backward(replace(squared, nodes=tape.nodes), tape.nodes[node], squared.adjoints[node])


@send_curvature_back.register
def _through_subsampling(operation: Subsample, tape: Tape, node: int, squared: Tape) -> None:
    operation.hand_back(squared, squared.adjoints[node], operation.shares(tape) ** 2)


@send_curvature_back.register
def _through_activation(operation: Activate, tape: Tape, node: int, squared: Tape) -> None:
    """h′² ∂²E/∂z² + h″ ∂E/∂z (PRML 5.81), and the same by a learned parameter."""
    activation, parameter = operation.activation, operation.parameter(tape)
    net_input, curvature, adjoint = tape.nodes[operation.source], squared.adjoints[node], tape.adjoints[node]
    slope = operation.slope(tape, tape.nodes[node])
    bend = directional_derivative(
        lambda a: activation.slope(a, activation.value(a, parameter), parameter), net_input, np.ones((1, 1))
    )
    squared.send_back(operation.source, slope * slope * curvature + bend * adjoint)
    by_parameter = activation.parameter_slope
    if operation.learned is not None and by_parameter is not None:
        slope = operation.parameter_slope(tape)
        bend = directional_derivative(
            lambda p: by_parameter(net_input, p), np.asarray(parameter), np.ones((1, 1))
        )
        shares = slope * slope * curvature + bend * adjoint
        squared.gradients[operation.learned] = operation.by_parameter(shares)
