"""One expression, differentiated automatically, symbolically and numerically."""

from dataclasses import dataclass

from playground.data.dataset import Point
from playground.progress import Progress
from playground.project import Project
from playground.topics.autodiff.numerical import Errors, Section, errors, section
from playground.topics.autodiff.study import Study, study_network, study_text
from playground.topics.autodiff.symbolic import MAX_NESTING, Level, growth
from playground.topics.autodiff.writing import written_out

# The expression is cut off sooner than its derivatives, so that it never pushes them out of sight.
_MOST_CHARACTERS = (200, 1500, 1500)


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


# A typed text with its variables' values, or an example on which the network's error is the expression.
Source = tuple[str, tuple[tuple[str, float], ...]] | int | Point


def automatic(project: Project, source: Source, variable: str) -> Study:
    return (
        study_text(*source, variable)
        if isinstance(source, tuple)
        else study_network(project, source, variable)
    )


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
    """With a step of ten to this power."""
    study = automatic(project, source, variable)
    tape = study.worked.walk.tape
    return Numerical(study, errors(tape, study.variable), section(tape, study.variable, 10.0**power))
