"""Tolerances and slips for a unit that has dropout, a normalization or a residual link."""

from dataclasses import dataclass

from playground.course.practice.record import AdditionSlip
from playground.course.practice.rounding import leading_zeros, rounding
from playground.network.links import Unit
from playground.topics.backprop.norm_trace import trace_norm
from playground.topics.backprop.trace import Trace


@dataclass(frozen=True)
class _Rounded:
    """A number in a working by hand, and how far it may be off. Each result is rounded again."""

    value: float
    off: float
    digits: int

    def then(self, value: float, off: float) -> "_Rounded":
        return _Rounded(value, off + float(rounding(value, self.digits)), self.digits)

    def plus(self, operand: float) -> "_Rounded":
        return self.then(self.value + operand, self.off + float(rounding(operand, self.digits)))

    def times(self, operand: float, off: float | None = None) -> "_Rounded":
        off = float(rounding(operand, self.digits)) if off is None else off
        return self.then(self.value * operand, (abs(operand) + off) * self.off + abs(self.value) * off)

    def over(self, spread: float) -> "_Rounded":
        """A divisor is shown with its significant digits."""
        off = float(rounding(spread, self.digits + leading_zeros(spread)))
        return self.times(1 / spread, 1 / (spread - off) - 1 / spread)


def _given(value: float, digits: int) -> _Rounded:
    return _Rounded(value, float(rounding(value, digits)), digits)


def _mask_factor(trace: Trace, unit: Unit) -> float:
    return 0.0 if trace.is_dropped(unit) else 1 / (1 - trace.network.architecture.layer(unit[0]).dropout)


def _earlier(trace: Trace, unit: Unit) -> float:
    source = trace.network.architecture.residual_source(unit[0])
    return 0.0 if source is None else trace.activity((source, unit[1]))


def _handed_back(trace: Trace, unit: Unit) -> list[float]:
    return [float(trace.returned(end)[unit[1]]) for end in trace.residual_ends(unit[0])]


def activity_bound(trace: Trace, unit: Unit, digits: int) -> float:
    value = _given(trace.net_input(unit), digits)
    if trace.standardization(unit[0]):
        norm = trace_norm(trace, unit)
        # What is divided by a small s is given with more decimals.
        gap = _given(value.value, digits + min(leading_zeros(norm.spread), 6)).plus(-norm.mean)
        value = _Rounded(gap.value, gap.off, digits).over(norm.spread).times(norm.scale).plus(norm.shift)
    value = value.then(trace.inner(unit, "function"), max(abs(trace.slope(unit)), 1.0) * value.off)
    return value.times(_mask_factor(trace, unit)).plus(_earlier(trace, unit)).off


def delta_bound(trace: Trace, unit: Unit, digits: int, sum_off: float, slope_off: float) -> float:
    """`sum_off` and `slope_off` bound the weighted sum of the later deltas, and the slope."""
    value = _Rounded(trace.backward_sum(unit).rest(0), sum_off, digits)
    for share in _handed_back(trace, unit):
        value = value.plus(share)
    value = value.times(_mask_factor(trace, unit)).times(trace.slope(unit), slope_off)
    if not trace.standardization(unit[0]):
        return value.off
    norm = trace_norm(trace, unit)
    terms = [value.times(norm.scale)]
    if norm.measures:
        product = _given(norm.mean_product, digits).times(trace.inner(unit, "standardized"))
        terms += [_given(norm.mean_adjoint, digits), product]
    return sum(term.over(norm.spread).off for term in terms)


def activity_slips(trace: Trace, unit: Unit) -> list[tuple[AdditionSlip, float]]:
    probability, own = trace.network.architecture.layer(unit[0]).dropout, trace.inner(unit, "function")
    earlier, slips = _earlier(trace, unit), list[tuple[AdditionSlip, float]]()
    if trace.is_dropped(unit):
        slips += [("mask", own / (1 - probability) + earlier), ("mask", own + earlier)]
    elif probability:
        slips.append(("scaling", own + earlier))
    return [*slips, ("residual", trace.activity(unit) - earlier)] if earlier else slips


def delta_slips(trace: Trace, unit: Unit) -> list[tuple[AdditionSlip, float]]:
    """Each changes the direct term. Those through the mean and the variance are given, and stay."""
    probability, slips = trace.network.architecture.layer(unit[0]).dropout, list[tuple[AdditionSlip, float]]()
    returned, factor, others = float(trace.returned(unit[0])[unit[1]]), trace.slope(unit), 0.0
    if trace.standardization(unit[0]):
        norm = trace_norm(trace, unit)
        factor, others = factor * norm.scale / norm.spread, sum(norm.routes[1:])
        slips += [("routes", norm.routes[0])] if norm.measures else []
    if trace.is_dropped(unit):
        slips += [("mask", factor * returned / kept + others) for kept in (1 - probability, 1)]
    elif probability:
        slips.append(("scaling", factor * returned + others))
    if shares := _handed_back(trace, unit):
        slips.append(("residual", factor * _mask_factor(trace, unit) * (returned - sum(shares)) + others))
    return slips
