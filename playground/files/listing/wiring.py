"""The arrays of weights that a listing names, and the terms that they add to each layer's net input.

An ordinary layer has matrices of its own, and writes its own rules. A recurrent or graph network is written
in its folded form, in which all layers use the same few weights (NNDL 4.2).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.files.listing.lines import Value
from playground.files.listing.writer import Writer, constant
from playground.files.models.functions import FUNCTIONS
from playground.messages import mark
from playground.network.families import Family, Recurrent, copies, family_of
from playground.network.layers.listing import Operands, Rules
from playground.network.layout import Block, WeightLayout
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT

_NOTES = {
    BIAS: mark("biases"),
    ACTIVATION_PARAMETER: mark("the activation’s learned parameter"),
    SCALE: mark("the normalization’s scales"),
    SHIFT: mark("the normalization’s shifts"),
    MIXTURE: mark("the mixture of soft weight sharing"),
}


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    note: str
    layout: WeightLayout
    # For each layer that uses it, the slots that hold its entries there, `(copies, *shape)`.
    uses: dict[int, Indices]

    @cached_property
    def slots(self) -> Indices:
        return np.asarray(self.uses[min(self.uses)].min(axis=0))

    @cached_property
    def free(self) -> Mask:
        return np.asarray(self.layout.free[self.slots])

    def pick(self, by_weight: Array) -> Array:
        """Its entries of a vector such as the gradient, with 0 for a link that is absent or frozen."""
        picked = np.zeros(self.slots.shape)
        picked[self.free] = by_weight[self.layout.weight_of_slot[self.slots[self.free]]]
        return picked

    def holding(self, slots: Array) -> Value:
        # Adding zero turns the -0.0 of an absent link into 0.0.
        return Value(self.name, np.asarray(slots[self.slots] + 0.0), self.note, slots=self.slots)


class Wiring:
    def __init__(self, code: Writer) -> None:
        self.code, self.layout = code, code.trace.network.layout
        # By name, in the order of the weight vector.
        self.parameters: dict[str, Parameter] = {}
        # The groups of slots whose gradients have still to be summed, since they are tied.
        self.ties: list[list[int]] = []

    def terms(self, layer: int) -> list["Term"]:
        """The terms of a layer's net input, in the names of the pass that is being written."""
        raise NotImplementedError

    def used_by(self, layer: int) -> list[Parameter]:
        return [parameter for parameter in self.parameters.values() if layer in parameter.uses]

    def summed_by_unit(self, layer: int, expression: str) -> str:
        """Sum over the examples, and over the positions of each map. The expression needs no brackets."""
        if self.code.maps(layer):
            return f"{expression}.sum(axis=(1, 2, 3), keepdims=True)"
        if self.code.over_batch:
            return f"{expression}.sum(axis=1, keepdims=True)"
        # The gradients of tied links are summed in place, which must not change the deltas.
        return expression + ".copy()" * bool(self.ties)

    def _add_block(self, name: str, block: Block) -> None:
        shape: tuple[int, ...] = block.shape
        if windows := block.windows:
            shape = (shape[0], windows.source.maps, windows.kernel, windows.kernel)
        elif block.layer > 0 and self.code.maps(block.layer):
            shape = (shape[0], 1, 1, 1)
        slots = np.arange(block.slots.start, block.slots.stop).reshape(1, *shape)
        note = _NOTES.get(block.source, mark("weights"))
        self.parameters[name] = Parameter(name, note, self.layout, {block.layer: slots})


class Term(NamedTuple):
    source: int
    # The name of its weights, if it has any.
    weights: str
    rules: Rules


class _ByLayer(Wiring):
    def __init__(self, code: Writer) -> None:
        super().__init__(code)
        for block in self.layout.blocks:
            self._add_block(self._name(block.layer, block.source), block)
        groups = ([self.layout.slot(link) for link in group] for group in code.architecture.tied)
        self.ties = [slots for slots in groups if len(slots) > 1 and self.layout.free[slots[0]]]

    def _name(self, layer: int, source: int) -> str:
        if source == ACTIVATION_PARAMETER:
            return f"{FUNCTIONS[self.code.architecture.layer(layer).activation].parameter}{layer}"
        usual = {layer - 1: f"W{layer}", BIAS: f"b{layer}", MIXTURE: "mixture"}
        usual |= {SCALE: f"scale{layer}", SHIFT: f"shift{layer}"}
        return usual.get(source, f"W{layer}_from{source}")

    def terms(self, layer: int) -> list[Term]:
        code, own, delta, terms = self.code, self.code.architecture.layer(layer), f"delta{layer}", []
        for source in code.architecture.sources(layer):
            name = self._name(layer, source) if own.has_weights else ""
            rules = own.in_listing(Operands(code.activity(source), name, delta, code.maps(source)))
            code.helpers += rules.helpers
            terms.append(Term(source, name, rules))
        if own.bias:
            bias = self._name(layer, BIAS)
            terms.append(Term(BIAS, bias, Rules(bias, "", self.summed_by_unit(layer, delta))))
        return terms


class _Folded(Wiring):
    def __init__(self, code: Writer, family: Family) -> None:
        super().__init__(code)
        self._family, entries = family, copies(family)
        for letter in dict.fromkeys(shared.letter for shared in entries):
            own = sorted(shared for shared in entries if shared.letter == letter)
            slots = np.array([[self.layout.slot(link) for link in entries[shared]] for shared in own]).T
            layers, shaped = np.array([link.layer for link in entries[own[0]]]), self._shape(letter)
            uses = {int(layer): slots[layers == layer].reshape(-1, *shaped) for layer in np.unique(layers)}
            note = _NOTES[BIAS] if letter in "bc" else mark("weights")
            self.parameters[letter] = Parameter(letter, note, self.layout, uses)
        if code.architecture.components:
            self._add_block("mixture", self.layout.blocks[-1])

    def _shape(self, letter: str) -> tuple[int, ...]:
        if not isinstance(self._family, Recurrent):
            return ()
        units = self._family.units
        return {"U": (units, units), "V": (1, units), "c": (1, 1)}.get(letter, (units, 1))

    def terms(self, layer: int) -> list[Term]:
        below, delta, family = self.code.activity(layer - 1), f"delta{layer}", self._family

        def matrix(name: str, source: int = layer - 1, read: str = below) -> Term:
            return Term(source, name, Rules(f"{name} @ {read}", f"{name}.T @ {delta}", f"{delta} @ {read}.T"))

        def factor(name: str, read: str = below, back: str = delta) -> Term:
            return Term(
                layer - 1, name, Rules(f"{name} * {read}", f"{name} * {back}", f"np.sum({delta} * {read})")
            )

        is_output = layer == self.code.architecture.depth
        if isinstance(family, Recurrent):
            earlier = [matrix("U")] if layer > 1 else []
            terms = [matrix("V")] if is_output else [*earlier, matrix("W", 0, f"x[[{layer - 1}]]")]
            summed = self.summed_by_unit(layer, delta)
        else:
            adjacency = np.zeros((family.nodes, family.nodes))
            for one, other in family.edges:
                adjacency[one, other] = adjacency[other, one] = 1
            self.code.give(constant("A", adjacency, mark("1 where two nodes are neighbors")))
            messages = factor("M", f"(A @ {below})", f"(A.T @ {delta})")
            terms, summed = [factor("V")] if is_output else [factor("S"), messages], f"np.sum({delta})"
        bias = "c" if is_output else "b"
        return [*terms, Term(BIAS, bias, Rules(bias, "", summed))]


def wiring_of(code: Writer) -> Wiring:
    family = family_of(code.architecture)
    return _Folded(code, family) if family else _ByLayer(code)
