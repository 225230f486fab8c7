"""Edits that give one hidden layer, or all of them, dropout, normalization or a residual link."""

from collections.abc import Mapping
from typing import Any

from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.editing import Edit
from playground.network.families import family_of
from playground.network.maps import MAX_KERNEL


def require_own_layers(architecture: Architecture) -> None:
    if family_of(architecture):
        raise Refusal(
            "The layers of a recurrent or graph network are copies of one cell, which has no dropout, "
            "normalization or residual link."
        )
    if not architecture.weighted_hidden_layers:
        raise Refusal("This network has no hidden layer with weights. Add one first.")


def _chosen(architecture: Architecture, number: int | None) -> list[int]:
    require_own_layers(architecture)
    return architecture.weighted_hidden_layers if number is None else [number]


def set_additions(old: Architecture, number: int | None, **changes: Any) -> Edit:
    """Change the settings of one layer, or with None those of all hidden layers."""
    return editing.change_layers(old, dict.fromkeys(_chosen(old, number), changes))


def spans_of(architecture: Architecture) -> dict[int, int]:
    """For each layer with a residual link, how many layers back that starts."""
    return {number: layer.residual for number, layer in enumerate(architecture.hidden, 1) if layer.residual}


def usual_spans(architecture: Architecture) -> dict[int, int]:
    """A link around every hidden layer whose shape agrees with that of the layer before it."""
    return {number: 1 for number in range(1, architecture.depth) if architecture.can_add(number - 1, number)}


def nearest_source(architecture: Architecture, number: int) -> int | None:
    """The nearest earlier layer that has this layer's shape."""
    return next((each for each in reversed(range(number)) if architecture.can_add(each, number)), None)


def has_residuals(architecture: Architecture, number: int | None) -> bool:
    """For all layers: there is a residual link, and no layer that could have one lacks it."""
    if number is not None:
        return bool(architecture.layer(number).residual)
    linked = spans_of(architecture).keys()
    return bool(linked) and linked >= usual_spans(architecture).keys()


def _shape_text(architecture: Architecture, number: int) -> str:
    return " × ".join(map(str, architecture.shapes[number] or (architecture.sizes[number],)))


def _mismatch(architecture: Architecture, number: int) -> Refusal:
    return Refusal(
        "A residual link adds two layers unit by unit, so their shapes must agree. "
        "Hidden layer {number} has {own} units, and the layer before it has {other}.",
        number=number,
        own=_shape_text(architecture, number),
        other=_shape_text(architecture, number - 1),
    )


def _agreeing(architecture: Architecture, number: int) -> Mapping[str, Any] | None:
    """The settings that give a layer the shape of the one before it. A dense layer cannot have maps."""
    size, windows = architecture.width(number - 1), architecture.windows(number)
    if windows is None:
        return None if architecture.shapes[number - 1] else {"size": size}
    # Padding can keep a map's shape only if the kernel's side is odd.
    largest_odd = MAX_KERNEL if MAX_KERNEL % 2 else MAX_KERNEL - 1
    kernel = windows.kernel if windows.kernel % 2 else min(windows.kernel + 1, largest_odd)
    return {"size": size, "kernel": kernel, "stride": 1, "padding": kernel // 2}


def _to_reshape(architecture: Architecture, number: int | None) -> list[int]:
    """For all layers, the first keeps its shape, since the inputs are mostly too few for a hidden layer."""
    layers = _chosen(architecture, number)
    if number is None:
        layers = layers[1:]
    return [each for each in layers if _agreeing(architecture, each)]


def can_make_agree(architecture: Architecture, number: int | None) -> bool:
    return bool(_to_reshape(architecture, number))


def add_residuals(old: Architecture, number: int | None) -> Edit:
    """A link into one layer, or around each hidden layer. It is refused if a shape would have to change."""
    layers = _chosen(old, number)
    if number is not None:
        if (source := nearest_source(old, number)) is None:
            raise _mismatch(old, number)
        return editing.change_layer(old, number, residual=number - source)
    unlinked = [each for each in layers if not old.layer(each).residual]
    fitting = [each for each in unlinked if each in usual_spans(old)]
    unfit = [each for each in _to_reshape(old, None) if each in unlinked and each not in fitting]
    if unfit or (unlinked == layers and not fitting):
        raise _mismatch(old, (unfit or layers)[0])
    return editing.change_layers(old, {each: {"residual": 1} for each in fitting})


def make_agree(old: Architecture, number: int | None) -> Edit:
    """Give the layer, or each layer, the shape of the one before it and a residual link from there."""
    new = old
    for each in _to_reshape(old, number):
        settings = _agreeing(new, each) or {}
        # The layers that are joined to it change along, and each link stays if it fits in the end.
        joined = {other: {"size": settings["size"]} for other in editing.joined_layers(new, each)}
        new = editing.change_layers(new, joined | {each: {**settings, "residual": 1}}).architecture
    return editing.change_layers(old, {each: new.layer(each).settings for each in old.weighted_hidden_layers})


def lost_residuals(old: Architecture, new: Architecture) -> int:
    """How many residual links an edit has taken away by changing the layers' shapes or number."""
    count = len(old.residual_links) - len(new.residual_links)
    return 0 if (old.sizes, old.shapes) == (new.sizes, new.shapes) else max(count, 0)
