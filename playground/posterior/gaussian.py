"""A Gaussian posterior over the weights, as plain data.

Errors are summed here, so a prior precision is α = Nβλ for a weight decay λ, with β = 1 for classes.
Several targets each have a βₖ of their own, and β is pooled from those in topics/fit/noise.py.
Everything is in the units that the network is trained in.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import Struct

from playground.arrays import Array, Indices
from playground.messages import mark
from playground.posterior.draws import Chains, Method, Variational
from playground.training.penalties.regularization import Regularization

Curvature = Literal["outer_product", "exact"]
CURVATURE_LABELS: dict[Curvature, str] = {
    "outer_product": mark("outer product"),
    "exact": mark("exact Hessian"),
}
Grouping = Literal["single", "layers", "inputs"]
GROUPING_LABELS: dict[Grouping, str] = {
    "single": mark("one α"),
    "layers": mark("one α per layer"),
    "inputs": mark("one α per input"),
}
# The weights are at a mode if a Newton step promises less than this, in nats.
MODE_TOLERANCE = 0.05


class Noise(Struct, frozen=True, forbid_unknown_fields=True):
    """A noise precision β, with what re-estimating it needs: its targets' share of γ, and their Σ(y − t)²."""

    beta: float
    gamma: float
    residual_squares: float


class Round(Struct, frozen=True, forbid_unknown_fields=True):
    """One round of the evidence procedure: what it trained with, and what it found at the mode."""

    # These three have one number for each group of weights that shares an α.
    alphas: tuple[float, ...]
    gammas: tuple[float, ...]
    # wᵀw
    weight_squares: tuple[float, ...]
    # The noise precision and Σ(y − t)². Both are None for classification.
    beta: float | None
    residual_squares: float | None
    log_evidence: float
    epoch: int
    # One for each target; empty if all targets share one β.
    targets: tuple[Noise, ...] = ()

    @property
    def noises(self) -> tuple[Noise, ...]:
        """One for each β that is estimated; classes have none."""
        if self.beta is None or self.residual_squares is None:
            return ()
        return self.targets or (Noise(self.beta, float(np.sum(self.gammas)), self.residual_squares),)


class Evidence(Struct, frozen=True, forbid_unknown_fields=True):
    grouping: Grouping
    rounds: tuple[Round, ...]
    # "converged": another round would change almost nothing. "peaked": further rounds lowered the evidence.
    ending: Literal["converged", "peaked"] | None = None
    # The rounds after the peak, which were undone.
    abandoned: tuple[Round, ...] = ()


def covariance_of(root: Array) -> Array:
    return root @ root.T


@dataclass(frozen=True, eq=False)
class Posterior:
    """N(weights, A⁻¹) with A = diag(α) + βH (PRML 5.166, 5.167). With several targets, βH is Σ βₖHₖ."""

    weights: Array
    penalties: Regularization
    curvature: Curvature
    # The indices of the weights that it covers. An activation's learned parameter is held fixed.
    numbers: Indices
    # For each of those: its α, and its share of γ, from 0 (set by the prior) to 1 (set by the data).
    alphas: Array
    gammas: Array
    # The noise precision; None for classes.
    beta: float | None
    # Upper triangular, with A⁻¹ = root rootᵀ.
    root: Array
    # The eigenvalues of βH, largest first, as they were before the negative ones were clipped to 0.
    eigenvalues: Array
    # ½gᵀA⁻¹g for the gradient g: how much a Newton step is predicted to lower the error.
    gain: float
    # None unless every weight has a prior.
    log_evidence: float | None
    # The rounds that led here.
    evidence: Evidence | None = None
    # One for each target; empty if all targets share one β.
    targets: tuple[Noise, ...] = ()
    # What the other two methods have found under the same α and β, and which of the three predicts.
    variational: Variational | None = None
    chains: Chains | None = None
    method: Method = "laplace"
    # A picture averages over no more than this many draws. With None, all are used.
    most_draws: int | None = None

    @property
    def methods(self) -> list[Method]:
        """Those that it can predict by."""
        found: dict[Method, object] = {"laplace": self, "variational": self.variational, "hmc": self.chains}
        return [method for method, result in found.items() if result is not None]

    def by(self, method: Method, most_draws: int | None = None) -> "Posterior":
        """The same posterior, predicting by one of its `methods`."""
        is_same = (method, most_draws) == (self.method, self.most_draws)
        return self if is_same else replace(self, method=method, most_draws=most_draws)

    @property
    def is_unmixed(self) -> bool:
        """Whether its predictions come from chains that have not mixed."""
        return self.method == "hmc" and self.chains is not None and not self.chains.diagnostics.has_mixed

    @property
    def nbytes(self) -> int:
        fit, chains = self.variational, self.chains
        return (
            self.root.nbytes + (2 * fit.means.nbytes if fit else 0) + (chains.samples.nbytes if chains else 0)
        )

    def as_weights(self, points: Array) -> Array:
        """Turn `(draws, len(numbers))` values of the weights that it covers into whole weight vectors."""
        if len(self.numbers) == self.weights.size:
            return points
        weights = np.tile(self.weights, (len(points), 1))
        weights[:, self.numbers] = points
        return weights

    def drawn_weights(self) -> Array:
        """What the variational fit or the sampler averages over, `(draws, W)`."""
        source = self.variational if self.method == "variational" else self.chains
        assert source is not None
        return self.as_weights(source.draws[: self.most_draws])

    @property
    def conditional_deviations(self) -> Array:
        """1/√Aᵢᵢ: the standard deviation of each weight that it covers, if all others are held fixed."""
        return 1 / np.linalg.norm(np.linalg.inv(self.root), axis=0)  # type: ignore[no-any-return]

    @property
    def betas(self) -> tuple[float, ...]:
        """The noise precision of each target, or the one that they share. Classification has none."""
        return () if self.beta is None else tuple(each.beta for each in self.targets) or (self.beta,)

    @property
    def is_at_mode(self) -> bool:
        return self.gain <= MODE_TOLERANCE

    @property
    def gamma(self) -> float:
        """The number of well-determined parameters (PRML 5.179)."""
        return float(self.gammas.sum())

    @property
    def clipped(self) -> int:
        """How many eigenvalues were negative by more than a rounding error."""
        return int((self.eigenvalues < -1e-10 * np.abs(self.eigenvalues).max()).sum())

    @property
    def deviations(self) -> Array:
        """The standard deviation of each of the network's weights."""
        deviations = np.zeros(self.weights.size)
        deviations[self.numbers] = np.linalg.norm(self.root, axis=1)
        return deviations

    def offsets(self, normals: Array) -> Array:
        """Turn `(draws, len(numbers))` standard normal numbers into draws of w − w_MAP, `(draws, W)`."""
        offsets = np.zeros((len(normals), self.weights.size))
        offsets[:, self.numbers] = normals @ self.root.T
        return offsets

    def precision_along(self, directions: Array) -> Array:
        """dᵢᵀAdⱼ for the rows d: the posterior's precision within their span, with all else at the mode."""
        from scipy.linalg import solve_triangular  # Not needed to open the window.

        whitened: Array = solve_triangular(self.root, directions[:, self.numbers].T)
        return whitened.T @ whitened
