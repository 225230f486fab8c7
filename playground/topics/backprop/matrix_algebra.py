"""Equations between matrices, which can say for each cell of the result what it is made of.

A matrix of a layer's values has one row for each unit and one column for each example. On feature maps it has
one row for each map, and each example takes one column for each position. `positions` tells the two apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from playground.arrays import Array, Indices
from playground.network.maps import OUTSIDE
from playground.topics.backprop.trace import Sum

Role = Literal[
    # With a row for each unit or map
    "activity", "net_input", "slope", "delta", "returned", "target", "target_weight", "parameter_term",
    "patches", "shares", "jacobian", "log_term", "responsibility", "error", "mean_error",
    # The same, inside a layer with normalization, dropout or a residual link
    "standardized", "argument", "function", "mask", "dropped", "direct", "through_mean", "through_variance",
    # With one number for each group that is standardized together
    "group_mean", "variance", "spread", "stretch", "kept_mean", "kept_variance",
    # In the shape of a block of weights
    "weights", "gradient", "tied", "penalty", "velocity", "mean", "square",
    "running_mean", "running_square", "decay",
]  # fmt: skip
Cell = tuple[int, int]
# Some cells of a matrix, as an index into its values.
Cells = tuple[Any, Any]


def unit_and_example(cell: Cell, positions: int) -> tuple[int, int]:
    example, position = divmod(cell[1], positions)
    return cell[0] * positions + position, example


def cell_for(unit: int, example: int, positions: int) -> Cell:
    row, position = divmod(unit, positions)
    return row, example * positions + position


class Expression:
    positions: int

    def at(self, cell: Cell) -> float:
        raise NotImplementedError

    def whole(self) -> Array:
        """All cells at once. Only what a sum or a mean is taken of needs this."""
        raise NotImplementedError

    def reads(self, cell: Cell) -> Iterator[tuple["Matrix", Cells]]:
        """The cells that go into this one."""
        raise NotImplementedError

    def reached(self, matrix: "Matrix", cell: Cell, near: Cell) -> Cell | None:
        """A cell into which a cell of an operand goes. Of several, the one in `near`'s row or column."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Matrix(Expression):
    """NaN marks a link that is not there, or the gradient of one that is frozen. It counts as 0."""

    role: Role
    layer: int
    values: Array
    # Set if it has the shape of a block of weights: a layer, or a special source such as `BIAS`.
    source: int | None = None
    positions: int = 1
    # Whether it holds the values after the update.
    is_new: bool = False
    is_transposed: bool = False
    # The example of its first column.
    first_example: int = 0
    # For "returned": the values by which the error is differentiated.
    of: Role = "activity"
    # For a normalization's statistics: what each number is taken over.
    over: Literal["", "examples", "units"] = ""

    @property
    def T(self) -> Self:
        return replace(self, values=self.values.T, is_transposed=not self.is_transposed)

    def upright(self, cell: Cell) -> Cell:
        """Where a cell is before transposing, or the other way round."""
        return (cell[1], cell[0]) if self.is_transposed else cell

    def place(self, cell: Cell) -> tuple[int, int]:
        """A cell's row among the layer's net inputs or activities, and its example."""
        unit, example = unit_and_example(self.upright(cell), self.positions)
        return unit, self.first_example + example

    def _own(self, cell: Cell) -> Cell:
        """A single column, such as the biases, is used for every column."""
        return cell[0], cell[1] if self.values.shape[1] > 1 else 0

    def at(self, cell: Cell) -> float:
        return float(np.nan_to_num(self.values[self._own(cell)]))

    def whole(self) -> Array:
        return self.values

    def reads(self, cell: Cell) -> Iterator[tuple["Matrix", Cells]]:
        yield self, self._own(cell)

    def reached(self, matrix: "Matrix", cell: Cell, near: Cell) -> Cell | None:
        return (cell[0], cell[1] if self.values.shape[1] > 1 else near[1]) if matrix is self else None


class Product(Expression):
    """The matrix product: a row of the left matrix times a column of the right one."""

    def __init__(self, left: Matrix, right: Matrix) -> None:
        self.left, self.right = left, right
        self.positions = 1 if right.is_transposed else right.positions

    def factors(self, cell: Cell) -> tuple[Array, Array]:
        return self.left.values[cell[0]], self.right.values[:, cell[1]]

    def terms(self, cell: Cell) -> Sum:
        return Sum.of([self.factors(cell)], self.at(cell))

    def at(self, cell: Cell) -> float:
        return float(np.nansum(np.multiply(*self.factors(cell))))

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        yield self.left, (cell[0], slice(None))
        yield self.right, (slice(None), cell[1])

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        if matrix is self.left:
            return cell[0], near[1]
        return (near[0], cell[1]) if matrix is self.right else None


class ColumnSum(Expression):
    """All columns of a matrix added up into one."""

    positions = 1

    def __init__(self, operand: Expression) -> None:
        self.operand = operand

    def at(self, cell: Cell) -> float:
        return float(self.operand.whole()[cell[0]].sum())

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        row: Cells = cell[0], slice(None)
        return self.operand.reads(row)

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        return self.operand.reached(matrix, cell, near) and (cell[0], 0)


Sign = Literal["+", "−", "⊙", "/"]
_ARITHMETIC: dict[Sign, np.ufunc] = {"+": np.add, "−": np.subtract, "⊙": np.multiply, "/": np.divide}


class Entrywise(Expression):
    """Each cell is made of the same cell of every part."""

    def __init__(self, sign: Sign, *parts: Expression) -> None:
        self.sign, self.parts = sign, parts
        self.positions = max(part.positions for part in parts)

    def at(self, cell: Cell) -> float:
        return float(_ARITHMETIC[self.sign].reduce([part.at(cell) for part in self.parts]))

    def whole(self) -> Array:
        return reduce(_ARITHMETIC[self.sign], (part.whole() for part in self.parts))

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        for part in self.parts:
            yield from part.reads(cell)

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        return next(filter(None, (part.reached(matrix, cell, near) for part in self.parts)), None)


class _OfOne(Expression):
    """Each cell is made of the same cell of one operand."""

    def __init__(self, operand: Expression) -> None:
        self.operand, self.positions = operand, operand.positions

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        return self.operand.reads(cell)

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        return self.operand.reached(matrix, cell, near)


class Scaled(_OfOne):
    """A number times a matrix. For "mean" the number is 1 over the size of the batch."""

    def __init__(
        self,
        name: Literal["mean", "rate", "decay", "momentum", "schedule", "clip", "correction", "number"],
        factor: float,
        operand: Expression,
    ) -> None:
        super().__init__(operand)
        self.name, self.factor = name, factor

    def at(self, cell: Cell) -> float:
        return self.factor * self.operand.at(cell)


class Ratio(_OfOne):
    """A fraction times a matrix."""

    def __init__(self, top: float, bottom: float, operand: Expression) -> None:
        super().__init__(operand)
        self.top, self.bottom = top, bottom

    def at(self, cell: Cell) -> float:
        return self.top / self.bottom * self.operand.at(cell)


class Negated(_OfOne):
    def at(self, cell: Cell) -> float:
        return -self.operand.at(cell)


class Squared(_OfOne):
    """Each entry times itself."""

    def at(self, cell: Cell) -> float:
        return self.operand.at(cell) ** 2

    def whole(self) -> Array:
        return self.operand.whole() ** 2


class Spread(_OfOne):
    """A normalization's divisor: the square root of the variance plus a tiny number."""

    def __init__(self, operand: Matrix, tiny: float) -> None:
        super().__init__(operand)
        self.tiny = tiny

    def at(self, cell: Cell) -> float:
        return float(np.sqrt(self.operand.at(cell) + self.tiny))


class Root(_OfOne):
    """The divisor of Adam and RMSProp: the square root, plus a tiny number."""

    def __init__(self, operand: Matrix, tiny: float) -> None:
        super().__init__(operand)
        self.tiny = tiny

    def at(self, cell: Cell) -> float:
        return float(np.sqrt(self.operand.at(cell))) + self.tiny


class _ByUnits(Expression):
    """Each unit is made of some units of the same example. `table[:, unit]` lists them, or `OUTSIDE`."""

    def __init__(self, operands: tuple[Expression, ...], table: Indices, positions: int) -> None:
        self.operands, self.table, self.positions = operands, table, positions

    def sources(self, cell: Cell) -> list[Cell]:
        unit, example = unit_and_example(cell, self.positions)
        units = self.table[:, unit].tolist()
        return [cell_for(each, example, self.operands[0].positions) for each in units if each != OUTSIDE]

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        for operand in self.operands:
            for source in self.sources(cell):
                yield from operand.reads(source)

    def reached(self, matrix: Matrix, cell: Cell, near: Cell) -> Cell | None:
        near_source = next(iter(self.sources(near)), (0, 0))
        for operand in self.operands:
            if source := operand.reached(matrix, cell, near_source):
                unit, example = unit_and_example(source, operand.positions)
                if units := np.flatnonzero((self.table == unit).any(axis=0)).tolist():
                    wanted = unit_and_example(near, self.positions)[0]
                    return cell_for(wanted if wanted in units else units[0], example, self.positions)
        return None


class Rearranged(_ByUnits):
    """The same numbers in other places. Where several land in one cell, they are added."""

    def __init__(
        self,
        name: Literal["patches", "paste", "repeat", "reshape"],
        operand: Expression,
        table: Indices,
        positions: int,
    ) -> None:
        super().__init__((operand,), table, positions)
        self.name, self.operand = name, operand

    def terms(self, cell: Cell) -> Sum:
        """For an operand that is a product: all the products that land in this cell."""
        assert isinstance(self.operand, Product)
        return Sum.of([self.operand.factors(source) for source in self.sources(cell)], self.at(cell))

    def at(self, cell: Cell) -> float:
        return sum((self.operand.at(source) for source in self.sources(cell)), 0.0)


class Function(_ByUnits):
    """A step that is no matrix algebra, such as an activation or the error. Its values are the tape's."""

    def __init__(self, operands: tuple[Matrix, ...], table: Indices | None, result: Matrix) -> None:
        """Without a table, each result depends on the whole column."""
        self.result = result
        if table is None:
            rows = np.arange(len(operands[0].values))[:, None]
            table = np.broadcast_to(rows, (len(rows), len(result.values) * result.positions))
        super().__init__(operands, table, result.positions)

    def at(self, cell: Cell) -> float:
        return self.result.at(cell)

    def reads(self, cell: Cell) -> Iterator[tuple[Matrix, Cells]]:
        """A mixture's outputs outnumber its targets, so an operand may lack some of the rows."""
        return ((matrix, cells) for matrix, cells in super().reads(cell) if cells[0] < len(matrix.values))


class Equation(NamedTuple):
    """Without an expression, the matrix is simply given."""

    result: Matrix
    expression: Expression | None = None
