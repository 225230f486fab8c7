import csv
import re
import runpy
from xml.etree import ElementTree

import numpy as np
import pytest
from file_dialogs import naming, save_as, when_asked
from files.test_model_cases import session_of
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from playground.course.lessons import lesson
from playground.data.groups import group_of
from playground.experiment import Experiment
from playground.project import Project
from playground.ui.panels.own_figures import OwnConfusion
from playground.ui.shell.export import solution
from playground.ui.shell.export.sheet import FORMATS
from playground.ui.shell.export.words import PAPER

SVG = "{http://www.w3.org/2000/svg}"
ODD_NAMES = ["<b>x", "=1+1", 'a"""b', "x_1^{", "温度"]


@pytest.fixture
def trained(open_app):
    return open_app(Project.start(Experiment()).train(30))


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def save_figure(app, card, path, size=()):
    app.click(card.export_button)
    dialog = app.dialog
    if app.control("Format").currentText() != FORMATS[path.suffix]:
        app.choose("Format", FORMATS[path.suffix])
    for field, side in zip(dialog.sides, size, strict=False):
        app.enter(field, str(side), "Tab")
    with naming(app, path.with_suffix("")):
        app.click("Save…")
    assert app.dialog is None
    return path


def export(app, path, *entry):
    with naming(app, path):
        app.export(*entry)
    assert app.notice == f"Saved {path.name}."
    return path


def svg_texts(path):
    return ["".join(text.itertext()) for text in ElementTree.parse(path).iter(f"{SVG}text")]


@pytest.mark.parametrize("view", ["Ctrl+1", "Ctrl+2"])
@pytest.mark.slow
def test_every_card_exports_in_every_format_on_white_from_the_dark_theme(trained, tmp_path, view):
    app = trained
    app.press("Ctrl+D", view)
    for card in app.workspace.view.cards:
        path = tmp_path / card.figure.name
        picture = pixels_of(QImage(str(save_figure(app, card, path.with_suffix(".png"), (901, 603)))))
        assert picture.shape == (603, 901, 4)
        assert (picture[[0, -1]] == 255).all()
        assert (picture[:, [0, -1]] == 255).all()
        assert np.ptp(picture[..., :3], axis=2).max() > 60

        svg = save_figure(app, card, path.with_suffix(".svg"))
        root = ElementTree.parse(svg).getroot()
        assert [*root.iter(f"{SVG}path"), *root.iter(f"{SVG}polyline")]
        assert "non-scaling-stroke" not in svg.read_text("utf-8")
        assert card.figure.title in svg_texts(svg)
        for text in root.iter(f"{SVG}text"):
            families = {name.strip(" '\"") for name in text.get("font-family").split(",")}
            assert families & set(QFontDatabase.families())

        pdf = save_figure(app, card, path.with_suffix(".pdf")).read_bytes()
        assert pdf.startswith(b"%PDF")
        assert len(re.findall(rb"/Type /Page\b", pdf)) == 1
        assert len(rows_of(save_figure(app, card, path.with_suffix(".csv")))) > 2

        QApplication.clipboard().clear()
        app.click(card.export_button)
        app.choose("Format", "PNG picture")
        size = [field.value() for field in app.dialog.sides]
        app.click("Copy the picture")
        copied = pixels_of(QApplication.clipboard().image())
        assert copied.shape == (size[1], size[0], 4)
        assert (copied[0] == 255).all()


@pytest.mark.slow
def test_the_curve_is_drawn_and_the_numbers_are_the_projects(trained, tmp_path):
    app, project = trained, trained.project
    picture = pixels_of(QImage(str(save_figure(app, app.card("Error"), tmp_path / "e.png"))))
    is_curve = (np.abs(picture - PAPER.color("validation").getRgb()) < 40).all(axis=2)
    assert is_curve.any(axis=0).mean() > 0.3
    errors = rows_of(save_figure(app, app.card("Error"), tmp_path / "e.csv"))
    assert [list(map(float, row)) for row in errors[1:]] == [
        [each.epoch, each.training_error, each.validation_error] for each in project.run.history.records
    ]
    weights = rows_of(save_figure(app, app.card("Network"), tmp_path / "w.csv"))
    assert [float(row[1]) for row in weights[1:]] == list(map(project.weight, project.network.layout.links))
    rows = rows_of(save_figure(app, app.card("Prediction"), tmp_path / "p.csv"))
    grid = np.array([row[1:] for row in rows if row[0] == "network"], float)
    np.testing.assert_allclose(grid[:, 2:], project.predict(grid[:, :2]), atol=1e-12)


def test_a_typed_suffix_chooses_the_figures_format_but_never_mislabels_a_model(app, tmp_path):
    app.export("Figure", app.figure("Error").title + "…")
    with naming(app, tmp_path / "e.svg"):
        app.click("Save…")
    assert svg_texts(tmp_path / "e.svg")
    with naming(app, tmp_path / "work.nnp"):
        app.export("Model", "ONNX…")
    assert [path.name for path in tmp_path.glob("work*")] == ["work.nnp.onnx"]


@pytest.mark.slow
def test_each_model_format_holds_the_weights_at_which_training_was_paused(app, tmp_path):
    app.choose("Speed", "flat out")
    app.click("Play")
    numpy_file = export(app, tmp_path / "plain.py", "Model", "Python with NumPy…")
    assert not app.state.playing
    inputs = app.project.dataset.examples.inputs
    expected = app.project.predict(inputs)
    np.testing.assert_allclose(runpy.run_path(str(numpy_file))["predict"](inputs), expected, atol=1e-10)
    model = session_of(export(app, tmp_path / "m.onnx", "Model", "ONNX…"))
    np.testing.assert_allclose(model.run(None, {"x": inputs.astype("f4")})[0], expected, atol=1e-5)
    source = export(app, tmp_path / "module.py", "Model", "PyTorch module…").read_text("utf-8")
    assert "nn.Module" in source
    compile(source, "module.py", "exec")
    with np.load(export(app, tmp_path / "m.npz", "Model", "NumPy arrays…")) as arrays:
        numbers = {n for array in arrays.values() if array.dtype.kind == "f" for n in array.flat}
    assert set(app.project.weights) <= numbers


@pytest.mark.slow
def test_the_worked_solution_has_mazurs_numbers(app, tmp_path):
    app.open_lesson(lesson("backprop-mazur"))
    text = export(app, tmp_path / "s.md", "Worked solution", "Markdown with LaTeX…").read_text("utf-8")
    for number in ("0.75136507", "0.772928465", "0.298371109", "0.35891648", "0.149780716"):
        assert number in text
    pdf = export(app, tmp_path / "s.pdf", "Worked solution", "PDF with the graph…").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert len(re.findall(rb"/Type /Page\b", pdf)) > 1


@pytest.mark.slow
def test_a_worked_solution_of_too_large_a_network_is_refused(app):
    for controls in range(2):
        app.enter(app.figure("Network").header.layer_controls[controls].units, "24")
    with naming(app):
        app.export("Worked solution", "PDF with the graph…")
    assert f"up to {solution.MOST_LINKS} weights" in app.notice


@pytest.mark.slow
def test_odd_names_stay_text(app, tmp_path):
    with (tmp_path / "odd.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[*np.random.default_rng(n).random(5), ODD_NAMES[n % 5]] for n in range(40)]
        csv.writer(file).writerows([[*ODD_NAMES, "kind"], *rows])
    app.drop(tmp_path / "odd.csv")
    assert list(app.control("Predict").choices.values()) == ["kind", *ODD_NAMES]
    app.choose("Predict", "kind")
    app.click("Use this table")
    assert set(ODD_NAMES) <= set(svg_texts(save_figure(app, app.card("Network"), tmp_path / "n.svg")))
    assert set(ODD_NAMES) <= set(svg_texts(save_figure(app, app.card("Prediction"), tmp_path / "p.svg")))
    with naming(app, tmp_path / "odd.csv", tmp_path / "out.csv"):
        app.export("Predictions for a table…")
    for path in (tmp_path / "out.csv", save_figure(app, app.card("Network"), tmp_path / "n.csv")):
        cells = [cell for row in rows_of(path) for cell in row]
        assert all(any(name in cell for cell in cells) for name in ODD_NAMES)
        assert not [cell for cell in cells if cell.startswith("=")]
    text = export(app, tmp_path / "s.md", "Worked solution", "Markdown with LaTeX…").read_text("utf-8")
    assert "温度" in text
    assert "<b>" not in text
    assert "x_1^{" not in text
    for keys in (["Ctrl+1"], ["Ctrl+2", "Right"]):
        app.press(*keys)
        for label in app.window.findChildren(QLabel):
            assert "<b>x" not in label.text() or label.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.slow
def test_a_table_is_dropped_trained_saved_reopened_and_exported(open_app, tmp_path):
    inputs = np.random.default_rng(1).normal((8, 0.5, 1000), (2, 0.1, 30), (120, 3)).round(2)
    lines = [";".join(map(str, [*row, "good" if row[0] > 8 else "poor"])) for row in inputs]
    table = tmp_path / "wine.csv"
    table.write_text("\n".join(['"acid";"sugar";"mass";"grade"', *lines]).replace(".", ","))
    first = open_app()
    first.drop(table)
    first.choose(first.dialog.target, "grade")
    first.click(first.dialog.use)
    first.play_until(lambda: first.project.epoch >= 30)
    expected = first.project.predict(inputs)
    save_as(first, tmp_path / "wine.nnp")
    first.press("Ctrl+Q")
    table = table.rename(tmp_path / "new.csv")

    app = open_app()
    app.drop(tmp_path / "wine.nnp")
    model = session_of(export(app, tmp_path / "wine.onnx", "Model", "ONNX…"))
    np.testing.assert_allclose(model.run(None, {"x": inputs.astype("f4")})[0], expected, atol=1e-5)
    with naming(app, table, tmp_path / "out.csv"):
        app.export("Predictions for a table…")
    rows = rows_of(tmp_path / "out.csv")[1:]
    np.testing.assert_allclose([float(row[2]) for row in rows], expected[:, 0], atol=1e-12)
    assert np.mean([line.endswith(row[0]) for line, row in zip(lines, rows, strict=True)]) > 0.9

    before = table.read_bytes()
    with naming(app, table, table, replace=True):
        app.export("Predictions for a table…")
    assert "Choose another name" in app.notice
    assert table.read_bytes() == before


def test_a_figure_that_other_data_have_just_replaced_is_not_exported(open_app):
    app = open_app(against_targets=True)
    figure = app.figure("Prediction")
    assert isinstance(figure, OwnConfusion)
    picker = app.train.data.picker
    app.choose(picker.group, group_of("square"))
    app.click(picker.tiles["square"], settle=False)
    app.window.exports.figure(figure)
    assert app.settle().dialog is None


def test_a_double_click_that_closes_the_file_dialog_does_not_ask_again(trained, tmp_path):
    """The second click reaches the button under the file dialog before the name has been used."""
    trained.click(trained.card("Error").export_button)
    save = trained.dialog.save

    def double_click(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "first.png"))
        dialog.accept()
        QTest.mouseClick(save, Qt.MouseButton.LeftButton)

    with when_asked(double_click) as opened:
        trained.click(save)
    assert len(opened) == 1
    assert (tmp_path / "first.png").exists()


def test_the_question_for_a_name_ends_with_the_dialog_that_asked(trained):
    trained.click(trained.card("Error").export_button)
    asker = trained.dialog
    with when_asked(lambda _: asker.reject()) as opened:
        trained.click(asker.save)
    assert len(opened) == 1
    assert trained.dialog is None
