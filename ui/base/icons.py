"""Icons that are drawn once for each size. qtawesome alone would draw the glyph anew at every repaint."""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap, QPixmapCache

_PREFIX = "mdi6"


@cache
def _font() -> qtawesome.IconicFont:
    """On Windows, `qtawesome.icon` would copy twelve fonts into the user's profile and register them.

    A font whose folder is given is only read.
    """
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (max(folder.glob(f"materialdesignicons6-*.{kind}")).name for kind in ("ttf", "json"))
    return qtawesome.IconicFont((_PREFIX, font, names, str(folder)))


class _Engine(QIconEngine):
    def __init__(self, name: str, color: str, disabled: str) -> None:
        super().__init__()
        self._key = f"{name} {color} {disabled}"
        self._glyph: QIcon = _font().icon(f"{_PREFIX}.{name}", color=color, color_disabled=disabled)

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
