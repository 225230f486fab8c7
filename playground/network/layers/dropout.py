"""Dropout: while the network trains, each example sees a random part of a layer's units."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.network.operations import Tape, UnaryOperation

MAX_DROPOUT = 0.9


@dataclass(frozen=True, slots=True)
class Drop(UnaryOperation):
    """z → m z / (1 − p), with a mask m of zeros and ones.

    The division keeps the mean of z as it was, so the whole network predicts with no change of its weights.
    """

    layer: int
    probability: float

    def drawn_mask(self, random: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return (random.random(shape) >= self.probability).astype(float)

    def factors(self, tape: Tape) -> Array | float:
        mask = tape.mode.masks.get(self.layer)
        return 1.0 if mask is None else mask / (1 - self.probability)

    def forward(self, tape: Tape) -> Array:
        return tape.nodes[self.source] * self.factors(tape)

    def backward(self, tape: Tape, result: Array, adjoint: Array) -> None:
        tape.send_back(self.source, adjoint * self.factors(tape))
