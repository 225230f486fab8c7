"""A step-by-step walk through evaluation, forward mode and reverse mode, and their costs (NNDL 4.5.3)."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from playground.topics.autodiff.choices import Stage
from playground.topics.autodiff.modes import Link, Numbers, Tape, forward_mode, reverse_mode
from playground.topics.autodiff.numerical import check
from playground.topics.backprop.probing import Check

STAGES: tuple[Stage, ...] = get_args(Stage)


@dataclass(frozen=True)
class Stop:
    stage: Stage
    # The stop's position within its stage.
    place: int
    # None for all variables at once.
    node: int | None


@dataclass(frozen=True)
class Cost:
    passes: int
    operations: int


def costs(tape: Tape) -> dict[str, Cost]:
    """Each method's cost for the whole gradient. A node's value and a link's multiply-add count 1 each."""
    variables, nodes, links = len(tape.graph.variables), len(tape.steps), len(tape.links)
    return {
        "reverse": Cost(2, nodes + links),
        "forward": Cost(variables, variables * (nodes + links)),
        "central": Cost(2 * variables, 2 * variables * nodes),
    }


@dataclass(frozen=True, eq=False)
class Walk:
    """All numbers are computed once. A stop only says which of them are known yet."""

    tape: Tape
    # The variable that forward mode differentiates by.
    variable: str
    tangents: Numbers
    adjoints: Numbers
    checks: dict[str, Check | None]

    @cached_property
    def stops(self) -> list[Stop]:
        graph, carriers = self.tape.graph, self.tape.carriers
        nodes: dict[Stage, list[int | None]] = {
            "evaluate": [None, *self.tape.steps],
            "forward": [None, *(number for number in carriers if graph.nodes[number].operands)],
            "reverse": [
                *(number for number in reversed(carriers) if graph.nodes[number].operands),
                *graph.variables.values(),
            ],
            "gradient": [None],
        }
        return [Stop(stage, place, node) for stage in STAGES for place, node in enumerate(nodes[stage])]

    @cached_property
    def counts(self) -> Counter[Stage]:
        return Counter(stop.stage for stop in self.stops)

    def index_of(self, stage: Stage, place: int) -> int:
        """The index in `stops`. A place past the end of its stage gives that stage's last stop."""
        earlier = sum(self.counts[each] for each in STAGES[: STAGES.index(stage)])
        return earlier + min(place, self.counts[stage] - 1)

    def known(self, stage: Stage, index: int) -> Numbers:
        """The values, tangents or adjoints that have been found when the walk is at `index`."""
        numbers = {"evaluate": self.tape.values, "forward": self.tangents, "reverse": self.adjoints}[stage]
        passed = {stop.node for stop in self.stops[: index + 1] if stop.stage == stage}
        if None in passed:
            passed |= {number for number in numbers if not self.tape.graph.nodes[number].operands}
        return {number: value for number, value in numbers.items() if number in passed}

    def links_at(self, stop: Stop) -> list[Link]:
        """The links whose products are added up at this stop."""
        if stop.stage == "reverse":
            return [link for link in self.tape.links if link.source == stop.node]
        return [link for link in self.tape.links if link.target == stop.node and stop.stage == "forward"]

    def partial(self, variable: str) -> float:
        return self.adjoints[self.tape.graph.variables[variable]]


def walk_through(tape: Tape, variable: str) -> Walk:
    adjoints = reverse_mode(tape)
    checks = {name: check(tape, name, adjoints[number]) for name, number in tape.graph.variables.items()}
    return Walk(tape, variable, forward_mode(tape, variable), adjoints, checks)
