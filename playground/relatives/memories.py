"""The memory networks of a project (NNDL 4.2.2)."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Memories:
    """They are independent of the feed-forward network, so they stay through every change of it."""


NO_MEMORIES = Memories()
