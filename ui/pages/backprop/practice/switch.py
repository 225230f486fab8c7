"""Turning practice on and off. A small exercise stands in for a network that is too large for hand work."""

from contextlib import suppress

from playground.course.lessons import lesson
from playground.course.practice.exercises import experiment_of
from playground.course.practice.questions import suits_hand_work
from playground.course.practice.record import DIGITS, Exercise, Practice
from playground.messages import Refusal
from playground.project import Project
from playground.topics.backprop.stops import Stop

from ....base.text import tr
from ....runtime.frame import Frame
from ....runtime.state import State

# The exercise is a lesson, since a lesson leaves the user's project as it is.
LESSON = "practice-in-matrix-form"
ASKING_PAGES = ("neuron", "matrices")


def is_stand_in(frame: Frame) -> bool:
    return frame.document.is_lesson and frame.options.practice.instead_of is not None


def start(state: State) -> None:
    """Someone who has answered questions on their large network goes on with it."""
    options, origin = state.options, state.desk.shown
    state.set_playing(False)
    if suits_hand_work(state.project) or options.practice.attempts or origin == LESSON:
        state.look_within("practice", on=True)
        return
    state.lessons.open(lesson(LESSON))
    page = options.page.name if options.page.name in ASKING_PAGES else "matrices"
    state.options = state.options.showing("backprop", page)
    state.look_within("practice", on=True, instead_of=origin or "")
    state.informed.emit(
        tr("That network is large for hand work, so here is a small one. Yours is as you left it.")
    )


def go_back(state: State, is_on: bool) -> None:
    """Leave the stand-in for the network that it stood in for, with or without practice."""
    origin, page = state.options.practice.instead_of, state.options.page.name
    state.look_within("practice", instead_of=None)
    state.lessons.leave()
    if origin:
        with suppress(Refusal):  # The user's own lesson may have been deleted since.
            state.lessons.open(state.lessons.visited.get(origin) or lesson(origin))
    state.options = state.options.showing("backprop", page)
    state.look_within("practice", on=is_on)


def stop(state: State) -> None:
    if is_stand_in(state.frame):
        go_back(state, is_on=False)
    else:
        state.look_within("practice", on=False)


def open_exercise(state: State, exercise: Exercise, page: str) -> None:
    """In the lesson of practice it replaces that lesson's exercise. Elsewhere it is a new project."""
    options = state.options.showing("backprop", page).changed(digits=DIGITS)

    def begin(_: Project) -> Project:
        return Project.start(experiment_of(exercise))

    if state.desk.shown == LESSON:
        practice = Practice(True, exercise, instead_of=options.practice.instead_of)
        state.options = options.changed(practice=practice, stop=Stop())
        state.change_data(begin)
    else:  # There is nothing to save until it is changed.
        state.start_project(begin, is_work=False, options=options.changed(practice=Practice(True, exercise)))
