"""Line search: finding a lower point along a given direction."""

import math
import warnings

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.landscape import ROUNDING, Landscape, Point, unit

# c₁ of the Wolfe conditions: the share of the decrease that the slope promises which a step must deliver.
_SUFFICIENT_DECREASE = 1e-4
_MOST_DOUBLINGS = 30


def downhill(point: Point) -> Array:
    """A first step against the gradient: of length 1, unless the objective's scale rules that out."""
    direction = -unit(point.gradient)
    # A parabola that stays above 0 has its minimum within 2E / |slope|.
    reach = float(2 * abs(point.value) / -(point.gradient @ direction))
    return direction * min(reach, max(1.0, 1e-6 * reach))


def to_parabola_minimum(landscape: Landscape, point: Point, step: Array) -> Array:
    """Rescale the step to the minimum of a parabola fitted to one more value. It is exact on a quadratic."""
    slope = float(point.gradient @ step)
    bend = landscape.value(point.weights + step) - point.value - slope
    if not 1e3 * ROUNDING * abs(point.value) < bend < math.inf:
        return step
    return step * max(-slope / (2 * bend), 1e-3)


def search(landscape: Landscape, start: Point, step: Array, flatness: float) -> Point | None:
    """Search along `step`, trying its full length first. Return None if no lower point is found.

    `flatness` is c₂ of the strong Wolfe conditions: the fraction of the initial slope that may remain.
    """
    from scipy.optimize import line_search  # Importing it takes longer than opening the window should.

    slope = float(start.gradient @ step)
    if not -math.inf < slope < 0:
        return None
    latest = lowest = start

    def at(weights: Array) -> Point:
        nonlocal latest, lowest
        if not np.array_equal(weights, latest.weights):
            latest = landscape.at(weights)
            lowest = latest if latest.is_below(lowest) else lowest
        return latest

    def value(weights: Array) -> float:
        return at(weights).value if math.isfinite(at(weights).value) else math.inf

    def gradient(weights: Array) -> Array:
        return at(weights).gradient

    # SciPy warns when it gives up. `catch_warnings` would lose this filter if two threads searched at once.
    warnings.filterwarnings("ignore", ".*line search", RuntimeWarning, rf"{__name__}|scipy\.optimize")
    line_search(
        value,
        gradient,
        start.weights,
        step,
        start.gradient,
        start.value,
        c1=_SUFFICIENT_DECREASE,
        c2=flatness,
        maxiter=_MOST_DOUBLINGS,
    )
    # At a kink there may be no point that meets the conditions, so take the lowest one seen in any case.
    return lowest if lowest is not start else _backtrack(landscape, start, step, slope)


def _backtrack(landscape: Landscape, start: Point, step: Array, slope: float) -> Point | None:
    while -slope > ROUNDING * abs(start.value):
        step, slope = step / 4, slope / 4
        weights = start.weights + step
        if np.array_equal(weights, start.weights):
            break
        if landscape.value(weights) < start.value and (point := landscape.at(weights)).is_below(start):
            return point
    return None
