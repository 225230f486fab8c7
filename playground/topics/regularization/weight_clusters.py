"""Soft weight sharing (PRML 5.5.7): the weights' histogram, the mixture, and the responsibilities."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array, Indices, Mask
from playground.messages import Refusal
from playground.network.links import BIAS
from playground.network.weight_mixture import LEAST_WIDTH
from playground.project import Project

USUAL_COMPONENTS = 4
_BINS = 41
_CURVE_POINTS = 301
# The histogram reaches to one of these times a power of ten, so that its bins stand still most of the time.
_REACHES = (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15)


def shared_weights(project: Project) -> Mask:
    """The weights that soft sharing acts on, or would act on if it were switched on."""
    return project.network.layout.weight_sources >= (BIAS if project.experiment.regularization.biases else 0)


def usual_strength(project: Project) -> float:
    """About 0.01/√W. Ω is a sum over the weights, so what clusters a few would crush the fit of many."""
    return float(f"{0.01 / np.sqrt(max(shared_weights(project).sum(), 1)):.1g}")


@dataclass(frozen=True, eq=False)
class Components:
    means: Array
    widths: Array
    shares: Array
    # `(components, W)`, for the whole weight vector; 0 for a weight that is not shared.
    responsibilities: Array
    # For each entry of the weight vector, the most responsible component; −1 if it is not shared.
    owners: Indices
    # Weights expected in a bin around each place, `(components, places)`: W × bin width × π N(w | μ, σ²).
    places: Array
    heights: Array

    @property
    def members(self) -> Indices:
        return np.bincount(self.owners[self.owners >= 0], minlength=len(self.means))


@dataclass(frozen=True, eq=False)
class Clusters:
    edges: Array
    # `(components, bins)`, each weight counted for its most responsible one. One row without a mixture.
    counts: Indices
    components: Components | None
    # True if all weights lie within a few `LEAST_WIDTH`s, since the penalty has overwhelmed the data.
    is_one_heap: bool = False


def clusters(project: Project) -> Clusters:
    weights, is_shared = project.weights, shared_weights(project)
    if not is_shared.any():
        raise Refusal("Every weight is frozen, so there is nothing to share.")
    largest = max(float(np.abs(weights[is_shared]).max()), 0.1)
    power = 10 ** np.floor(np.log10(largest))
    reach = next(power * factor for factor in _REACHES if power * factor > 1.03 * largest)
    edges = np.linspace(-reach, reach, _BINS + 1)
    if not project.network.architecture.components:
        return Clusters(edges, np.histogram(weights[is_shared], edges)[0][None], None)
    mixture = project.network.layout.mixture(weights)
    responsibilities = mixture.responsibilities(weights) * is_shared
    owners = np.where(is_shared, responsibilities.argmax(axis=0), -1)
    # A narrow component would slip between evenly spaced places.
    around = (mixture.means + mixture.widths * np.linspace(-4, 4, 33)).ravel()
    places = np.union1d(np.linspace(-reach, reach, _CURVE_POINTS), around[np.abs(around) < reach])
    heights = np.exp(mixture.log_terms(places)) * is_shared.sum() * (edges[1] - edges[0])
    if not all(np.isfinite(each).all() for each in (responsibilities, heights, mixture.widths)):
        raise Refusal("The mixture has run away. Spread its components over the weights again.")
    means, widths, log_shares = (each[:, 0] for each in mixture)
    return Clusters(
        edges,
        np.array([np.histogram(weights[owners == number], edges)[0] for number in range(len(means))]),
        Components(means, widths, np.exp(log_shares), responsibilities, owners, places, heights),
        is_shared.sum() > 1 and bool(np.ptp(weights[is_shared]) < 4 * LEAST_WIDTH),
    )
