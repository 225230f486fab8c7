"""A computation graph (NNDL 4.5.3): each node follows its operands. Equal subexpressions are one node."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from playground.messages import Refusal

VARIABLE, CONSTANT = "variable", "constant"
# The first character in the typed text, and the one after the last.
Span = tuple[int, int]


class Fault(Refusal):
    """A refusal that points at a part of the typed text."""

    def __init__(self, template: str, span: Span = (0, 0), /, **values: object) -> None:
        super().__init__(template, **values)
        self.span = span


@dataclass(frozen=True)
class Node:
    # `VARIABLE`, `CONSTANT` or a key of `RULES`.
    operation: str
    operands: tuple[int, ...] = ()
    name: str = ""
    constant: float = 0.0
    span: Span = (0, 0)

    @property
    def is_number(self) -> bool:
        """A constant without a name. It is written into the nodes that use it, and not drawn."""
        return self.operation == CONSTANT and not self.name


@dataclass(frozen=True)
class Graph:
    """The last node is the output, and every other node leads to it."""

    nodes: tuple[Node, ...]

    @property
    def output(self) -> int:
        return len(self.nodes) - 1

    @cached_property
    def variables(self) -> dict[str, int]:
        return {node.name: number for number, node in enumerate(self.nodes) if node.operation == VARIABLE}

    @cached_property
    def operations(self) -> list[int]:
        return [number for number, node in enumerate(self.nodes) if node.operands]

    @property
    def has_branches(self) -> bool:
        return any(node.operation == "if" for node in self.nodes)

    @cached_property
    def varies(self) -> list[bool]:
        """For each node, whether it depends on a variable."""
        varies: list[bool] = []
        for node in self.nodes:
            varies.append(node.operation == VARIABLE or any(varies[each] for each in node.operands))
        return varies

    @cached_property
    def written_size(self) -> int:
        """The number of operations when the graph is written as one formula, with shared parts repeated."""
        sizes: list[int] = []
        for node in self.nodes:
            sizes.append(bool(node.operands) + sum(sizes[each] for each in node.operands))
        return sizes[-1]


def reached(start: int, operands_of: Callable[[int], Iterable[int]]) -> list[int]:
    """The nodes that `start` needs, itself included, in the order of the graph."""
    needed = {start}
    for number in range(start, -1, -1):
        if number in needed:
            needed.update(operands_of(number))
    return sorted(needed)


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._numbers: dict[tuple[object, ...], int] = {}

    def add(self, node: Node) -> int:
        """Returns the node's number. An equal node is reused, and x × y counts as equal to y × x."""
        commutes = node.operation in ("add", "multiply")
        operands = tuple(sorted(node.operands)) if commutes else node.operands
        key = (node.operation, operands or (node.name, node.constant))
        if key not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(node)
        return self._numbers[key]

    def number(self, value: float) -> int:
        return self.add(Node(CONSTANT, constant=value + 0.0))

    def apply(self, operation: str, *operands: int, span: Span = (0, 0)) -> int:
        return self.add(Node(operation, operands, span=span))

    def insert(self, graph: Graph, variables: dict[str, int]) -> int:
        """Copies another graph in, with these nodes in place of its variables, and returns its output."""
        numbers: list[int] = []
        for node in graph.nodes:
            if node.operands:
                numbers.append(self.apply(node.operation, *(numbers[each] for each in node.operands)))
            elif node.operation == VARIABLE and node.name in variables:
                numbers.append(variables[node.name])
            else:
                numbers.append(self.add(node))
        return numbers[-1]

    def graph(self, output: int) -> Graph:
        kept = reached(output, lambda number: self.nodes[number].operands)
        place = {number: new for new, number in enumerate(kept)}
        nodes = (self.nodes[number] for number in kept)
        return Graph(
            tuple(replace(node, operands=tuple(place[each] for each in node.operands)) for node in nodes)
        )
