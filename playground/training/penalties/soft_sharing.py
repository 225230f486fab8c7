"""Soft weight sharing (PRML 5.5.7): the weights are drawn toward a learned mixture of Gaussians."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import mark
from playground.network.layout import WeightLayout
from playground.network.weight_mixture import LEAST_WIDTH
from playground.training.penalties.base import Symbols


@dataclass(frozen=True)
class SoftSharing:
    """λΩ, with Ω = −Σᵢ ln Σⱼ πⱼ N(wᵢ | μⱼ, σⱼ²) (PRML 5.138). It can be negative."""

    name: ClassVar[str] = "sharing"
    label: ClassVar[str] = mark("soft sharing")
    symbols: ClassVar[Symbols] = Symbols(
        r"\lambda_s \Omega_s",
        r"\lambda_s \sum_k \gamma_k \frac{{{w} - \mu_k}}{{\sigma_k^2}}",
        r"\Omega_s = {-}\sum_i \ln\sum_k \pi_k\,N(w_i | \mu_k, \sigma_k^2)",
    )
    strengths: Array
    layout: WeightLayout

    def value(self, weights: Array, batch: Batch) -> Array:
        return -(self.strengths * self.layout.mixture(weights).log_density(weights)).sum(axis=-1)  # type: ignore[no-any-return]

    def gradient(self, weights: Array, batch: Batch) -> Array:
        mixture = self.layout.mixture(weights)
        shares, deviations = self.strengths * mixture.responsibilities(weights), mixture.deviations(weights)
        pulls = shares * deviations / mixture.widths  # PRML 5.141
        by_width = shares * (1 - deviations * deviations) * (1 - LEAST_WIDTH / mixture.widths)  # 5.143, by s
        by_logit = self.strengths * np.exp(mixture.log_shares) - shares  # 5.147, all of it times λ
        columns = [terms.sum(axis=-1, keepdims=True) for terms in (-pulls, by_width, by_logit)]
        block = np.concatenate(columns, axis=-1).reshape((*weights.shape[:-1], -1))
        others = np.zeros((*weights.shape[:-1], self.layout.blocks[-1].slots.start))
        return pulls.sum(axis=-2) + self.layout.gather(np.concatenate([others, block], axis=-1))  # type: ignore[no-any-return]
