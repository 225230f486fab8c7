"""The operands that dropout, a normalization and a residual link add to a question. The graph lacks them."""

from playground.course.practice.questions import Question
from playground.network.links import SCALE, SHIFT, Link, Unit
from playground.topics.backprop.norm_trace import trace_norm, uses_running_statistics
from playground.topics.backprop.trace import Trace

from ....base.text import tr
from ....figures.explanation import Row, equation
from ....figures.notation import Math, Notation, formula, joined


def mask_value(trace: Trace, notation: Notation, unit: Unit) -> Math:
    return equation(notation.mask(*unit), formula("0" if trace.is_dropped(unit) else "1"))


def _of_dropout(trace: Trace, notation: Notation, unit: Unit) -> list[Math]:
    if not (probability := notation.architecture.layer(unit[0]).dropout):
        return []
    return [mask_value(trace, notation, unit), equation(formula("p"), notation.setting(probability))]


def _of_activity(trace: Trace, notation: Notation, unit: Unit) -> list[Math]:
    found = []
    if trace.standardization(unit[0]):
        norm = trace_norm(trace, unit)
        pairs = (
            (notation.net_input(*unit), trace.net_input(unit)),
            (notation.statistic("μ", *unit), norm.mean),
        )
        found += [
            equation(name, notation.dividend(value, norm.spread, is_alone=True)) for name, value in pairs
        ]
        found += [
            equation(notation.statistic("s", *unit), notation.precise(norm.spread, is_alone=True)),
            equation(notation.scale(*unit), notation.number(norm.scale)),
            equation(notation.shift(*unit), notation.number(norm.shift)),
        ]
    found += _of_dropout(trace, notation, unit)
    if (source := notation.architecture.residual_source(unit[0])) is not None:
        earlier = source, unit[1]
        found.append(
            equation(notation.activity(*earlier), notation.number(trace.activity(earlier), "forward"))
        )
    return found


def _standardized(trace: Trace, notation: Notation, unit: Unit) -> Math:
    return equation(notation.standardized(*unit), notation.number(trace.inner(unit, "standardized")))


def _of_delta(trace: Trace, notation: Notation, unit: Unit) -> list[Math]:
    layer, number = unit
    found = [
        equation(
            notation.error_by(notation.activity(end, number)), notation.number(trace.returned(end)[number])
        )
        for end in trace.residual_ends(layer)
    ] + _of_dropout(trace, notation, unit)
    if notation.function_value(*unit) != notation.activity(*unit):
        found.append(equation(notation.function_value(*unit), notation.number(trace.inner(unit, "function"))))
    if not trace.standardization(layer):
        return found
    norm = trace_norm(trace, unit)
    found += [
        equation(notation.argument(*unit), notation.number(trace.inner(unit, "argument"))),
        equation(notation.scale(*unit), notation.number(norm.scale)),
        equation(notation.statistic("s", *unit), notation.precise(norm.spread, is_alone=True)),
    ]
    if norm.measures:
        means = zip(notation.group_means(), (norm.mean_adjoint, norm.mean_product), strict=True)
        found.append(_standardized(trace, notation, unit))
        found += [equation(name, notation.number(value)) for name, value in means]
    return found


def _of_gradient(trace: Trace, notation: Notation, link: Link) -> list[Math]:
    found = []
    for member in notation.architecture.tied_with(link):
        unit = member.layer, member.unit
        if member.source in (SCALE, SHIFT):
            value = notation.number(trace.inner_adjoint(unit, "argument"), "backward")
            found.append(equation(notation.error_by(notation.argument(*unit)), value))
        if member.source == SCALE:
            found.append(_standardized(trace, notation, unit))
    return found


def given_by_additions(trace: Trace, question: Question, notation: Notation) -> list[Row]:
    found = []
    if question.link is not None and question.kind == "gradient":
        found = _of_gradient(trace, notation, question.link)
    elif question.kind in ("activity", "delta"):
        found = (_of_activity if question.kind == "activity" else _of_delta)(trace, notation, question.unit)
    is_running = question.link is None and uses_running_statistics(trace, question.unit[0])
    remark = tr("with the running statistics") if is_running else ""
    return [Row(joined(",\u2003", found), remark=remark)] if found else []
