"""Setting, answering and marking homework in the window."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from file_dialogs import naming
from homework_student import hand_in, read_file
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QMessageBox

from playground.files.homework.folder import read_homework
from playground.progress import checkpoint
from playground.ui.base.book import followed
from playground.ui.base.language import spoken
from playground.ui.shell.homework import paper

SAVED = Path(__file__).parents[2] / "files" / "saved" / "answer-sheet-1.nnp"


def teach(app, entry):
    bar = app.window.menuBar()
    (menu,) = [action for action in bar.actions() if action.text() == "&Teach"]
    app.click(bar, bar.actionGeometry(menu).center(), settle=False)
    app.pick(entry)
    return app.settle().dialog


def drop_on_dialog(app, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(app.dialog.windowHandle(), kind(app.dialog.rect().center(), *how))
    app.settle()


def cells(table, row):
    return [table.item(row, column).text() for column in range(table.columnCount())]


@pytest.fixture
def blank(tmp_path):
    return hand_in(SAVED, tmp_path / "mine.nnp", answers={})


@pytest.mark.slow
def test_a_long_answer_is_shown_by_its_start_once_it_is_left(app, blank):
    app.drop(blank)
    for text in ("0.2-0.2*0.2921*1.5", "0.2-0.2*0.2921*7.25", "0.7-0.2*0.2921*1.5"):
        app.type(text)
    first, with_other_end, with_other_start = (box.grab().toImage() for box in app.dialog.boxes[:3])
    assert first == with_other_end != with_other_start


@pytest.mark.slow
def test_a_student_answers_by_keyboard_over_their_own_project(app, blank):
    own = app.project
    app.drop(blank)
    sheet = app.dialog
    buttons = [each.text() for each in sheet.findChildren(QAbstractButton) if each.isVisible()]
    assert buttons == ["Save as…", "Close"]
    assert [box.item.id for box in sheet.boxes if box.text()] == []
    assert str(blank) in sheet.handing_in.text()
    app.type("0.5")
    app.type("half", then="Down")
    assert (sheet.drawing.lit, sheet.problem.text()[:20]) == ([(1, 0)], "Not a number: net1.2")
    app.wait(lambda: read_file(blank)["answers"] == {"net1.1": "0.5", "net1.2": "half"})
    app.type("-1/4", then="Escape")
    assert (app.dialog, read_file(blank)["answers"]["act1.1"]) == (None, "-1/4")
    assert app.project is own
    app.drop(blank)
    app.type("3", then="Up")
    assert QApplication.focusWidget().text() == "-1/4"
    app.window.close_without_asking()
    assert read_file(blank)["answers"]["act1.2"] == "3"


def test_answers_to_a_read_only_file_are_saved_elsewhere(app, blank, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, *_: Path(path) != blank)  # It also holds for root.
    app.drop(blank)
    sheet = app.dialog
    assert "not being saved" in sheet.problem.text()
    app.type("0.5", then="Escape")
    (save,) = [each for each in sheet.findChild(QMessageBox).buttons() if each.text() == "Save as…"]
    with naming(app, copy := blank.with_name("copy.nnp")):
        app.click(save)
    assert (app.dialog, read_file(copy)["answers"], read_file(blank)["answers"]) == (
        None,
        {"net1.1": "0.5"},
        {},
    )


@pytest.mark.slow
def test_the_question_for_a_roster_belongs_to_the_dialog_that_asks(app, monkeypatch):
    """Otherwise it could outlive that dialog, and hand its answer to deleted widgets."""
    dialog, parents = teach(app, "&Set homework…"), []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda parent, *_: parents.append(parent) or ("", ""))
    app.click("Open a roster…")
    assert parents == [dialog]


@pytest.mark.slow
def test_a_lecturer_sets_homework_and_marks_it(app, tmp_path, chinese_font):
    (tmp_path / "class.csv").write_text("who;group\n<b>Ada;1\n<b>Ada;2\n")
    dialog = teach(app, "&Set homework…")
    assert dialog.focusWidget() is app.control("Open a roster…")
    app.click("Make the sheets")
    assert dialog.problem.text() == "Open a roster first."
    with naming(app, tmp_path / "class.csv"):
        app.click("Open a roster…")
    app.choose("Column of names", "who")
    assert dialog.names.item(1).text() == "<b>Ada (2)"
    app.choose("Questions", "As matrices")
    app.choose("Letters", "NNDL: Qiu, chapter 4")
    app.choose("Language of the PDFs", "简体中文")
    app.enter("Layer sizes", "2-7-1")
    assert "1 to 4 units" in dialog.problem.text()
    app.enter("Layer sizes", "1-1-1")
    folder = tmp_path / "homework-1"
    assert (app.dialog, str(folder) in app.notice, spoken(), followed()) == (None, True, "en", "prml")
    plan, (first, _) = read_homework(folder).plan, sorted((folder / "students").glob("*.nnp"))
    assert (plan.sizes, plan.form, plan.letters) == ((1, 1, 1), "matrices", "nndl")
    assert "反向传播".encode("utf-16-be") in first.with_suffix(".pdf").read_bytes()

    dialog = teach(app, "&Mark homework…")
    drop_on_dialog(app, hand_in(first, tmp_path / "back.nnp", {"net1.1": "bias"}))
    assert cells(dialog.students, 0) == ["<b>Ada (1)", "15 / 16", "missing bias (net1.1)"]
    assert cells(dialog.questions, 1)[-1] == "✓ right given an earlier slip"
    assert cells(dialog.slips, 0) == ["missing bias", "1", "1"]
    assert dialog.report.toPlainText() == "Missing: there are no answers from “<b>Ada (2)”."
    with naming(app, tmp_path / "marks.csv"):
        app.click("Save the marks…")
    assert "<b>Ada (1),15,16," in (tmp_path / "marks.csv").read_text("utf-8-sig")
    shutil.copy(first, tmp_path / "back.nnp")
    app.click("Mark again")
    assert cells(dialog.students, 0)[1] == "–"  # A sheet that is untouched counts as missing.
    app.click("Clear")
    assert (dialog.students.rowCount(), app.control("Save the marks…").isEnabled()) == (0, False)
    for words, path in (
        ("Add files…", tmp_path / "back.nnp"),
        ("Add a folder…", folder / "students"),
        ("Choose its folder…", tmp_path),
    ):
        with naming(app, path):
            app.click(words)
        assert dialog.students.rowCount() == (0 if path == tmp_path else 2)
    assert "has no homework.json" in dialog.problem.text()


@pytest.mark.slow
def test_cancel_leaves_no_folder(app, tmp_path, monkeypatch):
    is_printing = threading.Event()

    def print_for_ever(*_):
        is_printing.set()
        while not threading.Event().wait(0.01):
            checkpoint()

    monkeypatch.setattr(paper, "_printed", print_for_ever)
    (tmp_path / "class.csv").write_text("student\nAda\n")
    dialog = teach(app, "&Set homework…")
    drop_on_dialog(app, tmp_path / "class.csv")
    (tmp_path / "mine").mkdir()
    with naming(app, tmp_path / "mine"):
        app.click("Choose…")
    assert dialog.folder.text() == str(tmp_path / "mine")
    app.enter("Folder", "homework-1", then="Tab")
    app.click("Make the sheets", settle=False)
    app.wait(lambda: is_printing.is_set() and any(each.isVisible() for each in dialog.findChildren(QDialog)))
    (task,) = [each for each in dialog.findChildren(QDialog) if each.isVisible()]
    assert (tmp_path / "homework-1").exists()
    app.click(task.findChild(QAbstractButton))
    app.wait(lambda: not (tmp_path / "homework-1").exists())
    assert app.dialog is dialog
