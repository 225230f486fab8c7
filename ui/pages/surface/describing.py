"""The words, colors and numbers that the flat and the solid picture of a surface share."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from playground.arrays import Array
from playground.files.spreadsheet import Columns
from playground.topics.surface.landscape import Landscape, objective_shown, picked_links
from playground.topics.surface.race import Runner
from playground.training.optimizers.table import OPTIMIZERS

from ...base.text import short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.figure import Figure
from ...runtime.frame import Frame
from ...widgets.colors import class_symbol
from ...widgets.legend import Key
from .analyses import RACE
from .options import SurfaceOptions

# Each optimizer's class color. Those that are most often raced are kept far apart.
_RUNNER_COLORS = {
    "sgd": 0, "momentum": 1, "adam": 5, "cg": 2, "scg": 4, "bfgs": 3, "lbfgs": 7, "lm": 8,
    "nesterov": 6, "rmsprop": 9, "adamw": 8,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Track:
    name: str
    color: QColor
    symbol: str
    coordinates: Array


def quantity(frame: Frame, part: str) -> str:
    if part == "validation":
        return tr("validation error")
    return tr("training error + penalty") if frame.project.objective.penalties else tr("training error")


def term_keys(frame: Frame) -> list[Key]:
    """Legend entries for the penalties in the height, and for a subset of the examples if one is used."""
    project, options = frame.project, frame.options[SurfaceOptions]
    if options.part not in project.dataset.batches:
        return []
    terms = names.penalty_names(project) if options.part == "training" else []
    keys = [
        Key(f"+ {term}" if n else tr("penalty: {term}", term=term), "text") for n, term in enumerate(terms)
    ]
    keys += [Key(note, "text") for note in names.mode_notes(project)]
    keys += [Key(note, "text") for note in names.decay_notes(project) if terms]
    count, total = objective_shown(project, options.part)[1].size, project.dataset.batches[options.part].size
    if count < total:
        words = tr("on only {count:,} of {total:,} examples, for speed", count=count, total=total)
        keys.append(Key(words, "text"))
    return keys


def describe(figure: Figure, frame: Frame) -> Landscape | None:
    figure.title, figure.subtitle = tr("Surface"), ""
    figure.caption = tr(
        "The error of every network in this plane of weights; the path is seen from above it."
    )
    figure.outer_keys = term_keys(frame)
    landscape = figure.take(frame, "landscape", Landscape)
    if landscape is not None:
        points = len(landscape.surface.x)
        figure.subtitle = f"{quantity(frame, landscape.options.part)} · {points} × {points}"
    return landscape


def axis_names(frame: Frame, landscape: Landscape) -> tuple[str, str]:
    options, project = landscape.options, frame.project
    if options.kind == "weights":
        first, second = (names.link_name(project, link) for link in picked_links(project, options.links))
    elif options.kind == "eigenvectors":
        first, second = (tr("along eigenvector {number}", number=n + 1) for n in options.eigenvectors)
    elif options.kind == "path":
        first, second = (tr("principal direction {number}", number=n) for n in (1, 2))
    else:
        first, second = (tr("random direction {number}", number=n) for n in (1, 2))
    return first, second


def runners(frame: Frame) -> tuple[Runner, ...]:
    is_this_race = RACE.answers(frame)
    return (frame.found("race", tuple) or ()) if is_this_race else ()


def runner_look(theme: Theme, optimizer: str) -> tuple[str, QColor, str]:
    """Each optimizer keeps its color and symbol from race to race."""
    number, color = list(_RUNNER_COLORS).index(optimizer), theme.class_color(_RUNNER_COLORS[optimizer])
    return tr(OPTIMIZERS[optimizer].label), color, class_symbol(number + 1)


def race_tracks(theme: Theme, frame: Frame, landscape: Landscape) -> list[Track]:
    # A runner that diverges leaves the picture; far beyond it, lines are slow to draw.
    left, right, bottom, top = landscape.surface.window
    reach = 20 * np.array([right - left, top - bottom])
    low, high = np.subtract((left, bottom), reach), np.add((right, top), reach)
    plane = landscape.surface.plane
    return [
        Track(*runner_look(theme, runner.optimizer), plane.coordinates(runner.weights).clip(low, high))
        for runner in runners(frame)
        if len(runner.weights)
    ]


def keys(theme: Theme, landscape: Landscape, tracks: list[Track]) -> list[Key]:
    relief = landscape.relief
    scale = tr("(log of the rise)") if relief.low < 0 else tr("(log)")
    high = f"{short(relief.high)} {scale}" if relief.is_log else short(relief.high)
    return [
        Key(high, "ramp", theme.hex("peak"), low_text=short(relief.low), low_color=theme.hex("valley")),
        Key(tr("the network"), "point", theme.hex("ink")),
        *([Key(tr("its path"), "line", theme.hex("ink"))] if len(landscape.path.epochs) > 1 else []),
        *(Key(track.name, "point", track.color.name(), track.symbol) for track in tracks),
    ]


def numbers(landscape: Landscape | None) -> Columns:
    if landscape is None:
        return []
    x, y = np.meshgrid(landscape.surface.x, landscape.surface.y)
    return [("x", x.ravel()), ("y", y.ravel()), ("error", landscape.surface.values.ravel())]
