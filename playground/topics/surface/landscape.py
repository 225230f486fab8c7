"""Which plane and window of the error surface to show (PRML 5.2.1), and its ever finer pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.links import Link
from playground.progress import Progress, portion
from playground.project import Project
from playground.topics.hessian.spectrum import spectrum
from playground.topics.hessian.thinning import curvature_examples, surface_examples
from playground.topics.retraining import path_records
from playground.topics.surface import error_surface, planes
from playground.topics.surface.choices import JudgedPart, Survey, Vector, Window
from playground.topics.surface.error_surface import Path, Quadratic, Relief, Surface
from playground.topics.surface.planes import Plane
from playground.training.objective import Objective

# Multiplications that the first, coarse picture may cost.
_AT_ONCE = 3e7
_REACH = {"weights": 3.0, "eigenvectors": 1.0, "random": 1.0, "path": 1e-6}


@dataclass(frozen=True, eq=False)
class Landscape:
    options: Survey
    surface: Surface
    relief: Relief
    path: Path
    quadratic: Quadratic


def picked_links(project: Project, picks: Sequence[Link]) -> list[Link]:
    """The user's picks, as far as they are still two free weights; else the first weights of the network."""
    layout, architecture = project.network.layout, project.network.architecture
    chosen: dict[int | None, Link] = {}
    for link in picks:
        if architecture.has(link):
            chosen.setdefault(layout.weight_number(link), link)
    chosen.pop(None, None)
    for number in range(min(layout.size, 2)):
        chosen.setdefault(number, layout.first_link(number))
    return list(chosen.values())[:2]


def objective_shown(project: Project, part: JudgedPart) -> tuple[Objective, Batch]:
    objective, batch = error_surface.objective_on(project, part)
    return objective, surface_examples(objective, batch)


def _eigenvector_plane(project: Project, numbers: tuple[int, int], progress: Progress) -> Plane:
    weights, count = project.weights, project.weights.size
    if numbers[0] == numbers[1] or max(numbers) >= count:
        raise Refusal("Choose two different eigenvectors, from 1 to {count}.", count=count)
    batch = curvature_examples(project.objective, project.dataset.batches["training"])
    vectors = spectrum(project.objective, weights, batch, progress).eigenvectors
    # Lanczos finds only the two ends of the spectrum, so the lower half is counted from the end.
    half = len(vectors) // 2
    if any(half <= number < count - len(vectors) + half for number in numbers):
        raise Refusal(
            "With this many weights only eigenvectors 1 to {half} and {first} to {count} are known.",
            half=half,
            first=count - len(vectors) + half + 1,
            count=count,
        )
    return Plane(weights, vectors[[number if number < half else number - count for number in numbers]])


def _plane(project: Project, options: Survey, progress: Progress) -> Plane:
    weights = project.weights
    if weights.size < 2:
        raise Refusal("A surface needs at least two weights that are not frozen.")
    if options.pinned is not None:
        return Plane(np.array(options.pinned[0]), np.array(options.pinned[1:]))
    if options.kind == "path":
        return planes.along_path(weights, np.array([record.weights for record in path_records(project)]))
    if options.kind == "random":
        return planes.random_per_unit(project.network, weights, options.seed)
    if options.kind == "eigenvectors":
        return _eigenvector_plane(project, options.eigenvectors, progress)
    links = picked_links(project, options.links)
    first, second = (project.network.layout.weight_number(link) or 0 for link in links)
    return planes.through_two_weights(weights, (first, second))


def _window(options: Survey, path: Path, earlier: Landscape | None) -> Window:
    if (
        options.kind == "weights"
        and earlier
        and (earlier.options.kind, earlier.options.links, earlier.options.window)
        == (options.kind, options.links, options.window)
    ):
        # The axes stand still for as long as the network is well inside them.
        (left, right, bottom, top), (x, y) = earlier.surface.window, path.coordinates[-1]
        if left + 0.5 < x < right - 0.5 and bottom + 0.5 < y < top - 0.5:
            return earlier.surface.window
    shown = path.coordinates if options.kind == "path" else path.coordinates[-1:]
    return planes.window_around(shown, _REACH[options.kind])


def landscapes(
    project: Project,
    options: Survey,
    progress: Progress,
    earlier: Landscape | None = None,
    is_exact: bool = False,
) -> Iterator[Landscape]:
    """Yields a coarse picture at once, then finer ones. An `earlier` picture of the same plane is reused."""
    objective, batch = objective_shown(project, options.part)
    plane = _plane(project, options, progress)
    path = error_surface.trace_path(project, objective, batch, plane, lambda _: progress(0))
    window = options.window or _window(options, path, earlier)

    def landscape(heights: Surface) -> Landscape:
        quadratic = error_surface.local_quadratic(objective, batch, heights, path.coordinates[-1])
        return Landscape(options, heights, error_surface.relief(heights, options.log), path, quadratic)

    # Grids with up to this many points a side are skipped.
    done = error_surface.finest_resolution(batch.size * objective.multiplications, _AT_ONCE) - 1
    if (
        earlier
        and earlier.options.part == options.part
        and earlier.surface.window == window
        and earlier.surface.plane.same_as(plane)
    ):
        done = len(earlier.surface.x)
        yield landscape(earlier.surface)
    for points in error_surface.RESOLUTIONS:
        if points > done:
            yield landscape(error_surface.survey(objective, batch, plane, window, points, progress, is_exact))


def surveyed(
    project: Project,
    objective: Objective,
    batch: Batch,
    options: Survey,
    reach: float | None,
    points: int,
    progress: Progress,
) -> Surface:
    """One grid of the chosen fineness, over all of the batch. Without `reach` it has the usual window."""
    plane = _plane(project, options, portion(progress, 0, 0.1))
    shown = [project.weights]
    if options.kind == "path" and reach is None:
        shown += [record.weights for record in path_records(project)]
    window = planes.window_around(plane.coordinates(np.array(shown)), reach or _REACH[options.kind])
    return error_surface.survey(objective, batch, plane, window, points, portion(progress, 0.1, 1))


def cut(
    project: Project, start: Vector | None, end: Vector | None, part: JudgedPart, progress: Progress
) -> error_surface.Cut:
    if start is None or end is None:
        raise Refusal("Keep one set of weights as A, find another, and keep that as B.")
    objective, batch = objective_shown(project, part)
    return error_surface.cut_between(objective, batch, np.array(start), np.array(end), progress)
