"""`playground predict`, `export` and `lessons`."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path

from playground.course.lessons import lessons
from playground.files.atomic import require_apart, require_writable
from playground.files.models import write_model
from playground.files.predictions import predict_table
from playground.files.project_file import open_model
from playground.files.spreadsheet import csv_text, write_csv
from playground.messages import Refusal

from ..base.text import tr
from ..shell.course.citations import citation
from ..shell.tables.findings import prediction_findings
from .parser import Parser
from .table_flags import add_file_flags, naming_flags, read_options


def _prints_to_a_new_file() -> bool:
    try:
        status = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size == 0


def predict(argument_list: Sequence[str]) -> None:
    parser = Parser(
        "predict", tr("Print a project's predictions for a table as CSV, one row for each of its rows.")
    )
    parser.add_argument("project", type=Path, metavar="FILE.nnp")
    parser.add_argument("data", type=Path, metavar="DATA", help=tr("its columns are matched by name"))
    parser.add_argument(
        "--out", type=Path, metavar="OUT.csv", help=tr("write a file that Excel reads, in place of printing")
    )
    parser.add_argument(
        "--most-probable",
        action="store_true",
        help=tr("do not use a posterior: the numbers of an exported model"),
    )
    add_file_flags(parser)
    arguments = parser.read(argument_list)
    if arguments.out is not None:
        require_apart(arguments.out, arguments.project, arguments.data)
        if arguments.out.suffix.lower() != ".csv":
            raise Refusal("--out writes CSV, so its name must end in .csv.")
        require_writable(arguments.out)
    project = open_model(arguments.project)
    with naming_flags(arguments):
        options = read_options(arguments)
        predictions = predict_table(project, arguments.data, None, arguments.most_probable, options)
    if arguments.out is None:
        text = csv_text(predictions.columns)
        # Without a byte-order mark, Excel garbles all that is not ASCII in the file of `> OUT.csv`.
        sys.stdout.write("\ufeff" + text if not text.isascii() and _prints_to_a_new_file() else text)
    else:
        write_csv(arguments.out, predictions.columns)
    for sentence in prediction_findings(predictions):
        print(sentence, file=sys.stderr)


def export(argument_list: Sequence[str]) -> None:
    parser = Parser("export", tr("Write a project's model, with its preprocessing, for use elsewhere."))
    parser.add_argument("project", type=Path, metavar="FILE.nnp")
    parser.add_argument("out", type=Path, metavar="OUT", help=tr(".onnx, .py (NumPy only) or .npz"))
    parser.add_argument("--torch", action="store_true", help=tr("write the .py as a PyTorch module"))
    arguments = parser.read(argument_list)
    if arguments.torch and arguments.out.suffix.lower() != ".py":
        raise Refusal("--torch writes a .py file.")
    require_apart(arguments.out, arguments.project)
    project = open_model(arguments.project)
    for note in write_model(project, arguments.out, "torch" if arguments.torch else None):
        print(tr(note), file=sys.stderr)


def list_lessons(argument_list: Sequence[str]) -> None:
    Parser("lessons", tr("List the lessons, one a line, the ID first.")).read(argument_list)
    width = max(len(each.id) for each in lessons())
    for each in lessons():
        print(f"{each.id:{width}}  {tr(each.title)} ({citation(each.section)})")
