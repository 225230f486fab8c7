"""The words and formulas of the way back: deltas, gradients and the update."""

from playground.analysis.trace import PenaltyTerm, Update
from playground.network.activations import MAXOUT
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Link, Unit
from playground.training.optimizers import ADAM_DECAYS

from ...text import tr
from .explanation import ACTIVATION_FORMULAS, Explanation, Row, Writer, added, equation
from .forward_wording import in_symbols, unit_numbers
from .notation import Math, formula, symbol

_PENALTY_SLOPES = {"l2": "{strength}×{w}", "l1": "{strength}×sign({bare})"}
_PENALTY_SYMBOLS = {"l2": r"\lambda {w}", "l1": r"\lambda_1 \operatorname{{sign}}({w})"}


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
        shares = writer.listed(
            len(trace.outputs), lambda output: formula("({y} − {t})×{y}", **numbers(output))
        )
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
    letters = {"y": notation.activity(depth, writer.index), "t": notation.target(writer.index)}
    general = formula(template.replace(" × ", " "), **letters, sum=Math("", rf"\sum_k {any_share.latex}"))
    derivative = _derivative(notation.error, notation.net_input(depth, writer.index))
    return sentence, [f"{notation.delta(depth, writer.index).latex} = {derivative} = {general.latex}"], rows


def _derivative(of: Math, by: Math) -> str:
    return rf"\frac{{\partial {of.latex}}}{{\partial {by.latex}}}"


def _hidden_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    returned = added(writer.products(trace.backward_sum(unit), "", "backward"))
    rows = []
    template = ACTIVATION_FORMULAS.get(layer.activation, ("", ""))[1]
    if template and writer.stop.unit is not None:
        name = formula("{h}′({a})", h=notation.function, a=notation.net_input(*unit))
        slope = equation(
            name, formula(template, **unit_numbers(writer, unit)), notation.number(trace.slope(unit))
        )
        rows.append(Row(slope))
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
        rf"\sum_k {notation.weight_between(later, 'k', number, index).latex}\,{notation.delta(later, 'k').latex}"
        for later in fed
    ]
    returned = sums[0] if len(sums) == 1 else rf"\left({' + '.join(sums)}\right)"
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
            "A step is flat on both sides, so its slope is 0 and no error gets through: nothing before it learns."
        )
    symbols = [f"{notation.delta(number, index, 'p').latex} = {slope} {returned}"]
    if template := ACTIVATION_FORMULAS.get(activation, ("", ""))[1]:
        symbols.append(f"{slope} = {in_symbols(template, writer)}")
    return sentence, symbols, [row for unit in writer.walk.units for row in _hidden_rows(writer, unit)]


def _general_weight(writer: Writer) -> Math:
    stop = writer.stop
    if stop.link is not None:
        return writer.notation.weight(stop.link)
    return writer.notation.weight_between(stop.layer, writer.index, stop.layer - 1, "i", "p")


def _gradient_row(writer: Writer, link: Link) -> Row:
    notation, trace = writer.notation, writer.trace
    total, weight = trace.gradient_sum(link), trace.weight(link)
    if total is None:
        return _frozen_row(writer, link)

    def penalty_slope(penalty: PenaltyTerm) -> Math:
        parts = {
            "strength": notation.factor(penalty.strength),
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


def _frozen_row(writer: Writer, link: Link) -> Row:
    value = writer.notation.number(writer.trace.weight(link))
    return Row(equation(writer.notation.weight(link), value), remark=tr("frozen, so it stays as it is"))


def explain_gradients(writer: Writer) -> Explanation:
    notation, stop, links = writer.notation, writer.stop, writer.walk.links
    link, weight = stop.link, _general_weight(writer)
    delta = notation.delta(stop.layer, writer.index, "p" if link is None else link.piece).latex
    if link is None or link.joins_units:
        source = (
            notation.activity(stop.layer - 1, "i")
            if link is None
            else notation.activity(link.source, link.source_unit)
        )
        product = rf"{delta}\,{source.latex}"
    elif link.source == BIAS:
        product = delta
    else:
        activity = notation.activity(stop.layer, writer.index)
        product = _derivative(notation.error, activity) + _derivative(activity, weight)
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
        product = rf"\sum_{{\text{{links}}}} \delta\,{notation.letters['activity']}" if link else product
    used = dict.fromkeys(penalty.name for each in links for penalty in writer.trace.penalty_gradients(each))
    terms = [product, *(_PENALTY_SYMBOLS[name].format(w=weight.latex) for name in used)]
    symbols = [f"{_derivative(notation.objective, weight)} = {' + '.join(terms)}"]
    title = tr("Gradient: {subject}") if link else tr("Gradients of the weights into {subject}")
    rows = [_gradient_row(writer, each) for each in links]
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)


def _update_rows(writer: Writer, link: Link, update: Update) -> list[Row]:
    notation, settings = writer.notation, writer.project.experiment.training
    parts = {
        "w": notation.weight(link),
        "old": notation.number(update.old),
        "g": notation.factor(update.gradient, "backward"),
        "rate": notation.factor(settings.rate),
        "new": notation.number(update.new),
    }

    def row(template: str, **values: float) -> Row:
        return Row(
            formula(template, **parts, **{name: notation.factor(value) for name, value in values.items()})
        )

    before, after = update.memory_before, update.memory_after
    if settings.optimizer == "momentum":
        return [
            row("v ← {mu} × {v} − {rate} × {g} = {now}", mu=settings.momentum, v=before[0], now=after[0]),
            row("{w} ← {old} + {v} = {new}", v=after[0]),
        ]
    if settings.optimizer == "adam":
        first, second = ADAM_DECAYS
        parts |= {"m": symbol("m\u0302"), "v": symbol("v\u0302")}
        parts |= {
            "first": symbol(str(first), above=str(update.number)),
            "second": symbol(str(second), above=str(update.number)),
        }
        return [
            row(
                f"{{m}} = ({first} × {{was}} + {1 - first:.3g} × {{g}}) / (1 − {{first}}) = {{now}}",
                was=before[0],
                now=update.unbiased[0],
            ),
            row(
                f"{{v}} = ({second} × {{was}} + {1 - second:.3g} × {{g}}²) / (1 − {{second}}) = {{now}}",
                was=before[1],
                now=update.unbiased[1],
            ),
            row(
                "{w} ← {old} − {rate} × {mean} / (√{square} + ε) = {new}",
                mean=update.unbiased[0],
                square=update.unbiased[1],
            ),
        ]
    return [row("{w} ← {old} − {rate} × {g} = {new}")]


def explain_update(writer: Writer) -> Explanation:
    notation, optimizer = writer.notation, writer.project.experiment.training.optimizer
    weight = _general_weight(writer)
    w, rate, gradient = weight.latex, notation.rate.latex, _derivative(notation.objective, weight)
    symbols, sentence = {
        "sgd": (
            [rf"{w} \leftarrow {w} - {rate}{gradient}"],
            tr("Each weight takes a small step against its gradient, here on this one example."),
        ),
        "momentum": (
            [rf"v \leftarrow \mu v - {rate}{gradient}", r"w \leftarrow w + v"],
            tr("The velocity v keeps most of the earlier steps, and this example’s gradient steers it."),
        ),
        "adam": (
            [rf"{w} \leftarrow {w} - \frac{{{rate}\,\hat{{m}}}}{{\sqrt{{\hat{{v}}}} + \varepsilon}}"],
            tr(
                "Running means of the gradient (m) and of its square (v), corrected for starting at 0; ε is 10⁻⁸."
            ),
        ),
    }[optimizer]
    rows = []
    for link in writer.walk.links:
        update = writer.trace.update(link)
        rows += [_frozen_row(writer, link)] if update is None else _update_rows(writer, link, update)
    title = tr("Update: {subject}") if writer.stop.link else tr("Update of the weights into {subject}")
    return writer.explanation(title.format(subject=writer.subject), sentence, symbols, rows)
