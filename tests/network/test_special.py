"""The logistic and Φ, against SciPy."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import norm

from playground.network.dual import directional_derivative
from playground.network.special import logistic, normal_cdf

POINTS = np.r_[np.linspace(-700, 700, 2801), np.linspace(-40, 40, 2001)]


def slope_of(function):
    return lambda a: directional_derivative(function, a, np.ones(a.shape))


def test_the_logistic_is_right_to_the_last_digits_in_both_tails():
    assert_allclose(logistic(POINTS), expit(POINTS), rtol=1e-15)


def test_the_logistic_saturates_without_overflow():
    extremes = np.array([-np.inf, -1e300, -800, 0, 40, 800, 1e300, np.inf, np.nan])
    assert_array_equal(logistic(extremes), [0, 0, 0, 0.5, 1, 1, 1, 1, np.nan])


def test_dual_numbers_give_two_derivatives():
    y = expit(POINTS)
    assert_allclose(slope_of(slope_of(logistic))(POINTS), y * (1 - y) * (1 - 2 * y), atol=1e-15)
    assert_allclose(slope_of(normal_cdf)(POINTS), norm.pdf(POINTS), atol=1e-15)
    assert_allclose(slope_of(slope_of(normal_cdf))(POINTS), -POINTS * norm.pdf(POINTS), atol=1e-15)
