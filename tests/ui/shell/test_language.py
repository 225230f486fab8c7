from xml.etree import ElementTree

import pytest
from driver import RIGHT
from PySide6.QtCore import QLocale, QSettings
from PySide6.QtWidgets import QDialogButtonBox
from shown_words import english_in_chinese, outside_brackets

from playground.course.lessons import lesson
from playground.network.links import Link
from playground.training.optimizers.table import PRECISIONS
from playground.ui.base.language import spoken
from playground.ui.base.language_choice import usual_language
from playground.ui.commands.main import main
from playground.ui.shell.tables.bars import ENCODINGS


def choose(app, menu, name):
    bar = app.window.menuBar()
    app.click(bar, bar.actionGeometry(bar.actions()[4]).center(), settle=False)
    app.pick(menu, name)
    app.settle()


def qt_s_word_for_cancel():
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    return box.buttons()[0].text()


@pytest.mark.slow
def test_all_text_goes_through_translation(open_app, tmp_path, monkeypatch):
    monkeypatch.setattr("playground.ui.base.text.translated", "⟦{}⟧".format)
    app = open_app()
    assert app.control("⟦Lessons⟧").text() == "⟦Lessons⟧"
    app.enter("⟦Learning rate⟧", "-1")
    assert app.notice.startswith("⟦")
    found = outside_brackets(app.window)
    for thing in ((1, 0), Link(1, 0, 0, 0)):
        app.click(app.figure("⟦Network⟧"), app.place_of(thing), RIGHT)
        found |= outside_brackets(app.window)
        app.press("Esc")
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,NA\n4,5\n6,8\n")
    for open_dialog in (
        lambda: app.press("Ctrl+L"),
        lambda: app.press("Ctrl+Shift+W"),
        lambda: app.window.files.open(tmp_path / "t.csv"),
    ):
        open_dialog()
        assert app.settle().dialog is not None
        found |= outside_brackets(app.window)
        app.press("Esc")
    app.open_lesson(lesson("early-stopping"))
    for key in ("Ctrl+.", "Ctrl+2", "Right", "End"):
        app.press(key)
        found |= outside_brackets(app.window)
    found = {text for text in found if not text.startswith("PRML 5.")}  # A citation has only numbers left.
    assert found <= {"t.csv", "a", "b", "English", "PRML", "NNDL", *ENCODINGS.values(), *PRECISIONS}


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.slow
def test_the_menu_changes_the_language_keeps_the_work_and_is_remembered(app):
    app.step_epochs(3)
    choose(app, "Lan&guage (语言)", "简体中文")
    assert (app.bar.lessons.text(), app.bar.epoch.text()) == ("课程", "3")
    assert english_in_chinese(app.window, app.project.dataset) == set()
    assert qt_s_word_for_cancel().startswith("取消")
    app.enter(app.bar.settings.rate, "x")
    assert "不是" in app.notice
    assert usual_language(app.window.settings) == "zh_CN"
    choose(app, app.workspace.commands.language_menu.title(), "English")
    assert app.control("Lessons").text() == "Lessons"
    assert qt_s_word_for_cancel() == "Cancel"


@pytest.mark.slow
def test_without_a_chinese_font_the_app_says_what_to_install(app, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("playground.ui.base.fonts.chinese_family", lambda: None)
    choose(app, "Lan&guage (语言)", "简体中文")
    assert "fonts-noto-cjk" in app.notice
    assert (spoken(), app.workspace.commands.languages["en"].isChecked()) == ("en", True)
    assert main(["plot", "backprop-mazur", "error", str(tmp_path / "a.png"), "--lang", "zh_CN"]) == 1
    assert "Install Noto Sans CJK SC" in capsys.readouterr().err


def test_the_system_s_language_counts_until_one_is_chosen(tmp_path, monkeypatch):
    settings = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
    monkeypatch.setattr(QLocale, "system", lambda: QLocale("zh_CN"))
    assert usual_language(settings) == "zh_CN"
    settings.setValue("language", "en")
    assert usual_language(settings) == "en"


@pytest.mark.usefixtures("chinese_font")
def test_the_flag_translates_plots_lessons_and_failures(qapp, tmp_path, capsys):
    assert main(["plot", "backprop-mazur", "error", str(tmp_path / "a.svg"), "--lang", "zh_CN"]) == 0
    picture = ElementTree.parse(tmp_path / "a.svg")
    (title,) = [text for text in picture.iterfind(".//{*}text") if text.text == "误差"]
    assert "'Microsoft YaHei', 'PingFang SC'" in title.get("font-family")
    assert main(["lessons", "--lang", "zh_CN"]) == 0
    assert "梯度消失" in capsys.readouterr().out
    assert main(["--lesson", "none", "--lang", "zh_CN"]) == 1
    assert "课程" in capsys.readouterr().err
    assert main(["--lesson", "none"]) == 1
    assert "There is no lesson" in capsys.readouterr().err
