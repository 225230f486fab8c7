"""What is said at one stop of the walk: a title, a sentence, the formula in symbols and with its numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from playground.arrays import Array
from playground.network.families import family_of
from playground.network.links import MIXTURE
from playground.topics.backprop.probing import Check
from playground.topics.backprop.trace import Sum
from playground.topics.backprop.walk import Walk

from ..base.text import tr
from . import names
from .notation import Math, Notation, formula, joined

# A longer sum is folded: its first terms, then the total of the others.
MOST_TERMS = 5
MOST_UNFOLDED_TERMS = 600
# A 3 × 3 window is written out whole.
_WINDOW_TERMS = 9


@dataclass(frozen=True)
class Row:
    math: Math
    check: Check | None = None
    remark: str = ""
    # Several units have this very row, such as the mean of a normalized layer.
    is_common: bool = False


Cell = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    """A patch, a kernel or a map, with its numbers where they lie. None is a place without one."""

    title: str
    cells: tuple[tuple[float | None, ...], ...]
    tone: str = "ink"
    # The operator that is written between this grid and the one before it.
    sign: str = ""
    marked: frozenset[Cell] = frozenset()
    padding: frozenset[Cell] = frozenset()


@dataclass(frozen=True)
class Explanation:
    title: str
    sentence: str
    symbols: str
    rows: list[Row]
    # Some sum is long enough to be folded.
    has_long_sum: bool = False
    # Said once, below the rows.
    note: str = ""
    # The same calculation as pictures, line by line.
    grids: Sequence[Sequence[Grid]] = ()


class Writer:
    """What the explanations of all phases share."""

    def __init__(self, walk: Walk, notation: Notation, unfolded: bool) -> None:
        self.walk, self.trace, self.stop, self.notation = walk, walk.trace, walk.stop, notation
        self.project, self.architecture = walk.trace.project, notation.architecture
        self.head = self.project.objective.head
        self.is_mixture_output = walk.components is not None and walk.stop.layer == self.architecture.depth
        items = max(len(walk.links or walk.units), 1)
        self.most_terms = max(MOST_UNFOLDED_TERMS // items, MOST_TERMS) if unfolded else MOST_TERMS
        self._has_long_sum = self._has_sorted = False
        self.windows = self.architecture.windows(self.stop.layer)
        # The unit in the symbolic formula: this stop's own, or any of its map or layer.
        self.index: int | str = "j" if self.stop.unit is None else self.stop.unit
        if self.windows and self.stop.unit is None:
            self.index = f"{'m' if self.stop.map is None else self.stop.map + 1},r,c"

    @property
    def subject(self) -> str:
        stop = self.stop
        if stop.link is not None:
            return names.link_name(self.project, stop.link, self.notation.book)
        if stop.layer == MIXTURE:
            return tr("the mixture") if stop.unit is None else tr("component {number}", number=stop.unit + 1)
        if stop.unit is not None:
            return names.unit_name(self.project, (stop.layer, stop.unit), self.notation.book)
        if stop.map is not None:
            return names.map_name(stop.layer, stop.map)
        if stop.layer == self.architecture.depth:
            return tr("the output layer")
        if family := family_of(self.architecture):
            return names.family_layer_words(family, stop.layer)
        return tr("hidden layer {number}", number=stop.layer)

    def shown(self, count: int) -> int:
        """How many terms of a sum to write out. Folding a single one would save nothing."""
        if count <= (_WINDOW_TERMS if self.windows else MOST_TERMS + 1):
            return count
        self._has_long_sum = True
        return count if count <= self.most_terms + 1 else self.most_terms

    def folded(
        self,
        values: Sequence[float] | Array,
        term: Callable[[int], Math],
        largest_first: bool = False,
        combine: Callable[[Array], float] = np.sum,
    ) -> list[Math]:
        """The terms of a sum. The folded ones are given as their total, so it still adds up by hand."""
        numbers, shown = np.asarray(values), self.shown(len(values))
        order = np.arange(len(numbers))
        if largest_first and shown < len(numbers):
            order, self._has_sorted = np.argsort(-np.abs(numbers), kind="stable"), True
        parts = [term(place) for place in order[:shown].tolist()]
        if shown < len(numbers):
            rest = formula("(⋯ = {rest})", rest=self.notation.number(combine(numbers[order[shown:]])))
            parts.append(self.notation.toned(rest, "muted"))
        return parts

    def products(
        self, total: Sum, left_tone: str, right_tone: str, largest_first: bool = False
    ) -> list[Math]:
        def product(place: int) -> Math:
            factor, left, right = self.notation.factor, total.left[place], total.right[place]
            return formula("{left}×{right}", left=factor(left, left_tone), right=factor(right, right_tone))

        # The largest terms go first where the first ones are often near 0: those of an image's blank corner,
        # of a recurrent network's early steps, or of a graph's inactive nodes.
        starts_small = self.architecture.image is not None or family_of(self.architecture) is not None
        return self.folded(total.products, product, largest_first or starts_small)

    def explanation(self, title: str, sentence: str, symbols: list[str], rows: list[Row]) -> Explanation:
        note = tr("A folded sum shows its largest terms.") if self._has_sorted else ""
        return Explanation(title, sentence, r",\qquad ".join(symbols), rows, self._has_long_sum, note)


def equation(*sides: Math) -> Math:
    """A side that only repeats the one before it is left out."""
    return joined(" = ", (next(same) for _, same in groupby(sides, lambda side: side.html)))


def derivative(of: Math, by: Math) -> str:
    return rf"\frac{{\partial {of.latex}}}{{\partial {by.latex}}}"


def bracket_remark(template: str) -> str:
    """The remark that explains the brackets in a formula with a condition, such as [a > 0]."""
    return tr("[…] is 1 if true, and 0 if not") if "<" in template or ">" in template else ""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def added(parts: list[Math]) -> Math:
    return joined(" + ", parts) if parts else formula("0")
