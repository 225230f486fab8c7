"""How far an answer can be off if it is worked out correctly from rounded numbers.

Each operand may be rounded to the decimals on screen, and so may each product, slope and the result.
"""

import math

import numpy as np

from playground.arrays import Array
from playground.course.practice import additions
from playground.course.practice.questions import Question, bias_of, function_of, has_plain_delta
from playground.course.practice.rounding import rounding
from playground.network.activations import ACTIVATIONS
from playground.network.links import Link, Unit
from playground.topics.backprop.trace import Sum, Trace

_STRAIGHT = tuple(name for name, entry in ACTIVATIONS.items() if entry.has_round_slopes)
# A target's weight is shown with six significant digits, or more.
_SETTING_ROUNDING = 5e-6


def _of_sum(total: Sum, digits: int) -> float:
    left, right = rounding(total.left, digits), rounding(total.right, digits)
    from_factors = np.abs(total.left) * right + np.abs(total.right) * left + left * right
    # A single product is the result itself, whose rounding `tolerance` adds.
    return float(from_factors.sum() + (len(left) > 1) * rounding(total.products, digits).sum())


def _of_net_input(trace: Trace, unit: Unit, digits: int) -> float:
    return _of_sum(trace.forward_sum(unit), digits) + float(rounding(bias_of(trace, unit), digits))


def _of_activity(trace: Trace, unit: Unit, digits: int) -> float:
    if function_of(trace, unit[0]) == "softmax":
        return 10.0**-digits
    if trace.has_additions(unit[0]):
        return additions.activity_bound(trace, unit, digits)
    return max(abs(trace.slope(unit)), 1.0) * float(rounding(trace.net_input(unit), digits))


def _weighted(trace: Trace, offs: Array, values: Array, digits: int) -> Array:
    """Turn the bounds `offs` on the outputs' `values` into bounds on their products with target weights."""
    if not trace.target_weights:
        return offs
    weights: Array = np.array(trace.target_weights)
    return weights * (offs + _SETTING_ROUNDING * np.abs(values)) + rounding(weights * values, digits)


def _of_error(trace: Trace, outputs: Array, digits: int) -> float:
    head, targets, off = trace.project.objective.head, trace.targets, rounding(outputs, digits)
    if head.loss == "squared":
        off, gaps = off + rounding(targets, digits), np.abs(outputs - targets)
        offs = gaps * off + off * off + 0.5 * rounding(gaps * gaps, digits)
        return head.error_factor * float(_weighted(trace, offs, 0.5 * gaps * gaps, digits).sum())
    shares, chances = targets, outputs
    if head.function == "logistic":
        shares, chances = np.append(targets, 1 - targets), np.append(outputs, 1 - outputs)
        off = np.tile(off, 2)
    # A logarithm magnifies rounding without limit. Near 0 the formula card has the digits that it needs.
    relative = np.minimum(off / np.maximum(chances, 1e-300), 0.5)
    return float((np.abs(shares) * (0.5 * 10.0**-digits - np.log1p(-relative))).sum())


def _of_slope(trace: Trace, unit: Unit, digits: int) -> float:
    if function_of(trace, unit[0]) in _STRAIGHT:
        return 0.0
    # No slope changes faster than tanh's 1 − z², unless its parameter steepens it.
    return 0.5 * 10.0**-digits * (1 + 2 * max(abs(trace.activation_parameter(unit)), 1.0))


def _of_delta(trace: Trace, unit: Unit, digits: int) -> float:
    half, head, (layer, number) = 0.5 * 10.0**-digits, trace.project.objective.head, unit
    if layer == trace.network.architecture.depth:
        gaps = trace.outputs - trace.targets
        offs = rounding(trace.outputs, digits) + rounding(trace.targets, digits)
        if (head.function, head.loss) == ("logistic", "squared"):
            offs = 0.25 * offs + 2 * half * np.abs(gaps)
            # Without the ½, the product may be rounded before it is doubled.
            offs += (head.error_factor - 1) * half
        return head.error_factor * float(_weighted(trace, offs, gaps, digits)[number])
    total, slope_off = trace.backward_sum(unit), _of_slope(trace, unit, digits)
    sum_off = _of_sum(total, digits) + float(rounding(total.total, digits))
    if not has_plain_delta(trace, layer):
        return additions.delta_bound(trace, unit, digits, sum_off, slope_off)
    return (abs(trace.slope(unit)) + slope_off) * sum_off + abs(total.total) * slope_off


def _of_weight(trace: Trace, question: Question, link: Link, digits: int) -> float:
    total, update, rate = trace.gradient_sum(link), trace.update(link), trace.settings.rate
    assert total is not None
    assert update is not None
    if question.kind == "gradient":
        return _of_sum(total, digits)
    old, gradient, step = rounding(np.array([update.old, update.gradient, rate * update.gradient]), digits)
    return float(old + rate * gradient + step)


def tolerance(trace: Trace, question: Question, digits: int) -> float:
    """The allowed miss. It is rounded up to one significant digit, so that it can be stated exactly."""
    if question.kind == "transposed":  # It is only copied.
        bound = 0.0
    elif question.kind == "slope":
        bound = _of_slope(trace, question.unit, digits)
    elif question.link is not None:
        bound = _of_weight(trace, question, question.link, digits)
    elif question.kind in ("error", "error_after"):
        bound = _of_error(trace, trace.outputs if question.kind == "error" else trace.outputs_after, digits)
    else:
        of_unit = {"net_input": _of_net_input, "activity": _of_activity, "delta": _of_delta}[question.kind]
        bound = of_unit(trace, question.unit, digits)
    size, half = abs(question.answer), 0.5 * 10.0**-digits
    # A tiny answer gets a relative bound, or 0 and the wrong sign would pass. Below 1e-14 it counts as 0.
    bound += 0.05 * size if 1e-14 < size < 1.9 * half else half
    bound = max(bound, 1e-12 * size)
    power = math.floor(math.log10(bound))
    return float(f"{math.ceil(bound / 10.0**power - 1e-9)}e{power}")
