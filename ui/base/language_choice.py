"""Choosing the window's language, which includes Qt's own dialogs and needs a font that can show it."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, QTranslator

from playground.messages import Refusal

from . import fonts
from .language import CHINESE, ENGLISH, LANGUAGES, preferred, speak


def usual_language(settings: QSettings) -> str:
    chosen = settings.value("language")
    return str(chosen) if chosen in LANGUAGES else preferred(QLocale.system().uiLanguages())


@cache
def _qt_words() -> QTranslator:
    return QTranslator()


def choose_language(language: str) -> None:
    if language == CHINESE and fonts.chinese_family() is None:
        speak(ENGLISH)  # Otherwise the message below could not be read either.
        raise Refusal(
            "No font on this computer has Chinese characters. Install Noto Sans CJK SC "
            "(on Debian or Ubuntu: sudo apt install fonts-noto-cjk), then start the app again."
        )
    speak(language)
    QCoreApplication.removeTranslator(_qt_words())
    if _qt_words().load(f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        QCoreApplication.installTranslator(_qt_words())
