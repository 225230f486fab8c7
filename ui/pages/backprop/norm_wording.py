"""The words and formulas of layer and batch normalization: forward, backward, and the running statistics."""

from playground.network.layers.normalization import RUNNING_SHARE
from playground.network.links import SCALE, SHIFT, Link, Unit
from playground.topics.backprop.norm_trace import (
    NormTrace,
    RunningUpdate,
    is_coupled,
    running_updates,
    trace_norm,
    uses_running_statistics,
)
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import Walk

from ...base.text import tr
from ...figures import names
from ...figures.explanation import Row, Writer, added, derivative, equation
from ...figures.notation import Math, Notation, formula, joined


def _side_by_side(*parts: Math) -> Math:
    return joined(",\u2003", parts)


def _mean_of(terms: list[Math], count: int) -> Math:
    return formula(f"[{{sum}}] / {count}", sum=added(terms))


def _term(notation: Notation, value: float, spread: float, tone: str = "", is_alone: bool = False) -> Math:
    """A number that is divided by s in the end. It keeps more decimals if it is small, or if s is."""
    return notation.dividend(value, min(spread, abs(value)) or spread, tone, is_alone)


def _is_across_units(writer: Writer) -> bool:
    return writer.architecture.layer(writer.stop.layer).norm == "layer"


def _group_remark(writer: Writer, norm: NormTrace) -> str:
    if _is_across_units(writer):
        return tr("over the layer’s {count:,} net inputs", count=norm.count)
    if writer.windows:
        return tr("over the map’s {count:,} net inputs in this update", count=norm.count)
    return tr("over the batch’s {count:,} examples", count=norm.count)


def _group_row(writer: Writer, math: Math, remark: str = "") -> Row:
    return Row(math, remark=remark, is_common=_is_across_units(writer) or bool(writer.windows))


def statistics_rows(writer: Writer, unit: Unit, piece: int) -> list[Row]:
    """μ, σ² and s."""
    notation, norm = writer.notation, trace_norm(writer.trace, unit, piece)
    mean, variance, spread = (notation.statistic(letter, *unit, piece) for letter in ("μ", "σ²", "s"))
    square, center = notation.precise(norm.variance, is_alone=True), _term(notation, norm.mean, norm.spread)
    root = formula("√({square} + {tiny})", square=square, tiny=notation.setting(norm.epsilon))
    spread = equation(spread, root, notation.precise(norm.spread, is_alone=True))
    mean_value = _term(notation, norm.mean, norm.spread, is_alone=True)
    if not norm.measures:
        known = _side_by_side(equation(mean, mean_value), equation(variance, square), spread)
        return [Row(known, remark=tr("the running statistics"))]

    def member(place: int) -> Math:
        return _term(notation, norm.net_inputs[place], norm.spread)

    members = writer.folded(norm.net_inputs, member)
    squares = writer.folded(norm.squares, lambda n: formula("({a} − {mean})²", a=member(n), mean=center))
    return [
        _group_row(
            writer, equation(mean, _mean_of(members, norm.count), mean_value), _group_remark(writer, norm)
        ),
        _group_row(writer, _side_by_side(equation(variance, _mean_of(squares, norm.count), square), spread)),
    ]


def forward_row(writer: Writer, unit: Unit, piece: int) -> Row:
    """From the net input to the activation's argument."""
    notation, trace, norm = writer.notation, writer.trace, trace_norm(writer.trace, unit, piece)
    value = trace.inner(unit, "standardized", piece)
    net_input, mean = (
        _term(notation, each, norm.spread) for each in (trace.net_input(unit, piece), norm.mean)
    )
    ratio = formula("({a} − {mean}) / {s}", a=net_input, mean=mean, s=notation.precise(norm.spread))
    scale, shift = notation.factor(norm.scale), notation.factor(norm.shift)
    moved = formula("{scale} × {value} + {shift}", scale=scale, value=notation.factor(value), shift=shift)
    argument = notation.number(trace.inner(unit, "argument", piece))
    return Row(
        _side_by_side(
            equation(notation.standardized(*unit, piece), ratio, notation.number(value)),
            equation(notation.argument(*unit, piece), moved, argument),
        )
    )


def forward_symbols(writer: Writer) -> list[str]:
    notation, place = writer.notation, (writer.stop.layer, writer.index, "p")
    if not writer.architecture.layer(writer.stop.layer).norm:
        return []
    mean, variance, spread = (notation.statistic(letter, *place).latex for letter in ("μ", "σ²", "s"))
    standardized = notation.standardized(*place).latex
    return [
        rf"{spread} = \sqrt{{{variance} + \varepsilon}}",
        rf"{standardized} = \frac{{{notation.net_input(*place).latex} - {mean}}}{{{spread}}}",
        rf"{notation.argument(*place).latex} = {notation.scale(*place).latex}\,{standardized}"
        rf" + {notation.shift(*place).latex}",
    ]


def forward_sentence(writer: Writer) -> str:
    if not writer.architecture.layer(writer.stop.layer).norm:
        return ""
    if uses_running_statistics(writer.trace, writer.stop.layer):
        return single_example_sentence()
    if _is_across_units(writer):
        return tr("All the layer’s net inputs are standardized together, and then scaled and shifted.")
    if writer.windows:
        return tr("A map is standardized over all its positions and examples, and then scaled and shifted.")
    return tr("The net input is standardized over the batch’s examples, and then scaled and shifted.")


def single_example_sentence() -> str:
    return tr("One example has no variance, so batch normalization uses its running statistics.")


def speaks_of_single_example(walk: Walk) -> bool:
    """Whether this stop's explanation says that the running statistics stand in for those of a batch."""
    if walk.stop.phase in (Phase.FORWARD, Phase.BACKWARD):
        return uses_running_statistics(walk.trace, walk.stop.layer)
    return walk.stop.phase in (Phase.INPUT, Phase.AFTER) and uses_running_statistics(walk.trace)


def adjoint_row(writer: Writer, unit: Unit, piece: int, product: Math) -> Row:
    """Back through the activation, which is the `product`, and then through the scale."""
    notation, trace, norm = writer.notation, writer.trace, trace_norm(writer.trace, unit, piece)
    moved, own = (trace.inner_adjoint(unit, inner, piece) for inner in ("argument", "standardized"))
    scaled = formula(
        "{scale} × {moved}",
        scale=notation.factor(norm.scale),
        moved=_term(notation, moved, norm.spread, "backward"),
    )
    moved_value, value = (
        _term(notation, each, norm.spread, "backward", is_alone=True) for each in (moved, own)
    )
    return Row(
        _side_by_side(
            equation(notation.error_by(notation.argument(*unit, piece)), product, moved_value),
            equation(notation.adjoint(*unit, piece), scaled, value),
        )
    )


def means_rows(writer: Writer, unit: Unit, piece: int) -> list[Row]:
    notation, norm = writer.notation, trace_norm(writer.trace, unit, piece)
    if not norm.measures:
        return []
    adjoints, standardized = norm.adjoints.left, norm.adjoints.right

    def adjoint(place: int) -> Math:
        return _term(notation, adjoints[place], norm.spread, "backward")

    def product(place: int) -> Math:
        return formula("{g}×{a}", g=adjoint(place), a=notation.factor(standardized[place]))

    sums = writer.folded(adjoints, adjoint), writer.folded(norm.adjoints.products, product)
    values, remarks = (norm.mean_adjoint, norm.mean_product), (_group_remark(writer, norm), "")
    return [
        _group_row(
            writer,
            equation(name, _mean_of(terms, norm.count), _term(notation, value, norm.spread, is_alone=True)),
            remark,
        )
        for name, terms, value, remark in zip(notation.group_means(), sums, values, remarks, strict=True)
    ]


def delta_row(writer: Writer, unit: Unit, piece: int) -> Row:
    notation, trace, norm = writer.notation, writer.trace, trace_norm(writer.trace, unit, piece)
    parts = {
        "g": _term(notation, trace.inner_adjoint(unit, "standardized", piece), norm.spread, "backward"),
        "s": notation.precise(norm.spread),
        "a": notation.factor(trace.inner(unit, "standardized", piece)),
        "mean": _term(notation, norm.mean_adjoint, norm.spread),
        "product": _term(notation, norm.mean_product, norm.spread),
    }
    sides = [formula("{g} / {s}", **parts)]
    if norm.measures:
        routes = added([notation.factor(route) for route in norm.routes])
        sides = [formula("{g}/{s} − {mean}/{s} − {a}×{product}/{s}", **parts), routes]
    result = notation.number(trace.delta(unit, piece), "backward")
    return Row(equation(notation.delta(*unit, piece), *sides, result), writer.walk.checks[unit, piece])


def backward_symbols(writer: Writer, product: str) -> list[str]:
    """`product` is what comes back through the activation."""
    notation, place = writer.notation, (writer.stop.layer, writer.index, "p")
    adjoint, spread = notation.adjoint(*place).latex, notation.statistic("s", *place).latex
    mean, mean_product = (each.latex for each in notation.group_means())
    routes = [adjoint]
    if not uses_running_statistics(writer.trace, writer.stop.layer):
        routes += [mean, rf"{notation.standardized(*place).latex}\,{mean_product}"]
    moved = derivative(notation.error, notation.argument(*place))
    return [
        f"{moved} = {product}",
        rf"{adjoint} = {notation.scale(*place).latex}\,{moved}",
        f"{notation.delta(*place).latex} = "
        + " - ".join(rf"\frac{{{route}}}{{{spread}}}" for route in routes),
    ]


def backward_sentence(writer: Writer) -> str:
    if not writer.architecture.layer(writer.stop.layer).norm:
        return ""
    if uses_running_statistics(writer.trace, writer.stop.layer):
        return tr(
            "One example uses the running statistics. They are constants, so δ has only its direct term."
        )
    return tr("δ has three terms: a direct one, one through the mean, and one through the variance.")


def coupling_sentence(writer: Writer) -> str:
    if not is_coupled(writer.trace, writer.stop.layer):
        return ""
    return tr(
        "Batch normalization couples the examples, so {error} sums their errors.",
        error=writer.notation.letters["error"],
    )


def gradient_term(writer: Writer, source: int, layer: int, unit: int | str, piece: int | str) -> str:
    """One unit's share in the gradient of a scale or a shift."""
    notation = writer.notation
    moved = derivative(notation.error, notation.argument(layer, unit, piece))
    return rf"{moved}\,{notation.standardized(layer, unit, piece).latex}" if source == SCALE else moved


def gradient_symbols(writer: Writer) -> list[str]:
    """The error's gradients for any scale and shift of the stop."""
    notation, place, symbols = writer.notation, (writer.stop.layer, writer.index, "p"), []
    if not writer.architecture.layer(writer.stop.layer).norm:
        return []
    for source, weight in ((SCALE, notation.scale(*place)), (SHIFT, notation.shift(*place))):
        term, error = (
            r"\sum_{r,c} " * bool(writer.windows) + gradient_term(writer, source, *place),
            notation.error,
        )
        if writer.trace.batch.size > 1:
            term, error = rf"\frac{{1}}{{B}}\sum_n \Big[{term}\Big]_n", notation.mean_error
        symbols.append(f"{derivative(error, weight)} = {term}")
    return symbols


def gradient_sentence(link: Link) -> str:
    if link.source == SCALE:
        return tr(
            "What comes back through the activation, times the standardized value that the scale multiplies."
        )
    return tr("The shift is only added, so it gets what comes back through the activation.")


def _running_row(writer: Writer, update: RunningUpdate) -> Row:
    notation, (layer, number), parts = writer.notation, update.unit, []
    corrections = ("", f" × {update.members}/{update.members - 1}")
    for place, (letter, correction) in enumerate(zip(("μ", "σ²"), corrections, strict=True)):
        parts.append(
            formula(
                "{name} ← {kept} × {old} + {share} × {seen}" + correction + " = {new}",
                name=notation.statistic(letter, layer, number, update.piece),
                kept=notation.setting(1 - RUNNING_SHARE),
                old=notation.factor(update.old[place]),
                share=notation.setting(RUNNING_SHARE),
                seen=notation.factor(update.of_batch[place]),
                new=notation.number(update.new[place]),
            )
        )
    return Row(_side_by_side(*parts), remark=names.layer_name(writer.project, layer))


def running_working(writer: Writer) -> tuple[str, list[str], list[Row]]:
    """The sentence, the symbols and the rows of the running statistics' update."""
    if not (updates := running_updates(writer.trace)):
        stay = tr("One example is no batch, so the running statistics stay as they are.")
        return stay if writer.trace.network.batch_norms else "", [], []
    rows = [_running_row(writer, update) for update in updates[: writer.shown(len(updates))]]
    sentence = tr("The running statistics move toward the batch’s, which were taken over n numbers.")
    if len(rows) < len(updates):
        words = tr("the first {shown:,} of {count:,}", shown=len(rows), count=len(updates))
        rows[-1] = Row(rows[-1].math, remark=f"{rows[-1].remark} · {words}")
    kept, share = f"{1 - RUNNING_SHARE:g}", f"{RUNNING_SHARE:g}"
    symbols = [
        rf"\mu \leftarrow {kept}\,\mu + {share}\,\mu_B",
        rf"\sigma^2 \leftarrow {kept}\,\sigma^2 + {share}\,\sigma_B^2\,\frac{{n}}{{n - 1}}",
    ]
    return sentence, symbols, rows
