"""The groups of weights that share one α, and the decay that each gets (PRML 5.5.1, 5.7.2)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Indices
from playground.messages import Refusal
from playground.network.links import BIAS
from playground.network.maps import OUTSIDE
from playground.network.network import Network
from playground.posterior.gaussian import Grouping
from playground.training.penalties.regularization import InputPrior, LayerPrior, Regularization


class Group(NamedTuple):
    kind: Literal["all", "weights", "biases", "input"]
    # The layer that its weights lead into, or the input that they leave.
    number: int
    # Places in the weight vector.
    members: Indices


def groups_of(network: Network, grouping: Grouping) -> list[Group]:
    """Biases stand apart from their layer's weights, as the consistent prior needs (PRML 5.5.1)."""
    layout, architecture = network.layout, network.architecture
    sources, layers, inputs = layout.weight_sources, layout.weight_layers, layout.weight_inputs
    if grouping == "single":
        return [Group("all", 0, np.flatnonzero(sources >= BIAS))]
    groups, is_link = [], sources >= 0
    if grouping == "inputs":
        if architecture.windows(1):
            raise Refusal("The pixels of a convolution share their weights, so they cannot each have an α.")
        groups = [Group("input", unit, np.flatnonzero(inputs == unit)) for unit in range(architecture.inputs)]
        # A layer's decay would take in the inputs' weights too, so the rest of such a layer must be empty.
        if np.intersect1d(layers[inputs != OUTSIDE], layers[is_link & (inputs == OUTSIDE)]).size:
            raise Refusal("One α per input needs a network without skip links from the inputs.")
        is_link &= inputs == OUTSIDE
    for layer in range(1, architecture.depth + 1):
        groups.append(Group("weights", layer, np.flatnonzero(is_link & (layers == layer))))
        groups.append(Group("biases", layer, np.flatnonzero((sources == BIAS) & (layers == layer))))
    return [group for group in groups if len(group.members)]


def decay_by_group(groups: Sequence[Group], strengths: Sequence[float]) -> Regularization:
    of = {group[:2]: strength for group, strength in zip(groups, strengths, strict=True)}
    layers = sorted({number for kind, number in of if kind in ("weights", "biases")})
    return Regularization(
        l2=of.get(("all", 0), 0.0),
        biases=True,
        layers=tuple(LayerPrior(n, of.get(("weights", n), 0.0), of.get(("biases", n), 0.0)) for n in layers),
        inputs=tuple(InputPrior(n, strength) for (kind, n), strength in of.items() if kind == "input"),
    )
