"""Inputs, one row per example, that need not all be in memory as float64 at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.arrays import Array, Indices
from playground.progress import checkpoint

_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class TableRows:
    """Indexed like an array `(examples, inputs)`, but it makes only the numbers that are asked for.

    MNIST's pixels take 47 MB in their table, and would take 376 MB as one array.
    """

    # For each input: a column's numbers; or its category codes, and the code that this input indicates.
    sources: Sequence[tuple[NDArray[Any], int | None]]
    # The table's row for each example.
    rows: Indices
    # What replaces a gap in each input. Without it, a gap is NaN.
    fill: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.sources)

    def __len__(self) -> int:
        return len(self.rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self[:]

    def __getitem__(self, key: Any) -> Array:
        examples, inputs = key if isinstance(key, tuple) else (key, slice(None))
        rows, inputs = np.asarray(self.rows[examples]), np.asarray(np.arange(len(self.sources))[inputs])
        found, taken, taken_from = np.empty((inputs.size, rows.size)), np.empty(0), None
        for values, index in zip(found, inputs.ravel().tolist(), strict=True):
            cells, code = self.sources[index]
            if cells is not taken_from:  # The indicators of one category follow each other.
                taken, taken_from = cells.take(rows.ravel()), cells
                has_gaps = np.isnan(taken).any() if code is None else (taken < 0).any()
            values[:] = taken if code is None else taken == code
            if has_gaps:
                gaps = np.isnan(taken) if code is None else taken < 0
                values[gaps] = np.nan if self.fill is None else self.fill[index]
        return found.T.reshape(rows.shape + inputs.shape)


InputRows = Array | TableRows


def subset(inputs: InputRows, examples: Indices | slice) -> InputRows:
    """Select examples. For a table, this does not yet convert them to numbers."""
    return replace(inputs, rows=inputs.rows[examples]) if isinstance(inputs, TableRows) else inputs[examples]


def filled(inputs: InputRows, fill: Array) -> InputRows:
    if isinstance(inputs, TableRows):
        return replace(inputs, fill=fill)
    return np.where(np.isnan(inputs), fill, inputs)


def row_blocks(inputs: InputRows) -> Iterator[Array]:
    """All examples, some thousands at a time. There is at least one block."""
    size = _BLOCK_CELLS // inputs.shape[1] + 1
    for start in range(0, max(len(inputs), 1), size):
        checkpoint()
        yield inputs[start : start + size]


def column_blocks(inputs: InputRows) -> Iterator[tuple[slice, Array]]:
    """All inputs, a few at a time, each with its place."""
    size = _BLOCK_CELLS // 8 // max(len(inputs), 1) + 1
    for start in range(0, inputs.shape[1], size):
        checkpoint()
        yield slice(start, start + size), inputs[:, start : start + size]
