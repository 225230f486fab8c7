"""Stroking the links is the slowest part of a frame, and a frame's training seldom changes them visibly."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap

from playground.arrays import Array

from ..theme import Theme
from .geometry import Geometry
from .links import draw_links, link_width

_VISIBLE_PIXELS = 0.15


class KeptLinks:
    """A picture of the links, drawn anew once one of them changes its color or its width."""

    def __init__(self) -> None:
        self._picture = QPixmap()
        self._key: tuple[object, ...] = ()
        self._widths: Array = np.empty(0)

    def draw(
        self, painter: QPainter, theme: Theme, geometry: Geometry, weights: Array, opacity: float
    ) -> None:
        ratio, size = painter.device().devicePixelRatioF(), painter.window().size()
        key = (geometry, opacity, ratio, size)
        widths = np.sign(weights) * link_width(theme, weights)
        if key != self._key or np.abs(widths - self._widths).max(initial=0.0) > _VISIBLE_PIXELS:
            self._key, self._widths, self._picture = key, widths, QPixmap(size * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as own:
                own.setRenderHints(painter.renderHints())
                draw_links(own, theme, geometry, weights, range(len(weights)), opacity)
        painter.drawPixmap(0, 0, self._picture)
