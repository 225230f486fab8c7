"""A challenge that lets the student choose the features still holds them to its examples."""

import pytest

from playground.course.lessons import lesson


@pytest.mark.slow
def test_other_features_win_but_other_examples_do_not(open_app):
    app = open_app(size=(1366, 768))
    app.state.lessons.open(lesson("challenge-no-hidden-layer"), step=1)
    app.settle()
    for feature in ("x₁x₂", "x₁", "x₂"):
        app.click(feature)
    app.click("Explore freely")
    app.slide(app.train.data.sliders["noise"].slider, 0)
    app.state.change(lambda project: project.train(100))
    app.settle()
    app.click("Back to the lesson")
    assert app.state.frame.assessment.scores["validation"].accuracy >= 0.97
    assert not app.workspace.guide.attempt.is_solved
    app.state.edit_data(source=app.workspace.guide.step.opening.data.source)
    app.settle()
    assert app.workspace.guide.attempt.is_solved
