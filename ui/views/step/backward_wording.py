"""The words and formulas of the way back: deltas and gradients."""

import math

from playground.analysis.trace import PenaltyTerm
from playground.network.activations import MAXOUT
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Link, Unit

from ...text import tr
from .explanation import (
    ACTIVATION_FORMULAS,
    GELU_ARGUMENT,
    Explanation,
    Row,
    Writer,
    added,
    bracket_remark,
    derivative,
    equation,
)
from .forward_wording import in_symbols, unit_numbers
from .notation import Math, formula, juxtaposed

# A weight that more links share is written with its first and last alone.
_MOST_NAMED_LINKS = 4
_PENALTY_SLOPES = {"l2": "{strength}×{w}", "l1": "{strength}×sign({bare})"}
_PENALTY_SYMBOLS = {"l2": r"\lambda {w}", "l1": r"\lambda_1\,\operatorname{{sign}}({w})"}


def explain_deltas(writer: Writer) -> Explanation:
    is_output = writer.stop.layer == writer.architecture.depth
    sentence, symbols, rows = _output_deltas(writer) if is_output else _hidden_deltas(writer)
    title = tr("Deltas of {subject}") if writer.stop.unit is None else tr("Delta of {subject}")
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)


def _output_deltas(writer: Writer) -> tuple[str, list[str], list[Row]]:
    notation, trace, head, depth = writer.notation, writer.trace, writer.head, writer.stop.layer
    if head.loss == "cross_entropy" or head.function == "linear":
        template = "{y} − {t}"
        sentence = tr("This error matches the output function, so the delta is just output minus target.")
    elif head.function == "logistic":
        template = "({y} − {t}) × {y} × (1 − {y})"
        sentence = tr(
            "With squared error the logistic’s slope stays in the delta, and shrinks it near 0 and 1."
        )
    else:
        template = "{y} × [({y} − {t}) − ({sum})]"
        sentence = tr("Every softmax output depends on this net input, so every output’s error has a share.")

    def numbers(output: int) -> dict[str, Math]:
        return {
            "y": notation.number(trace.outputs[output], "forward"),
            "t": notation.factor(trace.targets[output]),
        }

    shares = formula("")
    if "{sum}" in template:
        values = ((trace.outputs - trace.targets) * trace.outputs).tolist()
        shares = added(writer.folded(values, lambda output: formula("({y} − {t})×{y}", **numbers(output))))
    rows = [
        Row(
            equation(
                notation.delta(*unit),
                formula(template, **numbers(unit[1]), sum=shares),
                notation.number(trace.delta(unit), "backward"),
            ),
            writer.walk.checks[unit, 0],
        )
        for unit in writer.walk.units
    ]
    any_share = formula("({y} − {t}) {y}", y=notation.activity(depth, "k"), t=notation.target("k"))
    any_shares = Math("", rf"\sum_k {any_share.latex}")
    letters = {"y": notation.activity(depth, writer.index), "t": notation.target(writer.index)}
    general = formula(juxtaposed(template).replace("({sum})", "{sum}"), **letters, sum=any_shares)
    definition = derivative(notation.error, notation.net_input(depth, writer.index))
    return sentence, [f"{notation.delta(depth, writer.index).latex} = {definition} = {general.latex}"], rows


def _hidden_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    returned = added(writer.products(trace.backward_sum(unit), "", "backward"))
    rows = []
    template = ACTIVATION_FORMULAS.get(layer.activation, ("", ""))[1]
    if template and writer.stop.unit is not None:
        name = formula("{h}′({a})", h=notation.function, a=notation.net_input(*unit))
        parts = unit_numbers(writer, unit)
        if "{u}" in template:
            a = trace.net_input(unit)
            parts["u"] = notation.number(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3))
            rows.append(Row(equation(formula("u"), formula(GELU_ARGUMENT, **parts), parts["u"])))
        slope = equation(name, formula(template, **parts), notation.number(trace.slope(unit)))
        rows.append(Row(slope, remark=bracket_remark(template)))
    for piece in range(layer.pieces):
        product = formula("{slope} × [{sum}]", slope=notation.factor(trace.slope(unit, piece)), sum=returned)
        result = notation.number(trace.delta(unit, piece), "backward")
        rows.append(
            Row(equation(notation.delta(*unit, piece), product, result), writer.walk.checks[unit, piece])
        )
    return rows


def _hidden_deltas(writer: Writer) -> tuple[str, list[str], list[Row]]:
    notation, number, index = writer.notation, writer.stop.layer, writer.index
    activation = writer.architecture.layer(number).activation
    fed = [
        later
        for later in range(number + 1, writer.architecture.depth + 1)
        if number in writer.architecture.sources(later)
    ]
    sums = [
        (r"\sum_{k,q} " if writer.architecture.layer(later).pieces > 1 else r"\sum_k ")
        + notation.weight_between(later, "k", number, index, "q").latex
        + rf"\,{notation.delta(later, 'k', 'q').latex}"
        for later in fed
    ]
    # Not \left and \right: around a sum the typesetter makes those thousands of pixels tall.
    returned = sums[0] if len(sums) == 1 else rf"\Big({' + '.join(sums)}\Big)"
    net_input = notation.net_input(number, index, "p").latex
    slope = f"{notation.function.latex}'({net_input})"
    sentence = tr(
        "The deltas of the units it feeds come back along the weights, and its own slope scales their sum."
    )
    if activation == MAXOUT:
        slope = f"[{net_input} = {notation.activity(number, index).latex}]"
        sentence = tr(
            "The deltas of the units it feeds come back along the weights, to the largest piece alone."
        )
    elif activation == "step":
        sentence = tr(
            "A step is flat on both sides: its slope is 0, no error gets through, and its weights stay."
        )
    symbols = [rf"{notation.delta(number, index, 'p').latex} = {slope}\,{returned}"]
    if template := ACTIVATION_FORMULAS.get(activation, ("", ""))[1]:
        symbols.append(f"{slope} = {in_symbols(template, writer)}")
    if "{u}" in template:
        symbols.append(f"u = {in_symbols(GELU_ARGUMENT, writer)}")
    return sentence, symbols, [row for unit in writer.walk.units for row in _hidden_rows(writer, unit)]


def general_weight(writer: Writer) -> Math:
    stop = writer.stop
    if stop.link is not None:
        return writer.notation.weight(stop.link)
    return writer.notation.weight_between(stop.layer, writer.index, stop.layer - 1, "i", "p")


def _gradient_row(writer: Writer, link: Link) -> Row:
    notation, trace = writer.notation, writer.trace
    total, weight = trace.gradient_sum(link), trace.weight(link)
    if total is None:
        return frozen_row(writer, link)

    def penalty_slope(penalty: PenaltyTerm) -> Math:
        parts = {
            "strength": notation.setting(penalty.strength),
            "w": notation.factor(weight),
            "bare": notation.number(weight),
        }
        return formula(_PENALTY_SLOPES[penalty.name], **parts)

    penalties = trace.penalty_gradients(link)
    sides = [
        added(
            writer.products(total, "backward", "forward") + [penalty_slope(penalty) for penalty in penalties]
        )
    ]
    if penalties:
        sides.append(
            added([notation.factor(value) for value in (total.rest(0), *(p.value for p in penalties))])
        )
    name = formula("∂{error}/∂{w}", error=notation.objective, w=notation.weight(link))
    remark = tr("shared by {count} links", count=len(total.terms)) if len(total.terms) > 1 else ""
    return Row(
        equation(name, *sides, notation.number(total.total, "backward")), writer.walk.checks[link], remark
    )


def frozen_row(writer: Writer, link: Link) -> Row:
    value = writer.notation.number(writer.trace.weight(link))
    return Row(equation(writer.notation.weight(link), value), remark=tr("frozen, so it stays as it is"))


def _gradient_symbols(writer: Writer, link: Link | None) -> str:
    """The gradient of the error alone: of this link's weight, or of any at this stop."""
    notation, layer = writer.notation, writer.stop.layer
    if link is None:
        return rf"{notation.delta(layer, writer.index, 'p').latex}\,{notation.activity(layer - 1, 'i').latex}"

    def share(member: Link) -> str:
        if member.source == ACTIVATION_PARAMETER:
            activity = notation.activity(member.layer, member.unit)
            return rf"{derivative(notation.error, activity)}\,{derivative(activity, notation.weight(member))}"
        delta = notation.delta(member.layer, member.unit, member.piece).latex
        if member.source == BIAS:
            return delta
        return rf"{delta}\,{notation.activity(member.source, member.source_unit).latex}"

    members = writer.architecture.tied_with(link)
    if len(members) > _MOST_NAMED_LINKS:
        return rf"{share(members[0])} + \cdots + {share(members[-1])}"
    return " + ".join(map(share, members))


def explain_gradients(writer: Writer) -> Explanation:
    notation, stop, links = writer.notation, writer.stop, writer.walk.links
    link, weight = stop.link, general_weight(writer)
    sentence = tr(
        "The delta at a link’s end times the activity at its start. A bias is a link from a constant 1."
    )
    if link is not None and link.source == ACTIVATION_PARAMETER:
        sentence = tr(
            "What comes back to the unit’s activity, times how the activity changes with this parameter."
        )
    if any(len(writer.architecture.tied_with(each)) > 1 for each in links):
        sentence = tr(
            "Delta at the end times activity at the start; a shared weight adds this up over its links."
        )
    used = dict.fromkeys(penalty.name for each in links for penalty in writer.trace.penalty_gradients(each))
    terms = [
        _gradient_symbols(writer, link),
        *(_PENALTY_SYMBOLS[name].format(w=weight.latex) for name in used),
    ]
    symbols = [f"{derivative(notation.objective, weight)} = {' + '.join(terms)}"]
    title = tr("Gradient: {subject}") if link else tr("Gradients of the weights into {subject}")
    rows = [_gradient_row(writer, each) for each in links]
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)
