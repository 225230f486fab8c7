"""The gradients: delta × activity, summed over tied links, plus the penalties, and 0 where nothing learns."""

import numpy as np

from playground.arrays import Array
from playground.files.listing.inner import InnerLines
from playground.files.listing.lines import Value
from playground.files.listing.penalties import penalty_gradients
from playground.files.listing.wiring import Parameter, Wiring
from playground.files.listing.writer import Writer, constant
from playground.messages import mark
from playground.network.layers.listing import Helper
from playground.network.links import MIXTURE
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import stops_of

# Up to this many tied links are named one by one. More are given as numbered groups.
_FEW_TIES = 12
_TIE = Helper(
    mark("gives each tied link the sum over its group"),
    """\
def tie(gradients, groups):
    flat = [np.concatenate(part, axis=None) for part in (groups, gradients)]
    sums = np.bincount(*flat)
    return [np.where(g > 0, sums[g], d) for d, g in zip(gradients, groups)]""",
)


def stops_in(code: Writer, phase: Phase) -> list[Stop]:
    return [stop for stop in stops_of(code.trace.project, "layer") if stop.phase == phase]


def explain_if_empty(code: Writer, wiring: Wiring, stop: Stop) -> None:
    if not any(stop in line.stops for line in code.lines):
        names = [parameter.name for parameter in wiring.used_by(stop.layer)]
        code.remark(stop, mark("the weights of this layer are frozen"), names)


def write_gradients(code: Writer, wiring: Wiring) -> None:
    by_slot = code.trace.network.slot_gradients(code.trace.tape) / code.trace.batch.size
    groups = np.zeros(len(by_slot), int)
    for number, slots in enumerate(wiring.ties, 1):
        groups[slots] = number
    tied = [parameter for parameter in wiring.parameters.values() if groups[parameter.slots].any()]
    for stop in stops_in(code, Phase.GRADIENT):
        learning = [parameter for parameter in wiring.used_by(stop.layer) if parameter.free.any()]
        for parameter in learning:
            _write_share(code, wiring, stop, parameter, by_slot)
        # A gradient is complete once every layer that holds one of its weights has had its turn.
        complete = [each for each in learning if min(each.uses) == stop.layer and each not in tied]
        if tied and stop.layer == min(min(each.uses) for each in tied):
            sums = np.bincount(groups, by_slot).astype(float)
            if np.count_nonzero(groups) <= _FEW_TIES:
                _write_each_tie(code, wiring, stop, tied, sums)
            else:
                _write_all_ties(code, stop, {each.name: groups[each.slots] for each in tied}, sums)
            complete += tied
        for parameter in complete:
            _finish(code, stop, parameter)
        explain_if_empty(code, wiring, stop)


def _summed_over_examples(code: Writer, wiring: Wiring, layer: int, name: str) -> str:
    for term in wiring.terms(layer):
        if term.weights == name:
            return term.rules.gradient
    return wiring.summed_by_unit(layer, InnerLines(code, layer).gradient_terms(name))


def _write_share(code: Writer, wiring: Wiring, stop: Stop, parameter: Parameter, by_slot: Array) -> None:
    """One layer's share of the mean error's gradient. Weights that all layers use collect several."""
    name, note = f"d{parameter.name}", mark("gradient")
    numbers = by_slot[parameter.uses[stop.layer]].sum(axis=0)
    if stop.layer == MIXTURE:
        expression, note = f"np.zeros({numbers.shape})", mark("only the penalty depends on it")
    else:
        expression = _summed_over_examples(code, wiring, stop.layer, parameter.name) + code.over_batch
    if name in code.values:
        numbers, expression = code.values[name].numbers + numbers, f"{name} + {expression}"
        note = mark("plus this layer’s share")
    code.assign(stop, Value(name, np.asarray(numbers), note, "backward", slots=parameter.slots), expression)


def _write_each_tie(code: Writer, wiring: Wiring, stop: Stop, tied: list[Parameter], sums: Array) -> None:
    note = mark("tied links add up")
    for number, slots in enumerate(wiring.ties, 1):
        entries, results = [], []
        for parameter in tied:
            name, is_member = f"d{parameter.name}", np.isin(parameter.slots, slots)
            if is_member.any():
                entries += [f"{name}{index}" for index in np.argwhere(is_member).tolist()]
                results.append(
                    code.changed(name, np.where(is_member, sums[number], code.values[name].numbers), note)
                )
        code.write([stop], " = ".join([*entries, " + ".join(entries)]), results, note)


def _write_all_ties(code: Writer, stop: Stop, groups: dict[str, Array], sums: Array) -> None:
    note, results, given = mark("tied links add up"), [], []
    for name, own in groups.items():
        given.append(
            code.give(constant(f"group_{name}", own, mark("tied links have the same number above 0")))
        )
        numbers = np.where(own > 0, sums[own.astype(int)], code.values[f"d{name}"].numbers)
        results.append(code.changed(f"d{name}", numbers, note))
    code.helpers.append(_TIE)
    names = ", ".join(result.name for result in results)
    code.write([stop], f"[{names}] = tie([{names}], [{', '.join(given)}])", results, note)


def _finish(code: Writer, stop: Stop, parameter: Parameter) -> None:
    name, terms = f"d{parameter.name}", penalty_gradients(code, parameter)
    expression, note = " + ".join([name, *terms]), mark("with the penalty")
    if not parameter.free.all():
        free = constant(
            f"free_{parameter.name}", 1 * parameter.free, mark("0 where a link is absent or frozen")
        )
        expression = f"({expression})" if terms else expression
        expression, note = (
            f"{expression} * {code.give(free)}",
            note if terms else mark("only free links learn"),
        )
    if expression != name:
        code.assign(stop, code.changed(name, parameter.pick(code.trace.gradient), note), expression)
    code.print(name)
