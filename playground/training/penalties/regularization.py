"""The settings of all penalties, and the terms of the objective that they come to."""

import numpy as np
from msgspec import Struct

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.transformations import TangentKind
from playground.messages import Refusal, mark
from playground.network.heads import Head
from playground.network.layout import WeightLayout
from playground.network.links import BIAS, MIXTURE
from playground.network.network import Network
from playground.training.penalties.base import Penalty, Symbols, WeightSum
from playground.training.penalties.slopes import TangentPropagation, Tikhonov
from playground.training.penalties.soft_sharing import SoftSharing

MAX_STRENGTH = 1e6


class L2(WeightSum):
    """½λ‖w‖² (PRML 5.112)."""

    name, label = "l2", mark("L2")
    symbols = Symbols(r"\frac{\lambda}{2}\sum w^2", r"\lambda {w}")
    worked_slope, is_halved = "{W}", True

    def cost(self, weights: Array) -> Array:
        return 0.5 * weights * weights

    def slope(self, weights: Array) -> Array:
        return weights


class L1(WeightSum):
    """λ‖w‖₁, with slope 0 at 0."""

    name, label = "l1", mark("L1")
    symbols = Symbols(r"\lambda_1\sum |w|", r"\lambda_1\,\operatorname{{sign}}({w})")
    worked_slope = "sign({w})"

    def cost(self, weights: Array) -> Array:
        return np.abs(weights)

    def slope(self, weights: Array) -> Array:
        return np.sign(weights)


# The penalties with one λ for all weights. That λ is the field of `Regularization` with the same name.
WEIGHT_SUMS: dict[str, type[WeightSum]] = {kind.name: kind for kind in (L2, L1)}


class LayerDecay(L2):
    """Weight decay with one λ for each layer's weights and another for its biases (PRML 5.121, 5.123)."""

    name, label = "layers", mark("decay per layer")
    symbols = Symbols(r"\frac{1}{2}\sum_g \lambda_g \sum_{w \in g} w^2", r"\lambda_g {w}")


class InputDecay(L2):
    """Weight decay with one λ per input, for automatic relevance determination (PRML 6.4.4)."""

    name, label = "inputs", mark("decay per input")
    symbols = Symbols(r"\frac{1}{2}\sum_i \lambda_i \|w_{\cdot i}\|^2", r"\lambda_i {w}")


class LayerPrior(Struct, frozen=True, order=True, array_like=True):
    """λ for the weights that lead into a layer, and for its biases."""

    layer: int
    weights: float = 0.0
    biases: float = 0.0


class InputPrior(Struct, frozen=True, order=True, array_like=True):
    """λ for the weights that leave one of the network's inputs."""

    input: int
    weights: float = 0.0


class Regularization(Struct, frozen=True, forbid_unknown_fields=True):
    l2: float = 0.0
    l1: float = 0.0
    # Whether L1, L2 and soft sharing also penalize the biases. PRML does; NNDL does not.
    biases: bool = False
    # The consistent prior of PRML 5.5.1. A layer that is not listed gets no such penalty.
    layers: tuple[LayerPrior, ...] = ()
    # Soft weight sharing. It needs a mixture, which is `Architecture.components`.
    sharing: float = 0.0
    tangent: float = 0.0
    # Transformations that do not apply to the data are ignored.
    tangent_kinds: tuple[TangentKind, ...] = ("rotation",)
    tikhonov: float = 0.0
    inputs: tuple[InputPrior, ...] = ()
    # How much each target of a regression counts in the squared error, against the others and the penalties.
    # They stand for the targets' noise precisions. Without them every target has the weight 1.
    target_weights: tuple[float, ...] = ()

    def strength_of(self, name: str) -> float:
        return float(getattr(self, name))

    def prior_of(self, layer: int) -> LayerPrior:
        return next((prior for prior in self.layers if prior.layer == layer), LayerPrior(layer))

    def check(self) -> None:
        per_layer = [strength for prior in self.layers for strength in (prior.weights, prior.biases)]
        per_input = [prior.weights for prior in self.inputs]
        sums = map(self.strength_of, WEIGHT_SUMS)
        strengths = (*sums, self.sharing, self.tangent, self.tikhonov, *per_layer, *per_input)
        if not all(0 <= strength <= MAX_STRENGTH for strength in strengths):
            raise Refusal("A penalty's strength must be between 0 and 1,000,000.")
        if not all(0 < weight < np.inf for weight in self.target_weights):
            raise Refusal("A target’s weight in the error must be a number above 0.")


def _in_force(terms: list[Penalty]) -> tuple[Penalty, ...]:
    return tuple(term for term in terms if term.strengths.any())


def weight_penalties(settings: Regularization, layout: WeightLayout) -> tuple[Penalty, ...]:
    """A shared weight counts once; frozen weights and an activation's learned parameter do not count."""
    sources = layout.weight_sources
    penalized = 1.0 * (sources >= (BIAS if settings.biases else 0))
    by_layer = np.zeros(layout.size)
    for prior in settings.layers:
        is_in_layer = layout.weight_layers == prior.layer
        by_layer[is_in_layer & (sources >= 0)] = prior.weights
        by_layer[is_in_layer & (sources == BIAS)] = prior.biases
    terms: list[Penalty] = [kind(settings.strength_of(key) * penalized) for key, kind in WEIGHT_SUMS.items()]
    terms.append(LayerDecay(by_layer))
    if settings.inputs:
        by_input = {prior.input: prior.weights for prior in settings.inputs}
        strengths = [by_input.get(unit, 0.0) for unit in layout.weight_inputs.tolist()]
        terms.append(InputDecay(np.array(strengths)))
    if layout.blocks[-1].source == MIXTURE:
        terms.append(SoftSharing(settings.sharing * penalized, layout))
    return _in_force(terms)


def penalties(
    settings: Regularization, network: Network, head: Head, dataset: Dataset
) -> tuple[Penalty, ...]:
    everywhere, terms = np.ones(network.layout.size), list[Penalty]()
    if kinds := tuple(kind for kind in settings.tangent_kinds if kind in dataset.space.kinds):
        terms.append(TangentPropagation(settings.tangent * everywhere, network, head, dataset, kinds))
    if dataset.numeric_inputs:
        terms.append(Tikhonov(settings.tikhonov * everywhere, network, head, dataset))
    return weight_penalties(settings, network.layout) + _in_force(terms)
