"""The operations that a network is made of, each with its forward rule and its backward rule.

A *node* is the result of one operation, `(..., units, examples)`; node 0 holds the inputs. Going back,
an operation receives ∂E/∂(its node), adds its share to the nodes it read, and fills in the gradients of
its matrices. Nothing on the tape is ever overwritten, so dual numbers pass through unchanged.
"""

import operator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from playground.arrays import Array
from playground.network.activations import Activation
from playground.network.dual import primal


@dataclass(slots=True)
class Tape:
    """What one pass computed. `adjoints` (∂E/∂node) and `gradients` (∂E/∂matrix) are filled going back."""

    matrices: list[Array]
    nodes: list[Array]
    adjoints: dict[int, Array]
    gradients: list[Array]
    # Training has no use for the last step back, to the inputs themselves (PRML 5.73).
    reaches_inputs: bool = False
    # All values are plain matrices: no dual numbers, and no leading axes. Those have a quicker product.
    is_plain: bool = False

    def send_back(self, node: int, share: Array) -> None:
        earlier = self.adjoints.get(node)
        self.adjoints[node] = share if earlier is None else earlier + share


class Operation(Protocol):
    @property
    def reads(self) -> tuple[int, ...]:
        """The nodes that `forward` needs."""

    def forward(self, tape: Tape) -> Array: ...

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None: ...


@lru_cache(maxsize=16)
def _ones(examples: int) -> Array:
    """The input of a bias."""
    return np.ones((examples, 1))


def multiply_add(matrix: Any, columns: Any, term: Any, is_plain: bool) -> Any:
    """matrix @ columns + term. Plain arrays are spared a temporary, or the whole addition."""
    if term is None:
        return matrix @ columns
    if is_plain:
        product = matrix.dot(columns)
        product += term.squeeze() if term.size == 1 else term  # Adding a number takes half the time.
        return product
    if not (type(matrix) is type(columns) is type(term) is np.ndarray):
        return matrix @ columns + term
    if matrix.ndim > columns.ndim == 2 and term.shape == (*matrix.shape[:-1], 1):
        # Many matrices share the columns: one product does for all, with the bias as the weight of a 1.
        stacked = np.concatenate([matrix, term], axis=-1).reshape(-1, len(columns) + 1)
        product = stacked @ np.concatenate([columns, np.ones((1, columns.shape[1]))])
        return product.reshape(*matrix.shape[:-1], columns.shape[1])
    product = matrix @ columns
    if product.shape[:-1] != term.shape[:-1] or term.shape[-1] > product.shape[-1]:
        return product + term
    product += term
    return product


@dataclass(frozen=True, slots=True)
class Dense:
    """a = Σ W z + b (PRML 5.48). A skip link is a second source."""

    sources: tuple[tuple[int, int], ...]  # (node, matrix)
    bias: int | None

    @property
    def reads(self) -> tuple[int, ...]:
        return tuple(node for node, _ in self.sources)

    def forward(self, tape: Tape) -> Array:
        total: Any = None if self.bias is None else tape.matrices[self.bias]
        for node, matrix in self.sources:
            total = multiply_add(tape.matrices[matrix], tape.nodes[node], total, tape.is_plain)
        return total  # type: ignore[no-any-return]

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        times: Any = np.ndarray.dot if tape.is_plain else operator.matmul
        for node, matrix in self.sources:
            tape.gradients[matrix] = times(adjoint, tape.nodes[node].mT)  # δ z (PRML 5.53)
            if node or tape.reaches_inputs:
                tape.send_back(node, times(tape.matrices[matrix].mT, adjoint))  # Σ w δ (PRML 5.56)
        if self.bias is not None:
            tape.gradients[self.bias] = times(adjoint, _ones(adjoint.shape[-1]))


@dataclass(frozen=True, slots=True)
class Activate:
    """z = h(a) (PRML 5.49). With `learned`, each unit takes its parameter from that matrix."""

    source: int
    activation: Activation
    fixed_parameter: float
    learned: int | None
    # The units of a feature map share their parameter.
    positions: int = 1

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.source,)

    def parameter(self, tape: Tape) -> Array | float:
        if self.learned is None:
            return self.fixed_parameter
        learned = tape.matrices[self.learned]
        if self.positions == 1:
            return learned
        return learned[..., np.repeat(np.arange(learned.shape[-2]), self.positions), :]

    def by_parameter(self, shares: Array) -> Array:
        """The sum of `(..., units, examples)` over all that share a learned parameter."""
        grouped = shares.reshape((*shares.shape[:-2], shares.shape[-2] // self.positions, -1))
        return grouped.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

    def forward(self, tape: Tape) -> Array:
        parameter = self.fixed_parameter if self.learned is None else self.parameter(tape)  # Saves a call.
        return self.activation.value(tape.nodes[self.source], parameter)  # type: ignore[no-any-return]

    def slope(self, tape: Tape, result: Array) -> Array:
        return self.activation.slope(tape.nodes[self.source], result, self.parameter(tape))  # type: ignore[no-any-return]

    def parameter_slope(self, tape: Tape) -> Array:
        assert self.activation.parameter_slope is not None
        return self.activation.parameter_slope(tape.nodes[self.source], self.parameter(tape))  # type: ignore[no-any-return]

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        parameter = self.fixed_parameter if self.learned is None else self.parameter(tape)
        slope = self.activation.slope(tape.nodes[self.source], result, parameter)
        tape.send_back(self.source, slope * adjoint)
        if self.learned is not None:
            tape.gradients[self.learned] = self.by_parameter(self.parameter_slope(tape) * adjoint)


@dataclass(frozen=True, slots=True)
class Maximum:
    """z = the largest of a unit's pieces. The delta goes back to that piece alone; a tie, to the first."""

    source: int
    pieces: int

    @property
    def reads(self) -> tuple[int, ...]:
        return (self.source,)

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
