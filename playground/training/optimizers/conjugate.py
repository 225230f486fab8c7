"""Conjugate gradients, with a line search and in Møller's scaled form."""

import math

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.landscape import ROUNDING, Carried, Landscape, Point, unit
from playground.training.optimizers.line_search import downhill, search, to_parabola_minimum

# Directions stay conjugate only if each search ends close to its minimum.
_FLATNESS = 0.1
# Damping spoils conjugacy, so it starts near 0 and grows only after a poor step.
_FIRST_DAMPING = 1e-12
_LEAST_DAMPING = 1e-100
# One wild step must not raise the damping so far that the next is lost in rounding.
_WORST_GAIN = -100.0


def _turned(old: Point, new: Point, direction: Array, divisor: float, age: float) -> tuple[Array, float]:
    """The next direction −g′ + βd, with β = g′ᵀ(g′ − g) / divisor, and the steps since the last restart."""
    beta = new.gradient @ (new.gradient - old.gradient) / divisor
    turned = beta * direction - new.gradient
    if age + 1 < direction.size and beta > 0 and -math.inf < turned @ new.gradient < 0:
        return turned, age + 1
    return -new.gradient, 0.0


def polak_ribiere(landscape: Landscape, point: Point, carried: Carried) -> tuple[Point, Carried] | None:
    if carried.arrays:
        (direction,), (decrease, age) = carried.arrays, carried.numbers
        # First guess: assume a parabola along the line that falls as far as the last step did.
        step = unit(direction) * (-2 * decrease / (point.gradient @ unit(direction)))
    else:
        direction, age, step = -point.gradient, 0.0, downhill(point)
    new = search(landscape, point, to_parabola_minimum(landscape, point, step), _FLATNESS)
    if new is None:
        return None
    direction, age = _turned(point, new, direction, float(point.gradient @ point.gradient), age)
    return new, Carried((point.value - new.value, age), (direction,))


def scaled(landscape: Landscape, point: Point, carried: Carried) -> tuple[Point, Carried] | None:
    """Møller's method: the step length comes from the curvature along the direction, with no line search.

    A damping λ is added to the curvature. It grows when the `gain`, the actual decrease divided by the
    predicted one, is small.
    """
    (direction,) = carried.arrays or (-point.gradient,)
    damping, age = carried.numbers or (_FIRST_DAMPING, 0.0)
    along = unit(direction)
    fall, curvature = -(point.gradient @ along), landscape.curvature_along(point.weights, along)
    if curvature + damping <= 0:
        damping = -2 * curvature
    while True:
        length = fall / (curvature + damping)
        promised = length * fall / 2
        if not promised > ROUNDING * abs(point.value):
            return None
        new = landscape.at(point.weights + length * along)
        gain = float(np.fmax((point.value - new.value) / promised, _WORST_GAIN))
        is_lower = new.is_below(point)
        if gain < 0.25 or not is_lower:
            damping += (curvature + damping) * (1 - min(gain, 0.25))
        elif gain >= 0.75:
            damping = max(damping / 4, _LEAST_DAMPING)
        if is_lower:
            direction, age = _turned(point, new, direction, -float(point.gradient @ direction), age)
            return new, Carried((damping, age), (direction,))
