"""The memory networks. Each has a field of `SavedMemories`, and its arrays in members `memories/…`."""

import math
from typing import Annotated
from zipfile import ZipFile

import numpy as np
from msgspec import Meta, Struct, field

from playground.arrays import Array
from playground.files.archive import read_member
from playground.files.saved.arrays import packed, unpacked
from playground.relatives.memories import Memories
from playground.relatives.patterns import MOST_PATTERNS, SHAPES, SetName


class SavedMemories(Struct, forbid_unknown_fields=True, omit_defaults=True):
    # The number of patterns in each set that the user has changed.
    patterns: dict[SetName, Annotated[int, Meta(ge=1, le=MOST_PATTERNS)]] = field(default_factory=dict)


def write_memories(memories: Memories, members: dict[str, bytes]) -> SavedMemories:
    """Add their arrays to `members`, and return what belongs in the document."""
    return SavedMemories(
        patterns={name: _write_patterns(name, each, members) for name, each in memories.patterns.items()},
    )


def read_memories(saved: SavedMemories, archive: ZipFile) -> Memories:
    return Memories(
        patterns={name: _read_patterns(name, count, archive) for name, count in saved.patterns.items()},
    )


def _write_patterns(name: SetName, patterns: Array, members: dict[str, bytes]) -> int:
    members[f"memories/patterns/{name}"] = packed(patterns)
    return len(patterns)


def _read_patterns(name: SetName, count: int, archive: ZipFile) -> Array:
    patterns = unpacked(read_member(archive, f"memories/patterns/{name}"), count, math.prod(SHAPES[name]))
    if (np.abs(patterns) != 1).any():
        raise ValueError("a pattern has a value other than +1 and −1")
    return patterns
