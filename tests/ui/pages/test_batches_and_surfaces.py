"""The page on batch normalization's statistics, and the surfaces of the Compare view."""

import numpy as np
import pytest
from additions_oracle import mean_error

pytestmark = pytest.mark.slow


def test_the_demo_gives_way_to_the_own_layer_with_one_click(open_app):
    app = open_app()
    app.go_to("Activation")
    app.click(app.control("Batches"))
    assert app.figure("Statistics").example
    app.click(app.control("Use batch normalization"))
    app.step_epochs(2)
    project, plot = app.project, app.figure("Statistics")
    assert not plot.example
    a = project.weights[:2] @ project.dataset.batches["training"].inputs + project.weights[8]
    _, together, running = plot.series
    assert (together.x[0], together.y[0]) == pytest.approx((a.mean(), a.std()))
    assert (running.x[0], running.y[0] ** 2) == pytest.approx(project.run.statistics[:, 0])
    app.go_to("Hessian")
    assert any(text.startswith("Running statistics held fixed") for text in app.labels())


def test_each_surface_has_its_runs_error_in_the_middle(open_app):
    app = open_app()
    app.go_to("Compare")
    app.click(app.control("Surfaces"))
    tiles = app.figure("Surfaces").tiles
    assert [tile.heading.full_text for tile in tiles] == ["tanh", "ReLU"]
    for found in (tile.result for tile in tiles):
        project, corner = found.project, found.surface.plane.weights(np.array([0.5, -0.5]))
        architecture, batch = project.experiment.architecture, project.dataset.batches["training"]
        assert found.center == pytest.approx(mean_error(architecture, project.weights, batch))
        assert found.surface.values[0, -1] == pytest.approx(mean_error(architecture, corner, batch))
        assert found.relief.high == max(tile.result.surface.values.max() for tile in tiles)


def test_the_arrow_keys_go_on_through_the_values_of_a_number_field(open_app):
    app = open_app()
    app.workspace.top_bar.settings.batch.setFocus()
    app.press("Down")
    app.press("Down")
    assert app.project.experiment.training.batch == 64
