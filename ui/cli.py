"""The `playground` command. Qt is imported only once it is known that it can start."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from msgspec import structs
from threadpoolctl import threadpool_limits

from playground.data.dataset import Data
from playground.data.reading import read_table
from playground.experiment import Experiment
from playground.files.project_file import is_project
from playground.lessons import lesson
from playground.messages import Refusal
from playground.project import Project

from .display import require_display
from .document import Document
from .files.saved_view import open_document
from .frame import Options, ViewName, lesson_options
from .scripts import results, train
from .scripts.parser import Parser
from .text import explain, tr

_COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {
    "train": train.train,
    "predict": results.predict,
    "export": results.export,
    "plot": results.plot,
    "lessons": results.list_lessons,
}


def _window_parser() -> Parser:
    epilog = f"Without a window: playground {{{','.join(_COMMANDS)}}} --help"
    parser = Parser("", "See how a neural network learns.", epilog)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a project or a table to open")
    start.add_argument("--lesson", metavar="ID", help="a lesson to open")
    parser.add_argument("--view", choices=get_args(ViewName), help="the view to start in")
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save the window as a picture, and exit"
    )
    return parser


def _open_window(argument_list: Sequence[str]) -> None:
    arguments = _window_parser().read(argument_list)
    document, options, file = Document(Project.start(Experiment())), Options(), arguments.file
    if arguments.lesson is not None:
        chosen = lesson(arguments.lesson)
        document, options = Document.of_lesson(chosen), lesson_options(chosen, options)
    elif file is not None and is_project(file):
        document, options = open_document(file)
    elif file is not None and (arguments.screenshot or not file.is_file()):
        document = Document(Project.start(Experiment(Data(read_table(file).table, standardize=True))))
    options = structs.replace(options, view=arguments.view or options.view)
    require_display()
    gc.disable()  # Collections would only search the modules, again and again. The window does its own.
    from . import app

    if arguments.screenshot is None:
        app.run(document, options, file, arguments.lang)
    else:
        app.save_screenshot(document, options, arguments.screenshot)


def _fail(message: str) -> int:
    print("playground:", *message.splitlines(), file=sys.stderr)
    return 1


def _abandon_output() -> None:
    """Python would try once more at exit to write what is left, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON and CSV are the same bytes on every system.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        # For matrices this small, BLAS threads only get in each other's way, and in the window's.
        with threadpool_limits(1):
            if arguments and arguments[0] in _COMMANDS:
                _COMMANDS[arguments[0]](arguments[1:])
                sys.stdout.flush()
            else:
                _open_window(arguments)
    except Refusal as refusal:
        return _fail(explain(refusal))
    except KeyboardInterrupt:
        return _fail(tr("Interrupted."))
    except MemoryError:
        return _fail(tr("There is not enough memory."))
    except OSError as error:
        _abandon_output()
        # A reader that has seen enough, such as `head`, needs no message.
        return 1 if isinstance(error, BrokenPipeError) else _fail(f"{error}.")
    return 0
