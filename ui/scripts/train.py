"""`playground train`."""

import argparse
import json
import re
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from msgspec import structs

from playground.analysis.report import report
from playground.bayes import obstacles
from playground.bayes.posterior import Round
from playground.bayes.unattended import by_evidence
from playground.data import reading
from playground.data.dataset import Data
from playground.data.examples import Task
from playground.data.table import Table
from playground.data.table_images import as_image, with_labels_as_classes
from playground.experiment import Experiment
from playground.files.atomic import require_apart, require_writable
from playground.files.project_file import SUFFIX, save_project
from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS
from playground.network.architecture import Architecture, Layer
from playground.network.editing import usual_layers
from playground.network.initialization import Initialization
from playground.project import Project
from playground.training.optimizers import OPTIMIZERS, Training
from playground.training.regularization import Regularization

from .parser import Parser

_PROGRESS_SECONDS = 2.0


def _sizes(text: str) -> tuple[int, ...]:
    try:
        return () if text.strip() in ("", "0") else tuple(int(size) for size in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"“{text}” is not a list of layer sizes such as 8,8") from None


def _image_size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d{1,4}) ?[xX×] ?(\d{1,4})", text.strip())):
        raise argparse.ArgumentTypeError(f"“{text}” is not a height and a width such as 28x28")
    return int(sides[1]), int(sides[2])


def _parser() -> Parser:
    parser = Parser(
        "train", "Train on a table, and print the results as JSON.", "COL is a name, or a number from 1."
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the table")
    add("--target", required=True, metavar="COL[,COL]", help="what to predict")
    add("--ignore", metavar="COL,...", help="columns to leave out")
    add("--test", type=Path, metavar="DATA", help="a separate test table")
    add("--task", choices=[*get_args(Task), "mixture"], help="default: as the targets suggest")
    add("--components", type=int, metavar="K", help="of --task mixture; default: 3")
    add("--image", type=_image_size, metavar="HxW", help="the inputs are pixels; without --hidden, convolve")
    add("--hidden", type=_sizes, metavar="8,8", help="sizes of the hidden layers; 0 for none")
    add("--activation", default="tanh", metavar="tanh", help=", ".join(ACTIVATION_LABELS))
    add("--optimizer", choices=list(OPTIMIZERS), default="adam", help="default: adam")
    add("--rate", type=float, metavar="R", help="the learning rate; default: the optimizer's usual one")
    add("--batch", type=int, default=32, metavar="N", help="examples per update, 0 for all; default: 32")
    add("--epochs", type=int, default=200, metavar="N", help="default: 200")
    add("--decay", type=float, default=0.0, metavar="L", help="weight decay; default: 0")
    add("--validation", type=float, default=Data().validation, metavar="SHARE", help="default: %(default)s")
    add("--early-stopping", action="store_true", help="keep the epoch with the lowest validation error")
    add("--evidence", action="store_true", help="then set the decay by the evidence; keep the posterior")
    add("--raw", action="store_true", help="do not standardize")
    add("--seed", type=int, metavar="S", help="for the split, the weights and the order of examples")
    add("--out", type=Path, metavar="FILE.nnp", help="save the project")
    return parser


def _columns(table: Table, keys: str | None) -> list[int]:
    if keys is None:
        return []
    has_comma_in_name = any(column.name == keys for column in table.columns)
    return [reading.find_column(table, key) for key in ([keys] if has_comma_in_name else keys.split(","))]


def _table(arguments: argparse.Namespace) -> Table:
    table = reading.read_table(arguments.data, notice_image=False).table
    targets, ignored = _columns(table, arguments.target), _columns(table, arguments.ignore)
    table = reading.with_targets(table, targets, ignored)
    if arguments.image is not None:
        table = with_labels_as_classes(as_image(table, arguments.image))
        table = reading.with_targets(table, targets, ignored)  # A constant column may be one to ignore.
    if arguments.task is not None:
        kind = "number" if arguments.task in ("regression", "mixture") else "category"
        columns = (
            structs.replace(each, kind=kind) if each.role == "target" else each for each in table.columns
        )
        table = structs.replace(table, columns=tuple(columns))
    if arguments.test is not None:
        table = reading.with_test_rows(table, reading.read_matching(table, arguments.test, need_targets=True))
    return table


def _hidden(arguments: argparse.Namespace) -> tuple[Layer, ...]:
    if arguments.hidden is None and arguments.image is not None:
        layers = usual_layers(arguments.image)
    else:
        layers = tuple(map(Layer, (8, 8) if arguments.hidden is None else arguments.hidden))
    return tuple(structs.replace(layer, activation=arguments.activation) for layer in layers)


def _start(arguments: argparse.Namespace) -> Project:
    seed = {} if arguments.seed is None else {"seed": arguments.seed}
    rate = OPTIMIZERS[arguments.optimizer].usual_rate if arguments.rate is None else arguments.rate
    is_mixture = arguments.task == "mixture"
    project = Project.start(
        Experiment(
            Data(_table(arguments), validation=arguments.validation, standardize=not arguments.raw, **seed),
            Architecture(hidden=_hidden(arguments)),
            "mixture" if is_mixture else None,
            initialization=Initialization(**seed),
            regularization=Regularization(l2=arguments.decay),
            training=Training(arguments.optimizer, rate, arguments.batch),
            head_components=Experiment().head_components
            if arguments.components is None
            else arguments.components,
        )
    )
    task = project.dataset.task
    # Two classes are the smallest case of many, and of labels.
    if arguments.task not in (None, task, "mixture") and task != "binary":
        raise Refusal(
            "These targets make a {found} task, not a {asked} one.", found=task, asked=arguments.task
        )
    if arguments.early_stopping and "validation" not in project.dataset.rows:
        raise Refusal("Early stopping needs validation rows: raise --validation.")
    if arguments.evidence:
        obstacles.check(project)
    return project


def _trained(project: Project, epochs: int) -> Project:
    reported = time.monotonic()
    for project in project.snapshots() if epochs else ():  # noqa: B020
        if project.epoch >= epochs:
            break
        if time.monotonic() > reported + _PROGRESS_SECONDS:
            reported, error = time.monotonic(), project.run.history.kept[-1].training_error
            print(f"epoch {project.epoch} of {epochs}: training error {error:.4g}", file=sys.stderr)
    if project.run.stopped == "diverged":
        raise Refusal("Training diverged after epoch {epoch}. Lower --rate or --decay.", epoch=project.epoch)
    return project


def _tell_round(found: Round) -> None:
    print(
        f"epoch {found.epoch}: gamma {sum(found.gammas):.4g}, log evidence {found.log_evidence:.6g}",
        file=sys.stderr,
    )


def _check(arguments: argparse.Namespace) -> None:
    if arguments.components is not None and arguments.task != "mixture":
        raise Refusal("--components goes with --task mixture.")
    if arguments.evidence and arguments.early_stopping:
        raise Refusal("--evidence trains to a minimum, so it cannot go with --early-stopping.")
    if arguments.epochs < 0:
        raise Refusal("The number of epochs cannot be negative.")
    if (out := arguments.out) is not None and not (out.suffix.lower() == SUFFIX and out.parent.is_dir()):
        raise Refusal(
            "--out needs a {suffix} file in a folder that exists, not {path}.", suffix=SUFFIX, path=out
        )
    if out is not None:
        require_apart(out, *filter(None, [arguments.data, arguments.test]))
        require_writable(out)


def train(argument_list: Sequence[str]) -> None:
    arguments = _parser().read(argument_list)
    _check(arguments)
    project = _trained(_start(arguments), arguments.epochs)
    if arguments.evidence:
        project = by_evidence(project, _tell_round)
    can_converge = OPTIMIZERS[arguments.optimizer].full_batch
    ending = {"converged": project.run.stopped == "converged"} if can_converge else {}
    if arguments.early_stopping:
        project = project.restored()
    if arguments.out is not None:
        save_project(project, arguments.out)
    best = {"best_epoch": project.epoch} if arguments.early_stopping else {}
    print(json.dumps(report(project) | best | ending, ensure_ascii=False))
