"""Starting the window."""

import gc
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import (
    QBuffer,
    QEvent,
    QEventLoop,
    QSettings,
    QStandardPaths,
    Qt,
    QTimer,
    Signal,
    qInstallMessageHandler,
)
from PySide6.QtGui import QFileOpenEvent, QImage, QImageWriter
from PySide6.QtWidgets import QApplication, QWidget

from playground.files.atomic import write_atomically
from playground.files.project_file import is_project
from playground.messages import Refusal

from ..base.book_choice import usual_letters
from ..base.fonts import font_of, fonts_to_lend, lend_fonts, main_family
from ..base.heap import use_one_heap
from ..base.language import spoken
from ..base.language_choice import choose_language, usual_language
from ..base.text import explain, tr
from ..base.worker import abandoned_jobs
from ..runtime.document import Document
from ..runtime.options import Options
from ..runtime.state import State
from .faults import Faults, guard_overrides
from .files.kept_lessons import LESSONS_FOLDER, read_kept
from .files.recovery import offer_recovery
from .window import MainWindow

NAME = "nn-playground"
# A change of size climbs the nested layouts one round of events at a time.
_LAYOUT_ROUNDS = 8
_WATCH_MILLISECONDS = 100


class Application(QApplication):
    # macOS does not put a double-clicked file on the command line. It tells the running app.
    file_asked = Signal(Path)

    def __init__(self, arguments: Sequence[str]) -> None:
        folder = fonts_to_lend()
        if folder:
            os.environ.setdefault("QT_QPA_FONTDIR", str(folder))
        super().__init__(list(arguments))
        if folder:
            lend_fonts(folder)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_asked.emit(Path(event.file()))
            return True
        return super().event(event)


def application() -> Application:
    # Qt would share out each stroke among threads, which makes drawing the links two to three times slower.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    use_one_heap()
    guard_overrides()
    app = QApplication.instance()
    if not isinstance(app, Application):
        # The offscreen platform remarks on every window that it "does not support" size hints.
        qInstallMessageHandler(
            lambda _, __, text: None if "propagateSizeHints" in text else print(text, file=sys.stderr)
        )
        # macOS also announces the command line's words as files, and Qt drops those that it was given.
        app = Application([NAME, *(word for word in sys.orig_argv[1:] if not word.startswith("-"))])
        app.setApplicationName(NAME)
        app.setOrganizationName(NAME)
    font = app.font()
    font.setFamilies(font_of(main_family()).families())
    app.setFont(font)
    app.setStyle("Fusion")
    return app


def _data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def _users_window(
    document: Document, options: Options, language: str | None, view: str | None = None
) -> MainWindow:
    """The window with the user's settings. It is not shown yet."""
    settings, complaint = QSettings(), ""
    try:
        choose_language(language or usual_language(settings))
    except Refusal as refusal:
        complaint = str(refusal)
    if document.is_lesson and document.lesson:
        if isinstance(kept := read_kept(document.lesson, _data_folder() / LESSONS_FOLDER), Refusal):
            complaint = explain(kept)
        elif kept:
            document = kept[0]
            options = structs.replace(kept[1], view=view, guided=False) if view else kept[1]
    options = options.changed(letters=usual_letters(settings))
    gc.freeze()  # The imported modules never become garbage, and scanning them would delay frames.
    window = MainWindow(State(document, options), settings, _data_folder())
    window.state.noticed.emit(complaint)
    sys.excepthook = Faults(window).report
    signal.signal(signal.SIGINT, lambda *_: window.close_without_asking(keep_recovery_copy=True))
    return window


def _tell(window: MainWindow, notes: Sequence[str]) -> None:
    if notes:
        window.state.noticed.emit(" ".join(map(tr, notes)))


def run(
    document: Document,
    options: Options,
    file: Path | None,
    language: str | None,
    view: str | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Open the window until the user quits. `view` overrides the view that a kept lesson was left in.

    `notes` are those of an imported model.
    """
    app = application()
    # Collecting garbage in a worker thread would destroy Qt objects there, and crash.
    collector = GarbageCollector(interval=1.0)
    project_file = file if file is not None and is_project(file) else None
    window = _users_window(document, options, language, view)
    _tell(window, notes)
    if file is None and document.lesson is None and document.project.dataset.has_examples:
        window.student.offer_welcome()
    app.file_asked.connect(window.open_double_clicked)
    window.show_on_screen()
    if project_file is not None:
        window.places.remember(project_file)

    def open_other_file() -> None:
        if file is not None and project_file is None:
            window.files.open(file)

    # Wait until the window manager has placed the window, so that a dialog is centered on it.
    QTimer.singleShot(200, window, lambda: offer_recovery(window, open_other_file))
    app.exec()
    collector.timer.stop()
    if abandoned_jobs():  # Nobody wants their results, but Python would wait for them before it exits.
        window.settings.sync()
        os._exit(0)


def run_for_script(
    document: Document, options: Options, language: str | None, is_abandoned: Callable[[], bool]
) -> tuple[Document, Options]:
    """Open the window until it is closed, and give the user's project as it is then.

    If the script stops waiting, the window closes and keeps a recovery copy of any changes.
    """
    app = application()
    collector = GarbageCollector(interval=1.0)
    window = _users_window(document, options, language)
    window.hands_project_back = True

    def close_if_abandoned() -> None:
        if is_abandoned():
            watch.stop()
            window.close_without_asking(keep_recovery_copy=True)
            app.exit()

    watch = QTimer(window, interval=_WATCH_MILLISECONDS)
    watch.timeout.connect(close_if_abandoned)
    watch.start()
    window.show_on_screen()
    window.state.informed.emit(tr("Close the window to hand the project back to Python."))
    app.exec()
    collector.timer.stop()
    window.settings.sync()
    return window.state.desk.own, window.state.lessons.options_of(None) or options


def settle(window: MainWindow) -> None:
    QApplication.processEvents()
    while not window.is_settled:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    lay_out()


def lay_out() -> None:
    for _ in range(_LAYOUT_ROUNDS):
        QApplication.processEvents()


def save_screenshot(document: Document, options: Options, path: Path, notes: Sequence[str] = ()) -> None:
    """The user's settings are ignored, so that the same command always gives the same picture."""
    application()
    choose_language(spoken())
    collector = GarbageCollector(interval=1.0)
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(State(document, options), settings, Path(folder))
        _tell(window, notes)
        window.setFixedSize(window.size())  # A small screen would shrink it.
        window.show()
        settle(window)
        image = picture_of(window)
        window.close_without_asking()
        settings.sync()
    collector.timer.stop()
    save_picture(image, path)


def picture_of(window: QWidget) -> QImage:
    """It has the window's size, however much the screen is scaled."""
    ways = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
    return window.grab().toImage().scaled(window.size(), *ways)


def save_picture(image: QImage, path: Path) -> None:
    picture = QBuffer()
    if not QImageWriter(picture, path.suffix[1:].encode()).write(image):
        raise Refusal("The picture could not be written to {path}. Give a .png.", path=path)
    write_atomically(path, bytes(picture.data().data()))
