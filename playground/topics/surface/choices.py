"""What a user can choose about the plane that cuts the error surface.

The window reads this as it starts, so it imports none of the mathematics.
"""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from playground.network.links import Link

# left, right, bottom, top
Window = tuple[float, float, float, float]

# A window this far out can only come from a file that was edited by hand.
_FARTHEST = 1e100
PlaneKind = Literal["weights", "eigenvectors", "path", "random", "cut", "weight"]
JudgedPart = Literal["training", "validation"]
Vector = tuple[float, ...]


class Survey(NamedTuple):
    kind: PlaneKind = "weights"
    links: tuple[Link, ...] = ()
    # Counted from the largest eigenvalue, from 0.
    eigenvectors: tuple[int, int] = (0, 1)
    seed: int = 0
    # A plane that stays put while the weights move on: its origin and its two directions.
    pinned: tuple[Vector, Vector, Vector] | None = None
    window: Window | None = None
    part: JudgedPart = "training"
    log: bool = False

    @property
    def plane_choice(self) -> Hashable:
        return self.kind, self.links, self.eigenvectors, self.seed


def is_sound(window: Window | None) -> bool:
    if window is None:
        return False
    left, right, bottom, top = window
    return left < right and bottom < top and max(map(abs, window)) < _FARTHEST
