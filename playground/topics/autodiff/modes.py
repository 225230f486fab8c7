"""Evaluation, forward mode and reverse mode (NNDL 4.5.3). Each returns new numbers and changes nothing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from playground.messages import mark
from playground.topics.autodiff.graph import VARIABLE, Builder, Fault, Graph, Node, reached
from playground.topics.autodiff.rules import RULES
from playground.topics.autodiff.writing import written_with

Numbers = dict[int, float]

_UNDEFINED = {
    "ln": mark("{step} is undefined: a logarithm needs a number above 0."),
    "sqrt": mark("{step} is undefined: a square root needs a number from 0 up."),
    "divide": mark("{step} is a division by zero."),
    "power": mark(
        "{step} is undefined: a negative number has only whole powers, and 0 has no negative ones."
    ),
}


def computed(node: Node, operands: list[float]) -> float:
    try:
        value = RULES[node.operation].value(*operands)
    except OverflowError:
        value = math.inf
    except (ValueError, ZeroDivisionError):
        step = written_with(node.operation, operands)
        raise Fault(_UNDEFINED[node.operation], node.span, step=step) from None
    if not math.isfinite(value):
        step = written_with(node.operation, operands)
        raise Fault("{step} is too large: the limit is about 1.8e308.", node.span, step=step)
    return value + 0.0  # No −0.


def _taken(node: Node, values: Numbers) -> int:
    """Which operand of an `if` is its value."""
    return 1 if values[node.operands[0]] else 2


def evaluate(graph: Graph, point: Mapping[str, float]) -> Numbers:
    """The value of every node that is needed, in the order of computing. A branch not taken has none."""
    values: Numbers = {}
    waiting = [graph.output]
    while waiting:
        number = waiting[-1]
        node = graph.nodes[number]
        needed = node.operands
        if node.operation == "if":
            needed = (needed[_taken(node, values)],) if needed[0] in values else needed[:1]
        if missing := [each for each in needed if each not in values]:
            waiting.append(missing[0])
            continue
        waiting.pop()
        if node.operation == "if":
            values[number] = values[needed[0]]
        elif needed:
            values[number] = computed(node, [values[each] for each in needed])
        else:
            values[number] = float(point[node.name]) if node.operation == VARIABLE else node.constant
    return values


@dataclass(frozen=True)
class Link:
    """From an operand to the node that uses it. `place` tells the two links of a + a apart."""

    source: int
    target: int
    place: int
    # ∂target/∂source, with the other operands held fixed.
    slope: float


@dataclass(frozen=True, eq=False)
class Tape:
    """What one evaluation leaves for differentiation."""

    graph: Graph
    point: Mapping[str, float]
    values: Numbers
    # Carriers are the nodes through which a derivative passes. They and their links are in graph order.
    carriers: list[int]
    links: list[Link]

    @property
    def value(self) -> float:
        return self.values[self.graph.output]

    @cached_property
    def steps(self) -> list[int]:
        """The operations that ran, in that order."""
        return [number for number in self.values if self.graph.nodes[number].operands]

    def places_read(self, number: int) -> list[int]:
        """The operands that an operation used for its value."""
        node = self.graph.nodes[number]
        return [0, _taken(node, self.values)] if node.operation == "if" else [*range(len(node.operands))]


def carrying_places(graph: Graph, node: Node) -> list[int]:
    """The operands through which a derivative can pass."""
    if not node.operands or not RULES[node.operation].slopes:
        return []
    first = 1 if node.operation == "if" else 0
    return [place for place in range(first, len(node.operands)) if graph.varies[node.operands[place]]]


def _link(graph: Graph, values: Numbers, number: int, place: int) -> Link:
    node = graph.nodes[number]
    operands = [values.get(each, 0.0) for each in node.operands]
    try:
        slope = RULES[node.operation].slopes[place](*operands, values[number])
    except (ArithmeticError, ValueError):
        slope = math.nan
    if not math.isfinite(slope):
        step = written_with(node.operation, operands)
        raise Fault("{step} has a value, but no finite derivative.", node.span, step=step)
    return Link(node.operands[place], number, place, slope + 0.0)


def record(graph: Graph, point: Mapping[str, float]) -> Tape:
    values = evaluate(graph, point)

    def places(number: int) -> list[int]:
        node = graph.nodes[number]
        carrying = carrying_places(graph, node)
        return [each for each in carrying if node.operation != "if" or each == _taken(node, values)]

    carriers = reached(graph.output, lambda n: (graph.nodes[n].operands[place] for place in places(n)))
    links = [_link(graph, values, number, place) for number in carriers for place in places(number)]
    return Tape(graph, point, values, carriers, links)


def _finite(graph: Graph, numbers: Numbers) -> Numbers:
    for number, value in numbers.items():
        if not math.isfinite(value):
            span = graph.nodes[number].span
            raise Fault("A derivative here is too large: the limit is about 1.8e308.", span)
    return numbers


def forward_mode(tape: Tape, variable: str) -> Numbers:
    """The tangents ∂node/∂variable. One pass serves one variable."""
    tangents = dict.fromkeys([*tape.graph.variables.values(), *tape.carriers], 0.0)
    tangents[tape.graph.variables[variable]] = 1.0
    for link in tape.links:
        tangents[link.target] += link.slope * tangents[link.source]
    return _finite(tape.graph, tangents)


def reverse_mode(tape: Tape) -> Numbers:
    """The adjoints ∂output/∂node. One pass serves all variables."""
    adjoints = dict.fromkeys([*tape.graph.variables.values(), *tape.carriers], 0.0)
    adjoints[tape.graph.output] = 1.0
    for link in reversed(tape.links):
        adjoints[link.source] += adjoints[link.target] * link.slope
    return _finite(tape.graph, adjoints)


def gradient(tape: Tape) -> dict[str, float]:
    adjoints = reverse_mode(tape)
    return {name: adjoints[number] for name, number in tape.graph.variables.items()}


def recorded_graph(tape: Tape) -> Graph:
    """The dynamic graph, as recorded while running: it has no `if`, only the branches that were taken."""
    builder, numbers = Builder(), dict[int, int]()
    for number in sorted(tape.values):
        node = tape.graph.nodes[number]
        if node.operation == "if":
            numbers[number] = numbers[node.operands[_taken(node, tape.values)]]
        else:
            numbers[number] = builder.add(replace(node, operands=tuple(numbers[n] for n in node.operands)))
    return builder.graph(numbers[tape.graph.output])
