"""Starting as a desktop does: from a shortcut without a console, or by a double click on a file."""

import sys
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import qtawesome
from driver import Driver
from PySide6.QtCore import QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QImage
from PySide6.QtWidgets import QApplication

from playground.experiment import Experiment
from playground.files.project_file import save_project
from playground.project import Project
from playground.ui.base import icons
from playground.ui.base.theme import Theme
from playground.ui.commands.main import main
from playground.ui.shell import app as starting
from playground.ui.shell import failure_box
from playground.ui.shell.window import MainWindow


@pytest.fixture
def settings(tmp_path, monkeypatch):
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    for module in (starting, failure_box):
        monkeypatch.setattr(module, "QSettings", lambda: settings)
    return settings


def without_console(monkeypatch, *arguments):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))["project"]
    start = EntryPoint("", project["gui-scripts"]["playground-window"], "").load()
    with monkeypatch.context() as patch:
        for name in ("stdin", "stdout", "stderr"):
            patch.setattr(sys, name, None)
        patch.setattr(sys, "argv", ["playground-window", *map(str, arguments)])
        return start()


def test_an_icon_is_drawn_without_installing_any_font(qapp, monkeypatch):
    def install(*_):
        raise AssertionError("On Windows, this copies fonts into the user's profile.")

    monkeypatch.setattr(qtawesome.IconicFont, "_install_fonts", install)
    icons._font.cache_clear()
    theme = Theme()
    picture = theme.icon("play", "forward").pixmap(32).toImage()
    assert picture.pixelColor(14, 16) == theme.color("forward")
    assert picture.pixelColor(1, 1).alpha() == 0


def test_a_command_that_prints_works_without_a_console(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("x,t\n" + "".join(f"{x / 7},{x * x / 9}\n" for x in range(30)))
    out = tmp_path / "t.nnp"
    training = ("train", tmp_path / "t.csv", "--epochs", 2, "--out", out)
    assert without_console(monkeypatch, *training, "--target", "absent") == 1
    assert without_console(monkeypatch, *training, "--target", "t") == 0
    assert without_console(monkeypatch, "predict", out, tmp_path / "t.csv") == 0


@pytest.mark.slow
def test_the_window_opens_without_a_console(open_app, tmp_path, monkeypatch):
    assert without_console(monkeypatch, "--screenshot", tmp_path / "window.png") == 0
    assert QImage(str(tmp_path / "window.png")).width() == 1440


@pytest.mark.parametrize(("language", "words"), [("en", "no lesson “<b>”"), ("zh_CN", "课")])
def test_without_a_console_a_failure_is_shown_in_the_user_s_language(
    chinese_font, settings, monkeypatch, language, words
):
    settings.setValue("language", language)
    seen = []

    def read_and_close():
        box = QApplication.activeModalWidget()
        seen.append((box.text(), box.textFormat()))
        box.accept()

    QTimer.singleShot(0, read_and_close)
    assert without_console(monkeypatch, "--lesson", "<b>") == 1
    ((text, kind),) = seen
    assert words in text
    assert kind == Qt.TextFormat.PlainText


@pytest.mark.slow
def test_a_file_that_macos_announces_is_opened(open_app, qtbot, settings, tmp_path, monkeypatch):
    path, seen = tmp_path / "我的 work.nnp", []
    save_project(Project.start(Experiment()).train(3), path)

    def use_the_app():
        (window,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()]
        try:
            app = Driver(qtbot, window)
            QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(path)))
            seen.append((app.settle().project.epoch, window.files.path))
        finally:
            window.close_without_asking()
            window.deleteLater()

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(starting.signal, "signal", lambda *_: None)
    monkeypatch.setattr(starting, "abandoned_jobs", set)
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))
    monkeypatch.setattr(QApplication, "exec", staticmethod(use_the_app))
    assert main(["--lang", "en"]) == 0
    assert seen == [(3, path)]
