"""E(w) = −ln p(D | w) − ln p(w) + const: what variational inference and the sampler both work on."""

import math
from collections.abc import Callable

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.posterior.gaussian import Posterior
from playground.progress import checkpoint
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.fit.noise import posterior_objective, summing_factor
from playground.training.chunks import spans

_NUMBERS_PER_PASS = 1_000_000


class Energy:
    """The summed error with the prior's term, under the α and β of a Laplace approximation (PRML 5.165).

    Its points are `(draws, len(posterior.numbers))`, and go through the one backprop on its leading axis.
    """

    def __init__(self, project: Project, posterior: Posterior) -> None:
        obstacles.check_proper(posterior)
        self._posterior, self._objective = posterior, posterior_objective(project, posterior)
        self._batch = batch = project.dataset.batches["training"]
        self._scale, network = summing_factor(project, posterior.beta), project.network
        numbers = max(network.widest * min(batch.size, network.examples_per_pass), project.weights.size)
        self._at_once = max(_NUMBERS_PER_PASS // numbers, 1)
        betas = posterior.betas * (len(batch.targets) if len(posterior.betas) == 1 else 1)
        # ln p(D, w) = constant − E(w). These are the normalizers of the prior and of the noise.
        self.constant = float(np.log(posterior.alphas / math.tau).sum() / 2)
        self.constant += sum(batch.size / 2 * math.log(beta / math.tau) for beta in betas)

    def _summed(self, mean: Callable[[Array, Batch], Array], points: Array) -> Array:
        checkpoint()
        weights = self._posterior.as_weights(points)
        parts = [mean(weights[span], self._batch) for span in spans(len(points), self._at_once)]
        return self._scale * np.concatenate(parts)

    def value(self, points: Array) -> Array:
        return self._summed(self._objective.value, points)

    def gradient(self, points: Array) -> Array:
        return self._summed(self._objective.gradient, points)[:, self._posterior.numbers]
