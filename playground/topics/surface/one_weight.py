"""The objective against a single weight, with its slope and the steps of training (PRML 5.2.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.links import Link
from playground.progress import Progress
from playground.project import Project
from playground.topics.hessian.exact import full_gradient
from playground.topics.retraining import path_records
from playground.topics.surface.choices import JudgedPart
from playground.topics.surface.error_surface import values_in_run
from playground.topics.surface.landscape import objective_shown, picked_links
from playground.training.chunks import values_of

USUAL_SPAN = (-3.0, 3.0)
_POINTS = 121
# These are shares of the width that is drawn.
_MARGIN, _TANGENT_REACH = 0.05, 0.12


@dataclass(frozen=True, eq=False)
class OneWeight:
    """Each array has the weight in its first row, and the objective in its second."""

    link: Link
    # The other weights stay as they are now.
    curve: Array
    # The run so far, which ends at the present weights. It leaves the curve where other weights have moved.
    path: Array
    slope: float
    tangent: Array


def one_weight(
    project: Project, picks: Sequence[Link], span: tuple[float, float], part: JudgedPart, progress: Progress
) -> OneWeight:
    """The weight is the last of the picks, or else the network's first. The span grows to hold its path."""
    if not (links := picked_links(project, picks[-1:])):
        raise Refusal("This network has no weight that training can change.")
    number = project.network.layout.weight_number(links[0])
    objective, batch = objective_shown(project, part)
    records = path_records(project)
    visited = [*(record.weights[number] for record in records[:-1]), project.weights[number]]
    path = np.array([visited, values_in_run(project, objective, batch, records, progress)])
    low, high = min(span[0], path[0].min()), max(span[1], path[0].max())
    margin = _MARGIN * (high - low)
    tried = np.tile(project.weights, (_POINTS, 1))
    tried[:, number] = np.linspace(low - margin, high + margin, _POINTS)
    curve = np.array([tried[:, number], values_of(objective, batch, tried, progress)])
    slope = float(full_gradient(objective, project.weights, batch)[number])
    offsets = _TANGENT_REACH * (high - low) * np.array([-1, 1])
    return OneWeight(links[0], curve, path, slope, path[:, -1:] + np.array([offsets, slope * offsets]))
