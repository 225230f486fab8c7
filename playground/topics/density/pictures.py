"""A project's conditional density, and that of its least-squares rival, ready to be drawn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.density.density_map import DensityMap, map_of
from playground.topics.density.least_squares import DensityFit, least_squares
from playground.topics.density.section import samples_of

_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Picture:
    fit: DensityFit
    map: DensityMap
    samples: Array
    surprise: float


@dataclass(frozen=True, eq=False)
class Rival:
    fit: DensityFit
    surprise: float


def picture(project: Project, along: int, output: int, seed: int) -> Picture:
    fit = DensityFit.of(project)
    found = map_of(fit.at, project.dataset, along, output)
    if not (np.abs([found.density.means, found.density.widths]) < _LARGEST).all():
        raise Refusal(
            "With these weights the density is too wide to draw. Rewind, and lower the learning rate."
        )
    return Picture(fit, found, samples_of(fit, found, seed), fit.surprise())


def rivals(project: Project, progress: Progress) -> Iterator[Rival]:
    return (Rival(fit, fit.surprise()) for fit in least_squares(project, progress))
