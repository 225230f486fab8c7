"""An answer sheet as the app's only window, for `playground FILE`."""

import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from playground.files.homework.sheet_file import AnswerSheet
from playground.messages import Refusal

from ..base.language import spoken
from ..base.language_choice import choose_language, usual_language
from ..base.theme import Theme, asset
from .app import application, lay_out, picture_of, save_picture
from .files.places import Places
from .homework.answer_sheet import AnswerSheetWindow


def _window(theme: Theme, path: Path, sheet: AnswerSheet, settings: QSettings) -> AnswerSheetWindow:
    QApplication.setPalette(theme.palette())
    window = AnswerSheetWindow(theme, path, sheet, settings, None)
    window.setStyleSheet(theme.style_sheet())
    window.setWindowIcon(QIcon(str(asset("icon.svg"))))
    return window


def run(path: Path, sheet: AnswerSheet, language: str | None) -> None:
    app, settings = application(), QSettings()
    with suppress(Refusal):  # Without a Chinese font it stays in English.
        choose_language(language or usual_language(settings))
    # Collecting garbage in a worker thread would destroy Qt objects there, and crash.
    collector = GarbageCollector(interval=1.0)
    is_dark = settings.value("dark", QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark, bool)
    window = _window(Theme(bool(is_dark), float(str(settings.value("scale", 1.0)))), path, sheet, settings)
    window.resize(window.size().boundedTo(window.screen().availableSize()))
    Places(window, settings).remember(path)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(
            stop, lambda *_: QTimer.singleShot(0, window, window.accept)
        )  # It may come while painting.
    window.finished.connect(app.quit)
    window.show()
    app.exec()
    collector.timer.stop()


def save_screenshot(path: Path, sheet: AnswerSheet, picture: Path) -> None:
    application()
    choose_language(spoken())
    with tempfile.TemporaryDirectory() as folder:
        window = _window(
            Theme(), path, sheet, QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
        )
        window.show()
        lay_out()
        image = picture_of(window)
        window.accept()
        window.deleteLater()
    save_picture(image, picture)
