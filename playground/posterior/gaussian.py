"""A Gaussian posterior over the weights, as plain data.

Errors are summed here, so a prior precision is α = Nβλ for a weight decay λ, with β = 1 for classes.
Several targets each have a βₖ of their own, and β is pooled from those: see `noise.py`.
Everything is in the units that the network is trained in.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct

from playground.arrays import Array, Indices
from playground.messages import mark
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
    """A noise precision, with what its next estimate takes: the share of γ, and Σ(y − t)², of its targets."""

    beta: float
    gamma: float
    residual_squares: float


class Round(Struct, frozen=True, forbid_unknown_fields=True):
    """One round of the evidence procedure: what it trained with, and what it found at the mode."""

    # Each of these three has a number for every group.
    alphas: tuple[float, ...]
    gammas: tuple[float, ...]
    # wᵀw
    weight_squares: tuple[float, ...]
    # These two are None for classes. The second is Σ(y − t)².
    beta: float | None
    residual_squares: float | None
    log_evidence: float
    epoch: int
    # One for each target, unless one β serves.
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
    # Converged: another round would change next to nothing. Peaked: the next ones lowered the evidence.
    ending: Literal["converged", "peaked"] | None = None
    # Those that came after the peak, and were taken back.
    abandoned: tuple[Round, ...] = ()


@dataclass(frozen=True, eq=False)
class Posterior:
    """N(weights, A⁻¹) with A = diag(α) + βH (PRML 5.166, 5.167). With several targets, βH is Σ βₖHₖ."""

    weights: Array
    penalties: Regularization
    curvature: Curvature
    # The weights that it is about; an activation's learned parameter stays where it is.
    numbers: Indices
    # For each of those: its α, and its share of γ, from 0 (set by the prior) to 1 (set by the data).
    alphas: Array
    gammas: Array
    # The noise precision; None for classes.
    beta: float | None
    # Upper triangular, with A⁻¹ = root rootᵀ.
    root: Array
    # Of βH, the largest first, and before the negative ones were clipped to 0.
    eigenvalues: Array
    # ½gᵀA⁻¹g: what a Newton step promises to gain.
    gain: float
    # None unless every weight has a prior.
    log_evidence: float | None
    # The rounds that led here.
    evidence: Evidence | None = None
    # One for each target, unless one β serves.
    targets: tuple[Noise, ...] = ()

    @property
    def betas(self) -> tuple[float, ...]:
        """Each target's noise precision, or the one that serves; classes have none."""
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
        """The eigenvalues that were negative beyond rounding."""
        return int((self.eigenvalues < -1e-10 * np.abs(self.eigenvalues).max()).sum())

    @property
    def deviations(self) -> Array:
        """The standard deviation of each of the network's weights."""
        deviations = np.zeros(self.weights.size)
        deviations[self.numbers] = np.linalg.norm(self.root, axis=1)
        return deviations

    def offsets(self, normals: Array) -> Array:
        """`(draws, len(numbers))` standard normal numbers to draws of w − w_MAP, `(draws, W)`."""
        offsets = np.zeros((len(normals), self.weights.size))
        offsets[:, self.numbers] = normals @ self.root.T
        return offsets

    def precision_along(self, directions: Array) -> Array:
        """DᵀAD for the rows D: the posterior within their span, with all else held at the mode."""
        from scipy.linalg import solve_triangular  # Not needed to open the window.

        whitened: Array = solve_triangular(self.root, directions[:, self.numbers].T)
        return whitened.T @ whitened
