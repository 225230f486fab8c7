"""What the window has done with is freed, and nothing that waited for it is called afterwards."""

import gc
import platform
import re
import subprocess
import sys
import weakref

import pytest
import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QWidget

from playground.experiment import Experiment
from playground.project import Project
from playground.ui.figures.plot import Scatter
from playground.ui.widgets.choices import NumberChoice

pytestmark = pytest.mark.slow


def collect():
    for _ in range(3):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()


def test_a_workspace_is_freed_even_if_it_is_looked_up_after_it_has_been_replaced(open_app):
    app = open_app(Project.start(Experiment()))
    old = weakref.ref(app.workspace)
    app.window._rebuild(app.window.theme)
    assert old() in app.window.findChildren(type(app.workspace))
    app.settle()
    collect()
    assert old() is None


def test_a_page_is_freed_that_has_no_use_for_its_panel_s_remedy(open_app):
    app = open_app(Project.start(Experiment()))
    app.state.look_within("bayes", page="comparison")
    app.state.look(view="bayes")
    app.wait(lambda: app.state.is_current)
    panel = weakref.ref(app.workspace.view.page("comparison").panel)
    app.state.look(view="train")
    app.settle().window._rebuild(app.window.theme)
    collect()
    assert panel() is None


def test_an_action_is_dropped_if_its_widget_is_deleted_while_it_waits(open_app):
    app, called = open_app(Project.start(Experiment())), []
    kept, deleted = QWidget(app.window), QWidget(app.window)
    app.state.when_current(lambda: called.append("kept"), kept)
    app.state.when_current(lambda: called.append("deleted"), deleted)
    deleted.deleteLater()
    collect()
    app.settle()
    assert called == ["kept"]


def test_the_points_of_a_plot_are_freed_after_a_click_and_an_export(app):
    plot = app.figure("Prediction")
    dots = max(
        (each for each in plot.box.allChildren() if isinstance(each, Scatter)),
        key=lambda each: len(each.data),
    )
    app.click(plot)
    assert len(dots.points()) == len(dots.data) > 100
    points = weakref.ref(dots.data)
    dots.setData([0], [0])
    collect()
    assert points() is None


@pytest.mark.skipif(
    platform.libc_ver()[0] != "glibc", reason="Only this C library has a heap for each thread."
)
def test_the_window_s_threads_share_one_heap():
    program = """
import ctypes, threading
from playground.ui.shell.app import application
app = application()
thread = threading.Thread(target=bytearray, args=[10_000])
thread.start(), thread.join()
ctypes.CDLL(None).malloc_stats()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert re.findall(r"Arena \d+", done.stderr) == ["Arena 0"]


def test_a_number_choice_outlives_a_widget_that_has_held_it_and_looked_into_it(qtbot):
    host, choice = QWidget(), NumberChoice("Rate", [1, 2])
    qtbot.addWidget(choice)
    choice.setParent(host)
    host.findChildren(QWidget)
    choice.setParent(None)
    shiboken6.delete(host)
    choice.show_value(2)
    assert choice.currentText() == "2"
