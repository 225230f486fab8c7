"""What this page is set to."""

from typing import Annotated

from msgspec import Meta, Struct

from playground.posterior.gaussian import Grouping

MOST_STARTS, MOST_UNITS = 30, 10_000
Size = Annotated[int, Meta(ge=1, le=MOST_UNITS)]


class ComparisonOptions(Struct, frozen=True, forbid_unknown_fields=True):
    layer: int = 1
    smallest: Size = 1
    largest: Size = 8
    starts: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 3
    grouping: Grouping = "single"
    # Whether the points, and the choice of the best, take in the symmetry factor.
    symmetry: bool = True
    # The stamp of the long comparison that Start was pressed for.
    started: int | None = None
