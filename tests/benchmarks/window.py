"""Frames and epochs a second in each view and page: at the usual speed, and training flat out."""

import time
from dataclasses import dataclass

from problems import drawn_on, shown, ten_classes
from results import Result
from stage import FRAMES_A_SECOND, opened, pages, show, wait, wait_until

from playground.topics.backprop.stops import Phase, Stop
from playground.ui.runtime.options import Options

ROUNDS, SECONDS = 3, 1.5
LEAST_SHARE, MOST_SLOWING, USUAL_FRAMES_A_SECOND = 0.5, 3, 55


@dataclass(frozen=True)
class Rates:
    """Each a second. `results` counts the frames in which an analysis showed newer weights too."""

    frames: float
    results: float
    epochs: float


def windowless_rate(project, seconds=SECONDS / 6):
    start = time.perf_counter()
    for reached in project.snapshots():
        if (elapsed := time.perf_counter() - start) > seconds:
            return (reached.epoch - project.epoch) / elapsed
    raise AssertionError("training stopped")


def play(window, seconds=SECONDS):
    """A frame counts if it was painted, with other weights than the one before."""
    state, painted = window.state, []
    presented = last_painted = state.frame

    def epochs_of(frame):
        """Keeping the frame itself would have the next one fault in fresh memory, which the app is spared."""
        return frame.project.epoch, tuple(each.project.epoch for each in frame.results.values())

    def note_frame(frame):
        nonlocal presented
        presented = frame

    def note_paint():
        nonlocal last_painted
        if presented.project.weights is not last_painted.project.weights:
            last_painted = presented
            painted.append(epochs_of(presented))

    first, first_results = epochs_of(presented)

    state.published.connect(note_frame)
    window.painted.connect(note_paint)
    start = time.perf_counter()
    state.set_playing(True)
    wait(seconds)
    elapsed = time.perf_counter() - start
    assert state.playing
    state.set_playing(False)
    state.published.disconnect(note_frame)
    window.painted.disconnect(note_paint)
    analysed = {results for _, results in painted} - {first_results}
    return Rates(len(painted) / elapsed, len(analysed) / elapsed, (painted[-1][0] - first) / elapsed)


def rounds(project, view="train", page=None):
    """The rates in the window, each with the mean of the windowless rates just before and after it."""
    with opened(project) as window:
        show(window, view, page)
        for _ in range(ROUNDS):
            wait_until(lambda: window.is_settled)
            before, rates = windowless_rate(window.state.project), play(window)
            wait_until(lambda: window.is_settled)
            yield rates, (before + windowless_rate(window.state.project)) / 2


def middle(values, key):
    return sorted(values, key=key)[len(values) // 2]


def in_view(view, page):
    project = drawn_on(view, page)
    rates, alone = middle(list(rounds(project, view, page)), lambda each: each[0].epochs / each[1])
    work = f"Window, {view}" + (f": {page}" if page else "")
    detail = f"{rates.results:.0f} with a new analysis" if rates.results else ""
    yield Result(work, rates.frames, "frames a second", least=FRAMES_A_SECOND, detail=detail)
    detail = f"{rates.epochs:.0f} epochs a second against {alone:.0f}"
    yield Result(work, rates.epochs / alone, "× windowless", least=LEAST_SHARE, detail=detail)


def at_usual_speed(view):
    with opened(shown()) as window:
        window.state.look(speed=Options().speed)
        show(window, view)
        wait_until(lambda: window.is_settled)
        rates = middle([play(window) for _ in range(2 * ROUNDS + 1)], lambda each: each.frames)
    work, detail = f"Window, {view}, at the usual speed", f"{rates.epochs:.0f} epochs a second"
    return Result(work, rates.frames, "frames a second", least=USUAL_FRAMES_A_SECOND, detail=detail)


def walking():
    """Backprop's own Play, through the forward and the backward pass, where dots move along the links."""
    with opened(shown()) as window:
        window.state.look(stop=Stop(Phase.FORWARD, 1, 0))
        show(window, "backprop")
        wait_until(lambda: window.is_settled)
        paints = []
        window.painted.connect(lambda: paints.append(time.perf_counter()))
        window.workspace.playback.toggle()
        wait(2 * ROUNDS * SECONDS)
    rate = (len(paints) - 1) / (paints[-1] - paints[0])
    return Result("Window, backprop, playing the walk", rate, "frames a second", least=USUAL_FRAMES_A_SECOND)


def large_network():
    small, large = (
        1000 / middle([rates.frames for rates, _ in rounds(project)], float)
        for project in (shown(), ten_classes())
    )
    work, detail = "Window, train, 64-128-128-10", f"{large:.0f} ms against {small:.0f} ms"
    return Result(work, large / small, "× the frame time", most=MOST_SLOWING, detail=detail)


def measure():
    yield from map(at_usual_speed, ("train", "backprop"))
    yield walking()
    for view, page in pages():
        yield from in_view(view, page)
    yield large_network()
