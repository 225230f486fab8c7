import threading
import zipfile

import numpy as np
import openpyxl
import pytest
from file_dialogs import naming
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog
from sklearn.datasets import load_digits

from playground.data.tables import reading
from playground.data.tables.table import Table
from playground.ui.shell.tables.dialog import TableDialog


@pytest.fixture
def fruit(tmp_path):
    """Ninety rows, of which the sixth lacks its width."""
    random, lines = np.random.default_rng(0), ["kind,farm,width,mass"]
    for row in range(90):
        width, mass = np.array([(4, 60), (7, 150), (10, 90)][row % 3]) * random.normal(1, 0.04, 2)
        kind, farm = ("plum", "apple", "fig")[row % 3], random.choice(["north", "south"])
        lines.append(f"{kind},{farm},{'NA' if row == 5 else f'{width:.2f}'},{mass:.1f}")
    path = tmp_path / "fruit.csv"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def preview(app, monkeypatch):
    def open_file(path):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        app.click("Open a table…")
        return app.dialog

    return open_file


@pytest.mark.slow
def test_an_empty_preview_reports_no_changed_cells(app, preview, fruit, qtbot):
    grid, empty = preview(fruit).grid, Table("", (), b"")
    grid.show_table(empty)
    with qtbot.assertNotEmitted(grid.model().dataChanged):
        grid.show_table(empty)


@pytest.mark.slow
def test_a_file_with_words_and_gaps_is_previewed_and_learned(app, preview, fruit):
    dialog = preview(fruit)
    assert dialog.grid.model().index(2 + 5, 2).data() == "missing"
    app.choose("Predict", "kind")
    assert dialog.summary.text() == "90 rows · 4 inputs · 3 classes"
    assert dialog.findings.text().startswith("Filled 1 cell:")
    app.click("Use this table")
    assert app.dialog is None
    assert app.project.dataset.input_names == ("farm = north", "farm = south", "width", "mass")
    assert any(text.startswith("fruit.csv\n") and "1 with values filled in" in text for text in app.labels())
    assert not any(thumbnail.isChecked() for thumbnail in app.train.data.picker.tiles.values())
    app.play_until(lambda: app.project.epoch >= 40)
    assert app.card("Prediction").subtitle.full_text == "validation accuracy 100.0 %"


@pytest.mark.slow
def test_the_columns_can_be_chosen_again_and_that_can_be_undone(app, preview, fruit):
    dialog = preview(fruit)
    app.choose("Predict", "kind")
    app.click("Use this table")
    classifying = app.project
    app.click("Choose columns…")
    dialog = app.dialog
    app.choose("Predict", "mass")
    app.choose("Missing values", "leave the row out")
    for column, role in ((0, "input"), (1, "ignored")):
        app.click(
            dialog.grid.viewport(), dialog.grid.visualRect(dialog.grid.model().index(0, column)).center()
        )
        app.pick(role)
    assert dialog.summary.text() == "89 rows · 4 inputs · regression"
    assert dialog.findings.text() == "Left out for a missing value: 1 row (lines: 7)."
    app.click("Use this table")
    app.choose("Kind of plot", "Against actual")
    assert app.figure("Prediction").y_axis.labelText == "predicted mass"
    app.press("Ctrl+Z")
    assert app.project is classifying
    assert app.card("Prediction").confusion.isVisible()


@pytest.mark.slow
def test_a_stray_word_is_reported_with_its_place(app, preview, fruit):
    fruit.write_text(fruit.read_text().replace(",NA,", ",wide,"))
    dialog = preview(fruit)
    app.choose("Predict", "kind")
    assert dialog.problem.isVisible()
    assert all(part in dialog.problem.text() for part in ("Line 7", "“width”", "“wide”"))
    assert not app.control("Use this table").isEnabled()
    app.click("Treat stray words as missing")
    assert not dialog.problem.isVisible()
    app.click("Use this table")
    assert app.project.dataset.examples.filled_cells == 1


@pytest.mark.slow
def test_a_file_that_cannot_be_read_or_is_cancelled_leaves_the_work(app, preview, fruit, tmp_path):
    before = app.project
    assert preview("") is None
    (tmp_path / "empty.csv").touch()
    assert preview(tmp_path / "absent.csv") is None
    assert app.notice.startswith("There is no file")
    dialog = preview(tmp_path / "empty.csv")
    assert dialog.problem.isVisible()
    assert not app.control("Use this table").isEnabled()
    app.press("Esc")
    assert preview(fruit).question.isVisible()
    app.press("Esc")
    assert app.dialog is None
    assert app.project is before


@pytest.mark.slow
def test_a_dropped_table_is_previewed_and_is_not_moved(app, fruit):
    assert app.drop(fruit).dropAction() == Qt.DropAction.CopyAction
    app.choose("Predict", "kind")
    app.click("Use this table")
    assert set(app.project.dataset.examples.class_names) == {"plum", "apple", "fig"}
    app.step_epochs(2)
    trained = app.project
    app.click("Choose columns…")
    app.click("Use this table")
    assert app.project is trained


@pytest.mark.slow
def test_pasted_cells_are_a_table_and_an_empty_clipboard_is_explained(app):
    QApplication.clipboard().clear()
    app.press("Ctrl+V")
    assert "no table to paste" in app.notice
    QApplication.clipboard().setText("dose\tgain\n" + "".join(f"{n * n},5\t{n},25\n" for n in range(20)))
    app.press("Ctrl+V")
    app.choose("Predict", "gain")
    app.click("Use this table")
    assert app.project.dataset.examples.inputs[:3, 0].tolist() == [0.5, 1.5, 4.5]


@pytest.mark.parametrize("first_rows", [[("a", "b"), (1.5, 2.5), (4.5, 3.5)], [("notes",)]])
@pytest.mark.slow
def test_a_sheet_is_chosen_whether_or_not_the_first_is_a_table(app, tmp_path, first_rows):
    book = openpyxl.Workbook()
    for row in first_rows:
        book.active.append(row)
    if len(first_rows) == 1:
        book.active.append(["far too wide"] * 1_001)
    book.create_sheet("Empty")
    sheet = book.create_sheet("Trial")
    for row in [("dose", "gain"), *((n * n + 0.5, n / 8) for n in range(20))]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    app.drop(tmp_path / "book.xlsx")
    dialog = app.dialog
    assert dialog.problem.isVisible() == (len(first_rows) == 1)
    assert not dialog.formats.choices["separator"].isVisible()
    app.choose("Sheet", "Empty")
    assert "is empty" in dialog.problem.text()
    assert not app.control("Use this table").isEnabled()
    app.choose("Sheet", "Trial")
    app.choose("Predict", "gain")
    app.click("Use this table")
    assert app.project.dataset.input_names == ("dose",)
    assert app.control("Kind of data").currentText() == "Real tables"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["book.xlsx", "numbers.npy"])
def test_a_damaged_file_that_is_not_text_offers_no_choice_of_format(app, tmp_path, name):
    path = tmp_path / name
    if name == "numbers.npy":
        np.save(path, np.ones((20, 3)))
        path.write_bytes(path.read_bytes()[:200])
    else:
        with zipfile.ZipFile(path, "w") as book:
            book.writestr("xl/workbook.xml", "<workbook")
    app.drop(path)
    assert name in app.dialog.problem.text()
    assert [name for name, choice in app.dialog.formats.choices.items() if choice.isVisible()] == []


@pytest.mark.slow
def test_separator_decimal_mark_and_header_are_corrected_after_a_refusal(app, tmp_path):
    (tmp_path / "t.csv").write_text("x;y\n1;5\n2;1,234\n7;9\n4;3\n9;8\n")
    app.drop(tmp_path / "t.csv")
    dialog, choices = app.dialog, app.dialog.formats.choices
    assert "decimals or thousands" in dialog.problem.text()
    app.choose("Decimal mark", "comma")
    assert app.control("Use this table").isEnabled()
    for name, wrong, right in (("separator", "Tab", "Semicolon"), ("header", "data", "names")):
        app.choose(choices[name], wrong)
        assert dialog.grid.model().headerData(0, Qt.Orientation.Horizontal) != "x"
        app.choose(choices[name], right)
    app.click("Use this table")
    assert app.project.dataset.examples.targets[:, 0].tolist() == [5, 1.234, 9, 3, 8]


@pytest.mark.slow
def test_a_number_column_is_made_a_category(app, tmp_path):
    (tmp_path / "t.csv").write_text("gear,y\n" + "".join(f"{n % 3},{n / 7}\n" for n in range(30)))
    app.drop(tmp_path / "t.csv")
    grid = app.dialog.grid
    app.click(grid.viewport(), grid.visualRect(grid.model().index(1, 0)).center())
    app.pick("category")
    app.click("Use this table")
    assert app.project.dataset.input_names == ("gear = 0", "gear = 1", "gear = 2")


@pytest.mark.slow
def test_a_test_file_is_matched_by_name_and_one_that_does_not_fit_leaves_the_table(app, fruit, tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n3,4\n")
    (tmp_path / "test.csv").write_text("mass,width,farm,kind\n61,4.1,north,plum\n149,7.2,south,apple\n")
    app.drop(fruit)
    dialog = app.dialog
    app.choose("Predict", "kind")
    for name, fits in (("other.csv", False), ("test.csv", True)):
        with naming(app, tmp_path / name):
            app.click("Add a test file…")
        assert dialog.problem.isVisible() != fits
        assert app.control("Use this table").isEnabled()
    assert "2 test rows" in dialog.summary.text()
    app.click("Use this table")
    dataset = app.project.dataset
    assert dataset.examples.inputs[dataset.rows["test"]].tolist() == [[1, 0, 4.1, 61], [0, 1, 7.2, 149]]


def test_loading_shows_progress_and_can_be_cancelled(app, fruit, monkeypatch):
    def read_without_end(path, options, progress):
        while True:
            progress(0.4)
            threading.Event().wait(0.005)

    before = app.project
    monkeypatch.setattr(reading, "read_table", read_without_end)
    app.window.files.open(fruit)
    app.wait(lambda: isinstance(app.dialog, TableDialog) and app.dialog.progress.value() == 40)
    assert not app.control("Use this table").isEnabled()
    app.press("Esc")
    assert app.dialog is None
    assert app.project is before


@pytest.mark.slow
def test_digits_open_as_pictures_and_a_size_that_does_not_fit_is_refused(app, tmp_path):
    digits = load_digits()
    np.savetxt(tmp_path / "t.csv", np.column_stack([digits.target, digits.data])[:60], "%d", ",")
    app.drop(tmp_path / "t.csv")
    dialog, bar = app.dialog, app.dialog.image
    assert dialog.summary.text() == "60 rows · images of 8 × 8 pixels · 10 classes"
    picture, caption = bar.pictures.shown[7]
    lightness = [[picture.pixelColor(x, y).lightness() for x in range(8)] for y in range(8)]
    assert caption == "7"
    assert np.corrcoef(np.ravel(lightness), digits.data[7])[0, 1] < -0.99
    app.enter(bar.sides[0], "7")
    assert "7 × 8 needs 56 input columns" in dialog.problem.text()
    assert (app.control("Use this table").isEnabled(), bar.pictures.shown) == (False, [])
    app.enter(bar.sides[0], "4")
    assert bar.sides[1].value() == 16
    app.click("The inputs are the pixels of an image")
    assert not bar.pictures.isVisible()
    assert f"{(np.ptp(digits.data[:60], axis=0) > 0).sum()} inputs" in dialog.summary.text()
    app.click("The inputs are the pixels of an image")
    app.click("Use this table")
    assert app.project.experiment.architecture.hidden[0].kind == "convolution"
    assert np.array_equal(app.project.dataset.examples.inputs, digits.data[:60])
    with naming(app, tmp_path / "t.csv", tmp_path / "out.csv"):
        app.export("Predictions for a table…")
    written = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    np.testing.assert_allclose(written[:, 1:], app.project.predict(digits.data[:60]), atol=1e-12)


@pytest.mark.parametrize(("chosen", "target"), [(None, "column 1"), ("column 9", "column 9")])
@pytest.mark.slow
def test_declaring_an_image_finds_the_label_unless_the_user_chose_it(app, tmp_path, chosen, target):
    digits = load_digits()
    small = digits.images[:60, ::2, ::2].reshape(60, 16)
    np.savetxt(tmp_path / "t.csv", np.column_stack([digits.target[:60], small]), "%d", ",")
    app.drop(tmp_path / "t.csv")
    dialog = app.settle().dialog
    assert not app.control("The inputs are the pixels of an image").isChecked()
    if chosen:
        app.choose("Predict", chosen)
    app.click("The inputs are the pixels of an image")
    assert "images of 4 × 4 pixels" in dialog.summary.text()
    assert app.control("Predict").currentText() == target
