"""`playground train`."""

import argparse
import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from playground.data.dataset import Dataset
from playground.data.examples import Task
from playground.data.tables.choices import read_as_chosen
from playground.data.tables.options import Reading
from playground.files.atomic import require_apart, require_writable
from playground.files.project_file import SUFFIX, save_project
from playground.files.report import report
from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS
from playground.network.layers.normalization import NORM_LABELS
from playground.posterior.draws import METHOD_LABELS, NOT_MIXED
from playground.posterior.gaussian import Round
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.recipe import Recipe, finished, require_not_diverged, started, with_machine
from playground.training.optimizers.schedules import SCHEDULES
from playground.training.optimizers.table import OPTIMIZERS, PRECISIONS

from ..base.text import tr
from ..shell.tables.findings import findings, ignored_columns
from .parser import Parser
from .table_flags import add_column_flags, add_file_flags, chosen, naming_flags

_PROGRESS_SECONDS = 2.0


def _sizes(text: str) -> tuple[int, ...]:
    try:
        return () if text.strip() in ("", "0") else tuple(int(size) for size in text.split(","))
    except ValueError:
        words = tr("“{text}” is not a list of layer sizes such as 8,8", text=text)
        raise argparse.ArgumentTypeError(words) from None


def image_size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d{1,4}) ?[xX×] ?(\d{1,4})", text.strip())):
        raise argparse.ArgumentTypeError(tr("“{text}” is not a height and a width such as 28x28", text=text))
    return int(sides[1]), int(sides[2])


def training_parser(command: str, description: str) -> Parser:
    parser = Parser(command, description, tr("COL is a name, or a number from 1."))
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help=tr("the table"))
    add("--test", type=Path, metavar="DATA", help=tr("a separate test table"))
    add("--task", choices=[*get_args(Task), "mixture"], help=tr("default: as the targets suggest"))
    add("--components", type=int, metavar="K", help=tr("of --task mixture; default: 3"))
    add(
        "--image",
        type=image_size,
        metavar="HxW",
        help=tr("the inputs are pixels; without --hidden, convolve"),
    )
    add("--hidden", type=_sizes, metavar="8,8", help=tr("sizes of the hidden layers; 0 for none"))
    add("--activation", default=Recipe.activation, metavar="tanh", help=", ".join(ACTIVATION_LABELS))
    add(
        "--dropout",
        type=float,
        default=Recipe.dropout,
        metavar="P",
        help=tr("in each hidden layer; default: 0"),
    )
    add("--norm", choices=["none", *NORM_LABELS], default=Recipe.norm, help=tr("normalize each hidden layer"))
    add("--residual", action="store_true", help=tr("a link around each hidden layer that keeps the shape"))
    add("--optimizer", choices=list(OPTIMIZERS), default=Recipe.optimizer, help=tr("default: adam"))
    add("--rate", type=float, metavar="R", help=tr("the learning rate; default: the optimizer's usual one"))
    add(
        "--schedule",
        choices=list(SCHEDULES),
        default=Recipe.schedule,
        help=tr("of the rate, over all epochs"),
    )
    add(
        "--clip",
        type=float,
        default=Recipe.clip,
        metavar="C",
        help=tr("the longest gradient; 0 for no limit"),
    )
    add(
        "--precision",
        choices=PRECISIONS,
        default=Recipe.precision,
        help=tr("of the updates; float32 trains a large network faster"),
    )
    add(
        "--batch",
        type=int,
        default=Recipe.batch,
        metavar="N",
        help=tr("examples per update, 0 for all; default: 32"),
    )
    add("--epochs", type=int, default=Recipe.epochs, metavar="N", help=tr("default: 200"))
    add("--decay", type=float, default=Recipe.decay, metavar="L", help=tr("weight decay; default: 0"))
    add("--validation", type=float, metavar="SHARE", help=tr("default: 0.3, or 0 for under 20 rows"))
    add("--early-stopping", action="store_true", help=tr("keep the epoch with the lowest validation error"))
    add("--evidence", action="store_true", help=tr("then set the decay by the evidence; keep the posterior"))
    add(
        "--model",
        choices=["network", "svm", "rvm"],
        default=Recipe.model,
        help=tr("a network, or a support or relevance vector machine"),
    )
    add("--width", type=float, metavar="R", help=tr("of a machine’s Gaussians; default: the inputs’ spread"))
    add("--cost", type=float, metavar="C", help=tr("of an example inside the SVM’s margin; default: 1"))
    add("--epsilon", type=float, metavar="E", help=tr("half the width of the SVM’s tube; default: 0.1"))
    add("--posterior", choices=list(METHOD_LABELS), help=tr("then find this posterior, and predict with it"))
    add("--draws", type=int, metavar="N", help=tr("of each chain of --posterior hmc; default: 400"))
    add("--raw", action="store_true", help=tr("do not standardize"))
    add("--seed", type=int, metavar="S", help=tr("for the split, the weights and the order of examples"))
    add("--split-seed", type=int, metavar="S", help=tr("for the split alone; default: as --seed"))
    add("--out", type=Path, metavar="FILE.nnp", help=tr("save the project"))
    add_column_flags(parser)
    add_file_flags(parser)
    return parser


def _trained(project: Project, epochs: int) -> Project:
    reported = time.monotonic()
    for project in project.snapshots() if epochs else ():  # noqa: B020
        if project.epoch >= epochs:
            break
        if time.monotonic() > reported + _PROGRESS_SECONDS:
            reported, error = time.monotonic(), project.run.history.kept[-1].training_error
            print(f"epoch {project.epoch} of {epochs}: training error {error:.4g}", file=sys.stderr)
    require_not_diverged(project)
    return project


def _posterior_progress() -> Progress:
    reported = time.monotonic()

    def tell(share: float) -> None:
        nonlocal reported
        if time.monotonic() > reported + _PROGRESS_SECONDS:
            reported = time.monotonic()
            print(f"posterior: {share:.0%}", file=sys.stderr)

    return tell


def _print_mixing(project: Project) -> None:
    if (posterior := project.posterior) and posterior.chains and posterior.is_unmixed:
        longer = posterior.chains.diagnostics.longer
        advice = [tr("Try --draws {count}.", count=longer)] if longer else []
        print(tr(NOT_MIXED), *advice, file=sys.stderr)


def print_round(found: Round) -> None:
    print(
        f"epoch {found.epoch}: gamma {sum(found.gammas):.4g}, log evidence {found.log_evidence:.6g}",
        file=sys.stderr,
    )


def check_out(arguments: argparse.Namespace) -> None:
    if (out := arguments.out) is None:
        return
    if not (out.suffix.lower() == SUFFIX and out.parent.is_dir()):
        raise Refusal(
            "--out needs a {suffix} file in a folder that exists, not {path}.", suffix=SUFFIX, path=out
        )
    require_apart(out, *filter(None, [arguments.data, arguments.test]))
    require_writable(out)


def print_findings(arguments: argparse.Namespace, reading: Reading, dataset: Dataset) -> None:
    examples = dataset.examples
    for sentence in (*ignored_columns(reading.table), *findings(reading, examples)):
        print(sentence, file=sys.stderr)
    if reading.options.na_is_label is False and arguments.na is None and examples.dropped_rows:
        print(tr("NA counts as missing. If it is a label, add --na label."), file=sys.stderr)


def results(recipe: Recipe, reading: Reading, project: Project) -> dict[str, object]:
    can_converge = OPTIMIZERS[recipe.optimizer].full_batch
    ending = {"converged": project.run.stopped == "converged"} if can_converge else {}
    best = {"best_epoch": project.epoch} if recipe.early_stopping else {}
    return report(project) | {"skipped_lines": reading.skipped} | best | ending


def train(argument_list: Sequence[str]) -> None:
    arguments = training_parser("train", tr("Train on a table, and print the results as JSON.")).read(
        argument_list
    )
    recipe = chosen(Recipe, arguments)
    recipe.check_model(
        each[2:].partition("=")[0].replace("-", "_") for each in argument_list if each[:2] == "--"
    )
    recipe.check()
    check_out(arguments)
    with naming_flags(arguments):
        reading = read_as_chosen(arguments.data, recipe, arguments.test)
        project = started(recipe, reading.table)
    print_findings(arguments, reading, project.dataset)
    if recipe.model == "network":
        progress = _posterior_progress() if recipe.posterior else unobserved
        project = finished(recipe, _trained(project, recipe.epochs), print_round, progress)
        _print_mixing(project)
    else:
        project = with_machine(recipe, project)
    if arguments.out is not None:
        save_project(project.restored() if arguments.early_stopping else project, arguments.out)
    print(json.dumps(results(recipe, reading, project), ensure_ascii=False))
