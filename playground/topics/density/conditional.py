"""The conditional density that a mixture density network gives, in the user's units (PRML 5.6)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator as Random

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.heads.mixture import MixtureHead
from playground.network.special import normal_cdf
from playground.project import Project
from playground.topics.density.mode import highest_points


@dataclass(frozen=True, eq=False)
class Density:
    """One mixture for each example. Standardized targets share a width, so here each has its own."""

    # `(examples, components)`
    mixing: Array
    # Both `(examples, components, targets)`.
    means: Array
    widths: Array

    @property
    def mean(self) -> Array:
        """The conditional mean (PRML 5.158)."""
        return (self.mixing[..., None] * self.means).sum(axis=1)  # type: ignore[no-any-return]

    @property
    def spread(self) -> Array:
        """Each target's standard deviation. Their squares add up to PRML 5.160."""
        squares = self.widths**2 + (self.means - self.mean[:, None]) ** 2
        return np.sqrt((self.mixing[..., None] * squares).sum(axis=1))  # type: ignore[no-any-return]

    @cached_property
    def mode(self) -> Array:
        """The highest point of the density of all targets together."""
        return highest_points(self.mixing, self.means, self.widths)

    @property
    def approximate_mode(self) -> Array:
        """The mean of the likeliest component (PRML figure 5.21d). A wide one can be the lowest peak."""
        return self.means[np.arange(len(self.means)), self.mixing.argmax(axis=1)]  # type: ignore[no-any-return]

    def by_component(self, target: int, values: Array) -> Array:
        """π N(value | μ, σ²), `(examples, components, values)`. Their sum is that target's own density."""
        means, widths = self.means[..., target, None], self.widths[..., target, None]
        heights = self.mixing[..., None] / (np.sqrt(2 * np.pi) * widths)
        return heights * np.exp(-0.5 * ((values - means) / widths) ** 2)  # type: ignore[no-any-return]

    def _log_terms(self, targets: Array) -> Array:
        deviations = (targets[:, None] - self.means) / self.widths
        normals = -(0.5 * deviations**2 + np.log(np.sqrt(2 * np.pi) * self.widths)).sum(axis=-1)
        with np.errstate(divide="ignore"):
            return np.log(self.mixing) + normals  # type: ignore[no-any-return]

    def log_density(self, targets: Array) -> Array:
        """ln p(t | x) of each example's own row of targets."""
        return np.logaddexp.reduce(self._log_terms(targets), axis=1)  # type: ignore[no-any-return]

    def responsibilities(self, targets: Array) -> Array:
        """Each component's share of that density, `(examples, components)` (PRML 5.154)."""
        return np.exp(self._log_terms(targets) - self.log_density(targets)[:, None])

    def cell_masses(self, target: int, edges: Array) -> Array:
        """The share of each component that lies between two edges, `(examples, components, cells)`."""
        means, widths = self.means[..., target, None], self.widths[..., target, None]
        return np.diff(normal_cdf((edges - means) / widths))  # type: ignore[no-any-return]

    def samples(self, random: Random) -> Array:
        """One draw for each example."""
        examples = np.arange(len(self.mixing))
        chosen = (self.mixing.cumsum(axis=1)[:, :-1] < random.random((len(examples), 1))).sum(axis=1)
        means = self.means[examples, chosen]
        return means + self.widths[examples, chosen] * random.normal(size=means.shape)  # type: ignore[no-any-return]


def density_at(project: Project, rows: Array) -> Density:
    head, scaling = project.objective.head, project.dataset.target_scaling
    if not isinstance(head, MixtureHead):
        raise Refusal("Only a mixture density network gives a conditional density.")
    mixing, means, widths = head.split(project.outputs(rows))
    return Density(mixing.T, scaling.undo(np.moveaxis(means, -1, 0)), widths.T[..., None] * scaling.scale)
