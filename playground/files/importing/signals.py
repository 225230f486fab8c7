"""What a tensor that depends on the example stands for, while a graph is read.

A `Step` is a future layer, or half of one. A `Signal` is a tensor of one example, in which each number is a
constant plus multiples of some steps' units. So reshaping, scaling, joining and adding need no layer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.files.importing.limits import MAX_TERMS
from playground.messages import Refusal
from playground.network.layers.normalization import Norm
from playground.network.maps import Shape


class Normalizing(NamedTuple):
    """Its arrays have one number for each net input, or for each map of them."""

    kind: Norm
    epsilon: float
    scale: Array
    shift: Array
    # A γ or β that the source does not learn is frozen.
    learns_scale: bool = False
    learns_shift: bool = False
    # The running means, and below them the running variances.
    statistics: Array | None = None


@dataclass(frozen=True, eq=False)
class Step:
    # "given" is the input in the user's units, and "input" is the same after its scaling.
    kind: Literal["given", "input", "dense", "convolution", "average", "maximum", "activation"]
    node: str
    size: int
    source: "Signal | None" = None
    maps: Shape | None = None
    # `[to, from]`, or `[to map, from map, row, column]`.
    weights: Array = field(default_factory=lambda: np.zeros(0))
    bias: Array | None = None
    # The name of the tensor that holds the weights. Steps with the same name share them.
    weights_name: str = ""
    # A window's side, stride and padding.
    window: tuple[int, int, int] = (1, 1, 0)
    activation: str = "identity"
    # The activation's γ or β: one number, or one for each unit.
    parameter: Array | None = None
    pieces: int = 1
    # What an activation's layer may have besides: it is dropout(h(norm(source))) + residual.
    norm: Normalizing | None = None
    dropout: float = 0.0
    residual: "Step | None" = None
    # If it is another step with more added to it: that step, and the nodes that added something.
    base: "Step | None" = None
    added: tuple[str, ...] = ()

    def extended(self, node: str, **changes: Any) -> "Step":
        return replace(self, base=self.base or self, added=(*self.added, node), **changes)

    @property
    def width(self) -> int:
        return self.maps.maps if self.maps else self.size

    @property
    def is_open(self) -> bool:
        """Whether it has a normalization or dropout, and could still be given its activation."""
        return bool(self.added) and self.activation == "identity" and not self.residual

    @property
    def sources(self) -> list["Step"]:
        """The steps whose units it reads."""
        terms = self.source.terms if self.source else ()
        return [*(term.step for term in terms), *filter(None, [self.residual])]


class Term(NamedTuple):
    """For each number of a signal, a unit of one step and its factor. The unit −1 stands for none."""

    step: Step
    units: Indices
    factors: Array


@dataclass(frozen=True, eq=False)
class Signal:
    terms: tuple[Term, ...]
    offset: Array

    @staticmethod
    def of(step: Step, shape: Sequence[int]) -> "Signal":
        return Signal((Term(step, np.arange(step.size).reshape(shape), np.ones(shape)),), np.zeros(shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.offset.shape

    @property
    def size(self) -> int:
        return self.offset.size

    @property
    def whole(self) -> Term | None:
        """Its only term, if that holds each unit of its step exactly once."""
        if len(self.terms) != 1 or (term := self.terms[0]).step.size != self.size:
            return None
        return term if np.array_equal(np.sort(term.units, axis=None), np.arange(self.size)) else None

    @property
    def in_order(self) -> Term | None:
        """The same, if the units are also in their own order."""
        term = self.whole
        return term if term and np.array_equal(term.units.ravel(), np.arange(self.size)) else None

    @property
    def bare(self) -> Step | None:
        """The step whose units it holds, if it holds them unchanged."""
        term = self.in_order
        return term.step if term and (term.factors == 1).all() and not self.offset.any() else None

    @property
    def has_sums(self) -> bool:
        return bool(np.max(sum(term.units >= 0 for term in self.terms)) > 1)

    def on(self, step: Step) -> "Signal":
        """The same signal, with another step in the place of its only one."""
        (term,) = self.terms
        return Signal((term._replace(step=step),), self.offset)

    def moved(self, move: Callable[[Any], Any]) -> "Signal":
        """Rearrange its numbers. Wherever `move` pads an array with 0, the signal is 0."""
        terms = (Term(step, move(units + 1) - 1, move(factors)) for step, units, factors in self.terms)
        return Signal(tuple(terms), move(self.offset))

    def scaled(self, factor: Any, shift: Any = 0.0) -> "Signal":
        offset = self.offset * factor + shift
        wide = self.moved(lambda part: np.broadcast_to(part, offset.shape))
        return Signal(tuple(term._replace(factors=term.factors * factor) for term in wide.terms), offset)

    def plus(self, other: "Signal") -> "Signal":
        """The sum of two signals of one shape."""
        terms = list(self.terms)
        for new in other.terms:
            for place, old in enumerate(terms):
                if (
                    old.step is new.step
                    and ((old.units == new.units) | (old.units < 0) | (new.units < 0)).all()
                ):
                    terms[place] = Term(old.step, np.maximum(old.units, new.units), old.factors + new.factors)
                    break
            else:
                terms.append(new)
        if len(terms) > MAX_TERMS:
            raise Refusal("At most {limit} branches of a model can meet in one place.", limit=MAX_TERMS)
        return Signal(tuple(terms), self.offset + other.offset)


def joined(parts: Sequence[Signal], axis: int) -> Signal:
    lengths = [part.shape[axis] for part in parts]
    total = Signal((), np.zeros(np.concatenate([part.offset for part in parts], axis).shape))
    for place, part in enumerate(parts):
        widths = [(0, 0)] * len(part.shape)
        widths[axis] = (sum(lengths[:place]), sum(lengths[place + 1 :]))
        total = total.plus(part.moved(lambda values: np.pad(values, widths)))  # noqa: B023
    return total


def by_map(values: Array, maps: int) -> Array | None:
    """One value for each map, if each map has the same value at all its positions."""
    rows = values.reshape(maps, -1)
    return rows[:, 0] if (rows == rows[:, :1]).all() else None
