"""The conditional density of one target along one input, as a picture (PRML figure 5.21)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Dataset
from playground.project import Project
from playground.topics.density.conditional import Density, density_at
from playground.topics.grids import grid_rows

_INPUT_POINTS, _TARGET_CELLS = 241, 180
_MARGIN = 0.14
# The deepest color is this quantile of the columns' peaks. The highest peak would leave the rest pale.
_DEEPEST_QUANTILE = 0.25
# The mode has jumped if a component's share of the peak changes by more than this between two inputs.
_JUMP = 0.25


@dataclass(frozen=True, eq=False)
class DensityMap:
    """All in the user's units."""

    along: int
    target: int
    # Where the other inputs are held.
    held: Array
    # The input's values, and the middles of the target's cells.
    x: Array
    t: Array
    # One mixture for each of `x`.
    density: Density
    # `(t, x)`: the mean density over each cell, so that a component narrower than a cell does not vanish.
    heights: Array
    # The mode for each of `x`, and the places in `x` at which it has jumped to another peak.
    mode: Array
    jumps: Indices

    @property
    def mean(self) -> Array:
        return self.density.mean[:, self.target]

    @property
    def spread(self) -> Array:
        return self.density.spread[:, self.target]

    @property
    def approximate_mode(self) -> Array:
        return self.density.approximate_mode[:, self.target]

    @property
    def mode_line(self) -> Array:
        """`(2, points)`, with NaN where the mode jumps."""
        return np.insert(np.array([self.x, self.mode]), self.jumps, np.nan, axis=1)

    @property
    def approximate_mode_line(self) -> Array:
        """The same, with NaN where another component becomes the likeliest."""
        jumps = np.flatnonzero(np.diff(self.density.mixing.argmax(axis=1))) + 1
        return np.insert(np.array([self.x, self.approximate_mode]), jumps, np.nan, axis=1)

    @property
    def deepest(self) -> float:
        """The density that gets the deepest color."""
        uniform = 1 / (self.t[-1] - self.t[0])
        return float(max(np.quantile(self.heights.max(axis=0), _DEEPEST_QUANTILE), uniform))

    @property
    def shades(self) -> Array:
        """The heights, from 0 to 1."""
        return np.minimum(self.heights / self.deepest, 1.0)


def target_span(dataset: Dataset, target: int) -> tuple[float, float]:
    values = dataset.examples.targets[:, target]
    low, high = float(values.min()), float(values.max())
    margin = _MARGIN * (high - low) or max(1.0, _MARGIN * abs(low))
    return low - margin, high + margin


def rows_along(held: Array, along: int, values: Array) -> Array:
    return grid_rows(held, [along], [values])


def density_map(project: Project, along: int = 0, target: int = 0) -> DensityMap:
    """The other inputs are held at their training means."""
    return map_of(partial(density_at, project), project.dataset, along, target)


def map_of(at: Callable[[Array], Density], dataset: Dataset, along: int, target: int) -> DensityMap:
    """The map for any function `at` that turns rows of inputs into their densities."""
    held = dataset.input_means
    x = np.linspace(dataset.bounds[along, 0], dataset.bounds[along, 1], _INPUT_POINTS)
    density = at(rows_along(held, along, x))
    edges = np.linspace(*target_span(dataset, target), _TARGET_CELLS + 1)
    masses = (density.mixing[..., None] * density.cell_masses(target, edges)).sum(axis=1)
    heights = np.nan_to_num(masses / np.diff(edges)).T
    with np.errstate(all="ignore"):  # A network that has diverged has no shares.
        changes = np.abs(np.diff(density.responsibilities(density.mode), axis=0)).max(axis=1)
    t, jumps = (edges[:-1] + edges[1:]) / 2, np.flatnonzero(changes > _JUMP) + 1
    return DensityMap(along, target, held, x, t, density, heights, density.mode[:, target], jumps)
