"""What the window has done with is freed, and nothing that waited for it is called afterwards."""

import gc
import weakref

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QWidget

from playground.experiment import Experiment
from playground.project import Project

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
