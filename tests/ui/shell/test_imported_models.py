"""A model that was trained elsewhere, in the window."""

import numpy as np
import pytest
from files.importing.test_added_layers import log_softmax_file
from imported_cases import LENET, csv_of, imported, small
from PySide6.QtCore import QPointF

from playground.course.lessons import lesson
from playground.files.models import write_model
from playground.files.project_file import open_project, save_project
from playground.topics.backprop.stops import Phase
from playground.topics.compare.keeping import with_present_set_aside
from playground.topics.imported import project_of
from playground.ui.pages import VIEWS
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options

ROWS = np.random.default_rng(0).normal(size=(30, 3)).round(3)


@pytest.mark.slow
def test_a_digit_drawn_on_an_imported_lenet_is_stepped_back_to_its_first_kernel(app, tmp_path):
    source = project_of(imported(LENET, "softmax"))
    write_model(source, tmp_path / "lenet.onnx")
    app.drop(tmp_path / "lenet.onnx")
    image = app.figure("Prediction")
    seven = [
        image.pad.topLeft() + QPointF(x, y) * image.pad.width()
        for x, y in ((0.3, 0.25), (0.7, 0.25), (0.4, 0.8))
    ]
    app.drag(image, *seven)
    app.click(image, image.rows()[7].center())
    app.go_to("Backprop")
    app.choose("Step size", "by layer")
    for _ in app.state.frame.walk.stops:
        if (app.state.frame.walk.stop.phase, app.state.frame.walk.stop.layer) == (Phase.GRADIENT, 1):
            break
        app.press("Right")
    walk = app.state.frame.walk
    pixels, link = walk.trace.inputs, walk.links[0]
    assert (walk.stop.phase, link.layer, walk.trace.raw_targets.argmax()) == (Phase.GRADIENT, 1, 7)
    assert pixels.reshape(28, 28)[7, 10:18].min() > 0.9
    assert not pixels[:28].any()
    step = 1e-6 * np.eye(1, source.weights.size)[0]
    up, down = (
        -np.log(source.with_weights(source.weights + s).predict([pixels])[0, 7]) for s in (step, -step)
    )
    assert abs(up - down) > 1e-10
    assert walk.trace.gradient[0] == pytest.approx((up - down) / 2e-6, rel=1e-4)


def test_play_offers_a_table_and_the_model_trains_on_from_its_own_weights(open_app, tmp_path):
    bare = project_of(small(3, 4, may_be_logits=True))
    app = open_app(bare)
    app.click("The outputs are class scores")
    expected = app.project.predict(ROWS)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    app.click("Play")
    app.wait(lambda: app.notice)
    assert "needs examples" in app.notice
    assert app.workspace.notice.open_table.isVisible()
    assert not app.state.playing
    assert not app.train.errors.isVisible()
    assert app.state.frame.assessment is None

    (tmp_path / "narrow.csv").write_text(csv_of(a=ROWS[:, 0], label=[0, 3] * 15))
    app.drop(tmp_path / "narrow.csv")
    assert "takes 3 inputs" in app.dialog.problem.text()
    assert not app.dialog.use.isEnabled()
    app.click("Cancel")
    (tmp_path / "fits.csv").write_text(csv_of(label=[0, 3] * 15, **dict(zip("abc", ROWS.T, strict=True))))
    app.drop(tmp_path / "fits.csv")
    app.click("Use this table")
    assert app.train.errors.isVisible()
    assert not app.train.offer.isVisible()
    np.testing.assert_allclose(app.project.predict(ROWS), expected)
    app.step_epochs(1)
    assert not np.array_equal(app.project.weights, bare.weights)
    app.click("Rewind")
    assert np.array_equal(app.project.weights, bare.weights)


@pytest.mark.slow
def test_a_page_offers_a_table_though_it_holds_a_lesson_s_result(open_app):
    app = open_app(project_of(small(3, 2)))
    app.state.lessons.open(lesson("noise-is-tikhonov"))
    assert app.settle().state.frame.results["invariance_comparison"].is_complete
    app.state.edit_settings("training", momentum=0.5)  # A lesson that was changed keeps its results.
    app.settle().press("Ctrl+W")
    app.go_to("Regularize")
    app.click("Invariance")
    assert any("This page needs examples" in text for text in app.labels())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "page", "control"),
    [
        ("Regularize", "Priors", "Use as the penalty"),
        ("Bayes", "Evidence", "One round"),
        ("Bayes", "Model comparison", "Start"),
    ],
)
def test_a_click_on_a_page_that_a_model_is_about_to_replace_leaves_the_model_as_it_is(
    app, view, page, control
):
    app.go_to(view, page)
    bare, late = project_of(small(3, 2)), app.control(control)
    app.state.open_document(Document(bare), Options())
    late.click()
    app.settle()
    assert app.project.experiment == bare.experiment
    assert np.array_equal(app.project.weights, bare.weights)
    assert not app.state.procedure.busy


@pytest.mark.slow
def test_every_page_works_without_examples_or_offers_a_table(open_app):
    app = open_app(project_of(small(3, 2)))
    for view in VIEWS.values():
        app.go_to(view.label)
        for page in view.pages:
            if len(view.pages) > 1:
                app.click(app.workspace.view.tabs[page.name])
            assert any("This page needs examples" in text for text in app.labels()) == page.needs_examples
            assert not app.notice
            assert app.state.frame.assessment is None


@pytest.mark.slow
def test_a_model_replaces_work_only_after_asking_and_a_pickle_is_not_opened(app, tmp_path):
    (tmp_path / "model.pt").write_bytes(b"PK")
    app.drop(tmp_path / "model.pt")
    assert "torch.onnx.export" in app.notice
    write_model(project_of(small(3, 1)), tmp_path / "model.onnx")
    app.step_epochs(1)
    app.drop(tmp_path / "model.onnx")
    assert app.project.epoch == 1
    app.answer("Don’t save")
    assert app.project.dataset.input_names == ("x₁", "x₂", "x₃")
    assert not app.project.dataset.has_examples


@pytest.mark.slow
def test_the_window_says_that_a_log_softmax_gives_probabilities_here(app, tmp_path):
    app.drop(log_softmax_file(tmp_path))
    assert app.project.dataset.task == "multiclass"
    assert "not their logarithms" in app.notice
    write_model(project_of(small(3, 1)), tmp_path / "plain.onnx")
    app.drop(tmp_path / "plain.onnx")
    assert (app.project.dataset.task, app.notice) == ("regression", "")


@pytest.mark.slow
def test_a_model_without_a_table_can_be_set_aside_as_a_step_does(open_app, tmp_path):
    bare = project_of(small(3, 2))
    save_project(with_present_set_aside(bare, "Mine"), tmp_path / "aside.nnp")
    app = open_app(open_project(tmp_path / "aside.nnp"), view="compare")
    (run,) = app.project.kept_runs
    assert np.array_equal(run.seeds[0].project.weights, bare.weights)
