"""The preview's questions about a table, and the Train view of one with many inputs."""

import gzip

import numpy as np
import pytest
from PySide6.QtGui import QColor
from shown_words import english_in_chinese

from playground.ui.base.language import CHINESE
from playground.ui.base.language_choice import choose_language
from playground.ui.shell.tables.bars import ENCODINGS

X = [round(row * 7 % 11 + row / 100, 2) for row in range(30)]


@pytest.fixture
def drop(app, tmp_path):
    def table(encoding="utf-8", **columns):
        lines = (",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding)
        app.drop(tmp_path / "t.csv")
        return app.dialog

    return table


@pytest.mark.slow
def test_the_target_is_asked_for_and_can_be_chosen_by_keyboard(app, drop):
    dialog = drop(a=X, grade=["good", "poor"] * 15, b=X[::-1], c=np.roll(X, 3))
    assert [each.text() for each in dialog.question.buttons] == ["c", "grade", "a"]
    assert (app.control("Predict").currentIndex(), dialog.summary.text()) == (-1, "")
    assert not app.control("Use this table").isEnabled()
    assert not dialog.problem.isVisible()
    app.press("Tab", "Space")
    assert not dialog.question.isVisible()
    assert dialog.summary.text() == "30 rows · 3 inputs · two classes"
    app.press("Return")
    assert app.project.dataset.examples.target_names == ("grade",)


def test_a_name_that_marks_the_target_needs_no_question(drop):
    dialog = drop(a=X, Label=[0, 1] * 15, b=X[::-1])
    assert (dialog.question.isVisible(), dialog.target.currentText()) == (False, "Label")


@pytest.mark.parametrize(("order", "days"), [("day first", [0, 1, 2]), ("month first", [0, 31, 60])])
@pytest.mark.slow
def test_the_order_of_day_and_month_is_asked_for(app, drop, order, days):
    dialog = drop(day=[f"{1 + row % 3:02}/{1 + row // 3:02}/2024" for row in range(30)], y=X)
    assert "the day or the month first" in dialog.problem.text()
    assert not app.control("Use this table").isEnabled()
    app.choose("Dates", order)
    assert dialog.findings.text() == "“day” is the days since 2024-01-01."
    app.click("Use this table")
    assert app.project.dataset.examples.inputs[:3, 0].tolist() == days


@pytest.mark.slow
def test_another_encoding_is_chosen_and_the_target_stays(app, drop):
    drop("gbk", 压强=X, flow=X[::-1])
    app.click("flow")
    assert app.control("Encoding").currentText() == "UTF-8"
    app.choose("Encoding", "GBK")
    app.click("Use this table")
    assert app.project.dataset.input_names == ("压强",)


def test_na_is_made_a_class(app, drop):
    dialog = drop(x=X, y=["EMEA", "NA", "APAC"] * 10)
    assert dialog.findings.text().startswith("Left out for a missing target: 10 rows")
    app.choose("NA is", "a label")
    assert dialog.summary.text() == "30 rows · 1 input · 3 classes"


@pytest.mark.slow
def test_a_short_table_trains_on_every_row(app, drop):
    app.click(drop(p=[0, 0, 1, 1], q=[0, 1, 0, 1], y=[0, 1, 1, 0]).use)
    assert {part: len(rows) for part, rows in app.project.dataset.rows.items()} == {"training": 4}
    app.click(drop(x=X, y=X[::-1]).use)
    app.answer("Don’t save")
    assert len(app.project.dataset.rows["validation"]) == 9


@pytest.mark.slow
def test_a_file_that_is_no_table_is_told_what_it_is_and_gets_no_preview(app, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.7\n" + bytes(range(256)))
    app.drop(tmp_path / "paper.pdf")
    assert app.dialog is None
    assert "seems to be in the PDF format" in app.notice


@pytest.mark.slow
def test_a_gzipped_arff_file_opens(app, tmp_path):
    head = "@relation r\n@attribute depth numeric\n@attribute class {0,1}\n@data\n"
    text = head + "".join(f"{x},{int(x > 5)}\n" for x in X)
    (tmp_path / "t.arff.gz").write_bytes(gzip.compress(text.encode()))
    app.drop(tmp_path / "t.arff.gz")
    app.click("Use this table")
    assert (app.project.dataset.input_names, app.project.dataset.task) == (("depth",), "binary")


@pytest.mark.parametrize(("target", "figure"), [(X, "against_actual"), (["a", "b", "c"] * 10, "confusion")])
@pytest.mark.slow
def test_many_inputs_open_on_the_comparison_and_show_their_distributions(app, drop, target, figure):
    inputs = {f"x{shift}": np.roll(X, shift) for shift in range(4)}
    app.click(drop(**inputs, rare=[0] * 24 + [1] * 6, y=target).use)
    assert getattr(app.card("Prediction"), figure).isVisible()
    dataset, graph = app.project.dataset, app.figure("Network")
    counts = np.bincount(dataset.examples.inputs[dataset.rows["training"], 4].astype(int))
    assert app.state.frame.scene.distributions[4] == pytest.approx(counts / counts.max())
    # The bar of the zeros reaches the upper half of the square, and that of the ones does not.
    box, picture = graph.places.boxes[0, 4], graph.grab().toImage()
    left, right = (
        picture.pixelColor(round(box.left() + share * box.width()), round(box.top() + 0.35 * box.height()))
        for share in (0.3, 0.7)
    )
    assert (left, right) == (QColor(graph.theme.color("muted")), QColor(graph.theme.color("card")))


@pytest.mark.usefixtures("chinese_font")
def test_the_questions_and_findings_are_chinese(open_app, tmp_path):
    choose_language(CHINESE)
    app = open_app()
    rows = (f"{n},0{1 + n % 3}/02/2024,{x if n else ''},{2 * x}" for n, x in enumerate(X))
    (tmp_path / "表.csv").write_text("\n".join(["调查", "编号,日期,甲,乙", *rows]), "utf-8")
    app.drop(tmp_path / "表.csv")
    for step in (
        lambda: app.click(app.dialog.question.buttons[0]),
        lambda: app.choose(app.dialog.date_order, "日在前"),
    ):
        assert english_in_chinese(app.dialog, app.project.dataset) <= {"表.csv", *ENCODINGS.values()}
        step()
    assert "填补了 1 个单元格" in app.dialog.findings.text()
    assert english_in_chinese(app.dialog, app.project.dataset) <= {"表.csv", *ENCODINGS.values()}
