"""What the Hopfield page is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.topics.relatives.choices import Cue

Topic = Literal["store", "recall", "capacity"]
Size = Literal[100, 200, 400]
_Number = Annotated[int, Meta(ge=0)]


class HopfieldOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Topic = "recall"
    cue: Cue = Cue()
    # How many visits of the recall are done, and whether a step goes straight to the next one that flips.
    stop: _Number = 0
    only_flips: bool = True
    # The two units whose weight is worked out, counted from 0.
    link: tuple[_Number, _Number] = (0, 2)
    # The size of the networks whose capacity is measured.
    units: Size = 400
