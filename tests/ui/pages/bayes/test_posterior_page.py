"""The Posterior page of the Bayes view, through real events."""

import csv

import numpy as np
import pytest
from analysis_views import check_screen, found, held, read_out
from PySide6.QtCore import QPointF

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.layers import Convolution, Dense
from playground.network.links import Link
from playground.posterior.predictive import bands, moderated
from playground.project import Project
from playground.topics.bayes import studies
from playground.topics.bayes.evidence import next_round
from playground.topics.bayes.laplace import laplace
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization
from playground.ui.base.text import fixed, short
from playground.ui.commands.named_plots import save_named_plot
from playground.ui.pages.bayes.options import BayesOptions, PosteriorOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options

TWO_UNITS = (Dense(2),)


def project_of(name, epochs=60, hidden=TWO_UNITS, points=24, **data):
    experiment = Experiment(
        Data(Generated(name, points, 0.1), **data),
        Architecture(hidden=hidden),
        regularization=Regularization(0.003, biases=True),
        training=Training(optimizer="bfgs"),
    )
    return Project.start(experiment).train(epochs)


@pytest.fixture
def open_page(open_app):
    def opened(project=None):
        app = open_app(project, view="bayes")
        return app, app.workspace.view.page("posterior")

    return opened


@pytest.mark.slow
def test_two_clicks_lead_from_the_default_project_to_a_posterior(open_page):
    app, page = open_page()
    for words in ("Give every weight a prior", "Train to the mode"):
        assert page.remedy.button.text() == words
        app.click(page.remedy.button)
    assert page.remedy.isHidden()
    assert found(app, "posterior").is_at_mode
    assert found(app, "log_losses").plain < 0.2
    check_screen(app)
    app.press("Ctrl+Z")
    assert app.project.epoch == 0
    assert app.control("Train to the mode").text() == "Train to the mode"


@pytest.mark.slow
def test_training_to_the_mode_can_be_stopped_and_begun_again(open_page, monkeypatch):
    app, page = open_page(project_of("gap", epochs=0))
    with held(monkeypatch, studies, "trained_to_mode") as called:
        for stop in (app.control("Train to the mode"), app.workspace.view.status.cancel):
            called.clear()
            app.click("Train to the mode", settle=False)
            app.wait(
                lambda stop=stop: called.is_set() and stop.isVisible() and page.remedy.button.text() == "Stop"
            )
            app.click(stop)
            assert (app.project.epoch, app.control("Train to the mode").text()) == (0, "Train to the mode")
    app.click("Train to the mode")
    assert found(app, "posterior").is_at_mode


@pytest.mark.slow
def test_an_obstacle_is_mended_and_the_posterior_kept(open_page):
    app, page = open_page(project_of("gap").with_head("mixture"))
    assert [card.badge.isVisible() for card in page.cards] == [True] * 4
    assert not app.control("Keep with the project").isEnabled()
    app.click("Use a linear output")
    app.choose("Curvature", "exact Hessian")
    posterior, readings = laplace(app.project, "exact"), page.panel.readings
    assert f"clipped to 0: {posterior.clipped}." in readings.note.text()
    assert readings.grid.values["alpha"].text() == short(17 * posterior.beta * 0.003)
    app.click("Keep with the project")
    np.testing.assert_allclose(app.project.posterior.root, posterior.root)
    assert page.panel.kept.text().startswith("Kept (exact Hessian)")
    assert not app.control("Keep with the project").isEnabled()
    app.step_epochs(1)
    assert page.panel.kept.text().startswith("None is kept")


@pytest.mark.slow
def test_the_controls_of_a_regression(open_page):
    app, page = open_page(project_of("relevance"))
    app.choose("Draw the predictions along", "along x₂")
    cut = app.figure("Error bars").cut
    spread = bands(app.project, laplace(app.project), cut.inputs[[60]]).spread[0, 0]
    assert cut.along == 1
    assert any(
        f"σ {short(spread)}:" in read_out(app, app.card("Error bars"), cut.x[n], 0) for n in (59, 60, 61)
    )
    draws = [found(app, "posterior_draws").values]
    for control in (app.control("Draw other functions"), app.control("Linearize the draws")):
        app.click(control, QPointF(8, 8))
        draws.append(found(app, "posterior_draws").values)
        assert not np.allclose(*draws[-2:])
    app.click("Map of the spread", QPointF(8, 8))
    app.choose("Input upward", "↕ x₃")
    assert (page.left.figure, found(app, "spread_map").inputs) == (page.spread, (0, 2))
    app.choose("Draw the predictions along", "along the examples")
    check_screen(app)


@pytest.mark.slow
def test_weights_are_picked_and_read_in_the_graph(open_page):
    project = project_of("gap")
    frozen, link = Link(1, 1, 0, 0), Link(2, 0, 1, 1)
    app, page = open_page(project.edited(editing.set_frozen(project.experiment.architecture, frozen, 0.5)))

    def middle(link):
        return page.graph.places.path(page.graph.places.number_of[link]).pointAtPercent(0.5)

    number, posterior = app.project.network.layout.weight_number(link), laplace(app.project)
    app.click(app.figure("Uncertainty of the weights"), middle(link))
    deviation = posterior.deviations[number]
    assert app.card("Uncertainty of the weights").caption.full_text.startswith(
        f"{fixed(posterior.weights[number], 3)} ± {fixed(deviation, 3)}"
    )
    app.choose("Kind of ellipse", "marginal")
    assert app.figure("Ellipse").subtitle.endswith(f"and {short(deviation)}")
    app.choose("↔ Weight across", app.control("↕ Weight upward").currentText())
    assert found(app, "posterior_ellipse").links[0] == link
    app.click(app.figure("Uncertainty of the weights"), middle(frozen))
    assert app.card("Uncertainty of the weights").caption.full_text.startswith("0.500, held fixed")
    assert found(app, "posterior_ellipse").links[0] == link
    app.choose("Kind of ellipse", "widest, narrowest axis")
    app.choose("Show", "the weights")
    assert page.cards == [page.ellipse, page.network]
    check_screen(app)


def test_a_drawn_image_gets_both_sets_of_probabilities(open_page):
    hidden = (Convolution(1, kernel=4, stride=4),)
    app, page = open_page(project_of("shapes", 5, hidden, points=12))
    plain, averaged = page.images
    app.click("Clear the image, to draw your own")
    app.click(averaged, averaged.pad.center())
    pixels = np.array([app.state.options.example.inputs])
    assert np.ptp(pixels) > 0
    np.testing.assert_allclose(plain.outputs, app.project.predict(pixels)[0])
    np.testing.assert_allclose(averaged.outputs, moderated(app.project, laplace(app.project), pixels)[0])


@pytest.mark.slow
def test_awkward_projects_work_or_say_why(open_page):
    app, _ = open_page(project_of("labels"))
    large = project_of("gap", 0)
    for project in (
        project_of("blobs", hidden=(), validation=0),
        project_of("gap", training_rows=1),
        project_of("arm", hidden=(Dense(2, "prelu"),)),
        large.with_weights(large.weights * 1e11),
        project_of("circle", 0, (Dense(50), Dense(50))),
    ):
        check_screen(app)
        app.state.change(lambda _, project=project: project)
        app.settle()
    assert any("1 to 2,000 free weights" in text for text in app.labels())


@pytest.mark.parametrize(
    ("data", "name", "column"),
    [
        ("saddle", "bands", "from_weights"),
        ("saddle", "posterior-draws", "draw 12"),
        ("saddle", "spread", "spread"),
        ("saddle", "posterior-ellipse", "error"),
        ("saddle", "weight-uncertainty", "deviation"),
        ("moons", "unmoderated", "series"),
        ("moons", "moderated", "series"),
    ],
)
def test_named_plots_draw_whatever_is_shown(qapp, tmp_path, data, name, column):
    options = Options().with_parts(BayesOptions(page="evidence", posterior=PosteriorOptions(shown="weights")))
    save_named_plot(Document(project_of(data, 10)), options, name, tmp_path / "plot.csv")
    rows = list(csv.DictReader((tmp_path / "plot.csv").read_text("utf-8-sig").splitlines()))
    assert len({row[column] for row in rows}) > 2


@pytest.mark.parametrize(("name", "words"), [("moderated", "Moderated"), ("evidence-fit", "predicted class")])
def test_named_plots_of_images_are_those_of_the_page(qapp, tmp_path, name, words):
    hidden = (Convolution(1, kernel=8, stride=8),)
    project = project_of("shapes", 5, hidden, points=12)
    if name == "evidence-fit":
        project = next_round(project)
    save_named_plot(Document(project), Options(), name, tmp_path / "plot.svg")
    assert words in (tmp_path / "plot.svg").read_text("utf-8")
