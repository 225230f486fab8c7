"""The export dialog's settings and movies, through real events."""

import re
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from file_dialogs import naming
from PIL import Image
from PySide6.QtWidgets import QApplication, QLineEdit

from playground.experiment import Experiment
from playground.project import Project
from playground.ui.shell.export import filming, storyboard
from playground.ui.shell.export.sheet import Sheet

TRAINED = Project.start(Experiment()).train(6)


def texts_in(path):
    return ["".join(each.itertext()).strip() for each in ElementTree.parse(path).findall(".//{*}text")]


def field_names(app):
    return [each.accessibleName() for each in app.dialog.form.findChildren(QLineEdit)]


def save(app, path):
    with naming(app, path):
        app.press("Ctrl+S")
    assert (app.dialog, app.notice) == (None, f"Saved {path.name}.")
    return path


@pytest.mark.slow
def test_words_ranges_and_proportions_reach_the_file_and_the_look_is_remembered(open_app, tmp_path):
    app = open_app(TRAINED, size=(1280, 720), log_error=True)
    app.figure("Error").choose_ranges((1.0, 5.0), (-1.0, 0.0))
    app.click(app.card("Error").export_button)
    dialog = app.dialog
    assert dialog.size().boundedTo(app.window.size()) == dialog.size()
    ends = [app.control(f"{end} end").text() for end in ("Left", "Right", "Lower", "Upper")]
    assert ends == ["1", "5", "0.1", "1"]
    for typed, cause in (("0", "only numbers above 0"), ("2", "not from 2 to 1"), ("?", "not a number")):
        app.enter("Lower end", typed)
        assert cause in dialog.problem.text()
        assert not dialog.save.isEnabled()
    app.enter("Lower end", "0.01")
    assert dialog.sheet.figure.shown_ranges == ((1, 5), (-2, 0))

    before = dialog.preview.pixmap().toImage()
    app.enter("Title", "<b>a & b", "End")
    app.wait(lambda: dialog.preview.pixmap().toImage() != before)
    app.press("Tab", "Delete")
    app.enter("Vertical axis", "<i>E")
    app.choose("Format", "SVG drawing")
    app.choose("Proportions", "One column, 85 mm")
    app.choose("Text size", "85 %")
    texts = texts_in(path := save(app, tmp_path / "e.svg"))
    assert {"<b>a & b", "<i>E", "0.01", "epoch"} <= set(texts)
    assert not [text for text in texts if "per example" in text]
    assert float(re.match(r"[\d.]+", ElementTree.parse(path).getroot().get("width"))[0]) == pytest.approx(
        85, 0.01
    )

    app.click(app.card("Network").export_button)
    shown = [app.control(name).currentText() for name in ("Format", "Proportions", "Text size")]
    assert shown == ["SVG drawing", "One column, 85 mm", "85 %"]
    assert field_names(app) == ["Title", "Subtitle", "Caption"]
    app.enter(app.dialog.sides[0], "777", "Tab")
    assert app.control("Proportions").currentText() == "Free size"
    reached = []
    for _ in range(10):
        app.press("Tab")
        reached.append(QApplication.focusWidget())
    assert {app.dialog.save, app.dialog.format, *app.dialog.form.fields} <= set(reached)


@pytest.mark.slow
def test_an_untrained_network_is_filmed_and_only_painted_in_the_gui_thread(app, tmp_path, monkeypatch):
    threads = {}
    for owner, name in (
        (storyboard, "trained"),
        (storyboard, "compose"),
        (filming, "write_movie"),
        (Sheet, "image"),
    ):
        original = getattr(owner, name)

        def noted(*arguments, name=name, function=original):
            threads.setdefault(name, set()).add(threading.current_thread() is threading.main_thread())
            return function(*arguments)

        monkeypatch.setattr(owner, name, noted)
    app.export("Movie", "Prediction…")
    app.enter(app.dialog.epochs, "4", "Tab")
    app.enter(app.dialog.sides[0], "300", "Tab")
    with Image.open(save(app, tmp_path / "p.gif")) as gif:
        assert (gif.n_frames, gif.width) == (5, 300)
        first = np.array(gif.convert("RGB"))
        gif.seek(4)
        assert (first != np.array(gif.convert("RGB"))).any()
    assert app.project.epoch == 0
    assert threads == {"trained": {False}, "compose": {False}, "write_movie": {False}, "image": {True}}


@pytest.mark.slow
def test_cancelling_a_movie_keeps_the_settings_and_the_old_file(open_app, tmp_path, monkeypatch):
    (folder := tmp_path / "out").mkdir()
    (path := folder / "e.gif").write_bytes(b"old")
    app = open_app(TRAINED)
    monkeypatch.setattr(app.window.places, "ask_where", lambda *_: path)
    monkeypatch.setenv("PATH", str(folder))
    app.export("Movie", "Error…")
    dialog = app.dialog
    assert not dialog.epochs.isVisible()
    app.choose("Format", "MP4 movie")
    assert "needs the program ffmpeg" in dialog.problem.text()
    assert not dialog.save.isEnabled()
    app.choose("Format", "GIF movie")
    app.click("Save…", settle=False)
    seen = []
    dialog._camera.painted.connect(lambda: (seen.append(len(list(folder.iterdir()))), dialog.cancel.click()))
    app.wait(lambda: seen and len(list(folder.iterdir())) == 1)
    assert (seen, path.read_bytes()) == ([2], b"old")
    assert app.dialog is dialog
    assert dialog.save.isEnabled()
    app.press("Escape")
    assert app.dialog is None


@pytest.mark.slow
def test_escape_closes_the_dialog_with_a_width_half_typed(open_app):
    app = open_app(TRAINED)
    app.click(app.card("Error").export_button)
    app.enter(app.dialog.sides[0], "777", "Escape")
    assert app.dialog is None
    app.click(app.card("Error").export_button)
    assert app.dialog.sides[0].value() != 777


@pytest.mark.slow
def test_no_figure_outlives_a_window_that_quits_under_the_dialog(open_app):
    app = open_app(TRAINED)
    app.click(app.card("Error").export_button)
    app.window.close_without_asking()
    assert not [each for each in QApplication.topLevelWidgets() if each.isVisible()]
