"""What the pages ask of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal, mark
from playground.progress import Progress
from playground.project import Project
from playground.topics.density.density_map import DensityMap, map_of
from playground.topics.density.least_squares import DensityFit, has_mixture, least_squares, rival_experiment
from playground.topics.density.robot_arm import has_arm
from playground.topics.density.section import rounded_within, samples_of

from ...runtime.analyst import Analysis
from ...runtime.frame import Frame

PICTURE, RIVAL = "density_picture", "density_rival"
NO_MIXTURE = mark(
    "Your network is trained by least squares, which stands for one Gaussian of the same width everywhere. "
    "A mixture head gives several, whose weights, means and widths follow the input."
)
NO_ARM = mark("This page needs the robot arm’s data: places of the hand, with the angles that reach them.")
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


def obstacle(project: Project) -> str:
    """Why these data have no density to draw."""
    if project.dataset.task != "regression":
        return mark("These targets are classes, and a density needs targets that are numbers.")
    return mark("An image has too many inputs for a curve or a map.") if project.dataset.image else ""


def along_of(frame: Frame) -> int:
    along = frame.options.density.along
    return along if along < len(frame.project.dataset.input_names) else 0


def input_span(frame: Frame) -> tuple[float, float]:
    low, high = frame.project.dataset.bounds[along_of(frame)]
    return float(low), float(high)


def section_place(frame: Frame) -> float:
    at, (low, high) = frame.options.density.at, input_span(frame)
    return at if at is not None and low <= at <= high else rounded_within((low + high) / 2, low, high)


def rival_of(frame: Frame) -> Rival | None:
    """The least-squares network, while it is wanted and once it has begun to train."""
    return frame.found(RIVAL, Rival) if _ask_rival(frame) is not None else None


def _ask_picture(frame: Frame) -> Hashable:
    options = frame.options.density
    if options.page != "density" or obstacle(frame.project):
        return None
    return along_of(frame), frame.output, options.seed


def _picture(frame: Frame, _: Progress) -> Iterator[Picture]:
    fit = DensityFit.of(frame.project)
    found = map_of(fit.at, frame.project.dataset, along_of(frame), frame.output)
    if not (np.abs([found.density.means, found.density.widths]) < _LARGEST).all():
        raise Refusal(
            "With these weights the density is too wide to draw. Rewind, and lower the learning rate."
        )
    yield Picture(fit, found, samples_of(fit, found, frame.options.density.seed), fit.surprise())


def _ask_rival(frame: Frame) -> Hashable:
    project, options = frame.project, frame.options.density
    applies = has_arm(project) if options.page == "arm" else not obstacle(project)
    if not (applies and options.least_squares and has_mixture(project)):
        return None
    rival = rival_experiment(project)
    return project.dataset, rival.architecture, rival.initialization


def _rival(frame: Frame, progress: Progress) -> Iterator[Rival]:
    return (Rival(fit, fit.surprise()) for fit in least_squares(frame.project, progress))


ANALYSES: tuple[Analysis, ...] = (
    Analysis(PICTURE, _ask_picture, _picture),
    Analysis(RIVAL, _ask_rival, _rival, follows_weights=False, stands_alone=True),
)
