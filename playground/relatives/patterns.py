"""The pictures that a Hopfield network can store. A set of them is an array (patterns, units) of ±1."""

import math
from typing import Literal

import numpy as np

from playground.arrays import Array

SetName = Literal["pictures", "letters", "random", "tiny"]

MOST_PATTERNS = 24
# The rows and columns of each set's pictures. Units are numbered row by row.
SHAPES: dict[SetName, tuple[int, int]] = {
    "pictures": (10, 10),
    "letters": (10, 10),
    "random": (10, 10),
    "tiny": (1, 5),
}

# Any two of these agree in about half of their units, so they hardly disturb each other.
_PICTURES = """
    .......... #........# ....##.... #####.....
    .###..###. ##......## ...####... #####.....
    ########## .##....##. ..######.. #####.....
    ########## ..##..##.. .########. #####.....
    ########## ...####... ########## #####.....
    .########. ...####... .##....##. .....#####
    ..######.. ..##..##.. .##....##. .....#####
    ...####... .##....##. .##....##. .....#####
    ....##.... ##......## .########. .....#####
    .......... #........# .########. .....#####
"""
# These share most of their strokes, so they blur into each other.
_LETTERS = """
    .########. .########. .##....##. .##....... .########.
    .########. .########. .##....##. .##....... .########.
    .##....... .##....... .##....##. .##....... ....##....
    .##....... .##....... .##....##. .##....... ....##....
    .######... .######... .########. .##....... ....##....
    .######... .######... .########. .##....... ....##....
    .##....... .##....... .##....##. .##....... ....##....
    .##....... .##....... .##....##. .##....... ....##....
    .########. .##....... .##....##. .########. ....##....
    .########. .##....... .##....##. .########. ....##....
"""


def _read(drawing: str) -> Array:
    """Pictures that stand side by side, with # for +1."""
    pictures = zip(*(line.split() for line in drawing.strip().splitlines()), strict=True)
    return np.array([[1.0 if cell == "#" else -1.0 for cell in "".join(rows)] for rows in pictures])


def random_patterns(count: int, units: int, random: np.random.Generator) -> Array:
    return np.where(random.random((count, units)) < 0.5, 1.0, -1.0)


BUILT_IN: dict[SetName, Array] = {
    "pictures": _read(_PICTURES),
    "letters": _read(_LETTERS),
    "random": random_patterns(5, math.prod(SHAPES["random"]), np.random.default_rng(0)),
    "tiny": _read("###.. #.#.#"),
}
# The built-in pictures by name, for adding one to another set.
NAMED: dict[str, Array] = {
    **dict(zip(("heart", "cross", "house", "squares"), BUILT_IN["pictures"], strict=True)),
    **dict(zip("EFHLT", BUILT_IN["letters"], strict=True)),
}
