"""The words and formulas of the forward pass: each unit's net input and activity, and softmax."""

import math
import re

from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.links import BIAS, Link, Unit

from ...base.text import short, tr
from ...figures import names
from ...figures.explanation import Explanation, Row, Writer, added, bracket_remark, equation, sentences
from ...figures.notation import Math, formula, joined, juxtaposed
from . import dropout_wording, mixture_wording, norm_wording, residual_wording
from .map_symbols import convolution_sum, subsampling_of

# If the largest net input is further than this from 0, softmax is written with it subtracted from them all.
_LARGEST_EXPONENT = 10


def _function_template(writer: Writer, layer: int) -> str:
    """The formula of a layer's activity; empty where it is no function of one net input."""
    name = writer.architecture.layer(layer).activation
    if layer == writer.architecture.depth:
        name = {"linear": "identity", "logistic": "logistic"}.get(writer.head.function, "")
    return ACTIVATIONS[name].formulas.value if name in ACTIVATIONS else ""


def unit_numbers(writer: Writer, unit: Unit) -> dict[str, Math]:
    """This unit's numbers, by the names that the templates in an activation's `Formulas` use."""
    notation, trace = writer.notation, writer.trace
    is_learned = writer.architecture.layer(unit[0]).learns_parameter
    return {
        "a": notation.number(trace.inner(unit, "argument")),
        "A": notation.factor(trace.inner(unit, "argument")),
        "z": notation.factor(trace.inner(unit, "function"), "forward"),
        "p": (notation.factor if is_learned else notation.setting)(trace.activation_parameter(unit)),
    }


def in_symbols(template: str, writer: Writer) -> str:
    notation, layer = writer.notation, writer.stop.layer
    net_input, activity = notation.argument(layer, writer.index), notation.function_value(layer, writer.index)
    # A symbol gets brackets before a power, which would otherwise run into its superscript, the layer.
    template = re.sub(r"(\{\w\})([²³])", r"(\1)\2", juxtaposed(template))
    parts = {"a": net_input, "A": net_input, "z": activity, "p": notation.parameter(layer, writer.index)}
    if reciprocal := re.fullmatch(r"1 / \((.*)\)", template):
        return rf"\frac{{1}}{{{formula(reciprocal[1], **parts).latex}}}"
    return formula(template, **parts, u=formula("u")).latex


def _net_input_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    rows = []
    for piece in range(layer.pieces):
        total = trace.forward_sum(unit, piece)
        terms = writer.products(total, "", "forward")
        if layer.bias:
            terms.append(notation.factor(trace.weight(Link(*unit, BIAS, 0, piece))))
        net_input = notation.net_input(*unit, piece)
        rows.append(Row(equation(net_input, added(terms), notation.number(total.total))))
    return rows


def _function_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    if writer.is_mixture_output:
        return mixture_wording.output_rows(writer, unit)
    template = _function_template(writer, unit[0])
    if layer.activation == MAXOUT:
        pieces = [notation.number(value) for value in trace.arguments(unit[0])[:, unit[1]]]
        function = formula("max({pieces})", pieces=joined(", ", pieces))
    elif template:
        function = formula(template, **unit_numbers(writer, unit))
    else:
        return []
    result, remark = notation.number(trace.inner(unit, "function"), "forward"), bracket_remark(template)
    if unit[0] == writer.architecture.depth and trace.predictions[unit[1]] != trace.outputs[unit[1]]:
        value = short(trace.predictions[unit[1]], notation.digits + 2)
        name = names.output_labels(writer.project, notation.book)[unit[1]]
        remark = tr("in the table’s units, {name} = {value}", name=name, value=value)
    sides = [function, result] if template != "{a}" else [result]
    return [Row(equation(notation.function_value(*unit), *sides), remark=remark)]


def _activity_rows(writer: Writer, unit: Unit) -> list[Row]:
    """From the activation's result to the activity, if dropout or a residual link lies between them."""
    notation, trace, residual = writer.notation, writer.trace, residual_wording.forward_terms(writer, unit)
    if not residual and not writer.architecture.layer(unit[0]).dropout:
        return []
    own = dropout_wording.masked(writer, unit, notation.factor(trace.inner(unit, "function"), "forward"))
    result = notation.number(trace.activity(unit), "forward")
    working = equation(notation.activity(*unit), added([own, *residual]), result)
    return [Row(working, remark=dropout_wording.remark(writer, unit))]


def _rows(writer: Writer) -> list[Row]:
    """Unit by unit, except that layer normalization needs all the net inputs before it can go on."""
    layer, units, rows = writer.architecture.layer(writer.stop.layer), writer.walk.units, list[Row]()
    for group in [units] if layer.norm == "layer" else [[unit] for unit in units]:
        rows += [row for unit in group for row in _net_input_rows(writer, unit)]
        pieces = range(layer.pieces if layer.norm else 0)
        for piece in pieces[:1] if layer.norm == "layer" else pieces:
            rows += norm_wording.statistics_rows(writer, group[0], piece)
        for unit in group:
            rows += [norm_wording.forward_row(writer, unit, piece) for piece in pieces]
            rows += _function_rows(writer, unit) + _activity_rows(writer, unit)
    return rows


def _subsampling_row(writer: Writer, unit: Unit, takes_maximum: bool) -> Row:
    notation, window = writer.notation, writer.trace.forward_sum(unit).right
    if takes_maximum:
        entries = writer.folded(window, lambda n: notation.number(window[n], "forward"), combine=max)
        working = formula("max({entries})", entries=joined(", ", entries))
    else:
        entries = writer.folded(window, lambda n: notation.factor(window[n], "forward"), largest_first=True)
        working = formula(f"[{{sum}}] / {len(window)}", sum=added(entries))
    result = notation.number(writer.trace.activity(unit), "forward")
    return Row(equation(notation.activity(*unit), working, result))


def _explain_subsampling(writer: Writer) -> Explanation:
    takes_maximum = writer.architecture.layer(writer.stop.layer).kind == "maximum"
    sentence = (
        tr("Each unit passes on the largest activity in its window. There are no weights.")
        if takes_maximum
        else tr("Each unit passes on the mean of the activities in its window. There are no weights.")
    )
    activity = writer.notation.activity(writer.stop.layer, writer.index).latex
    rows = [_subsampling_row(writer, unit, takes_maximum) for unit in writer.walk.units]
    title = tr("Forward through {subject}", subject=writer.subject)
    return writer.explanation(title, sentence, [f"{activity} = {subsampling_of(writer)}"], rows)


def _sum_sentence(writer: Writer) -> str:
    if (windows := writer.windows) is None:
        return tr(
            "The weighted sum of what comes in is the net input; the activation turns it into the activity."
        )
    if writer.stop.unit is not None and windows.padding:
        return tr("Patch times kernel, added up with the map’s bias. Gray cells are the padding.")
    if writer.stop.unit is not None:
        return tr("Patch times kernel, entry by entry, added up with the map’s bias.")
    return tr(
        "The same kernel and bias serve every position (stride {stride}, padding {padding}).",
        stride=windows.stride,
        padding=windows.padding,
    )


def explain_forward(writer: Writer) -> Explanation:
    if writer.stop.softmax:
        return _explain_softmax(writer)
    notation, number, index = writer.notation, writer.stop.layer, writer.index
    layer = writer.architecture.layer(number)
    if not layer.has_weights:
        return _explain_subsampling(writer)
    terms = [
        convolution_sum(writer)
        if writer.windows
        else rf"\sum_i {notation.weight_between(number, index, source, 'i', 'p').latex}"
        rf"\,{notation.activity(source, 'i').latex}"
        for source in writer.architecture.sources(number)
    ] + ([notation.bias(number, index, "p").latex] if layer.bias else [])
    net_input, activity = (
        notation.net_input(number, index, "p").latex,
        notation.function_value(number, index).latex,
    )
    symbols = [f"{net_input} = {' + '.join(terms)}", *norm_wording.forward_symbols(writer)]
    template = _function_template(writer, number)
    sentence = _sum_sentence(writer)
    if layer.activation == MAXOUT:
        symbols.append(rf"{activity} = \max_p {notation.argument(number, index, 'p').latex}")
        sentence = tr("Each piece has a weighted sum of its own, and the unit passes on the largest.")
    elif template:
        symbols.append(f"{activity} = {in_symbols(template, writer)}")
    elif writer.is_mixture_output:
        sentence, functions = mixture_wording.output_symbols(writer)
        symbols += functions
    else:
        sentence = tr("First the net input of every output; softmax then needs them all.")
    parts = [dropout_wording.masked_symbols(writer, activity), *residual_wording.forward_symbols(writer)]
    if parts != [activity]:
        symbols.append(f"{notation.activity(number, index).latex} = {' + '.join(parts)}")
    additions = (each.forward_sentence(writer) for each in (norm_wording, dropout_wording, residual_wording))
    title = tr("Forward through {subject}", subject=writer.subject)
    return writer.explanation(title, sentences(*additions) or sentence, symbols, _rows(writer))


def softmax_parts(writer: Writer, after: bool = False) -> tuple[list[Math], Math]:
    """Each output's exponent, and the sum of their exponentials.

    Far from 0, the largest net input is taken off them all: the ratios stay, and no calculator overflows.
    """
    notation = writer.notation
    values = [writer.trace.net_input(unit, after=after) for unit in writer.walk.units]
    exponents, shift = [notation.number(value) for value in values], 0.0
    if abs(max(values)) > _LARGEST_EXPONENT:
        shift = max(values)
        exponents = [formula("{a} − {top}", a=exponent, top=notation.factor(shift)) for exponent in exponents]
    exponentials = [math.exp(value - shift) for value in values]
    return exponents, added(writer.folded(exponentials, lambda n: formula("exp({a})", a=exponents[n])))


def _explain_softmax(writer: Writer) -> Explanation:
    notation, trace, depth = writer.notation, writer.trace, writer.architecture.depth
    exponents, total = softmax_parts(writer)
    rows = []
    for unit in writer.walk.units:
        ratio = formula("exp({own}) / ({total})", own=exponents[unit[1]], total=total)
        result = notation.number(trace.activity(unit), "forward")
        remark = "" if writer.is_mixture_output else writer.project.dataset.output_names[unit[1]]
        rows.append(Row(equation(notation.activity(*unit), ratio, result), remark=remark))
    if writer.is_mixture_output:
        sentence = tr("The logits become mixing weights that add up to 1.")
        return writer.explanation(tr("Softmax"), sentence, [mixture_wording.mixing_symbols(writer)], rows)
    own, other = (rf"\exp({notation.net_input(depth, index).latex})" for index in "kj")
    symbols = [rf"{notation.activity(depth, 'k').latex} = \frac{{{own}}}{{\sum_j {other}}}"]
    sentence = tr("The net inputs become probabilities that add up to 1.")
    return writer.explanation(tr("Softmax"), sentence, symbols, rows)
