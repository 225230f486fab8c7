"""Two posteriors that predict by averaging over drawn weights: a variational one, and a sampler's chains.

Both cover the weights of the Laplace approximation that holds them, under its prior and its noise.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from playground.arrays import Array
from playground.messages import Refusal, mark

Method = Literal["laplace", "variational", "hmc"]
METHOD_LABELS: dict[Method, str] = {
    "laplace": mark("Laplace"),
    "variational": mark("Variational"),
    "hmc": mark("Sampler"),
}
# A variational fit is recorded as it starts, and after each of these stages.
STAGES, STEPS_PER_STAGE = 40, 50
VARIATIONAL_DRAWS, DRAWS_FOR_A_MAP = 1024, 400
CHAINS = 8
# The draws that each chain makes after its warm-up, and how many of those are kept, evenly spaced.
FEWEST_DRAWS, USUAL_DRAWS, MOST_DRAWS, MOST_KEPT = 25, 400, 25_600, 200
# Chains have mixed if every prediction that was checked meets both of these.
LARGEST_R_HAT, FEWEST_EFFECTIVE = 1.05, 100


def paired_normals(count: int, size: int, rng: np.random.Generator) -> Array:
    """Standard normal numbers, `(count, size)`, in opposite pairs. So their mean is exactly 0."""
    half = rng.normal(size=(count // 2, size))
    return np.vstack([half, -half])


def steady_normals(count: int, size: int) -> Array:
    """Always the same normal numbers. Each column has exactly the mean 0 and the variance 1."""
    normals = paired_normals(count, size, np.random.default_rng(0))
    return normals / normals.std(axis=0)  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Variational:
    """q(w) = Π N(wᵢ | μᵢ, σᵢ²), with its way there. Each array has a row for each record, the latest last."""

    means: Array
    deviations: Array
    # The lower bound on the log evidence, in nats.
    bounds: Array

    @property
    def is_finished(self) -> bool:
        return len(self.bounds) > STAGES

    @property
    def steps(self) -> Array:
        return STEPS_PER_STAGE * np.arange(float(len(self.bounds)))

    def until(self, stage: int) -> "Variational":
        return Variational(self.means[: stage + 1], self.deviations[: stage + 1], self.bounds[: stage + 1])

    @cached_property
    def draws(self) -> Array:
        normals = steady_normals(VARIATIONAL_DRAWS, self.means.shape[1])
        # Each stands beside its opposite, so that the first few are a fair sample too.
        paired = np.stack(np.split(normals, 2), axis=1).reshape(normals.shape)
        return self.means[-1] + self.deviations[-1] * paired  # type: ignore[no-any-return]


class Diagnostics(Struct, frozen=True, forbid_unknown_fields=True):
    """How a run of the sampler went, after its warm-up."""

    draws: Annotated[int, Meta(ge=FEWEST_DRAWS, le=MOST_DRAWS)]
    # The median of the chains' tuned steps, and the most leapfrog steps of one proposal.
    step_size: Annotated[float, Meta(gt=0)]
    leapfrog_steps: Annotated[int, Meta(ge=1, le=10_000)]
    acceptance: Annotated[float, Meta(ge=0, le=1)]
    # The proposals whose energy ran away.
    divergences: Annotated[int, Meta(ge=0, le=CHAINS * MOST_DRAWS)]
    # The largest split R-hat, and the smallest effective sample size, of the predictions that were checked.
    r_hat: Annotated[float, Meta(gt=0)]
    ess: Annotated[float, Meta(ge=0)]

    @property
    def diverges_often(self) -> bool:
        """In more than one proposal in a hundred."""
        return self.divergences > CHAINS * self.draws / 100

    @property
    def has_mixed(self) -> bool:
        return self.r_hat <= LARGEST_R_HAT and self.ess >= FEWEST_EFFECTIVE

    @property
    def longer(self) -> int | None:
        """The draws of the next longer run, if one is allowed."""
        return min(2 * self.draws, MOST_DRAWS) if self.draws < MOST_DRAWS else None


def spacing_of(draws: int) -> int:
    """One draw in this many is kept."""
    return -(-draws // MOST_KEPT)


def check_draws(draws: int) -> None:
    if not FEWEST_DRAWS <= draws <= MOST_DRAWS:
        raise Refusal("A chain makes {least} to {most:,} draws.", least=FEWEST_DRAWS, most=MOST_DRAWS)


@dataclass(frozen=True, eq=False)
class Chains:
    # `(CHAINS, kept, weights)`.
    samples: Array
    # The prediction with the largest R-hat at each sample, `(CHAINS, kept)`, in the user's units.
    trace: Array
    diagnostics: Diagnostics

    @cached_property
    def draws(self) -> Array:
        """All samples in a fixed random order, so that the first few are a fair sample too."""
        return np.random.default_rng(0).permutation(self.samples.reshape(-1, self.samples.shape[-1]))


NOT_MIXED = mark(
    "The sampler has not mixed, so these numbers are not those of the true posterior. Sample longer."
)
