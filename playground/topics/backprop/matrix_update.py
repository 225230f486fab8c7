"""The optimizer's update of one block of weights as equations between matrices, from its `UpdateRule`."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.network.layout import Block
from playground.topics.backprop.matrix_algebra import (
    Entrywise,
    Equation,
    Expression,
    Matrix,
    Role,
    Root,
    Scaled,
    Squared,
)
from playground.topics.backprop.trace import Trace
from playground.topics.backprop.update_rule import Term
from playground.training.optimizers.table import ADAM_EPSILON

_ROLES: dict[str, Role] = {"velocity": "velocity", "mean": "running_mean", "square": "running_square"}


class _Update:
    def __init__(self, trace: Trace, block: Block, old: Matrix) -> None:
        self._trace, self._rule, self._block, self._old = trace, trace.rule, block, old
        self._gradient = self._matrix("gradient", trace.gradient)

    def _matrix(self, role: Role, numbers: Array, is_new: bool = False) -> Matrix:
        block = self._block
        values = self._trace.by_slot(numbers, block.layer, block.source).reshape(block.shape)
        return Matrix(role, block.layer, values, block.source, is_new=is_new)

    def _decayed(self) -> Expression | None:
        """λW if all the links share one λ. Otherwise each has its own, which is 0 for a frozen one."""
        assert self._trace.updater.decay is not None
        decay = self._matrix("decay", self._trace.updater.decay)
        own = set(np.nan_to_num(decay.values)[~np.isnan(self._old.values)].tolist())
        if not any(own):
            return None
        # It is a second grid with the old weights, since each grid has one place on the page.
        weights = replace(self._old)
        return Scaled("decay", own.pop(), weights) if len(own) == 1 else Entrywise("⊙", decay, weights)

    def _term(self, term: Term, memory: dict[str, Matrix]) -> Expression | None:
        value: Expression | None
        if term.of == "gradient":
            clipping = self._rule.clipping
            value = Scaled("clip", clipping.factor, self._gradient) if clipping else self._gradient
        else:
            value = self._decayed() if term.of == "decayed" else memory[term.of]
        if value is None:
            return None
        value = Squared(value) if term.is_squared else value
        value = Entrywise("/", value, Root(memory["square"], ADAM_EPSILON)) if term.is_over_root else value
        for name, factor in reversed(term.factors):
            value = Scaled("number" if name == "kept" or name == "added" else name, factor, value)
        return value

    def _summed(
        self, total: Expression | None, terms: Iterable[Term], memory: dict[str, Matrix]
    ) -> Expression:
        for term in terms:
            if (value := self._term(term, memory)) is None:
                continue
            goes_on = isinstance(total, Entrywise) and total.sign == term.sign
            earlier = total.parts if isinstance(total, Entrywise) and goes_on else (total,) if total else ()
            total = Entrywise(term.sign, *earlier, value) if earlier else value
        assert total is not None
        return total

    def equations(self, new: Matrix) -> list[Equation]:
        trace, equations, memory = self._trace, [], dict[str, Matrix]()
        for place, own in enumerate(self._rule.memory):
            role = _ROLES[own.name]
            total = self._summed(None, own.terms, {own.name: self._matrix(role, trace.memory.arrays[place])})
            if own.correction:
                memory[own.name] = self._matrix(
                    own.name, trace.unbiased[place], is_new=bool(self._rule.clipping)
                )
                total = Scaled("correction", 1 / (1 - own.correction**trace.new_memory.updates), total)
            else:
                memory[own.name] = self._matrix(role, trace.new_memory.arrays[place], is_new=True)
            # Adam's two means would triple the page, so they are worked out only if clipping acts in them.
            if self._rule.clipping or not own.correction:
                equations.append(Equation(memory[own.name], total))
        return [*equations, Equation(new, self._summed(self._old, self._rule.step, memory))]


def update_equations(trace: Trace, block: Block, old: Matrix, new: Matrix) -> list[Equation]:
    return _Update(trace, block, old).equations(new)
