"""Lessons: the TOML files in `assets/lessons`, each an experiment with a few words on what to see in it."""

import tomllib
from functools import cache
from importlib import resources
from typing import Any

import msgspec
from msgspec import Struct

from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.families import Family, unrolled
from playground.network.layers import decode_layer


class Variant(Struct, frozen=True, forbid_unknown_fields=True):
    """One side of a comparison. In the file, its `experiment` holds only what differs from the lesson's."""

    label: str
    experiment: Experiment
    # The options of the window that change when this variant is chosen.
    look: dict[str, Any] = {}


class Lesson(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    order: int
    title: str
    section: str
    notice: str
    try_this: str
    experiment: Experiment
    variants: tuple[Variant, ...] = ()
    view: str = "train"
    # Epochs per second; 0 means as fast as possible.
    speed: int = 100
    digits: int | None = None
    # Draw the hidden units (their lines or curves) over the prediction.
    show_units: bool = False
    log_error: bool = False
    # Further options of the window, such as the Surface view's plane.
    look: dict[str, Any] = {}
    # The lesson opens with this many epochs already trained.
    epochs: int = 0

    @property
    def opening(self) -> Experiment:
        return self.variants[0].experiment if self.variants else self.experiment


def overlaid(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: overlaid(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in changes.items()
    }


def _unroll(experiment: dict[str, Any]) -> None:
    """An architecture may name its family in place of listing the links."""
    if "family" in experiment.get("architecture", {}):
        family = msgspec.convert(experiment["architecture"], Family)
        experiment["architecture"] = msgspec.to_builtins(unrolled(family))


def _parse(name: str, text: str) -> Lesson:
    fields: dict[str, Any] = tomllib.loads(text) | {"id": name.removesuffix(".toml")}
    for variant in fields.get("variants", ()):
        variant["experiment"] = overlaid(fields["experiment"], variant.get("experiment", {}))
    for owner in (fields, *fields.get("variants", ())):
        _unroll(owner.get("experiment", {}))
    return msgspec.convert(fields, Lesson, dec_hook=decode_layer)


@cache
def lessons() -> tuple[Lesson, ...]:
    files = (resources.files("playground.assets") / "lessons").iterdir()
    parsed = (_parse(file.name, file.read_text("utf-8")) for file in files if file.name.endswith(".toml"))
    return tuple(sorted(parsed, key=lambda lesson: lesson.order))


def lesson(lesson_id: str) -> Lesson:
    for candidate in lessons():
        if candidate.id == lesson_id:
            return candidate
    raise Refusal("There is no lesson “{name}”. `playground lessons` lists them.", name=lesson_id)
