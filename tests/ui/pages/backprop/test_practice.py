"""Practice through real events, and the sheets and the file that hand an exercise out."""

import re

import pytest
from file_dialogs import naming
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from playground.course.lessons import lesson
from playground.course.practice.exercises import KINDS, experiment_of
from playground.course.practice.quiz import Quiz
from playground.course.practice.record import Exercise, Practice
from playground.project import Project
from playground.topics.backprop.stops import Phase
from playground.topics.backprop.walk import stops_of, trace_example, walk_to
from playground.ui.pages.backprop.graph import BackpropGraph
from playground.ui.pages.backprop.practice.wording import explain_question
from playground.ui.runtime.options import Options
from playground.ui.shell.export import exercise as sheets
from playground.ui.shell.export.sheet import Sheet
from playground.ui.shell.export.solution import markdown


def tally(view):
    return [int(count.text()) for count in view.side.practice.counts]


def on_screen(app):
    """All text of the window, the graph, the formula card, the plot's legend and the graph's CSV."""
    view = app.view("backprop").reading
    with Sheet(BackpropGraph, app.state.frame) as sheet:
        drawn = re.findall(r">([^<]+)</text>", sheet.svg().decode())
    legend = [key.text for key in app.figure("logistic").legend.keys]
    table = [
        f"{value:.6f}"
        for _, values in app.figure("Network").numbers()[1:]
        for value in values
        if value is not None
    ]
    return " ".join([*app.labels(), *drawn, view.working.numbers.text(), *legend, *table])


@pytest.mark.slow
def test_a_student_types_through_the_classroom_example(open_app):
    app = open_app(size=(1280, 720))
    app.open_lesson(lesson("backprop-classroom"))
    view = app.view("backprop").reading
    box, plot = view.working.answer, app.figure("logistic")
    assert "0.473889" in on_screen(app)
    app.click("Practice")
    assert not view.side.example.isVisible()
    app.press("Return")
    assert not re.search(r"0\.7\b|0\.3318|0\.473889", on_screen(app))
    assert not plot._dot.isVisible()
    assert not plot._tangent.isVisible()
    assert plot.read_out(QPointF(-0.7, 0)) == ""
    for typed, reply in (
        ("", "Type the number first"),
        ("1,5", "is not a number"),
        ("-0.3", "without the bias"),
    ):
        app.type(typed)
        assert reply in box.reply.text()
    app.type("-0.7")
    assert (box.reply.text(), tally(view)) == ("✓ −0.7 is right.", [0, 1, 0])
    assert view.side.practice.slips.text() == "Slips: missing bias ×1"
    assert "0.3318" not in on_screen(app)

    # Faster than the window can follow.
    for typed in ("0.331812", "0.1", "0.524979", "-0.104540", "0.473889", "0.138396"):
        QTest.keyClicks(app.control("Your answer"), typed)
        QTest.keyClick(app.control("Your answer"), Qt.Key.Key_Return)
    assert tally(app.settle().view("backprop").reading) == [6, 1, 0]

    assert not view.working.symbols.isVisible()
    app.press("Ctrl+T")
    assert view.working.symbols.isVisible()
    assert "(1 − " not in view.working.numbers.text()
    app.press("Ctrl+T")
    assert "(1 − " in view.working.numbers.text()
    assert "0.13116" not in on_screen(app)
    app.press("Ctrl+G")
    assert "0.131169" in view.working.numbers.text()
    assert (tally(view), app.control("Your answer").text()) == ([6, 1, 1], "")

    # The arrows and the mouse still move along the walk, and the keyboard stays with the answer.
    app.press("Right")
    assert "0.00872" not in on_screen(app)
    app.click(view.bar.timeline, view.bar.timeline.position_of(8))
    app.click(app.figure("Network"), QPoint(3, 3))
    assert app.state.frame.quiz.asked.kind == "gradient"
    assert "0.04352" not in on_screen(app)
    app.type("0.043523")
    assert "wrong sign" in box.reply.text()
    app.click(view.bar.timeline, view.bar.timeline.position_of(19))
    assert app.control("Your answer").text() == ""
    assert "0.2608" not in on_screen(app)
    app.type("-0.260829")
    app.press("End")
    assert "0.11749" not in on_screen(app)

    app.press("Ctrl+D")
    view = app.view("backprop").reading
    app.type("0.117492")
    assert tally(view) == [8, 1, 1]
    app.click("Start over")
    assert (tally(view), view.bar.timeline.index) == ([0, 0, 0], 0)
    app.click("Practice")
    assert view.side.example.isVisible()
    assert not view.working.answer.isVisible()
    app.press("Right")
    assert "0.331812" in view.working.numbers.text()


@pytest.mark.slow
def test_typing_neither_spends_a_hint_nor_gives_up(open_app):
    app = open_app()
    app.open_lesson(lesson("simple-example"))
    view = app.view("backprop").reading
    app.press("Return")
    before = app.state.frame.quiz
    for word in ("tanh", "log", "sigmoid", "exp"):
        app.press("Ctrl+A", *word.upper())
        assert app.control("Your answer").text() == word
    # Nor with the keyboard elsewhere, as after a slip of the Tab key.
    app.press("Tab", "H", "G")
    after = app.state.frame.quiz
    assert (after.asked, after.attempt, after.walk.stop) == (before.asked, before.attempt, before.walk.stop)
    for button, key in (
        (app.control("Hint: formula (Ctrl+T)"), "Ctrl+T"),
        (app.control("Give up (Ctrl+G)"), "Ctrl+G"),
    ):
        assert QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) in button.text()
    app.press("Ctrl+T")
    assert app.state.frame.quiz.attempt.hints == 1
    app.press("Ctrl+G")
    assert tally(view) == [0, 0, 1]


@pytest.mark.slow
def test_a_lecturer_hands_out_an_exercise(open_app, tmp_path):
    app = open_app(view="backprop", practice=Practice(True))
    app.click("New exercise…")
    app.choose("Kind", KINDS["softmax"].label)
    app.choose("Layers", "3–2–3")
    app.enter(app.dialog.seed, "7")
    assert app.project.experiment == experiment_of(Exercise("softmax", "large", 7))
    app.press("Return", "Ctrl+G")
    assert tally(app.view("backprop").reading) == [0, 0, 1]
    for name, entry in (
        ("q.pdf", "Question sheet as PDF…"),
        ("s.md", "Solution sheet as Markdown…"),
        ("e.nnp", "Project that opens in practice…"),
    ):
        with naming(app, tmp_path / name):
            app.export("Exercise", entry)
    assert (tmp_path / "q.pdf").read_bytes().startswith(b"%PDF")
    assert "Backpropagation exercise".encode("utf-16-be") + b")" in (tmp_path / "q.pdf").read_bytes()
    assert (tmp_path / "s.md").read_text("utf-8").startswith("# Backpropagation exercise 7: solution")
    app.state.edit_settings("training", optimizer="adam")
    with naming(app.settle()):
        app.export("Exercise", "Question sheet as PDF…")
    assert "A sheet needs a question for every step" in app.notice

    student = open_app()
    student.drop(tmp_path / "e.nnp")
    view = student.view("backprop").reading
    assert (view.side.practice.subtitle.full_text, tally(view)) == ("", [0, 0, 0])
    assert student.state.options.practice.exercise is None
    student.press("Return")
    student.type(str(student.state.frame.walk.trace.net_input((1, 0))))
    assert tally(view) == [1, 0, 0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_question_sheet_holds_only_what_is_given_and_the_solution_every_answer(qapp, kind):
    exercise, options = Exercise(kind, "medium", 3), Options(digits=4)
    trace = trace_example(Project.start(experiment_of(exercise)), 0)[0]
    walk = walk_to(trace, 0, "layer", options.stop)
    answers = [question.answer for _, question in sheets.all_questions(walk)]
    text = markdown(sheets.question_sheet(walk, options, {})).decode()
    assert text.startswith("# Backpropagation exercise\n")
    given, tasks = text.split("## 1. Forward")

    def values(part):
        return [float(each) for each in re.findall(r"(?:=|\\leftarrow) +\{(-?[\d.]+)\}", part)]

    assert values(given) == [
        *trace.inputs,
        *trace.targets,
        *(w for _, w in trace.project.experiment.initialization.typed),
    ]
    assert not re.search(r"\d\.\d", tasks)
    assert tasks.count(r"\underline") == len(answers)
    key = markdown(sheets.solution_sheet(walk, options, {}, exercise, lambda _: None)).decode()
    assert values(key.split("## The weights")[0]) == pytest.approx(answers, abs=5.1e-5)


@pytest.mark.parametrize(
    "name", ["backprop-mazur", "recurrent-memory", "inverse-problem", "soft-weight-sharing"]
)
def test_no_hint_has_the_result_whatever_the_network(qapp, name):
    found = lesson(name)
    project = Project.start(
        found.variants[-1].experiment if name == "inverse-problem" else found.opening
    ).train(1)
    trace, options, phases = trace_example(project, 0)[0], Options(digits=8), set()
    stops = stops_of(project, "weight")
    for stop in (stops[n] for n in range(0, len(stops), max(len(stops) // 30, 1))):
        walk = walk_to(trace, 0, "weight", stop)
        quiz = Quiz.at(walk, Practice(True), options.digits)
        while quiz.asked:
            phases.add(stop.phase)
            for _ in range(3):
                rows = explain_question(quiz, options, {}).rows
                assert re.search(r"[=←] \?$", rows[-1].math.html)
                assert not any(row.check for row in rows)
                quiz = Quiz.at(walk, quiz.hinted(), options.digits)
            quiz = Quiz.at(walk, quiz.answered(quiz.asked.answer)[0], options.digits)
    assert Phase.FORWARD in phases
