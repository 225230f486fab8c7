"""The objective as the full-batch optimizers evaluate it, with a count of the work that they do."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.progress import checkpoint
from playground.training.gauss_newton import outer_product, outer_product_rows, penalty_diagonal
from playground.training.objective import Objective

# A change of the objective by less than this share of it is lost in rounding.
ROUNDING = float(np.finfo(float).eps)
# Costs are counted in gradients. A gradient multiplies by each weight once going forward and twice back.
VALUE_COST = 1 / 3
BACKWARD_COST = 2 / 3
# A product of dual numbers is three products.
HESSIAN_PRODUCT_COST = 3.0


class Point(NamedTuple):
    weights: Array
    value: float
    gradient: Array

    def is_below(self, other: "Point") -> bool:
        return self.value < other.value and bool(np.isfinite(self.gradient).all())


class Carried(NamedTuple):
    """What one iteration passes on to the next. It is empty for the first iteration."""

    numbers: tuple[float, ...] = ()
    arrays: tuple[Array, ...] = ()


class Landscape:
    def __init__(self, objective: Objective, batch: Batch) -> None:
        self.objective, self.batch = objective, batch
        # The work so far, in gradients on the full batch.
        self.cost = 0.0
        self._parts = list(batch.parts(objective.network.examples_per_pass))

    def charge(self, multiplications: float) -> None:
        """Add the cost of an optimizer's own matrix algebra. The job can be cancelled here."""
        checkpoint()
        self.cost += multiplications / (3 * self.batch.size * self.objective.multiplications)

    def value(self, weights: Array) -> float:
        self.cost += VALUE_COST
        return float(self.objective.value(weights, self.batch))

    def at(self, weights: Array) -> Point:
        """Value and gradient from one pass. The sums run as in `Objective.value`, so the two agree."""
        self.cost += 1
        objective, error, gradient = self.objective, 0.0, np.zeros_like(weights)
        for part in self._parts:
            checkpoint()
            part_gradient, tape = objective.backpropagate(weights, part)
            error = error + objective.head.error(tape.nodes[-1], part.targets).sum(axis=-1)
            gradient += part_gradient * (part.size / self.batch.size)
        penalties = (penalty.value(weights, self.batch) for penalty in objective.penalties)
        value = sum(penalties, error / self.batch.size)
        return Point(weights, float(value), gradient)

    def curvature_along(self, weights: Array, direction: Array) -> float:
        """dᵀHd for the direction d, from one Hessian-vector product (PRML 5.4.6)."""
        self.cost += HESSIAN_PRODUCT_COST
        total = 0.0
        for part in self._parts:
            checkpoint()
            total += float(direction @ self.objective.hessian_times(weights, direction, part)) * part.size
        return total / self.batch.size

    def outer_product(self, weights: Array) -> Array:
        self._charge_jacobian(weights.size * (weights.size + 1) / 2)
        return outer_product(self.objective, weights, self.batch)

    def outer_product_diagonal(self, weights: Array) -> Array:
        self._charge_jacobian(weights.size)
        objective = self.objective.predicting_with(self.statistics_at(weights))
        chunks = outer_product_rows(objective, weights, self.batch)
        diagonal = penalty_diagonal(self.objective, weights, self.batch)
        return sum(((rows * rows).sum(axis=0) for rows, _ in chunks), diagonal)

    def statistics_at(self, weights: Array) -> Array:
        """Batch normalization's statistics. The batch holds all examples, so there is nothing to average."""
        return self.objective.network.statistics_of(weights, self.batch.inputs)

    def _charge_jacobian(self, products_per_row: float) -> None:
        outputs = self.objective.network.architecture.outputs
        self.cost += VALUE_COST + outputs * BACKWARD_COST
        self.charge(self.batch.size * outputs * products_per_row)


# One iteration of an optimizer. It returns a lower point and what to remember, or None if it finds none.
Iteration = Callable[[Landscape, Point, Carried], tuple[Point, Carried] | None]


def unit(vector: Array) -> Array:
    """The vector scaled to length 1. Dividing by its largest entry first prevents an overflow."""
    scaled: Array = vector / np.abs(vector).max()
    return scaled / float(np.linalg.norm(scaled))
