"""A network: operations in topological order over a flat weight vector that it does not hold."""

from collections.abc import Mapping

import numpy as np

from playground.arrays import Array
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Architecture
from playground.network.layout import WeightLayout
from playground.network.operations import Activate, Dense, Maximum, Operation, Tape

_RELEASED = np.empty((0, 0))


class Network:
    """Weights are `(..., W)` and inputs `(inputs, examples)`: many weight vectors run in one call."""

    def __init__(self, architecture: Architecture) -> None:
        architecture.check()
        self.architecture = architecture
        self.layout = WeightLayout(architecture)
        self.operations: list[Operation] = []
        # By layer number: the nodes of its net input and activity, and the operation between the two.
        self.net_input_node: dict[int, int] = {}
        self.activity_node: dict[int, int] = {0: 0}
        self.nonlinearity: dict[int, Activate | Maximum] = {}
        for number in range(1, architecture.depth + 1):
            self._add_layer(number)
        last_reader = {node: n for n, operation in enumerate(self.operations) for node in operation.reads}
        self._last_read = [
            [node for node in operation.reads if last_reader[node] == n]
            for n, operation in enumerate(self.operations)
        ]

    def _append(self, operation: Operation) -> int:
        self.operations.append(operation)
        return len(self.operations)

    def _add_layer(self, number: int) -> None:
        matrix = self.layout.block_number
        sources = tuple(
            (self.activity_node[source], matrix[number, source])
            for source in self.architecture.sources(number)
        )
        node = self.net_input_node[number] = self._append(Dense(sources, matrix.get((number, BIAS))))
        if number == self.architecture.depth:
            return
        layer = self.architecture.layer(number)
        self.nonlinearity[number] = (
            Maximum(node, layer.pieces)
            if layer.activation == MAXOUT
            else Activate(
                node,
                ACTIVATIONS[layer.activation],
                layer.parameter_value,
                matrix.get((number, ACTIVATION_PARAMETER)),
            )
        )
        self.activity_node[number] = self._append(self.nonlinearity[number])

    def forward(self, weights: Array, inputs: Array, nudges: Mapping[int, Array] | None = None) -> Tape:
        """The last node is the output layer's net input. `nudges` are added to nodes, to probe them."""
        matrices = self.layout.matrices(weights)
        nodes = [inputs]
        tape = Tape(matrices, nodes, {}, matrices.copy())
        for operation in self.operations:
            result = operation.forward(tape)
            nodes.append(result + nudges[len(nodes)] if nudges and len(nodes) in nudges else result)
        return tape

    def net_outputs(self, weights: Array, inputs: Array) -> Array:
        """The last node of `forward`. The others are let go once read, so the pass stays in the cache."""
        nodes = [inputs]
        tape = Tape(self.layout.matrices(weights), nodes, {}, [])
        for operation, finished in zip(self.operations, self._last_read, strict=True):
            nodes.append(operation.forward(tape))
            for node in finished:
                nodes[node] = _RELEASED
        return nodes[-1]

    def backward(self, tape: Tape, output_delta: Array) -> Array:
        """Backpropagate (PRML 5.3.1). Returns the gradient summed over the examples, `(..., W)`."""
        self.send_back(tape, output_delta)
        return self.layout.gather(self.layout.join(tape.gradients))

    def send_back(self, tape: Tape, output_delta: Array, down_to: int = 0) -> None:
        """Fill in the tape, until the adjoint of node `down_to` is complete."""
        tape.adjoints = {len(self.operations): output_delta}
        for node in range(len(self.operations), down_to, -1):
            self.operations[node - 1].backward(tape, tape.nodes[node], tape.adjoints[node])
