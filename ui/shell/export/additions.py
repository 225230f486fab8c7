"""What a sheet must give about dropout, normalization and residual links."""

from playground.network.layers.normalization import NORM_LABELS
from playground.topics.backprop.norm_trace import trace_norm, uses_running_statistics
from playground.topics.backprop.trace import Trace

from ...base.text import tr
from ...figures import names
from ...figures.explanation import Explanation, Row, equation, sentences
from ...figures.notation import Math, Notation, formula, joined
from ...pages.backprop.norm_wording import single_example_sentence
from ...pages.backprop.practice.givens import mask_value

_PER_ROW = 6


def _rows(values: list[Math], remark: str) -> list[Row]:
    starts = range(0, len(values), _PER_ROW)
    return [Row(joined(",\u2003", values[n : n + _PER_ROW]), remark="" if n else remark) for n in starts]


def _activity(notation: Notation, layer: int) -> Math:
    """The formula of any unit of the layer."""
    settings, index = (
        notation.architecture.layer(layer),
        "m,r,c" if notation.architecture.windows(layer) else "j",
    )
    value = formula("{h}({a})", h=notation.function, a=notation.argument(layer, index))
    if settings.dropout:
        value = formula("{m}\u2009{value} / (1 − p)", m=notation.mask(layer, index), value=value)
    if (source := notation.architecture.residual_source(layer)) is not None:
        value = formula("{value} + {earlier}", value=value, earlier=notation.activity(source, index))
    activity = equation(notation.activity(layer, index), value)
    if not settings.norm:
        return activity
    argument = formula(
        "{scale}\u2009({a} − {mean}) / √({variance} + ε) + {shift}",
        scale=notation.scale(layer, index),
        a=notation.net_input(layer, index),
        mean=notation.statistic("μ", layer, index),
        variance=notation.statistic("σ²", layer, index),
        shift=notation.shift(layer, index),
    )
    return joined(",\u2003", (equation(notation.argument(layer, index), argument), activity))


def _layer_rows(trace: Trace, notation: Notation, layer: int) -> list[Row]:
    settings = notation.architecture.layer(layer)
    units = [(layer, number) for number in range(notation.architecture.sizes[layer])]
    rows = [Row(_activity(notation, layer), remark=names.layer_name(trace.project, layer))]
    if settings.norm:
        epsilon = equation(formula("ε"), notation.precise(settings.norm_epsilon, is_alone=True))
        rows.append(Row(epsilon, remark=tr(NORM_LABELS[settings.norm])))
    if uses_running_statistics(trace, layer):
        values = []
        for unit, piece in ((unit, piece) for unit in units for piece in range(settings.pieces)):
            norm = trace_norm(trace, unit, piece)
            values += [
                equation(notation.statistic(letter, *unit, piece), notation.precise(value, is_alone=True))
                for letter, value in (("μ", norm.mean), ("σ²", norm.variance))
            ]
        rows += _rows(values, tr("the running statistics"))
    if settings.dropout:
        masks = [mask_value(trace, notation, unit) for unit in units]
        rows += _rows([equation(formula("p"), notation.setting(settings.dropout)), *masks], tr("the mask"))
    return rows


def given_additions(trace: Trace, notation: Notation) -> list[Explanation]:
    architecture = notation.architecture
    if not (layers := [n for n in range(1, architecture.depth) if trace.has_additions(n)]):
        return []
    across_units = any(architecture.layer(n).norm == "layer" for n in layers)
    sentence = sentences(
        tr("Layer normalization takes μ and σ² over the layer’s n net inputs, and divides both sums by n.")
        if across_units
        else "",
        single_example_sentence() if uses_running_statistics(trace) else "",
        tr("The same mask holds after the update.") if trace.network.dropouts else "",
    )
    rows = [row for layer in layers for row in _layer_rows(trace, notation, layer)]
    return [Explanation(tr("From net input to activity"), sentence, "", rows)]
