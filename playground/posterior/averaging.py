"""Predictions as an average over drawn weights: p(t | x, D) ≈ (1/S) Σ p(t | x, wₛ) (PRML 5.168)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from playground.arrays import Array
from playground.network.special import log_softmax
from playground.posterior.gaussian import Posterior
from playground.progress import Progress, checkpoint, unobserved
from playground.training.chunks import spans

if TYPE_CHECKING:  # `Project.predict` calls this module.
    from playground.project import Project

_NUMBERS_PER_CHUNK = 500_000


def net_outputs(
    project: Project, weights: Array, rows: Array, progress: Progress = unobserved
) -> Iterator[tuple[slice, Array]]:
    """Yield, for a few rows at a time, the last net inputs under each draw, `(draws, outputs, examples)`."""
    network = project.network
    at_once = max(_NUMBERS_PER_CHUNK // (len(weights) * network.architecture.outputs), 1)
    for span in spans(len(rows), min(at_once, network.examples_per_pass)):
        inputs, parts = project.dataset.network_inputs(rows[span]), []
        room = max(network.widest * inputs.shape[1], len(network.layout.present))
        for some in spans(len(weights), max(_NUMBERS_PER_CHUNK // room, 1)):
            checkpoint()
            parts.append(network.net_outputs(weights[some], inputs))
        yield span, np.concatenate(parts)
        progress(span.stop / len(rows))


def moments(
    project: Project, posterior: Posterior, rows: Array, progress: Progress = unobserved
) -> tuple[Array, Array]:
    """The mean and the standard deviation of the outputs over the draws, each `(examples, outputs)`."""
    chunks = net_outputs(project, posterior.drawn_weights(), rows, progress)
    outputs = (project.objective.head.output(values) for _, values in chunks)
    means, deviations = zip(*((each.mean(axis=0).T, each.std(axis=0).T) for each in outputs), strict=True)
    return np.vstack(means), np.vstack(deviations)


def _log_mean(logs: Array) -> Array:
    """ln of the mean over the draws, from the logarithms. A probability itself can round to 0."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(logs - top).mean(axis=0))  # type: ignore[no-any-return]


def log_loss(
    project: Project, posterior: Posterior, rows: Array, targets: Array, progress: Progress = unobserved
) -> float:
    """−ln p(t | x, D) in nats an example. Several targets or labels are scored each by itself, and added."""
    head, scaling, total = project.objective.head, project.dataset.target_scaling, 0.0
    for span, values in net_outputs(project, posterior.drawn_weights(), rows, progress):
        t = targets[span].T
        if project.dataset.task == "regression":  # A mixture of Gaussians, with one for each draw.
            noise = (scaling.scale / np.sqrt(posterior.betas))[:, None]
            residuals = (scaling.undo(head.output(values).mT).mT - t) / noise
            logs = _log_mean(-(residuals**2) / 2) - np.log(np.sqrt(2 * np.pi) * noise)
        elif head.function == "softmax":
            logs = t * _log_mean(log_softmax(values))
        else:
            logs = t * _log_mean(-np.logaddexp(0, -values)) + (1 - t) * _log_mean(-np.logaddexp(0, values))
        total -= float(logs.sum())
    return total / len(rows)
