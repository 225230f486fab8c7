"""The words and the arithmetic of one Gibbs draw, and of one update."""

from playground.data.examples import subscript
from playground.relatives.boltzmann import Machine
from playground.topics.relatives.correlation_learning import Update
from playground.topics.relatives.gibbs import Turn

from ....base.text import tr
from ....figures.explanation import Explanation, Row, added, equation
from ....figures.notation import Notation, formula, symbol


def unit_name(unit: int) -> str:
    return f"s{subscript(unit + 1)}"


def link_name(link: tuple[int, int]) -> str:
    first, second = (subscript(unit + 1) for unit in link)
    return f"b{first}" if first == second else f"w{first}{second}"


def state_names(units: int) -> list[str]:
    return [f"{number:0{units}b}" for number in range(2**units)]


def explain_turn(machine: Machine, turn: Turn, notation: Notation) -> Explanation:
    unit, letter, number, factor = turn.unit, notation.letters["net"], notation.number, notation.factor
    net, state = symbol(letter, str(unit + 1)), symbol("s", str(unit + 1))
    terms = [
        formula("{w}×{s}", w=factor(machine.weights[unit, other]), s=factor(turn.before[other], "forward"))
        for other in range(machine.units)
        if other != unit
    ]
    is_on = bool(turn.after[unit])
    chance = equation(
        formula("p({s} = 1)", s=state),
        formula("σ({a} / {t})", a=number(turn.net_input), t=number(turn.temperature)),
        number(turn.chance),
    )
    drawn = formula(
        "u = {u} {sign} {p}, {s} ← {value}",
        u=number(turn.uniform),
        sign=formula("<" if is_on else "≥"),
        p=number(turn.chance),
        s=state,
        value=number(turn.after[unit], "forward"),
    )
    before, after = map(number, turn.energies)
    rows = [
        Row(equation(net, added([number(machine.biases[unit]), *terms]), number(turn.net_input))),
        Row(chance),
        Row(drawn, remark=tr("u is drawn between 0 and 1")),
        Row(formula("E: {before} → {after}", before=before, after=after), remark=tr("the energy")),
    ]
    return Explanation(
        tr("Sweep {sweep:,}, unit {unit}", sweep=turn.sweep, unit=unit + 1),
        tr("The net input is how far the energy falls if this unit is on."),
        rf"{letter}_i = b_i + \sum_j w_{{ij}} s_j,\qquad p(s_i = 1) = \sigma({letter}_i / T)",
        rows,
    )


def explain_update(update: Update, link: tuple[int, int], rate: float, notation: Notation) -> Explanation:
    first, second = (str(unit + 1) for unit in link)
    is_bias = first == second
    name = symbol("b", first) if is_bias else symbol("w", first + second)
    before = update.moment.machine.parameters[link]
    step = formula(
        "{name} ← {before} + {rate} × ({clamped} − {free}) = {after}",
        name=name,
        before=notation.number(before),
        rate=notation.setting(rate),
        clamped=notation.factor(update.correlations.clamped[link], "forward"),
        free=notation.factor(update.correlations.free[link], "backward"),
        after=notation.number(update.after.parameters[link]),
    )
    weight, product = ("b_i", "s_i") if is_bias else ("w_{ij}", "s_i s_j")
    mean = rf"\langle {product} \rangle"
    return Explanation(
        tr("The next update of {name}", name=link_name(link)),
        tr("It grows if this unit is on more often when clamped (+) than when free (−).")
        if is_bias
        else tr("It grows if both units are on together more often when clamped (+) than when free (−)."),
        rf"{weight} \leftarrow {weight} + {notation.rate.latex} ({mean}^{{+}} - {mean}^{{-}})",
        [Row(step)],
    )
