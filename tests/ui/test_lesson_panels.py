import numpy as np

from playground.lessons import lesson, lessons


def test_the_browser_describes_a_lesson_and_works_from_the_keyboard(app):
    before, second = app.project, lessons()[1]
    app.press("Ctrl+L", "Down")
    assert {second.title, second.section, second.notice, second.try_this} <= {*app.labels()}
    app.press("Esc")
    assert app.project is before
    app.press("Ctrl+L", "Down", "Return")
    assert app.workspace.lesson.title.text() == second.title
    app.press("Ctrl+L")
    listed = app.dialog.list
    assert listed.currentRow() == 1
    app.double_click(listed.viewport(), listed.visualItemRect(listed.item(2)).center())
    assert app.workspace.lesson.title.text() == lessons()[2].title


def test_a_lesson_stays_editable_and_undo_brings_back_the_work_before_it(app):
    app.step_epochs(2)
    own, banner = app.project, app.workspace.lesson
    app.open_lesson(lesson("xor-step-or-tanh"))
    app.click(app.train.graph.layer_controls[0].more)
    assert app.project.network.architecture.sizes == (2, 5, 1)
    assert banner.isVisible()
    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.project is own
    assert not banner.isVisible()
    app.press("Ctrl+Y")
    app.step_epochs(1)
    trained = app.project.weights
    app.click(banner.close_button)
    assert not banner.isVisible()
    np.testing.assert_array_equal(app.project.weights, trained)


def test_undo_leaves_closed_notes_closed(app):
    app.open_lesson(lesson("xor-step-or-tanh"))
    app.click(app.train.graph.layer_controls[0].more)
    app.click(app.workspace.lesson.close_button)
    app.press("Ctrl+Z")
    assert app.project.network.architecture.sizes == (2, 4, 1)
    assert not app.workspace.lesson.isVisible()
