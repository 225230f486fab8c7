"""`playground` without a command. Qt is imported only once it is known that it can start."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs

from playground.course.lessons import lesson
from playground.data.dataset import Data, usual_validation
from playground.experiment import Experiment
from playground.files.importing import is_model_file, read_onnx
from playground.files.lesson_file import is_lesson_file, open_lesson
from playground.files.project_file import is_project
from playground.project import Project

from ..base.display import require_display
from ..base.text import tr
from ..pages import VIEWS
from ..runtime.document import Document
from ..runtime.options import Options, lesson_options
from ..runtime.views import view_named
from ..shell.files.saved_view import open_document
from .parser import Parser


def _view_name(text: str) -> str:
    return view.name if (view := view_named(text)) else text


def _parser(commands: Iterable[str]) -> Parser:
    epilog = tr("Without a window: {command}", command=f"playground {{{','.join(commands)}}} --help")
    parser = Parser("", tr("See how a neural network learns."), epilog)
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help=tr("a project, a lesson, an ONNX model or a table to open"),
    )
    start.add_argument("--lesson", metavar="ID", help=tr("a lesson to open"))
    parser.add_argument("--view", type=_view_name, choices=list(VIEWS), help=tr("the view to start in"))
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help=tr("save the window as a picture, and exit")
    )
    return parser


def _opens_as_answer_sheet(file: Path, screenshot: Path | None, language: str | None) -> bool:
    from playground.files.homework.sheet_file import read_answer_sheet  # Not needed without a file.

    if (sheet := read_answer_sheet(file)) is None:
        return False
    require_display()
    from ..shell import sheet_app

    sheet_app.save_screenshot(file, sheet, screenshot) if screenshot else sheet_app.run(file, sheet, language)
    return True


def open_window(argument_list: Sequence[str], commands: Iterable[str]) -> None:
    arguments = _parser(commands).read(argument_list)
    document, options, file = Document(Project.start(Experiment())), Options(), arguments.file
    notes: tuple[str, ...] = ()
    if arguments.lesson is not None:
        chosen = lesson(arguments.lesson)
        step = chosen.step_named(arguments.lesson) or (None if arguments.view else 0)
        document, options = Document.of_lesson(chosen, step=step), lesson_options(chosen, options, step)
    elif file is not None and is_project(file):
        if _opens_as_answer_sheet(file, arguments.screenshot, arguments.lang):
            return
        document, options = open_document(file)
    elif file is not None and is_lesson_file(file):
        if arguments.screenshot or not file.is_file():
            chosen, step = open_lesson(file), None if arguments.view else 0
            document, options = Document.of_lesson(chosen, step=step), lesson_options(chosen, options, step)
    elif file is not None and is_model_file(file):
        from playground.topics.imported import project_of  # Not needed to open the window.

        network = read_onnx(file)
        document, file, notes = Document(project_of(network)), None, network.notes
    elif file is not None and (arguments.screenshot or not file.is_file()):
        from playground.data.tables.reading import read_table  # Not needed to open the window.

        table = read_table(file).table
        data = Data(table, validation=usual_validation(table), standardize=True)
        document = Document(Project.start(Experiment(data)))
    if arguments.view:
        options = structs.replace(options, view=arguments.view, guided=False)
    require_display()
    from ..shell import app

    if arguments.screenshot is None:
        app.run(document, options, file, arguments.lang, arguments.view, notes)
    else:
        app.save_screenshot(document, options, arguments.screenshot, notes)
