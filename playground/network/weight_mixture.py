"""The mixture of Gaussians that soft weight sharing learns. Its parameters end the weight vector."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.network.special import log_softmax, log_sum_exp

MAX_COMPONENTS = 10
# σ = LEAST_WIDTH + exp(s). Otherwise a component could collapse onto one weight and make the penalty −∞.
LEAST_WIDTH = 0.02
# The columns of the mixture's parameter matrix, which has one row for each component.
MEAN, LOG_WIDTH, LOGIT = range(3)


class WeightMixture(NamedTuple):
    """Each is `(..., components, 1)`, to broadcast against the weights."""

    means: Array
    widths: Array
    log_shares: Array

    @staticmethod
    def of(block: Array) -> "WeightMixture":
        means, log_widths, logits = (block[..., column : column + 1] for column in (MEAN, LOG_WIDTH, LOGIT))
        return WeightMixture(means, LEAST_WIDTH + np.exp(log_widths), log_softmax(logits))

    def deviations(self, weights: Array) -> Array:
        """(w − μ)/σ, `(..., components, W)`."""
        return (weights[..., None, :] - self.means) / self.widths

    def log_terms(self, weights: Array) -> Array:
        """ln π N(w | μ, σ²), `(..., components, W)`."""
        deviations = self.deviations(weights)
        height: Array = self.log_shares - np.log(np.sqrt(2 * np.pi) * self.widths)
        return height - 0.5 * deviations * deviations

    def log_density(self, weights: Array) -> Array:
        return log_sum_exp(self.log_terms(weights))[..., 0, :]

    def responsibilities(self, weights: Array) -> Array:
        """γ: the posterior probability of each component, given each weight (PRML 5.140)."""
        return np.exp(log_softmax(self.log_terms(weights)))


def spanning_block(weights: Array, components: int) -> Array:
    """The parameters of an initial mixture: equal components, spread evenly and as wide as their spacing."""
    reach = max(float(np.abs(weights).max(initial=0.0)), 0.5)
    spacing = 2 * reach / components
    means = spacing * (np.arange(components) - (components - 1) / 2)
    return np.column_stack([means, np.full(components, np.log(spacing)), np.zeros(components)])
