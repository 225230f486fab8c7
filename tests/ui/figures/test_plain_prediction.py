"""The prediction as the steps of a beginner’s lesson show it."""

from playground.course.lessons import lesson


def test_a_plain_prediction_draws_the_misses_and_leaves_the_noise_to_the_workbench(open_app):
    app = open_app()
    app.state.lessons.open(lesson("measuring-error"), step=4)
    app.settle()
    plot = app.workspace.guide.stage.figure("prediction")
    assert (plot.title, plot.subtitle) == ("Prediction, with an error of 1.75", "")
    assert "noise" not in plot.marks
    assert plot.marks["misses"].points[1].reshape(-1, 3)[:, :2].tolist() == [[1, 3], [3, 3], [2, 3], [6, 3]]
    app.click(app.workspace.guide.panel.explore)
    assert {"noise", "misses"} & app.view("train").prediction.plot.marks.keys() == {"noise"}


def test_a_curve_that_is_not_meant_to_fit_has_no_dots_in_its_step(open_app):
    app = open_app()
    app.state.lessons.open(lesson("activation-bends"), step=1)
    app.settle()
    assert app.workspace.guide.stage.figure("prediction").examples is None
    app.click(app.workspace.guide.panel.explore)
    assert app.view("train").prediction.plot.examples is not None
