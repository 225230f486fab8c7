"""The Why reading: its boards are checked as a student would, and its window is used with real events."""

import csv
import math
import re
from pathlib import Path

import numpy as np
import pytest
from cases import ALL_PAIRS, HEAD_CASES, make_project, with_penalties, with_training
from mixture_cases import mixture_project
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter
from shown_words import english_in_chinese
from step_cases import MAP_CASES, map_project

from playground.course.lessons import lesson
from playground.data.dataset import Data
from playground.data.sources import Listed
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop, link_stop
from playground.ui.base.language import CHINESE
from playground.ui.base.theme import Theme
from playground.ui.commands.main import main
from playground.ui.pages.backprop.options import BackpropOptions
from playground.ui.pages.backprop.why.controls import NUDGES
from playground.ui.pages.backprop.why.graph import WhyGraph
from playground.ui.pages.backprop.why.page import BOARDS
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_document, save_document

WHY = BackpropOptions(page="why")
NUMBER = r"−?\d+(?:\.\d+)?(?:e−?\d+)?"


def start(name):
    return Project.start(lesson(name).opening)


def frame_of(project, stage, layer=0, link=None, stop=None, **options):
    stop = stop or (link_stop(project.network, Phase.GRADIENT, link) if link else Stop())
    own = Options(view="backprop", stop=stop, **options).with_parts(WHY)
    return compose(
        Document(project), own.changed("backprop", "why", stage=stage, layer=layer, chosen_at=stop)
    )


def written(frame, size=(1240, 230)):
    """The board's text, after it and the drawing have been painted."""
    board, graph = BOARDS[frame.reading.stage](Theme()), WhyGraph(Theme())
    for figure in (board, graph):
        figure.resize(*size)
        figure.present(frame)
        image = QImage(figure.size(), QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            figure.draw(painter)
        assert figure.message or figure.numbers()
        figure.deleteLater()
    assert not re.search(r"\b(nan|inf)\b", board.content.text)
    return board.content.text


def worked_out(text):
    """What a calculator makes of sums and products with brackets."""
    tokens = re.findall(NUMBER + r"|[-−+×/()\[\]]", re.sub(r"from \d+ more \w+", "", text))

    def factor():
        if (token := tokens.pop(0)) in "([":
            value = total()
            tokens.pop(0)
            return value
        return float(token.replace("−", "-"))

    def term():
        value = factor()
        while tokens and tokens[0] in "×/(":
            sign = "×" if tokens[0] == "(" else tokens.pop(0)
            value = value * factor() if sign == "×" else value / factor()
        return value

    def total():
        value = term()
        while tokens and tokens[0] in "+−":
            value += term() if tokens.pop(0) == "+" else -term()
        return value

    return total()


def near(value):
    return pytest.approx(value, rel=1e-5, abs=1e-7)


def assert_table_adds_up(frame):
    """Each row multiplies out, each delta is its tinted part, and the last column adds up to the gradient."""
    rows = [line.split(" | ") for line in written(frame).replace("\n+", " +").splitlines() if " | " in line][
        1:
    ]
    for row in (row for row in rows if len(row) > 2):
        slopes = row[1:-1]
        if frame.reading.stage == "fold":
            *slopes, folded, delta = slopes
            assert "before" in folded or worked_out(folded[1:]) == near(worked_out(delta))
            slopes.append(f"× ({delta[1:]})")
        assert worked_out(" ".join(slopes)) == near(worked_out(row[-1]))
    *products, total = (worked_out(row[-1]) for row in rows)
    assert sum(products) == near(total)
    assert total == near(frame.reading.why.gradient)


def assert_every_screen_is_right(project, link=None, **options):
    first = frame_of(project, "nudge", link=link, **options)
    for stage, layer in first.reading.places:
        frame = frame_of(project, stage, layer, link, digits=9, **options)
        assert_table_adds_up(frame) if stage in ("sum", "fold") else written(frame)


def test_every_screen_adds_up_with_every_kind_of_link(qapp):
    assert_every_screen_is_right(make_project("maxout", "many-outputs", "everything"), Link(1, 0, 0, 0))
    assert_every_screen_is_right(make_project("prelu", "softmax", "skip"), Link(1, 2, ACTIVATION_PARAMETER))


@pytest.mark.slow
def test_every_screen_adds_up_on_maps(qapp):
    assert_every_screen_is_right(map_project("skip"), letters="nndl")


@pytest.mark.slow
def test_every_screen_adds_up_for_many_networks(qapp):
    deep = Project.start(Experiment(architecture=Architecture(hidden=(Dense(20),) * 12)))
    projects = [make_project(*case) for case in ALL_PAIRS[::4]] + [
        map_project(name, True) for name in MAP_CASES
    ]
    for project in (*projects, start("recurrent-memory"), start("message-passing"), mixture_project(), deep):
        assert_every_screen_is_right(project)


def test_a_weight_without_a_path_and_a_network_without_a_weight_say_so(qapp):
    data = Data(Listed(((1.0,),), ((2.0,),)), validation=0)
    cut = Architecture(1, (Dense(1),), 1, False, removed=frozenset({Link(2, 0, 1, 0)}))
    project = Project.start(Experiment(data, cut))
    assert_every_screen_is_right(project)
    assert "No path leads" in written(frame_of(project, "sum"))
    empty = Project.start(Experiment(data, replace(cut, hidden=(), removed=frozenset({Link(1, 0, 0, 0)}))))
    assert [written(frame_of(empty, stage)) for stage in BOARDS] == [""] * len(BOARDS)


def derivation(project, unit=0):
    frame = frame_of(
        project, "output", stop=Stop(Phase.BACKWARD, project.network.architecture.depth, unit), digits=9
    )
    text = written(frame)
    rule, numbers = (re.search(f"{label}.*", text)[0] for label in ("The chain rule", "In this example"))
    _, working, result = numbers.split("=")
    assert worked_out(working) == near(worked_out(result))
    assert worked_out(result) == near(frame.walk.trace.delta((frame.reading.why.layers[0], unit)))
    return rule


@pytest.mark.parametrize("head", HEAD_CASES)
def test_the_slope_is_crossed_out_only_where_it_cancels(qapp, head):
    rule = derivation(make_project(head=head))
    if "_squared" in HEAD_CASES[head][0]:
        assert "⟦" not in rule
        assert rule.endswith("this factor stays")
    else:
        assert "⟦" in rule
        assert re.search(r"= 2\(y1? − t1?\)$" if "unhalved" in head else r"= y1? − t1?$", rule)


def test_the_error_s_own_factors_are_in_the_derivation(qapp):
    project = make_project(head="many-outputs")
    assert derivation(with_penalties(project, target_weights=(0.5, 3.0)), 1).endswith("= r2(y2 − t2)")
    for name in (name for name, head in HEADS.items() if head.function == "linear"):
        other = Project.start(replace(project.experiment, head=name))
        has_half = other.objective.head.error(np.ones((2, 1)), np.zeros((2, 1))) == 1
        assert derivation(other).endswith("= y1 − t1" if has_half else "= 2(y1 − t1)")
    rules = [derivation(mixture_project(), unit) for unit in (1, 2, 5)]
    assert rules[0].endswith("= π2 − γ2")
    assert "⟦σ2⟧" in rules[2]


def test_an_output_that_rounds_to_0_is_not_divided_by(qapp):
    for project in map(
        Project.start, (variant.experiment for variant in lesson("the-slope-cancels").variants)
    ):
        sure = project.with_weights(1000 * project.weights)
        assert "too small for the computer" in written(frame_of(sure, "output"))
        assert_table_adds_up(frame_of(sure, "sum"))


def test_what_the_update_adds_to_the_paths_is_said(qapp):
    project, link = with_training(make_project(links="everything"), batch=3), Link(1, 0, 0, 0)
    frame = frame_of(project, "sum", link=link, on_batch=True, digits=9)
    text = written(frame)
    mean, penalty = (
        worked_out(re.search(f"{words} ({NUMBER})", text)[1]) for words in ("which is", "own term,")
    )
    assert mean + penalty == near(frame.walk.trace.gradient_sum(link).total)
    assert "3 links share" in text
    assert "frozen" in written(frame_of(project, "sum", link=Link(1, 1, 0, 0)))


def on_link(graph, link):
    path = graph.places.path(graph.places.number_of[link])
    points = (QPointF(path.pointAtPercent(share / 20).toPoint()) for share in range(5, 18))
    return next(point for point in points if graph.thing_at(point) == link)


def test_a_student_nudges_a_weight_and_walks_through_the_stages(open_app):
    app = open_app(start("one-weight-two-paths"), (1280, 720), [WHY], view="backprop")
    page, before = app.view("backprop").reading, app.project
    app.slide("Nudge", NUDGES.index(-0.3))
    why = app.state.frame.reading.why
    assert why.nudge.size == pytest.approx(-0.3, abs=0.011)
    assert why.nudge.error_change > 0
    assert (page.graph.wave.startValue(), page.graph.wave.endValue()) == (0, 4)
    assert page.graph.describe((2, 1)).endswith(f"▲ {why.nudge.changes[2][1]:.3f}")

    app.press("Right", "Right")
    assert "The sum is the gradient" in page.board.content.text
    lower = [area for area, spot in page.board.spots if spot.path][1]
    app.hover(page.board, lower.center())
    assert page.graph.marks.lit_links(page.graph.places.links) == [
        Link(1, 0, 0, 0),
        Link(2, 1, 1, 0),
        Link(3, 0, 2, 1),
    ]
    app.hover(page.bar)
    assert len(page.graph.marks.lit_links(page.graph.places.links)) == 5

    saved = []
    for _ in range(3):
        app.press("Right")
        saved += re.findall(r"(\d+) saved", page.board.content.text)
        assert page.board.content.height <= page.board.height()
    assert saved == ["5", "9", "11"]
    assert not page.slider.isVisible()
    app.press("End")
    assert page.board.title == "Where the output’s δ comes from"
    assert app.project is before


@pytest.mark.slow
def test_the_readings_keep_each_other_s_place(open_app, tmp_path):
    app = open_app(make_project("prelu"), view="backprop", stop=Stop(Phase.BACKWARD, 2, 1))
    app.click("Why")
    page, (stage, why) = app.view("backprop").reading, app.state.frame.reading
    assert (stage, why.folding.layer, why.link.layer, why.link.unit) == ("fold", 2, 2, 1)

    link = Link(1, 2, 0, 1)
    app.click(page.graph, on_link(page.graph, link))
    stage, why = app.state.frame.reading
    assert (stage, why.folding.layer, why.link) == ("fold", 2, link)
    save_document(app.state.frame.document, app.state.options, tmp_path / "why.nnp")
    stage, why = compose(*open_document(tmp_path / "why.nnp")).reading
    assert (stage, why.folding.layer, why.link) == ("fold", 2, link)

    for source in (BIAS, ACTIVATION_PARAMETER):
        app.click(page.graph, page.graph.places.boxes[1, 0].center())
        assert app.state.frame.reading.why.link == Link(1, 0, source)
    app.click("By neuron")
    assert app.state.frame.walk.links == [Link(1, 0, ACTIVATION_PARAMETER)]
    app.state.look(stop=Stop(Phase.BACKWARD, 3, 0))
    app.click("Why")
    assert app.state.frame.reading.stage == "output"
    app.state.look_within("practice", on=True)
    app.settle().click("Practice by neuron")
    assert app.state.options.page.name == "neuron"


@pytest.mark.slow
@pytest.mark.usefixtures("chinese_font")
def test_the_keyboard_picks_nudges_and_points_in_chinese(open_app):
    app = open_app(start("one-weight-two-paths"), (1280, 720), [WHY], view="backprop")
    app.window.set_language(CHINESE)
    page = app.settle().view("backprop").reading

    def tab_to(widget):
        app.press("Shift")
        widget.setFocus(Qt.FocusReason.TabFocusReason)

    app.press("Right", "Right")
    tab_to(page.board.key_pointer)
    app.press(*["Left"] * 7, "Down")
    assert page.graph.spotlight == app.state.frame.reading.why.paths.largest[1]
    tab_to(page.slider.slider)
    assert page.graph.spotlight is None
    app.press("Right")
    tab_to(page.graph.key_pointer)
    app.press(*["Right"] * 4, "Left", "Return")
    stage, why = app.state.frame.reading
    assert (stage, why.nudge.size, why.link.layer) == ("sum", 0.11, 3)
    assert english_in_chinese(app.window, app.project.dataset) == set()
    assert not re.search("[A-Za-z]{3}", page.board.content.text)


def test_the_table_and_the_drawing_are_plotted(qapp, tmp_path):
    for name in ("paths.csv", "paths.svg", "paths.pdf", "nudge.png", "nudge.csv"):
        assert main(["plot", "one-weight-two-paths", name.partition(".")[0], str(tmp_path / name)]) == 0
    _, *paths, total = csv.reader((tmp_path / "paths.csv").read_text("utf-8-sig").splitlines())
    products = [math.prod(map(float, row[2:-1])) for row in paths]
    assert products == pytest.approx([-0.481, 0.251], abs=5e-4)
    assert float(total[-1]) == pytest.approx(sum(products))
    assert "−0.230" in (tmp_path / "paths.svg").read_text("utf-8")
    assert float((tmp_path / "nudge.csv").read_text("utf-8").split(",")[-1]) == pytest.approx(-0.02, abs=1e-4)


@pytest.mark.slow
def test_the_paths_of_every_saved_project_are_plotted(qapp, tmp_path):
    for saved in (Path(__file__).parents[3] / "files" / "saved").glob("format-*.nnp"):
        for name in ("paths", "nudge"):
            assert main(["plot", str(saved), name, str(tmp_path / "out.svg")]) == 0
