"""The words and the arithmetic of a Hebbian weight, and of each stop of a recall."""

from collections.abc import Sequence

import numpy as np

from playground.relatives.hopfield import Hopfield
from playground.topics.relatives.recall import Recall
from playground.topics.relatives.spurious import Likeness

from ....base.text import MINUS, tr
from ....figures.explanation import Explanation, Row, added, equation
from ....figures.notation import Math, Notation, formula, symbol

# A sum of more terms is folded.
_MOST_TERMS = 6
_FOLDED_TERMS = 4
_ENERGY = r"E=-\tfrac{1}{2}\sum_{i}\sum_{j}w_{ij}s_is_j"
_OVERLAP = r"m_p=\frac{1}{N}\sum_{i}\xi_i^{(p)}s_i"


def signed(state: float) -> str:
    return "+1" if state > 0 else f"{MINUS}1"


def outcome_name(outcome: Likeness) -> str:
    numbers = [each + 1 for each in outcome.patterns]
    if outcome.kind == "stored":
        return tr("pattern {number}", number=numbers[0])
    if outcome.kind == "inverse":
        return tr("inverse of pattern {number}", number=numbers[0])
    if outcome.kind == "mixture":
        a, b, c = (f"{MINUS * (sign < 0)}{n}" for n, sign in zip(numbers, outcome.signs, strict=True))
        return tr("mixture of {a}, {b} and {c}", a=a, b=b, c=c)
    return tr("a spurious state")


def _outcome_sentence(recall: Recall) -> str:
    outcome = recall.outcome
    if outcome.kind == "stored":
        if len(recall.sources) == 1 and outcome.patterns != (recall.chosen,):
            return tr("A whole sweep has flipped no unit. This is a stored pattern, but not the chosen one.")
        return tr("A whole sweep has flipped no unit, and the state is a stored pattern.")
    if outcome.kind == "inverse":
        return tr("This state is spurious: nobody stored it. Flipping every unit leaves the energy as it is.")
    if outcome.kind == "mixture":
        return tr(
            "This state is spurious: nobody stored it. Each unit follows the majority of three patterns. "
            "A minus marks one that votes with its inverse."
        )
    nearest = outcome_name(outcome._replace(kind="stored" if outcome.signs[0] > 0 else "inverse"))
    return tr(
        "Nobody stored this state, but no flip lowers its energy. "
        "Nearest: {nearest}. Units that differ from it: {count}.",
        nearest=nearest,
        count=outcome.distance,
    )


class Wording:
    def __init__(self, notation: Notation) -> None:
        self._notation, self._net = notation, notation.letters["net"]

    def _sum(self, left: Sequence[float], right: Sequence[float], most: int = _MOST_TERMS) -> Math:
        """The products of two lists. Folded ones are given as their total, so it still adds up by hand."""
        factor, shown = self._notation.factor, len(left) if len(left) <= most else _FOLDED_TERMS
        pairs = zip(left[:shown], right[:shown], strict=True)
        terms = [formula("{a}×{b}", a=factor(a), b=factor(b, "forward")) for a, b in pairs]
        if shown < len(left):
            rest = formula("(⋯ = {rest})", rest=self._number(float(np.dot(left[shown:], right[shown:]))))
            terms.append(self._notation.toned(rest, "muted"))
        return added(terms)

    def _number(self, value: float) -> Math:
        """All these numbers are exact in two decimals, so more would only show rounding errors."""
        return self._notation.number(round(value, 2) + 0.0)

    def weight(self, network: Hopfield, to: int, source: int) -> Explanation:
        title = tr("The weight between units {one} and {other}", one=to + 1, other=source + 1)
        name, result = symbol("w", f"{to + 1},{source + 1}"), self._number(network.weights[to, source])
        rule = r"w_{ij}=w_{ji}=\frac{1}{N}\sum_{p}\xi_i^{(p)}\xi_j^{(p)},\qquad w_{ii}=0"
        if to == source:
            return Explanation(title, tr("No unit is linked to itself."), rule, [Row(equation(name, result))])
        sentence = tr(
            "Hebb’s rule: a pattern ξ adds 1 if the two units agree in it, and −1 if they differ. "
            "N is the number of units."
        )
        one, other = network.patterns.T[[to, source]].tolist()
        votes = self._sum(one, other, most=len(one))
        divided = formula("({votes}) / {size}", votes=votes, size=self._number(network.size))
        return Explanation(title, sentence, rule, [Row(equation(name, divided, result))])

    def stop(self, recall: Recall, stop: int) -> Explanation:
        if stop == 0:
            sentence = tr(
                "Units that differ from the original: {count} of {size}. "
                "Each step gives one unit the sign of its net input.",
                count=int((recall.start != recall.original).sum()),
                size=recall.network.size,
            )
            return self._whole_state(recall, stop, tr("The start"), sentence)
        if stop == recall.end:
            title = tr("At rest: {outcome}", outcome=outcome_name(recall.outcome))
            return self._whole_state(recall, stop, title, _outcome_sentence(recall))
        return self._visit(recall, stop)

    def _whole_state(self, recall: Recall, stop: int, title: str, sentence: str) -> Explanation:
        network, state, number = recall.network, recall.state_at(stop), self._number
        products = self._sum(network.net_inputs(state).tolist(), state.tolist())
        energy = equation(symbol("E"), formula("−½ × ({sum})", sum=products), number(recall.energies[stop]))
        differing = int((state != network.patterns[recall.chosen]).sum())
        counted = formula(
            "({same} − {other}) / {size}",
            same=number(network.size - differing),
            other=number(differing),
            size=number(network.size),
        )
        overlap = number(network.overlaps(state)[recall.chosen])
        rows = [
            Row(energy, remark=tr("net input × state, for each unit")),
            Row(
                equation(symbol("m", str(recall.chosen + 1)), counted, overlap),
                remark=tr("units that agree, less those that differ"),
            ),
        ]
        return Explanation(title, sentence, rf"{_ENERGY},\qquad {_OVERLAP}", rows)

    def _visit(self, recall: Recall, stop: int) -> Explanation:
        network, (unit, net_input, flips) = recall.network, recall.visits[stop - 1]
        before, after, notation = recall.state_at(stop - 1), recall.state_at(stop), self._notation
        title = tr("Unit {number}, in sweep {sweep}", number=unit + 1, sweep=recall.sweep_of(stop))
        if flips:
            sentence = tr(
                "Its net input has the other sign, so it flips to {state}.", state=signed(after[unit])
            )
        elif net_input:
            sentence = tr(
                "It has the sign of its net input already, so it stays at {state}.", state=signed(after[unit])
            )
        else:
            sentence = tr("Its net input is exactly 0, so it stays at {state}.", state=signed(after[unit]))
        name, net = symbol(self._net, str(unit + 1)), self._number(net_input)
        products = self._sum(*(np.delete(each, unit).tolist() for each in (network.weights[unit], before)))
        rows = [Row(equation(name, products, net), remark=tr("weight × state"))]
        count = len(network.patterns)
        if network.size > _MOST_TERMS:
            # The same sum, ordered by patterns, is short enough to be checked whole.
            by_patterns = formula(
                "{sum} − {load}×{state}",
                sum=self._sum(network.overlaps(before).tolist(), network.patterns[:, unit].tolist(), count),
                load=self._number(count / network.size),
                state=notation.factor(before[unit], "forward"),
            )
            remark = tr("overlap × this unit in each pattern, less the missing link to itself")
            rows.append(Row(equation(name, by_patterns, net), remark=remark))
        change = formula(
            "{energy} − ({new} − {old})×{net}",
            energy=self._number(recall.energies[stop - 1]),
            new=notation.number(after[unit], "forward"),
            old=notation.factor(before[unit], "forward"),
            net=notation.factor(net_input),
        )
        rows.append(Row(equation(symbol("E"), change, self._number(recall.energies[stop]))))
        a = f"{self._net}_i"
        symbols = rf"{a}=\sum_{{j}}w_{{ij}}s_j,\qquad s_i\leftarrow\operatorname{{sign}}({a}),"
        symbols += rf"\qquad \Delta E=-\Delta s_i\,{a}"
        return Explanation(title, sentence, symbols, rows)
