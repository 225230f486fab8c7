"""`playground plot`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from playground.course.lessons import lesson
from playground.files.atomic import require_apart
from playground.files.project_file import SUFFIX

from ..base.display import require_display
from ..runtime.document import Document
from ..runtime.options import Options, lesson_options
from ..shell.files.saved_view import open_document
from .parser import Parser

# A lesson is plotted as it stands after this long at its own speed.
_SECONDS_OF_PLAY = 5


def _played_lesson(name: str) -> tuple[Document, Options]:
    chosen = lesson(name)
    document = Document.of_lesson(chosen)
    epochs = _SECONDS_OF_PLAY * chosen.speed if chosen.view == "train" else 0
    return replace(document, project=document.project.train(epochs)), lesson_options(chosen, Options())


def plot(argument_list: Sequence[str]) -> None:
    if sys.platform == "linux":  # Elsewhere there is always a display, and "offscreen" has no fonts.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_display()
    from .named_plots import named_plots, save_named_plot

    names = list(named_plots())
    parser = Parser("plot", "Save one figure of a project or a lesson.")
    parser.add_argument("source", metavar="FILE.nnp|LESSON")
    parser.add_argument("name", choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument(
        "out", type=Path, metavar="OUT", help=".png, .svg, .pdf, or .csv for the plotted numbers"
    )
    arguments = parser.read(argument_list)
    is_file = arguments.source.lower().endswith(SUFFIX) or Path(arguments.source).is_file()
    require_apart(arguments.out, Path(arguments.source))
    document, options = open_document(Path(arguments.source)) if is_file else _played_lesson(arguments.source)
    save_named_plot(document, options, arguments.name, arguments.out)
