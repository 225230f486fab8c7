from pathlib import Path

import pytest

from playground.network.links import Link
from playground.ui.pages.hessian.options import HessianOptions
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.shell.files.saved_view import open_document

SAVED = Path(__file__).parent / "saved" / "format-1-curvature.nnp"


def test_format_1_keeps_a_curvature_optimizer_and_the_surface_and_hessian_views():
    document, options = open_document(SAVED)
    project, surface = document.project, options[SurfaceOptions]
    assert (project.epoch, project.run.memory.optimizer) == (4, "lbfgs")
    assert project.predict([[0.3, -0.2]])[0, 0] == pytest.approx(0.774217073325938, abs=1e-12)
    assert (options.view, surface.links) == ("surface", (Link(1, 0, 0, 1), Link(2, 0, -1)))
    assert (surface.window, surface.racers, surface.log) == ((-2, 2, -1, 3), ("cg", "lm"), True)
    assert surface.pinned[0] == surface.solution_a == surface.race_start == tuple(project.weights)
    assert options[HessianOptions] == HessianOptions(2, True, "diagonal")
    assert options.changed(view="gradients").page.name == "flow"
    minimum = project.train(500)
    value = minimum.objective.value(minimum.weights, project.dataset.batches["training"])
    assert value == pytest.approx(0.266573269, abs=1e-8)
