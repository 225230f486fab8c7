"""What looks and works alike on all pages, and what must fit at 1366 × 768."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence, QPainter, QPainterPath, qGray
from PySide6.QtWidgets import QApplication, QDialog

from playground.course.lessons import lesson
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.topics.backprop.stops import Phase
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization
from playground.ui.base.language import CHINESE, speaking_here
from playground.ui.base.text import listed
from playground.ui.base.theme import Theme
from playground.ui.figures.network.additions import draw_darkness
from playground.ui.figures.notation import symbol
from playground.ui.shell.tasks import Tasks
from playground.ui.widgets.math_lines import MathLine, Typesetting

pytestmark = pytest.mark.slow


def with_all_additions():
    hidden = (Dense(4, dropout=0.4, norm="layer"), Dense(4, dropout=0.3, residual=1))
    training = Training("adamw", 0.01, schedule="cosine", clip=0.5)
    experiment = Experiment(
        architecture=Architecture(hidden=hidden), training=training, regularization=Regularization(l2=0.01)
    )
    return Project.start(experiment).train(3)


def test_every_stepper_stands_above_the_figures(open_app):
    app = open_app(Project.start(Experiment()))
    relatives = ("Basis functions", "Hopfield", "Boltzmann", "Restricted Boltzmann")
    for place in [("Backprop",), ("Autodiff",), *(("Relatives", page) for page in relatives)]:
        view = app.go_to(*place)
        bottom = view.bar.mapTo(view, QPoint(0, view.bar.height())).y()
        assert bottom <= min(card.mapTo(view, QPoint()).y() for card in view.cards), place


def test_undo_takes_back_a_drag_of_a_kernel_machine_s_slider(open_app):
    app = open_app(Project.start(Experiment()).train(5), view="relatives")

    def sliders():
        return app.control("Width r").value(), app.control("Cost C").value(), app.figure("SVM").subtitle

    first = sliders()
    app.slide("Width r", 15, 17)
    second = sliders()
    app.slide("Cost C", 8)
    third = sliders()
    assert len({first, second, third}) == 3
    app.step_epochs(1)
    for key, expected in [
        ("Ctrl+Z", second),
        ("Ctrl+Z", first),
        ("Ctrl+Shift+Z", second),
        ("Ctrl+Shift+Z", third),
    ]:
        app.press(key)
        assert (sliders(), app.project.epoch) == (expected, 6)


def test_the_update_with_all_additions_fits_and_has_letters_of_its_own(open_app):
    app = open_app(with_all_additions(), view="backprop")
    page, stops = app.workspace.view.page("neuron"), app.state.frame.walk.stops
    assert page.graph.additions.arcs
    app.state.look(stop=[stop for stop in stops if stop.phase == Phase.UPDATE][2])
    app.settle().wait(lambda: page.working.height() > 400)
    app.settle()
    assert page.network.scroller.verticalScrollBar().maximum() == 0
    assert page.working.numbers.verticalScrollBar().maximum() == 0
    assert r"\psi\,\eta" in page.working.explanation.symbols
    assert r"\kappa\,g" in page.working.explanation.symbols
    app.state.look(stop=stops[1])
    assert r"\xi" in app.settle().workspace.view.page("neuron").working.explanation.symbols


def test_the_schedule_s_button_says_what_is_on(open_app):
    app = open_app(Project.start(Experiment()))
    ways = {
        "off": {},
        "float32": {"precision": "float32"},
        "clip": {"clip": 1.0},
        "on": {"schedule": "cosine"},
    }
    for words, changes in ways.items():
        app.state.edit_settings("training", **changes)
        assert app.settle().control("Schedule, clipping and precision").text() == words
    assert "Schedule" in app.labels()


def test_a_choice_in_a_card_is_no_wider_than_it_needs(open_app):
    app = open_app(Project.start(Experiment(architecture=Architecture(hidden=(Dense(4, norm="batch"),)))))
    for place, name in [
        (("Activation", "Batches"), "Unit to show"),
        (("Regularize", "Priors"), "Input across"),
    ]:
        app.go_to(*place)
        assert app.control(name).width() <= 160


def test_the_sweep_resizes_layers_together_that_a_residual_link_joins(open_app):
    app = open_app(with_all_additions(), view="regularize")
    app.state.look_within("regularize", "sweeps", steps=2, starts=1, epochs=2)
    plot = app.settle().figure("Sweep")
    assert not plot.example
    networks = [trial.fit.project.network.architecture for trial in plot.sweep.trials]
    assert [(each.sizes, each.residual_links) for each in networks] == [
        ((2, size, size, 1), {2: 1}) for size in (1, 10)
    ]


def test_the_hint_of_the_keys_hides_no_plot(open_app):
    app = open_app(Project.start(Experiment()))
    app.press("F5", "F1")
    hall = app.workspace
    assert hall.hint.isVisible()
    tops = [card.figure.mapTo(hall, QPoint()).y() for card in hall.stage.cards]
    assert hall.hint.geometry().bottom() <= min(tops)
    assert hall.childAt(app.control("Go back (PageUp)").mapTo(hall, QPoint(2, 9))).accessibleName()


def test_no_subtitle_is_cut_short_on_the_pages_with_long_ones(open_app):
    app = open_app(Project.start(Experiment()).train(40), size=(1366, 768))
    bayes = [("Bayes", page) for page in ("Evidence", "Model comparison", "Three posteriors")]
    for place in [("Gradients", "Jacobian"), ("Regularize", "Sweeps"), *bayes]:
        subtitles = [card.subtitle for card in app.go_to(*place).cards]
        assert [each.full_text for each in subtitles if each.text() != each.full_text] == []


def test_the_axis_around_a_lone_result_stays_above_0(open_app):
    app = open_app(Project.start(Experiment()).train(40))
    app.go_to("Compare", "By value")
    assert app.figure("At the last epoch").box.viewRange()[1][0] > 0


def test_a_dropped_unit_is_crossed_out_in_the_dark_theme(open_app):
    app = open_app(with_all_additions())
    app.press("Ctrl+D")
    graph = app.train.graph
    image, darkness = graph.grab().toImage(), {1: np.array([1.0, 0.0, 0.0, 0.0])}
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_darkness(painter, graph.theme, graph.places, darkness, is_round=False)
    assert image.pixelColor(graph.places.boxes[1, 0].center().toPoint()).lightnessF() > 0.6


def test_every_class_color_shows_on_the_dark_ground():
    theme = Theme(dark=True)
    assert min(qGray(theme.class_color(n).rgb()) for n in range(10)) > 2.5 * qGray(theme.color("card").rgb())


def test_every_entry_of_the_teach_menu_has_a_key_of_its_own(app):
    (menu,) = [each.menu() for each in app.window.menuBar().actions() if each.text() == "&Teach"]
    keys = [QKeySequence.mnemonic(each.text()).toString() for each in menu.actions() if each.text()]
    assert all(keys)
    assert len(set(keys)) == len(keys)


def test_the_window_gets_the_keyboard_when_a_task_closes_its_dialog(app):
    dialog, may_end = QDialog(app.window), threading.Event()
    dialog.open()
    Tasks(dialog).run("Working", lambda _: may_end.wait(30), lambda _: dialog.accept())
    app.wait(lambda: (active := QApplication.activeWindow()) and active.windowTitle() == "Working")
    may_end.set()
    app.wait(dialog.isHidden)
    app.wait(app.window.isActiveWindow)


def test_undo_takes_back_each_setting_of_a_boltzmann_machine(open_app):
    app = open_app(Project.start(Experiment()))
    seed = app.go_to("Relatives", "Boltzmann").page("boltzmann").panel.seed

    def shown():
        exact = app.figure("Sampled against exact").subtitle
        return app.control("Temperature").value(), seed.value(), exact

    first = shown()
    app.slide("Temperature", 10, 12)
    second = shown()
    app.enter(seed, "7")
    app.choose("Chains", "Many chains")
    assert len({first, second, shown()}) == 3
    for keys, expected in [(["Ctrl+Z"] * 2, second), (["Ctrl+Z"], first), (["Ctrl+Shift+Z"], second)]:
        app.press(*keys)
        assert (shown(), app.control("Chains").currentText()) == (expected, "One long chain")


def test_the_momentum_and_a_normalization_share_no_letter(open_app):
    hidden = (Dense(3, norm="layer"),)
    experiment = Experiment(architecture=Architecture(hidden=hidden), training=Training("momentum"))
    app = open_app(Project.start(experiment), view="backprop")

    def symbols(phase):
        stops = app.state.frame.walk.stops
        app.state.look(stop=next(stop for stop in stops if (stop.phase, stop.layer) == (phase, 1)))
        return app.settle().workspace.view.page("neuron").working.explanation.symbols

    assert r"\mu" in symbols(Phase.FORWARD)
    assert r"v \leftarrow \rho\,v" in symbols(Phase.UPDATE)
    assert r"\langle \hat{\delta }\rangle" in symbols(Phase.BACKWARD)


def test_a_long_notice_leaves_a_lesson_s_buttons_free(open_app):
    app = open_app(Project.start(Experiment()), size=(1366, 768))
    app.open_lesson(lesson("sweeps"), guided=True)
    app.state.noticed.emit("The homework is in its folder. " * 8)
    notice, stage = app.workspace.notice, app.workspace.stage
    assert stage.rect().contains(notice.geometry().translated(-stage.mapTo(app.workspace, QPoint())))


def test_a_list_has_the_comma_of_its_language():
    assert listed(["L1", "L2"]) == "L1, L2"
    with speaking_here(CHINESE):
        assert listed(["L1", "L2"]) == "L1、L2"


def test_the_hat_of_a_delta_stands_clear_of_the_letter(qapp):
    letter, hat = Typesetting(Theme(), [MathLine(symbol("δ\u0302").html)], 200).runs

    def outline(run):
        path = QPainterPath()
        path.addText(run.start, run.font, run.text)
        return path.boundingRect()

    assert outline(hat).bottom() < outline(letter).top()


def test_the_difference_quotients_lie_inside_their_card(open_app):
    app = open_app(Project.start(Experiment()), size=(1366, 768))
    area = app.go_to("Autodiff", "Numerical").page("numerical").lines.parentWidget().parentWidget()
    assert area.parentWidget().rect().contains(area.geometry())
    assert area.verticalScrollBar().maximum() == 0
