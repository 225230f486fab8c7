"""A project's predictions, with the mode and spread that a mixture or a posterior adds to them."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.input_rows import InputRows, row_blocks
from playground.posterior.predictive import bands, moderated
from playground.project import Project
from playground.topics.density.conditional import density_at


class Estimates(NamedTuple):
    """Each is `(examples, outputs)`, in the user's units."""

    # The mean of a regression, or probabilities.
    expected: Array
    mode: Array | None = None
    # A standard deviation.
    spread: Array | None = None


def estimates(project: Project, rows: InputRows) -> Estimates:
    blocks = [_estimates(project, block) for block in row_blocks(rows)]
    expected, mode, spread = (
        None if each[0] is None else np.vstack(each) for each in zip(*blocks, strict=True)
    )
    assert expected is not None
    return Estimates(expected, mode, spread)


def _estimates(project: Project, rows: Array) -> Estimates:
    if machine := project.machine:
        return Estimates(machine.predict(rows), spread=machine.spread(rows))
    if project.objective.head.is_density:
        density = density_at(project, rows)
        return Estimates(density.mean, density.mode, density.spread)
    if (posterior := project.posterior) is None:
        return Estimates(project.predict(rows))
    if project.dataset.task != "regression":
        return Estimates(moderated(project, posterior, rows))
    found = bands(project, posterior, rows)
    return Estimates(found.mean, spread=found.spread)
