"""One expression at one point, differentiated automatically, symbolically and numerically (NNDL 4.5)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from playground.data.dataset import Point
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.autodiff.choices import MAX_NESTING
from playground.topics.autodiff.from_network import USUAL_NAMES, Names, write_network
from playground.topics.autodiff.graph import Fault, Graph
from playground.topics.autodiff.layout import Layout, lay_out
from playground.topics.autodiff.modes import Numbers, evaluate, record, recorded_graph
from playground.topics.autodiff.numerical import Errors, Section, errors, section
from playground.topics.autodiff.parser import parse
from playground.topics.autodiff.symbolic import Level, growth
from playground.topics.autodiff.walk import Walk, walk_through
from playground.topics.autodiff.writing import written_out

# The value of a variable that has not been given one.
USUAL_VALUE = 1.0
_parsed = lru_cache(maxsize=8)(parse)
# The expression is cut off sooner than its derivatives, so that it never pushes them out of sight.
_MOST_CHARACTERS = (200, 1500, 1500)


@dataclass(frozen=True, eq=False)
class Drawing:
    graph: Graph
    layout: Layout
    values: Numbers


@dataclass(frozen=True, eq=False)
class Worked:
    walk: Walk
    # The graph that is built beforehand, and the one that this run recorded.
    static: Drawing
    dynamic: Drawing


@dataclass(frozen=True, eq=False)
class Study:
    """An expression at a point. If it cannot be evaluated, its variables are kept for correction."""

    text: str
    outcome: Worked | Refusal
    point: Mapping[str, float] = field(default_factory=dict)
    # The variable to differentiate by.
    variable: str = ""
    # For a network's error: what its own backpropagation finds.
    backprop: Mapping[str, float] = field(default_factory=dict)

    @property
    def refusal(self) -> Refusal | None:
        return self.outcome if isinstance(self.outcome, Refusal) else None

    @property
    def worked(self) -> Worked:
        if isinstance(self.outcome, Refusal):
            raise self.outcome
        return self.outcome


def _work(graph: Graph, point: Mapping[str, float], variable: str) -> Worked:
    tape = record(graph, point)
    if not point:
        raise Fault("There is nothing to differentiate by. Use a variable, such as x.")
    recorded = recorded_graph(tape)
    given = {number: point[name] for name, number in graph.variables.items()}
    return Worked(
        walk_through(tape, variable),
        Drawing(graph, lay_out(graph), tape.values | given),
        Drawing(recorded, lay_out(recorded), evaluate(recorded, point)),
    )


@lru_cache(maxsize=4)
def study_text(text: str, values: tuple[tuple[str, float], ...] = (), variable: str = "") -> Study:
    """If the text has no such variable, its first one is taken."""
    given, point = dict(values), {}
    try:
        graph = _parsed(text)
        point = {name: given.get(name, USUAL_VALUE) for name in graph.variables}
        variable = variable if variable in point else next(iter(point), "")
        return Study(text, _work(graph, point, variable), point, variable)
    except Fault as fault:
        return Study(text, fault, point, variable)


def study_network(
    project: Project, example: int | Point, variable: str = "", names: Names = USUAL_NAMES
) -> Study:
    try:
        written = write_network(project, example, names)
    except Refusal as refusal:
        return Study("", refusal.to_keep())
    study = study_text(written.text, tuple(written.point.items()), variable)
    return replace(study, backprop=written.backprop)


@dataclass(frozen=True, eq=False)
class Symbolic:
    study: Study
    levels: list[Level]
    # For each level: the expression, its derivative by the rules alone, and that simplified.
    texts: list[list[str]]


@dataclass(frozen=True, eq=False)
class Numerical:
    study: Study
    errors: Errors
    section: Section


@dataclass(frozen=True)
class OnExample:
    """The expression is the network's error on this example."""

    example: int | Point
    names: Names


# A typed text with its variables' values, or the network.
Source = tuple[str, tuple[tuple[str, float], ...]] | OnExample


def automatic(project: Project, source: Source, variable: str) -> Study:
    if isinstance(source, tuple):
        return study_text(*source, variable)
    return study_network(project, source.example, variable, source.names)


def symbolic(project: Project, source: Source, variable: str, progress: Progress) -> Symbolic:
    study, levels, texts = automatic(project, source, variable), [], []
    for level in growth(study.worked.static.graph, study.variable, study.point):
        levels.append(level)
        graphs = (level.expression, level.raw, level.simplified)
        # In a long formula, × is hard to tell from x.
        texts.append([text.replace("×", "·") for text in map(written_out, graphs, _MOST_CHARACTERS)])
        progress(len(levels) / MAX_NESTING)
    return Symbolic(study, levels, texts)


def numerical(project: Project, source: Source, variable: str, power: float) -> Numerical:
    """The finite differences, with a step of 10^power."""
    study = automatic(project, source, variable)
    tape = study.worked.walk.tape
    return Numerical(study, errors(tape, study.variable), section(tape, study.variable, 10.0**power))
