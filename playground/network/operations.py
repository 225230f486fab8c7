"""The tape on which a network computes, and the operations that apply an activation function.

Each operation has a forward rule and a backward rule. Those that give the net inputs are in `layers`.

A *node* is the result of one operation, `(..., units, examples)`; node 0 holds the inputs. Its *adjoint* is
∂E/∂node, so the adjoint of a net input is the δ of PRML 5.51. Going back, an operation receives its node's
adjoint, adds its share to the adjoints of the nodes it read, and fills in the gradients of its matrices. No
array on the tape is changed in place, so the same code also works on dual numbers.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from playground.arrays import Array
from playground.network.activations import Activation
from playground.network.dual import primal
from playground.network.mode import PREDICTING, Mode
from playground.network.speed import GENERAL, Arithmetic


@dataclass(slots=True)
class Tape:
    """What one pass computed. `adjoints` (∂E/∂node) and `gradients` (∂E/∂matrix) are filled going back."""

    matrices: list[Array]
    nodes: list[Array]
    adjoints: dict[int, Array]
    gradients: list[Array]
    # Whether backprop goes on to the inputs. The Jacobian needs that step (PRML 5.73); training does not.
    reaches_inputs: bool = False
    arithmetic: Arithmetic = GENERAL
    mode: Mode = PREDICTING

    def send_back(self, node: int, share: Array) -> None:
        """Add to a node's adjoint: the chain rule sums over all operations that read the node (PRML 5.55)."""
        earlier = self.adjoints.get(node)
        self.adjoints[node] = share if earlier is None else earlier + share


class Operation(Protocol):
    @property
    def reads(self) -> tuple[int, ...]:
        """The nodes that `forward` needs."""

    def forward(self, tape: Tape) -> Array: ...

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None: ...


@dataclass(frozen=True, slots=True)
class UnaryOperation:
    """The base of the operations that read a single node."""

    source: int

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.source,)


@dataclass(frozen=True, slots=True)
class Activate(UnaryOperation):
    """z = h(a) (PRML 5.49). If the units learn their γ or β, `learned` is the matrix that holds it."""

    activation: Activation
    fixed_parameter: float
    learned: int | None
    # The units of a feature map share their parameter.
    positions: int = 1

    def forward(self, tape: Tape) -> Array:
        p = self.fixed_parameter if self.learned is None else self.parameter(tape)
        return self.activation.value(tape.nodes[self.source], p)  # type: ignore[no-any-return]

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        p = self.fixed_parameter if self.learned is None else self.parameter(tape)
        slope = self.activation.slope(tape.nodes[self.source], result, p)
        tape.send_back(self.source, slope * adjoint)  # δ = h′(a) Σ w δ (PRML 5.56)
        if self.learned is not None:
            tape.gradients[self.learned] = self.by_parameter(self.parameter_slope(tape) * adjoint)

    def parameter(self, tape: Tape) -> Array | float:
        if self.learned is None:
            return self.fixed_parameter
        learned = tape.matrices[self.learned]
        if self.positions == 1:
            return learned
        return learned[..., np.repeat(np.arange(learned.shape[-2]), self.positions), :]

    def by_parameter(self, shares: Array) -> Array:
        """Sum `(..., units, examples)` over the examples, and over the units that share a parameter."""
        grouped = shares.reshape((*shares.shape[:-2], shares.shape[-2] // self.positions, -1))
        return grouped.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

    def slope(self, tape: Tape, result: Array) -> Array:
        return self.activation.slope(tape.nodes[self.source], result, self.parameter(tape))  # type: ignore[no-any-return]

    def parameter_slope(self, tape: Tape) -> Array:
        assert self.activation.parameter_slope is not None
        return self.activation.parameter_slope(tape.nodes[self.source], self.parameter(tape))  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True)
class Maximum(UnaryOperation):
    """Maxout: z is the largest of a unit's pieces. Only that piece gets the delta; in a tie, the first."""

    pieces: int

    def _by_piece(self, rows: Array) -> Array:
        *leading, count, examples = rows.shape
        return rows.reshape((*leading, self.pieces, count // self.pieces, examples))

    def slope(self, tape: Tape, result: Array | None = None) -> Array:
        """1 for the largest piece of each unit and 0 for the others, in the rows of the net input."""
        net_input = primal(tape.nodes[self.source])
        winner = self._by_piece(net_input).argmax(axis=-3, keepdims=True)
        return (winner == np.arange(self.pieces)[:, None, None]).reshape(net_input.shape) * 1.0  # type: ignore[no-any-return]

    def forward(self, tape: Tape) -> Array:
        return self._by_piece(tape.nodes[self.source] * self.slope(tape)).sum(axis=-3)  # type: ignore[no-any-return]

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        shares = self._by_piece(self.slope(tape)) * adjoint[..., None, :, :]
        tape.send_back(self.source, shares.reshape(shares.shape[:-3] + tape.nodes[self.source].shape[-2:]))
