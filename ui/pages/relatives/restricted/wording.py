"""The words about the data, and the arithmetic of each stop of contrastive divergence."""

import numpy as np

from playground.arrays import Array
from playground.relatives.restricted import Draw
from playground.topics.relatives.bits import MOST_ROWS, Bits
from playground.topics.relatives.restricted_training import BATCH

from ....base.text import short, tr
from ....figures.explanation import MOST_TERMS, Explanation, Row, added, equation
from ....figures.notation import Math, Notation, formula, symbol
from .analyses import STOPS, Walk


def how_bits_are_made(bits: Bits) -> str:
    if bits.threshold is None:
        words = tr(
            "A column’s larger value is 1, and its smaller one 0. A category has a unit for each value. "
            "A gap takes the commoner value."
        )
    else:
        words = tr("A pixel above {threshold} is 1, and any other is 0.", threshold=short(bits.threshold))
    parts = [words, tr("The targets are not used.")]
    if bits.is_thinned:
        parts.append(tr("Only {most:,} evenly spaced rows are used.", most=MOST_ROWS))
    return " ".join(parts)


class Wording:
    def __init__(self, walk: Walk, notation: Notation) -> None:
        self._walk, self._step, self._notation = walk, walk.step, notation
        self._i, self._j, self._net = str(walk.visible + 1), str(walk.hidden + 1), notation.letters["net"]

    def explanation(self) -> Explanation:
        ways = self._data, self._up, self._down, self._again, self._update
        return dict(zip(STOPS, ways, strict=True))[STOPS[self._walk.stop]]()

    def _sum(self, index: str, bias: float, weights: Array, states: Array, total: float) -> Row:
        """Only the units that are on add their weights. The smallest of many are given as their total."""
        notation, active = self._notation, weights[states > 0]
        active = active[np.argsort(-np.abs(active), kind="stable")]
        shown = len(active) if len(active) <= MOST_TERMS + 1 else MOST_TERMS
        terms = [notation.number(bias), *map(notation.factor, active[:shown])]
        if shown < len(active):
            terms.append(
                notation.toned(formula("(⋯ = {rest})", rest=notation.number(active[shown:].sum())), "muted")
            )
        math = equation(symbol(self._net, index), added(terms), notation.number(total))
        return Row(math, remark=tr("the bias, and the weights of the units that are on"))

    def _chance(self, name: Math, net_input: float, chance: float, tone: str) -> Row:
        number = self._notation.number
        return Row(equation(name, formula("σ({a})", a=number(net_input)), number(chance, tone)))

    def _drawn(self, name: Math, draw: Draw, unit: int) -> Row:
        number = self._notation.number
        math = formula(
            "u = {u} {sign} {p}, {name} ← {value}",
            u=number(draw.uniform[unit]),
            sign=formula("<" if draw.states[unit] else "≥"),
            p=number(draw.chances[unit]),
            name=name,
            value=number(draw.states[unit]),
        )
        return Row(math, remark=tr("u is drawn between 0 and 1"))

    def _data(self) -> Explanation:
        value = self._notation.number(self._step.data[self._walk.visible], "forward")
        return Explanation(
            tr("Clamp the example"),
            tr("The visible units v take the values of one example. Learning should lower its energy."),
            r"E(v, h) = -\sum_{j,i} w_{ji} h_j v_i - \sum_i b_i v_i - \sum_j c_j h_j",
            [Row(equation(symbol("v", self._i), value), remark=tr("the framed unit"))],
        )

    def _up(self) -> Explanation:
        step, j, net = self._step, self._walk.hidden, self._net
        return Explanation(
            tr("Up: draw the hidden units"),
            tr("No hidden unit is linked to another, so they can all be drawn at once."),
            rf"{net}_j = c_j + \sum_i w_{{ji}} v_i,\qquad p_j = p(h_j = 1 \mid v) = \sigma({net}_j)",
            [
                self._sum(
                    self._j,
                    step.machine.hidden_biases[j],
                    step.machine.weights[j],
                    step.data,
                    step.up.inputs[j],
                ),
                self._chance(symbol("p", self._j), step.up.inputs[j], step.up.chances[j], "forward"),
                self._drawn(symbol("h", self._j), step.up, j),
            ],
        )

    def _down(self) -> Explanation:
        step, i, net = self._step, self._walk.visible, self._net
        machine, down, fantasy = step.machine, step.down, symbol("v′", self._i)
        return Explanation(
            tr("Down: draw a fantasy"),
            tr("The same weights work downward. The result is the machine’s own version of the example."),
            rf"{net}_i = b_i + \sum_j w_{{ji}} h_j,\qquad p(v'_i = 1 \mid h) = \sigma({net}_i)",
            [
                self._sum(
                    self._i, machine.visible_biases[i], machine.weights[:, i], step.up.states, down.inputs[i]
                ),
                self._chance(formula("p({v} = 1)", v=fantasy), down.inputs[i], down.chances[i], ""),
                self._drawn(fantasy, down, i),
            ],
        )

    def _again(self) -> Explanation:
        step, j, net = self._step, self._walk.hidden, self._net
        machine, net_input = step.machine, step.inputs_again[j]
        return Explanation(
            tr("Up again, from the fantasy"),
            tr("This time the probabilities are enough, so nothing is drawn."),
            rf"{net}_j = c_j + \sum_i w_{{ji}} v'_i,\qquad p'_j = \sigma({net}_j)",
            [
                self._sum(self._j, machine.hidden_biases[j], machine.weights[j], step.down.states, net_input),
                self._chance(symbol("p′", self._j), net_input, step.chances_again[j], "backward"),
            ],
        )

    def _update(self) -> Explanation:
        step, i, j, notation = self._step, self._walk.visible, self._walk.hidden, self._notation
        math = formula(
            "Δ{w} = {rate} × ({v}×{p} − {fantasy}×{again}) = {change}",
            w=symbol("w", f"{self._j},{self._i}"),
            rate=notation.setting(step.rate),
            v=notation.factor(step.data[i], "forward"),
            p=notation.factor(step.up.chances[j], "forward"),
            fantasy=notation.factor(step.down.states[i], "backward"),
            again=notation.factor(step.chances_again[j], "backward"),
            change=notation.number(step.change[j, i]),
        )
        return Explanation(
            tr("The change of a weight"),
            tr(
                "Training adds the mean of this change over {batch} examples. This walk changes nothing.",
                batch=BATCH,
            ),
            rf"\Delta w_{{ji}} = {notation.rate.latex} (v_i p_j - v'_i p'_j)",
            [Row(math)],
        )
