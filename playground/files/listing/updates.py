"""The optimizer's step, written from its `UpdateRule`, with the memory that it has now."""

from collections.abc import Iterable

import numpy as np

from playground.files.listing.gradients import explain_if_empty, stops_in
from playground.files.listing.lines import Value
from playground.files.listing.wiring import Parameter, Wiring
from playground.files.listing.writer import Writer, constant
from playground.messages import mark
from playground.network.layers.listing import Helper
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.update_rule import Clipping, Term
from playground.training.optimizers.table import ADAM_EPSILON
from playground.training.updates import CLIP_EPSILON

# The letter and the note of each array that an optimizer may remember.
_REMEMBERED = {
    "velocity": ("v", mark("velocity")),
    "mean": ("m", mark("running mean")),
    "square": ("v", mark("running mean square")),
}
_LENGTH = Helper(
    mark("the length of all these numbers as one vector"),
    """\
def length_of(*arrays):
    return np.linalg.norm(np.concatenate(arrays, axis=None))""",
)


def write_updates(code: Writer, wiring: Wiring) -> None:
    done: list[Parameter] = []
    for stop in stops_in(code, Phase.UPDATE):
        for parameter in wiring.used_by(stop.layer):
            if parameter.free.any() and parameter not in done:
                if not done:
                    _write_settings(code, stop)
                    if clipping := code.trace.rule.clipping:
                        _write_clipping(code, wiring, stop, clipping)
                _write_update(code, parameter)
                done.append(parameter)
        explain_if_empty(code, wiring, stop)


def _tiny(number: float) -> str:
    return str(number).replace("e-0", "e-")


def _write_settings(code: Writer, stop: Stop) -> None:
    trace, settings, rule = code.trace, code.trace.settings, code.trace.rule
    rate = constant(code.rate, float(settings.rate), mark("learning rate"))
    if settings.optimizer != trace.project.experiment.training.optimizer:
        code.give(rate, rate.note, mark("gradient descent stands in for the optimizer"))
    elif settings.is_float32:
        code.give(rate, rate.note, mark("this is float64; training uses float32"))
    else:
        code.give(rate)
    if settings.uses_momentum:
        code.give(
            constant("momentum", float(settings.momentum), mark("the share of the velocity that is kept"))
        )
    if rule.schedule is not None:
        code.give(constant("schedule", rule.schedule, mark("the schedule’s factor in this epoch")))
    if decays := [each.correction for each in rule.memory if each.correction]:
        count, note = trace.new_memory.updates, mark("undo the averages’ start at 0")
        code.give(constant("k", trace.memory.updates, mark("updates so far")))
        code.assign(stop, constant("k", count, mark("updates so far")), "k + 1")
        corrections = [constant(f"c{n}", 1 - decay**count, note) for n, decay in enumerate(decays, 1)]
        code.write([stop], "c1, c2 = " + ", ".join(f"1 - {decay}**k" for decay in decays), corrections, note)


def _write_clipping(code: Writer, wiring: Wiring, stop: Stop, clipping: Clipping) -> None:
    gradients = []
    for parameter in wiring.parameters.values():
        if parameter.free.any():
            gradient = f"d{parameter.name}"
            # Tied links all hold their weight's gradient, which must count only once.
            repeats = np.isin(parameter.slots, [slot for slots in wiring.ties for slot in slots[1:]])
            if repeats.any():
                note = mark("0 where a tied link repeats a weight")
                gradient += " * " + code.give(constant(f"once_{parameter.name}", 1 * ~repeats, note))
            gradients.append(gradient)
    code.helpers.append(_LENGTH)
    code.give(constant("limit", float(clipping.limit), mark("the longest gradient that is not clipped")))
    length = constant("length", clipping.length, mark("the whole gradient’s length"))
    code.assign(stop, length, f"length_of({', '.join(gradients)})")
    factor = constant("clip", clipping.factor, mark("shortens the gradient to the limit"))
    code.assign(stop, factor, f"np.minimum(1, limit / (length + {_tiny(CLIP_EPSILON)}))")


def _decay(code: Writer, parameter: Parameter) -> str | None:
    """The name of AdamW's λ for these weights: one number if they all share it. None if they have none."""
    decay, note = code.trace.updater.decay, mark("weight decay, apart from the gradient")
    if decay is None or not (own := parameter.pick(decay)).any():
        return None
    if (own == decay.max()).all():
        return code.give(constant("decay", decay.max(), note))
    return code.give(Value(f"decay_{parameter.name}", own, note, slots=parameter.slots))


def _summed(code: Writer, parameter: Parameter, terms: Iterable[Term], is_step: bool = False) -> str:
    """Each term with its sign before it."""
    rule, w, written = code.trace.rule, parameter.name, ""
    factors = {"rate": code.rate, "momentum": "momentum", "schedule": "schedule"}
    values = {"gradient": f"clip * d{w}" if rule.clipping else f"d{w}"}
    for number, own in enumerate(rule.memory, 1):
        name = f"{_REMEMBERED[own.name][0]}_{w}"
        values[own.name] = f"{name} / c{number}" if is_step and own.correction else name
    for term in terms:
        if term.of == "decayed":
            if (decay := _decay(code, parameter)) is None:
                continue
            values["decayed"] = f"{decay} * {w}"
        value = values[term.of]
        if "/" in value or (term.is_squared and "*" in value):
            value = f"({value})"
        product = " * ".join([*(factors.get(each.name, f"{each.value:g}") for each in term.factors), value])
        written += f" {term.sign.replace('−', '-')} {product}" + "**2" * term.is_squared
        if term.is_over_root:
            written += f" / (np.sqrt({values['square']}) + {_tiny(ADAM_EPSILON)})"
    return written


def _write_update(code: Writer, parameter: Parameter) -> None:
    trace, w = code.trace, parameter.name
    stops = [Stop(Phase.UPDATE, layer) for layer in sorted(parameter.uses, reverse=True)]
    for own, old, new in zip(trace.rule.memory, trace.memory.arrays, trace.new_memory.arrays, strict=True):
        letter, note = _REMEMBERED[own.name]
        before = Value(f"{letter}_{w}", parameter.pick(old), note, slots=parameter.slots)
        name = code.give(before, mark("the optimizer’s memory"))
        after = code.changed(name, parameter.pick(new), note)
        total = _summed(code, parameter, own.terms).removeprefix(" + ")
        code.write(stops, f"{name} = {total}", [after], note)
    note = mark("new values")
    after = code.changed(w, parameter.holding(trace.slots(after=True)).numbers, note)
    code.write(stops, f"{w} = {w}{_summed(code, parameter, trace.rule.step, is_step=True)}", [after], note)
    code.print(w)
