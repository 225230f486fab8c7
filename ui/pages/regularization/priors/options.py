"""What this page is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.topics.regularization.prior_draws import Prior
from playground.topics.regularization.rescaling import Rescaling

Topic = Literal["draws", "rescaling"]
Number = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e6)]


class PriorsOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Topic = "draws"
    prior: Prior = Prior()
    seed: Number = 0
    # The input that the functions are drawn along.
    along: Number = 0
    # 1/√β, for turning the prior into a penalty in regression; 0 takes it from the present errors.
    noise: Amount = 0.0
    rescaling: Rescaling = Rescaling()
    # λ of plain decay, and of the consistent prior in a layer that has none of its own.
    strength: Amount = 0.001
    from_scratch: bool = False
