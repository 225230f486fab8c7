"""Hamiltonian Monte Carlo (PRML 11.5): draws from the posterior itself, with all chains stacked.

The weights get a random momentum, and slide over the surface E(w) in leapfrog steps. A Metropolis test on
the total energy then corrects the error of those steps.
"""

import math
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Mask
from playground.messages import Refusal
from playground.posterior.averaging import net_outputs
from playground.posterior.draws import CHAINS, USUAL_DRAWS, Chains, Diagnostics, check_draws, spacing_of
from playground.posterior.gaussian import Posterior
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.bayes.energy import Energy
from playground.topics.bayes.mixing import effective_size, split_r_hat
from playground.topics.grids import fixed_sample

WANTED_ACCEPTANCE, MOST_LEAPFROG_STEPS = 0.8, 80
# The warm-up is this share of the draws, and comes before them.
WARM_UP = 0.5
# How many predictions are checked for mixing, at most.
MOST_CHECKED = 200
# A proposal has diverged if the total energy has risen by this much.
_DIVERGENCE = 1000.0


class Place(NamedTuple):
    """Where each chain is, with E(w) and its gradient there."""

    points: Array
    energies: Array
    slopes: Array


def leapfrog(energy: Energy, start: Place, momenta: Array, sizes: Array, count: int) -> tuple[Place, Array]:
    """PRML 11.64 to 11.66. `sizes` has a step for each chain and weight, which acts as a diagonal mass."""
    points, slopes = start.points, start.slopes
    for _ in range(count):
        momenta = momenta - sizes / 2 * slopes
        points = points + sizes * momenta
        slopes = energy.gradient(points)
        momenta = momenta - sizes / 2 * slopes
    return Place(points, energy.value(points), slopes), momenta


def transition(
    energy: Energy, here: Place, sizes: Array, count: int, rng: np.random.Generator
) -> tuple[Place, Array, Mask]:
    """One proposal for each chain. Gives the new place, the rise of the total energy, and who accepted."""
    momenta = rng.normal(size=here.points.shape)
    there, after = leapfrog(energy, here, momenta, sizes, count)
    rise = there.energies - here.energies + (after**2 - momenta**2).sum(axis=1) / 2
    rise = np.where(np.isfinite(rise), rise, np.inf)
    accepted = rng.random(len(rise)) < np.exp(-rise)  # PRML 11.67
    pairs = zip(there, here, strict=True)
    return Place(*(np.where(accepted, new.T, old.T).T for new, old in pairs)), rise, accepted


class _Tuning:
    """Each chain's step, and each weight's scale. They change only during the warm-up."""

    def __init__(self, posterior: Posterior, warm_up: int) -> None:
        self._widths, self._warm_up = posterior.deviations[posterior.numbers], warm_up
        self.scales, self.steps = posterior.conditional_deviations, np.full(CHAINS, 0.1)
        self._squares: list[Array] = []
        self._late_steps: list[Array] = []

    @property
    def count(self) -> int:
        """Enough leapfrog steps to cross the weight that the Laplace approximation finds widest."""
        needed = 3 * (self._widths / self.scales).max() / np.median(self.steps)
        return math.ceil(float(np.clip(needed, 3, MOST_LEAPFROG_STEPS)))

    def learn(self, turn: int, here: Place, rise: Array) -> None:
        """A step grows if it is accepted more often than wanted, and otherwise shrinks."""
        share, chance = (turn + 1) / self._warm_up, np.exp(-rise.clip(min=0))
        self.steps = self.steps * np.exp((0.8 if share < 0.7 else 0.3) * (chance - WANTED_ACCEPTANCE))
        if 0.2 < share <= 0.5:
            self._squares.append(here.slopes**2)
        elif share > 0.5 and self._squares:
            # The mean of (∂E/∂wᵢ)² over the posterior is that of ∂²E/∂wᵢ², so this evens out the curvatures.
            curvatures = np.median(np.mean(self._squares, axis=0), axis=0)
            self.scales = np.where(curvatures > 0, curvatures**-0.5, self.scales)
            self._squares = []
        if share > 0.7:
            self._late_steps.append(np.log(self.steps))
        if share == 1:
            self.steps = np.exp(np.mean(self._late_steps, axis=0))


def _checked_predictions(project: Project, posterior: Posterior, samples: Array) -> Array:
    """The predictions at some examples and beyond them, `(chains, draws, predictions)`.

    The weights themselves would not do: chains in mirrored modes disagree on them, yet predict the same.
    """
    dataset, weights = project.dataset, posterior.as_weights(samples.reshape(-1, samples.shape[-1]))
    count = max(MOST_CHECKED // (2 * len(dataset.output_names)), 1)
    every = np.concatenate(list(dataset.rows.values()))
    rows = dataset.examples.inputs[fixed_sample(every, count)]
    # Twice as far from the mean, the data say little, and the chains take longest to agree.
    rows = np.vstack([rows, 2 * rows - dataset.input_means])
    values = np.concatenate([each for _, each in net_outputs(project, weights, rows)], axis=-1)
    return dataset.target_scaling.undo(project.objective.head.output(values).mT).reshape(
        *samples.shape[:2], -1
    )


@np.errstate(all="ignore")
def sample(
    project: Project, posterior: Posterior, draws: int = USUAL_DRAWS, progress: Progress = unobserved
) -> Chains:
    """The chains start apart, at draws from the Laplace approximation. If they began as one, they would
    agree without having mixed.
    """
    check_draws(draws)
    energy, rng = Energy(project, posterior), np.random.default_rng(project.experiment.initialization.seed)
    offsets = posterior.offsets(rng.normal(size=(CHAINS, len(posterior.numbers))))
    points = (posterior.weights + offsets)[:, posterior.numbers]
    here, warm_up = Place(points, energy.value(points), energy.gradient(points)), round(WARM_UP * draws)
    tuning, kept, acceptances, divergences = _Tuning(posterior, warm_up), [], 0, 0
    for turn in range(warm_up + draws):
        # A path of fixed length could come back to its start each time, so both of its factors vary. The
        # short steps also free a chain from a narrow place, where its usual step is always rejected.
        sizes = (tuning.steps * rng.uniform(0.2, 1.5, CHAINS))[:, None] * tuning.scales
        count = int(rng.integers(max(tuning.count // 3, 1), tuning.count + 1))
        here, rise, accepted = transition(energy, here, sizes, count, rng)
        progress((turn + 1) / (warm_up + draws))
        if turn < warm_up:
            tuning.learn(turn, here, rise)
            continue
        acceptances += int(accepted.sum())
        divergences += int((rise > _DIVERGENCE).sum())
        if (turn - warm_up + 1) % spacing_of(draws) == 0:
            kept.append(here.points)
    samples = np.stack(kept, axis=1)
    predictions, step = _checked_predictions(project, posterior, samples), float(np.median(tuning.steps))
    if not (np.isfinite(predictions).all() and np.isfinite(here.energies).all() and 0 < step < math.inf):
        raise Refusal("The sampler ran into numbers that are too large. Raise the weight decay.")
    r_hats, ess = split_r_hat(predictions), float(effective_size(predictions).min())
    acceptance = acceptances / (CHAINS * draws)
    found = Diagnostics(draws, step, tuning.count, acceptance, divergences, float(r_hats.max()), ess)
    return Chains(samples, predictions[..., r_hats.argmax()].copy(), found)
