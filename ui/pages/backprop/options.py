"""What the Backprop view is set to. The place in the walk is in `Options`, since every reading shares it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.topics.backprop.choices import LARGEST_NUDGE, Part
from playground.topics.backprop.stops import Stop

from ...runtime.views import ViewOptions

Stage = Literal["nudge", "path", "sum", "fold", "count", "output"]


class WhyOptions(Struct, frozen=True, forbid_unknown_fields=True):
    nudge: Annotated[float, Meta(ge=-LARGEST_NUDGE, le=LARGEST_NUDGE)] = 0.1
    # The stage, and in the folding its layer. They hold as long as the walk stays at the stop `chosen_at`.
    stage: Stage = "nudge"
    layer: int = 0
    chosen_at: Stop = Stop()


class BackpropOptions(ViewOptions, frozen=True):
    """The page is the reading."""

    why: WhyOptions = WhyOptions()
    # In the reading as code: the line that was chosen last. It counts while the walk is at its stop.
    line: int = 0
    # In the reading as matrices: the part that was chosen last. It counts at every stop that has it.
    part: Part = ""
