"""Predictions that take in the uncertainty of the weights, in the user's units (PRML 5.7.1, 5.7.3)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from playground.arrays import Array
from playground.network.dual import directional_derivative
from playground.network.special import log_softmax, logistic
from playground.posterior import averaging
from playground.posterior.gaussian import Posterior
from playground.progress import Progress, unobserved
from playground.training.chunks import spans

if TYPE_CHECKING:  # `Project.predict` calls this module.
    from playground.project import Project

# Draws of the logits per example. All examples use the same random numbers, so no row affects another.
LOGIT_DRAWS = 1024
_NUMBERS_PER_CHUNK = 1_000_000


@dataclass(frozen=True, eq=False)
class Bands:
    """Each is `(examples, targets)`; the last two are standard deviations."""

    mean: Array
    noise: Array
    from_weights: Array

    @property
    def spread(self) -> Array:
        """σ² = 1/β + gᵀA⁻¹g (PRML 5.173), with each target's own β."""
        return np.hypot(self.noise, self.from_weights)


def _linearized(
    project: Project, posterior: Posterior, rows: Array, progress: Progress
) -> Iterator[tuple[Array, Array]]:
    """Yield, in chunks, the outputs `(examples, K)` and F `(examples, K, W)`, where FFᵀ is their covariance.

    For classification these are the logits, which are closer to linear in the weights than probabilities.
    """
    network, head, count = project.network, project.objective.head, project.network.architecture.outputs
    draws = LOGIT_DRAWS if head.function == "softmax" else 0
    numbers = count * max(len(network.layout.present), network.widest, draws)
    for span in spans(len(rows), max(_NUMBERS_PER_CHUNK // numbers, 1)):
        # With the examples on a leading axis, backprop does not sum over them.
        tape = network.forward(posterior.weights, project.dataset.network_inputs(rows[span]).T[..., None])
        values, seeds = tape.nodes[-1], np.eye(count)[:, None, :, None]
        if project.dataset.task == "regression":
            values = head.output(values)
            seeds = head.pull_back(values, seeds)
        gradients = network.backward(tape, np.broadcast_to(seeds, (count, *values.shape)))
        factors = gradients[..., posterior.numbers].reshape(-1, len(posterior.numbers)) @ posterior.root
        yield values[..., 0], factors.reshape(count, len(values), -1).swapaxes(0, 1)
        progress(span.stop / len(rows))


def bands(project: Project, posterior: Posterior, rows: Array, progress: Progress = unobserved) -> Bands:
    assert posterior.beta is not None
    scaling = project.dataset.target_scaling
    if posterior.method == "laplace":
        chunks = [(y, np.linalg.norm(f, axis=-1)) for y, f in _linearized(project, posterior, rows, progress)]
        mean, deviations = map(np.vstack, zip(*chunks, strict=True))
    else:
        mean, deviations = averaging.moments(project, posterior, rows, progress)
    noise = np.broadcast_to(scaling.scale / np.sqrt(posterior.betas), mean.shape)
    return Bands(scaling.undo(mean), noise, deviations * scaling.scale)


@lru_cache(maxsize=1)
def _normals(classes: int) -> Array:
    """Normal draws in opposite pairs, whitened so that their mean is exactly 0 and their covariance I."""
    half = np.random.default_rng(0).normal(size=(LOGIT_DRAWS // 2, classes))
    whitened = np.sqrt(len(half)) * np.linalg.qr(half)[0].T
    return np.hstack([whitened, -whitened])


def _sampled_logits(logits: Array, factors: Array) -> Array:
    """Draws from each example's Gaussian over the logits, `(examples, classes, draws)`."""
    covariances = factors @ factors.mT
    is_finite = np.isfinite(covariances).all(axis=(1, 2), keepdims=True)
    variances, axes = np.linalg.eigh(np.where(is_finite, covariances, 0.0))
    # The symmetric root changes smoothly from one example to the next; the axes alone can flip.
    roots = np.where(is_finite, (axes * np.sqrt(variances.clip(min=0))[:, None]) @ axes.mT, np.nan)
    return logits[..., None] + roots @ _normals(logits.shape[1])


def _moderated_logits(logits: Array, factors: Array) -> Array:
    """κa with κ = (1 + πσ²/8)^(−1/2) (PRML 5.190, whose first printing has bᵀw in place of a)."""
    return logits / np.sqrt(1 + np.pi * (factors * factors).sum(axis=-1) / 8)  # type: ignore[no-any-return]


def moderated(project: Project, posterior: Posterior, rows: Array, progress: Progress = unobserved) -> Array:
    """The network's probabilities, averaged over the posterior. Draws also move a regression's mean."""
    if posterior.method != "laplace":
        return project.dataset.target_scaling.undo(averaging.moments(project, posterior, rows, progress)[0])
    head, chunks = project.objective.head, _linearized(project, posterior, rows, progress)
    if head.function == "softmax":
        return np.vstack([head.output(_sampled_logits(*chunk)).mean(axis=-1) for chunk in chunks])
    return np.vstack([logistic(_moderated_logits(*chunk)) for chunk in chunks])


def moderated_log_loss(
    project: Project, posterior: Posterior, rows: Array, targets: Array, progress: Progress = unobserved
) -> float:
    """The mean cross-entropy of `moderated`. It works in logarithms, as a probability can round to 0 or 1."""
    chunks = _linearized(project, posterior, rows, progress)
    if project.objective.head.function == "softmax":
        sums = [np.logaddexp.reduce(log_softmax(_sampled_logits(*chunk)), axis=-1) for chunk in chunks]
        logs = targets * (np.vstack(sums) - np.log(LOGIT_DRAWS))
    else:
        logits = np.vstack([_moderated_logits(*chunk) for chunk in chunks])
        logs = -targets * np.logaddexp(0, -logits) - (1 - targets) * np.logaddexp(0, logits)
    return float(-logs.sum() / len(rows))


def drawn_functions(
    project: Project, posterior: Posterior, rows: Array, count: int, seed: int, linearized: bool
) -> Array:
    """A regression's predictions under weights drawn from the posterior, `(count, examples, targets)`."""
    inputs, head = project.dataset.network_inputs(rows), project.objective.head
    offsets = posterior.offsets(np.random.default_rng(seed).normal(size=(count, len(posterior.numbers))))

    def outputs(weights: Array) -> Array:
        return head.output(project.network.net_outputs(weights, inputs))

    if linearized:
        drawn = outputs(posterior.weights) + directional_derivative(outputs, posterior.weights, offsets)
    else:
        drawn = outputs(posterior.weights + offsets)
    return project.dataset.target_scaling.undo(drawn.mT)
