"""The user's changes to a Hopfield network's patterns. One that changes nothing returns the same object."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.relatives.memories import Memories
from playground.relatives.patterns import BUILT_IN, MOST_PATTERNS, NAMED, SetName, random_patterns


def patterns_of(memories: Memories, name: SetName) -> Array:
    return memories.patterns.get(name, BUILT_IN[name])


def _with_set(memories: Memories, name: SetName, patterns: Array) -> Memories:
    if np.array_equal(patterns, patterns_of(memories, name)):
        return memories
    others = {key: each for key, each in memories.patterns.items() if key != name}
    is_built_in = np.array_equal(patterns, BUILT_IN[name])
    return replace(memories, patterns=others if is_built_in else {**others, name: patterns})


def painted(memories: Memories, name: SetName, number: int, units: Sequence[int], value: float) -> Memories:
    patterns = patterns_of(memories, name).copy()
    patterns[min(number, len(patterns) - 1), list(units)] = value
    return _with_set(memories, name, patterns)


def added(memories: Memories, name: SetName, kind: str) -> Memories:
    """`kind` is "blank", "random", or the name of a built-in picture of this size."""
    patterns = patterns_of(memories, name)
    count, units = patterns.shape
    if count == MOST_PATTERNS:
        raise Refusal("A set holds at most {limit} patterns.", limit=MOST_PATTERNS)
    if kind == "random":
        # The seed comes from the patterns so far, so each new one differs, and a lesson can rely on it.
        seed = zlib.crc32(np.packbits(patterns > 0).tobytes())
        new = random_patterns(1, units, np.random.default_rng(seed))
    else:
        new = -np.ones(units) if kind == "blank" else NAMED[kind]
    return _with_set(memories, name, np.vstack([patterns, new]))


def removed(memories: Memories, name: SetName, number: int) -> Memories:
    patterns = patterns_of(memories, name)
    if len(patterns) == 1:
        raise Refusal("A set needs at least one pattern.")
    return _with_set(memories, name, np.delete(patterns, min(number, len(patterns) - 1), axis=0))


def restored(memories: Memories, name: SetName) -> Memories:
    return _with_set(memories, name, BUILT_IN[name])
