"""The words and formulas of the way forward: inputs, units, softmax and the error."""

from playground.analysis.stops import Phase
from playground.network.activations import MAXOUT
from playground.network.architecture import BIAS, Link, Unit

from ...text import tr
from .explanation import ACTIVATION_FORMULAS, Explanation, Row, Writer, added, equation
from .notation import Math, formula, joined, symbol

_PENALTY_FORMULAS = {"l2": r"\frac{\lambda}{2}\sum w^2", "l1": r"\lambda_1\sum |w|"}


def explain_inputs(writer: Writer) -> Explanation:
    notation, trace, dataset = writer.notation, writer.trace, writer.project.dataset
    is_scaled = writer.project.experiment.data.standardize

    def standardized(name: Math, raw: float, shift: float, scale: float, value: float, tone: str) -> Math:
        if (shift, scale) == (0, 1):
            return equation(name, notation.number(value, tone))
        parts = {
            "raw": notation.number(raw),
            "mean": notation.factor(shift),
            "deviation": notation.number(scale),
        }
        return equation(
            name, formula("({raw} − {mean}) / {deviation}", **parts), notation.number(value, tone)
        )

    inputs, targets = dataset.input_scaling, dataset.target_scaling
    rows = [
        Row(
            standardized(
                notation.toned(symbol("x", str(n + 1)), "forward"),
                *(trace.inputs[n], inputs.shift[n], inputs.scale[n], trace.scaled_inputs[n]),
                tone="forward",
            ),
            remark=name if len(name) > 2 else "",
        )
        for n, name in enumerate(
            dataset.input_names[: len(writer.walk.units) if writer.walk.left_out else None]
        )
    ]
    if notation.input_letter != "x":
        rows += [
            Row(
                equation(notation.activity(*unit), notation.number(trace.activity(unit), "forward")),
                remark=name,
            )
            for unit, name in zip(writer.walk.units, dataset.feature_names, strict=False)
        ]
    rows += [
        Row(
            standardized(
                notation.target(n), trace.raw_targets[n], targets.shift[n], targets.scale[n], value, ""
            ),
            remark=name if len(name) > 2 else "",
        )
        for n, (name, value) in enumerate(zip(dataset.output_names, trace.targets, strict=True))
    ]
    if not any(row.remark for row in rows) and not is_scaled:
        rows = [Row(joined(",\u2003", (row.math for row in rows)))]
    sentence = tr("These inputs go in, and the target says what should come out. Press → to follow them.")
    if is_scaled:
        sentence = tr(
            "Each number is standardized with the mean and deviation of the training rows. Press → to go on."
        )
    pair = rf"\mathbf{{x}} \;\longrightarrow\; \mathbf{{{notation.letters['target']}}}"
    return writer.explanation(
        tr("The example"), sentence, [r"x_i = \frac{u_i - \mu_i}{\sigma_i}" if is_scaled else pair], rows
    )


def _function_template(writer: Writer, layer: int) -> str:
    """The formula of a layer's activity; empty where it is no function of one net input."""
    name = writer.architecture.layer(layer).activation
    if layer == writer.architecture.depth:
        name = {"linear": "identity", "logistic": "logistic"}.get(writer.head.function, "")
    return ACTIVATION_FORMULAS.get(name, ("", ""))[0]


def unit_numbers(writer: Writer, unit: Unit) -> dict[str, Math]:
    """The parts of an `ACTIVATION_FORMULAS` template. `A` is the net input as a factor."""
    notation, trace = writer.notation, writer.trace
    return {
        "a": notation.number(trace.net_input(unit)),
        "A": notation.factor(trace.net_input(unit)),
        "z": notation.factor(trace.activity(unit), "forward"),
        "p": notation.factor(trace.activation_parameter(unit)),
    }


def unit_symbols(writer: Writer) -> dict[str, Math]:
    notation, layer = writer.notation, writer.stop.layer
    net_input = notation.net_input(layer, writer.index)
    # In braces, so that a power does not collide with the layer's number.
    grouped = {"A": net_input, "z": notation.activity(layer, writer.index)}
    parts = {name: Math(part.html, f"{{{part.latex}}}") for name, part in grouped.items()}
    has_parameter = writer.architecture.layer(layer).activation != MAXOUT
    return {
        "a": net_input,
        "p": notation.parameter(layer, writer.index) if has_parameter else formula(""),
        **parts,
    }


def in_symbols(template: str, writer: Writer) -> str:
    return formula(template.replace(" × ", " "), **unit_symbols(writer)).latex


def _unit_rows(writer: Writer, unit: Unit) -> list[Row]:
    notation, trace, layer = writer.notation, writer.trace, writer.architecture.layer(unit[0])
    rows = []
    for piece in range(layer.pieces):
        total = trace.forward_sum(unit, piece)
        terms = writer.products(total, "", "forward")
        if layer.bias:
            terms.append(notation.factor(trace.weight(Link(*unit, BIAS, 0, piece))))
        rows.append(
            Row(equation(notation.net_input(*unit, piece), added(terms), notation.number(total.total)))
        )
    if layer.activation == MAXOUT:
        pieces = joined(
            ", ", (notation.number(trace.net_input(unit, piece)) for piece in range(layer.pieces))
        )
        function = formula("max({pieces})", pieces=pieces)
    elif template := _function_template(writer, unit[0]):
        function = formula(template, **unit_numbers(writer, unit))
    else:
        return rows
    result, remark = notation.number(trace.activity(unit), "forward"), ""
    dataset = writer.project.dataset
    if unit[0] == writer.architecture.depth and trace.predictions[unit[1]] != trace.outputs[unit[1]]:
        value = f"{trace.predictions[unit[1]]:.{notation.digits + 2}g}"
        remark = tr("in the table’s units, {name} = {value}", name=dataset.output_names[unit[1]], value=value)
    sides = [function, result] if _function_template(writer, unit[0]) != "{a}" else [result]
    return [*rows, Row(equation(notation.activity(*unit), *sides), remark=remark)]


def explain_forward(writer: Writer) -> Explanation:
    if writer.stop.softmax:
        return _explain_softmax(writer)
    notation, number, index = writer.notation, writer.stop.layer, writer.index
    layer = writer.architecture.layer(number)
    terms = [
        rf"\sum_i {notation.weight_between(number, index, source, 'i', 'p').latex}\,{notation.activity(source, 'i').latex}"
        for source in writer.architecture.sources(number)
    ] + ([notation.bias(number, index, "p").latex] if layer.bias else [])
    net_input, activity = notation.net_input(number, index, "p").latex, notation.activity(number, index).latex
    symbols = [f"{net_input} = {' + '.join(terms)}"]
    template = _function_template(writer, number)
    sentence = tr(
        "The weighted sum of what comes in is the net input; the activation turns it into the activity."
    )
    if layer.activation == MAXOUT:
        symbols.append(rf"{activity} = \max_p {net_input}")
        sentence = tr("Each piece has a weighted sum of its own, and the unit passes on the largest.")
    elif template:
        symbols.append(f"{activity} = {in_symbols(template, writer)}")
    else:
        sentence = tr("First the net input of every output; softmax then needs them all.")
    rows = [row for unit in writer.walk.units for row in _unit_rows(writer, unit)]
    return writer.explanation(
        tr("Forward through {subject}", subject=writer.subject), sentence, symbols, rows
    )


def _explain_softmax(writer: Writer) -> Explanation:
    notation, trace, depth = writer.notation, writer.trace, writer.architecture.depth

    def exponential(number: int) -> Math:
        return formula("exp({a})", a=notation.number(trace.net_input((depth, number))))

    total = writer.listed(writer.architecture.outputs, exponential)
    rows = [
        Row(
            equation(
                notation.activity(*unit),
                formula("{own} / ({total})", own=exponential(unit[1]), total=total),
                notation.number(trace.activity(unit), "forward"),
            ),
            remark=writer.project.dataset.output_names[unit[1]],
        )
        for unit in writer.walk.units
    ]
    own, other = (rf"\exp {notation.net_input(depth, index).latex}" for index in "kj")
    symbols = [rf"{notation.activity(depth, 'k').latex} = \frac{{{own}}}{{\sum_j {other}}}"]
    return writer.explanation(
        tr("Softmax"), tr("The net inputs become probabilities that add up to 1."), symbols, rows
    )


def _error_templates(writer: Writer) -> tuple[str, str]:
    """One output's term, and what surrounds their sum."""
    if writer.head.loss == "squared":
        return "({y} − {t})²", "½ × [{sum}]"
    return (
        "{t} × ln {y}" if writer.head.function == "softmax" else "{t} × ln {y} + (1 − {t}) × ln(1 − {y})"
    ), "−[{sum}]"


def explain_error(writer: Writer) -> Explanation:
    notation, trace, depth = writer.notation, writer.trace, writer.architecture.depth
    after = writer.stop.phase == Phase.AFTER
    term, whole = _error_templates(writer)
    # Of many classes, only the true one has a term that is not 0.
    is_sparse = (
        writer.head.loss == "cross_entropy" and writer.head.function == "softmax" and len(trace.targets) > 5
    )
    outputs = [number for number, target in enumerate(trace.targets) if target or not is_sparse]

    def numbers(place: int) -> Math:
        output = notation.number(trace.activity((depth, outputs[place]), after), "forward")
        return formula(term, y=output, t=notation.factor(trace.targets[outputs[place]]))

    error, objective = (trace.error_after, trace.objective_after) if after else (trace.error, trace.objective)
    rows = [
        Row(
            equation(
                notation.error,
                formula(whole, sum=writer.listed(len(outputs), numbers)),
                notation.number(error),
            )
        )
    ]
    general = formula(term.replace(" × ", " "), y=notation.activity(depth, "k"), t=notation.target("k")).latex
    total = r"\sum_k " if writer.architecture.outputs > 1 else ""
    body = (
        rf"\frac{{1}}{{2}}{total}{general}"
        if writer.head.loss == "squared"
        else rf"-{total}\left[{general}\right]"
    )
    symbols = [f"{notation.error.latex} = {body}"]
    if penalties := trace.penalty_values(after):
        terms = [notation.number(value) for value in (error, *(penalty.value for penalty in penalties))]
        rows.append(
            Row(
                equation(notation.objective, added(terms), notation.number(objective)),
                remark=tr("with the penalty"),
            )
        )
        parts = [notation.error.latex, *(_PENALTY_FORMULAS[penalty.name] for penalty in penalties)]
        symbols.append(f"{notation.objective.latex} = {' + '.join(parts)}")
    if not after:
        return writer.explanation(
            tr("The error"), tr("How far the output is from this example’s target."), symbols, rows
        )
    change = formula(
        "{before} → {after}", before=notation.number(trace.objective), after=notation.number(objective)
    )
    verdict = (
        tr("it fell")
        if objective < trace.objective
        else tr("it rose")
        if objective > trace.objective
        else tr("no change")
    )
    rows.append(Row(formula("{name}:\u2003{change}", name=notation.objective, change=change), remark=verdict))
    sentence = tr("The same example through the new weights. Nothing has changed until you apply the update.")
    return writer.explanation(tr("The error after the update"), sentence, symbols, rows)
