"""A network: operations in topological order over a flat weight vector that it does not hold."""

from collections.abc import Mapping

import numpy as np

from playground.arrays import Array
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Architecture
from playground.network.layout import WeightLayout
from playground.network.map_operations import Convolve, Subsample
from playground.network.operations import Activate, Dense, Maximum, Operation, Tape

_RELEASED = np.empty((0, 0))
# A pass takes at most this many examples, and numbers in a node: a long table then stays in the cache.
_EXAMPLES_PER_PASS = 2048
_NUMBERS_PER_PASS = 2048 * 512
_MAP_NUMBERS_PER_PASS = 250_000

# glibc gives freed memory back to the system until it has once seen a larger block freed, and faulting the
# pages in again at every pass takes twice as long as the arithmetic. This block is never touched.
np.empty(3_000_000)


def _are_plain(matrix: Array, columns: Array) -> bool:
    return type(matrix) is type(columns) is np.ndarray and matrix.ndim == columns.ndim == 2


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
        blocks = self.layout.blocks
        # For one example: the products of a forward pass, and the most numbers that an operation makes.
        self.multiplications = sum(block.shape[0] * block.shape[1] * block.positions for block in blocks)
        patches = [w.patches.size for n in range(architecture.depth) if (w := architecture.windows(n))]
        self.widest = max(*(block.shape[0] * block.positions for block in blocks), *patches, 1)
        numbers = _MAP_NUMBERS_PER_PASS if patches else _NUMBERS_PER_PASS
        self.examples_per_pass = min(max(numbers // self.widest, 1), _EXAMPLES_PER_PASS)
        last_reader = {node: n for n, operation in enumerate(self.operations) for node in operation.reads}
        self._last_read = [
            [node for node in operation.reads if last_reader[node] == n]
            for n, operation in enumerate(self.operations)
        ]

    def _append(self, operation: Operation) -> int:
        self.operations.append(operation)
        return len(self.operations)

    def _summation(self, number: int) -> Operation:
        """What gives a layer its net inputs."""
        matrix, layer = self.layout.block_number, self.architecture.layer(number)
        if windows := self.architecture.windows(number):
            source = self.activity_node[number - 1]
            if layer.subsamples:
                return Subsample(source, windows, layer.kind == "maximum")
            return Convolve(source, windows, matrix[number, number - 1], matrix.get((number, BIAS)))
        sources = tuple(
            (self.activity_node[source], matrix[number, source])
            for source in self.architecture.sources(number)
        )
        return Dense(sources, matrix.get((number, BIAS)))

    def _add_layer(self, number: int) -> None:
        node = self.net_input_node[number] = self._append(self._summation(number))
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
                self.layout.block_number.get((number, ACTIVATION_PARAMETER)),
                self.architecture.positions(number),
            )
        )
        self.activity_node[number] = self._append(self.nonlinearity[number])

    def forward(self, weights: Array, inputs: Array, nudges: Mapping[int, Array] | None = None) -> Tape:
        """The last node is the output layer's net input. `nudges` are added to nodes, to probe them."""
        return self.forward_through(self.layout.matrices(weights), inputs, nudges)

    def forward_through(
        self, matrices: list[Array], inputs: Array, nudges: Mapping[int, Array] | None = None
    ) -> Tape:
        nodes = [inputs]
        tape = Tape(
            matrices, nodes, {}, matrices.copy(), False, not nudges and _are_plain(matrices[0], inputs)
        )
        for operation in self.operations:
            result = operation.forward(tape)
            nodes.append(result + nudges[len(nodes)] if nudges and len(nodes) in nudges else result)
        return tape

    def net_outputs(self, weights: Array, inputs: Array) -> Array:
        """The last node of `forward`. The others are let go once read, so the pass stays in the cache."""
        matrices, nodes = self.layout.matrices(weights), [inputs]
        tape = Tape(matrices, nodes, {}, [], False, _are_plain(matrices[0], inputs))
        for operation, finished in zip(self.operations, self._last_read, strict=True):
            nodes.append(operation.forward(tape))
            for node in finished:
                nodes[node] = _RELEASED
        return nodes[-1]

    def backward(self, tape: Tape, output_delta: Array) -> Array:
        """Backpropagate (PRML 5.3.1). Returns the gradient summed over the examples, `(..., W)`."""
        self.send_back(tape, output_delta)
        return self.layout.gather(self.slot_gradients(tape))

    def slot_gradients(self, tape: Tape) -> Array:
        gradients = tape.gradients
        if self.architecture.components:  # No operation reads the mixture.
            unread = np.zeros(gradients[0].shape[:-2] + self.layout.blocks[-1].shape)
            gradients = [*gradients[:-1], unread]
        if tape.is_plain:  # For small matrices this takes a fifth of the time of `concatenate`.
            return np.frombuffer(bytearray().join(gradients))  # type: ignore[arg-type]
        return self.layout.join(gradients)

    def input_adjoint(self, tape: Tape, output_delta: Array) -> Array:
        """Backpropagate all the way to the inputs (PRML 5.3.4)."""
        tape.reaches_inputs = True
        self.send_back(tape, output_delta)
        return tape.adjoints[0]

    def send_back(self, tape: Tape, output_delta: Array, down_to: int = 0) -> None:
        """Fill in the tape, until the adjoint of node `down_to` is complete."""
        operations, nodes = self.operations, tape.nodes
        adjoints = tape.adjoints = {len(operations): output_delta}
        tape.is_plain = tape.is_plain and type(output_delta) is np.ndarray and output_delta.ndim == 2
        for node in range(len(operations), down_to, -1):
            operations[node - 1].backward(tape, nodes[node], adjoints[node])
