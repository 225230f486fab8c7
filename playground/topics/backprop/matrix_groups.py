"""The means of a normalization as matrix algebra. A group is the cells that are standardized together."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.topics.backprop.matrix_algebra import Cell, Cells, Expression, Matrix


class Groups(NamedTuple):
    """A group over the examples is a row. One over the units is an example's column, or columns on maps."""

    over: Literal["examples", "units"]
    shape: tuple[int, int]
    positions: int

    def of(self, cell: Cell) -> Cell:
        """Where a cell's group is in a matrix with one number for each group."""
        return (cell[0], 0) if self.over == "examples" else (0, cell[1] // self.positions)

    def members(self, group: Cell) -> tuple[range, range]:
        """The rows and the columns of a group."""
        if self.over == "examples":
            return range(group[0], group[0] + 1), range(self.shape[1])
        return range(self.shape[0]), range(group[1] * self.positions, (group[1] + 1) * self.positions)

    def one_each(self, values: Array) -> Array:
        """The numbers of a matrix that is constant within each group."""
        return values[:, :1] if self.over == "examples" else values[:1, :: self.positions]


class Repeated(Expression):
    """One number for each group, which is used for every cell of the group."""

    def __init__(self, operand: Expression, groups: Groups) -> None:
        self.operand, self.groups, self.positions = operand, groups, groups.positions

    def at(self, cell: Cell) -> float:
        return self.operand.at(self.groups.of(cell))

    def whole(self) -> Array:
        return np.repeat(self.operand.whole(), self.positions if self.groups.over == "units" else 1, axis=1)

    def reads(self, cell: Cells) -> Iterator[tuple[Matrix, Cells]]:
        """It may be given all the cells of one group, as slices."""
        row, column = (each.start if isinstance(each, slice) else each for each in cell)
        return self.operand.reads(self.groups.of((row, column)))

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        if (group := self.operand.reached(matrix, cell, self.groups.of(near))) is None:
            return None
        rows, columns = self.groups.members(group)
        return near[0] if near[0] in rows else rows[0], near[1] if near[1] in columns else columns[0]


class GroupMean(Expression):
    """The mean of each group."""

    positions = 1

    def __init__(self, operand: Expression, groups: Groups) -> None:
        self.operand, self.groups = operand, groups

    def _slices(self, group: Cell) -> Cells:
        rows, columns = self.groups.members(group)
        return slice(rows.start, rows.stop), slice(columns.start, columns.stop)

    def terms(self, group: Cell) -> Array:
        """The numbers that are averaged, row by row."""
        return self.operand.whole()[self._slices(group)].ravel()

    def source(self, group: Cell, term: int) -> Cell:
        rows, columns = self.groups.members(group)
        return rows[term // len(columns)], columns[term % len(columns)]

    def at(self, cell: Cell) -> float:
        return float(self.terms(cell).mean())

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        return self.operand.reads(self._slices(cell))

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        source = self.operand.reached(matrix, cell, self.source(near, 0))
        return source and self.groups.of(source)
