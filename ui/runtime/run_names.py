"""What settings and their values are called, and the names that are proposed for runs."""

from collections.abc import Hashable, Mapping, Sequence

from playground.kept_runs import KeptRun
from playground.messages import mark
from playground.project import Project
from playground.topics.compare.keeping import as_trained
from playground.topics.compare.likeness import difference
from playground.topics.compare.settings import SETTINGS, VARIABLE, differing

from ..base.text import short, tr
from .document import name_of

NOTHING = "–"
_PHRASES = {
    "hidden": mark("layers {value}"),
    "units": mark("width {value}"),
    "depth": mark("depth {value}"),
    "rate": mark("rate {value}"),
    "momentum": mark("momentum {value}"),
    "schedule_epochs": mark("schedule of {value} epochs"),
    "clip": mark("clipped at {value}"),
    "dropout": mark("dropout {value}"),
    "residual": mark("residual links {value}"),
    "batch": mark("batch {value}"),
    "decay": mark("decay {value}"),
    "l1": mark("L1 {value}"),
    "tikhonov": mark("Tikhonov {value}"),
    "tangent": mark("tangent {value}"),
    "seed": mark("seed {value}"),
}
_MOST_PHRASES = 3


def value_words(key: str, value: Hashable) -> str:
    if value is None:
        return NOTHING
    if key == "hidden" and isinstance(value, tuple):
        return "-".join(map(str, value)) or "0"
    if isinstance(value, tuple):
        return "-".join(value_words(key, each) for each in value)
    if value in SETTINGS[key].names:
        return tr(SETTINGS[key].names[value])
    number = short(value, 6) if isinstance(value, int | float) else str(value)
    return f"σ = {number}" if key == "initial" else number


def phrase(key: str, value: Hashable) -> str:
    if key == "epochs":
        return tr("{epochs:,} epochs", epochs=value)
    if key == "batch" and value == 0:
        return tr("full batch")
    if key == "clip" and value == 0:
        return tr("no clipping")
    if key == "residual" and isinstance(value, bool):
        return tr("residual links") if value else tr("no residual links")
    if key not in VARIABLE and key not in _PHRASES:  # It has no short form.
        return tr(SETTINGS[key].label)
    words = value_words(key, value)
    return tr(_PHRASES[key], value=words) if key in _PHRASES else words


def _phrases(project: Project, keys: Sequence[str]) -> list[str]:
    values = {key: SETTINGS[key].read(project) for key in keys if key in VARIABLE or key in _PHRASES}
    return [phrase(key, value) for key, value in values.items() if value is not None][:_MOST_PHRASES]


def proposed_name(project: Project, kept: Sequence[KeptRun]) -> str:
    """Says how the run differs from the first one on the same data, or else what it is."""
    project = as_trained(project)
    alike = [run.project for run in kept if not difference(run.project, project, "score")]
    words = _phrases(project, differing([alike[0], project])) if alike else []
    if not words:
        words = _phrases(project, ["activation", "hidden"])
        words = [phrase("epochs", project.epoch)] if alike else words
        words = [name_of(project.experiment.data.source), *words] if kept and not alike else words
    return ", ".join(words)


def variation_name(kept: Sequence[KeptRun], values: Mapping[str, Hashable], project: Project) -> str:
    """Names the varied values. If a kept run has that name, it also says how the two differ."""
    if not values:
        return proposed_name(project, kept)
    name = ", ".join(phrase(key, value) for key, value in values.items())
    namesakes = [run.project for run in kept if run.name == name]
    others = [key for key in differing([*namesakes, project]) if key not in values]
    return ", ".join([name, *_phrases(project, others)])
