"""The memory networks of a project (NNDL 4.2.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playground.arrays import Array
from playground.relatives.patterns import SetName


@dataclass(frozen=True, eq=False)
class Memories:
    """They are independent of the feed-forward network, so they stay through every change of it."""

    # The Hopfield network's sets of patterns that the user has changed. The others are as they come.
    patterns: Mapping[SetName, Array] = field(default_factory=dict)


NO_MEMORIES = Memories()
