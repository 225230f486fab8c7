import gc
import threading
from concurrent.futures import wait

import pytest
from driver import Driver
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from playground.experiment import Experiment
from playground.project import Project
from playground.ui.base import fonts
from playground.ui.base.language import ENGLISH
from playground.ui.base.language_choice import choose_language
from playground.ui.base.worker import abandoned_jobs
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.runtime.state import State
from playground.ui.shell.app import application
from playground.ui.shell.window import MainWindow


@pytest.fixture
def open_app(qtbot, tmp_path):
    """Opens real windows. As in the app, garbage is collected on the GUI thread only."""
    application()
    gc.disable()
    windows = []

    def open_window(project=None, size=(1440, 900), parts=(), **options):
        settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        state = State(Document(project or Project.start(Experiment())), Options(**options).with_parts(*parts))
        window = MainWindow(state, settings, tmp_path)
        windows.append(window)
        window.resize(*size)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return Driver(qtbot, window).settle()

    yield open_window
    for window in windows:
        window.close_without_asking()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    wait(abandoned_jobs(), timeout=30)  # A closed window does not wait for a call that is under way.
    for thread in threading.enumerate():
        if thread.name.startswith("playground"):
            thread.join(1)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("playground")]


@pytest.fixture
def chinese_font(qapp, monkeypatch):
    """The words can be tested on a machine that could only show them as boxes."""
    if fonts.chinese_family() is None:
        monkeypatch.setattr(fonts, "chinese_family", fonts.main_family)
    yield
    choose_language(ENGLISH)


@pytest.fixture
def app(open_app):
    return open_app()
