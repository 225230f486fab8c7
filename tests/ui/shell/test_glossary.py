"""The glossary in the window: on hover, and behind F1."""

import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QScrollBar,
    QTableView,
    QToolTip,
    QWidget,
)
from translatable import translatable

from playground.course.glossary import entries
from playground.course.lessons import lesson
from playground.ui.base.language import CHINESE, ENGLISH, speak
from playground.ui.base.language_choice import choose_language
from playground.ui.pages import VIEWS
from playground.ui.shell.glossary.explaining import explain_widget
from playground.ui.shell.glossary.lookup import controls_of, entry_named, search, shown_name, text_of

CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)


def shown_tip():
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def tip_of(widget, at=None):
    """Send the event that Qt sends once the pointer has rested, without the wait."""
    top = widget.window()
    inside = widget.mapTo(top, at or widget.rect().center())
    for point in (inside + QPoint(1, 0), inside):  # The driver's hover does not reach a disabled control.
        QTest.mouseMove(top.windowHandle(), point)
    under, place = top.childAt(inside), top.mapToGlobal(inside)
    QToolTip.showText(place, "no tooltip")
    QApplication.sendEvent(under, QHelpEvent(QEvent.Type.ToolTip, under.mapFromGlobal(place), place))
    return shown_tip()


def label_with(app, text):
    return next(each for each in app.window.findChildren(QLabel) if each.isVisible() and each.text() == text)


def says(name):
    return text_of(entries()[name])


@pytest.mark.slow
def test_controls_labels_and_lists_explain_themselves_on_hover(app):
    app.hover("Learning rate")
    app.wait(lambda: says("learning-rate") in shown_tip())
    assert says("epoch") in tip_of(label_with(app, "Epoch"))
    assert says("error") in tip_of(label_with(app, "Error"))
    assert says("feature") in tip_of(app.control("x₁²"))
    assert says("activation-view") in tip_of(app.control("Activation"))
    assert says("activation") in tip_of(app.control("Activation of layer 2"))
    assert says("tanh") in shown_tip()
    assert "no tooltip" in tip_of(label_with(app, "Data"))
    app.click(app.bar.settings.optimizer, settle=False)
    items = app.bar.settings.optimizer.view()
    app.wait(items.isVisible)
    adam = items.visualRect(items.model().index(app.bar.settings.optimizer.findText("Adam"), 0))
    assert says("adam") in tip_of(items.viewport(), adam.center())
    app.bar.settings.optimizer.hidePopup()


def test_a_disabled_control_keeps_its_reason_first(app):
    app.choose("Optimizer", "BFGS")
    assert not app.bar.settings.batch.isEnabled()
    tip = tip_of(app.bar.settings.batch)
    assert tip.index(app.bar.settings.batch.toolTip()) < tip.index(says("batch"))


@pytest.mark.slow
def test_f1_opens_the_term_under_the_pointer_or_focus_and_leads_to_its_lesson(app):
    app.hover("Batch")
    app.press("F1")
    assert app.dialog.term.text() == "Batch"
    app.press("Escape")
    app.wait(lambda: app.dialog is None)
    app.press("Escape")
    app.hover("Batch")
    app.bar.settings.rate.setFocus(Qt.FocusReason.TabFocusReason)
    app.press("F1")
    assert app.dialog.term.text() == "Learning rate"
    app.click("Gradient")
    assert app.dialog.text.text() == says("gradient")
    app.type("zzz")
    assert not app.dialog.lesson_button.isVisible()
    app.press("Ctrl+A")
    app.type("saturat", then="Down")
    assert app.dialog.entry is search("saturat")[1]
    app.press("Up")
    app.click("Open the lesson")
    assert app.dialog is None
    assert app.workspace.guide.stage.step is lesson("sigmoid-saturation").steps[0]


@pytest.mark.parametrize("language", [ENGLISH, CHINESE])
def test_either_language_finds_a_term(language):
    speak(language)
    wanted = {"神经元": "unit", "ＣＨＡＩＮ rule": "chain-rule", "条件数": "condition", "loss": "error"}
    assert {query: search(query)[0].id for query in wanted} == wanted
    assert len(search(" ")) == len(entries())


@pytest.mark.slow
def test_the_glossary_names_only_controls_that_exist():
    names = [name for entry in entries().values() for _, name in controls_of(entry)]
    assert [name for name in names if name not in translatable()] == []


@pytest.mark.slow
def test_no_translation_gives_a_control_the_entry_of_another():
    speak(CHINESE)
    names = [(*control, entry) for entry in entries().values() for control in controls_of(entry)]
    found = [(name, entry.id, entry_named(shown_name(name), [place]).id) for place, name, entry in names]
    assert [each for each in found if each[1] != each[2]] == []


def unexplained(app):
    """The controls of the view, the top bar and the side bar, even those that are folded away."""
    for area in (app.workspace.view, app.bar, app.workspace.view_buttons["train"].parentWidget()):
        for widget in area.findChildren(QWidget):
            is_part = isinstance(widget.parentWidget(), (*CONTROLS, QTableView))
            if not isinstance(widget, CONTROLS) or isinstance(widget, QScrollBar) or is_part:
                continue
            name, own, found = explain_widget(widget, QPoint(), app.state.options)
            # A hidden control gets its name when it is first used.
            if name or widget.isVisible():
                more = re.sub(r"[(（].*?[)）]", "", own.replace(name, ""))
                if not found and len(more.strip()) < 6:
                    yield name or type(widget).__name__


@pytest.mark.slow
@pytest.mark.parametrize("language", [ENGLISH, CHINESE])
def test_every_control_of_every_page_says_more_than_its_name(open_app, chinese_font, language):
    choose_language(language)
    app, silent = open_app(), set()
    for view in VIEWS.values():
        for page in view.pages:
            app.state.options = app.state.options.showing(view.name, page.name)
            app.state.look()
            app.settle()
            silent |= {f"{view.name}: {name}" for name in unexplained(app)}
    assert sorted(silent) == []


@pytest.mark.slow
def test_a_table_and_a_dialog_explain_their_terms(app):
    app.go_to("Hessian", "Matrix and methods")
    table = next(each for each in app.workspace.view.findChildren(QTableView) if each.isVisible())
    header = table.horizontalHeader()
    titles = [table.model().headerData(place, Qt.Orientation.Horizontal) for place in range(header.count())]
    middle = QPoint(header.sectionViewportPosition(titles.index("Relative error")) + 8, header.height() // 2)
    assert says("relative-error") in tip_of(header.viewport(), middle)
    cells = (table.model().index(row, 0) for row in range(table.model().rowCount()))
    cell = next(each for each in cells if "Outer product" in each.data())
    assert tip_of(table.viewport(), table.visualRect(cell).center()) == cell.data(Qt.ItemDataRole.ToolTipRole)
    app.press("Ctrl+Shift+N")
    app.wait(lambda: QApplication.activeWindow() is app.dialog)
    assert says("learning-rate") in tip_of(app.control("Learning rate"))
    assert says("stop") not in tip_of(app.control("Cancel"))
