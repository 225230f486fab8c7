"""What the Compare view is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.kept_runs import MOST_SEEDS
from playground.topics.compare.choices import MOST_EPOCHS, Against, Moment
from playground.topics.compare.likeness import Measure

from ...runtime.views import ViewOptions

LONGEST_LIST = 600
_List = Annotated[str, Meta(max_length=LONGEST_LIST)]


class WhatIfOptions(Struct, frozen=True, forbid_unknown_fields=True):
    # The number of a kept run, or None for the present project.
    start: int | None = None
    # Each is a key of `settings.VARIABLE`, or empty. Without values, a setting's usual ones are tried.
    vary: str = "activation"
    values: _List = ""
    also: str = ""
    also_values: _List = ""
    seeds: Annotated[int, Meta(ge=1, le=MOST_SEEDS)] = 5
    epochs: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] = 100


class CompareOptions(ViewOptions, frozen=True):
    # With None, a regression shows its RMSE and all else the loss.
    measure: Measure | None = None
    part: Literal["validation", "training", "both"] = "validation"
    against: Against = "epochs"
    log: bool = False
    # With None, curves are smoothed if they jitter, unless the runs differ in what makes them jitter.
    smooth: bool | None = None
    # On the page "By value": the key of the setting along the axis, and which epoch's result is plotted.
    along: str = ""
    moment: Moment = "last"
    what_if: WhatIfOptions = WhatIfOptions()
    # For lessons: the what-if trains without being asked, and again whenever it is changed.
    by_itself: bool = False
