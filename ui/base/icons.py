"""Icons that are drawn once for each size. qtawesome alone would draw the glyph anew at every repaint."""

from functools import cache

import qtawesome
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache


class _Engine(QIconEngine):
    def __init__(self, name: str, color: str, disabled: str) -> None:
        super().__init__()
        self._key = f"{name} {color} {disabled}"
        self._glyph: QIcon = qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=disabled)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        self._glyph.paint(painter, rect, mode=mode, state=state)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        key, pixmap = f"{self._key} {size.toTuple()} {mode.value}", QPixmap()
        if not QPixmapCache.find(key, pixmap):
            pixmap = self._glyph.pixmap(size, 1.0, mode, state)
            QPixmapCache.insert(key, pixmap)
        return pixmap


@cache
def icon_of(name: str, color: str, disabled: str) -> QIcon:
    return QIcon(_Engine(name, color, disabled))
