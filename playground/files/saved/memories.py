"""The memory networks. Each has a field of `SavedMemories`, and its arrays in members `memories/…`."""

import math
from typing import Annotated
from zipfile import ZipFile

import numpy as np
from msgspec import Meta, Struct, field

from playground.arrays import Array
from playground.files.archive import read_member
from playground.files.saved.arrays import packed, unpacked
from playground.files.saved.boltzmann import (
    SavedRestricted,
    SavedSmall,
    read_restricted,
    read_small,
    write_restricted,
    write_small,
)
from playground.relatives.boltzmann_work import FIRST_SMALL_WORK
from playground.relatives.memories import Memories
from playground.relatives.patterns import MOST_PATTERNS, SHAPES, SetName


class SavedMemories(Struct, forbid_unknown_fields=True, omit_defaults=True):
    # The number of patterns in each set that the user has changed.
    patterns: dict[SetName, Annotated[int, Meta(ge=1, le=MOST_PATTERNS)]] = field(default_factory=dict)
    boltzmann: SavedSmall | None = None
    restricted_digits: SavedRestricted | None = None
    restricted_own: SavedRestricted | None = None


def write_memories(memories: Memories, members: dict[str, bytes]) -> SavedMemories:
    """Add their arrays to `members`, and return what belongs in the document."""
    small, digits, own = memories.boltzmann, memories.restricted_digits, memories.restricted_own
    return SavedMemories(
        patterns={name: _write_patterns(name, each, members) for name, each in memories.patterns.items()},
        boltzmann=None if small is FIRST_SMALL_WORK else write_small(small, members),
        restricted_digits=write_restricted("digits", digits, members) if digits else None,
        restricted_own=write_restricted("own", own, members) if own else None,
    )


def read_memories(saved: SavedMemories, archive: ZipFile) -> Memories:
    digits, own = saved.restricted_digits, saved.restricted_own
    return Memories(
        patterns={name: _read_patterns(name, count, archive) for name, count in saved.patterns.items()},
        boltzmann=read_small(saved.boltzmann, archive) if saved.boltzmann else FIRST_SMALL_WORK,
        restricted_digits=read_restricted("digits", digits, archive) if digits else None,
        restricted_own=read_restricted("own", own, archive) if own else None,
    )


def _write_patterns(name: SetName, patterns: Array, members: dict[str, bytes]) -> int:
    members[f"memories/patterns/{name}"] = packed(patterns)
    return len(patterns)


def _read_patterns(name: SetName, count: int, archive: ZipFile) -> Array:
    patterns = unpacked(read_member(archive, f"memories/patterns/{name}"), count, math.prod(SHAPES[name]))
    if (np.abs(patterns) != 1).any():
        raise ValueError("a pattern has a value other than +1 and −1")
    return patterns
