"""The words and formulas of each penalty: its term in the objective, and in a weight's gradient."""

import numpy as np

from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.penalty_trace import DecayGroup
from playground.topics.backprop.trace import PenaltyTerm
from playground.training.penalties.base import Symbols
from playground.training.penalties.regularization import L2, WEIGHT_SUMS

from ...base.text import tr
from ...figures import names
from ...figures.explanation import Row, Writer, added, equation
from ...figures.notation import Math, formula, symbol
from . import sharing_wording

_OMEGAS = {"tangent": symbol("Ω", "t"), "tikhonov": symbol("Ω", "J")}


def has_long_working(project: Project) -> bool:
    """Whether some penalty is more than a sum over the weights, and so needs rows of its own."""
    return any(penalty.name not in WEIGHT_SUMS for penalty in project.objective.penalties)


def _symbols(writer: Writer, terms: list[PenaltyTerm]) -> list[Symbols]:
    used = {term.name for term in terms}
    return [penalty.symbols for penalty in writer.project.objective.penalties if penalty.name in used]


def value_symbols(writer: Writer) -> tuple[list[str], list[str]]:
    """The penalties' terms, and the definitions that those need."""
    symbols = _symbols(writer, writer.walk.penalties.values)
    return [each.value for each in symbols], [each.definition for each in symbols if each.definition]


def gradient_symbols(writer: Writer, weight: Math) -> list[str]:
    terms = [term for terms in writer.walk.penalties.gradients.values() for term in terms]
    return [each.gradient.format(w=weight.latex) for each in _symbols(writer, terms)]


def _groups(writer: Writer, by_input: bool) -> list[DecayGroup]:
    return [group for group in writer.walk.penalties.groups if (group.input is not None) == by_input]


def _group_terms(writer: Writer, by_input: bool) -> list[Math]:
    """One term for each group of weights. Only those by input are folded, as there may be hundreds."""
    notation, groups = writer.notation, _groups(writer, by_input)

    def term(place: int) -> Math:
        strength, squares = notation.setting(groups[place].strength), notation.precise(groups[place].squares)
        return formula("{strength}×{sum}", strength=strength, sum=squares)

    if by_input:
        return writer.folded([group.strength * group.squares for group in groups], term)
    return [term(place) for place in range(len(groups))]


def value_term(writer: Writer, penalty: PenaltyTerm) -> Math:
    notation = writer.notation
    if penalty.name in ("layers", "inputs"):
        return formula("½ × [{groups}]", groups=added(_group_terms(writer, penalty.name == "inputs")))
    is_halved = penalty.name in WEIGHT_SUMS and WEIGHT_SUMS[penalty.name].is_halved
    template, half = ("½ × {strength} × {sum}", 0.5) if is_halved else ("{strength} × {sum}", 1.0)
    total = notation.factor(penalty.value / penalty.strength / half)
    return formula(template, strength=notation.setting(penalty.strength), sum=total)


def _group_row(writer: Writer, group: DecayGroup) -> Row:
    notation, weights = writer.notation, group.weights
    terms = writer.folded(weights**2, lambda n: formula("{w}²", w=notation.factor(weights[n])))
    if group.input is None:
        letter = symbol("b" if group.is_bias else "w", above=f"({group.layer})")
        words = tr("the biases of layer {number}") if group.is_bias else tr("the weights into layer {number}")
        remark = words.format(number=group.layer)
    else:
        letter = symbol("w", f"·{group.input + 1}")
        remark = tr("the weights that leave {input}", input=names.unit_name(writer.project, (0, group.input)))
    working = equation(formula("‖{w}‖²", w=letter), added(terms), notation.number(group.squares))
    return Row(working, remark=remark)


def _slope_rows(writer: Writer, name: str) -> list[Row]:
    """Work out Ω from the outputs' slopes, and for tangent propagation the steepest slope as well."""
    notation, trace = writer.notation, writer.walk.penalties.slopes[name]
    slopes = trace.slopes.ravel()
    squares = writer.folded(slopes**2, lambda n: formula("{u}²", u=notation.factor(slopes[n])), True)
    working = formula("½ × [{sum}]", sum=added(squares))
    total = equation(_OMEGAS[name], working, notation.number(0.5 * float(slopes @ slopes)))
    if name == "tikhonov":
        return [Row(total, remark=tr("Tikhonov: the slope of each output by each input"))]
    direction, output = divmod(int(np.abs(slopes).argmax()), trace.slopes.shape[1])
    steepest = equation(
        formula("(J{tangent}){k}", tangent=symbol("τ", str(direction + 1)), k=symbol("", str(output + 1))),
        added(writer.products(trace.slope_sum(direction, output), "", "forward")),
        notation.number(trace.slopes[direction, output]),
    )
    return [
        Row(total, remark=tr("tangent propagation: the slope of each output along each tangent τ")),
        Row(steepest, remark=tr("the steepest: a row of the Jacobian J, times the tangent")),
    ]


def value_rows(writer: Writer) -> list[Row]:
    """The rows that work out the sums in `value_term`."""
    penalties = writer.walk.penalties
    by_input = _groups(writer, by_input=True)
    groups = _groups(writer, by_input=False) + by_input[: writer.shown(len(by_input))]
    rows = [_group_row(writer, group) for group in groups]
    rows += sharing_wording.value_rows(writer) if penalties.mixture else []
    return rows + [row for name in penalties.slopes for row in _slope_rows(writer, name)]


def slope_sentence(writer: Writer) -> str:
    if not (writer.walk.penalties.slopes and writer.trace.network.differs_in_training):
        return ""
    return tr("The penalty takes the slopes of the network as it predicts, with all its units.")


def share_term(writer: Writer, link: Link, penalty: PenaltyTerm) -> Math:
    """What a penalty adds to a weight's gradient."""
    notation, weight = writer.notation, writer.trace.weight(link)
    if penalty.name in _OMEGAS:
        factor = notation.factor(penalty.value / penalty.strength)
    elif penalty.name == "sharing":
        factor = formula("[{pulls}]", pulls=sharing_wording.pulls(writer, link))
    else:
        template = WEIGHT_SUMS.get(penalty.name, L2).worked_slope
        factor = formula(template, w=notation.number(weight), W=notation.factor(weight))
    return formula("{strength}×{factor}", strength=notation.setting(penalty.strength), factor=factor)


def share_rows(writer: Writer, link: Link) -> list[Row]:
    """The rows that work out the numbers in `share_term`, at a stop with a single weight."""
    notation, penalties, rows = writer.notation, writer.walk.penalties, []
    for penalty in penalties.gradients[link]:
        if penalty.name == "sharing":
            rows += sharing_wording.responsibility_rows(writer, link)
        elif penalty.name in penalties.slopes:
            name = formula("∂{omega}/∂{w}", omega=_OMEGAS[penalty.name], w=notation.weight(link))
            terms = writer.products(penalties.slopes[penalty.name].gradient_sum(), "", "", largest_first=True)
            working = equation(name, added(terms), notation.number(penalty.value / penalty.strength))
            rows.append(Row(working, remark=tr("each slope, times how it changes with this weight")))
    return rows
