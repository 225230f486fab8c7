"""The kinds of layer. Each is one module, and one entry of `LAYER_KINDS`."""

from typing import Any

import msgspec

from playground.network.layers.base import Layer, WeightedLayer
from playground.network.layers.convolution import Convolution
from playground.network.layers.dense import Dense
from playground.network.layers.subsampling import AverageSubsampling, MaximumSubsampling, Subsampling

__all__ = [
    "LAYER_KINDS",
    "AverageSubsampling",
    "Convolution",
    "Dense",
    "Layer",
    "MaximumSubsampling",
    "Subsampling",
    "WeightedLayer",
    "decode_layer",
]

# The keys are the tags under which the layers are saved.
LAYER_KINDS: dict[str, type[Layer]] = {
    "dense": Dense,
    "convolution": Convolution,
    "average": AverageSubsampling,
    "maximum": MaximumSubsampling,
}


def decode_layer(_: type, fields: Any) -> Layer:
    """The `dec_hook` with which msgspec reads a layer. A layer without a `kind` is dense."""
    name = msgspec.convert(fields, dict[str, Any]).get("kind", "dense")
    if not isinstance(name, str) or name not in LAYER_KINDS:
        raise ValueError(f"there is no kind of layer “{name}”")
    # Files of formats 1 and 2 list the settings of a convolution for every kind.
    unused = set(Convolution.__struct_fields__) - set(LAYER_KINDS[name].like(None).settings)
    return msgspec.convert({key: fields[key] for key in fields if key not in unused}, LAYER_KINDS[name])
