"""What a penalty is, and those that are a plain sum over the weights."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import mark


class Penalty(Protocol):
    """A term of the objective. One that depends on the examples is a mean over the batch."""

    name: ClassVar[str]
    label: ClassVar[str]

    @property
    def strengths(self) -> Array:
        """λ for each weight; 0 for those that are exempt."""

    def value(self, weights: Array, batch: Batch) -> Array: ...

    def gradient(self, weights: Array, batch: Batch) -> Array: ...


@dataclass(frozen=True)
class L2:
    """½λ‖w‖² (PRML 5.112)."""

    name: ClassVar[str] = "l2"
    label: ClassVar[str] = mark("L2")
    strengths: Array

    def value(self, weights: Array, batch: Batch) -> Array:
        return 0.5 * (self.strengths * weights * weights).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array, batch: Batch) -> Array:
        return self.strengths * weights


@dataclass(frozen=True)
class LayerDecay(L2):
    """The same with a λ for each layer's weights and another for its biases (PRML 5.121, 5.123)."""

    name: ClassVar[str] = "layers"
    label: ClassVar[str] = mark("decay per layer")


@dataclass(frozen=True)
class InputDecay(L2):
    """The same with a λ for the weights that leave each input (PRML 6.4.4)."""

    name: ClassVar[str] = "inputs"
    label: ClassVar[str] = mark("decay per input")


@dataclass(frozen=True)
class L1:
    """λ‖w‖₁, with slope 0 at 0."""

    name: ClassVar[str] = "l1"
    label: ClassVar[str] = mark("L1")
    strengths: Array

    def value(self, weights: Array, batch: Batch) -> Array:
        return (self.strengths * np.abs(weights)).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array, batch: Batch) -> Array:
        return self.strengths * np.sign(weights)
