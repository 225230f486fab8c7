import threading
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from playground.course.books import course, neighbor, place_of, whole_course
from playground.course.lessons import lesson, lessons
from playground.ui.base.language import CHINESE, speak
from playground.ui.base.theme import Theme
from playground.ui.shell.app import application
from playground.ui.shell.course import thumbnails
from playground.ui.shell.course.search import best_of, search
from playground.ui.shell.course.sketches import sketch


def found(query, book="PRML"):
    return [place.lesson.id for place in search(query, whole_course(book))]


@pytest.mark.slow
def test_the_browser_describes_a_lesson_and_works_from_the_keyboard(app, monkeypatch):
    threads = set()
    monkeypatch.setattr(thumbnails, "_SKETCHES", {})
    monkeypatch.setattr(
        thumbnails, "sketch", lambda each: threads.add(threading.current_thread()) or sketch(each)
    )
    before, (second, third) = app.project, (place.lesson for place in course("PRML")[1:3])
    app.press("Ctrl+L", "Down")
    assert {second.title, second.section, second.about} <= {*app.labels()}
    listed = app.dialog.list
    texts = [listed.item(row).text() for row in range(listed.count())]
    assert texts[0] == "First steps"
    assert texts.index("5.1  What a network computes") < texts.index("Challenges")
    assert sorted(text for text in texts if text in {each.title for each in lessons()}) == sorted(
        each.title for each in lessons()
    )
    assert threads
    assert threading.main_thread() not in threads
    assert second.id in thumbnails._SKETCHES
    assert len(thumbnails._SKETCHES) < len(lessons()) / 2
    app.press("Esc")
    assert app.project is before
    app.press("Ctrl+L", "Down", "Return")
    assert app.workspace.guide.panel.title.text() == second.title
    app.press("Ctrl+L")
    browser = app.dialog
    assert browser.list.chosen.lesson is second
    app.click("Previous lesson")
    assert not app.control("Previous lesson").isEnabled()
    app.click("Next lesson")
    assert browser.list.chosen.lesson is second
    card = browser.list.visualItemRect(browser.list.item(browser.list.currentRow() + 1))
    app.double_click(browser.list.viewport(), card.center())
    assert app.workspace.guide.panel.title.text() == third.title


@pytest.mark.slow
def test_a_search_opens_a_lesson_and_the_course_goes_on_in_the_chosen_book(app):
    both = lesson("universal-approximation")
    app.press("Ctrl+L")
    browser = app.dialog
    app.type("zebra")
    assert app.dialog is browser
    assert "No lesson matches. Try fewer words." in app.labels()
    assert not any(
        app.control(name).isEnabled() for name in ("Start the lesson", "Explore freely", "Next lesson")
    )
    app.enter("Search the lessons", "figure 5.3", then="End")
    assert browser.list.chosen == place_of(both, "PRML")
    app.click("NNDL")
    assert (browser.list.chosen, app.window.book) == (place_of(both, "NNDL"), "NNDL")
    app.press("Return")
    following = neighbor(place_of(both, "NNDL"), 1).lesson
    assert following is not neighbor(place_of(both, "PRML"), 1).lesson
    app.click("What you have learned")
    app.click("Go on")
    assert app.state.frame.document.lesson is following


def test_both_courses_open_with_first_steps_and_reach_backprop_there():
    for book in ("PRML", "NNDL"):
        parts = [place.lesson.part for place in course(book)]
        assert (parts[:9], parts[-8:]) == (["first-steps"] * 9, ["challenges"] * 8)
        assert "sharing-the-work" in [place.lesson.id for place in course(book)[:9]]


@pytest.mark.parametrize("query", ["5.3.4", "prml 5.3.4", "PRML5.3.4", "５。３。４", "JACOBIAN,  5.3.4"])
def test_search_goes_by_section_title_and_text(query):
    assert found(query) == ["jacobian"]


def test_search_tells_sections_from_figures_and_takes_no_pattern():
    assert {"backprop-mazur", "jacobian"} <= {*found("5.3")}
    assert "universal-approximation" not in found("5.3")
    assert {*found("figure 5.3")} == {"universal-approximation"}
    assert found("nndl", "NNDL") == [place.lesson.id for place in course("NNDL")]
    assert found("zebra.* [") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("神经元", "one-neuron"),
        ("neuron", "one-neuron"),
        ("链式法则", "one-weight-two-paths"),
        ("chain rule", "one-weight-two-paths"),
        ("损失", "measuring-error"),
        ("梯度消失", "vanishing-gradients"),
        ("图5.3", "universal-approximation"),
    ],
)
def test_search_finds_the_lesson_of_a_term_in_either_language_and_book(query, best):
    speak(CHINESE)
    assert best_of(search(query, whole_course("PRML")), query).lesson.id == best


@pytest.mark.slow
def test_every_lesson_has_a_thumbnail_of_its_own_in_both_themes():
    application()
    sketches = {each.id: sketch(each) for each in lessons()}

    def colors(theme, each, drawn):
        image = thumbnails.painted(theme, each, drawn, 168).toImage()
        image.convertTo(QImage.Format.Format_RGB32, Qt.ImageConversionFlag.AutoColor)
        return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(np.int16)

    for theme in (Theme(), Theme(dark=True)):
        pictures = {each.id: colors(theme, each, sketches[each.id])[::3] for each in lessons()}
        pictures["blank"] = colors(theme, lessons()[0], None)[::3]
        for (first, one), (second, other) in combinations(pictures.items(), 2):
            assert np.mean(np.abs(one - other) > 24) > 0.01, (first, second)
