"""The evidence procedure for a network without hidden layers, whose inputs are basis functions.

With one α for each weight this is the relevance vector machine (PRML 7.2): most α grow without bound, and
their basis functions are pruned. The approximation and the re-estimation are those of `topics/bayes`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from playground.arrays import Array, Indices
from playground.data.dataset import Batch
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.network import Network
from playground.progress import checkpoint
from playground.topics.bayes.evidence import TOLERANCE, is_switched_off, reestimated_alphas
from playground.topics.bayes.laplace import root_and_gammas
from playground.topics.fit.noise import noise_precision
from playground.training.gauss_newton import outer_product_rows
from playground.training.objective import Objective

MOST_ROUNDS = 1_000
# Two neighbors part only slowly, so the RVM waits for smaller changes than a network does.
_RVM_TOLERANCE = 0.002
# The bounds of the decay λ = α/(Nβ). The lower one keeps A invertible where the Gaussians overlap much.
_DECAYS = (1e-10, 1e9)
# A weight that the data determine less than this, and whose α still grows, is pruned at once.
_PRUNED = 1e-4
# The first α and β, for targets of variance 1. As for a network, the first prior is weak.
_FIRST_ALPHA, _FIRST_BETA = 0.1, 10.0
_MOST_NEWTON_STEPS, _MOST_HALVINGS = 50, 30
# The mode is reached once a step promises to lower the summed error by less than this.
_AT_MODE = 1e-6


@dataclass(frozen=True, eq=False)
class LinearRound:
    """The posterior of one round. The bias is the last of the weights."""

    # The basis functions that are left.
    kept: Indices
    weights: Array
    alphas: Array
    # None for classes.
    beta: float | None
    # RRᵀ is the covariance of the weights.
    root: Array
    # The multiplications so far.
    effort: float
    is_settled: bool


@lru_cache(maxsize=64)
def _error(inputs: int, head: str) -> Objective:
    return Objective(Network(Architecture(inputs=inputs, hidden=(), outputs=1)), HEADS[head])


def _mode(
    error: Objective, batch: Batch, decays: Array, weights: Array, scale: float
) -> tuple[Array, Array, Array, int]:
    """Newton's method. It gives the mode, the root of A⁻¹ and the γ there, and how many steps it took.

    Without hidden layers the outer product is the exact Hessian, and one step solves a regression.
    """

    def value(at: Array) -> float:
        return float(error.value(at, batch) + decays @ (at * at) / 2)

    for steps in range(1, _MOST_NEWTON_STEPS + 1):
        checkpoint()
        hessian = sum(rows.T @ rows for rows, _ in outer_product_rows(error, weights, batch))
        root, gammas = root_and_gammas(np.asarray(hessian), decays)
        whitened = (error.gradient(weights, batch) + decays * weights) @ root
        step = root @ whitened
        if error.head.loss == "squared" or scale * whitened @ whitened / 2 < _AT_MODE:
            return weights - step, root, gammas, steps
        present = value(weights)
        for _ in range(_MOST_HALVINGS):
            if value(weights - step) <= present:
                break
            step = step / 2
        weights = weights - step
    return weights, root, gammas, steps


def linear_rounds(basis: Array, targets: Array, is_regression: bool, prunes: bool) -> Iterator[LinearRound]:
    """`basis` is `(basis functions, examples)`. Unless it `prunes`, all weights share one α."""
    count, kept, effort = len(targets), np.arange(len(basis)), 0.0
    weights, alphas = np.zeros(len(kept) + 1), np.full(len(kept) + 1, _FIRST_ALPHA)
    beta = _FIRST_BETA if is_regression else 1.0
    tolerance = _RVM_TOLERANCE if prunes else TOLERANCE
    for _ in range(MOST_ROUNDS):
        error = _error(len(kept), "linear" if is_regression else "logistic")
        batch, scale = Batch(basis[kept], targets[None]), count * beta
        weights, root, gammas, steps = _mode(error, batch, alphas / scale, weights, scale)
        effort += steps * len(weights) ** 2 * (count + len(weights))

        new_beta, squares = beta, weights * weights
        if is_regression:
            residuals = error.network.net_outputs(weights, batch.inputs) - targets
            new_beta = noise_precision(targets, float(np.square(residuals).sum()), float(gammas.sum()))
        if not prunes:
            gammas[:], squares[:] = gammas.sum(), squares.sum()
        new_alphas = reestimated_alphas(gammas, squares, *(count * new_beta * bound for bound in _DECAYS))
        growth = new_alphas / alphas
        is_off = is_switched_off(gammas, growth)
        is_steady = (is_off | (abs(growth - 1) <= tolerance)).all() and abs(new_beta / beta - 1) <= tolerance
        stays = ~(is_off & (is_steady | (gammas < _PRUNED))) | (not prunes)
        # The bias stays, and so does the best basis function, since a network needs an input.
        stays[-1] = stays[gammas[:-1].argmax()] = True
        is_settled = bool(is_steady and stays.all())
        noise = beta if is_regression else None
        yield LinearRound(kept, weights, alphas, noise, root / np.sqrt(scale), effort, is_settled)
        if is_settled:
            return
        kept, weights, alphas, beta = kept[stays[:-1]], weights[stays], new_alphas[stays], new_beta
