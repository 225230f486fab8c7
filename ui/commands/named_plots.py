"""Figures by the names that the command line and Python give them."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from playground.files.movies import MOVIE_FORMATS
from playground.messages import Refusal
from playground.progress import Progress, unobserved

from ..base.language import spoken
from ..base.language_choice import choose_language
from ..figures.confusion import ConfusionPlot
from ..figures.errors import ErrorPlot
from ..figures.figure import Figure
from ..pages import VIEWS
from ..runtime.analysis import Analysis, complete
from ..runtime.document import Document
from ..runtime.frame import Frame, compose
from ..runtime.options import Options
from ..runtime.views import PageEntry, View
from ..shell.app import application
from ..shell.export.filming import Camera
from ..shell.export.sheet import Sheet, check_format
from ..shell.export.storyboard import Storyboard, answered
from ..shell.export.style import Style

# The plots that need examples, though their page does without them.
_OF_EXAMPLES = (ConfusionPlot.name, ErrorPlot.name)


class NamedPlot(NamedTuple):
    view: View
    page: PageEntry
    figure: Any


def named_plots() -> dict[str, NamedPlot]:
    return {
        figure.name: NamedPlot(view, page, figure)
        for view in VIEWS.values()
        for page in view.pages
        for figure in page.load().named_figures
    }


def plot_named(name: str) -> NamedPlot:
    if name not in (plots := named_plots()):
        raise Refusal(
            "There is no figure “{name}”. The figures are: {names}.", name=name, names=", ".join(plots)
        )
    return plots[name]


def _subject(document: Document, options: Options, name: str) -> tuple[type[Figure], Frame, list[Analysis]]:
    """The figure, its frame, and the analyses that the frame still lacks."""
    view, entry, figure = plot_named(name)
    page, project = entry.load(), document.project
    if entry.needs_examples or name in _OF_EXAMPLES:
        project.dataset.require_examples()
    options = page.options_for(figure, options.showing(view.name, entry.name), project)
    analyses = [each for each in page.analyses if each.name in page.named_figures[figure]]
    frame = replace(compose(document, options), asks_all=True)
    application()
    choose_language(spoken())
    return page.stand_ins(project).get(figure, figure), frame, analyses


def still(
    document: Document, options: Options, name: str, progress: Progress = unobserved
) -> tuple[type[Figure], Frame]:
    """What a `Sheet` needs to draw this figure."""
    kind, frame, analyses = _subject(document, options, name)
    return kind, complete(frame, analyses, progress)


def save_named_plot(
    document: Document,
    options: Options,
    name: str,
    path: Path,
    style: Style | None = None,
    epochs: int | None = None,
    seconds: float | None = None,
    progress: Progress = unobserved,
) -> None:
    """It first trains `epochs` more. Without them, a movie trains a little if the project is untrained."""
    style = style or Style()
    if check_format(path) not in MOVIE_FORMATS:
        trained = replace(document, project=document.project.train(epochs or 0))
        with Sheet(*still(trained, options, name, progress), style) as sheet:
            sheet.save(path)
        return
    kind, frame, analyses = _subject(document, options, name)
    steady = [each for each in analyses if each.stands_alone or not each.follows_weights]
    # The stops of a walk may be known only once its quick analyses have run.
    may_walk = frame.options.page.load().has_walks() and not any(each.stands_alone for each in analyses)
    if steady == analyses and not may_walk:
        Storyboard.required(kind, frame)  # Refuse before a long analysis is run for nothing.
    # An analysis may refuse the untrained weights, which is no reason to refuse the movie.
    board = Storyboard.required(kind, answered(complete(frame, steady), analyses))
    if epochs is None and board.needs_training:
        epochs = board.usual_epochs
    with closing(Camera()) as camera:
        camera.film(board, style, path, epochs or 0, seconds or board.usual_seconds, progress)
