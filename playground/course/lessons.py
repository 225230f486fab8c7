"""Lessons: the TOML files in `assets/lessons`, each an experiment and a few steps that lead through it."""

import tomllib
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any, Literal

import msgspec

from playground.course.steps import Setup, Step, WeightSlider
from playground.messages import Refusal, Text
from playground.network.families import Family, unrolled
from playground.network.layers import decode_layer

# Where a lesson stands in the course: before the book's chapter, in it, after it, or among the user's own.
Part = Literal["first-steps", "chapter", "beyond", "challenges", "own"]
Fields = dict[str, Any]


class Lesson(Setup, frozen=True, kw_only=True, eq=False):
    """Its own setup is what the workbench opens with, and what each step starts from."""

    id: str
    order: int
    title: Text
    section: str
    # What it is about, without giving the answer away, and what the student knows at its end.
    about: Text
    learned: Text
    steps: tuple[Step, ...]
    part: Part = "chapter"
    sliders: tuple[WeightSlider, ...] = ()
    # Epochs per second; 0 means as fast as possible.
    speed: int = 100
    digits: int | None = None
    # Draw the hidden units (their lines or curves) over the prediction.
    show_units: bool = False
    log_error: bool = False

    @property
    def is_own(self) -> bool:
        """A user has made it, on this computer or on another."""
        return self.part == "own"

    def setup(self, step: int | None) -> Setup:
        """A user's own lesson has no setup but those of its steps."""
        return self if step is None and not self.is_own else self.steps[step or 0]

    def step_named(self, name: str) -> int | None:
        return next((number for number, step in enumerate(self.steps) if step.id == name), None)

    @property
    def texts(self) -> list[Text]:
        labels = (variant.label for variant in self.variants)
        return [
            self.title,
            self.about,
            *labels,
            *(text for step in self.steps for text in step.texts),
            self.learned,
        ]


def overlaid(base: Fields, changes: Fields) -> Fields:
    return base | {
        key: overlaid(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in changes.items()
    }


def _experiment(*owners: Fields) -> Fields:
    """Each owner changes some fields. An architecture may name its family in place of listing the links."""
    experiment: Fields = {}
    for owner in owners:
        experiment = overlaid(experiment, owner.get("experiment", {}))
    if "family" in experiment.get("architecture", {}):
        family = msgspec.convert(experiment["architecture"], Family)
        experiment["architecture"] = msgspec.to_builtins(unrolled(family))
    return experiment


def _setup(lesson: Fields, step: Fields) -> Fields:
    variants = [each | {"experiment": _experiment(lesson, each, step)} for each in lesson.get("variants", ())]
    inherited = {key: lesson[key] for key in ("view", "epochs") if key in lesson}
    return inherited | step | {"experiment": _experiment(lesson, step), "variants": variants}


def _step(lesson: Fields, step: Fields) -> Fields:
    """The experiment of a move holds only what differs from that of its step."""
    named = [each for each in lesson.get("variants", ()) if each["label"]["en"] == step.get("variant")]
    owners = (lesson, *(named or lesson.get("variants", ()))[:1], step)
    moves = {
        key: [
            move | {"experiment": _experiment(*owners, move)} if "experiment" in move else move
            for move in step.get(key, ())
        ]
        for key in ("first", "then")
    }
    return _setup(lesson, step) | moves


def _decode(kind: type, value: Any) -> Any:
    if kind is Text:
        words = msgspec.convert(value, dict[str, str])
        return Text(words.pop("en").strip(), {language: each.strip() for language, each in words.items()})
    return decode_layer(kind, value)


@cache
def _files() -> dict[str, Traversable]:
    files = (resources.files("playground.assets") / "lessons").iterdir()
    return {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}


@cache
def _read(lesson_id: str) -> Lesson:
    fields = tomllib.loads(_files()[lesson_id].read_text("utf-8"))
    steps = [_step(fields, step) for step in fields["steps"]]
    whole = fields | _setup(fields, {}) | {"id": lesson_id, "steps": steps}
    return msgspec.convert(whole, Lesson, dec_hook=_decode)


@cache
def lessons() -> tuple[Lesson, ...]:
    return tuple(sorted(map(_read, _files()), key=lambda lesson: lesson.order))


def lesson(lesson_id: str) -> Lesson:
    """The lesson with this ID, or the one that has taken it in as a step."""
    if lesson_id in _files():
        return _read(lesson_id)
    for candidate in lessons() if lesson_id else ():
        if candidate.step_named(lesson_id) is not None:
            return candidate
    raise Refusal("There is no lesson “{name}”. `playground lessons` lists them.", name=lesson_id)
