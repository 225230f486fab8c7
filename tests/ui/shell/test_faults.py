"""A bug of the app's own: it is reported once, with its details, and the work stays."""

import sys

import pyqtgraph as pg
import pytest
from file_dialogs import save_as
from PySide6.QtWidgets import QApplication, QMessageBox, QStylePainter, QWidget

from playground.project import Project
from playground.ui.figures.network.canvas import GraphCanvas
from playground.ui.pages.train.editor import GraphEditor
from playground.ui.shell import app as starting
from playground.ui.shell import faults
from playground.ui.shell.actions import Actions
from playground.ui.shell.files.saved_view import open_document


def boxes(app):
    return [box for box in app.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.mark.slow
def test_every_kind_of_fault_is_reported_once_and_the_work_can_be_saved(app, monkeypatch, tmp_path):
    app.step_epochs(1)
    work, graph = app.project, app.figure("Network")

    def redraw():
        app.window.resize(app.window.width() - 1, app.window.height())
        app.window.grab()

    monkeypatch.setattr(sys, "excepthook", faults.Faults(app.window).report)
    monkeypatch.setattr(faults, "_QUIET_SECONDS", 1e9)
    for place, (owner, name), provoke in (
        ("slot", (Actions, "_restart"), app.workspace.commands.rewind.trigger),
        ("worker", (Project, "snapshots"), app.state.train_one_epoch),
        ("handler", (GraphEditor, "thing_at"), lambda: app.hover(graph)),
        ("paint", (GraphCanvas, "draw"), redraw),
        ("style", (QStylePainter, "drawControl"), redraw),
        ("axis", (pg.AxisItem, "generateDrawSpecs"), redraw),
        ("curve", (pg.PlotCurveItem, "getPath"), redraw),
    ):
        with monkeypatch.context() as broken:
            # A fault is known by its kind and its line.
            error = type(place, (Exception,), {})

            def fail(*_, error=error):
                raise error("broken")

            broken.setattr(owner, name, fail)
            provoke()
            app.wait(lambda: boxes(app))
            redraw()
            assert len(boxes(app.settle())) == 1
            app.answer("Copy the details")
            assert f"{place}: broken" in QApplication.clipboard().text()
            assert "Traceback" in QApplication.clipboard().text()
            app.answer("Close")
            provoke()
            assert not boxes(app.settle())
            assert app.project is work
            if place == "paint":
                assert open_document(save_as(app, tmp_path / "work.nnp"))[0].project.epoch == 1
            if place == "slot":
                assert open_document(app.window.files.recovery.path)[0].project.epoch == 1
                broken.setattr(faults, "_QUIET_SECONDS", -1)
                provoke()
                assert app.settle().notice == "The app ran into the same fault again: broken"


def test_a_class_that_is_imported_late_keeps_its_errors_from_qt_too(qtbot):
    starting.application()

    class Late(QWidget):
        def sizeHint(self):
            raise ValueError

    with qtbot.captureExceptions() as caught:
        assert not Late().sizeHint().isValid()
    assert [kind for kind, *_ in caught] == [ValueError]
