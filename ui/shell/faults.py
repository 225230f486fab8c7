"""Reporting our own bugs to the user, without letting them crash the app.

When a Python method that Qt calls raises, PySide lets Qt go on with the error pending, and in a paint or a
layout that ends in a segmentation fault. So each such method is wrapped to report its error and return.
"""

import math
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache, wraps
from types import FunctionType
from typing import TYPE_CHECKING, Any

import pyqtgraph.debug
from PySide6.QtCore import QAbstractItemModel, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from ..base.text import tr
from ..base.version import version

if TYPE_CHECKING:
    from .window import MainWindow

# A fault that recurs within this time, as one in drawing does at every repaint, is not announced again.
_QUIET_SECONDS = 2.0
# What each method returns to Qt after an exception. Handlers named …Event return None.
_ANSWERS: dict[str, object] = {
    "boundingRect": QRectF(),
    "event": False,
    "eventFilter": False,
    "heightForWidth": -1,
    "minimumSizeHint": QSize(),
    "paint": None,
    "sizeHint": QSize(),
}
_MODEL_ANSWERS: dict[str, object] = {
    "columnCount": 0,
    "data": None,
    "flags": Qt.ItemFlag.NoItemFlags,
    "headerData": None,
    "rowCount": 0,
    "setData": False,
}


def _report(*_: object) -> None:
    if (error := sys.exception()) is not None:
        sys.excepthook(type(error), error, error.__traceback__)


def _guarded(method: Callable[..., object], answer: object) -> Callable[..., object]:
    @wraps(method)
    def guarded(*arguments: Any, **options: Any) -> object:
        try:
            return method(*arguments, **options)
        except Exception:
            _report()
            return answer

    return guarded


def _guard(kind: type) -> None:
    answers = _MODEL_ANSWERS if issubclass(kind, QAbstractItemModel) else _ANSWERS
    for name, method in list(vars(kind).items()):
        if isinstance(method, FunctionType) and (name in answers or name.endswith("Event")):
            setattr(kind, name, _guarded(method, answers.get(name)))


def _descendants(kind: type) -> set[type]:
    children: list[type] = kind.__subclasses__()
    return {each for child in children for each in (child, *_descendants(child))}


@cache
def guard_overrides() -> None:
    """Wrap the methods of all Qt subclasses, even those defined later. Call this before making a widget."""
    for kind in _descendants(QObject):
        _guard(kind)
    QObject.__init_subclass__ = classmethod(_guard)  # type: ignore[method-assign, assignment]
    # pyqtgraph catches the errors of its curves and points itself, and would only print them.
    pyqtgraph.debug.printExc = _report


class Faults(QObject):
    """Shows each fault once, in a single dialog, so that the user can still save if drawing keeps failing."""

    # The signal is queued, because a fault can come from any thread, or from the middle of painting.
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
        if self._window.is_presenting:
            state.noticed.emit(tr("The app ran into a fault of its own: {error}", error=words))
        self._window.after_presenting(lambda: self._show_details(words, details))

    def _show_details(self, words: str, details: str) -> None:
        box = self._box or self._open(words)
        box.setDetailedText(f"{box.detailedText()}\n\n{details}")

    def _open(self, words: str) -> QMessageBox:
        box = self._box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle(tr("Something went wrong"))
        box.setText(
            tr("The app ran into a fault of its own. Your work is still open.\n\n{error}", error=words)
        )
        box.setDetailedText(f"nn-playground {version()}, {sys.platform}")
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
