"""Marks one typed answer, and recognizes the common mistakes, which are called slips.

Each slip changes one thing in the correct working. An answer that matches the result probably has that slip.
"""

import math

import numpy as np

from playground.course.practice import additions
from playground.course.practice.questions import Question, bias_of, function_of, has_plain_delta
from playground.course.practice.record import Shape, Slip, Verdict
from playground.course.practice.tolerance import tolerance
from playground.network.activations import ACTIVATIONS
from playground.network.links import BIAS, Link, Unit
from playground.topics.backprop.trace import Trace

# Each slip with the number that it gives in place of the answer.
Slips = list[tuple[Slip, float]]
_NEAR = 3
# A slip that leaves out a small factor magnifies the rounding of the others.
_MOST_MAGNIFICATION = 4.0


def _is_rounded(typed: float, value: float) -> bool:
    """Whether `typed` is `value` rounded to two or more significant digits."""
    return any(typed == float(f"{value:.{digits}g}") for digits in range(2, 12))


def verdict_on(trace: Trace, question: Question, typed: float, digits: int) -> Verdict:
    answer, allowed = question.answer, tolerance(trace, question, digits)
    miss = abs(typed - answer)
    if miss <= allowed * (1 + 1e-9):
        return "right"
    if _is_rounded(typed, answer):
        return "short"
    matches: list[tuple[float, Slip]] = []
    for slip, value in slips_of(trace, question):
        magnification = min(max(abs(value) / (abs(answer) or allowed), 1.0), _MOST_MAGNIFICATION)
        gap = abs(typed - value)
        fits = gap <= max(allowed * magnification, 0.01 * abs(value - answer)) or _is_rounded(typed, value)
        if fits and gap < miss / 2:
            matches.append((round(gap / allowed, 3), slip))
    if matches:
        return min(matches, key=lambda match: match[0])[1]
    return "near" if miss <= _NEAR * allowed else "wrong"


def verdict_on_shape(question: Question, typed: Shape) -> Verdict:
    return "right" if typed == question.shape else "swapped" if typed[::-1] == question.shape else "shape"


def _of_net_input(trace: Trace, unit: Unit) -> Slips:
    net_input = trace.net_input(unit)
    return [("bias", net_input - bias_of(trace, unit)), ("sign", -net_input), ("early", trace.activity(unit))]


def _of_activity(trace: Trace, unit: Unit) -> Slips:
    net_input, name = trace.net_input(unit), function_of(trace, unit[0])
    slips: Slips = [("function", net_input), ("sign", -trace.activity(unit))]
    if trace.has_additions(unit[0]):
        return [*additions.activity_slips(trace, unit), *slips]
    if name in ACTIVATIONS:
        net_inputs = np.array([net_input - bias_of(trace, unit), -net_input])
        unbiased, mirrored = ACTIVATIONS[name].value(net_inputs, trace.activation_parameter(unit))
        slips.append(("bias", float(unbiased)))
        if name == "logistic":  # exp(a) in place of exp(−a)
            slips.append(("sign", float(mirrored)))
    return slips


def _by_the_other_convention(trace: Trace, value: float) -> tuple[Slip, float]:
    """A squared error or its delta, for a student who drops the ½, or who writes one where there is none."""
    return (
        ("extra_half", value / 2) if trace.project.objective.head.error_factor == 2 else ("half", 2 * value)
    )


def _of_error(trace: Trace, error: float) -> Slips:
    if trace.project.objective.head.loss == "squared":
        return [_by_the_other_convention(trace, error), ("sign", -error)]
    return [("sign", -error), ("log", error / math.log(10))]


def _through_new_weights(trace: Trace, unit: Unit) -> float:
    """The hidden delta that results from backpropagating through weights that were already updated."""
    returned = sum(
        np.nansum(trace.matrix(later, unit[0], after=True)[:, :, unit[1]] * trace.deltas(later))
        for later in trace.fed_layers(unit[0])
    )
    return trace.slope(unit) * float(returned)


def _of_slope(trace: Trace, unit: Unit) -> Slips:
    """Two slopes are written with the activity, and a student may put in the net input instead."""
    net_input, name = trace.net_input(unit), function_of(trace, unit[0])
    if name == "tanh":
        return [("tanh_at_net", 1 - net_input**2)]
    return [("logistic_at_net", net_input * (1 - net_input))] if name == "logistic" else []


def _without_transpose(trace: Trace, unit: Unit) -> Slips:
    """The hidden delta from W in place of Wᵀ. Only a square matrix allows that product."""
    layer, number = unit
    if trace.fed_layers(layer) != [layer + 1]:
        return []
    weights, deltas = trace.matrix(layer + 1, layer)[0], trace.deltas(layer + 1)[0]
    if weights.shape[0] != weights.shape[1]:
        return []
    return [("transpose", trace.slope(unit) * float(np.nansum(weights[number] * deltas)))]


def _of_transposed(trace: Trace, link: Link) -> Slips:
    """The entry that W itself has in this place."""
    weights = np.nan_to_num(trace.matrix(link.layer, link.source)[0])
    has_place = link.source_unit < weights.shape[0] and link.unit < weights.shape[1]
    return [("transpose", float(weights[link.source_unit, link.unit]))] if has_place else []


def _of_outer_product(trace: Trace, link: Link) -> Slips:
    """The entry of activities × deltasᵀ, where the gradient is deltas × activitiesᵀ."""
    if link.source == BIAS or link.unit == link.source_unit:
        return []
    deltas, activities = trace.deltas(link.layer)[0], trace.activities(link.source)
    has_place = link.source_unit < len(deltas) and link.unit < len(activities)
    return [("outer", float(deltas[link.source_unit] * activities[link.unit]))] if has_place else []


def _of_delta(trace: Trace, unit: Unit) -> Slips:
    delta, head, (layer, number) = trace.delta(unit), trace.project.objective.head, unit
    slips: Slips = [("sign", -delta)]
    if not has_plain_delta(trace, layer):
        return [*additions.delta_slips(trace, unit), *slips]
    if layer < trace.network.architecture.depth:
        returned = float(trace.returned(layer)[number])
        slips.append(("slope", returned))
        slips.append(("updated", _through_new_weights(trace, unit)))
        if trace.network.architecture.layer(layer + 1).has_weights:
            slips += _without_transpose(trace, unit)
        slips += [(slip, slope * returned) for slip, slope in _of_slope(trace, unit)]
    elif head.loss == "cross_entropy":
        slips.append(("extra_slope", delta * trace.slope(unit)))
    elif head.function == "logistic":
        weight = head.error_factor * (trace.target_weights[number] if trace.target_weights else 1.0)
        returned = weight * float(trace.outputs[number] - trace.targets[number])
        slips.append(("slope", returned))
        slips += [(slip, slope * returned) for slip, slope in _of_slope(trace, unit)]
    return [*slips, _by_the_other_convention(trace, delta)] if head.loss == "squared" else slips


def _of_gradient(trace: Trace, link: Link) -> Slips:
    """A slip in the delta carries over, for a student who goes on from their own numbers."""
    total = trace.gradient_sum(link)
    assert total is not None
    slips: Slips = [("sign", -total.total)]
    is_simple = len(total.left) == 1 and trace.network.architecture.layer(link.layer).pieces == 1
    if is_simple and link.source >= BIAS and not trace.penalty_gradients(link):
        slips.append(("activity", float(total.left[0])))
        slips += _of_outer_product(trace, link)
        for slip, delta in _of_delta(trace, (link.layer, link.unit)):
            slips.append((slip, delta * float(total.right[0])))
    return slips


def _of_update(trace: Trace, link: Link) -> Slips:
    update, rate = trace.update(link), trace.settings.rate
    assert update is not None
    carried: Slips = [(slip, update.old - rate * gradient) for slip, gradient in _of_gradient(trace, link)]
    # At a rate of ½, the slips "rate" and "half" give the same number. "rate" is likelier, so it is first.
    return [("rate", update.old - update.gradient), *carried]


def _error_through_new_weights(trace: Trace) -> Slips:
    """The error after an update that backpropagated through new weights, as in Matt Mazur's post."""
    architecture, layout = trace.network.architecture, trace.network.layout
    if architecture.depth != 2 or architecture.layer(1).pieces > 1 or not trace.rule.is_plain:
        return []
    if trace.has_additions(1):
        return []
    units = [(1, number) for number in range(architecture.sizes[1])]
    excess = np.array([_through_new_weights(trace, unit) - trace.delta(unit) for unit in units])
    slots = np.zeros(len(trace.slots()))
    for block in layout.blocks:
        if block.layer == 1 and block.source in (0, BIAS):
            slots[block.slots] = np.outer(excess, trace.activities(0) if block.source == 0 else 1.0).ravel()
    gradient = np.bincount(layout.weight_of_slot[layout.free], slots[layout.free], layout.size)
    weights = trace.new_weights - trace.settings.rate * gradient
    return [("updated", float(trace.project.objective.error(weights, trace.batch)))]


def slips_of(trace: Trace, question: Question) -> Slips:
    """The slips for a question, likeliest first. One may equal the answer, as "bias" does for a bias of 0."""
    if question.kind == "slope":
        return _of_slope(trace, question.unit)
    if question.link is not None and question.kind == "transposed":
        return _of_transposed(trace, question.link)
    if question.link is not None:
        return (_of_gradient if question.kind == "gradient" else _of_update)(trace, question.link)
    if question.kind in ("error", "error_after"):
        slips = _of_error(trace, question.answer)
        return slips + _error_through_new_weights(trace) if question.kind == "error_after" else slips
    of_unit = {"net_input": _of_net_input, "activity": _of_activity, "delta": _of_delta}[question.kind]
    return of_unit(trace, question.unit)
