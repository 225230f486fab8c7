"""Stroking the links is the slowest part of a frame, and a frame's training seldom changes them visibly."""

from collections.abc import Callable, Hashable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPixmap

from playground.arrays import Array

_VISIBLE_PIXELS = 0.15

Stroke = Callable[[QPainter], None]


class KeptLinks:
    """A picture of the links, drawn anew once their look or the width of one of them changes."""

    def __init__(self) -> None:
        self._picture = QPixmap()
        self._key: Hashable = None
        self._widths: Array = np.empty(0)

    def draw(self, painter: QPainter, look: Hashable, widths: Array, stroke: Stroke) -> None:
        ratio, size = painter.device().devicePixelRatioF(), painter.window().size()
        key = (look, ratio, size)
        if key != self._key or np.abs(widths - self._widths).max(initial=0.0) > _VISIBLE_PIXELS:
            self._key, self._widths, self._picture = key, widths, QPixmap(size * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as own:
                own.setRenderHints(painter.renderHints())
                stroke(own)
        painter.drawPixmap(0, 0, self._picture)
