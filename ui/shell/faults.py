"""A bug must neither pass in silence nor end a lecture."""

import math
import sys
import time
import traceback
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from ..base.text import tr

if TYPE_CHECKING:
    from .window import MainWindow

# A fault that comes again sooner is taken to be still going on, as one in drawing does.
_QUIET_SECONDS = 2.0


class Faults(QObject):
    """One dialog at a time, and each fault only once: one in drawing must leave the user a way to save."""

    # Queued: a fault can come from any thread, or from the middle of painting.
    _happened = Signal(str, str, str)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._box: QMessageBox | None = None
        self._last_seen: dict[str, float] = {}
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException, _: object) -> None:
        """For `sys.excepthook`."""
        place = "".join(traceback.format_tb(error.__traceback__)[-1:])
        self._happened.emit(kind.__name__ + place, str(error), "".join(traceback.format_exception(error)))

    def _show(self, fault: str, words: str, details: str) -> None:
        state, now = self._window.state, time.monotonic()
        last, self._last_seen[fault] = self._last_seen.get(fault, -math.inf), now
        if math.isfinite(last):
            if now - last > _QUIET_SECONDS:
                state.noticed.emit(tr("The app ran into the same fault again: {error}", error=words))
            return
        print(details, file=sys.stderr)
        if not self._window.isVisible():
            return
        state.set_playing(False)
        state.when_current(self._window.files.recovery.keep_up)
        box = self._box or self._open(words)
        box.setDetailedText(f"{box.detailedText()}\n\n{details}")

    def _open(self, words: str) -> QMessageBox:
        box = self._box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle(tr("Something went wrong"))
        box.setText(
            tr("The app ran into a fault of its own. Your work is still open.\n\n{error}", error=words)
        )
        box.setDetailedText(f"nn-playground {version('nn-playground')}, {sys.platform}")
        copy = box.addButton(tr("Copy the details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.disconnect()  # It would close the dialog.
        copy.clicked.connect(lambda: QApplication.clipboard().setText(box.detailedText()))
        close = box.addButton(tr("Close"), QMessageBox.ButtonRole.RejectRole)
        box.setDefaultButton(close)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.finished.connect(self._forget_box)
        box.open()
        return box

    def _forget_box(self) -> None:
        self._box = None
