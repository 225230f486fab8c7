"""One example's way through the network and back, as plain arrays."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.api import notebook
from playground.api.results import Layer, layers_of
from playground.api.values import brief, locked
from playground.arrays import Array
from playground.topics.backprop import trace as engine
from playground.topics.layer_weights import gradient_slots


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Everything is in the network's units. A tuple has one entry for each of `project.layers`.

    It is a step of training: dropout drops units, as `masks` says, so the outputs may differ from `predict`.
    """

    _engine: engine.Trace

    def __repr__(self) -> str:
        sizes = "-".join(map(str, self._engine.network.architecture.sizes))
        return f"<Trace of one example through {sizes}: error {brief(self.error)}>"

    def _repr_markdown_(self) -> str:
        return notebook.trace_markdown(self._engine)

    def solution(self, *, language: str | None = None, book: str | None = None) -> notebook.Solution:
        """The worked solution, in "en" or "zh_CN" and in the letters of "PRML" or "NNDL"."""
        return notebook.solution_of(self._engine, language, book)

    def _by_layer(self, read: Callable[[int], Array]) -> tuple[Array, ...]:
        depth = self._engine.network.architecture.depth
        return tuple(locked(read(layer).ravel()) for layer in range(1, depth + 1))

    @property
    def inputs(self) -> Array:
        """What the first layer is given: the example after standardizing and any features."""
        return locked(self._engine.activities(0))

    @property
    def targets(self) -> Array:
        return locked(self._engine.targets)

    @property
    def net_inputs(self) -> tuple[Array, ...]:
        return self._by_layer(self._engine.net_inputs)

    @property
    def activities(self) -> tuple[Array, ...]:
        return self._by_layer(self._engine.activities)

    @property
    def masks(self) -> tuple[Array | None, ...]:
        """1 where dropout keeps a unit and 0 where it drops one. A layer without dropout has None."""
        masks = map(self._engine.batch_mask, range(1, self._engine.network.architecture.depth + 1))
        return tuple(None if mask is None else locked(mask.ravel()) for mask in masks)

    @property
    def deltas(self) -> tuple[Array, ...]:
        """The derivatives of `error` with respect to `net_inputs`."""
        return self._by_layer(self._engine.deltas)

    @property
    def error(self) -> float:
        """This example's error, without penalties."""
        return self._engine.error

    @property
    def objective(self) -> float:
        """This example's error plus the penalties."""
        return self._engine.objective

    @property
    def gradient(self) -> Array:
        """The gradient of `objective`, in the order of `project.weights`."""
        return locked(self._engine.gradient)

    @property
    def gradients(self) -> tuple[Layer, ...]:
        """`gradient`, laid out as `project.layers` is."""
        network = self._engine.network
        return layers_of(network, gradient_slots(network, self._engine.gradient))
