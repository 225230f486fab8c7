"""A page that has nothing to show for the user's project shows its figures for a small built-in one.

The example is a frame of its own, with its own document, so nothing of it can reach the user's project.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from playground.messages import mark
from playground.progress import Progress
from playground.project import Project
from playground.topics.examples import Maker

from .analysis import Analysis, Question, complete
from .document import Document, name_of
from .frame import Frame, compose
from .options import Options, is_guided
from .state import State
from .views import VIEWS


@dataclass(frozen=True, eq=False)
class Example:
    """It should be computed in about a second, since it starts by itself."""

    project: Maker
    analyses: tuple[Analysis, ...]
    # The part of the view's options that the page reads, and the example's settings there.
    path: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Options of that part that only change the drawing. They are the user's, so their controls still work.
    follows: tuple[str, ...] = ()
    # Gives further settings that have to be computed from the project, such as weights.
    settings_for: Callable[[Project], Mapping[str, Any]] = lambda _: {}


class Gap(NamedTuple):
    """Why the user's project leaves cards empty, and the click that fills them. The words are English."""

    example: Example
    reason: str = ""
    remedy: str = ""
    mend: Callable[[State], object] | None = None
    # What else the click changes.
    effect: str = ""


# An example is the same for every project, so it is computed only once.
_computed: dict[Example, Frame] = {}


def _frame_of(_: Project, example: Example, view: str, page: str, progress: Progress) -> Frame:
    if example not in _computed:
        built_in = example.project()
        settings = {**example.settings, **example.settings_for(built_in)}
        frame = compose(
            Document(built_in), Options().showing(view, page).changed(view, *example.path, **settings)
        )
        _computed[example] = replace(complete(frame, example.analyses, progress), is_example=True)
    return _computed[example]


class Examples:
    """Finds and computes a page's example. The page lists `analysis` among its analyses."""

    def __init__(self, name: str, gap_in: Callable[[Frame], Gap | None]) -> None:
        self._gap_in = gap_in
        self.analysis = Analysis(
            f"{name}_example", _frame_of, self._arguments, follows_weights=False, stands_alone=True
        )

    def gap_in(self, frame: Frame) -> Gap | None:
        """The command line and a lesson's step each speak of one project, so they never take an example."""
        return None if frame.asks_all or is_guided(frame.document, frame.options) else self._gap_in(frame)

    def _arguments(self, frame: Frame) -> tuple[Example, str, str] | None:
        gap = self.gap_in(frame)
        return None if gap is None else (gap.example, frame.options.view, frame.options.page.name)

    def frame_for(self, frame: Frame) -> Frame:
        """The example's frame, if one is needed and ready. Otherwise the user's own."""
        found, name = frame.found(self.analysis.name, Frame), self.analysis.name
        if found is None or not self.analysis.answers(frame):
            return frame
        example, view, _ = frame.results[name].request.arguments
        kind = VIEWS[view].options
        assert kind is not None
        own = reduce(getattr, example.path, frame.options[kind])
        options = found.options.changed(
            view, *example.path, **{each: getattr(own, each) for each in example.follows}
        ).changed(letters=frame.options.letters, digits=frame.options.digits)
        return replace(found, options=options, is_training=frame.is_training)


def problem_of(frame: Frame) -> str:
    """The name of the example's data, or an empty string for a frame of the user's project."""
    return name_of(frame.project.experiment.data.source) if frame.is_example else ""


def gap_before_start(question: Question[Any], example: Example) -> Gap | None:
    """For a plan that is too long to start by itself, and has no results yet. Its page has Start."""
    if question.plan is None or question.arguments is not None or question.value is not None:
        return None
    return Gap(example, mark("On your project this takes a while, so it waits until you press Start."))
