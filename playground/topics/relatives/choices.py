"""What a user can choose about the Hopfield network and the Boltzmann machines.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.relatives.patterns import MOST_PATTERNS, SHAPES, SetName

# One chain is counted after each sweep. Many chains are counted where they are at the moment.
Way = Literal["chain", "chains", "annealed"]

# "auto" takes the project's own data if they suit, and otherwise the digits.
Origin = Literal["auto", "digits", "own"]

Half = Literal["none", "lower", "right"]
_MOST_UNITS = max(rows * columns for rows, columns in SHAPES.values())


class Cue(Struct, frozen=True, forbid_unknown_fields=True):
    """Where a recall starts, and the order in which it visits the units."""

    patterns: SetName = "pictures"
    pattern: Annotated[int, Meta(ge=0, le=MOST_PATTERNS - 1)] = 0
    # Start from the mixture of this pattern and the next two, if the set has three.
    mixed: bool = False
    # The share of the units that are flipped, in percent.
    noise: Annotated[int, Meta(ge=0, le=100)] = 20
    # The half whose units are set to −1.
    covered: Half = "none"
    # The units that are flipped by hand, after all else.
    by_hand: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=_MOST_UNITS)] = ()
    shuffled: bool = False
    seed: Annotated[int, Meta(ge=0, le=2**31)] = 0
