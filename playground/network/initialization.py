"""Initial weights."""

from typing import Literal

import numpy as np
from msgspec import Struct

from playground.arrays import Array
from playground.messages import Refusal, mark
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link
from playground.network.network import Network
from playground.network.speed import GENERAL
from playground.network.weight_mixture import spanning_block

Scheme = Literal["glorot", "he", "gaussian", "zeros"]
SCHEME_LABELS: dict[Scheme, str] = {
    "glorot": mark("Glorot"),
    "he": mark("He"),
    "gaussian": mark("Gaussian"),
    "zeros": mark("All zero"),
}


class Initialization(Struct, frozen=True, forbid_unknown_fields=True):
    scheme: Scheme = "glorot"
    width: float = 0.5
    # Of the first few seeds, this one gets the default network off to a quick start on every problem.
    seed: int = 6
    # Values that replace the drawn ones.
    typed: tuple[tuple[Link, float], ...] = ()


def initial_weights(network: Network, initialization: Initialization) -> Array:
    """The variance is 2/(fan-in + fan-out) for Glorot and 2/fan-in for He. Only "gaussian" draws biases."""
    architecture, layout = network.architecture, network.layout
    random = np.random.default_rng(initialization.seed)
    matrices: list[Array] = []
    for block in layout.blocks:
        if block.source == MIXTURE:
            matrices.append(spanning_block(GENERAL.joined(matrices), block.units))
            continue
        if block.source in (SCALE, SHIFT):  # Nothing is drawn, so normalization changes no other weight.
            matrices.append(np.full(block.shape, float(block.source == SCALE)))
            continue
        fan_in = sum(architecture.fan_in(block.layer, source) for source in architecture.sources(block.layer))
        fan_out = block.units * (block.windows.kernel**2 if block.windows else 1)
        is_weight = block.source != BIAS
        deviation = {
            "glorot": is_weight * np.sqrt(2 / (fan_in + fan_out)),
            "he": is_weight * np.sqrt(2 / max(fan_in, 1)),
            "gaussian": initialization.width,
            "zeros": 0.0,
        }[initialization.scheme]
        if block.source == ACTIVATION_PARAMETER:
            matrices.append(np.full(block.shape, architecture.layer(block.layer).parameter_value))
        else:
            matrices.append(random.normal(0.0, deviation, block.shape))
    weights = GENERAL.joined(matrices)[layout.first_slots]
    for link, value in initialization.typed:
        if not architecture.has(link):
            raise Refusal("A typed weight belongs to a link that is not part of this network.")
        if (number := layout.weight_number(link)) is not None:
            weights[number] = value
    return weights
