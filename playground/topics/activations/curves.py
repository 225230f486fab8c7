"""The activations on their own (NNDL 4.1). Every trait is measured on the functions that training uses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.network.activations import ACTIVATIONS
from playground.network.operations import Maximum, Tape

# Each approximation, with the function that it stands in for.
ORIGINALS = {"hard_logistic": "logistic", "hard_tanh": "tanh", "gelu_tanh": "gelu", "gelu_logistic": "gelu"}
# Soft: the slope tends to 0. Hard: it is exactly 0 from some point on.
Saturation = Literal["none", "soft", "hard"]

# A grid that stands for all real numbers: it has steps of 0.007 near 0, and reaches out to 10¹².
_WHOLE_LINE = np.sinh(np.linspace(-28.4, 28.4, 8001))
# Rounding makes a fading slope 0 too. Its last nonzero value is below this, unlike a hard cut's.
_FADED = 1e-9
# Floating point cannot tell a limit from a value this close to it.
_ROUNDING = 1e-12


class Candidate(NamedTuple):
    """An activation with its settings, as a `Layer` holds them."""

    name: str
    parameter: float | None = None
    pieces: int = 2


def values_and_slopes(candidate: Candidate, net_inputs: Array) -> tuple[Array, Array]:
    function = ACTIVATIONS[candidate.name]
    parameter = function.parameter if candidate.parameter is None else candidate.parameter
    values = function.value(net_inputs, parameter)
    return values, function.slope(net_inputs, values, parameter)


def round_steps(reach: float) -> Array:
    """A grid from −reach to reach that includes the round numbers which a student would check."""
    per_unit = 100 if reach <= 5 else 50
    return np.arange(-round(reach * per_unit), round(reach * per_unit) + 1) / per_unit


def _peak(height: Callable[[Array], Array], grid: Array) -> tuple[float, float]:
    """The maximum's place and height, found on ever finer grids, which unlike derivatives cope with kinks."""
    for _ in range(5):
        heights = height(grid)
        best = int(heights.argmax())
        place, grid = grid[best], np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 101)
    return float(place), float(heights[best])


class Bound(NamedTuple):
    value: float
    is_reached: bool


@dataclass(frozen=True)
class Traits:
    lowest: Bound
    highest: Bound
    left: Saturation
    right: Saturation
    steepest: float
    # The mean activity for a standard normal net input. It is 0 for a zero-centered function.
    mean: float


def _saturation(slopes: Array) -> Saturation:
    """How the function saturates at one end. `slopes` run from that end inward."""
    if slopes[0]:
        return "none"
    moving = slopes[slopes != 0]
    return "soft" if moving.size and abs(moving[0]) < _FADED else "hard"


def _bound(candidate: Candidate, sign: int, ends: tuple[Saturation, Saturation]) -> Bound:
    """The highest value, or with sign −1 the lowest."""

    def height(net_inputs: Array) -> Array:
        return sign * values_and_slopes(candidate, net_inputs)[0]

    peak = _peak(height, _WHOLE_LINE)[1]
    for limit, saturation in zip(height(_WHOLE_LINE[[0, -1]]), ends, strict=True):
        if limit >= peak - _ROUNDING * max(abs(peak), 1):
            return Bound(sign * (math.inf if saturation == "none" else float(limit)), saturation == "hard")
    return Bound(sign * peak, True)


def _mean_activity(candidate: Candidate) -> float:
    """Integrates by the midpoint rule. The two sides are added first, so an odd function gives exactly 0."""
    step = 1e-3
    places = np.arange(step / 2, 9, step)
    both = values_and_slopes(candidate, places)[0] + values_and_slopes(candidate, -places)[0]
    mean = float(both @ np.exp(-0.5 * places**2)) * step / math.sqrt(2 * math.pi)
    return mean if abs(mean) > _ROUNDING else 0.0


@lru_cache(maxsize=256)
def traits(candidate: Candidate) -> Traits:
    slopes = values_and_slopes(candidate, _WHOLE_LINE)[1]
    ends = _saturation(slopes), _saturation(slopes[::-1])
    return Traits(
        _bound(candidate, -1, ends),
        _bound(candidate, 1, ends),
        *ends,
        _peak(lambda places: np.abs(values_and_slopes(candidate, places)[1]), _WHOLE_LINE)[1],
        _mean_activity(candidate),
    )


def approximation_errors(name: str, net_inputs: Array) -> Array:
    """The approximation minus its original."""
    near, true = (values_and_slopes(Candidate(each), net_inputs)[0] for each in (name, ORIGINALS[name]))
    return near - true


@lru_cache
def largest_error(name: str) -> tuple[float, float]:
    """Where an approximation is worst, and its error there. All four errors are as large at −a as at a."""
    place, size = _peak(lambda places: np.abs(approximation_errors(name, places)), _WHOLE_LINE)
    return abs(place), size


@dataclass(frozen=True, eq=False)
class Envelope:
    """A maxout unit along one input."""

    inputs: Array
    # (pieces, points)
    pieces: Array
    values: Array
    # The largest piece at each point.
    winners: Array

    @staticmethod
    def of(inputs: Array, pieces: Array) -> "Envelope":
        operation, tape = Maximum(0, len(pieces)), Tape([], [pieces], {}, [])
        return Envelope(inputs, pieces, operation.forward(tape)[0], operation.slope(tape).argmax(axis=0))


def maxout_of_lines(lines: Sequence[tuple[float, float]], inputs: Array) -> tuple[Envelope, Array]:
    """The largest of the lines w x + b, each given as (w, b), and its slope."""
    weights, biases = np.array(lines, float).T
    envelope = Envelope.of(inputs, np.outer(weights, inputs) + biases[:, None])
    return envelope, weights[envelope.winners]


def tangents_of_parabola(count: int, reach: float) -> tuple[tuple[float, float], ...]:
    """Tangents (w, b) to x²/2, at the middles of `count` equal parts of ±reach, rounded to 0.1."""
    places = np.round(reach * ((2 * np.arange(count) + 1) / count - 1), 1)
    return tuple((float(place), round(float(-place * place / 2), 3)) for place in places)
