"""The names of `playground plot`. Each view's own tests draw its figures."""

import re
from pathlib import Path

import pytest

from playground.ui.commands import named_plots
from playground.ui.commands.main import main
from playground.ui.pages import VIEWS


def test_every_name_is_that_of_one_figure_and_is_documented():
    pages = (page.load() for view in VIEWS.values() for page in view.pages)
    assert len(named_plots.named_plots()) == sum(len(page.named_figures) for page in pages)
    manual = (Path(__file__).parents[3] / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in named_plots.named_plots() if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("name", ["prior-draws", "rescaled-prior"])
def test_a_figure_is_plotted_whichever_tab_is_open(qapp, tmp_path, name):
    assert main(["plot", "consistent-priors", name, str(tmp_path / "out.csv")]) == 0
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) > 20


@pytest.mark.parametrize("name", ["network", "prediction", "step", "example", "jacobian", "sensitivity"])
def test_images_get_their_own_figures(qapp, tmp_path, name):
    saved = Path(__file__).parents[2] / "files" / "saved" / "format-2-convolution.nnp"
    assert main(["plot", str(saved), name, str(tmp_path / "out.svg")]) == 0
    assert "<text" in (tmp_path / "out.svg").read_text("utf-8")


def test_points_that_fade_on_screen_fade_in_an_export(qapp, tmp_path):
    assert main(["plot", "moderation", "moderated", str(tmp_path / "out.svg")]) == 0
    assert re.search('(?<!-)opacity="0.4"', (tmp_path / "out.svg").read_text("utf-8"))
