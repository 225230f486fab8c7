"""The kinds of options that the pages of both Boltzmann machines have."""

from typing import Annotated

from msgspec import Meta

from playground.messages import Refusal

from ...base.text import short

MOST_SEED = 999_999
RATES = (0.001, 10.0)
Seed = Annotated[int, Meta(ge=0, le=MOST_SEED)]
Rate = Annotated[float, Meta(ge=RATES[0], le=RATES[1])]
# A stop of a walk. None stands for the last one.
Place = Annotated[int, Meta(ge=0)] | None


def place_among(place: int | None, count: int) -> int:
    return count - 1 if place is None else min(place, count - 1)


def why_not_rate(rate: float) -> Refusal | None:
    if RATES[0] <= rate <= RATES[1]:
        return None
    return Refusal(
        "The machine’s learning rate lies between {low} and {high}.",
        low=short(RATES[0]),
        high=short(RATES[1]),
    )
