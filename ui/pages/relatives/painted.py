"""A figure without axes, which paints itself in the same way on the screen and on paper."""

from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from ...base.theme import Theme
from ...figures.figure import Figure


class Painted(Figure):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setMouseTracking(True)
        self.setMinimumSize(theme.px(120), theme.px(70))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.has_content:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.draw(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.has_content:
            self.move_pointer(event.position())
