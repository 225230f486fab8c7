"""One turn of the worker thread: apply the user's edits, train a little, and prepare the next frame."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from playground.messages import Refusal
from playground.progress import Cancelled, cancelled_when
from playground.project import Project

from .desk import Desk
from .document import Document
from .frame import Frame, compose
from .options import Options, following_step

TRAINING_SECONDS = 0.017
# A training step that has taken this long is abandoned as soon as the user asks for anything.
_LONG_STEP_SECONDS = 0.25

Command = Callable[[Desk], Desk]


@dataclass(frozen=True)
class Turn:
    desk: Desk
    frame: Frame
    epochs: int
    refusals: list[Refusal]
    # Training stopped by itself in this turn.
    stopped: bool
    # Training was asked for, but the project has no examples.
    lacks_examples: bool
    # Training was asked for, but the project has an obstacle.
    is_blocked: bool


def take_turn(
    previous: Frame | None,
    desk: Desk,
    commands: Sequence[Command],
    epochs: float,
    options: Options,
    is_user_waiting: Callable[[], bool] = lambda: False,
) -> Turn:
    refusals, earlier = [], desk.document
    for command in commands:
        try:
            desk = command(desk)
        except Refusal as refusal:
            refusals.append(refusal)
    before = desk.document.project
    if previous and options is previous.options:
        options = following_step(options, earlier, desk.document)
    options = options.with_each_part(lambda part: part.for_project(before))
    lacks_examples = epochs >= 1 and not before.dataset.has_examples
    is_blocked = epochs >= 1 and not lacks_examples and before.obstacle is not None
    trains = epochs >= 1 and not (lacks_examples or is_blocked)
    after = _train(before, epochs, is_user_waiting) if trains else before
    document = replace(desk.document, project=after)
    try:
        frame = compose(document, options, previous, epochs)
    except Refusal as refusal:
        refusals.append(refusal)
        frame = _fallback(document, options, previous)
    stopped = after is not before and after.run.stopped is not None
    done = after.epoch - before.epoch
    return Turn(desk.with_document(document), frame, done, refusals, stopped, lacks_examples, is_blocked)


def _fallback(document: Document, options: Options, previous: Frame | None) -> Frame:
    """Only the Backprop view can refuse, for a batch too large or an example that overflows."""
    if options.on_batch:
        with suppress(Refusal):
            return compose(document, options.changed(on_batch=False), previous)
    if previous and options.example != previous.options.example and document.project is previous.project:
        return compose(document, previous.options, previous)  # Only the example is new.
    return compose(document, options.changed(view="train", example=0, on_batch=False), previous)


def _train(start: Project, epochs: float, is_user_waiting: Callable[[], bool]) -> Project:
    began, project = time.perf_counter(), start

    def has_taken(seconds: float) -> bool:
        return time.perf_counter() - began > seconds

    with suppress(Cancelled), cancelled_when(lambda: is_user_waiting() and has_taken(_LONG_STEP_SECONDS)):
        for project in start.snapshots():
            if project.epoch - start.epoch + 1 > epochs or has_taken(TRAINING_SECONDS) or is_user_waiting():
                break
    return project
