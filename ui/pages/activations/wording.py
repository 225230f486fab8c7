"""The names, colors and descriptions that the pages share."""

import math

from PySide6.QtGui import QColor

from playground.messages import mark
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT
from playground.topics.activations.curves import Bound, Candidate, Saturation, Traits, traits

from ...base.text import MINUS, short, tr
from ...base.theme import Theme
from ...figures import names
from ...figures.lines import LineKind
from ...figures.notation import Notation
from ...runtime.frame import Frame
from .analyses import changed_layers

NO_LAYER = mark("This network has no hidden layer with an activation.")
# name: (a class color or a token, line). A variant has the color of its original, and a broken line.
_LOOKS: dict[str, tuple[int | str, LineKind]] = {
    "logistic": (0, "line"),
    "hard_logistic": (0, "dashed"),
    "tanh": (1, "line"),
    "hard_tanh": (1, "dashed"),
    "relu": ("ink", "line"),
    "leaky_relu": ("forward", "line"),
    "prelu": ("forward", "dashed"),
    "elu": ("backward", "line"),
    "softplus": ("last_layer", "line"),
    "swish": ("validation", "line"),
    "swish_learned": ("validation", "dashed"),
    "gelu": (9, "line"),
    "gelu_tanh": (9, "dashed"),
    "gelu_logistic": (9, "dotted"),
    "identity": ("muted", "dotted"),
    "step": ("muted", "dashed"),
    MAXOUT: (5, "line"),
}
_SATURATIONS: dict[tuple[Saturation, Saturation], str] = {
    ("none", "none"): mark("never"),
    ("soft", "none"): mark("left, softly"),
    ("hard", "none"): mark("left, hard"),
    ("soft", "soft"): mark("both sides, softly"),
    ("hard", "hard"): mark("both sides, hard"),
}


def look_of(theme: Theme, name: str) -> tuple[QColor, LineKind]:
    color, kind = _LOOKS.get(name, ("muted", "line"))
    return theme.color(color) if isinstance(color, str) else theme.class_color(color), kind


def full_name(candidate: Candidate) -> str:
    if candidate.name == MAXOUT:
        return tr("maxout, {count} pieces", count=candidate.pieces)
    name, function = tr(ACTIVATION_LABELS[candidate.name]), ACTIVATIONS[candidate.name]
    if not function.parameter_name:
        return name
    value = short(function.parameter if candidate.parameter is None else candidate.parameter, 4)
    if function.parameter_slope:
        return tr("{name} (from {value})", name=name, value=value)
    return f"{name}, {function.parameter_name} = {value}"


def axis_names(frame: Frame) -> tuple[str, str, str]:
    """The names of the net input, the activity and the slope, in the chosen book's letters."""
    letters = Notation(frame.project, frame.options.letters, frame.options.digits, {}).letters
    return (
        tr("net input {letter}", letter=letters["net"]),
        tr("activity {letter}", letter=letters["activity"]),
        tr("slope {symbol}", symbol=f"{letters['function']}′({letters['net']})"),
    )


def _bound_text(bound: Bound) -> str:
    return short(bound.value) if math.isfinite(bound.value) else "∞" if bound.value > 0 else f"{MINUS}∞"


def range_text(found: Traits) -> str:
    low, high = found.lowest, found.highest
    # A function with no slope anywhere jumps, and takes no value in between.
    ends = "(["[low.is_reached] + ")]"[high.is_reached] if found.steepest else "{}"
    return f"{ends[0]}{_bound_text(low)}, {_bound_text(high)}{ends[1]}"


def saturation_text(found: Traits) -> str:
    return tr(_SATURATIONS[found.left, found.right])


def trait_texts(candidate: Candidate) -> tuple[str, ...]:
    """Its range, where it saturates, its steepest slope, and whether it is zero-centered."""
    found = traits(candidate)
    centering = tr("no, mean {value}", value=short(found.mean)) if found.mean else tr("yes, mean 0")
    return range_text(found), saturation_text(found), short(found.steepest), centering


def target_name(frame: Frame) -> str:
    """A name for the layers that the Use buttons and the race change."""
    layers = changed_layers(frame)
    return names.layer_name(frame.project, layers[0]) if len(layers) == 1 else tr("all hidden layers")
