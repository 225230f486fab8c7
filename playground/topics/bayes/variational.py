"""Variational inference with a factorized Gaussian q(w) = Π N(wᵢ | μᵢ, σᵢ²) (PRML 5.7, 10.1).

It maximizes L = E_q[ln p(D, w)] + H[q], which is ln p(D) − KL(q ‖ posterior). A draw is written as
w = μ + σε, so backprop at the draws gives the gradient of L by both μ and σ.
"""

import math
from collections.abc import Iterator

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.posterior.draws import STAGES, STEPS_PER_STAGE, Variational, paired_normals, steady_normals
from playground.posterior.gaussian import Posterior
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.bayes.energy import Energy

DRAWS_PER_STEP = 16
# Every record measures the bound with the same draws, so its curve shows the fit and not their luck.
_DRAWS_FOR_BOUND = 256
# It starts at the network's weights, with this share of the Laplace approximation's conditional σ.
_FIRST_WIDTH = 0.1
# Adam's rate rises over the first stages, and then falls, so that the noise of the draws dies down.
_HIGHEST_RATE, _LAST_RATE, _RISING_STEPS = 0.03, 0.001, 300
# The second decay is not training's 0.999, so the fit cannot call the Adam of `training/optimizers`.
_MEMORIES = (0.9, 0.99)


def bound(energy: Energy, means: Array, deviations: Array) -> float:
    normals = steady_normals(_DRAWS_FOR_BOUND, len(means))
    entropy = np.log(deviations * math.sqrt(math.tau * math.e)).sum()
    return float(energy.constant - energy.value(means + deviations * normals).mean() + entropy)


def bound_gradient(energy: Energy, means: Array, deviations: Array, normals: Array) -> Array:
    """∂L/∂μ and ∂L/∂ln σ, as two rows. The entropy adds 1 to the second, and so keeps σ from 0."""
    slopes = energy.gradient(means + deviations * normals)
    return np.array([-slopes.mean(axis=0), 1 - deviations * (slopes * normals).mean(axis=0)])


def _rate(step: int) -> float:
    falling = (1 + math.cos(math.pi * step / (STAGES * STEPS_PER_STAGE))) / 2
    return min(step / _RISING_STEPS, 1) * (_LAST_RATE + (_HIGHEST_RATE - _LAST_RATE) * falling)


def fitting(project: Project, posterior: Posterior, progress: Progress = unobserved) -> Iterator[Variational]:
    """Yields the fit as it starts and after each stage."""
    energy, rng = Energy(project, posterior), np.random.default_rng(project.experiment.initialization.seed)
    narrow, wide = posterior.conditional_deviations, posterior.deviations[posterior.numbers]
    # The two rows are μ and ln σ. A mean moves in units of its weight's own uncertainty.
    state = np.array([posterior.weights[posterior.numbers], np.log(_FIRST_WIDTH * narrow)])
    units = np.array([np.sqrt(narrow * wide), np.ones(len(narrow))])
    first, second, (near, far) = np.zeros(state.shape), np.zeros(state.shape), _MEMORIES
    records: list[tuple[Array, Array, float]] = []
    for step in range(STAGES * STEPS_PER_STAGE + 1):
        with np.errstate(all="ignore"):
            if step:
                normals = paired_normals(DRAWS_PER_STEP, len(narrow), rng)
                slopes = units * bound_gradient(energy, state[0], np.exp(state[1]), normals)
                first, second = near * first + (1 - near) * slopes, far * second + (1 - far) * slopes**2
                direction = first / (1 - near**step) / (np.sqrt(second / (1 - far**step)) + 1e-8)
                state = state + _rate(step) * units * direction
                progress(step / (STAGES * STEPS_PER_STAGE))
            if step % STEPS_PER_STAGE:
                continue
            records.append((state[0], np.exp(state[1]), bound(energy, state[0], np.exp(state[1]))))
        if not math.isfinite(records[-1][2]):
            raise Refusal("The variational fit ran into numbers that are too large. Raise the weight decay.")
        yield Variational(*map(np.array, zip(*records, strict=True)))
