"""Starting the window."""

import os
import signal
import sys
import tempfile
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from playground.files.project_file import is_project
from playground.messages import Refusal

from .document import Document
from .fonts import font_of, main_family
from .frame import Options
from .language import spoken
from .language_choice import choose_language, usual_language
from .state import State
from .text import tr
from .window import MainWindow

NAME = "nn-playground"
# A change of size climbs the nested layouts one round of events at a time.
_LAYOUT_ROUNDS = 8


def application() -> QApplication:
    # Qt would share out each stroke among threads, which makes drawing the links two to three times slower.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        # The offscreen platform remarks on every window that it "does not support" size hints.
        qInstallMessageHandler(
            lambda _, __, text: None if "propagateSizeHints" in text else print(text, file=sys.stderr)
        )
        app = QApplication([NAME])
        app.setApplicationName(NAME)
        app.setOrganizationName(NAME)
    font = app.font()
    font.setFamilies(font_of(main_family()).families())
    app.setFont(font)
    app.setStyle("Fusion")
    return app


def run(document: Document, options: Options, file: Path | None, language: str | None) -> None:
    app, settings, complaint = application(), QSettings(), ""
    try:
        choose_language(language or usual_language(settings))
    except Refusal as refusal:
        complaint = str(refusal)
    # Collecting garbage in a worker thread would destroy Qt objects there, and crash.
    collector = GarbageCollector(interval=1.0)
    project_file = file if file is not None and is_project(file) else None
    recovery_folder = (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "recovery"
    )
    window = MainWindow(State(document, options), settings, recovery_folder, project_file)
    window.state.noticed.emit(complaint)
    sys.excepthook = lambda kind, error, trace: _report(window, error, trace)
    signal.signal(signal.SIGINT, lambda *_: window.close_without_asking(keep_recovery_copy=True))
    window.show_on_screen()
    if project_file is not None:
        window.places.remember(project_file)
    else:
        # Once the window manager has placed the window, so that a dialog is centered on it.
        QTimer.singleShot(
            200, window, partial(window.files.open, file) if file else window.files.offer_recovery
        )
    app.exec()
    collector.timer.stop()


def settle(window: MainWindow) -> None:
    QApplication.processEvents()
    while not window.is_settled:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    for _ in range(_LAYOUT_ROUNDS):
        QApplication.processEvents()


def save_screenshot(document: Document, options: Options, path: Path) -> None:
    """With the first-run look, whatever this user's settings are, so that a slide can be made again."""
    application()
    choose_language(spoken())
    collector = GarbageCollector(interval=1.0)
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(State(document, options), settings, Path(folder))
        window.show()
        settle(window)
        is_saved = window.grab().save(str(path))
        window.close_without_asking()
        settings.sync()
    collector.timer.stop()
    if not is_saved:
        raise Refusal(
            "The picture could not be written to {path}. Give a .png in a folder that exists.", path=path
        )


def _report(window: MainWindow, error: BaseException, trace: TracebackType | None) -> None:
    """A bug must neither pass in silence nor end a lecture."""
    details = "".join(traceback.format_exception(type(error), error, trace))
    print(details, file=sys.stderr)
    window.state.set_playing(False)
    if window.findChild(QMessageBox, "bug") is None:
        box = QMessageBox(window, detailedText=details, textFormat=Qt.TextFormat.PlainText)
        box.setObjectName("bug")
        box.setWindowTitle(tr("Something went wrong"))
        box.setText(
            tr("The app ran into a fault of its own. Your work is still open.\n\n{error}", error=error)
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
