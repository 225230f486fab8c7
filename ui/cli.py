"""The `playground` command. Qt is imported only once it is known that a window can be opened."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn, get_args

from msgspec import structs
from threadpoolctl import threadpool_limits

from playground.data.dataset import Data
from playground.data.reading import read_table
from playground.experiment import Experiment
from playground.lessons import lesson, lessons
from playground.messages import Refusal
from playground.project import Project

from .display import require_display
from .document import Document
from .frame import Options, ViewName, lesson_options


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal("{message}. See `{command} --help`.", message=message, command=self.prog)


def _window_parser() -> Parser:
    parser = Parser(
        prog="playground",
        description="See how a neural network learns.",
        epilog="`playground lessons` lists the lessons.",
        allow_abbrev=False,
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table to open")
    start.add_argument("--lesson", metavar="ID", help="a lesson to open")
    parser.add_argument("--view", choices=get_args(ViewName), help="the view to start in")
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save the window as a picture, and exit"
    )
    return parser


def _open_window(arguments: argparse.Namespace) -> int:
    document, options, table = Document(Project.start(Experiment())), Options(), arguments.file
    if arguments.lesson is not None:
        chosen = lesson(arguments.lesson)
        document, options = Document.of_lesson(chosen), lesson_options(chosen, options)
    elif table is not None and (arguments.screenshot or not table.is_file()):
        document = Document(Project.start(Experiment(Data(read_table(table).table, standardize=True))))
    options = structs.replace(options, view=arguments.view or options.view)
    require_display()
    from . import app

    if arguments.screenshot is None:
        return app.run(document, options, table)
    app.save_screenshot(document, options, arguments.screenshot)
    return 0


def _list_lessons(arguments: Sequence[str]) -> int:
    Parser(prog="playground lessons", description="List the lessons, one a line, the ID first.").parse_args(
        arguments
    )
    width = max(len(each.id) for each in lessons())
    for each in lessons():
        print(f"{each.id:{width}}  {each.title} ({each.section})")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        # For matrices this small, BLAS threads only get in each other's way, and in the window's.
        with threadpool_limits(1):
            if arguments and arguments[0] == "lessons":
                return _list_lessons(arguments[1:])
            return _open_window(_window_parser().parse_args(arguments))
    except Refusal as refusal:
        print(f"playground: {refusal}", file=sys.stderr)
        return 1
