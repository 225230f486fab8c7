"""Where to draw a graph of NNDL 4.5.3: in columns from left to right, with few crossings (Sugiyama)."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise
from statistics import fmean

import numpy as np

from playground.topics.autodiff.graph import Graph

# A link that passes a column takes this share of a node's height there.
_LANE = 0.34
_SWEEPS = 8
# A node, or the lane of that node's links through a later column: (node, column).
_Spot = tuple[int, int]
_Neighbors = dict[_Spot, list[_Spot]]


@dataclass(frozen=True, eq=False)
class Layout:
    # The place of each node that is drawn. A height is that of the center, in rows from the top.
    columns: dict[int, int]
    heights: dict[_Spot, float]
    rows: float

    def route(self, source: int, target: int) -> list[tuple[int, float]]:
        """The column and height at which a link passes each column between its ends."""
        between = range(self.columns[source] + 1, self.columns[target])
        return [(column, self.heights[source, column]) for column in between]


def _columns(graph: Graph) -> dict[int, int]:
    """Each node's column, which is the one just before the node's first use."""
    back = {graph.output: 0}
    for number in range(graph.output, -1, -1):
        for operand in graph.nodes[number].operands:
            if not graph.nodes[operand].is_number:
                back[operand] = max(back.get(operand, 0), back[number] + 1)
    last = max(back.values())
    return {number: last - back[number] for number in sorted(back)}


def _crossings(order: list[list[_Spot]], before: _Neighbors) -> int:
    place = {spot: n for column in order for n, spot in enumerate(column)}
    return sum(
        place[upper] > place[lower]
        for column in order
        for first, second in combinations(column, 2)
        for upper in before[first]
        for lower in before[second]
    )


def _untangled(order: list[list[_Spot]], before: _Neighbors, after: _Neighbors) -> list[list[_Spot]]:
    """Sort each column by where its neighbors are, to and fro, and keep the best order."""
    tried = []
    for sweep in range(_SWEEPS):
        order = [list(column) for column in order]
        neighbors, columns = (before, order) if sweep % 2 else (after, order[::-1])
        for fixed, column in pairwise(columns):
            place = {spot: n for n, spot in enumerate(fixed)}
            movable = [spot for spot in column if neighbors[spot]]
            moved = iter(sorted(movable, key=lambda spot: fmean(place[each] for each in neighbors[spot])))
            column[:] = [next(moved) if neighbors[spot] else spot for spot in column]
        tried.append(order)
    return min(tried, key=lambda order: _crossings(order, before))


@lru_cache(maxsize=8)
def lay_out(graph: Graph) -> Layout:
    from scipy.optimize import isotonic_regression  # Start-up should not wait for it.

    columns = _columns(graph)
    before: _Neighbors = defaultdict(list)
    after: _Neighbors = defaultdict(list)
    for target, end in columns.items():
        for source in (each for each in graph.nodes[target].operands if each in columns):
            path = [*((source, column) for column in range(columns[source], end)), (target, end)]
            for left, right in pairwise(path):
                if left not in before[right]:
                    before[right].append(left)
                    after[left].append(right)
    spots = sorted({*columns.items(), *before})
    order = [[spot for spot in spots if spot[1] == column] for column in range(columns[graph.output] + 1)]
    order = _untangled(order, before, after)

    sizes = [np.array([1.0 if columns[node] == at else _LANE for node, at in column]) for column in order]
    rows = max(float(each.sum()) for each in sizes)
    packed = [each.cumsum() - each / 2 for each in sizes]
    heights = {
        spot: float(height + (rows - size.sum()) / 2)
        for column, size, tight in zip(order, sizes, packed, strict=True)
        for spot, height in zip(column, tight, strict=True)
    }
    for _ in range(_SWEEPS):
        for column, size, tight in zip(order, sizes, packed, strict=True):
            wanted = [fmean(heights[n] for n in before[spot] + after[spot] or [spot]) for spot in column]
            # The nearest heights that keep the order and the distances.
            slack = isotonic_regression(np.array(wanted) - tight).x.clip(0, rows - size.sum())
            heights.update(zip(column, (tight + slack).tolist(), strict=True))
    return Layout(columns, heights, rows)
