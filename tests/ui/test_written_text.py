"""What is written stays valid for any name, and from any thread."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from file_dialogs import naming
from files.test_model_cases import numbers, started, table

from playground import save_project
from playground.ui.cli import main
from playground.ui.widgets.formula import typeset


@pytest.fixture
def project():
    inputs = [numbers(name, range(n, n + 9)) for n, name in enumerate(["a\x1b", "b\0\x0c\uffff]]>"])]
    return started(table(*inputs, numbers("y\x08", range(9), "target")), standardize=True)


@pytest.mark.parametrize("plot", ["network", "prediction", "density"])
def test_an_svg_is_well_formed_with_control_characters_in_names(qapp, project, tmp_path, plot):
    save_project(project, tmp_path / "odd.nnp")
    assert main(["plot", str(tmp_path / "odd.nnp"), plot, str(tmp_path / "odd.svg")]) == 0
    texts = ElementTree.parse(tmp_path / "odd.svg").iter("{http://www.w3.org/2000/svg}text")
    assert any("a\N{REPLACEMENT CHARACTER}" in "".join(text.itertext()) for text in texts)


def test_the_worked_solution_is_written_with_them(open_app, project, tmp_path):
    app = open_app(project)
    with naming(app, tmp_path / "odd.pdf"):
        app.export("Worked solution", "PDF with the graph…")
    assert app.notice == "Saved odd.pdf."
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "odd.pdf").read_bytes())) > 1


def test_formulas_typeset_at_once_equal_those_typeset_in_turn():
    def picture(latex):
        return typeset.__wrapped__(latex, "#000000", 20)

    # ziamath reads a glyph from its font when it is first used, so these are letters that the app never uses.
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    formulas = [rf"\frac{{\mathfrak{{{each}}}}}{{\mathbb{{{each}}}}}" for each in letters]
    picture("x")
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            together = list(threads.map(picture, formulas))
    finally:
        sys.setswitchinterval(usual)
    assert together == list(map(picture, formulas))
