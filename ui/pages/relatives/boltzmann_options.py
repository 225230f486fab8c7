"""What the page of the small Boltzmann machine is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.relatives.boltzmann import MOST_UNITS
from playground.topics.relatives.choices import Way

from .machine_options import Place, Rate, Seed

TEMPERATURES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0)
_Unit = Annotated[int, Meta(ge=0, le=MOST_UNITS - 1)]


class BoltzmannOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Literal["sampling", "learning"] = "sampling"
    # The chosen weight, by its two units. The same unit twice stands for its bias.
    link: tuple[_Unit, _Unit] = (0, 1)
    seed: Seed = 1
    way: Way = "chain"
    temperature: Annotated[float, Meta(ge=TEMPERATURES[0], le=TEMPERATURES[-1])] = 1.0
    stop: Place = None
    rate: Rate = 1.0
    sampled: bool = False
    moment: Place = None
