"""Figures by the names that the command line gives them."""

from pathlib import Path
from typing import Any, NamedTuple

from ..base.language import spoken
from ..base.language_choice import choose_language
from ..pages import VIEWS
from ..runtime.analysis import complete
from ..runtime.document import Document
from ..runtime.frame import compose
from ..runtime.options import Options
from ..runtime.views import PageEntry, View
from ..shell.app import application
from ..shell.export.sheet import Sheet, check_format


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


def save_named_plot(document: Document, options: Options, name: str, path: Path) -> None:
    check_format(path)
    view, entry, figure = named_plots()[name]
    page, project = entry.load(), document.project
    options = page.options_for(figure, options.showing(view.name, entry.name), project)
    analyses = [each for each in page.analyses if each.name in page.named_figures[figure]]
    frame = complete(compose(document, options), analyses)
    application()
    choose_language(spoken())
    with Sheet(page.stand_ins(project).get(figure, figure), frame) as sheet:
        sheet.save(path)
