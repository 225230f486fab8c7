"""Forward propagation and backprop (PRML 5.1, 5.3).

A network is a list of operations in the order in which they run. It holds no weights: each call is given them
as one flat vector.
"""

from collections.abc import Mapping

import numpy as np

from playground.arrays import Array
from playground.network.architecture import Architecture
from playground.network.layout import WeightLayout
from playground.network.links import ACTIVATION_PARAMETER
from playground.network.operations import Activate, Maximum, Operation, Tape
from playground.network.speed import GENERAL, arithmetic_for

_RELEASED = np.empty((0, 0))
# Limits on the examples in one pass and on the numbers in one node, so that a pass fits the CPU's cache.
_EXAMPLES_PER_PASS = 2048
_NUMBERS_PER_PASS = 2048 * 512
_MAP_NUMBERS_PER_PASS = 250_000


class Network:
    """Weights are `(..., W)` and inputs `(inputs, examples)`. Leading axes hold many weight vectors."""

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
        self._measure()

    def forward(self, weights: Array, inputs: Array, nudges: Mapping[int, Array] | None = None) -> Tape:
        """The tape's last node is the output layer's net input. `nudges` are added to the nodes named."""
        return self.forward_through(self.layout.matrices(weights), inputs, nudges)

    def forward_through(
        self, matrices: list[Array], inputs: Array, nudges: Mapping[int, Array] | None = None
    ) -> Tape:
        """Forward propagation: each operation in turn adds its result to the tape."""
        nodes, arithmetic = [inputs], GENERAL if nudges else arithmetic_for(matrices[0], inputs)
        tape = Tape(matrices, nodes, {}, matrices.copy(), False, arithmetic)
        for operation in self.operations:
            result = operation.forward(tape)
            nodes.append(result + nudges[len(nodes)] if nudges and len(nodes) in nudges else result)
        return tape

    def send_back(self, tape: Tape, output_delta: Array, down_to: int = 0) -> None:
        """Backprop (PRML 5.3.1): run the operations in reverse until ∂E/∂(node `down_to`) is known."""
        operations, nodes = self.operations, tape.nodes
        adjoints = tape.adjoints = {len(operations): output_delta}
        if tape.arithmetic is not GENERAL:
            tape.arithmetic = arithmetic_for(nodes[-1], output_delta)
        for node in range(len(operations), down_to, -1):
            operations[node - 1].backward(tape, nodes[node], adjoints[node])

    def backward(self, tape: Tape, output_delta: Array) -> Array:
        """The gradient by backprop, summed over the examples, `(..., W)`."""
        self.send_back(tape, output_delta)
        return self.layout.gather(self.slot_gradients(tape))

    def input_adjoint(self, tape: Tape, output_delta: Array) -> Array:
        """Backpropagate all the way to the inputs (PRML 5.3.4)."""
        tape.reaches_inputs = True
        self.send_back(tape, output_delta)
        return tape.adjoints[0]

    def slot_gradients(self, tape: Tape) -> Array:
        """∂E/∂(every matrix entry) as one flat vector, before the entries of a shared weight are summed."""
        gradients = tape.gradients
        if self.architecture.components:  # The error does not depend on soft weight sharing's mixture.
            unread = np.zeros(gradients[0].shape[:-2] + self.layout.blocks[-1].shape)
            gradients = [*gradients[:-1], unread]
        return tape.arithmetic.joined(gradients)

    def net_outputs(self, weights: Array, inputs: Array) -> Array:
        """The last node of `forward`. Other nodes are freed after their last use, to stay in the cache."""
        matrices, nodes = self.layout.matrices(weights), [inputs]
        tape = Tape(matrices, nodes, {}, [], False, arithmetic_for(matrices[0], inputs))
        for operation, finished in zip(self.operations, self._last_read, strict=True):
            nodes.append(operation.forward(tape))
            for node in finished:
                nodes[node] = _RELEASED
        return nodes[-1]

    def _append(self, operation: Operation) -> int:
        self.operations.append(operation)
        return len(self.operations)

    def _add_layer(self, number: int) -> None:
        architecture, layer = self.architecture, self.architecture.layer(number)
        nodes = {source: self.activity_node[source] for source in architecture.sources(number)}
        matrices = {source: n for (own, source), n in self.layout.block_number.items() if own == number}
        node = self._append(layer.operation(architecture.place(number), nodes, matrices))
        self.net_input_node[number] = node
        if number < architecture.depth:
            learned = matrices.get(ACTIVATION_PARAMETER)
            self.nonlinearity[number] = layer.nonlinearity(node, learned, architecture.positions(number))
            self.activity_node[number] = self._append(self.nonlinearity[number])

    def _measure(self) -> None:
        """Work out what one example costs, and how many examples fit into one pass."""
        architecture, blocks = self.architecture, self.layout.blocks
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
