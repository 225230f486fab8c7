"""The reading that shows why backprop works: a nudge, its paths, and how they fold into the deltas."""

from typing import TYPE_CHECKING

from playground.messages import mark

from ....runtime.options import Options
from ....runtime.views import PageEntry, late

if TYPE_CHECKING:
    from playground.topics.backprop.walk import Walk


def _read(walk: "Walk", options: Options) -> object:
    from .stages import read  # Not needed to open the window.

    return read(walk, options)


PAGE = PageEntry(
    "why", mark("Why"), late(__name__, "page", "WhyPage"), stride="weight", read=_read, needs_examples=False
)
