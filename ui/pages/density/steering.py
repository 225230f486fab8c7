"""A plot in which one thing is moved, by the mouse or by the arrow keys."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from ...base.theme import Theme
from ...figures.lines import LinesPlot
from ...widgets.key_pointer import arrow_steps


class SteeredPlot(LinesPlot):
    # To this point of the data.
    moved = Signal(float, float)
    # By this many steps, to the right and up.
    nudged = Signal(int, int)

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_focus(self, has_focus: bool) -> None:
        raise NotImplementedError

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.show_focus(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.show_focus(False)

    def pressed(self, point: QPointF, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setFocus()
            self.dragged(point)

    def dragged(self, point: QPointF) -> None:
        self.moved.emit(point.x(), point.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (steps := arrow_steps(event)) is None or self.frame is None or self.message:
            super().keyPressEvent(event)
            return
        self.nudged.emit(*steps)
