"""A network or an expression, as units and links."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.network.links import Link
from playground.project import Project
from playground.topics.autodiff.study import Study

_MOST_UNITS = 6


@dataclass(frozen=True, eq=False)
class Diagram:
    """Units and links. Places are in the unit square, with y up; colors are tokens of the theme."""

    # (x, y, is square)
    units: list[tuple[float, float, bool]]
    # (from, to, color, width from 0 to 1)
    links: list[tuple[int, int, str, float]]
    # Of each unit, from −1 to 1.
    activities: Array | None = None


def network_diagram(project: Project, is_stepped: bool = False) -> Diagram:
    architecture = project.network.architecture
    shapes = architecture.shapes
    counts = [
        min(shape[0] if shape else size, _MOST_UNITS)
        for shape, size in zip(shapes, architecture.sizes, strict=True)
    ]
    shown = [(layer, unit) for layer, count in enumerate(counts) for unit in range(count)]
    gap = 1 / max(max(counts) - 1, 2)
    units = [
        (layer / architecture.depth, 0.5 + gap * ((counts[layer] - 1) / 2 - unit), shapes[layer] is not None)
        for layer, unit in shown
    ]
    layout, links = project.network.layout, []
    slots = layout.spread(project.weights)
    for end, (layer, unit) in enumerate(shown):
        for start, source in enumerate(shown[:end]):
            if source[0] == layer - 1 and shapes[source[0]] is not None:
                links.append((start, end, "faint", 0.0))
            elif source[0] < layer and architecture.has(link := Link(layer, unit, *source)):
                weight = float(slots[layout.slot(link)])
                color = "positive" if weight > 0 else "negative" if weight else "faint"
                links.append((start, end, color, min(abs(weight) / 3, 1.0)))
    if not is_stepped:
        return Diagram(units, links)
    network = project.network
    nodes = network.forward(project.weights, project.dataset.batches["training"].inputs[:, :1]).nodes
    layers = [
        *(nodes[node] for node in network.activity_node.values()),
        project.objective.head.output(nodes[-1]),
    ]
    return Diagram(units, links, np.array([layers[layer][unit, 0] for layer, unit in shown]).clip(-1, 1))


def expression_diagram(study: Study) -> Diagram:
    """Links that lead to the variable to differentiate by have the backward color."""
    graph, layout = study.worked.static.graph, study.worked.static.layout
    drawn, last = list(layout.columns), max(layout.columns.values()) or 1
    units = [
        (column / last, 1 - layout.heights[node, column] / layout.rows, not graph.nodes[node].operands)
        for node, column in layout.columns.items()
    ]
    carrying, links = {graph.variables[study.variable]}, []
    for end, node in enumerate(drawn):
        for operand in graph.nodes[node].operands:
            if operand in carrying:
                carrying.add(node)
            if operand in drawn:
                links.append(
                    (drawn.index(operand), end, "backward" if operand in carrying else "forward", 0.4)
                )
    return Diagram(units, links)
