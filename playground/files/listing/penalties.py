"""The penalties: their terms of the objective, and of each gradient (PRML 5.5).

Those that sum over single weights are written out. The others take far more than a few lines, so their values
and gradients are given as data.
"""

import numpy as np

from playground.files.listing.lines import Value
from playground.files.listing.wiring import Parameter, Wiring
from playground.files.listing.writer import Writer, constant
from playground.messages import mark
from playground.topics.backprop.stops import Phase
from playground.training.penalties.base import Penalty
from playground.training.penalties.regularization import L1, L2

# The factor before the sum, the cost of the weights {w}, and its slope.
_SUMS = {L2: ("0.5 * ", "{w}**2", "{w}"), L1: ("", "np.abs({w})", "np.sign({w})")}
_AS_DATA = mark("given as data, true for this step only")


def _rule(penalty: Penalty) -> tuple[str, str, str] | None:
    return next((rule for kind, rule in _SUMS.items() if isinstance(penalty, kind)), None)


def _named(code: Writer, stem: str, penalty: Penalty) -> str:
    return stem if len(code.trace.minimized.penalties) == 1 else f"{stem}_{penalty.name}"


def _strength(code: Writer, penalty: Penalty, parameter: Parameter) -> str:
    """The name of the penalty's λ for this array, which is one number if that will do. Empty if it is 0."""
    name, strengths = _named(code, "lam", penalty), parameter.pick(penalty.strengths)
    if not strengths.any():
        return ""
    if np.ptp(strengths[parameter.free]):
        value = constant(f"{name}_{parameter.name}", strengths, mark("strength λ"))
    elif np.ptp(penalty.strengths[penalty.strengths > 0]):
        value = constant(f"{name}_{parameter.name}", strengths.max(), mark("strength λ"))
    else:
        value = constant(name, strengths.max(), mark("strength λ"))
    return code.give(value, penalty.label, value.note)


def _counted(code: Writer, parameter: Parameter) -> str:
    """A factor that leaves out frozen weights and the copies of tied ones, if the array has any."""
    layout, slots = parameter.layout, parameter.slots
    counts = parameter.free & (parameter.pick(layout.first_slots.astype(float)) == slots)
    if np.array_equal(counts, layout.present[slots]):
        return ""
    note = mark("0 where a weight is frozen, or counted elsewhere")
    return code.give(constant(f"counted_{parameter.name}", 1 * counts, note)) + " * "


def _written_out(code: Writer, wiring: Wiring, penalty: Penalty, factor: str, cost: str) -> str:
    sums: dict[str, list[str]] = {}
    for parameter in wiring.parameters.values():
        if strength := _strength(code, penalty, parameter):
            costs = _counted(code, parameter) + cost.format(w=parameter.name)
            outside, inside = (
                ("", f"{strength} * ") if code.values[strength].numbers.ndim else (f"{strength} * ", "")
            )
            sums.setdefault(outside, []).append(f"np.sum({inside}{costs})")
    return " + ".join(
        factor + strength + (f"({' + '.join(each)})" if len(each) > 1 else each[0])
        for strength, each in sums.items()
    )


def write_penalties(code: Writer, wiring: Wiring) -> None:
    trace, names = code.trace, []
    stop = code.going_forward(Phase.ERROR, code.architecture.depth)
    for penalty, term in zip(trace.minimized.penalties, trace.penalty_values(code.is_after), strict=True):
        value = constant(code.renewed(_named(code, "penalty", penalty)), term.value, penalty.label)
        if rule := _rule(penalty):
            names.append(code.assign(stop, value, _written_out(code, wiring, penalty, *rule[:2])))
        else:
            names.append(code.give(value, penalty.label, _AS_DATA))
    if names:
        total = trace.objective_after if code.is_after else trace.objective
        value = constant(code.renewed("objective"), total, mark("what training minimizes"))
        code.print(code.assign(stop, value, " + ".join([code.error, *names])))


def penalty_gradients(code: Writer, parameter: Parameter) -> list[str]:
    """The terms that the penalties add to this array's gradient."""
    terms = []
    for number, penalty in enumerate(code.trace.minimized.penalties):
        if rule := _rule(penalty):
            if strength := _strength(code, penalty, parameter):
                terms.append(f"{strength} * {rule[2].format(w=parameter.name)}")
        elif (numbers := parameter.pick(code.trace.gradients_of_penalties[number])).any():
            name = f"d{parameter.name}_{penalty.name}"
            value = Value(name, numbers, penalty.label, "backward", slots=parameter.slots)
            terms.append(code.give(value, penalty.label, _AS_DATA))
    return terms
