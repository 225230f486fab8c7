"""What the tests of the Surface and Hessian views share."""

import re
import threading
from contextlib import contextmanager

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Dense
from playground.project import Project
from playground.ui.commands.named_plots import named_plots
from playground.ui.figures.plot import Plot

PLOTS_OF_FAMILIES = {"folded", "read-outs"}


def small_project(*hidden):
    """Nine weights unless told otherwise, with training and validation rows."""
    return Project.start(Experiment(Data(Generated(points=24)), Architecture(2, hidden or (Dense(2),), 1)))


def names_of(*views):
    """Of the figures that `plot` offers."""
    return [name for name, plot in named_plots().items() if plot.view.name in views]


def found(app, name):
    result = app.state.frame.results.get(name)
    return result and result.value


def click_at(app, plot, x, y):
    app.click(plot.canvas.viewport(), plot.pixel_of(x, y))


def read_out(app, card, x, y):
    plot = getattr(card.figure, "form", card.figure)
    app.hover(plot.canvas.viewport(), plot.pixel_of(x, y))
    return card.caption.full_text


def scroll(app, widget, at, notches):
    app.hover(widget, at)
    place = QPointF(widget.mapTo(app.window, at.toPoint()))
    QTest.wheelEvent(app.window.windowHandle(), place, QPoint(0, 120 * notches))


def check_screen(app):
    """Every card has finished, can be pointed at, and shows only numbers that are numbers."""
    texts = app.labels()
    for card in app.workspace.view.cards:
        figure = card.figure
        assert figure.message not in ("Computing…", "This analysis ran into a fault.")
        if figure.message:
            continue
        assert figure.title
        keys, figure = list(figure.outer_keys), getattr(figure, "form", figure)
        if isinstance(figure, Plot):
            app.hover(figure.canvas.viewport())
            keys += figure.legend.keys
        texts += [card.caption.full_text, *map(repr, keys)]
    assert not [text for text in texts if re.search(r"\b(nan|inf)\b", text, re.IGNORECASE)]


@contextmanager
def held(monkeypatch, module, name, when=lambda *_: True):
    """Makes a function as slow as the block is long. Gives the event of its having been called."""
    function, called, released = getattr(module, name), threading.Event(), threading.Event()

    def slow(*arguments):
        if when(*arguments):
            progress = next(filter(callable, reversed(arguments)))
            called.set()
            while not released.wait(0.005):
                progress(0.5)
        return function(*arguments)

    monkeypatch.setattr(module, name, slow)
    try:
        yield called
    finally:
        released.set()
