"""`playground import`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from playground.data.examples import Task
from playground.data.tables.choices import read_as_chosen
from playground.data.tables.table import Table
from playground.files.atomic import require_apart
from playground.files.importing import read_onnx
from playground.files.project_file import save_project
from playground.files.report import report
from playground.messages import Refusal
from playground.topics.imported import project_by
from playground.topics.recipe import Recipe

from ..base.text import tr
from .parser import Parser
from .table_flags import add_column_flags, add_file_flags, chosen, naming_flags
from .train import check_out, image_size, print_findings


def _parser() -> Parser:
    description = tr("Make a project of a model that was trained elsewhere, and describe it as JSON.")
    parser = Parser("import", description, tr("COL is a name, or a number from 1."))
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.onnx")
    add("--data", type=Path, metavar="TABLE", help=tr("examples to measure the model on, and to train on"))
    add("--test", type=Path, metavar="DATA", help=tr("a separate test table"))
    add(
        "--task",
        choices=get_args(Task),
        help=tr("what bare outputs stand for; default: as the targets suggest"),
    )
    add("--image", type=image_size, metavar="HxW", help=tr("the inputs are pixels"))
    add("--validation", type=float, metavar="SHARE", help=tr("default: 0.3, or 0 for under 20 rows"))
    add("--seed", type=int, metavar="S", help=tr("for the split and the order of examples"))
    add("--out", type=Path, required=True, metavar="FILE.nnp", help=tr("save the project"))
    add_column_flags(parser, needs_target=False)
    add_file_flags(parser)
    return parser


def import_model(argument_list: Sequence[str]) -> None:
    arguments = _parser().read(argument_list)
    if (arguments.data is None) != (arguments.target is None) or (arguments.test and not arguments.data):
        raise Refusal("--data and --target go together, and --test needs both.")
    check_out(arguments)
    require_apart(arguments.out, arguments.model)
    recipe, network = replace(chosen(Recipe, arguments), model="network"), read_onnx(arguments.model)
    with naming_flags(arguments):
        reading = read_as_chosen(arguments.data, recipe, arguments.test) if arguments.data else None
        project = project_by(recipe, network, reading.table if reading else None)
    if reading and isinstance(table := project.experiment.data.source, Table):
        print_findings(arguments, replace(reading, table=table), project.dataset)
    save_project(project, arguments.out)
    for note in network.notes:
        print(tr(note), file=sys.stderr)
    print(json.dumps(report(project), ensure_ascii=False))
