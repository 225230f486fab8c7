"""Every lesson is opened once, on a small projector: its analyses are too slow to wait for twice."""

from dataclasses import replace

import pytest
from driver import lay_out
from PySide6.QtCore import QSize
from shown_words import english_in_chinese

from playground.course.lessons import lessons
from playground.topics.hessian import methods
from playground.ui.base.language import CHINESE

PROJECTOR = (1280, 720)
# So that the test workers can share the lessons out.
PARTS = 8


@pytest.fixture(autouse=True)
def _time_only_small_gradients(monkeypatch):
    """Every lesson on the Hessian's methods would time gradients for three seconds, once for each variant."""
    monkeypatch.setattr(methods, "_COSTS_SECONDS", 0.02)


def assert_opens_with_its_variants(app, lesson):
    banner = app.workspace.lesson
    app.open_lesson(lesson)
    assert app.dialog is None
    assert app.view(lesson.view).isVisible()
    assert app.state.options.speed == lesson.speed
    speed = f"{lesson.speed} / s" if lesson.speed else "flat out"
    assert app.control("Speed").currentText() == ("steady" if app.workspace.playback.is_for_walk else speed)
    texts = {lesson.title, lesson.section}
    assert texts <= {*app.labels()}
    assert app.project.experiment.data == lesson.opening.data
    assert [chip.text() for chip in banner.variants] == [variant.label for variant in lesson.variants]
    assert_fits(app, lesson)
    opened = app.state.frame
    for chip, variant in zip(banner.variants, lesson.variants, strict=True):
        app.click(chip)
        assert [other for other in banner.variants if other.isChecked()] == [chip]
        shown, wanted = app.project.experiment, variant.experiment
        assert (shown.data, shown.head, shown.training) == (wanted.data, wanted.head, wanted.training)
        assert shown.architecture.hidden == wanted.architecture.hidden
    before = app.project.epoch
    assert before <= lesson.epochs
    if not app.state.options.page.is_of_network:  # Nothing on screen would show the epoch.
        assert not app.bar.one_epoch.isEnabled()
        return opened
    app.step_epochs(1)
    if lesson.epochs and app.project.run.stopped == "converged":  # It opened at its minimum.
        assert app.notice.startswith(f"Training has converged at epoch {app.project.epoch}:"), lesson.id
    else:
        assert (app.bar.epoch.text(), app.notice) == (f"{before + 1:,}", ""), lesson.id
    return opened


def assert_fits(app, lesson):
    least, name = app.window.minimumSizeHint(), lesson and lesson.id
    assert least.width() <= PROJECTOR[0], name
    assert least.height() <= PROJECTOR[1], name
    assert app.window.size() == QSize(*PROJECTOR), name


def assert_fits_with_the_widest_bar(app, document):
    app.state.command(lambda _: document)
    app.state.look(view="train")
    app.control("Optimizer").chosen.emit("momentum")
    assert app.settle().bar.settings.momentum.isVisible()
    assert_fits(app, document.lesson)
    app.press("Ctrl+2")
    assert_fits(app, document.lesson)


def assert_is_chinese(app, frame):
    lesson = frame.document.lesson
    app.workspace.present(frame)
    lay_out()
    assert lesson.title.translations["zh"] in app.labels()
    assert english_in_chinese(app.window, frame.project.dataset) == set(), lesson.id
    assert_fits(app, lesson)


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.slow
def test_every_lesson_opens_with_its_variants_and_fits_a_small_projector_in_both_languages(open_app, part):
    app = open_app(size=PROJECTOR)
    app.press("Ctrl+3", "Ctrl+7", "Ctrl+8")  # Once built, a view has a say in the window's least size.
    assert_fits_with_the_widest_bar(app, app.state.frame.document)
    opened = []
    for lesson in lessons()[part::PARTS]:
        opened.append(assert_opens_with_its_variants(app, lesson))
        assert_fits_with_the_widest_bar(app, opened[-1].document)

    # The pages that these lessons have built must leave room for the other parts' banners too.
    frame = app.state.frame
    for lesson in lessons():
        app.workspace.lesson.present(replace(frame, document=replace(frame.document, lesson=lesson)))
        lay_out()
        assert_fits(app, lesson)

    app.window.set_language(CHINESE)
    app.settle()
    for frame in opened:
        assert_is_chinese(app, frame)
