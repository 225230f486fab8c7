"""The Autodiff view, through real events."""

import csv
import html
import re
import unicodedata

import pytest
from analysis_views import names_of
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from playground.experiment import Experiment
from playground.project import Project
from playground.topics.autodiff.parser import parse
from playground.topics.autodiff.study import study_text
from playground.topics.autodiff.symbolic import value_at
from playground.ui.base.theme import Theme
from playground.ui.commands.main import main
from playground.ui.figures.notation import Notation
from playground.ui.pages.autodiff.options import AutodiffOptions
from playground.ui.pages.autodiff.wording import Wording
from playground.ui.panels.timeline import Timeline
from playground.ui.shell.files.saved_view import open_document, save_document
from playground.ui.widgets.formula import typeset


def plain(markup):
    text = html.unescape(re.sub("<[^>]*>", "", markup)).replace("\u2060", "")
    return unicodedata.normalize("NFKC", text).strip()


def said(page):
    return plain(page.working.numbers.text())


def marked(field):
    return [each.cursor.selectedText() for each in field.extraSelections()]


def test_a_click_on_the_timeline_before_its_walk_has_come_does_nothing(qtbot):
    qtbot.addWidget(timeline := Timeline(Theme(False, 1.0)))
    with qtbot.assertNotEmitted(timeline.moved):
        qtbot.mouseClick(timeline, Qt.MouseButton.LeftButton)


@pytest.mark.slow
def test_typing_stepping_and_mending_an_expression(open_app, tmp_path):
    app = open_app(size=(1280, 720), view="autodiff")
    view = app.view("autodiff")
    panel, page = view.panel, view.page("graph")
    app.press("End")
    assert "∂f/∂w = 0.25" in said(page)
    assert [cell.text() for cell in panel.costs.cells["forward"]] == ["3", "42"]

    app.enter(panel.field, "b = a + a; c = b + b")
    assert (page.walk.counter.text(), list(panel.values)) == ("1 / 10", ["a"])
    app.press("End", "Left", "Left", "Right", "Home", "Left", "Right", "End", "Right", "Left")
    assert "∂c/∂a = 2 × 1 + 2 × 1 = 4" in said(page)
    assert "∂b/∂a(1) = 1, ∂b/∂a(2) = 1" in said(page)
    assert app.figure("Computation graph").marks.derivatives == {0: 4, 1: 2, 2: 1}
    assert "✓ They agree" in app.labels()
    app.click(page.walk.timeline, page.walk.timeline.position_of(4))
    assert app.figure("Computation graph").marks.derivatives == {0: 1, 1: 2}
    app.click(app.figure("Computation graph"), app.figure("Computation graph").box_of(2).center())
    assert "∂c/∂a = 1 × 2 + 1 × 2 = 4" in said(page)
    app.hover(app.figure("Computation graph"), app.figure("Computation graph").box_of(1).center())
    assert app.card("Computation graph").caption.full_text == "b = a + a = 2 · ∂b/∂a = 2"

    app.enter(panel.field, "x + * 2")
    assert (marked(panel.field), panel.problem.text()) == (["*"], "“*” cannot stand here.")
    assert not page.walk.isVisible()
    # As an input method sends it. The first letter is two units long to Qt.
    app.click(panel.field)
    app.press("Ctrl+A")
    typed = QInputMethodEvent()
    typed.setCommitString("𝑥÷２＋ｌｏｇ（ｘ－１）")
    QApplication.sendEvent(panel.field, typed)
    app.press("Return")
    assert marked(panel.field) == ["ｌｏｇ（ｘ－１）"]
    assert app.figure("Computation graph").message.startswith("ln(0) is undefined")
    app.enter("x", "3")
    app.press("End")
    assert (marked(panel.field), panel.problem.isVisible()) == ([], False)
    assert "∂f/∂x = 1 " in said(page)

    QApplication.clipboard().setText("x+" * 500_000)
    app.click(panel.field)
    app.press("Ctrl+V")
    assert "the limit is 2,000" in app.notice
    app.choose("Presets", "Baydin’s example")
    app.press("End")
    assert re.search(r"∂f/∂x1 = 5\.5 .*∂f/∂x2 = 1\.716 ", said(page))
    app.click(panel.field)
    app.press("Ctrl+Z", "Return")
    assert app.state.options[AutodiffOptions].text == "𝑥÷２＋ｌｏｇ（ｘ－１）"

    save_document(app.state.frame.document, app.state.options, tmp_path / "saved.nnp")
    assert open_document(tmp_path / "saved.nnp")[1][AutodiffOptions] == app.state.options[AutodiffOptions]


@pytest.mark.slow
def test_the_other_pages_and_the_network(open_app):
    app = open_app(size=(1280, 720), view="autodiff")
    view = app.view("autodiff")
    panel = view.panel
    app.choose("Presets", "The logistic map")
    app.click("Symbolic")
    page = view.page("symbolic")
    assert page.formulas[2].text() == "4 · (1 − x) − 4 · x"
    assert not panel.costs.isVisible()
    app.slide("Levels of nesting", 1)
    assert page.agreement.text() == "Here the formula gives −2.688, and reverse mode −2.688."

    app.click("Numerical")
    page = view.page("numerical")
    app.click(
        app.figure("Error against step size").canvas.viewport(),
        app.figure("Error against step size").pixel_of(-1, -5),
    )
    assert re.search(r"/ ε = 2 .*error 0\.4.*/ \(2ε\) = 2\.4 ", plain(page.lines.text()))

    app.click("Static and dynamic")
    page = view.page("branches")
    app.click("Load a conditional")
    static = app.figure("Static graph").places.titles
    assert list(app.figure("Dynamic graph").places.titles.values()) == ["w", "x", "h₁ = x^2", "h₂ = w × h₁"]
    app.enter("x", "-1")
    assert list(app.figure("Dynamic graph").places.titles.values()) == ["x", "h₄ = sin(x)"]
    assert app.figure("Static graph").places.titles == static
    assert app.figure("Static graph").subtitle == "operations: 5, of which 3 ran"

    app.click("Automatic")
    page = view.page("graph")
    app.press("Right", "Right", "Right")
    assert "f = (⋯ if 0 else (−0.841)) = −0.841" in said(page)
    assert [place for _, place in app.figure("Computation graph").marks.active] == [0, 2]
    app.choose("Presets", "From the network")
    assert "at most 24" in panel.problem.text()
    app.click("Use a small network")
    app.step_epochs(1)
    assert sorted(float(each.currentText().replace("−", "-")) for each in panel.values.values()) == (
        pytest.approx(sorted(app.project.weights), abs=5e-5)  # These fields have room for four decimals.
    )
    app.press("End")
    assert said(page).count("the network’s backprop") == said(page).count("✓") == 9
    app.press("Left")
    current = (
        app.figure("Computation graph")
        .box_of(app.figure("Computation graph").marks.current)
        .center()
        .toPoint()
    )
    assert app.figure("Computation graph").visibleRegion().contains(current)
    for _ in range(3):
        app.click("Zoom out")
    assert (
        app.figure("Computation graph")
        .visibleRegion()
        .contains(
            QPoint(app.figure("Computation graph").width() - 1, app.figure("Computation graph").height() - 1)
        )
    )
    weights = app.project.weights
    app.enter("w₁", "2")
    options = app.state.options[AutodiffOptions]
    assert (options.network, len(options.values), app.project.weights is weights) == (False, 9, True)
    least = app.window.minimumSizeHint()
    assert least.width() <= 1280
    assert least.height() <= 720


EVERY_OPERATION = (
    "a = x^y - x / y + sqrt(y) exp(-x) + log(y) sin(x) cos(x); "
    "max(tanh(a), σ(x)) + min(abs(x - y), Φ(y)) + (softplus(x) if x < y else 2) + (-y)^2"
)


def test_the_nesting_is_read_out_without_a_derivative(open_app):
    app = open_app(view="autodiff")
    view = app.view("autodiff")
    app.enter(view.panel.field, "(x")
    app.click("Symbolic")
    assert app.figure("Growth with nesting").message
    assert "1" in app.labels()
    assert not view.page("symbolic").levels.isEnabled()
    assert "The derivative appears here once the expression can be worked out." in app.labels()
    app.enter(view.panel.field, "x*x")
    assert view.page("symbolic").levels.isEnabled()


def test_every_line_of_numbers_comes_out_by_hand():
    study = study_text(EVERY_OPERATION, (("x", 0.7), ("y", 1.3)))
    wording = Wording(study, Notation(Project.start(Experiment()), "prml", 6, {}))
    checked = 0
    for stop in study.worked.walk.stops:
        for row in wording.explain(stop).rows:
            for equation in row.math.html.replace("<sup>", "^(").replace("</sup>", ")").split(",\u2003"):
                _, *sides = plain(equation.replace("²", "^2").replace("⋯", "0")).split(" = ")
                values = [value_at(parse(side), {}) for side in sides]
                assert values == pytest.approx([values[-1]] * len(values), rel=2e-5, abs=2e-6), equation
                checked += len(values) > 1
    assert checked > 100


def test_any_name_can_be_typeset():
    study = study_text("权重^α + my_x + sin(rate2)", (), "权重")
    wording = Wording(study, Notation(Project.start(Experiment()), "prml", 3, {}))
    formulas = {wording.explain(stop).symbols for stop in study.worked.walk.stops}
    assert not [latex for latex in formulas if "?" in latex or "权" in latex]
    assert b"<path" in typeset(next(each for each in sorted(formulas) if "rate" in each), "#000000", 20)


def test_the_figures_are_plotted_by_name(qapp, tmp_path):
    for name in names_of("autodiff"):
        assert main(["plot", "automatic-differentiation", name, str(tmp_path / "out.svg")]) == 0
        assert "<text" in (tmp_path / "out.svg").read_text("utf-8")
    assert main(["plot", "automatic-differentiation", "expression", str(tmp_path / "out.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["node"], float(rows[0]["reverse"]), float(rows[-1]["forward"])) == ("w", 0.25, 0.25)
