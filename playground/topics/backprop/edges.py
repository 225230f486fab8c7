"""The edges of the graph of slopes, from all rows of one node to those of another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.network.maps import OUTSIDE

# What a node holds. "argument" is γâ + β, and "function" the activation's result before dropout.
Kind = Literal["net input", "mean", "variance", "standardized", "argument", "function", "activity", "error"]
# What an edge does, in the order in which a path can meet them in one layer.
Step = Literal[
    "link", "to mean", "from mean", "to variance", "from variance", "standardize", "scale", "activation",
    "dropout", "residual",
]  # fmt: skip


@dataclass(frozen=True, eq=False)
class Edges:
    """All edges from one node of the tape to another, indexed `[map, entry, position]`.

    They end in row `map * positions + position`. An axis of length 1 is shared, as a kernel is by all
    positions, so a convolution's millions of edges take no more room than its kernels and windows.
    """

    start: int
    end: int
    # The row that each edge comes from, or `OUTSIDE`, and its slope, or NaN for a link that is not there.
    origins: Indices
    slopes: Array
    step: Step

    @staticmethod
    def row_by_row(start: int, end: int, slopes: Array, step: Step) -> "Edges":
        """Each row leads to the same row."""
        return Edges(start, end, np.arange(len(slopes))[:, None, None], slopes[:, None, None], step)

    @cached_property
    def present(self) -> Array:
        return 1.0 * ~np.isnan(self.slopes)

    def leaving(self, row: int) -> tuple[Indices, Array]:
        """The rows that one row leads to, and the slopes on the way."""
        maps, entries, positions = np.nonzero(self.origins == row)
        if len(self.origins) == 1:
            maps = np.arange(len(self.slopes))[:, None]
        every = np.broadcast_to(self.slopes, (len(self.slopes), *self.origins.shape[1:]))
        slopes = every[maps, entries, positions]
        is_there = ~np.isnan(slopes)
        return (maps * self.origins.shape[2] + positions)[is_there], slopes[is_there]

    def _by_map(self, values: Array) -> Array:
        return values.reshape(len(self.slopes), 1, -1)

    def add_back(self, values: Array, totals: Array) -> None:
        """Give each row at the start the sum of `values` over the rows that it leads to."""
        if len(self.origins) == 1 and self.slopes.shape[2] == 1:
            sums = self.present[..., 0].T @ self._by_map(values)[:, 0]
        else:
            sums = self.present * self._by_map(values)
        totals += np.bincount(self.origins.ravel() - OUTSIDE, sums.ravel(), len(totals) + 1)[1:]

    def largest_back(self, values: Array, largest: Array) -> None:
        """Give each row at the start the largest |slope| × value over the rows that it leads to."""
        sizes = np.abs(np.nan_to_num(self.slopes)) * self._by_map(values)
        if len(self.origins) == 1:
            sizes = sizes.max(axis=0, keepdims=True)
        is_inside = self.origins != OUTSIDE
        np.maximum.at(largest, self.origins[is_inside], sizes[is_inside])

    def reached_from(self, rows: Mask) -> Mask:
        is_fed = np.append(rows, False)[self.origins] & (self.present > 0)
        return is_fed.any(axis=1).ravel()  # type: ignore[no-any-return]
