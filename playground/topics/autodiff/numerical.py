"""Numerical differentiation (NNDL 4.5.1), and its two errors: truncation and rounding."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from playground.arrays import Array
from playground.topics.autodiff.choices import LEAST_POWER
from playground.topics.autodiff.modes import Tape, reverse_mode
from playground.topics.autodiff.symbolic import derivative, value_at
from playground.topics.backprop.probing import EPSILON, Check

# The number of steps to each power of ten.
_PER_DECADE = 6
# The largest relative error of rounding to a float.
_ROUNDOFF = float(np.finfo(float).eps) / 2
_CURVE_POINTS = 121


def moved(tape: Tape, variable: str, offset: float) -> float:
    """The value with one variable moved; NaN where there is none."""
    value = value_at(tape.graph, {**tape.point, variable: tape.point[variable] + float(offset)})
    return math.nan if value is None else value


def _rounding(tape: Tape) -> float:
    """The error of one evaluation: each node is rounded, and its adjoint says how much that matters."""
    return _ROUNDOFF * sum(
        abs(adjoint * tape.values.get(n, 0.0)) for n, adjoint in reverse_mode(tape).items()
    )


@dataclass(frozen=True)
class Quotients:
    """The difference quotients for one step. One that needs a value outside the domain is NaN."""

    step: float
    before: float
    here: float
    after: float

    @property
    def forward(self) -> float:
        return (self.after - self.here) / self.step

    @property
    def central(self) -> float:
        return (self.after - self.before) / (2 * self.step)

    def errors(self, exact: float) -> tuple[float, float]:
        """The errors of the forward and of the central difference."""
        return abs(self.forward - exact), abs(self.central - exact)


def quotients(tape: Tape, variable: str, step: float) -> Quotients:
    return Quotients(step, moved(tape, variable, -step), tape.value, moved(tape, variable, step))


def check(tape: Tape, variable: str, exact: float) -> Check | None:
    """Compares with a central difference. None at the domain's edge, or where rounding swamps it."""
    found = quotients(tape, variable, EPSILON)
    if not math.isfinite(found.central):
        return None
    gap = abs(found.central - exact)
    if gap <= 1e-6 * abs(exact) + 16 * (_rounding(tape) + _ROUNDOFF) / EPSILON:
        is_telling = gap <= 1e-4 * abs(exact) + 1e-7
        return Check(exact, found.central, "agree") if is_telling else None
    is_bent = 2 * abs(found.forward - found.central) >= gap
    return Check(exact, found.central, "corner" if is_bent else "disagree")


@dataclass(frozen=True, eq=False)
class Errors:
    """How far the differences are from the derivative, for each step; NaN outside the domain."""

    steps: Array
    forward: Array
    central: Array
    # What theory expects. Truncation is the first term of Taylor's series that a difference leaves out.
    forward_truncation: Array
    central_truncation: Array
    rounding: Array


@lru_cache(maxsize=2)
def errors(tape: Tape, variable: str) -> Errors:
    steps = np.logspace(LEAST_POWER, 0, -LEAST_POWER * _PER_DECADE + 1)
    exact = reverse_mode(tape)[tape.graph.variables[variable]]
    forward, central = np.array([quotients(tape, variable, step).errors(exact) for step in steps.tolist()]).T
    second = derivative(derivative(tape.graph, variable), variable)
    bend, twist = (abs(value_at(each, tape.point) or 0.0) for each in (second, derivative(second, variable)))
    return Errors(
        steps,
        forward,
        central,
        bend / 2 * steps if bend > 1e-12 * twist else twist / 6 * steps**2,
        twist / 6 * steps**2,
        _rounding(tape) / steps,
    )


@dataclass(frozen=True, eq=False)
class Section:
    """The expression along one variable. Each line is `(2, points)`, with NaN outside the domain."""

    quotients: Quotients
    curve: Array
    tangent: Array
    forward: Array
    central: Array
    # The three points that the differences use.
    samples: Array
    exact: float


def section(tape: Tape, variable: str, step: float) -> Section:
    found, at = quotients(tape, variable, step), tape.point[variable]
    exact = reverse_mode(tape)[tape.graph.variables[variable]]
    offsets = np.linspace(-1.5, 1.5, _CURVE_POINTS)
    ends = offsets[[0, -1]]
    return Section(
        found,
        np.array([at + offsets, [moved(tape, variable, offset) for offset in offsets]]),
        np.array([at + ends, found.here + exact * ends]),
        np.array([at + ends, found.here + found.forward * ends]),
        np.array([at + ends, found.before + found.central * (ends + step)]),
        np.array([[at - step, at, at + step], [found.before, found.here, found.after]]),
        exact,
    )
