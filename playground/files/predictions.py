"""A project's predictions for the rows of another table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from playground.arrays import Mask
from playground.data.input_rows import filled
from playground.data.sources import table_of
from playground.data.tables.encoding import encode_inputs, kind_of
from playground.data.tables.options import ReadOptions
from playground.data.tables.reading import read_matching
from playground.data.tables.table import Column, Table
from playground.files.estimates import Estimates, estimates
from playground.files.models.machine_files import machine_notes
from playground.files.spreadsheet import Cell, Columns, with_mixing_warning
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.fit.scores import class_numbers


@dataclass(frozen=True)
class Predictions:
    # One row for each row of the table, so that they can be pasted beside it.
    columns: Columns
    rows: int
    # Rows that lack an input, and so are left empty.
    empty_rows: int
    filled_cells: int
    # By column, the categories that the network was not trained on. They count as gaps.
    unseen: dict[str, tuple[str, ...]]
    # By line number, why a line was skipped. Empty lines and the header are not listed.
    skipped: dict[int, str]
    # Which model made them, if that is not the network. They are marked for translation.
    notes: tuple[str, ...] = ()
    # They come from a sampler that has not mixed. A last column then says so in every row.
    is_unmixed: bool = False


def expected_table(project: Project) -> Table:
    """The training table; a built-in problem has the columns x1, x2 and t."""
    if (table := table_of(project.experiment.data.source)) is not None:
        return table
    inputs = (Column(each.name, "input", kind_of(each), b"") for each in project.dataset.examples.variables)
    targets = (Column(name, "target", "category", b"") for name in project.dataset.examples.target_names)
    return Table("", (*inputs, *targets), b"", fill_missing=project.dataset.fills_gaps)


def predict_table(
    project: Project,
    path: Path,
    progress: Progress | None = None,
    most_probable: bool = False,
    options: ReadOptions | None = None,
) -> Predictions:
    """With `most_probable` a posterior is not used, so the numbers are those of an exported model."""
    if most_probable:
        project = replace(project, kept_posterior=None)
    dataset, expected = project.dataset, expected_table(project)
    options = options or ReadOptions()
    model = None if dataset.has_examples else project.experiment.data.model
    reading = read_matching(
        expected, path, need_targets=False, options=options, progress=progress, model=model
    )
    table = reading.table
    inputs = encode_inputs(table, dataset.examples.variables)
    usable: Mask = np.logical_or(table.fill_missing, inputs.gaps == 0)
    with np.errstate(all="ignore"):
        found = estimates(project, filled(inputs.rows, dataset.input_fill))
    numbers = np.hstack([part for part in found if part is not None])
    if len(overflowing := np.flatnonzero(usable & ~np.isfinite(numbers).all(axis=1))):
        raise Refusal(
            "Line {line}: these inputs are too large to compute with.", line=int(table.lines[overflowing[0]])
        )
    is_unmixed = project.is_unmixed and not project.machine
    return Predictions(
        with_mixing_warning(_columns(project, found, usable), is_unmixed),
        len(usable),
        int((~usable).sum()),
        int(inputs.gaps[usable].sum()),
        inputs.unseen,
        reading.skipped,
        machine_notes(project.machine) if project.machine else (),
        is_unmixed,
    )


def _columns(project: Project, found: Estimates, usable: Mask) -> Columns:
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
