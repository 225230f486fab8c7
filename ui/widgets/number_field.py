"""A field for a whole number."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSpinBox


class NumberField(QSpinBox):
    # Emitted only for a number that the user has entered, and only once it is complete.
    entered = Signal(int)

    def __init__(self, name: str, least: int, most: int, look: str = "") -> None:
        super().__init__(minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)
        self.setProperty("look", look)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self.entered)
        self.lineEdit().returnPressed.connect(self._give_up_focus)

    def _give_up_focus(self) -> None:
        """PySide never frees a connection that leads straight to one of Qt's own methods."""
        self.clearFocus()

    def show_value(self, value: int) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(min(max(value, self.minimum()), self.maximum()))  # Qt takes only 32 bits.

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
