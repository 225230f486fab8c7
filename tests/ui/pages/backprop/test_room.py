"""On a small laptop, under a lesson's banner, no formula is cut off and no label covers anything."""

import unicodedata
from itertools import combinations, pairwise

import pytest
from cases import make_project, with_training
from mixture_cases import mixture_project
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication
from room_checks import covered, cut_off, scrolls
from step_cases import map_project

from playground.course.lessons import lesson, lessons
from playground.course.practice.exercises import experiment_of
from playground.course.practice.record import Exercise
from playground.experiment import Experiment
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import stops_of
from playground.training.optimizers.table import OPTIMIZERS
from playground.ui.figures.network.flow import TICKS
from playground.ui.pages.backprop.graph import SolutionGraph
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.export.sheet import Sheet
from playground.ui.widgets.controls import button

LAPTOP = (1366, 768)
DEFAULT = Project.start(Experiment())


def under_a_banner(open_app, project=DEFAULT):
    app = open_app(size=LAPTOP, view="backprop")
    app.state.lessons.open(lesson("backprop-classroom"))
    app.state.change(lambda _: project)
    app.state.look(digits=3)
    return app.settle(), app.view("backprop").reading


def show(app, **options):
    app.state.look(**options)
    reading = app.settle().view("backprop").reading
    assert cut_off(reading.working) + covered(reading.graph) == [], options
    assert not reading.network.scroller.verticalScrollBar().isVisible(), options
    return reading


def written(label):
    symbol = label.symbol.replace("<sub>", "_").replace("</sub>", "")
    return unicodedata.normalize("NFKC", symbol) + label.text


def assert_walk_fits(app, stride, stops, may_scroll=False, **options):
    """Gives the card's height at each stop."""
    heights = []
    for stop in stops:
        reading = show(app, stride=stride, stop=stop, **options)
        if scrolls(reading.working):
            assert may_scroll, (stride, stop, options)
            assert reading.working.height() == reading.most_room
        heights.append((stop.phase, reading.working.height()))
    assert all(a[1] <= b[1] for a, b in pairwise(heights) if a[0] == b[0])
    return [height for _, height in heights]


def one_of_each_kind(project, stride):
    stops = stops_of(project, stride)
    return {(s.phase, s.layer, s.softmax, s.link and s.link.joins_units): s for s in stops}.values()


@pytest.mark.slow
def test_the_drawing_gives_way_to_long_working_and_takes_its_room_back(open_app):
    app, reading = under_a_banner(open_app, with_training(DEFAULT, optimizer="adam"))
    stops = [
        Stop(Phase.FORWARD, 2, 1),
        Stop(Phase.UPDATE, 2, 1),
        Stop(Phase.UPDATE, 1, 0),
        Stop(Phase.AFTER, 3),
    ]
    usual, most, kept, last = assert_walk_fits(app, "node", stops, digits=6)
    assert usual == last < most == kept
    assert_walk_fits(app, "layer", [Stop(Phase.GRADIENT, 2)])
    assert len({corner.x() for corner, _ in reading.working.numbers.block.parts}) == 2

    # Forty-five rows cannot fit. They scroll by whole rows, also from the keyboard, down to the last.
    assert_walk_fits(app, "layer", [Stop(Phase.UPDATE, 2)], may_scroll=True)
    numbers = reading.working.numbers
    assert len(reading.graph.places.boxes) == 10
    numbers.setFocus()
    app.press("Down")
    assert numbers.shown_lines.start == numbers.block.breaks[1]
    app.press("PgDown", "PgDown")
    assert numbers.shown_lines.stop == numbers.block.breaks[-1]
    assert cut_off(reading.working) == []


@pytest.mark.slow
def test_labels_are_in_real_notation_and_a_spotlight_shows_in_a_low_drawing(open_app):
    app, reading = under_a_banner(open_app, Project.start(lesson("backprop-classroom").opening))
    graph = show(app, stop=Stop(Phase.GRADIENT, 2, 0), digits=6).graph
    # The published delta, and its product with the published activity 0.524979.
    assert written(graph.labels.deltas[2, 0]) == "δ_1 = −0.131169"
    assert written(graph.labels.weights[Link(2, 0, 1, 1)]) == "∂E/∂w_12 = −0.068861"
    reading = show(app, letters="nndl")
    graph = reading.graph
    assert written(graph.labels.weights[Link(2, 0, BIAS)]) == "∂L/∂b_1 = −0.131169"

    app.state.change(lambda _: DEFAULT)
    show(app, stride="layer", stop=Stop(Phase.BACKWARD, 1), digits=3)
    reading.give_room(1000)
    graph.light(lit := frozenset(Link(2, unit, 1, 1) for unit in range(3)))
    app.settle()
    assert (graph.height() <= 150, len(graph.places.boxes), covered(graph)) == (True, 10, [])
    assert set(graph.labels.arrows) == lit <= set(graph.labels.weights)
    picture, boxes = graph.grab().toImage(), graph.places.boxes

    def fill(unit):
        return picture.pixelColor(QPoint(round(boxes[unit].center().x()), round(boxes[unit].top()) + 3))

    assert (fill((1, 1)), fill((1, 0))) == (graph.theme.color("backward"), graph.theme.color("card"))
    assert fill((2, 0)) not in (fill((1, 1)), fill((1, 0)))


@pytest.mark.parametrize("digits", [3, 6])
def test_a_worked_solutions_graph_has_every_weight(qapp, digits):
    for project in (DEFAULT, Project.start(experiment_of(Exercise("softmax", "large", 7)))):
        options = Options(view="backprop", stride="layer", stop=Stop(Phase.BACKWARD, 1), digits=digits)
        with Sheet(SolutionGraph, compose(Document(project), options)) as sheet:
            labels = sheet.figure.labels.weights
            assert covered(sheet.figure) == []
            assert set(labels) == set(project.network.layout.links)
            for link, label in labels.items():
                assert float(label.number.replace("−", "-")) == pytest.approx(project.weight(link), abs=1e-3)


@pytest.mark.slow
def test_dots_travel_with_the_numbers_redraw_little_and_come_to_rest(open_app, monkeypatch):
    app = open_app(size=LAPTOP, view="backprop", stride="weight")
    graph = app.figure("Network")
    flow, drawings = graph.flow, []
    monkeypatch.setattr(graph, "draw", lambda painter, draw=graph.draw: drawings.append(draw(painter)))
    for stop, direction in ((Stop(Phase.FORWARD, 3, 0), 1), (Stop(Phase.BACKWARD, 2, 1), -1)):
        show(app, stop=stop)
        assert flow.is_moving
        flow.advance()
        before = flow.dots
        flow.advance()
        moves = [b - a for a in before for b in flow.dots if (b - a).manhattanLength() < 5]
        assert moves
        assert all(direction * move.x() > 0 for move in moves)
    drawings.clear()
    for _ in range(TICKS):
        if flow.is_moving:
            flow.advance()
            QApplication.processEvents()
    assert (flow.is_moving, flow.dots) == (False, [])
    assert 1 <= len(drawings) <= 2
    show(app, stop=Stop(Phase.FORWARD, 1, 0))
    app.press("Ctrl+1")
    assert not flow.is_moving


@pytest.mark.slow
def test_the_activation_card_says_what_the_slope_does(open_app):
    app = open_app(make_project(), view="backprop", stop=Stop(Phase.BACKWARD, 2, 0))
    plot = app.view("backprop").reading.activation.figure
    assert "scales" in plot.caption
    app.state.look(stop=Stop(Phase.BACKWARD, 3, 0))
    words = {"two-classes": "cancels", "softmax": "cancels", "one-output": "slope of 1"}
    for head, word in (words | {"logistic-squared": "scales", "softmax-squared": "All outputs"}).items():
        app.state.change(lambda _, head=head: make_project(head=head))
        app.settle()
        assert word in plot.caption
        assert ("cancels" in plot.legend.keys[-1].text) == (word == "cancels")


@pytest.mark.slow
def test_four_tabs_and_the_batchs_numbers_fit_the_narrowest_window(open_app):
    app = open_app(size=(1240, 690), view="backprop", on_batch=True, digits=10, stride="weight")
    view = app.view("backprop")
    for name in {"As matrices", "Why", "As code"} - {tab.text() for tab in view.tabs.values()}:
        view.top.itemAt(0).layout().addWidget(button(name, None, "chip"))
    app.settle()
    assert app.window.minimumSizeHint().width() <= 1240
    names = view.bar.timeline.name_places()
    assert {Phase.INPUT, Phase.BACKWARD, Phase.GRADIENT} <= {span.phase for span, _ in names}
    assert all(box.right() <= view.bar.timeline.width() for _, box in names)

    table = view.reading.side.batch.table
    model, metrics = table.model(), QFontMetrics(table.font())
    assert (model.rowCount(), model.columnCount()) == (10, 5)
    for column in range(model.columnCount()):
        texts = [model.index(row, column).data() for row in range(10)]
        assert max(map(metrics.horizontalAdvance, texts)) + 8 <= table.columnWidth(column)
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert table.viewport().height() % table.rowHeight(0) == 0
    app.click(table.viewport(), table.visualRect(model.index(2, 1)).center())
    assert app.state.frame.walk.trace.column == 2


@pytest.mark.slow
@pytest.mark.parametrize("stride", ["weight", "node", "layer"])
def test_every_stop_of_the_default_network_fits(open_app, stride):
    app, _ = under_a_banner(open_app)
    heights = assert_walk_fits(app, stride, stops_of(DEFAULT, stride))
    assert sum(a != b for a, b in pairwise(heights)) <= (2 if stride == "layer" else 0)
    for digits, on_batch in ((6, False), (3, True), (6, True)):
        stops, may_scroll = one_of_each_kind(DEFAULT, stride), on_batch and stride == "layer"
        assert_walk_fits(app, stride, stops, may_scroll, digits=digits, on_batch=on_batch)


@pytest.mark.slow
@pytest.mark.parametrize(
    "chosen", [each for each in lessons() if each.view == "backprop"], ids=lambda each: each.id
)
def test_every_backprop_lesson_fits(open_app, chosen):
    app = open_app(size=LAPTOP, view="backprop")
    app.state.lessons.open(chosen)
    for stride in ("weight", "node", "layer"):
        if app.settle().state.frame.options.page.name == "neuron":
            assert_walk_fits(app, stride, one_of_each_kind(app.project, stride))


@pytest.mark.slow
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizers_update_fits(open_app, optimizer):
    project = with_training(DEFAULT, optimizer=optimizer).train(1)
    app, _ = under_a_banner(open_app, project)
    for stride in ("weight", "node", "layer"):
        stops = [stop for stop in one_of_each_kind(project, stride) if stop.phase == Phase.UPDATE]
        # Adam and AdamW write the same three rows for each weight, so a whole layer of them scrolls.
        assert_walk_fits(app, stride, stops, optimizer in ("adam", "adamw") and stride == "layer", digits=6)


@pytest.mark.slow
@pytest.mark.parametrize("digits", [3, 6])
@pytest.mark.parametrize("kind", ["softmax", "mixture", "convolution"])
def test_other_heads_and_layers_fit(open_app, kind, digits):
    makers = {
        "softmax": lambda: make_project(head="softmax"),
        "mixture": lambda: mixture_project(components=3),
        "convolution": lambda: map_project("average"),
    }
    app, _ = under_a_banner(open_app, project := makers[kind]())
    for stride in ("weight", "node", "layer"):
        may_scroll = stride == "layer" and kind != "softmax"
        assert_walk_fits(app, stride, one_of_each_kind(project, stride), may_scroll, digits=digits)


@pytest.mark.slow
def test_autodiffs_formulas_fit_and_its_slopes_cover_nothing(open_app):
    app = open_app(size=LAPTOP)
    app.state.lessons.open(chosen := lesson("automatic-differentiation"))
    for variant in chosen.variants:
        app.state.lessons.open_variant(variant)
        page = app.settle().view("autodiff").page("graph")
        app.press("Home")
        for _ in range(int(page.walk.counter.text().split(" / ")[1])):
            graph, working = page.graph, page.working
            assert (cut_off(working), scrolls(working)) == ([], False)
            slopes = [label.box for label in graph.labels[len(graph.marks.derivatives) :]]
            assert len(slopes) == sum(slope is not None for slope in graph.marks.active.values())
            assert not any(a.box.intersects(b.box) for a, b in combinations(graph.labels, 2))
            assert not any(slope.intersects(box) for slope in slopes for box in graph.places.boxes.values())
            assert graph.marks.active or not graph.flow.is_moving
            app.press("Right")
