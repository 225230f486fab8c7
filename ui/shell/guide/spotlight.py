"""A glow around what a text speaks of."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...base.theme import Theme

# A widget, and the outline of a part of it, or None for the whole.
Lit = tuple[QWidget, QPainterPath | None]


def _in_sight(widget: QWidget) -> QRectF:
    parent = widget.parentWidget() or widget
    return QRectF(widget.rect() & parent.rect().translated(-widget.pos()))


class Spotlight(QWidget):
    """It lies over its parent, and lets every click through."""

    def __init__(self, theme: Theme, parent: QWidget, lit: Callable[[], Iterable[Lit]]) -> None:
        super().__init__(parent)
        self._theme, self._lit, self._area = theme, lit, parent
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(parent.rect())
        parent.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._area.rect())
            self.raise_()
        return False

    def outlines(self) -> list[QPainterPath]:
        outlines, px = [], self._theme.px
        for widget, part in self._lit():
            outline = QPainterPath()
            if part is not None:  # The figure may be scrolled, so that only some of it is in sight.
                outline.addRect(_in_sight(widget))
                outline = part if outline.contains(part) else outline.intersected(part)
            elif widget.isVisible():
                gap = px(-1 if widget.property("look") == "card" else 5 if widget.property("is_field") else 3)
                outline.addRoundedRect(QRectF(widget.rect()).adjusted(-gap, -gap, gap, gap), px(9), px(9))
            outlines.append(outline.translated(widget.mapTo(self._area, QPoint())))
        return outlines

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for outline in self.outlines():
                for width, opacity in ((7, 0.25), (2, 0.9)):
                    painter.strokePath(
                        outline, QPen(self._theme.color("glow", opacity), self._theme.px(width))
                    )
