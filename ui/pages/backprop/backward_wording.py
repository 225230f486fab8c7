"""The words and formulas of the backward pass: the deltas (PRML 5.54 and 5.56)."""

import math

from playground.network.activations import ACTIVATIONS, GELU_ARGUMENT, MAXOUT
from playground.network.links import Unit

from ...base.text import tr
from ...figures.explanation import (
    Explanation,
    Row,
    Writer,
    added,
    bracket_remark,
    derivative,
    equation,
    sentences,
)
from ...figures.notation import Math, formula, juxtaposed
from . import dropout_wording, mixture_wording, norm_wording, residual_wording
from .error_wording import weight_number, weighted
from .forward_wording import in_symbols, unit_numbers
from .map_symbols import returned_through_maps


def _slope_template(activation: str) -> str:
    return ACTIVATIONS[activation].formulas.slope if activation in ACTIVATIONS else ""


def explain_deltas(writer: Writer) -> Explanation:
    if writer.stop.softmax:
        return mixture_wording.explain_responsibilities(writer)
    of_outputs = mixture_wording.output_deltas if writer.is_mixture_output else _output_deltas
    is_output = writer.stop.layer == writer.architecture.depth
    sentence, symbols, rows = of_outputs(writer) if is_output else _hidden_deltas(writer)
    title = tr("Deltas of {subject}") if writer.stop.unit is None else tr("Delta of {subject}")
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)


def _output_deltas(writer: Writer) -> tuple[str, list[str], list[Row]]:
    notation, trace, head, depth = writer.notation, writer.trace, writer.head, writer.stop.layer
    if head.error_factor == 2 and head.function == "linear":
        template = "({y} − {t})"
        sentence = tr("This error has no ½ to cancel the 2 from the square, so the 2 stays in the delta.")
    elif trace.target_weights and head.function == "linear":
        template = "({y} − {t})"
        sentence = tr("The delta is output minus target, times the weight r of that target in the error.")
    elif head.loss == "cross_entropy" or head.function == "linear":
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
    template = ("2 × " if head.error_factor == 2 else "") + weighted(writer, template)

    def numbers(output: int) -> dict[str, Math]:
        return {
            "y": notation.number(trace.outputs[output], "forward"),
            "t": notation.factor(trace.targets[output]),
            **weight_number(writer, output),
        }

    shares = formula("")
    if "{sum}" in template:
        values = ((trace.outputs - trace.targets) * trace.outputs).tolist()
        shares = added(writer.folded(values, lambda output: formula("({y} − {t})×{y}", **numbers(output))))
    rows = []
    for unit in writer.walk.units:
        working = formula(template, **numbers(unit[1]), sum=shares)
        result = notation.number(trace.delta(unit), "backward")
        rows.append(Row(equation(notation.delta(*unit), working, result), writer.walk.checks[unit, 0]))
    any_share = formula("({y} − {t}) {y}", y=notation.activity(depth, "k"), t=notation.target("k"))
    any_shares = Math("", rf"\sum_k {any_share.latex}")
    letters = {"y": notation.activity(depth, writer.index), "t": notation.target(writer.index)}
    letters["r"] = notation.target_weight(writer.index)
    general = formula(juxtaposed(template).replace("({sum})", "{sum}"), **letters, sum=any_shares)
    definition = derivative(notation.error, notation.net_input(depth, writer.index))
    return sentence, [f"{notation.delta(depth, writer.index).latex} = {definition} = {general.latex}"], rows


def _returned(writer: Writer, unit: Unit) -> tuple[Math, str]:
    """The sum that comes back to a unit's activity, and a remark on it."""
    total, residual = writer.trace.backward_sum(unit), residual_wording.backward_terms(writer, unit)
    is_unseen = not len(total.left) and writer.architecture.windows(unit[0] + 1)
    remark = tr("no window of the next layer reaches it") if is_unseen else ""
    return added(writer.products(total, "", "backward") + residual), remark


def _slope_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, rows = writer.notation, writer.trace, []
    template = _slope_template(writer.architecture.layer(unit[0]).activation)
    if not template or writer.stop.unit is None:
        return []
    name = formula("{h}′({a})", h=notation.function, a=notation.argument(*unit))
    parts = unit_numbers(writer, unit)
    if "{u}" in template:
        a = trace.inner(unit, "argument")
        parts["u"] = notation.number(math.sqrt(2 / math.pi) * (a + 0.044715 * a**3))
        rows.append(Row(equation(formula("u"), formula(GELU_ARGUMENT, **parts), parts["u"])))
    slope = equation(name, formula(template, **parts), notation.number(trace.slope(unit)))
    return [*rows, Row(slope, remark=bracket_remark(template))]


def _delta_row(writer: Writer, unit: Unit, piece: int, working: Math, remark: str = "") -> Row:
    result = writer.notation.number(writer.trace.delta(unit, piece), "backward")
    math = equation(writer.notation.delta(*unit, piece), working, result)
    return Row(math, writer.walk.checks[unit, piece], remark)


def _unit_rows(writer: Writer, unit: Unit) -> list[Row]:
    """Back from the activity and through the activation. Without a normalization, that gives the delta."""
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    returned, remark = _returned(writer, unit)
    if not layer.has_weights:
        return [_delta_row(writer, unit, 0, returned, remark)]
    rows, factor = [], formula("[{sum}]", sum=returned)
    if writer.trace.has_additions(writer.stop.layer):
        total, passed = trace.returned(unit[0])[unit[1]], trace.inner_adjoint(unit, "function")
        name = notation.error_by(notation.activity(*unit))
        rows.append(Row(equation(name, returned, notation.number(total, "backward")), remark=remark))
        if layer.dropout:
            masked = dropout_wording.masked(writer, unit, notation.factor(total, "backward"))
            name = notation.error_by(notation.function_value(*unit))
            working = equation(name, masked, notation.number(passed, "backward"))
            rows.append(Row(working, remark=dropout_wording.remark(writer, unit)))
        factor, remark = notation.factor(passed, "backward"), ""
    rows += _slope_rows(writer, unit)
    for piece in range(layer.pieces):
        product = formula(
            "{slope} × {factor}", slope=notation.factor(trace.slope(unit, piece)), factor=factor
        )
        if layer.norm:
            rows.append(norm_wording.adjoint_row(writer, unit, piece, product))
        else:
            rows.append(_delta_row(writer, unit, piece, product, remark))
    return rows


def _hidden_rows(writer: Writer) -> list[Row]:
    """Unit by unit, except that layer normalization needs what comes back to all of them."""
    layer, units, rows = writer.architecture.layer(writer.stop.layer), writer.walk.units, list[Row]()
    for group in [units] if layer.norm == "layer" else [[unit] for unit in units]:
        rows += [row for unit in group for row in _unit_rows(writer, unit)]
        pieces = range(layer.pieces if layer.norm else 0)
        for piece in pieces[:1] if layer.norm == "layer" else pieces:
            rows += norm_wording.means_rows(writer, group[0], piece)
        rows += [norm_wording.delta_row(writer, unit, piece) for unit in group for piece in pieces]
    return rows


def _hidden_symbols(writer: Writer) -> list[str]:
    notation, number, index = writer.notation, writer.stop.layer, writer.index
    layer, symbols = writer.architecture.layer(number), []
    sums = [
        returned_through_maps(writer)
        if writer.architecture.windows(later)
        else (r"\sum_{k,q} " if writer.architecture.layer(later).pieces > 1 else r"\sum_k ")
        + notation.weight_between(later, "k", number, index, "q").latex
        + rf"\,{notation.delta(later, 'k', 'q').latex}"
        for later in writer.trace.fed_layers(number)
    ] + residual_wording.backward_symbols(writer)
    if not layer.has_weights:
        return [f"{notation.delta(number, index).latex} = {' + '.join(sums)}"]
    # Not \left and \right: around a sum the typesetter makes those thousands of pixels tall.
    returned = sums[0] if len(sums) == 1 else rf"\Big({' + '.join(sums)}\Big)"
    if writer.trace.has_additions(writer.stop.layer):
        whole = derivative(notation.error, notation.activity(number, index))
        returned = derivative(notation.error, notation.before_mask(number, index))
        symbols.append(f"{whole} = {' + '.join(sums)}")
        if layer.dropout:
            symbols.append(f"{returned} = {dropout_wording.masked_symbols(writer, whole)}")
    argument = notation.argument(number, index, "p").latex
    slope = f"{notation.function.latex}'({argument})"
    if layer.activation == MAXOUT:
        slope = f"[{argument} = {notation.function_value(number, index).latex}]"
    if layer.norm:
        symbols += norm_wording.backward_symbols(writer, rf"{slope}\,{returned}")
    else:
        symbols.append(rf"{notation.delta(number, index, 'p').latex} = {slope}\,{returned}")
    if template := _slope_template(layer.activation):
        symbols.append(f"{slope} = {in_symbols(template, writer)}")
    if "{u}" in template:
        symbols.append(f"u = {in_symbols(GELU_ARGUMENT, writer)}")
    return symbols


def _plain_sentence(writer: Writer) -> str:
    number = writer.stop.layer
    layer = writer.architecture.layer(number)
    if not layer.has_weights and not writer.architecture.windows(number + 1):
        return tr("The deltas of the units it feeds come back along the weights. It has no slope of its own.")
    if layer.activation == MAXOUT:
        return tr("The deltas of the units it feeds come back along the weights, to the largest piece alone.")
    if layer.activation == "step":
        return tr(
            "A step is flat on both sides: its slope is 0, no error gets through, and its weights stay."
        )
    return tr(writer.architecture.layer(number + 1).backward_note)


def _hidden_deltas(writer: Writer) -> tuple[str, list[str], list[Row]]:
    additions = (each.backward_sentence(writer) for each in (residual_wording, dropout_wording, norm_wording))
    sentence = sentences(
        sentences(*additions) or _plain_sentence(writer), norm_wording.coupling_sentence(writer)
    )
    return sentence, _hidden_symbols(writer), _hidden_rows(writer)
