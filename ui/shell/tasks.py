"""One-off jobs, such as saving, run off the GUI thread behind a progress dialog."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from playground.messages import Refusal
from playground.progress import Progress

from ..base.text import explain, tr
from ..base.worker import Worker
from ..widgets.controls import button, column, label, row

_QUIET_MILLISECONDS = 400


class _Task(QDialog):
    """A dialog that appears only if the job is slow. It offers Cancel once the job has reported progress."""

    ended = Signal()

    def __init__(
        self, words: str, done: Callable[[Any], object], refused: Callable[[str], None], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(words)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._done, self._refused = done, refused
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setMinimumWidth(320)
        self._cancel = button(tr("Cancel"), self.reject)
        self._cancel.hide()
        self.setLayout(
            column(label(words), self._bar, row(None, self._cancel), spacing=12, margins=(18,) * 4)
        )
        self.worker = Worker(self)
        self.worker.progressed.connect(self._show_progress)
        self.worker.finished.connect(self._finish)
        self.worker.failed.connect(self._fail)
        QTimer.singleShot(_QUIET_MILLISECONDS, self, self._appear)

    def _appear(self) -> None:
        self.setVisible(self.worker.busy)

    def _show_progress(self, share: float) -> None:
        self._bar.setMaximum(100)
        self._bar.setValue(round(100 * share))
        self._cancel.show()

    def _end(self) -> None:
        self.worker.shut_down()
        self.hide()
        self.deleteLater()
        self.ended.emit()

    def reject(self) -> None:
        if not self._cancel.isHidden():
            self._end()

    def _finish(self, result: object) -> None:
        had_keyboard = self.isActiveWindow()
        self._end()
        self._done(result)
        if had_keyboard:
            self._hand_keyboard_back()

    def _hand_keyboard_back(self) -> None:
        """If the dialog beneath has closed as well, a window manager may give the keyboard to no window."""
        dialog = self.parentWidget()
        if dialog and dialog.isHidden() and (beneath := dialog.parentWidget()):
            beneath.activateWindow()

    def _fail(self, error: Exception) -> None:
        self._end()
        if not isinstance(error, Refusal):
            raise error
        self._refused(explain(error))


class Tasks(QObject):
    """Runs jobs one at a time and in order, so that the later of two saves to one file is the one kept."""

    refused = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._running = False
        self._waiting: list[Callable[[], object]] = []

    @property
    def is_idle(self) -> bool:
        return not (self._running or self._waiting)

    def run(self, words: str, job: Callable[[Progress], object], done: Callable[[Any], object]) -> None:
        def start() -> None:
            self._running = True
            task = _Task(words, done, self.refused.emit, self._window)
            # Queued, so that the task's result is dealt with before the next one starts.
            task.ended.connect(self._go_on, Qt.ConnectionType.QueuedConnection)
            task.worker.start(job)

        self.when_idle(start)

    def when_idle(self, action: Callable[[], object]) -> None:
        if self._running:
            self._waiting.append(action)
        else:
            action()

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def _go_on(self) -> None:
        self._running = False
        while self._waiting and not self._running:
            self._waiting.pop(0)()
