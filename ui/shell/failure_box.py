"""Telling why the window could not open, when there is no console to say it in."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox

from playground.messages import Refusal

from ..base.language_choice import choose_language, usual_language
from ..base.text import tr
from ..base.theme import asset
from .app import application


def show_failure(words: Callable[[], str]) -> None:
    """The words are asked for once the user's language is known."""
    application()
    with suppress(Refusal):  # Without a Chinese font it stays in English.
        choose_language(usual_language(QSettings()))
    box = QMessageBox(textFormat=Qt.TextFormat.PlainText, icon=QMessageBox.Icon.Warning)
    box.setWindowTitle(tr("Neural Network Playground"))
    box.setWindowIcon(QIcon(str(asset("icon.svg"))))
    box.setText(words())
    box.exec()
