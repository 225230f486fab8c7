"""Forward propagation and backprop (PRML 5.1, 5.3).

A network is a list of operations in the order in which they run. It holds no weights: each call is given them
as one flat vector. It predicts, unless `in_mode` has set it to train on one batch.
"""

import sys
from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np

from playground.arrays import Array
from playground.network.architecture import Architecture
from playground.network.layers.dropout import Drop
from playground.network.layers.normalization import RUNNING_SHARE, AcrossExamples, AcrossUnits, ScaleAndShift
from playground.network.layers.residual import AddResidual
from playground.network.layout import WeightLayout
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.network.mode import NO_STATISTICS, Mode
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
        # By layer number: the nodes of its net input Σ w z + b, of the activation's result, and of the
        # activity that later layers read. Normalization precedes the activation, and dropout follows it.
        self.net_input_node: dict[int, int] = {}
        self.function_node: dict[int, int] = {}
        self.activity_node: dict[int, int] = {0: 0}
        self.nonlinearity: dict[int, Activate | Maximum] = {}
        self.dropouts: dict[int, Drop] = {}
        self.batch_norms: dict[int, AcrossExamples] = {}
        self.initial_statistics = NO_STATISTICS
        for number in range(1, architecture.depth + 1):
            self._add_layer(number)
        self.mode = Mode(self.initial_statistics)
        self.differs_in_training = bool(self.dropouts or self.batch_norms)
        self._work_out_sizes()

    def forward(self, weights: Array, inputs: Array, nudges: Mapping[int, Array] | None = None) -> Tape:
        """The tape's last node is the output layer's net input. `nudges` are added to the nodes named."""
        return self.forward_through(self.layout.matrices(weights), inputs, nudges)

    def forward_through(
        self, matrices: list[Array], inputs: Array, nudges: Mapping[int, Array] | None = None
    ) -> Tape:
        """Forward propagation: each operation in turn adds its result to the tape."""
        mode = self.mode
        assert not mode.batch or mode.batch == inputs.shape[-1], "a network that trains takes its batch whole"
        nodes, arithmetic = [inputs], GENERAL if nudges else arithmetic_for(matrices[0], inputs)
        # The copy only makes a list of the right length. Backprop replaces its entries with the gradients.
        tape = Tape(matrices, nodes, {}, matrices.copy(), False, arithmetic, mode)
        for operation in self.operations:
            result = operation.forward(tape)
            nodes.append(result + nudges[len(nodes)] if nudges and len(nodes) in nudges else result)
        return tape

    def fill_adjoints(self, tape: Tape, output_delta: Array, down_to: int = 0) -> None:
        """Backprop (PRML 5.3.1): run the operations in reverse until ∂E/∂(node `down_to`) is known."""
        operations, nodes = self.operations, tape.nodes
        adjoints = tape.adjoints = {len(operations): output_delta}
        if tape.arithmetic is not GENERAL:  # The deltas may need another route than the forward pass did.
            tape.arithmetic = arithmetic_for(nodes[-1], output_delta)
        for node in range(len(operations), down_to, -1):
            operations[node - 1].backward(tape, nodes[node], adjoints[node])

    def backward(self, tape: Tape, output_delta: Array) -> Array:
        """The gradient by backprop, summed over the examples, `(..., W)`."""
        self.fill_adjoints(tape, output_delta)
        return self.layout.gather(self.slot_gradients(tape))

    def input_adjoint(self, tape: Tape, output_delta: Array) -> Array:
        """Backpropagate all the way to the inputs (PRML 5.3.4)."""
        tape.reaches_inputs = True
        self.fill_adjoints(tape, output_delta)
        return tape.adjoints[0]

    def slot_gradients(self, tape: Tape) -> Array:
        """∂E/∂(every matrix entry) as one flat vector, before the entries of a shared weight are summed."""
        gradients = tape.gradients
        for number, norm in self.batch_norms.items():
            # The batch's mean takes a bias out again. So its gradient is 0, where rounding would leave 1e-17.
            if norm.measures(tape.mode) and (bias := self.layout.block_number.get((number, BIAS))):
                zeros = 0.0 * gradients[bias] + 0.0  # Adding 0 turns −0 into 0.
                gradients = [*gradients[:bias], zeros, *gradients[bias + 1 :]]
        if self.architecture.components:  # The error does not depend on soft weight sharing's mixture.
            unread = np.zeros(gradients[0].shape[:-2] + self.layout.blocks[-1].shape)
            gradients = [*gradients[:-1], unread]
        return tape.arithmetic.joined(gradients)

    def net_outputs(self, weights: Array, inputs: Array) -> Array:
        """The last node of `forward`. Other nodes are freed after their last use, to stay in the cache."""
        assert self.mode.batch in (0, inputs.shape[-1]), "a network that trains takes its batch whole"
        matrices, nodes = self.layout.matrices(weights), [inputs]
        tape = Tape(matrices, nodes, {}, [], False, arithmetic_for(matrices[0], inputs), self.mode)
        for operation, finished in zip(self.operations, self._finished_nodes, strict=True):
            nodes.append(operation.forward(tape))
            for node in finished:
                nodes[node] = _RELEASED
        return nodes[-1]

    def in_mode(self, mode: Mode) -> "Network":
        """A copy that shares everything else, so `layout` tells whether two networks are built alike."""
        other = copy(self)
        other.mode, other.examples_per_pass = mode, sys.maxsize if mode.batch else self._examples_in_cache
        return other

    def drawn_masks(self, seed: Sequence[int], examples: int) -> dict[int, Array]:
        if not self.dropouts:
            return {}
        random, sizes = np.random.default_rng(seed), self.architecture.sizes
        return {n: drop.drawn_mask(random, (sizes[n], examples)) for n, drop in self.dropouts.items()}

    def statistics_after(self, tape: Tape, share: float = RUNNING_SHARE) -> Array:
        """The running statistics once they have taken in the tape's batch."""
        parts = [norm.running_after(tape, share) for norm in self.batch_norms.values()]
        return np.hstack(parts) if parts else NO_STATISTICS

    def statistics_of(self, weights: Array, inputs: Array) -> Array:
        """Batch normalization's statistics for these inputs alone."""
        if not self.batch_norms:
            return NO_STATISTICS
        network = self.in_mode(Mode(self.initial_statistics, inputs.shape[-1]))
        return self.statistics_after(network.forward(weights, inputs), share=1.0)

    def _append(self, operation: Operation) -> int:
        self.operations.append(operation)
        return len(self.operations)

    def _add_layer(self, number: int) -> None:
        architecture, layer = self.architecture, self.architecture.layer(number)
        nodes = {source: self.activity_node[source] for source in architecture.sources(number)}
        matrices = {source: n for (own, source), n in self.layout.block_number.items() if own == number}
        node = self._append(layer.operation(architecture.place(number), nodes, matrices))
        self.net_input_node[number] = node
        if number == architecture.depth:
            return
        positions = architecture.positions(number)
        if layer.norm:
            node = self._append(self._standardization(number, node))
            node = self._append(ScaleAndShift(node, matrices[SCALE], matrices[SHIFT], positions))
        self.nonlinearity[number] = layer.nonlinearity(node, matrices.get(ACTIVATION_PARAMETER), positions)
        node = self.function_node[number] = self._append(self.nonlinearity[number])
        if layer.dropout:
            self.dropouts[number] = Drop(node, number, layer.dropout)
            node = self._append(self.dropouts[number])
        if (earlier := architecture.residual_source(number)) is not None:
            node = self._append(AddResidual(node, self.activity_node[earlier]))
        self.activity_node[number] = node

    def _standardization(self, number: int, node: int) -> Operation:
        layer = self.architecture.layer(number)
        if layer.norm == "layer":
            return AcrossUnits(node, layer.norm_epsilon)
        first, count = self.initial_statistics.shape[1], self.layout.block(number, SCALE).shape[0]
        self.initial_statistics = np.hstack([self.initial_statistics, [np.zeros(count), np.ones(count)]])
        columns, positions = slice(first, first + count), self.architecture.positions(number)
        self.batch_norms[number] = AcrossExamples(node, layer.norm_epsilon, columns, positions)
        return self.batch_norms[number]

    def _work_out_sizes(self) -> None:
        """Work out what one example costs, and how many examples fit into one pass."""
        architecture, blocks = self.architecture, self.layout.blocks
        # For one example: the products of a forward pass, and the most numbers that an operation makes.
        self.multiplications = sum(block.shape[0] * block.shape[1] * block.positions for block in blocks)
        patches = [w.patches.size for n in range(architecture.depth) if (w := architecture.windows(n))]
        self.widest = max(*(block.shape[0] * block.positions for block in blocks), *patches, 1)
        numbers = _MAP_NUMBERS_PER_PASS if patches else _NUMBERS_PER_PASS
        self._examples_in_cache = min(max(numbers // self.widest, 1), _EXAMPLES_PER_PASS)
        self.examples_per_pass = self._examples_in_cache
        last_reader = {node: n for n, operation in enumerate(self.operations) for node in operation.reads}
        # For each operation, the nodes that no later one reads.
        self._finished_nodes = [
            [node for node in operation.reads if last_reader[node] == n]
            for n, operation in enumerate(self.operations)
        ]
