"""A conditional density ready to be drawn: its map, samples and section at one input (PRML 5.6)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.compare.studies import to_store
from playground.topics.density.conditional import Density
from playground.topics.density.density_map import DensityMap, map_of, rows_along
from playground.topics.density.least_squares import DensityFit, least_squares

_LARGEST = 1e100
SAMPLES = 300
_STEPS_ACROSS = 100
_AROUND_A_MEAN = np.linspace(-4, 4, 41)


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

    def as_runs(self) -> tuple[KeptRun, ...]:
        return (to_store("least squares", self.fit.project),)


def picture(project: Project, along: int, output: int, seed: int) -> Picture:
    fit = DensityFit.of(project)
    found = map_of(fit.at, project.dataset, along, output)
    if not (np.abs([found.density.means, found.density.widths]) < _LARGEST).all():
        raise Refusal(
            "With these weights the density is too wide to draw. Rewind, and lower the learning rate."
        )
    return Picture(fit, found, samples_of(fit, found, seed), fit.surprise())


def rivals(project: Project, progress: Progress, stored: Sequence[KeptRun] = ()) -> Iterator[Rival]:
    return (Rival(fit, fit.surprise()) for fit in least_squares(project, progress, stored))


def samples_of(fit: DensityFit, found: DensityMap, seed: int) -> Array:
    """`(2, SAMPLES)`: new targets at inputs picked from the training examples, to compare with those."""
    dataset, random = fit.project.dataset, np.random.default_rng(seed)
    x = dataset.examples.inputs[random.choice(dataset.rows["training"], SAMPLES), found.along]
    return np.array([x, fit.at(rows_along(found.held, found.along, x)).samples(random)[:, found.target]])


def _round_step(low: float, high: float) -> float:
    """The power of ten that crosses this range in 100 to 1,000 steps."""
    return float(10.0 ** np.floor(np.log10((high - low) / _STEPS_ACROSS) + 1e-9))


def key_step(low: float, high: float) -> float:
    """The step of an arrow key: about a hundredth of the range, and 1, 2 or 5 times a power of ten."""
    step = _round_step(low, high)
    return step * max(size for size in (1, 2, 5) if size == 1 or size * step * _STEPS_ACROSS <= high - low)


def round_values(low: float, high: float) -> list[float]:
    """Ten to twenty-five evenly spaced round numbers within the range."""
    step = 10 * key_step(low, high)
    return [
        rounded_within(n * step, low, high) for n in range(math.ceil(low / step), math.floor(high / step) + 1)
    ]


def rounded_within(value: float, low: float, high: float) -> float:
    """Rounds to a short number within the range, which a student can type again to check a result."""
    digits = -round(np.log10(step := _round_step(low, high)))
    inside = min(max(value, np.ceil(low / step) * step), np.floor(high / step) * step)
    return round(float(inside), int(digits)) + 0.0


@dataclass(frozen=True, eq=False)
class DensitySection:
    """The density of one target at one value of the input."""

    target: int
    # It holds a single mixture, the one at this input.
    density: Density
    t: Array
    # π N(t | μ, σ²), `(components, t)`.
    components: Array

    @property
    def total(self) -> Array:
        return self.components.sum(axis=0)  # type: ignore[no-any-return]

    def height_at(self, value: float) -> float:
        return float(self.density.by_component(self.target, np.array([value])).sum())


def section_of(fit: DensityFit, found: DensityMap, at: float) -> DensitySection:
    """Evaluated on the map's cells, and more closely around each mean, so that no peak is cut off."""
    density = fit.at(rows_along(found.held, found.along, np.array([at])))
    means, widths = density.means[0, :, found.target, None], density.widths[0, :, found.target, None]
    close = (means + widths * _AROUND_A_MEAN).ravel()
    t = np.union1d(found.t, close[(close > found.t[0]) & (close < found.t[-1])])
    return DensitySection(found.target, density, t, density.by_component(found.target, t)[0])
