"""The real window at 1440 × 900, which says when it has been painted."""

import gc
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QSettings, Qt, QTimer, Signal
from PySide6.QtTest import QTest

from playground.ui.base.display import require_display
from playground.ui.pages import VIEWS
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.runtime.state import State
from playground.ui.shell.app import application
from playground.ui.shell.window import MainWindow

SIZE = (1440, 900)
FRAMES_A_SECOND = 30

gc.freeze()  # As the app does once its modules are loaded.


class WatchedWindow(MainWindow):
    # Every widget that had changed has been drawn, and the picture handed to the display.
    painted = Signal()

    def event(self, event):
        is_paint = event.type() == QEvent.Type.UpdateRequest
        is_handled = super().event(event)
        if is_paint:
            self.painted.emit()
        return is_handled


def wait(seconds):
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(1000 * seconds))
    loop.exec()


def wait_until(condition, patience=120):
    deadline = time.perf_counter() + patience
    while not condition():
        assert time.perf_counter() < deadline, "the window hangs"
        wait(0.01)


def pages():
    """Each view, with each of its pages, or with None if it has no pages."""
    for view in VIEWS.values():
        yield from ((view.name, page.name if view.load else None) for page in view.pages)


def show(window, view, page=None):
    window.state.look(view=view)
    if page:
        window.state.look_within(view, page=page)
    wait_until(lambda: window.state.is_current)


@contextmanager
def opened(project):
    """Set to train flat out. Garbage is collected as in the app."""
    require_display()
    application()
    collector = GarbageCollector(interval=1.0)
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat)
        window = WatchedWindow(State(Document(project), Options(speed=0)), settings, Path(folder))
        # Otherwise the Autodiff view shows a typed expression, which training does not change.
        window.state.look_within("autodiff", network=True)
        window.show()
        assert QTest.qWaitForWindowExposed(window)
        assert window.size().toTuple() == SIZE
        assert window.screen().geometry().contains(window.geometry()), "the screen is too small"
        try:
            yield window
        finally:
            window.close_without_asking()
            window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            collector.timer.stop()
            settings.sync()
