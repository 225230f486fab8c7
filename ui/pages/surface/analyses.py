"""What the Surface view asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.links import Link
from playground.progress import Progress
from playground.project import Project
from playground.topics.hessian.spectrum import spectrum
from playground.topics.hessian.thinning import curvature_examples, surface_examples
from playground.topics.retraining import path_records
from playground.topics.surface import error_surface, planes
from playground.topics.surface.error_surface import Path, Quadratic, Relief, Surface
from playground.topics.surface.planes import Plane, Window
from playground.topics.surface.race import race
from playground.training.objective import Objective
from playground.training.optimizers.table import OPTIMIZERS

from ...runtime.analyst import Analysis
from ...runtime.frame import Frame
from ...runtime.studies import SurfaceOptions

RACE_BUDGET = 300
# Multiplications that the first, coarse picture may cost.
_AT_ONCE = 3e7
# Only an edited file has a window this far out.
_FARTHEST = 1e100
_REACH = {"weights": 3.0, "eigenvectors": 1.0, "random": 1.0, "path": 1e-6}


@dataclass(frozen=True, eq=False)
class Landscape:
    options: SurfaceOptions
    surface: Surface
    relief: Relief
    path: Path
    quadratic: Quadratic


def picked_links(project: Project, options: SurfaceOptions) -> list[Link]:
    """The user's picks, as far as they are still two free weights; else the first weights of the network."""
    layout, architecture = project.network.layout, project.network.architecture
    chosen: dict[int | None, Link] = {}
    for link in options.links:
        if architecture.has(link):
            chosen.setdefault(layout.weight_number(link), link)
    chosen.pop(None, None)
    for number in range(min(layout.size, 2)):
        chosen.setdefault(number, layout.first_link(number))
    return list(chosen.values())[:2]


def objective_shown(project: Project, options: SurfaceOptions) -> tuple[Objective, Batch]:
    objective, batch = error_surface.objective_on(project, options.part)
    return objective, surface_examples(objective, batch)


def is_pinned(project: Project, options: SurfaceOptions) -> bool:
    return options.pinned is not None and all(options.fits(project, vector) for vector in options.pinned)


def chosen_window(project: Project, options: SurfaceOptions) -> Window | None:
    """A window onto a pinned plane goes with that plane, once an edit has made it unfit."""
    if options.window is None or (options.pinned is not None and not is_pinned(project, options)):
        return None
    left, right, bottom, top = options.window
    is_sound = left < right and bottom < top and max(map(abs, options.window)) < _FARTHEST
    return options.window if is_sound else None


def plane_choice(options: SurfaceOptions) -> Hashable:
    return options.kind, options.links, options.eigenvectors, options.seed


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


def _plane(project: Project, options: SurfaceOptions, progress: Progress) -> Plane:
    weights = project.weights
    if weights.size < 2:
        raise Refusal("A surface needs at least two weights that are not frozen.")
    if options.pinned is not None and is_pinned(project, options):
        return Plane(np.array(options.pinned[0]), np.array(options.pinned[1:]))
    if options.kind == "path":
        return planes.along_path(weights, np.array([record.weights for record in path_records(project)]))
    if options.kind == "random":
        return planes.random_per_unit(project.network, weights, options.seed)
    if options.kind == "eigenvectors":
        return _eigenvector_plane(project, options.eigenvectors, progress)
    first, second = (
        project.network.layout.weight_number(link) or 0 for link in picked_links(project, options)
    )
    return planes.through_two_weights(weights, (first, second))


def _window(options: SurfaceOptions, path: Path, earlier: Landscape | None) -> Window:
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
    return planes.window_around(
        path.coordinates if options.kind == "path" else path.coordinates[-1:], _REACH[options.kind]
    )


def _landscapes(frame: Frame, progress: Progress) -> Iterator[Landscape]:
    project, options = frame.project, frame.options.surface
    objective, batch = objective_shown(project, options)
    earlier = frame.found("landscape", Landscape)
    plane = _plane(project, options, progress)
    path = error_surface.trace_path(project, objective, batch, plane, lambda _: progress(0))
    window = chosen_window(project, options) or _window(options, path, earlier)

    def landscape(heights: Surface) -> Landscape:
        quadratic = error_surface.local_quadratic(objective, batch, heights, path.coordinates[-1])
        return Landscape(options, heights, error_surface.relief(heights, options.log), path, quadratic)

    cost = batch.size * objective.multiplications
    done = (
        max(
            (points for points in error_surface.RESOLUTIONS if points**2 * cost <= _AT_ONCE),
            default=error_surface.RESOLUTIONS[0],
        )
        - 1
    )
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
            yield landscape(error_surface.survey(objective, batch, plane, window, points, progress))


def _landscape_request(frame: Frame) -> Hashable:
    options = frame.options.surface
    plane = (plane_choice(options), options.pinned)
    return None if options.kind == "cut" else (*plane, options.window, options.part, options.log)


def _cuts(frame: Frame, progress: Progress) -> Iterator[error_surface.Cut]:
    project, options = frame.project, frame.options.surface
    if not (options.fits(project, options.solution_a) and options.fits(project, options.solution_b)):
        raise Refusal("Keep one set of weights as A, find another, and keep that as B.")
    start, end = np.array(options.solution_a), np.array(options.solution_b)
    yield error_surface.cut_between(*objective_shown(project, options), start, end, progress)


def _cut_request(frame: Frame) -> Hashable:
    options = frame.options.surface
    return (options.solution_a, options.solution_b, options.part) if options.kind == "cut" else None


def known_racers(options: SurfaceOptions) -> tuple[str, ...]:
    return tuple(name for name in options.racers if name in OPTIMIZERS)


def _races(frame: Frame, progress: Progress) -> Iterator[object]:
    options = frame.options.surface
    return race(frame.project, np.array(options.race_start), known_racers(options), RACE_BUDGET, progress)


def race_request(frame: Frame) -> Hashable:
    options, training = frame.options.surface, frame.project.experiment.training
    if not (known_racers(options) and options.fits(frame.project, options.race_start)):
        return None
    return options.race_start, options.racers, training.rate, training.momentum


ANALYSES = (
    Analysis("landscape", _landscape_request, _landscapes, only_sharpens=True),
    Analysis("cut", _cut_request, _cuts, follows_weights=False),
    Analysis("race", race_request, _races, follows_weights=False),
)
