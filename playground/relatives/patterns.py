"""The pictures that a Hopfield network can store. A set of them is an array (patterns, units) of ±1."""

from typing import Literal

SetName = Literal["pictures", "letters", "random", "tiny"]

MOST_PATTERNS = 24
# The rows and columns of each set's pictures. Units are numbered row by row.
SHAPES: dict[SetName, tuple[int, int]] = {
    "pictures": (10, 10),
    "letters": (10, 10),
    "random": (10, 10),
    "tiny": (1, 5),
}
