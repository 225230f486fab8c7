"""The posterior within a plane of weights, over the error surface that it approximates (PRML 5.7.1)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.posterior.gaussian import Posterior
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.fit.noise import posterior_objective, summing_factor
from playground.topics.grids import joined, level_line
from playground.topics.surface import error_surface
from playground.topics.surface.error_surface import RESOLUTIONS, Relief, Surface
from playground.topics.surface.planes import Plane, through_two_weights

# In standard deviations: where the ellipses are drawn, and how far the picture goes.
RADII, _REACH = (1, 2), 3.2
# The most multiplications that the first, coarse surface may cost, and that any finer one may.
_AT_ONCE, _AT_MOST = 1e7, 1.5e9


@dataclass(frozen=True, eq=False)
class Section:
    """The posterior in a plane's coordinates."""

    plane: Plane
    center: Array
    # Covariances, with all else held at its present value, and with all else integrated out.
    conditional: Array
    marginal: Array

    def outline(self, covariance: Array) -> Array:
        """The ellipses at `RADII`, `(2, points)` with NaN between them."""
        variances, axes = np.linalg.eigh(covariance)
        angles = np.r_[np.linspace(0, 2 * np.pi, 121), np.nan]
        ellipse = (axes * np.sqrt(variances.clip(min=0))) @ np.array([np.cos(angles), np.sin(angles)])
        return np.hstack([self.center[:, None] + radius * ellipse for radius in RADII])


@dataclass(frozen=True, eq=False)
class Ground:
    section: Section
    # The surface of E(w), the summed error with the prior's term (PRML 5.176, 5.182).
    surface: Surface
    relief: Relief
    # Where E has risen by ½r² for each of `RADII`: a Gaussian posterior would have its ellipses there.
    true_outline: Array


def _section(posterior: Posterior, plane: Plane) -> Section:
    factors = plane.directions[:, posterior.numbers] @ posterior.root
    conditional = np.linalg.inv(posterior.precision_along(plane.directions)).astype(float)
    return Section(plane, plane.coordinates(posterior.weights), conditional, factors @ factors.T)


def _require_two(posterior: Posterior) -> None:
    if len(posterior.numbers) < 2:
        raise Refusal("An ellipse needs at least two weights that are not frozen.")


def through_weights(posterior: Posterior, numbers: list[int]) -> Section:
    _require_two(posterior)
    return _section(posterior, through_two_weights(posterior.weights, (numbers[0], numbers[1])))


def through_extreme_axes(posterior: Posterior) -> Section:
    """The plane of the widest and narrowest axes. These are eigenvectors of A, so both covariances agree."""
    _require_two(posterior)
    axes = np.linalg.svd(posterior.root).U.T[[0, -1]]
    directions = np.zeros((2, posterior.weights.size))
    # The signs are arbitrary; with the largest entry positive, the picture does not flip.
    directions[:, posterior.numbers] = axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    return _section(posterior, Plane(posterior.weights, directions))


def grounds(
    project: Project,
    posterior: Posterior,
    section: Section,
    is_marginal: bool,
    progress: Progress = unobserved,
    corners: Array | None = None,
) -> Iterator[Ground]:
    """Yields ever finer surfaces, in a window that holds the marginal or else the conditional ellipse.

    `corners` gives another window, by its lower left and its upper right corner.
    """
    objective, batch = posterior_objective(project, posterior), project.dataset.batches["training"]
    reach = _REACH * np.sqrt((section.marginal if is_marginal else section.conditional).diagonal())
    (left, bottom), (right, top) = (
        section.center + np.array([-reach, reach]) if corners is None else corners
    ).tolist()
    if not (left < right and bottom < top):
        raise Refusal("The posterior is too narrow here to be drawn.")
    scale, cost = summing_factor(project, posterior.beta), batch.size * objective.multiplications
    here = scale * float(objective.value(project.weights, batch))
    first = error_surface.finest_resolution(cost, _AT_ONCE)
    # The finest grid adds too little to be worth waiting for.
    finer = [points for points in RESOLUTIONS[:-1] if points > first and points**2 * cost <= _AT_MOST]
    for points in (first, *finer):
        means = error_surface.survey(
            objective, batch, section.plane, (left, right, bottom, top), points, progress
        )
        surface = replace(means, values=scale * means.values)
        outline = joined(level_line((surface.x, surface.y), surface.values, here + r**2 / 2) for r in RADII)
        yield Ground(section, surface, error_surface.relief(surface, is_log=False), outline)
