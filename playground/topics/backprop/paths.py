"""The chain rule: slopes multiply along a path to the error, and the paths add up to the gradient.

A delta is the same sum for the paths that leave one net input. Every path that comes in can use it, and that
is all that backprop adds to the chain rule (PRML 5.55, NNDL 4.4).
"""

import math
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Indices
from playground.network.links import Link
from playground.topics.backprop.edges import Step
from playground.topics.backprop.slopes import Quantity, Slopes, holders

# This many of the largest paths are written out.
MOST_PATHS = 8


class Factor(NamedTuple):
    """The slope of a quantity by the one before it on the path."""

    of: Quantity
    value: float
    step: Step = "link"


@dataclass(frozen=True)
class Path:
    # The link at which it starts. It is None for the rest of a path, from some unit on.
    link: Link | None
    factors: tuple[Factor, ...]

    @property
    def product(self) -> float:
        return math.prod(factor.value for factor in self.factors)

    def product_of(self, places: list[int]) -> float:
        return math.prod(self.factors[place].value for place in places)

    @property
    def quantities(self) -> list[Quantity]:
        """What it passes through before the error."""
        return [factor.of for factor in self.factors[:-1]]

    @property
    def residuals(self) -> int:
        """The number of residual links that it takes."""
        return sum(factor.step == "residual" for factor in self.factors)

    def carried(self, nudge: float) -> list[float]:
        """What each slope in turn makes of a small change at the start."""
        return list(accumulate((factor.value for factor in self.factors), mul, initial=nudge))[1:]


@dataclass(frozen=True)
class Paths:
    """The largest paths by the size of their product, and what is known of the others."""

    largest: list[Path]
    count: float
    others: float

    def rest(self, shown: int) -> float:
        """What all but the first `shown` add up to."""
        return sum(path.product for path in self.largest[shown:]) + self.others

    @property
    def total(self) -> float:
        return self.rest(0)

    def led_by(self, path: Path) -> "Paths":
        """The same paths, with one of them first whatever its size."""
        if path in self.largest:
            return Paths([path, *(each for each in self.largest if each != path)], self.count, self.others)
        others = self.others - path.product + self.largest[-1].product
        return Paths([path, *self.largest[:-1]], self.count, others)


class _Fork(NamedTuple):
    """A path so far, and the rows of one node to which it can go on, with the slope to each."""

    path: Path
    node: int
    rows: Indices
    slopes: Array
    step: Step = "link"


def first_steps(slopes: Slopes, link: Link) -> list[_Fork]:
    """A shared weight starts paths at every link that holds it, and a kernel's at every position."""
    trace, architecture, forks = slopes.trace, slopes.architecture, []
    for member in holders(architecture, link):
        multiplied = trace.gradient_factors(member)[1][:, trace.column]
        first = trace.row((member.layer, member.unit - member.unit % len(multiplied)), member.piece)
        node = slopes.first_node(member.layer, member.source)
        inside = np.flatnonzero(~np.isnan(multiplied))
        forks.append(_Fork(Path(member, ()), node, first + inside, multiplied[inside]))
    return forks


def _next_steps(slopes: Slopes, path: Path, node: int, row: int) -> list[_Fork]:
    leaving = (edges for edges in slopes.edges if edges.start == node)
    return [_Fork(path, edges.end, *edges.leaving(row), edges.step) for edges in leaving]


def _last_factors(slopes: Slopes, node: int, row: int, known: int) -> tuple[Factor, ...]:
    error = Quantity("error", slopes.depth + 1)
    if known <= slopes.depth or slopes.output_slopes is None:
        return (Factor(error, float(slopes.adjoints[node][row])),)
    by_net_input, by_output = (float(each[row]) for each in slopes.output_slopes)
    output = Factor(Quantity("activity", slopes.depth, row), by_net_input, "activation")
    return output, Factor(error, by_output)


def _at(forks: list[_Fork], by_node: dict[int, Array]) -> Array:
    return np.concatenate([by_node[fork.node][fork.rows] for fork in forks])


def _search(slopes: Slopes, forks: list[_Fork], known: int, most: int) -> Paths:
    """Finds the largest paths without listing all.

    The largest product that can follow each row is known, so each unfinished path is ranked by the best that
    it can become. Only the `most` best are followed. Backprop's deltas give the total of the others.
    """
    counts, strongest = slopes.onward(known).paths, slopes.strongest(known)
    count = float(sum(counts[fork.node][fork.rows].sum() for fork in forks))
    finished: list[Path] = []
    others = 0.0
    while forks := [fork for fork in forks if len(fork.rows)]:
        owners = [(fork, place) for fork in forks for place in range(len(fork.rows))]
        so_far = np.concatenate([fork.path.product * fork.slopes for fork in forks])
        sizes, leads_on = np.abs(so_far) * _at(forks, strongest), _at(forks, counts) > 0
        order = np.flatnonzero(leads_on)[np.argsort(-sizes[leads_on], kind="stable")]
        others += float((so_far * _at(forks, slopes.adjoints))[order[most:]].sum())
        forks = []
        for fork, place in (owners[number] for number in order[:most]):
            node, row = fork.node, int(fork.rows[place])
            factor = Factor(slopes.quantity(node, row), float(fork.slopes[place]), fork.step)
            factors = (*fork.path.factors, factor)
            if slopes.is_end(node, known):
                finished.append(Path(fork.path.link, factors + _last_factors(slopes, node, row, known)))
            else:
                forks += _next_steps(slopes, Path(fork.path.link, factors), node, row)
    finished.sort(key=lambda path: -abs(path.product))
    return Paths(finished[:most], count, others + sum(path.product for path in finished[most:]))


def paths_from(slopes: Slopes, link: Link, known: int | None = None, most: int = MOST_PATHS) -> Paths:
    """The paths from a weight to the error or, if given, to the deltas of layer `known` and later ones."""
    return _search(slopes, first_steps(slopes, link), known or slopes.depth + 1, most)


def shortcut_from(slopes: Slopes, link: Link) -> Path | None:
    """The strongest path that passes later layers by on their residual links; None if there is none."""
    if (shortened := slopes.along_residuals(link.layer)) is None:
        return None
    return next((path for path in paths_from(shortened, link, most=1).largest if path.residuals), None)


class DeltaParts(NamedTuple):
    """δ = slopes × Σ weight × δ. An output's delta is one product, and a subsampling unit has no slope."""

    # The slopes that all paths share, before they fan out.
    shared: tuple[Factor, ...]
    terms: Paths

    @property
    def slope(self) -> float:
        return math.prod(factor.value for factor in self.shared)

    @property
    def is_normalized(self) -> bool:
        """Whether the paths fan out at once: directly, through the mean and through the variance."""
        return any(term.factors[0].step == "to mean" for term in self.terms.largest)


def _routes(slopes: Slopes, forks: list[_Fork]) -> Paths:
    """The direct route first. Each ends in the error's slope by the first quantity on it."""
    error, routes = Quantity("error", slopes.depth + 1), []
    for fork in (forks[-1], *forks[:-1]):
        first = Factor(slopes.quantity(fork.node, row := int(fork.rows[0])), float(fork.slopes[0]), fork.step)
        routes.append(Path(None, (first, Factor(error, float(slopes.adjoints[fork.node][row])))))
    return Paths(routes, len(routes), 0.0)


def parts_of_delta(slopes: Slopes, start: Quantity) -> DeltaParts:
    """The paths from a net input to the deltas of the later layers."""
    layer, unit = start.owner
    if layer == slopes.depth:
        factors = _last_factors(slopes, slopes.network.net_input_node[layer], unit, layer + 1)
        return DeltaParts((), Paths([Path(None, factors)], 1, 0.0))
    last, shared = slopes.activity_node(layer), list[Factor]()
    node = last if start.kind == "activity" else slopes.network.net_input_node[layer]
    row = slopes.trace.row(start.owner, start.piece)
    while node != last:
        if len(forks := _next_steps(slopes, Path(None, ()), node, row)) > 1:
            return DeltaParts((), _routes(slopes, forks))
        node, row = forks[0].node, int(forks[0].rows[0])
        shared.append(Factor(slopes.quantity(node, row), float(forks[0].slopes[0]), forks[0].step))
    forks = _next_steps(slopes, Path(None, ()), last, unit)
    return DeltaParts(tuple(shared), _search(slopes, forks, layer + 1, MOST_PATHS))


@dataclass(frozen=True)
class Folding:
    """One step of backprop on one weight's paths: all that follows a layer is folded into its deltas."""

    layer: int
    # The paths after the step, and for each of the largest, the parts that went into its delta.
    # A path that passes the layer by has none.
    paths: Paths
    parts: list[DeltaParts | None]


def fold(slopes: Slopes, link: Link, layer: int) -> Folding:
    paths = paths_from(slopes, link, layer)
    ends = (path.quantities[-1] for path in paths.largest)
    return Folding(
        layer, paths, [parts_of_delta(slopes, end) if end.layer == layer else None for end in ends]
    )


def folding_layers(slopes: Slopes, link: Link) -> range:
    """The layers whose deltas a weight's gradient needs, from the output backward."""
    members = holders(slopes.architecture, link)
    nodes = slopes.network.net_input_node
    first = min(
        each.layer + (slopes.first_node(each.layer, each.source) != nodes[each.layer]) for each in members
    )
    return range(slopes.depth, first - 1, -1)
