import numpy as np
import pytest
from analysis_views import check_screen, held, read_out
from bayes_cases import decayed, linear_problem
from PIL import Image

from playground.network.layers import Dense
from playground.topics.bayes import side_by_side, studies
from playground.topics.bayes.evidence import trained_to_mode
from playground.topics.bayes.methods import with_method
from playground.topics.retraining import with_penalties
from playground.ui.commands.named_plots import save_named_plot
from playground.ui.pages.bayes.options import BayesOptions, ThreeOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_document, save_document

pytestmark = pytest.mark.slow


def line(biases=True):
    return trained_to_mode(with_penalties(linear_problem(1)[0], l2=0.01, biases=biases), "outer_product")


def open_page(open_app, project, draws=150):
    app = open_app(project, view="bayes", parts=[BayesOptions(page="three", three=ThreeOptions(draws))])
    return app, app.workspace.view.page("three")


def shown(page):
    return [(card.figure.title, card.figure.subtitle, card.figure.numbers()) for card in page.cards]


def test_from_the_remedy_to_all_three_and_back_from_a_file(open_app, tmp_path, monkeypatch):
    app, page = open_page(open_app, line(biases=False))
    assert all(card.figure.example and card.figure.has_content for card in page.cards)
    assert not app.control("Sample").isEnabled()
    assert [note.isVisible() for note in (page.obstacle, page.remedy, page.example)] == [False, False, True]
    bounds = set()
    app.state.published.connect(lambda *_: bounds.add(page.cards[4].figure.subtitle))
    app.state._redraw.setInterval(0)  # Otherwise a faster machine would draw fewer of the stages.
    app.click("Add a prior, train and run", settle=False)
    app.wait(lambda: app.project.posterior)  # `settle` would draw only a few of the stages.
    app.settle()
    assert len(bounds) > 5, "the bound is seen as it rises"
    assert app.project.posterior.methods == ["laplace", "variational", "hmc"]
    assert all(card.figure.has_content and not card.figure.example for card in page.cards)
    losses = [
        float(page.panel.readings.grid.values[name].text().replace("−", "-")) for name in ("laplace", "hmc")
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.02)
    assert "σ" in read_out(app, page.cards[2], 0, 0)
    check_screen(app)

    app.choose("Predict with", "Sampler")
    assert app.project.posterior.method == "hmc"
    before = shown(page)
    save_document(app.state.frame.document, app.state.options, tmp_path / "p.nnp")
    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.settle().project.posterior is None
    monkeypatch.delattr(side_by_side, "sample")
    monkeypatch.delattr(side_by_side, "fitting")
    app.state.open_document(*open_document(tmp_path / "p.nnp"))
    np.testing.assert_equal(shown(app.settle().workspace.view.page("three")), before)
    assert app.project.posterior.method == "hmc"


def test_one_click_trains_to_the_mode_and_runs(open_app):
    app, _ = open_page(open_app, line().rewound(), draws=25)
    app.click("Train to the mode and run", settle=False)
    app.wait(lambda: app.project.posterior)
    assert app.settle().project.posterior.is_at_mode
    assert app.project.posterior.methods == ["laplace", "variational", "hmc"]


def test_stopping_on_the_way_to_the_mode_starts_no_run(open_app, monkeypatch):
    app, _ = open_page(open_app, line().rewound(), draws=25)
    with held(monkeypatch, studies, "trained_to_mode") as reached:
        app.click("Train to the mode and run", settle=False)
        app.wait(reached.is_set)
        app.wait(lambda: "Training to the mode…" in app.labels())
        app.click("Stop", settle=False)
    assert (app.settle().project.epoch, app.project.posterior) == (0, None)
    assert not app.state.frame.asked
    assert app.control("Train to the mode and run").isEnabled()


def test_the_demo_s_bands_differ_and_share_one_legend(open_app):
    app, page = open_page(open_app, line())
    laplace, variational, sampler = (card.figure.cut.bands.spread[0, 0] for card in page.predictions)
    assert min(laplace, sampler) > 1.5 * variational
    assert [card.figure.legend.isVisible() for card in page.predictions] == [False] * 3
    assert page.legend.keys == page.predictions[0].figure.legend.keys != []
    app.click(page.predictions[1].maximizer.button)
    assert page.predictions[1].figure.legend.isVisible()


def test_a_kept_run_whose_sampler_has_not_mixed_is_marked_in_compare(open_app):
    app = open_app(with_method(line(), "hmc", 25))
    app.click("Keep this run")
    app.go_to("Compare", "Curves")
    curves = app.figure("Learning curves")
    assert [text.endswith("(sampler not mixed)") for text, _, _ in curves.labels.ends] == [True]
    assert "not its posterior" in curves.caption
    app.click("Predictions")
    assert any(text.endswith("(sampler not mixed)") for text in app.labels())


def test_a_short_run_is_marked_until_a_longer_one_has_mixed(open_app):
    app, page = open_page(open_app, line(), draws=25)
    app.click("Sample")
    assert "not mixed" in page.cards[2].figure.title
    assert "not mixed" in page.panel.readings.grid.values["hmc"].text()
    assert [card.figure.numbers()[-1][0] for card in (page.cards[2], page.cards[3], page.cards[5])] == [
        "warning"
    ] * 3
    assert page.cards[0].figure.numbers()[-1][0] != "warning"
    app.choose("Predict with", "Sampler")
    app.go_to("Train")
    figure = app.figure("Prediction")
    assert "has not mixed" in figure.subtitle
    assert figure.numbers()[-1][0] == "warning"
    app.go_to("Bayes", "Three posteriors")
    for draws in (50, 100, 200):
        if app.project.is_unmixed:
            app.click("Sample longer")
            assert app.project.posterior.chains.diagnostics.draws == draws
    assert page.cards[2].figure.title == "Sampler"
    assert not page.mixing.isVisible()


def test_cancelling_the_sampler_keeps_the_finished_fit(open_app, monkeypatch):
    app, _ = open_page(open_app, line())
    with held(monkeypatch, side_by_side, "sample") as reached:
        app.click("Run on my project", settle=False)
        app.wait(reached.is_set)
        app.wait(lambda: app.workspace.view.status.cancel.isVisible())
        app.click("Cancel", settle=False)
    assert app.settle().project.posterior.methods == ["laplace", "variational"]
    assert app.control("Sample").isEnabled()


@pytest.mark.parametrize("source", ["circle", "shapes"])
def test_classes_and_images_get_their_own_figures(open_app, source):
    app, page = open_page(open_app, with_method(decayed(source, Dense(1)), "hmc", 25))
    assert [card.figure.has_content for card in page.predictions] == [True, False, True]
    assert page.panel.image_tools.isVisible() == (source == "shapes")
    check_screen(app)


def test_the_fit_exports_as_a_movie(qapp, tmp_path):
    options = Options(parts=(BayesOptions(three=ThreeOptions(25)),))
    save_named_plot(Document(line()), options, "posterior-samples", tmp_path / "fit.gif")
    with Image.open(tmp_path / "fit.gif") as movie:
        assert movie.n_frames == 41


@pytest.mark.slow
def test_the_image_tools_are_hidden_without_images_while_edits_are_pending(app):
    app.state.look(view="bayes")
    page = app.settle().workspace.view.page("three")
    app.state.command(lambda document: document)
    page.panel.present(app.state.frame, shows_example=False)
    assert page.panel.image_tools.isHidden()
