"""A mixture density head in the Train, Step, Surface, Hessian and Regularize views."""

import numpy as np
import pytest
from analysis_views import check_screen, click_at, found, read_out
from mixture_cases import image_project, mixture_project

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.regularization import prior_draws
from playground.topics.regularization.choices import Prior
from playground.ui.figures import names
from playground.ui.pages.hessian.options import HessianOptions
from playground.ui.pages.surface.options import SurfaceOptions


@pytest.fixture(scope="module")
def trained():
    project = mixture_project(epochs=40)
    assert project.run.history.records[-1].training_error < 0
    return project


@pytest.mark.slow
def test_the_head_and_its_components_are_chosen_above_the_output_layer(open_app):
    app = open_app(Project.start(Experiment(Data(Generated("inverse", 40)))), size=(1280, 720))
    graph, card = app.figure("Network"), app.card("Prediction")
    assert not graph.header.components.isVisible()
    app.choose("Output function", "mixture density")
    assert "Adam" in app.notice
    app.click("Add a component")
    assert app.project.network.architecture.outputs == 12
    app.enter(graph.header.components.count, "1")
    app.click("Remove a component")
    assert "1 to 10 components" in app.notice
    assert names.output_unit_names(app.project) == ("π₁", "μ₁", "σ₁")
    settings = app.train.data.settings
    app.unfold(settings.sections[0])
    app.click(settings.components.more)
    app.step_epochs(2)
    assert (graph.header.components.count.value(), app.project.epoch) == (2, 2)
    assert app.figure("Prediction").prediction.density is not None
    app.choose("Output function", "linear, squared error")
    assert app.figure("Prediction").prediction.density is None
    assert not card.to_density.isVisible()


def test_the_train_view_draws_negative_errors_and_the_density(open_app, trained):
    app = open_app(trained, log_error=True)
    assert app.figure("Error").box.viewRange()[1][0] < trained.run.history.records[-1].training_error
    assert not app.control("Log").isEnabled()
    card = app.card("Prediction")
    assert "mode" in read_out(app, card, 0.05, 0.9)
    columns = dict(app.figure("Prediction").numbers())
    assert len({len(values) for values in columns.values()}) == 1
    assert columns["t"][:241] == pytest.approx(app.figure("Prediction").prediction.density.mean)
    check_screen(app)
    app.click("Density view…")
    assert app.state.options.view == "density"


def test_several_targets_are_named_and_take_no_clicks(open_app):
    app = open_app(mixture_project("arm"))
    assert names.link_name(app.project, Link(2, 3, 1, 0)).endswith("→ mean μ₁,₂ of θ₂")
    click_at(app, app.figure("Prediction"), 1.0, 0.05)
    assert (app.project.experiment.data.added, app.notice) == ((), "")


@pytest.mark.parametrize("make", [lambda: mixture_project("arm"), image_project], ids=["arm", "images"])
@pytest.mark.slow
def test_the_walk_is_drawn_to_its_end(open_app, make):
    app = open_app(make())
    app.step_epochs(1)
    app.state.look(view="backprop", stride="layer")
    view, titles = app.settle().workspace.view.reading, []
    for _ in app.state.frame.walk.stops:
        titles.append((view.working.title.text(), view.activation.figure.title))
        app.window.grab()
        app.press("Right")
    assert ("The responsibilities", "Density") in titles
    assert ("Forward through hidden layer 1", "tanh") in titles
    app.state.look(stride="node", stop=Stop(Phase.BACKWARD, 2, 2))
    check_screen(app.settle())


def test_a_logarithmic_surface_copes_with_negative_errors(open_app, trained):
    options = SurfaceOptions(log=True, racers=("bfgs",))
    app = open_app(trained, view="surface", parts=[options])
    landscape = found(app, "landscape")
    values, heights = landscape.surface.values.ravel(), landscape.relief.heights.ravel()
    assert landscape.relief.low == values.min() < 0
    assert (heights.min(), heights.max()) == pytest.approx((0, 1))
    assert (np.diff(heights[values.argsort()]) >= 0).all()
    assert not app.figure("Path").y_axis.is_logarithmic
    check_screen(app)


@pytest.mark.slow
def test_the_hessian_view_has_a_profile_and_says_what_it_clips(open_app, trained):
    app = open_app(trained, view="hessian", parts=[HessianOptions(method="outer_product")])
    profile = found(app, "curvature").profile
    assert profile.values[[0, -1]].min() > profile.values[40] + 0.1
    for view, page in (
        ("Gradients", "Jacobian"),
        ("Gradients", "Gradient flow"),
        ("Hessian", "Matrix and methods"),
    ):
        app.go_to(view, page)
        check_screen(app.settle())
    assert "clips" in app.figure("Hessian").caption
    assert all(result.error is not None for result in found(app, "methods").results)


def test_a_prior_on_a_mixture_needs_no_noise_and_draws_its_mean(trained):
    prior = Prior()
    first = prior_draws.with_prior(trained, prior).experiment.regularization.layers[0]
    assert first.weights == pytest.approx(1 / trained.dataset.batches["training"].size, rel=0.01)
    draws = prior_draws.draw_functions(trained, prior)
    drawn = trained.with_weights(next(iter(prior_draws.draw_weights(trained, prior, 0))))
    assert draws.outputs[0] == pytest.approx(drawn.predict(draws.positions[:, None]).T)
