"""What this view asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

from playground.progress import Progress
from playground.topics.autodiff.numerical import Errors, Section, errors, section
from playground.topics.autodiff.study import Study, study_network, study_text
from playground.topics.autodiff.symbolic import MAX_NESTING, Level, growth
from playground.topics.autodiff.writing import written_out

from ...runtime.analyst import Analysis
from ...runtime.frame import Frame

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


def names_of(kind: str) -> tuple[str, str]:
    """Each analysis comes twice: for typed text, and for the network, where it follows the weights."""
    return f"autodiff-{kind}", f"autodiff-{kind}-network"


def name_in(frame: Frame, kind: str) -> str:
    return names_of(kind)[frame.options.autodiff.network]


def study_in(frame: Frame) -> Study | None:
    return frame.found(name_in(frame, "study"), Study)


def is_answered(frame: Frame) -> bool:
    """The study in the frame is not that of an earlier text, which stays up until the new one is done."""
    result = frame.results.get(name_in(frame, "study"))
    return result is not None and result.request == _request("study", frame.options.autodiff.network, frame)


def _request(kind: str, is_network: bool, frame: Frame) -> Hashable:
    options = frame.options.autodiff
    if options.network != is_network or kind not in ("study", options.page):
        return None
    source = frame.options.example if is_network else (options.text, options.values)
    return source, options.variable, options.power if kind == "numerical" else None


def _study(frame: Frame) -> Study:
    options = frame.options.autodiff
    if options.network:
        return study_network(frame.project, frame.options.example, options.variable)
    return study_text(options.text, options.values, options.variable)


def _study_job(frame: Frame, progress: Progress) -> Iterator[Study]:
    yield _study(frame)


def _symbolic_job(frame: Frame, progress: Progress) -> Iterator[Symbolic]:
    study, levels, texts = _study(frame), [], []
    for level in growth(study.worked.static.graph, study.variable, study.point):
        levels.append(level)
        graphs = (level.expression, level.raw, level.simplified)
        # In a long formula, × is hard to tell from x.
        texts.append([text.replace("×", "·") for text in map(written_out, graphs, _MOST_CHARACTERS)])
        progress(len(levels) / MAX_NESTING)
    yield Symbolic(study, levels, texts)


def _numerical_job(frame: Frame, progress: Progress) -> Iterator[Numerical]:
    study, step = _study(frame), 10.0**frame.options.autodiff.power
    tape = study.worked.walk.tape
    yield Numerical(study, errors(tape, study.variable), section(tape, study.variable, step))


_JOBS: dict[str, Callable[[Frame, Progress], Iterator[object]]] = {
    "study": _study_job,
    "symbolic": _symbolic_job,
    "numerical": _numerical_job,
}
ANALYSES = tuple(
    Analysis(name, partial(_request, kind, is_network), job, follows_weights=is_network)
    for kind, job in _JOBS.items()
    for is_network, name in zip((False, True), names_of(kind), strict=True)
)
