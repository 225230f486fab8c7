"""What this page is set to."""

from typing import Annotated

from msgspec import Meta, Struct

from playground.topics.regularization.sweep_plan import Quantity
from playground.topics.regularization.sweep_trials import Measure

MOST_STEPS, MOST_STARTS, MOST_EPOCHS = 30, 50, 100_000
# Whole numbers beyond this are no size of anything.
_Count = Annotated[int, Meta(ge=-(2**31), le=2**31)]


class SweepsOptions(Struct, frozen=True, forbid_unknown_fields=True):
    quantity: Quantity = "units"
    layer: int = 1
    # The two ends of each quantity's range. Training rows end where the data do.
    units: tuple[_Count, _Count] = (1, 10)
    decay: tuple[float, float] = (1e-5, 1.0)
    rows: tuple[_Count, _Count] = (5, 1_000_000)
    steps: Annotated[int, Meta(ge=2, le=MOST_STEPS)] = 10
    starts: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 5
    epochs: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] = 100
    measure: Measure = "error"
    log: bool = False
    # The stamp of the long sweep that Start was pressed for.
    started: int | None = None
