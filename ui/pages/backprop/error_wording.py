"""The words and formulas of the error, before the update and after it."""

from playground.topics.backprop.stops import Phase

from ...base.text import tr
from ...figures.explanation import MOST_TERMS, Explanation, Row, Writer, added, equation, sentences
from ...figures.notation import Math, Notation, formula, joined, juxtaposed
from . import mixture_wording, norm_wording
from .forward_wording import softmax_parts
from .penalty_wording import slope_sentence, value_rows, value_symbols, value_term

# By output function: one output's term of the cross-entropy.
_CROSS_ENTROPY = {"logistic": "{t} × ln {y} + (1 − {t}) × ln(1 − {y})", "softmax": "{t} × ln {y}"}
_NEAREST_TO_ONE = 1e-4
_SQUARED = "({y} − {t})²"


def weighted(writer: Writer, template: str) -> str:
    """The template with the target's weight r as its first factor, if the error has such weights."""
    return f"{{r}} × {template}" if writer.trace.target_weights else template


def weight_number(writer: Writer, output: int) -> dict[str, Math]:
    weights = writer.trace.target_weights
    return {"r": writer.notation.setting(weights[output])} if weights else {}


def _squared_error(writer: Writer, after: bool) -> Math:
    notation, trace = writer.notation, writer.trace
    outputs = trace.outputs_after if after else trace.outputs

    def term(k: int) -> Math:
        y, t = notation.number(outputs[k], "forward"), notation.factor(trace.targets[k])
        return formula(weighted(writer, _SQUARED), y=y, t=t, **weight_number(writer, k))

    terms = writer.folded((2 / writer.head.error_factor * trace.error_terms(after)).tolist(), term)
    if writer.head.error_factor == 2:
        return added(terms)
    return formula("½ × [{sum}]" if len(terms) > 1 else "½ × {sum}", sum=added(terms))


def _cross_entropy(writer: Writer, after: bool) -> Math:
    """The logarithm of an output that is too near 0 or 1 to show is written with the net input."""
    notation, trace, depth = writer.notation, writer.trace, writer.architecture.depth
    outputs, targets = trace.outputs_after if after else trace.outputs, trace.targets
    net_inputs = trace.net_inputs(depth, after)[0]
    is_softmax = writer.head.function == "softmax"
    # Of many classes, only the true one has a term that is not 0.
    is_sparse = is_softmax and (len(targets) > MOST_TERMS or not outputs.all())
    counted = [k for k, target in enumerate(targets) if target or not is_sparse]

    def term(place: int) -> Math:
        k = counted[place]
        target = notation.factor(targets[k])
        if is_softmax and not outputs[k]:
            exponents, total = softmax_parts(writer, after)
            return formula("{t} × ({own} − ln({total}))", t=target, own=exponents[k], total=total)
        if not is_softmax and (not outputs[k] or 1 - outputs[k] < _NEAREST_TO_ONE):
            plus, minus = notation.number(net_inputs[k]), notation.number(-net_inputs[k])
            return formula("{t} × ln σ({plus}) + (1 − {t}) × ln σ({minus})", t=target, plus=plus, minus=minus)
        output = notation.probability(outputs[k])
        return formula(_CROSS_ENTROPY[writer.head.function], t=target, y=output)

    return formula("−[{sum}]", sum=added(writer.folded((-trace.error_terms(after)[counted]).tolist(), term)))


def error_formula(notation: Notation) -> Math:
    head = notation.project.objective.head
    template = _SQUARED if head.loss == "squared" else _CROSS_ENTROPY[head.function]
    template = f"{{r}} × {template}" if head.target_weights else template
    letters = {"y": notation.activity(notation.architecture.depth, "k"), "t": notation.target("k")}
    term = formula(juxtaposed(template), **letters, r=notation.target_weight("k"))
    total = Math("∑<sub>𝑘</sub>\u2009", r"\sum_k ") if notation.architecture.outputs > 1 else formula("")
    if head.loss == "squared":
        factor = formula("") if head.error_factor == 2 else Math("½\u2009", r"\frac{1}{2}")
        return joined("", (factor, total, term))
    return joined(
        "", (Math("−", "{-}"), total, term if head.function == "softmax" else formula("[{term}]", term=term))
    )


def _objective_row(writer: Writer, error: float, objective: float) -> Row:
    notation, penalties = writer.notation, writer.walk.penalties.values
    products = [value_term(writer, penalty) for penalty in penalties]
    values = [notation.factor(penalty.value) for penalty in penalties]
    sides = (added([notation.number(error), *terms]) for terms in (products, values))
    remark = tr("with the penalty") if len(penalties) == 1 else tr("with the penalties")
    return Row(equation(notation.objective, *sides, notation.number(objective)), remark=remark)


def error_working(writer: Writer, after: bool, error: float) -> tuple[list[str], list[Row]]:
    if writer.is_mixture_output:
        symbols, rows = mixture_wording.error_working(writer)
        # After the update the rows share one line, so that the change in the error stays in sight.
        return symbols, [Row(joined(",\u2003", (row.math for row in rows)))] if after else rows
    notation = writer.notation
    numbers = (_squared_error if writer.head.loss == "squared" else _cross_entropy)(writer, after)
    row = Row(equation(notation.error, numbers, notation.number(error)))
    return [f"{notation.error.latex} = {error_formula(notation).latex}"], [row]


def mean_row(writer: Writer, after: bool) -> Row:
    notation, errors = writer.notation, writer.trace.batch_errors(after)
    terms = added(writer.folded(errors, lambda n: notation.factor(errors[n])))
    working = formula(f"[{{sum}}] / {len(errors)}", sum=terms)
    mean = equation(notation.mean_error, working, notation.number(writer.trace.mean_error(after)))
    return Row(mean, remark=tr("the mean over the batch"))


def explain_error(writer: Writer) -> Explanation:
    if writer.stop.softmax:
        return mixture_wording.explain_densities(writer)
    notation, trace = writer.notation, writer.trace
    after = writer.stop.phase == Phase.AFTER
    error, objective = (trace.error_after, trace.objective_after) if after else (trace.error, trace.objective)
    symbols, rows = error_working(writer, after, error)
    mean = notation.error
    if trace.batch.size > 1:
        mean, error = notation.mean_error, trace.mean_error(after)
        rows.append(mean_row(writer, after))
    if writer.walk.penalties.values:
        rows.append(_objective_row(writer, error, objective))
        terms, definitions = value_symbols(writer)
        symbols.append(f"{notation.objective.latex} = {' + '.join([mean.latex, *terms])}")
        symbols += definitions
    if not after:
        sentence = tr("How far the output is from this example’s target.")
        if trace.target_weights:
            sentence = tr("How far each output is from its target. A noisier target has a smaller weight r.")
        if writer.is_mixture_output:
            sentence = tr("The less likely the whole mixture finds the target, the larger the error.")
        sentence = sentences(sentence, slope_sentence(writer))
        return writer.explanation(tr("The error"), sentence, symbols, rows + value_rows(writer))
    change = formula(
        "{name}:\u2003{change}",
        name=notation.objective if writer.walk.penalties.values else mean,
        change=notation.change(trace.objective, objective),
    )
    verdict = tr("it fell") if objective < trace.objective else tr("it rose")
    rows.append(Row(change, remark=tr("no change") if objective == trace.objective else verdict))
    if writer.is_mixture_output:
        rows += mixture_wording.density_rows(writer)
    sentence = (
        tr("The same batch through the new weights.")
        if trace.batch.size > 1
        else tr("The same example through the new weights.")
    )
    masks = tr("The same units are dropped.") if trace.network.dropouts else ""
    running, running_symbols, running_rows = norm_wording.running_working(writer)
    sentence, rows = sentences(sentence, masks, running), rows + value_rows(writer) + running_rows
    return writer.explanation(tr("The error after the update"), sentence, symbols + running_symbols, rows)
