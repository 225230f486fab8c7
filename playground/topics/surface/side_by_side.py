"""The error surfaces around several networks, on one scale of heights."""

from collections.abc import Mapping
from dataclasses import dataclass

from playground.progress import Progress, portion
from playground.project import Project
from playground.topics.hessian.thinning import surface_examples
from playground.topics.surface import error_surface
from playground.topics.surface.choices import Survey
from playground.topics.surface.error_surface import Relief, Surface
from playground.topics.surface.landscape import surveyed
from playground.training.objective import Objective

# For all the surfaces together.
_MULTIPLICATIONS = 3e9
_MOST_POINTS = 51
# A direction of length 1 is as long as the weights themselves.
_REACH = 0.5


@dataclass(frozen=True, eq=False)
class RunSurface:
    project: Project
    surface: Surface
    relief: Relief
    # The training examples that it is measured on.
    examples: int

    @property
    def center(self) -> float:
        middle = len(self.surface.x) // 2
        return float(self.surface.values[middle, middle])


def _around(project: Project, budget: float, progress: Progress) -> tuple[Surface, int]:
    error = Objective(project.network, project.objective.head)
    batch = surface_examples(error, project.dataset.batches["training"])
    points = min(error_surface.finest_resolution(batch.size * error.multiplications, budget), _MOST_POINTS)
    return surveyed(project, error, batch, Survey("random"), _REACH, points, progress), batch.size


def surfaces_of(
    present: Project,
    chosen: Mapping[int, Project | None],
    progress: Progress,
    earlier: Mapping[int, RunSurface] | None = None,
) -> dict[int, RunSurface]:
    """The training error without penalties, by the run's number. None stands for the present project.

    Each plane has two random directions that are scaled unit by unit, so networks with weights of different
    sizes can be compared.
    """
    known = {each.project: (each.surface, each.examples) for each in (earlier or {}).values()}
    projects = {number: each or present for number, each in chosen.items()}
    for place, project in enumerate(projects.values()):
        if project not in known:
            stage = portion(progress, place / len(projects), (place + 1) / len(projects))
            known[project] = _around(project, _MULTIPLICATIONS / len(projects), stage)
    surfaces = [known[project][0] for project in projects.values()]
    return {
        number: RunSurface(project, surface, error_surface.relief(surface, True, surfaces), known[project][1])
        for (number, project), surface in zip(projects.items(), surfaces, strict=True)
    }
