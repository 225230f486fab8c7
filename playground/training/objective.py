"""What training minimizes: the mean error over the examples, plus the penalties."""

from dataclasses import dataclass

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.network.dual import directional_derivative
from playground.network.heads import Head
from playground.network.network import Network
from playground.network.operations import Tape
from playground.training.penalties import Penalty

# Examples per forward pass where only errors or outputs are wanted; this bounds the memory of a long table.
EXAMPLES_PER_PASS = 8192


@dataclass(frozen=True)
class Objective:
    network: Network
    head: Head
    penalties: tuple[Penalty, ...] = ()

    def error(self, weights: Array, batch: Batch) -> Array:
        """The mean error, without penalties."""
        total: Array | float = 0.0
        for start in range(0, batch.size, EXAMPLES_PER_PASS):
            part = slice(start, start + EXAMPLES_PER_PASS)
            net_input = self.network.net_outputs(weights, batch.inputs[:, part])
            total = total + self.head.error(net_input, batch.targets[:, part]).sum(axis=-1)
        return total / batch.size  # type: ignore[return-value]

    def value(self, weights: Array, batch: Batch) -> Array:
        return sum((penalty.value(weights) for penalty in self.penalties), self.error(weights, batch))

    def backpropagate(self, weights: Array, batch: Batch) -> tuple[Array, Tape]:
        """The objective's gradient, and the tape of activities and deltas that led to it."""
        tape = self.network.forward(weights, batch.inputs)
        gradient = self.network.backward(tape, self.head.delta(tape.nodes[-1], batch.targets)) / batch.size
        for penalty in self.penalties:
            gradient = gradient + penalty.gradient(weights)
        return gradient, tape

    def gradient(self, weights: Array, batch: Batch) -> Array:
        return self.backpropagate(weights, batch)[0]

    def hessian_times(self, weights: Array, vectors: Array, batch: Batch) -> Array:
        """Hv for each of `(..., W)` vectors: the R-operator of PRML 5.4.6."""
        return directional_derivative(lambda point: self.gradient(point, batch), weights, vectors)
