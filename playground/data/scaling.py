"""The shift and scale between the user's units and the network's."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array, Mask

# Numbers that differ by less than this share of their size differ only by rounding.
_ROUNDING = 1e-14


def varies(low: Array, high: Array) -> Mask:
    """Whether a column with these extremes holds more than one value and its roundings."""
    return high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))


@dataclass(frozen=True)
class Scaling:
    shift: Array
    scale: Array

    def apply(self, rows: Array) -> Array:
        return (rows - self.shift) / self.scale

    def undo(self, rows: Array) -> Array:
        return rows * self.scale + self.shift

    @staticmethod
    def fit(rows: Array, columns: list[int]) -> "Scaling":
        """Zero mean and unit variance for the listed columns. A constant one is only shifted."""
        shift, scale = np.zeros(rows.shape[1]), np.ones(rows.shape[1])
        chosen = rows[:, columns]
        shift[columns] = chosen.mean(axis=0)
        scale[columns] = np.where(varies(chosen.min(axis=0), chosen.max(axis=0)), chosen.std(axis=0), 1.0)
        return Scaling(shift, scale)

    @staticmethod
    def of_pixels(rows: Array, background: float) -> "Scaling":
        """The background to 0 and the strongest ink to ±1. One scale for all, or a shift would distort."""
        ink = float(np.abs(rows - background).max()) or 1.0
        return Scaling(np.full(rows.shape[1], background), np.full(rows.shape[1], ink))
