"""One recall of a Hopfield network, from a spoiled pattern to the state in which it comes to rest."""

from functools import cached_property, lru_cache

import numpy as np

from playground.arrays import Array
from playground.relatives.hopfield import Hopfield, flipped
from playground.relatives.memories import Memories
from playground.relatives.patterns import SHAPES
from playground.topics.relatives.choices import Cue, Half
from playground.topics.relatives.pattern_edits import patterns_of
from playground.topics.relatives.spurious import Likeness, likeness_of, mixture_of


def with_noise(pattern: Array, share: float, random: np.random.Generator) -> Array:
    """Exactly this share of the units is flipped. A larger share flips the same ones, and more."""
    return flipped(pattern, random.permutation(len(pattern))[: round(share * len(pattern))].tolist())


def _with_half_covered(state: Array, shape: tuple[int, int], half: Half) -> Array:
    picture = state.reshape(shape).copy()
    if half == "right" or (half == "lower" and shape[0] == 1):
        picture[:, (shape[1] + 1) // 2 :] = -1
    elif half == "lower":
        picture[shape[0] // 2 :] = -1
    return picture.ravel()


class Recall:
    """A stop counts the visits that are done. So 0 is the start, and `end` follows the last visit."""

    def __init__(self, patterns: Array, cue: Cue) -> None:
        self.network, self.shape = Hopfield(patterns), SHAPES[cue.patterns]
        (count, size), random = patterns.shape, np.random.default_rng(cue.seed)
        self.chosen = min(cue.pattern, count - 1)
        # The patterns that the start is made from.
        self.sources = [(self.chosen + step) % count for step in range(3 if cue.mixed and count >= 3 else 1)]
        self.original = mixture_of(patterns[self.sources])
        noisy = with_noise(self.original, cue.noise / 100, random)
        self._before_hand = _with_half_covered(noisy, self.shape, cue.covered)
        self.start = flipped(self._before_hand, [unit for unit in cue.by_hand if unit < size])
        self.visits = list(self.network.visits(self.start, random if cue.shuffled else None))
        self.end = len(self.visits) + 1
        self.flips = [stop for stop, visit in enumerate(self.visits, 1) if visit.flips]

    def state_at(self, stop: int) -> Array:
        return flipped(self.start, [visit.unit for visit in self.visits[:stop] if visit.flips])

    def stops(self, only_flips: bool) -> list[int]:
        return [0, *self.flips, self.end] if only_flips else [*range(self.end + 1)]

    def sweep_of(self, stop: int) -> int:
        """Counted from 1."""
        return (min(stop, len(self.visits)) - 1) // self.network.size + 1

    def by_hand_for(self, state: Array) -> tuple[int, ...]:
        """The flips by hand that make this state the start."""
        return tuple(np.flatnonzero(state != self._before_hand).tolist())

    @cached_property
    def energies(self) -> Array:
        """At every stop. Each is computed from its state, so that they can show that no flip raises it."""
        changes = [0, *self.flips]
        values = np.array([self.network.energy(self.state_at(stop)) for stop in changes])
        return values[np.searchsorted(changes, np.arange(self.end + 1), side="right") - 1]

    @cached_property
    def outcome(self) -> Likeness:
        found = likeness_of(state := self.state_at(self.end), self.network.patterns)
        is_own = np.array_equal(state, self.network.patterns[self.chosen])  # It may be stored twice.
        return found._replace(patterns=(self.chosen,)) if is_own else found


@lru_cache(maxsize=4)
def recall_of(memories: Memories, cue: Cue) -> Recall:
    return Recall(patterns_of(memories, cue.patterns), cue)
