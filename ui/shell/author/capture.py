"""Turning what the window shows, or a built-in lesson, into steps of a user's own lesson.

A step holds a whole saved project, so none of this belongs on the GUI thread.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec import structs

from playground.course.lessons import Lesson
from playground.course.own_lessons import new_id, own_lesson
from playground.course.practice.record import Practice
from playground.course.steps import NO_TEXT, Move, Step, Zoom
from playground.experiment import Experiment
from playground.files.lesson_file import SavedProject
from playground.kept_runs import KeptRun
from playground.messages import Text
from playground.progress import Progress
from playground.project import Project
from playground.topics.compare.keeping import with_added

from ...runtime.document import HAS_PREVIOUS
from ...runtime.frame import Frame
from ...runtime.options import Options, lesson_options, saved_options
from ...runtime.views import VIEWS


class Sight(NamedTuple):
    """What the window shows at one moment."""

    frame: Frame
    # The zoom of each figure or other part that the step shall show, by its name.
    zooms: Mapping[str, Zoom]
    controls: tuple[str, ...] = ()
    stacked: bool = False
    shares: tuple[int, ...] = ()


def _look(options: Options) -> dict[str, Any]:
    """The book is the reader's. What the lecturer has answered, or typed in another view, stays behind."""
    own = VIEWS[options.view].options
    parts = tuple(part for part in options.parts if part.typed_text is None or type(part) is own)
    look = saved_options(options.changed(parts=parts, practice=Practice(options.practice.on)))
    return {key: value for key, value in look.items() if key not in ("view", "guided", "letters")}


def _snapshot(frame: Frame) -> SavedProject:
    """Of the runs and finished results, it takes only those that the page shows."""
    document, page = frame.document, frame.options.page
    names = {analysis.name for analysis in page.load().analyses}
    studies = {name: study for name, study in document.work.studies.items() if name in names}
    runs = [run for run in frame.project.kept_runs if frame.options.view == "compare" and not run.is_hidden]
    project = replace(frame.project.with_runs(runs), studies=studies)
    if document.previous is None or document.previous_curves is None or frame.options.view == "compare":
        return SavedProject.of(project)
    with_previous = with_added(project, [KeptRun("previous", (document.previous,), is_hidden=True)])
    return SavedProject.of(with_previous, {HAS_PREVIOUS: True})


def captured(sight: Sight, title: Text = NO_TEXT, text: Text = NO_TEXT) -> Step:
    frame = sight.frame
    return Step(
        id=new_id(),
        title=title,
        text=text,
        snapshot=_snapshot(frame),
        view=frame.options.view,
        look=_look(frame.options.changed(plain=frame.is_plain, edits_points=False)),
        show=tuple(sight.zooms),
        zooms={name: zoom for name, zoom in sight.zooms.items() if zoom},
        controls=sight.controls,
        stacked=sight.stacked,
        shares=sight.shares,
    )


def recaptured(step: Step, new: Step) -> Step:
    """The words and the question of `step`, beside the figures of `new`."""
    if (step.view, step.show) == (new.view, new.show):
        controls = tuple(name for name in step.controls if not step.variant_named(name))
        kept = {name: getattr(step, name) for name in ("stacked", "light", "then")}
        new = structs.replace(new, controls=controls, **kept)
    else:
        new = structs.replace(new, then=tuple(move for move in step.then if move == Move(train=move.train)))
    words = ("id", "title", "text", "ask", "choices", "answer", "tolerance", "slips", "goal", "hint", "why")
    return structs.replace(new, **{name: getattr(step, name) for name in words})


def copy_of(lesson: Lesson, title: Text, progress: Progress) -> Lesson:
    """What a built-in lesson trains as a step opens is trained here, once."""
    if lesson.is_own:
        return structs.replace(lesson, id=new_id(), title=title)
    made: list[tuple[Experiment, int, SavedProject]] = []

    def saved(experiment: Experiment, epochs: int) -> dict[str, Any]:
        found = next((each for *key, each in made if key == [experiment, epochs]), None)
        if found is None:
            found = SavedProject.of(Project.start(experiment).train(epochs))
            made.append((experiment, epochs, found))
        return {"snapshot": found, "experiment": Experiment()}

    def moves(given: tuple[Move, ...]) -> tuple[Move, ...]:
        return tuple(
            structs.replace(move, **saved(move.experiment, 0) | {"experiment": None})
            if move.experiment
            else move
            for move in given
        )

    def copied(number: int, step: Step) -> Step:
        progress(number / len(lesson.steps))
        options = lesson_options(lesson, Options(), number)
        return structs.replace(
            step,
            **saved(step.opening, step.epochs),
            id=new_id(),
            epochs=0,
            view=options.view,
            look=_look(options) | {"practice": saved_options(options)["practice"]},
            variants=tuple(structs.replace(v, **saved(v.experiment, step.epochs)) for v in step.variants),
            first=moves(step.first),
            then=moves(step.then),
            facts=(),
            facts_after=(),
        )

    steps = [copied(*each) for each in enumerate(lesson.steps)]
    return own_lesson(title, steps, lesson.about, lesson.learned, lesson.section, lesson.sliders)
