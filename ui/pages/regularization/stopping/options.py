"""What this page is set to."""

from typing import Annotated

from msgspec import Meta, Struct

LEAST_EPOCHS, MOST_EPOCHS = 2, 1_000_000


class StoppingOptions(Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Annotated[int, Meta(ge=LEAST_EPOCHS, le=MOST_EPOCHS)] = 300
    # The two ends of the range of λ.
    decay: tuple[float, float] = (1e-5, 1.0)
    # The stamp of the long comparison that Start was pressed for.
    started: int | None = None
