"""What the Density view is set to."""

from typing import Annotated

from msgspec import Meta

from ...runtime.options import Number
from ...runtime.views import ViewOptions

# The hand's target stays within ±this on both axes, and at or above the shoulder.
HAND_LIMIT = 1.15


class DensityOptions(ViewOptions, frozen=True):
    # The input across the map. The target is `Options.output`.
    along: Number = 0
    # Where the section is taken. None, or a value off the map, takes the middle.
    at: float | None = None
    mean: bool = True
    mode: bool = True
    approximate_mode: bool = False
    least_squares: bool = True
    samples: bool = False
    seed: Number = 0
    hand: tuple[
        Annotated[float, Meta(ge=-HAND_LIMIT, le=HAND_LIMIT)], Annotated[float, Meta(ge=0, le=HAND_LIMIT)]
    ] = (0.25, 0.65)
