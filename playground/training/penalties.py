"""Penalties: the terms of the objective that depend on the weights alone."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
from msgspec import Struct

from playground.arrays import Array
from playground.network.architecture import BIAS
from playground.network.layout import WeightLayout


class Regularization(Struct, frozen=True, forbid_unknown_fields=True):
    l2: float = 0.0
    l1: float = 0.0
    # PRML penalizes the biases too; NNDL does not.
    biases: bool = False


class Penalty(Protocol):
    name: ClassVar[str]

    @property
    def strengths(self) -> Array:
        """λ for each weight; 0 for those that are exempt."""

    def value(self, weights: Array) -> Array: ...

    def gradient(self, weights: Array) -> Array: ...


@dataclass(frozen=True)
class L2:
    """½λ‖w‖² (PRML 5.112)."""

    name: ClassVar[str] = "l2"
    strengths: Array

    def value(self, weights: Array) -> Array:
        return 0.5 * (self.strengths * weights * weights).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array) -> Array:
        return self.strengths * weights


@dataclass(frozen=True)
class L1:
    """λ‖w‖₁, with slope 0 at 0."""

    name: ClassVar[str] = "l1"
    strengths: Array

    def value(self, weights: Array) -> Array:
        return (self.strengths * np.abs(weights)).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array) -> Array:
        return self.strengths * np.sign(weights)


def penalties(settings: Regularization, layout: WeightLayout) -> tuple[Penalty, ...]:
    """A shared weight counts once; frozen weights and an activation's learned parameter do not count."""
    penalized = 1.0 * (layout.weight_sources >= (BIAS if settings.biases else 0))
    terms: tuple[Penalty, ...] = (L2(settings.l2 * penalized), L1(settings.l1 * penalized))
    return tuple(term for term in terms if term.strengths.any())
