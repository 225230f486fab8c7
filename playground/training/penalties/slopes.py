"""Penalties on how the outputs change with the inputs: tangent propagation, and Tikhonov's.

J is the network's Jacobian and τ a direction in input space. Neither penalty needs its own backprop: the
gradient of ½‖Jτ‖² is the derivative along τ of an ordinary backprop that starts from Jτ at the outputs.
Several τ are treated as extra examples, since the leading axes may be in use for weight vectors or for
directions of the Hessian.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch, Dataset
from playground.data.transformations import TangentKind
from playground.messages import mark
from playground.network.dual import directional_derivative, seeded, tangent_of
from playground.network.heads import Head
from playground.network.network import Network
from playground.training.penalties.base import Symbols


def _side_by_side(arrays: Array) -> Array:
    """`(count, rows, examples)` to `(rows, count × examples)`."""
    return np.hstack(list(arrays))


@dataclass(frozen=True)
class SlopePenalty:
    """½λ Σ ‖Jτ‖², summed over the directions τ and averaged over the examples."""

    strengths: Array
    network: Network
    head: Head
    dataset: Dataset

    @property
    def strength(self) -> float:
        return float(self.strengths[0])

    @property
    def passes(self) -> int:
        """How many times each example goes through the network."""
        raise NotImplementedError

    def directions(self, batch: Batch) -> Array:
        """The τ as the network's inputs see them, `(directions, features, examples)`."""
        raise NotImplementedError

    def _squares(self, weights: Array, batch: Batch) -> Array:
        """Σ ‖Jτ‖² over the batch."""
        raise NotImplementedError

    def _gradient(self, weights: Array, batch: Batch) -> Array:
        """The gradient of ½ Σ ‖Jτ‖² over the batch."""
        raise NotImplementedError

    def _parts(self, batch: Batch) -> Iterator[Batch]:
        return batch.parts(max(self.network.examples_per_pass // (2 * self.passes), 1))

    def value(self, weights: Array, batch: Batch) -> Array:
        total = sum(self._squares(weights, part) for part in self._parts(batch))
        return total * (0.5 * self.strength / batch.size)  # type: ignore[return-value]

    def gradient(self, weights: Array, batch: Batch) -> Array:
        total = sum(self._gradient(weights, part) for part in self._parts(batch))
        return total * (self.strength / batch.size)  # type: ignore[return-value]

    def slopes(self, weights: Array, batch: Batch) -> Array:
        """Jτ, `(..., outputs, directions × examples)`."""
        directions = self.directions(batch)
        return directional_derivative(
            lambda inputs: self.head.output(self.network.net_outputs(weights, inputs)),
            np.tile(batch.inputs, len(directions)),
            _side_by_side(directions),
        )

    def slope_gradient(self, weights: Array, inputs: Array, directions: Array, seeds: Array | None) -> Array:
        """∂(seedsᵀJτ)/∂w with the seeds held fixed. If `seeds` is None, Jτ itself is used."""
        moving = seeded(np.broadcast_to(inputs, directions.shape), directions)
        tape = self.network.forward(weights, moving)
        outputs = self.head.output(tape.nodes[-1])
        if seeds is None and (seeds := tangent_of(outputs, moving)) is None:
            seeds = np.zeros(outputs.shape)
        seeds = np.broadcast_to(seeds, np.broadcast_shapes(seeds.shape, outputs.shape))
        gradient = self.network.backward(tape, self.head.pull_back(outputs, seeds))
        tangent = tangent_of(gradient, moving)
        return np.zeros(gradient.shape) if tangent is None else tangent


@dataclass(frozen=True)
class TangentPropagation(SlopePenalty):
    """τ is the tangent of each chosen transformation (PRML 5.128)."""

    name: ClassVar[str] = "tangent"
    label: ClassVar[str] = mark("tangent propagation")
    symbols: ClassVar[Symbols] = Symbols(
        r"\lambda_t \Omega_t",
        r"\lambda_t \frac{{\partial \Omega_t}}{{\partial {w}}}",
        r"\Omega_t = \frac{1}{2}\sum_{\tau,k} (J\tau)_k^2",
    )
    kinds: tuple[TangentKind, ...]

    @property
    def passes(self) -> int:
        return len(self.kinds) + ("shift" in self.kinds) * (self.dataset.space.axes - 1)

    def directions(self, batch: Batch) -> Array:
        tangents = self.dataset.space.tangents(batch.rows, self.kinds)
        return self.dataset.through_features(batch.rows, (tangents / self.dataset.input_scaling.scale).mT)

    def _squares(self, weights: Array, batch: Batch) -> Array:
        slopes = self.slopes(weights, batch)
        return (slopes * slopes).sum(axis=-1).sum(axis=-1)  # type: ignore[no-any-return]

    def _gradient(self, weights: Array, batch: Batch) -> Array:
        directions = _side_by_side(self.directions(batch))
        return self.slope_gradient(weights, np.tile(batch.inputs, self.passes), directions, None)


@dataclass(frozen=True)
class Tikhonov(SlopePenalty):
    """τ runs over the numeric inputs' axes, so the sum is ‖J‖² (PRML 5.135).

    Training with input noise of variance λ has nearly the same effect. An image has many more inputs than
    outputs, so J is computed row by row, with one backprop per output.
    """

    name: ClassVar[str] = "tikhonov"
    label: ClassVar[str] = mark("Tikhonov")
    symbols: ClassVar[Symbols] = Symbols(
        r"\lambda_J \Omega_J",
        r"\lambda_J \frac{{\partial \Omega_J}}{{\partial {w}}}",
        r"\Omega_J = \frac{1}{2}\sum_{k,i} J_{ki}^2",
    )

    @property
    def passes(self) -> int:
        return self.network.architecture.outputs

    def directions(self, batch: Batch) -> Array:
        axes = np.eye(len(self.dataset.input_names))[self.dataset.numeric_inputs, :, None]
        return self.dataset.through_features(batch.rows, np.broadcast_to(axes, (*axes.shape[:2], batch.size)))

    def _jacobian_rows(self, weights: Array, batch: Batch) -> tuple[Array, Array, Array, Array]:
        """The inputs repeated per output, the seeds that select it, J's rows, and those rows as features."""
        inputs, seeds = np.tile(batch.inputs, self.passes), np.repeat(np.eye(self.passes), batch.size, axis=1)
        tape = self.network.forward(weights, inputs)
        delta = self.head.pull_back(self.head.output(tape.nodes[-1]), seeds)
        by_feature = self.network.input_adjoint(tape, delta)
        if self.dataset.has_bare_inputs:
            rows = by_feature * np.isin(np.arange(len(inputs)), self.dataset.numeric_inputs)[:, None]
            return inputs, seeds, rows, rows
        axes = np.tile(self.directions(batch), self.passes)
        rows = (axes * by_feature[..., None, :, :]).sum(axis=-2)
        return inputs, seeds, rows, (axes * rows[..., None, :]).sum(axis=-3)

    def _squares(self, weights: Array, batch: Batch) -> Array:
        rows = self._jacobian_rows(weights, batch)[2]
        squares = (rows * rows).sum(axis=-1).sum(axis=-1)
        return np.broadcast_to(squares, weights.shape[:-1])

    def _gradient(self, weights: Array, batch: Batch) -> Array:
        inputs, seeds, _, directions = self._jacobian_rows(weights, batch)
        return self.slope_gradient(weights, inputs, directions, seeds)
