"""A project's predictions for the rows of another table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from playground.analysis.answers import Answers, answers
from playground.analysis.assessment import class_numbers
from playground.arrays import Mask
from playground.data.dataset import Dataset
from playground.data.encoding import category_codes, encode_inputs, is_missing, require_moderate
from playground.data.reading import read_matching, require_numbers
from playground.data.sources import table_of
from playground.data.table import Column, Table
from playground.files.spreadsheet import Cell, Columns
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project


@dataclass(frozen=True)
class Predictions:
    # One row for each row of the table, so that they can be pasted beside it.
    columns: Columns
    rows: int
    # Rows that lack an input, and so are left empty.
    empty_rows: int


def _expected_table(project: Project) -> Table:
    """The training table; a built-in problem has the columns x1, x2 and t."""
    if (table := table_of(project.experiment.data.source)) is not None:
        return table
    inputs = (Column(name, "input", "number", b"") for name in project.dataset.input_names)
    targets = (Column(name, "target", "category", b"") for name in project.dataset.examples.target_names)
    return Table("", (*inputs, *targets), b"")


def _require_known_values(table: Table, dataset: Dataset, usable: Mask) -> None:
    require_numbers(Table(table.name, tuple(table.with_role("input")), table.packed_lines))
    for column, variable in zip(table.with_role("input"), dataset.examples.variables, strict=True):
        require_moderate(column, table.lines)
        if not variable.categories:
            continue
        unknown = np.flatnonzero(
            (category_codes(column, variable.categories) < 0) & ~is_missing(column) & usable
        )
        if len(unknown):
            names, codes = column.categories()
            raise Refusal(
                "Line {line}, column “{column}”: the network was not trained on “{value}”. "
                "It knows: {known}.",
                line=int(table.lines[unknown[0]]),
                column=column.name,
                value=names[codes[unknown[0]]],
                known=", ".join(variable.categories[:20]),
            )


def predict_table(
    project: Project, path: Path, progress: Progress | None = None, most_probable: bool = False
) -> Predictions:
    """With `most_probable` a posterior is not used, so the numbers are those of an exported model."""
    if most_probable:
        project = replace(project, kept_posterior=None)
    dataset = project.dataset
    table = read_matching(_expected_table(project), path, need_targets=False, progress=progress)
    incomplete = np.any([is_missing(column) for column in table.with_role("input")], axis=0)
    usable: Mask = np.logical_or(table.fill_missing, ~incomplete)
    _require_known_values(table, dataset, usable)
    inputs = encode_inputs(
        table.with_role("input"), dataset.examples.variables, np.ones(len(table.lines), bool)
    )
    with np.errstate(all="ignore"):
        found = answers(project, dataset.filled(inputs))
    numbers = np.hstack([part for part in found if part is not None])
    if len(overflowing := np.flatnonzero(usable & ~np.isfinite(numbers).all(axis=1))):
        raise Refusal(
            "Line {line}: these inputs are too large to compute with.", line=int(table.lines[overflowing[0]])
        )
    return Predictions(_columns(project, found, usable), len(usable), int((~usable).sum()))


def _columns(project: Project, found: Answers, usable: Mask) -> Columns:
    dataset, outputs = project.dataset, found.expected
    names, classes = dataset.examples.target_names, dataset.examples.class_names
    columns: list[tuple[str, Iterable[Cell]]]
    if dataset.task == "regression":
        columns = list(zip(names, outputs.T, strict=True))
        for kind, values in (("mode", found.mode), ("spread", found.spread)):
            if values is not None:
                columns += [(f"{kind}({name})", cells) for name, cells in zip(names, values.T, strict=True)]
    elif dataset.task == "multilabel":
        wordings = dataset.examples.label_values or [("0", "1")] * len(names)
        chosen = class_numbers(dataset, outputs).T
        columns = [
            (name, [words[n] for n in picks])
            for name, words, picks in zip(names, wordings, chosen, strict=True)
        ]
        columns += [
            (f"p({name} = {words[1]})", p) for name, words, p in zip(names, wordings, outputs.T, strict=True)
        ]
    else:
        probabilities = np.hstack([1 - outputs, outputs]) if dataset.task == "binary" else outputs
        columns = [(names[0], [classes[number] for number in class_numbers(dataset, outputs)[:, 0]])]
        columns += [(f"p({name})", values) for name, values in zip(classes, probabilities.T, strict=True)]
    return [
        (name, [cell if known else None for cell, known in zip(cells, usable, strict=True)])
        for name, cells in columns
    ]
