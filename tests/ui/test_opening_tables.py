import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog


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
        app.click(app.train.data.open_button)
        return app.dialog

    return open_file


def test_a_file_with_words_and_gaps_is_previewed_and_learned(app, preview, fruit):
    dialog = preview(fruit)
    assert dialog.grid.model().index(2 + 5, 2).data() == "missing"
    app.choose(dialog.target, "kind")
    assert dialog.summary.text() == "89 rows · 4 inputs · 3 classes · 1 left out for missing values"
    app.click(dialog.use)
    assert app.dialog is None
    assert app.project.dataset.input_names == ("farm = north", "farm = south", "width", "mass")
    assert any(text.startswith("fruit.csv\n") and "1 left out" in text for text in app.labels())
    assert not any(thumbnail.isChecked() for thumbnail in app.train.data.thumbnails.values())
    app.play_until(lambda: app.project.epoch >= 40)
    assert app.train.prediction.subtitle.full_text == "validation accuracy 100.0 %"


def test_the_columns_can_be_chosen_again_and_that_can_be_undone(app, preview, fruit):
    dialog = preview(fruit)
    app.choose(dialog.target, "kind")
    app.click(dialog.use)
    classifying = app.project
    app.click(app.train.data.columns_button)
    dialog = app.dialog
    app.choose(dialog.target, "mass")
    app.choose(dialog.missing, "fill in the mean")
    for column, role in ((0, "input"), (1, "ignored")):
        app.click(
            dialog.grid.viewport(), dialog.grid.visualRect(dialog.grid.model().index(0, column)).center()
        )
        app.pick(role)
    assert dialog.summary.text() == "90 rows · 4 inputs · regression · 1 with values filled in"
    app.click(dialog.use)
    app.choose(app.train.prediction.mode, "Against actual")
    assert app.train.prediction.against_actual.y_axis.labelText == "predicted mass"
    app.press("Ctrl+Z")
    assert app.project is classifying
    assert app.train.prediction.confusion.isVisible()


def test_a_stray_word_is_reported_with_its_place(app, preview, fruit):
    fruit.write_text(fruit.read_text().replace(",NA,", ",wide,"))
    dialog = preview(fruit)
    app.choose(dialog.target, "kind")
    assert dialog.problem.isVisible()
    assert all(part in dialog.problem.text() for part in ("Line 7", "“width”", "“wide”"))
    assert not dialog.use.isEnabled()
    app.click(dialog.words_as_missing)
    assert not dialog.problem.isVisible()
    app.click(dialog.use)
    assert app.project.dataset.examples.dropped_rows == 1


def test_a_file_that_cannot_be_read_or_is_cancelled_leaves_the_work(app, preview, fruit, tmp_path):
    before = app.project
    assert preview("") is None
    (tmp_path / "empty.csv").touch()
    for name in ("empty.csv", "absent.csv"):
        dialog = preview(tmp_path / name)
        assert dialog.problem.isVisible()
        assert not dialog.use.isEnabled()
        app.press("Esc")
    assert preview(fruit).use.isEnabled()
    app.press("Esc")
    assert app.dialog is None
    assert app.project is before
