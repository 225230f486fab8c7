"""What training minimizes: the mean error over the examples, plus the penalties."""

from dataclasses import dataclass, replace

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.network.dual import directional_derivative
from playground.network.heads import Head
from playground.network.mode import Mode
from playground.network.network import Network
from playground.network.operations import Tape
from playground.training.penalties.base import Penalty
from playground.training.penalties.slopes import SlopePenalty


@dataclass(frozen=True)
class Objective:
    network: Network
    head: Head
    penalties: tuple[Penalty, ...] = ()

    @property
    def slope_penalties(self) -> list[SlopePenalty]:
        return [penalty for penalty in self.penalties if isinstance(penalty, SlopePenalty)]

    @property
    def multiplications(self) -> int:
        """The approximate cost of one example's forward pass. A product of dual numbers counts as three."""
        return self.network.multiplications * (1 + 3 * sum(term.passes for term in self.slope_penalties))

    def in_mode(self, mode: Mode) -> "Objective":
        """A slope penalty is about the predictions, so it always takes the network that predicts."""
        penalties = tuple(
            replace(term, network=self.network.in_mode(Mode(mode.statistics)))
            if isinstance(term, SlopePenalty)
            else term
            for term in self.penalties
        )
        return Objective(self.network.in_mode(mode), self.head, penalties)

    def predicting_with(self, statistics: Array) -> "Objective":
        """The objective of the network that predicts with these running statistics."""
        has_them = not statistics.size or statistics is self.network.mode.statistics
        return self if has_them and not self.network.mode.batch else self.in_mode(Mode(statistics))

    def error(self, weights: Array, batch: Batch) -> Array:
        """The mean error, without penalties."""
        total: Array | float = 0.0
        for part in batch.parts(self.network.examples_per_pass):
            net_input = self.network.net_outputs(weights, part.inputs)
            total = total + self.head.error(net_input, part.targets).sum(axis=-1)
        return total / batch.size  # type: ignore[return-value]

    def value(self, weights: Array, batch: Batch) -> Array:
        return sum((penalty.value(weights, batch) for penalty in self.penalties), self.error(weights, batch))

    def backpropagate(self, weights: Array, batch: Batch, tape: Tape | None = None) -> tuple[Array, Tape]:
        """The objective's gradient, and the tape of activities and deltas that led to it.

        To save the forward pass, give the `tape` of these weights and this batch.
        """
        tape = tape or self.network.forward(weights, batch.inputs)
        summed = self.network.backward(tape, self.head.delta(tape.nodes[-1], batch.targets))
        gradient = tape.arithmetic.averaged(summed, batch.size)
        for penalty in self.penalties:
            gradient = gradient + penalty.gradient(weights, batch)
        return gradient, tape

    def gradient(self, weights: Array, batch: Batch) -> Array:
        if batch.size <= self.network.examples_per_pass:
            return self.backpropagate(weights, batch)[0]
        parts = batch.parts(self.network.examples_per_pass)
        return sum(self.backpropagate(weights, part)[0] * (part.size / batch.size) for part in parts)  # type: ignore[return-value]

    def hessian_times(self, weights: Array, vectors: Array, batch: Batch) -> Array:
        """Hv for each of `(..., W)` vectors: the R-operator of PRML 5.4.6."""
        return directional_derivative(lambda point: self.gradient(point, batch), weights, vectors)
