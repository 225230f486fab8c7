"""The memory networks of a project (NNDL 4.2.2)."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playground.arrays import Array
from playground.relatives.boltzmann_work import FIRST_SMALL_WORK, RestrictedWork, SmallWork
from playground.relatives.patterns import SetName


@dataclass(frozen=True, eq=False)
class Memories:
    """They are independent of the feed-forward network, so they stay through every change of it."""

    # The Hopfield network's sets of patterns that the user has changed. The others are as they come.
    patterns: Mapping[SetName, Array] = field(default_factory=dict)
    boltzmann: SmallWork = FIRST_SMALL_WORK
    # One restricted machine for the bundled digits, and one for the project's own data.
    restricted_digits: RestrictedWork | None = None
    restricted_own: RestrictedWork | None = None


NO_MEMORIES = Memories()
