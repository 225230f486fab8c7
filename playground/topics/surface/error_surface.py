"""The objective over a plane of weights, with the training path and local quadratic (PRML 5.2.1, 5.2.2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch, Part
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.grids import joined, level_lines
from playground.topics.hessian.exact import full_gradient, hessian_times
from playground.topics.retraining import path_records
from playground.topics.surface.choices import Window
from playground.topics.surface.planes import Plane
from playground.topics.surface.sketch import sketched_values
from playground.training.chunks import values_at, values_of
from playground.training.history import Record
from playground.training.objective import Objective

# Points along a side. All are odd, so that the middle of the window is one of them.
RESOLUTIONS = (11, 25, 51, 101)
_CONTOURS = 14
# A surface that varies by less than this share of its height is flat; the rest is rounding.
_ROUNDING = 1e-14
_CUT_POINTS, _CUT_MARGIN = 121, 0.25


def finest_resolution(cost: int, budget: float) -> int:
    """The finest grid that `budget` pays for at `cost` multiplications a point, or else the coarsest."""
    return max((points for points in RESOLUTIONS if points**2 * cost <= budget), default=RESOLUTIONS[0])


def objective_on(project: Project, part: Part) -> tuple[Objective, Batch]:
    """Training minimizes the error plus the penalties; validation is judged by the error alone."""
    if part not in project.dataset.batches:
        raise Refusal("There are no validation examples. Raise their share in the Train view.")
    error_alone = Objective(project.network, project.objective.head)
    return project.objective if part == "training" else error_alone, project.dataset.batches[part]


@dataclass(frozen=True, eq=False)
class Surface:
    plane: Plane
    window: Window
    x: Array
    y: Array
    # [y, x]; infinite where the objective overflows.
    values: Array


def survey(
    objective: Objective,
    batch: Batch,
    plane: Plane,
    window: Window,
    points: int,
    progress: Progress,
    is_exact: bool = True,
) -> Surface:
    """A surface that is only looked at need not be exact."""
    x, y = np.linspace(*window[:2], points), np.linspace(*window[2:], points)
    grid = np.column_stack([mesh.ravel() for mesh in np.meshgrid(x, y)])
    measure = values_at if is_exact else sketched_values
    values = measure(objective, batch, lambda part: plane.weights(grid[part]), len(grid), progress)
    if not np.isfinite(values).any():
        raise Refusal("Out here the error is too large to compute. Zoom in, or recenter.")
    return Surface(plane, window, x, y, values.reshape(points, points))


@dataclass(frozen=True, eq=False)
class Relief:
    """A surface as heights from 0 to 1, which are linear or logarithmic in its values.

    Where those reach below 0, the logarithm is of 1 + the rise above the lowest.
    """

    low: float
    high: float
    is_log: bool
    heights: Array
    contours: Array

    def heights_at(self, shares: Array) -> Array:
        """Interpolated at `(n, 2)` places, each from 0 to 1 across the grid."""
        last = len(self.heights) - 1
        places = np.nan_to_num(shares).clip(0, 1) * last
        cells = np.minimum(places.astype(int), last - 1)
        (columns, rows), (across, up) = cells.T, (places - cells).T
        below, above = (
            (1 - across) * self.heights[row, columns] + across * self.heights[row, columns + 1]
            for row in (rows, rows + 1)
        )
        heights: Array = (1 - up) * below + up * above
        return heights


def _heights(values: Array, low: float, high: float, is_log: bool) -> Array:
    scale: Callable[[Array], Array] = np.log if is_log else np.asarray
    if high - low <= _ROUNDING * abs(high):
        return np.zeros(values.shape)
    if is_log and low < 0:
        return np.log1p(values.clip(low, high) - low) / np.log1p(high - low)  # type: ignore[no-any-return]
    ends = scale(np.array([low, high]))
    heights: Array = (scale(values.clip(low, high)) - ends[0]) / (ends[1] - ends[0])
    return heights


def relief(surface: Surface, is_log: bool, beside: Sequence[Surface] = ()) -> Relief:
    """The scale of its heights also spans the surfaces `beside` it."""
    finite = np.concatenate([each.values[np.isfinite(each.values)] for each in (surface, *beside)])
    low, high = float(finite.min()), float(finite.max())
    if is_log and low >= 0:
        low = max(low, 1e-12 * high)
    heights = _heights(surface.values, low, high, is_log)
    # The contours lie closer together low down, where the valleys are.
    levels = ((np.arange(_CONTOURS) + 0.5) / _CONTOURS) ** (1.0 if is_log else 1.7)
    return Relief(low, high, is_log, heights, level_lines((surface.x, surface.y), heights, levels))


@dataclass(frozen=True, eq=False)
class Path:
    """The run so far, seen from the plane. It ends at the present weights."""

    epochs: Array
    coordinates: Array
    true_values: Array
    plane_values: Array
    variance_held: float | None


def values_in_run(
    project: Project, objective: Objective, batch: Batch, records: Sequence[Record], progress: Progress
) -> Array:
    """The objective at each record, with its own running statistics. The last stands for the present."""
    weights = np.array([*(record.weights for record in records[:-1]), project.weights])
    if not project.network.batch_norms:
        return values_of(objective, batch, weights, progress)
    objectives = [*(objective.predicting_with(record.statistics) for record in records[:-1]), objective]
    pairs = zip(objectives, weights, strict=True)
    return np.concatenate([values_of(then, batch, row[None], progress) for then, row in pairs])


def trace_path(
    project: Project, objective: Objective, batch: Batch, plane: Plane, progress: Progress
) -> Path:
    records = path_records(project)
    weights = np.array([*(record.weights for record in records[:-1]), project.weights])
    coordinates = plane.coordinates(weights)
    true = values_in_run(project, objective, batch, records, progress)
    flat = values_of(objective, batch, plane.weights(coordinates), progress)
    epochs = np.array([record.epoch for record in records], float)
    return Path(epochs, coordinates, true, flat, plane.variance_held(weights))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The surface to second order around one point (PRML 5.28), in the plane's coordinates."""

    center: Array
    gradient: Array
    curvatures: Array
    # Its contours nearby, and its two eigenvector axes; both (2, points) with NaN between pieces.
    contours: Array
    axes: Array


def local_quadratic(objective: Objective, batch: Batch, surface: Surface, center: Array) -> Quadratic:
    directions, weights = surface.plane.directions, surface.plane.weights(center)
    gradient = directions @ full_gradient(objective, weights, batch)
    hessian = directions @ hessian_times(objective, weights, directions, batch).T
    curvatures, vectors = np.linalg.eigh(hessian)
    reach = 0.2 * np.array([np.ptp(surface.x), np.ptp(surface.y)])
    unit = np.linspace(-1, 1, 61)
    disc = np.stack(np.meshgrid(unit, unit), axis=-1)
    offsets = disc * reach
    rise = offsets @ gradient + 0.5 * ((offsets @ hessian) * offsets).sum(axis=-1)
    rise[(disc**2).sum(axis=-1) > 1] = np.nan
    levels = np.nanquantile(rise, [0.06, 0.2, 0.4, 0.62, 0.84])
    contours = level_lines((center[0] + reach[0] * unit, center[1] + reach[1] * unit), rise, levels)
    ends = vectors.T / np.linalg.norm(vectors.T / reach, axis=1, keepdims=True)
    axes = joined(np.column_stack([center - end, center + end]) for end in ends)
    return Quadratic(center, gradient, curvatures[::-1], contours, axes)


@dataclass(frozen=True, eq=False)
class Cut:
    """The objective along a line: 0 is its start and 1 its end."""

    shares: Array
    values: Array
    # How far the highest point between the ends rises above the higher end.
    barrier: float


def cut_between(objective: Objective, batch: Batch, start: Array, end: Array, progress: Progress) -> Cut:
    shares = np.linspace(-_CUT_MARGIN, 1 + _CUT_MARGIN, _CUT_POINTS).round(12)
    values = values_of(objective, batch, start + shares[:, None] * (end - start), progress)
    between = values[(shares >= 0) & (shares <= 1)]
    return Cut(shares, values, float(between.max() - max(between[0], between[-1])))
