"""What the page of the restricted Boltzmann machine is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.topics.relatives.choices import Origin

from ...runtime.options import Number
from .machine_options import Place, Rate, Seed


class RestrictedOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Literal["training", "step", "use"] = "training"
    data: Origin = "auto"
    seed: Seed = 1
    rate: Rate = 0.1
    moment: Place = None
    # The step that is walked: its training row, and the two units whose arithmetic is shown. None
    # takes a unit whose weight changes much.
    row: Number = 0
    hidden_unit: Number | None = None
    visible_unit: Number | None = None
    stop: Place = 0
    spoiled: Annotated[float, Meta(ge=0, le=0.5)] = 0.15
    trip: Place = None
