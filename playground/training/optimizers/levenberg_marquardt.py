"""Levenberg-Marquardt: Newton's step on the outer product B, damped: (B + λI) s = −g."""

import math

import numpy as np

from playground.arrays import Array
from playground.training.optimizers.landscape import ROUNDING, Carried, Landscape, Point

# The first λ, as a share of B's largest entry.
_FIRST_DAMPING = 1e-2
_LEAST_DAMPING = 1e-100
# B is often singular. This share of its diagonal keeps the factorization going however small λ is.
_JITTER = 1e-12
# The gain is the actual decrease over the predicted one. This close to 1, the undamped step is tried too.
_EXACT_GAIN = 1e-6


def levenberg_marquardt(landscape: Landscape, point: Point, carried: Carried) -> tuple[Point, Carried] | None:
    matrix = landscape.outer_product(point.weights)
    if not np.isfinite(matrix).all():
        return None
    (damping,) = carried.numbers or (_FIRST_DAMPING * float(matrix.diagonal().max()) or 1.0,)
    growth = 2.0
    while damping < math.inf:
        step = _solve(landscape, matrix, damping, point.gradient)
        if step is not None:
            promised = step @ (damping * step - point.gradient) / 2
            if promised <= ROUNDING * abs(point.value):
                return None
            value = landscape.value(point.weights + step)
            gain = float((point.value - value) / promised)
            if abs(gain - 1) < _EXACT_GAIN:
                newton = _solve(landscape, matrix, _LEAST_DAMPING, point.gradient)
                if newton is not None and landscape.value(point.weights + newton) < value:
                    step, damping = newton, damping * _EXACT_GAIN
            if gain > 0 and (new := landscape.at(point.weights + step)).is_below(point):
                damping *= max(1 / 3, 1 - (2 * min(gain, 1) - 1) ** 3)  # Nielsen's rule
                return new, Carried((max(damping, _LEAST_DAMPING),))
        damping, growth = damping * growth, 2 * growth
    return None


def _solve(landscape: Landscape, matrix: Array, damping: float, gradient: Array) -> Array | None:
    from scipy.linalg import cho_factor, cho_solve  # Not needed to open the window.

    damped = matrix.copy()
    np.fill_diagonal(damped, matrix.diagonal() * (1 + _JITTER) + damping)
    landscape.charge(gradient.size**3 / 6 + gradient.size**2)
    try:
        factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError:
        return None
    return np.asarray(cho_solve(factor, -gradient, check_finite=False), float)
