"""A residual link: the activities of an earlier layer are added, unchanged, to those of this one."""

from dataclasses import dataclass

from playground.arrays import Array
from playground.network.operations import Tape


@dataclass(frozen=True, slots=True)
class AddResidual:
    """z = h(a) + z_earlier. The link has no weight, so its slope is 1, and the adjoint goes back whole."""

    source: int
    earlier: int

    @property
    def reads(self) -> tuple[int, ...]:
        return self.source, self.earlier

    def forward(self, tape: Tape) -> Array:
        return tape.nodes[self.source] + tape.nodes[self.earlier]

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        tape.send_back(self.source, adjoint)
        if self.earlier or tape.reaches_inputs:
            tape.send_back(self.earlier, adjoint)
