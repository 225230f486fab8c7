"""What a project hands out, as plain arrays. docs/python.md gives their units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from playground.api.values import Brief, locked
from playground.arrays import Array
from playground.kept_runs import Curves
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.network.network import Network
from playground.posterior import gaussian
from playground.topics.layer_weights import by_source


@dataclass(frozen=True, eq=False, repr=False)
class History(Brief):
    """The mean error per example, without penalties, at each of the epochs. All have one length."""

    epochs: Array
    training: Array
    # None if no rows are held out.
    validation: Array | None


def history_of(curves: Curves) -> History:
    validation = None if np.isnan(curves.validation_loss).all() else locked(curves.validation_loss)
    return History(locked(curves.epochs, int), locked(curves.training_loss), validation)


@dataclass(frozen=True, eq=False, repr=False)
class Layer(Brief):
    """A layer's weights, or their gradients. What the layer does not have is None."""

    kind: str
    # `[to, from]`; a convolution has `[to map, from map, row, column]`.
    weights: Array | None
    biases: Array | None
    # What the activation learns, such as the slopes of a PReLU.
    parameters: Array | None
    # The matrices of skip links, by the index of the layer that they come from, or "inputs".
    skips: Mapping[int | str, Array]
    # A normalization's γ and β.
    scales: Array | None = None
    shifts: Array | None = None
    # What batch normalization predicts with. They are no weights, so a layer of gradients has none.
    running_mean: Array | None = None
    running_variance: Array | None = None


def skip_key(source: int) -> int | str:
    return source - 1 if source else "inputs"


def layers_of(network: Network, slots: Array, statistics: Array | None = None) -> tuple[Layer, ...]:
    layers = []
    for number in range(1, network.architecture.depth + 1):
        arrays = {source: locked(array) for source, array in by_source(network, slots, number).items()}
        weights, biases, parameters, *normalization = (
            arrays.pop(key, None) for key in (number - 1, BIAS, ACTIVATION_PARAMETER, SCALE, SHIFT)
        )
        if statistics is not None and number in network.batch_norms:
            normalization += map(locked, statistics[:, network.batch_norms[number].columns])
        skips = {skip_key(source): array for source, array in arrays.items()}
        kind = network.architecture.layer(number).kind
        layers.append(Layer(kind, weights, biases, parameters, skips, *normalization))
    return tuple(layers)


@dataclass(frozen=True, eq=False, repr=False)
class Surface(Brief):
    """`values[j, i]` belongs to the weights `origin + x[i] * directions[0] + y[j] * directions[1]`."""

    x: Array
    y: Array
    values: Array
    origin: Array
    directions: Array
    # Where the project's own weights lie in the plane.
    position: Array


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Brief):
    """A posterior over the weights `project.weights[indices]`, by the `method` that predicts.

    `gamma`, `log_evidence` and `is_at_mode` are always those of the Laplace approximation.
    """

    mean: Array
    indices: Array
    # The prior precision of each of those weights.
    alpha: Array
    # The noise precision of each target. Classes have none.
    beta: Array | None
    gamma: float
    log_evidence: float | None
    is_at_mode: bool
    method: str
    # Of a variational fit: its lower bound on the log evidence.
    bound: float | None
    # Of the sampler: the kept weights, `(chains, draws, len(indices))`, and whether the chains have mixed.
    samples: Array | None
    has_mixed: bool | None
    _root: Array = field(repr=False)

    @property
    def covariance(self) -> Array:
        return locked(gaussian.covariance_of(self._root))


def posterior_from(found: gaussian.Posterior, targets: int) -> Posterior:
    betas = found.betas * targets if len(found.betas) == 1 else found.betas
    mean, root = found.weights[found.numbers], found.root
    fit = found.variational if found.method == "variational" else None
    chains = found.chains if found.method == "hmc" else None
    if fit:
        mean, root = fit.means[-1], np.diag(fit.deviations[-1])
    if chains:
        mean = chains.draws.mean(axis=0)
        root = (chains.draws - mean).T / np.sqrt(len(chains.draws) - 1)
    return Posterior(
        locked(mean),
        locked(found.numbers, int),
        locked(found.alphas),
        locked(betas) if betas else None,
        found.gamma,
        found.log_evidence,
        found.is_at_mode,
        found.method,
        float(fit.bounds[-1]) if fit else None,
        locked(chains.samples) if chains else None,
        chains.diagnostics.has_mixed if chains else None,
        root,
    )
