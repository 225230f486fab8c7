"""The best that a project can say about some inputs: with a mixture's shape, or a kept posterior's doubt."""

from typing import NamedTuple

import numpy as np

from playground.analysis.density import density_at
from playground.arrays import Array
from playground.bayes.predictive import bands, moderated
from playground.data.input_rows import InputRows, row_blocks
from playground.project import Project


class Answers(NamedTuple):
    """Each is `(examples, outputs)`, in the user's units."""

    # The mean of a regression, or probabilities.
    expected: Array
    mode: Array | None = None
    # A standard deviation.
    spread: Array | None = None


def answers(project: Project, rows: InputRows) -> Answers:
    blocks = [_answers(project, block) for block in row_blocks(rows)]
    expected, mode, spread = (
        None if each[0] is None else np.vstack(each) for each in zip(*blocks, strict=True)
    )
    assert expected is not None
    return Answers(expected, mode, spread)


def _answers(project: Project, rows: Array) -> Answers:
    if project.objective.head.is_density:
        density = density_at(project, rows)
        return Answers(density.mean, density.mode, density.spread)
    if (posterior := project.posterior) is None:
        return Answers(project.predict(rows))
    if project.dataset.task != "regression":
        return Answers(moderated(project, posterior, rows))
    found = bands(project, posterior, rows)
    return Answers(found.mean, spread=found.spread)
