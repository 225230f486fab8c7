"""The colors and the read-out of a map of heights."""

import numpy as np

from playground.arrays import Array
from playground.topics.surface.error_surface import Surface

from ..base.text import short, tr
from ..base.theme import Theme
from ..widgets.colors import Pixels, tinted_pixels


def height_pixels(theme: Theme, heights: Array) -> Pixels:
    return tinted_pixels(theme.color("valley"), theme.color("peak"), heights)


def point_words(surface: Surface, row: int, column: int) -> str:
    value = surface.values[row, column]
    height = short(value, 5) if np.isfinite(value) else tr("too large")
    return f"({short(surface.x[column])}, {short(surface.y[row])}) → {height}"


def words_near(surface: Surface, x: float, y: float) -> str:
    return point_words(surface, int(np.abs(surface.y - y).argmin()), int(np.abs(surface.x - x).argmin()))
