"""One turn of the worker thread: apply the user's edits, train a little, and prepare the next frame."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from playground.messages import Refusal
from playground.project import Project

from .document import Document
from .frame import Frame, Options, compose

TRAINING_SECONDS = 0.017

Command = Callable[[Document], Document]


@dataclass(frozen=True)
class Turn:
    frame: Frame
    epochs: int
    refusals: list[Refusal]
    # Training stopped by itself in this turn.
    stopped: bool


def take_turn(
    previous: Frame | None,
    document: Document,
    commands: Sequence[Command],
    epochs: float,
    options: Options,
    is_user_waiting: Callable[[], bool] = lambda: False,
) -> Turn:
    refusals = []
    for command in commands:
        try:
            document = command(document)
        except Refusal as refusal:
            refusals.append(refusal)
    before = document.project
    if (surface := options.surface.claimed_by(before)) is not options.surface:
        options = structs.replace(options, surface=surface)
    after = _train(before, epochs, is_user_waiting) if epochs >= 1 else before
    document = replace(document, project=after)
    try:
        frame = compose(document, options, previous, is_passing=epochs >= 1)
    except Refusal as refusal:
        # Only the Step view can refuse, when its example overflows; the Train view always has a picture.
        refusals.append(refusal)
        is_new_example = (
            previous and options.example != previous.options.example and after is previous.project
        )
        fallback = (
            previous.options
            if previous and is_new_example
            else structs.replace(options, view="train", example=0)
        )
        frame = compose(document, fallback, previous)
    return Turn(
        frame, after.epoch - before.epoch, refusals, after is not before and after.run.stopped is not None
    )


def _train(start: Project, epochs: float, is_user_waiting: Callable[[], bool]) -> Project:
    deadline = time.perf_counter() + TRAINING_SECONDS
    project = start
    for project in start.snapshots():
        if project.epoch - start.epoch + 1 > epochs or time.perf_counter() > deadline or is_user_waiting():
            break
    return project
