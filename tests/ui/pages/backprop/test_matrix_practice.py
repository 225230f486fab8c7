"""Practice in matrix form through real events, and its sheets."""

import re
from typing import get_args

import numpy as np
import pytest
from file_dialogs import naming
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication

from playground.course.lessons import lesson
from playground.course.own_lessons import typed_line
from playground.course.practice.exercises import KINDS, experiment_of
from playground.course.practice.record import Exercise, Practice, Reply, Slip
from playground.progress import unobserved
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import stops_of
from playground.ui.base.language import CHINESE, ENGLISH
from playground.ui.base.theme import Theme
from playground.ui.pages.backprop.matrices.figure import MatricesFigure
from playground.ui.pages.backprop.practice.wording import REPLIES, reply_words, tolerance_words
from playground.ui.runtime.document import Document
from playground.ui.runtime.frame import compose
from playground.ui.runtime.options import Options
from playground.ui.shell.author.capture import copy_of


def page(app):
    return app.view("backprop").reading


def paste(app, matrix):
    QApplication.clipboard().setText("\n".join("\t".join(f"{x:.4f}" for x in row) for row in matrix))
    app.press("Ctrl+V", "Return")


@pytest.mark.slow
def test_from_the_default_network_through_a_whole_exercise_and_back(open_app, tmp_path):
    app = open_app(size=(1280, 720), view="backprop", letters="nndl")
    own = app.project
    app.click("As matrices")
    app.click("Practice")
    assert app.dialog is None
    experiment, box = app.project.experiment, page(app).answer
    first, second = np.reshape([w for _, w in experiment.initialization.typed], (2, 2, 3))
    x, t = (np.transpose(each) for each in (experiment.data.source.inputs, experiment.data.source.targets))
    (w1, b1), (w2, b2) = (np.hsplit(each, [2]) for each in (first, second))
    a = np.tanh(z := w1 @ x + b1)
    d2 = (y := w2 @ a + b2) - t
    d1 = (1 - a**2) * (w2.T @ d2)

    app.press("Return")
    app.type("1x2")
    assert "shape of the transpose" in box.reply.text()
    app.type("2*1")
    figure = page(app).figure
    assert box.field.geometry().contains(figure.place_of(app.state.frame.quiz.blank.matrix, (0, 0)).toPoint())
    app.type(f"{z[0, 0]:.4f}+sin(pi)")
    app.click("By neuron")
    assert app.state.frame.quiz.asked.key == "activity 1 0"
    app.type(f"{a[0, 0]:.4f}")
    app.click("As matrices")
    for answer in (z[1:], a, None, "2x1", y, None, [[0.5 * (d2**2).sum()]], None, d2, None, "2,2", w2):
        app.type(answer or "") if answer is None or isinstance(answer, str) else paste(app, answer)
    assert box.reply.text().startswith("2 of 4 are right.")
    assert "in place of Wᵀ" in box.reply.text()
    paste(app, w2.T)
    paste(app, 1 - z**2)
    assert "1 − z², with the net input" in box.reply.text()
    for answer in (1 - a**2, d1, None, "2x2", d2 @ a.T, d2):
        app.type(answer or "") if answer is None or isinstance(answer, str) else paste(app, answer)
    assert app.state.frame.quiz.asked is None
    assert app.state.frame.quiz.tally[:3] == (22, 5, 0)

    with naming(app, tmp_path / "e.nnp"):
        app.export("Exercise", "Project that opens in practice…")
    with naming(app, tmp_path / "s.md"):
        app.export("Exercise", "In matrix form", "Solution sheet as Markdown…")
    text = (tmp_path / "s.md").read_text("utf-8")
    table = [re.findall(r"\$\{(-?[\d.]+)\}\$", line) for line in text.splitlines() if line.startswith("| $")]
    old, gradient = (
        np.vstack([first, second]).ravel(),
        np.vstack([d1 * [*x[:, 0], 1], d2 * [*a[:, 0], 1]]).ravel(),
    )
    expected = np.transpose([old, gradient, old - experiment.training.rate * gradient])
    assert np.array(table, float) == pytest.approx(expected, abs=5.1e-5)

    app.click("Why")
    assert not page(app).graph.isVisible()
    app.click("Practice as matrices")
    app.click("Use my network")
    assert app.project is own
    assert app.state.frame.quiz is not None
    app.drop(tmp_path / "e.nnp")
    assert (app.state.options.page.name, app.state.frame.quiz.tally[:3]) == ("matrices", (0, 0, 0))


@pytest.mark.parametrize("kind", ["softmax", pytest.param("logistic", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_no_grid_read_out_or_hint_has_an_answer_before_it_is_settled(qapp, kind):
    document = Document(Project.start(experiment_of(Exercise(kind, "square", 2))))
    options, figure = (
        Options(digits=6, practice=Practice(True)).showing("backprop", "matrices"),
        MatricesFigure(Theme(False, 1.0)),
    )
    figure.resize(1100, 400)
    for stop in list(stops_of(document.project, "layer"))[1:]:
        options = options.changed(stop=stop)
        assert compose(document, options).quiz.asked
        while (quiz := (frame := compose(document, options)).quiz).asked:
            figure.present(frame)
            grid, cell = figure.shown.grid_of(quiz.blank.matrix), quiz.blank.cell
            assert np.isnan(grid.shown[cell])
            assert grid.is_veil == bool(quiz.asked.shape)
            assert not re.search(r"\d", figure.words_at(figure.place_of(quiz.blank.matrix, cell)))
            assert quiz.asked.shape or figure.sum_shown.html.endswith("?")
            options = options.changed(practice=quiz.given_up() if quiz.attempt.hints == 2 else quiz.hinted())


@pytest.mark.slow
@pytest.mark.usefixtures("chinese_font")
def test_every_reply_fits_in_both_languages(open_app):
    assert set(get_args(Slip)) < set(REPLIES)
    app = open_app(size=(1280, 720))
    app.open_lesson(lesson("practice-in-matrix-form"))
    app.state.look(stop=Stop(Phase.BACKWARD, 2))
    for language in (ENGLISH, CHINESE):
        app.window.set_language(language)
        for name in ("matrices", "neuron"):
            app.state.look_within("backprop", page=name)
            shown = page(app.settle())
            reply = (shown.answer if name == "matrices" else shown.working.answer).reply
            assert app.window.rect().contains(QRect(reply.mapTo(app.window, QPoint()), reply.size()))
            for verdict in REPLIES:
                words = reply_words(Reply(Stop(), -0.123456789012, verdict, (10, 12)), "nndl")
                needed = reply.fontMetrics().boundingRect(reply.rect(), Qt.TextFlag.TextWordWrap, words)
                assert needed.height() <= reply.height()


def test_a_tolerance_has_few_zeros(qapp):
    assert [tolerance_words(each) for each in (0.0002, 8e-7)] == ["within ±0.0002", "within ±8 × 10⁻⁷"]


def test_a_new_exercise_in_the_stand_in_leaves_the_project_alone(open_app):
    app = open_app(view="backprop")
    own = app.project
    app.click("Practice")
    app.click("New exercise…")
    app.choose("Kind", KINDS["logistic"].label)
    app.choose("Questions", "As matrices")
    app.click("Open")
    assert (app.state.frame.quiz.exercise, app.state.options.page.name) == (
        Exercise("logistic", "square", 2),
        "matrices",
    )
    app.click("Practice")
    assert app.project is own
    assert app.state.frame.quiz is None


def test_the_solution_of_a_batch_has_a_column_for_each_example(open_app, tmp_path):
    app = open_app(view="backprop", on_batch=True)
    with naming(app, tmp_path / "s.md"):
        app.export("Worked solution", "Markdown in matrix form…")
    size = app.state.frame.walk.trace.batch.size
    assert size > 1
    assert rf"\begin{{array}}{{{'r' * size}}}" in (tmp_path / "s.md").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_small_exercise_leads_back_to_the_user_s_own_lesson(open_app, is_deleted):
    app, own = open_app(), copy_of(lesson("convolution-digits"), typed_line("Mine"), unobserved)
    app.state.lessons.open(own)
    app.settle()
    app.go_to("Backprop")
    app.click("Practice")
    assert app.state.desk.shown == "practice-in-matrix-form"
    if is_deleted:
        app.state.lessons.drop(own)
    app.click("Practice")
    assert app.state.desk.shown == (None if is_deleted else own.id)
