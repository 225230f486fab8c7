"""What is written stays valid for any name, and from any thread."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.etree import ElementTree

import pytest
from file_dialogs import naming
from files.test_model_cases import numbers, started, table

from playground.files.project_file import save_project
from playground.network.layers import Dense
from playground.ui.commands.main import main
from playground.ui.widgets.formula import typeset


@pytest.fixture
def project():
    inputs = [numbers(name, range(n, n + 9)) for n, name in enumerate(["a\x1b", "b\0\x0c\uffff]]>"])]
    return started(table(*inputs, numbers("y\x08", range(9), "target")), (Dense(1),), standardize=True)


@pytest.mark.parametrize("plot", ["network", "prediction", "density"])
def test_an_svg_is_well_formed_with_control_characters_in_names(qapp, project, tmp_path, plot):
    save_project(project, tmp_path / "odd.nnp")
    assert main(["plot", str(tmp_path / "odd.nnp"), plot, str(tmp_path / "odd.svg")]) == 0
    texts = ElementTree.parse(tmp_path / "odd.svg").iter("{http://www.w3.org/2000/svg}text")
    assert any("a\N{REPLACEMENT CHARACTER}" in "".join(text.itertext()) for text in texts)


@pytest.mark.slow
def test_the_worked_solution_is_written_with_them(open_app, project, tmp_path):
    app = open_app(project)
    with naming(app, tmp_path / "odd.pdf"):
        app.export("Worked solution", "PDF with the graph…")
    assert app.notice == "Saved odd.pdf."
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "odd.pdf").read_bytes())) > 1


def test_formulas_typeset_at_once_equal_those_typeset_in_turn(monkeypatch):
    from ziafont.fontread import FontReader
    from ziamath import zmath

    def picture(latex):
        return typeset.__wrapped__(latex, "#000000", 20)

    def seek_and_give_way(reader, *place):
        BytesIO.seek(reader, *place)
        time.sleep(1e-5)

    formulas = [r"\frac{a}{b}", r"\delta_j", "x + y", "E = 2"]
    in_turn = list(map(picture, formulas))
    # A font that has read no glyph yet, and that lets another thread in whenever it is about to read one.
    monkeypatch.setitem(zmath.loadedfonts, "default", zmath.MathFont(zmath.fontname))
    monkeypatch.setattr(FontReader, "seek", seek_and_give_way, raising=False)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(picture, formulas)) == in_turn
