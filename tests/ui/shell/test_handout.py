import re

import pytest
from file_dialogs import naming
from msgspec import structs
from pdf_text import pages_of, squeezed
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication, QDialog

from playground.course.lessons import lesson
from playground.course.own_lessons import own_lesson, typed
from playground.course.steps import Choice, Move, Slip, Snapshot, Step
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.project import Project
from playground.ui.base import fonts
from playground.ui.base.text import tr
from playground.ui.runtime import analyst
from playground.ui.shell.author.capture import Sight, captured, copy_of
from playground.ui.shell.export import printed_parts
from playground.ui.shell.export.handout import stem_of
from playground.ui.shell.export.rehearsal import Rehearsal


@pytest.fixture
def trained(open_app):
    return open_app(Project.start(Experiment()).train(20))


def step_of(app, *names, zoom=(), **fields):
    step = captured(Sight(app.state.frame, dict.fromkeys(names, zoom)), typed("Title"), typed("Words"))
    return structs.replace(step, **fields)


def only(name, *numbers):
    whole = lesson(name)
    return structs.replace(whole, steps=tuple(whole.steps[number] for number in numbers))


def handout(app, path, made, with_answers=False):
    with naming(app, path):
        app.window.exports.lesson_handout(made, with_answers)
    assert app.notice == tr("Saved {name}.", name=path.name)
    return pages_of(path)


def has(text, *sentences):
    return all(squeezed(each) in text for each in sentences)


def rehearsals():
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, Rehearsal)]


@pytest.mark.slow
def test_answers_follow_at_the_end_or_are_nowhere(trained, tmp_path):
    choices = Choice(typed("It rises"), typed("Secret1")), Choice(typed("It drops"), typed("Secret2"), True)
    number = {"answer": 731.25, "slips": (Slip(917.5, typed("Secret3")),), "why": typed("Secret4")}
    steps = [
        step_of(trained, "error", title=typed("<b>One</b>"), ask=typed("What now?"), choices=choices),
        step_of(trained, "error", text=typed("A **bold** $x^2$ <i>a</i>"), ask=typed("How much?"), **number),
        step_of(trained, "error", ask=typed("Go on."), goal="epoch > 8642", hint=typed("Secret5")),
    ]
    made = own_lesson(typed("Week 1"), steps, typed("About it"), typed("All of it"))
    frame, edits = trained.state.frame, trained.state.edits
    pages = handout(trained, tmp_path / "plain.pdf", made)
    assert (trained.state.frame.document, trained.state.edits) == (frame.document, edits)
    assert not rehearsals()
    assert [page[0] for page in pages] == ["1", "2"]
    assert has(pages[0], "Week 1", "About it", "Step 1 · <b>One</b>", "What now? A. It rises B. It drops")
    text = "".join(pages)
    assert has(text, "A bold", "<i>a</i>", "How much? Your answer:", "Your task: Go on.", "All of it")
    assert text.count(squeezed("cross-entropy per example")) == 3
    assert not re.search(r"Secret|731|917|8642|Answer|Hint|x\^2", text)
    *same, answers = handout(trained, tmp_path / "answers.pdf", made, with_answers=True)
    assert same == pages
    assert has(answers, "Answer: B", "Answer: 731.25", "Not 917.5:", *(f"Secret{n}" for n in range(1, 6)))


@pytest.mark.slow
def test_a_figure_is_zoomed_as_in_its_step(trained, tmp_path):
    steps = [step_of(trained, "error", zoom=zoom) for zoom in ((), (12, 13, None, None))]
    text = "".join(handout(trained, tmp_path / "a.pdf", own_lesson(typed("Zoom"), steps)))
    whole, zoomed = text.split("Step2")
    assert has(zoomed, "per example 12 13 epoch")
    assert has(whole, "per example 0", "20 epoch")


@pytest.mark.slow
def test_the_menu_offers_the_handout_only_in_a_lesson(app, tmp_path):
    app.click(app.bar.export, settle=False)
    assert not [entry for entry in app.menu_entries() if entry.startswith("Lesson")]
    QApplication.activePopupWidget().close()
    app.state.lessons.open(shown := only("backprop-classroom", 1))
    app.settle()
    with naming(app, path := tmp_path / "a.pdf"):
        app.export("Lesson as a PDF with answers…")
    page, answers = pages_of(path)
    assert has(page, shown.title, "Network", "Check by central difference", "−0.131169")
    assert has(answers, "Answers", "Answer:")


class Damaged(Snapshot):
    def project(self):
        raise Refusal("This step is damaged.")


@pytest.mark.slow
def test_a_step_that_cannot_be_drawn_says_why_and_the_rest_follows(app, tmp_path):
    steps = [
        Step(id="a", text=typed("One"), show=("error",), snapshot=Damaged()),
        Step(id="b", text=typed("Two"), show=("nothing-of-that-name",)),
        Step(id="c", text=typed("Three"), show=("sweep",), view="regularize"),
    ]
    (page,) = handout(app, tmp_path / "a.pdf", own_lesson(typed("Odd"), steps))
    assert has(page, "One This step is damaged.", "Two The figures of this step cannot", "Press Start")


@pytest.mark.parametrize("way", ["Cancel", pytest.param("close", marks=pytest.mark.slow)])
def test_cancel_leaves_the_old_file_and_nothing_that_runs(app, tmp_path, way):
    (path := tmp_path / "a.pdf").write_text("old")
    step = Step(id="a", text=typed("Long"), show=("error",), first=(Move(train=100_000),))
    app.window.places.ask_where = lambda *_: path
    app.window.exports.lesson_handout(own_lesson(typed("Long"), [step]), False)
    app.wait(lambda: isinstance(app.dialog, QDialog) and rehearsals())
    app.click(way) if way == "Cancel" else app.window.close_without_asking()
    app.wait(lambda: not rehearsals())
    assert path.read_text() == "old"
    assert app.project.epoch == 0


@pytest.mark.slow
def test_a_folder_that_is_gone_is_reported(trained, tmp_path):
    trained.window.places.ask_where = lambda *_: tmp_path / "gone" / "a.pdf"
    trained.window.exports.lesson_handout(own_lesson(typed("One"), [step_of(trained, "error")]), False)
    assert "a.pdf" in trained.settle().notice
    assert "Saved" not in trained.notice
    assert not rehearsals()


@pytest.mark.parametrize("title", ["../x", "CON", "a\\b:c?", "周" * 100])
def test_any_title_gives_a_safe_file_name(title):
    made = own_lesson(typed(title), [Step(id="a", text=typed(""), show=("error",))])
    assert re.fullmatch(r"\w[\w ]* \(handout\)", stem := stem_of(made, False))
    assert len(stem.encode()) < 200


@pytest.mark.slow
def test_the_first_moves_are_made_and_reach_only_the_handout(trained, tmp_path):
    copied = copy_of(only("irrelevant-input", 0, 2), typed("Copy"), lambda _: None)
    moves = (Move(press="One epoch", times=3), Move(press="Play"))
    pressing = step_of(trained, "error", controls=("Play", "One epoch"), first=moves)
    further = structs.replace(step_of(trained, "error"), first=(Move(train=23),))
    made = own_lesson(typed("Moves"), [*copied.steps, step_of(trained, "error"), pressing, further])
    text = "".join(handout(trained, tmp_path / "a.pdf", made))
    one_round, three_rounds, *errors = re.split(r"Step\d", text)[1:]
    bars = [re.findall(r"\d\.\d+", each.partition("Relevance")[2]) for each in (one_round, three_rounds)]
    assert all(bars)
    assert bars[0] != bars[1]
    before, pressed, played = (re.search(r"training(0\.\d+)", each)[1] for each in errors)
    assert pressed == played != before
    assert trained.project.epoch == 20


@pytest.mark.slow
def test_only_the_analyses_of_the_shown_figures_run(app, tmp_path, monkeypatch):
    begun, begin = [], analyst.Analyst._begin

    def watched(self, analysis, frame):
        begun.append(analysis.name)
        begin(self, analysis, frame)

    monkeypatch.setattr(analyst.Analyst, "_begin", watched)
    step = Step(
        id="a", text=typed("Cost"), show=("cost",), view="hessian", look={"hessian": {"page": "matrix"}}
    )
    (page,) = handout(app, tmp_path / "a.pdf", own_lesson(typed("One"), [step]))
    assert has(page, "Cost of one gradient", "central differences")
    assert begun == ["costs"]


@pytest.mark.slow
def test_a_step_longer_than_a_page_loses_no_line(trained, tmp_path):
    lines = [f"Line {number}." for number in range(120)]
    step = step_of(trained, "error", text=typed("\n\n".join(lines)), ask=typed("Well?"), answer=1)
    pages = handout(trained, tmp_path / "a.pdf", own_lesson(typed("Long"), [step]))
    assert len(pages) >= 4
    assert has(pages[0], "Long", "Step 1", "Line 0.")
    assert has("".join(pages), *lines, "Well? Your answer:")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "page", "part", "words"),
    [
        ("backprop", "neuron", "working", "The example"),
        ("backprop", "code", "listing", "E_new"),
        ("backprop", "code", "values", "W3"),
        ("hessian", "matrix", "methods", "Outer product"),
        ("compare", "curves", "runs-table", "Best validation loss"),
        ("autodiff", "symbolic", "formulas", "Here the formula gives"),
        ("autodiff", "numerical", "differences", "central, error"),
        ("autodiff", "graph", "variables", "exp("),
    ],
)
def test_a_panel_is_text_and_looks_the_same_from_the_dark_theme(
    trained, tmp_path, monkeypatch, view, page, part, words
):
    pictures, block = [], printed_parts.PrintedPanel.block

    def watched(self, width, height):
        made, image = block(self, width, height), QImage(720, 900, QImage.Format.Format_RGB32)
        image.fill("white")
        with QPainter(image) as painter:
            made.draw(painter)
        pictures.append(bytes(image.constBits()))
        return made

    monkeypatch.setattr(printed_parts.PrintedPanel, "block", watched)
    options = {view: {"page": page}}
    made = own_lesson(typed("Panel"), [step_of(trained, part, view=view, look=options)])
    assert has(handout(trained, tmp_path / "light.pdf", made)[0], words)
    trained.window.activateWindow()
    trained.press("Ctrl+D")
    assert trained.window.theme.dark
    handout(trained, tmp_path / "dark.pdf", made)
    # The table of methods has times in it, which differ from run to run.
    differing = sum(light != dark for light, dark in zip(*pictures, strict=True))
    assert differing <= (8_000 if part == "methods" else 0)


@pytest.mark.slow
def test_it_follows_the_language_and_the_book(app, tmp_path):
    if fonts.chinese_family() is None:
        pytest.skip("There is no Chinese font.")
    app.window.set_language("zh_CN")
    app.window.set_book("NNDL")
    app.wait(lambda: app.window.workspace.commands.languages["zh_CN"].isChecked())
    shown = only("backprop-classroom", 0)
    page, answers = handout(app.settle(), tmp_path / "a.pdf", shown, with_answers=True)
    assert has(page, tr(shown.title), "第 1 步", "你的答案", "Logistic", "y = 1")
    assert has(answers, "答案：")
