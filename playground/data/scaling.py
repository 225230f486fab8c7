"""The shift and scale between the user's units and the network's."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Mask
from playground.data.input_rows import InputRows, column_blocks

# Numbers that differ by less than this share of their size differ only by rounding.
_ROUNDING = 1e-14


def varies(low: Array, high: Array) -> Mask:
    """Whether a column with these extremes holds more than one value and its roundings."""
    return high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high))


class Statistics(NamedTuple):
    """Statistics of each column. A gap counts as the mean of the known values, or as 0 if there are none."""

    means: Array
    deviations: Array
    low: Array
    high: Array


def statistics_of(rows: InputRows) -> Statistics:
    parts = []
    for _, block in column_blocks(rows):
        block = np.asfortranarray(block)
        if np.isnan(low := block.min(axis=0)).any():
            gaps = np.isnan(block)
            known_means = np.nansum(block, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            inside = np.fmax(np.fmin(known_means, np.fmax.reduce(block)), np.fmin.reduce(block))
            block = np.where(gaps, inside, block)
            low = block.min(axis=0)
        high, means = block.max(axis=0), block.mean(axis=0, keepdims=True)
        # The mean of a constant column must be exactly its value, which a rounded sum may miss.
        parts.append([np.where(low == high, low, means[0]), block.std(axis=0, mean=means), low, high])
    return Statistics(*np.hstack(parts))


@dataclass(frozen=True)
class Scaling:
    shift: Array
    scale: Array

    def apply(self, rows: Array) -> Array:
        return (rows - self.shift) / self.scale

    def undo(self, rows: Array) -> Array:
        return rows * self.scale + self.shift

    @staticmethod
    def fit(statistics: Statistics, columns: list[int]) -> "Scaling":
        """Zero mean and unit variance for the listed columns. A constant one is only shifted."""
        means, deviations, low, high = statistics
        is_listed = np.isin(np.arange(len(means)), columns)
        scale = np.where(is_listed & varies(low, high), deviations, 1.0)
        return Scaling(np.where(is_listed, means, 0.0), scale)

    @staticmethod
    def of_pixels(statistics: Statistics, background: float) -> "Scaling":
        """Map the background to 0 and the strongest ink to ±1.

        All pixels share one scale, since otherwise shifting an image would distort it.
        """
        ink = float(max(statistics.high.max() - background, background - statistics.low.min())) or 1.0
        return Scaling(np.full(len(statistics.low), background), np.full(len(statistics.low), ink))
