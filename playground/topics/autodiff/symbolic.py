"""Symbolic differentiation (NNDL 4.5.2): rules that turn one formula into another.

The formulas are held as graphs, so even one of a billion operations is built and counted at once.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from playground.topics.autodiff.choices import MAX_NESTING
from playground.topics.autodiff.graph import VARIABLE, Builder, Fault, Graph, Node, Span, reached
from playground.topics.autodiff.modes import carrying_places, computed, evaluate, gradient, record
from playground.topics.autodiff.parser import parse
from playground.topics.autodiff.rules import OPERAND_LETTERS, RULES

# Nesting stops after a formula of more operations than this.
_LARGEST_SIZE = 10**18
# The general rule for a power takes the logarithm of its base, which may be negative.
_FIXED_EXPONENT = "v × u^(v − 1) × du"
_FIXED_BASE = "y × ln(u) × dv"


class _Simplifier(Builder):
    """Works out operations on plain numbers, and simplifies such forms as x × 1 and x + 0."""

    def apply(self, operation: str, *operands: int, span: Span = (0, 0)) -> int:
        nodes = [self.nodes[each] for each in operands]
        numbers = [node.constant if node.is_number else None for node in nodes]
        if all(node.is_number for node in nodes):
            try:
                value = computed(Node(operation), [node.constant for node in nodes])
                if float(f"{value:.6g}") == value:  # ln(2) says more than its digits.
                    return self.number(value)
            except Fault:
                pass  # It may lie in a branch that is never taken.
        match operation, numbers:
            case ("multiply", [0, _] | [_, 0]) | ("divide", [0, _]):
                return self.number(0)
            case "power", [_, 0]:
                return self.number(1)
            case ("add" | "subtract", [_, 0]) | ("multiply" | "divide" | "power", [_, 1]):
                return operands[0]
            case ("add", [0, _]) | ("multiply", [1, _]):
                return operands[1]
            case ("subtract", [0, _]) | ("multiply", [-1, _]):
                return self.apply("negate", operands[1])
            case "multiply", [_, -1]:
                return self.apply("negate", operands[0])
            case "negate", _ if nodes[0].operation == "negate":
                return nodes[0].operands[0]
            case "add" | "subtract", _ if nodes[1].operation == "negate":
                opposite = "subtract" if operation == "add" else "add"
                return self.apply(opposite, operands[0], nodes[1].operands[0])
            case "if", _ if operands[1] == operands[2]:
                return operands[1]
        return super().apply(operation, *operands)


@cache
def _rule(text: str) -> Graph:
    return parse(text, ("du", "dv", "dw"))


def derivative(graph: Graph, variable: str, simplify: bool = True) -> Graph:
    builder = _Simplifier() if simplify else Builder()
    copies: list[int] = []
    derivatives: list[int] = []
    depends: list[bool] = []
    for node in graph.nodes:
        is_it = node.operation == VARIABLE and node.name == variable
        depends.append(is_it or any(depends[each] for each in node.operands))
        if not node.operands:
            copies.append(builder.add(node))
            derivatives.append(builder.number(is_it))
            continue
        copies.append(builder.apply(node.operation, *(copies[each] for each in node.operands)))
        parts = {"y": copies[-1]}
        for letter, operand in zip(OPERAND_LETTERS, node.operands, strict=False):
            parts |= {letter: copies[operand], f"d{letter}": derivatives[operand]}
        rule = RULES[node.operation].derivative
        if node.operation == "power" and not all(depends[each] for each in node.operands):
            rule = _FIXED_BASE if depends[node.operands[1]] else _FIXED_EXPONENT
        derivatives.append(builder.insert(_rule(rule), parts))
    return builder.graph(derivatives[-1])


def nested(graph: Graph, variable: str, levels: int) -> Graph:
    """f(f(…f(x))), with the expression put in place of one of its variables."""
    builder = Builder()
    inner = builder.add(graph.nodes[graph.variables[variable]])
    for _ in range(levels):
        inner = builder.insert(graph, {variable: inner})
    return builder.graph(inner)


def value_at(graph: Graph, point: Mapping[str, float]) -> float | None:
    try:
        return evaluate(graph, point)[graph.output]
    except Fault:
        return None


@dataclass(frozen=True, eq=False)
class Level:
    """The expression at one depth of nesting, and its derivative."""

    expression: Graph
    raw: Graph
    simplified: Graph
    # Reverse mode's operations, if every branch runs.
    reverse_operations: int
    # The derivative at the point, by the simplified formula and by reverse mode. None if there is none.
    value: float | None
    reverse_value: float | None


def level(graph: Graph, variable: str, point: Mapping[str, float], levels: int) -> Level:
    expression = nested(graph, variable, levels)
    nodes, simplified = expression.nodes, derivative(expression, variable)
    places = [carrying_places(expression, node) for node in nodes]
    carriers = reached(expression.output, lambda n: (nodes[n].operands[place] for place in places[n]))
    try:
        reverse_value = gradient(record(expression, point))[variable]
    except Fault:
        reverse_value = None
    return Level(
        expression,
        derivative(expression, variable, simplify=False),
        simplified,
        len(expression.operations) + sum(len(places[number]) for number in carriers),
        None if reverse_value is None else value_at(simplified, point),
        reverse_value,
    )


def growth(graph: Graph, variable: str, point: Mapping[str, float]) -> Iterator[Level]:
    for levels in range(1, MAX_NESTING + 1):
        yield (found := level(graph, variable, point, levels))
        if found.raw.written_size > _LARGEST_SIZE:
            return
