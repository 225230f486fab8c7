"""The interface of all penalties, and the base class of those that sum over single weights."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

from playground.arrays import Array
from playground.data.dataset import Batch


class Symbols(NamedTuple):
    """In LaTeX: a penalty's term in the objective and in the gradient of {w}, and what its Ω stands for."""

    value: str
    gradient: str
    definition: str = ""


class Penalty(Protocol):
    """A term of the objective. One that depends on the examples is a mean over the batch."""

    name: ClassVar[str]
    label: ClassVar[str]
    symbols: ClassVar[Symbols]

    @property
    def strengths(self) -> Array:
        """λ for each weight; 0 for those that are exempt."""

    def value(self, weights: Array, batch: Batch) -> Array: ...

    def gradient(self, weights: Array, batch: Batch) -> Array: ...


@dataclass(frozen=True)
class WeightSum:
    """Σ λ f(w), with f as `cost` and f′ as `slope`. The window builds its control and formulas from this."""

    name: ClassVar[str]
    label: ClassVar[str]
    symbols: ClassVar[Symbols]
    # A text template for f′(w). {w} is the weight, and {W} is the same in brackets if it is negative.
    worked_slope: ClassVar[str]
    # Whether f has a factor ½, which the window writes before the sum.
    is_halved: ClassVar[bool] = False
    strengths: Array

    def cost(self, weights: Array) -> Array:
        raise NotImplementedError

    def slope(self, weights: Array) -> Array:
        raise NotImplementedError

    def value(self, weights: Array, batch: Batch) -> Array:
        return (self.strengths * self.cost(weights)).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array, batch: Batch) -> Array:
        return self.strengths * self.slope(weights)
