"""Small shapes, each anywhere on a blank image: a problem whose classes no shift changes."""

import numpy as np
from numpy.random import Generator as Random

from playground.arrays import Array

SHAPES_SIDE = 16
# Signs name the classes, since the names in data are not translated.
_STAMPS = {
    "□": ("#####", "#...#", "#...#", "#...#", "#####"),
    "✚": ("..#..", "..#..", "#####", "..#..", "..#.."),
    "✕": ("#...#", ".#.#.", "..#..", ".#.#.", "#...#"),
    "◇": ("..#..", ".#.#.", "#...#", ".#.#.", "..#.."),
}
SHAPE_NAMES = tuple(_STAMPS)
# Blank pixels on every side, so that a small shift cuts nothing off.
_MARGIN = 2


def draw_shapes(random: Random, count: int) -> tuple[Array, Array]:
    """Rows of pixels, and class numbers."""
    stamps = np.array([[[dot == "#" for dot in row] for row in stamp] for stamp in _STAMPS.values()], float)
    side, classes = stamps.shape[-1], np.arange(count) % len(stamps)
    corners = random.integers(_MARGIN, SHAPES_SIDE - _MARGIN - side, (count, 2), endpoint=True)
    images = np.zeros((count, SHAPES_SIDE, SHAPES_SIDE))
    for image, (top, left), stamp in zip(images, corners, stamps[classes], strict=True):
        image[top : top + side, left : left + side] = stamp
    return images.reshape(count, -1), classes.astype(float)
