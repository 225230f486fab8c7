"""How long a click, a key or Pause waits for the painted frame that shows its effect."""

import time
from itertools import cycle

import numpy as np
from problems import shown
from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from results import Result
from stage import FRAMES_A_SECOND, opened, show, wait, wait_until

from playground.ui.pages.regularization.sweeps import analyses as sweeps

ACTIONS, MOST_FRAMES = 200, 3
# Each with hidden layers that keep its analysis busy.
SCENES = {
    "training": ("train", None, (8, 8)),
    "a Hessian is computed": ("hessian", "spectrum", (20, 20)),
    "a surface is computed": ("surface", None, (8, 8)),
    "a sweep runs": ("regularize", "sweeps", (8, 8)),
}


def click(button):
    top = button.window()
    QTest.mouseClick(
        top.windowHandle(), Qt.MouseButton.LeftButton, pos=button.mapTo(top, button.rect().center())
    )


def seconds_to_answer(window, act, due):
    """From when the event was due, so the time for which the window could not take it is included."""
    loop, answered = QEventLoop(), []

    def note_paint():
        answered.append(time.perf_counter())
        loop.quit()

    def await_paint():
        window.painted.connect(note_paint)
        window.workspace.top_bar.epoch.update()  # A frame that changes nothing would not be painted.

    act()
    window.state.when_current(await_paint)
    loop.exec()
    window.painted.disconnect(note_paint)
    return answered[0] - due


def waits(window, is_analysing):
    state, bar, random = window.state, window.workspace.top_bar, np.random.default_rng(0)
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    # Whether it trains meanwhile, and the action. Each ends with training paused.
    actions = [
        (True, lambda: click(bar.play)),
        (True, lambda: QTest.keyClick(window.windowHandle(), Qt.Key.Key_Space)),
        (True, lambda: click(bar.new_weights)),
        *[(False, lambda: click(bar.new_weights))] * is_analysing,
    ]
    for is_training, act in cycle(actions):
        wait_until(lambda: state.is_current)
        if is_analysing and not state.analyst.busy:
            click(bar.new_weights)
        state.set_playing(is_training)
        pause = int(random.integers(20, 120)) / 1000
        due = time.perf_counter() + pause
        wait(pause)
        counts, edits = state.analyst.busy or not is_analysing, state.edits
        seconds = seconds_to_answer(window, act, due)
        assert not state.playing
        assert is_training or state.edits > edits
        if counts:
            yield seconds


def measure():
    for name, (view, page, hidden) in SCENES.items():
        with opened(shown(hidden)) as window:
            window.state.look_within("regularize", "sweeps", starts=50, epochs=1000)
            show(window, view, page)
            window.state.analyst.ask(sweeps.NAME, sweeps.ask(window.state.frame).plan)
            seconds = np.fromiter(waits(window, view != "train"), float, ACTIONS)
        slow, usual = np.percentile(seconds, (99, 50))
        detail = f"{1000 * slow:.0f} ms; the median is {1000 * usual:.0f} ms"
        work = f"Answer while {name}, 99th percentile"
        yield Result(work, slow * FRAMES_A_SECOND, "frames", most=MOST_FRAMES, detail=detail)
