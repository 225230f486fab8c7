"""Edits to an architecture, and how the weights that survive one find their new places."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.layers import (
    LAYER_KINDS,
    AverageSubsampling,
    Convolution,
    Dense,
    Layer,
    MaximumSubsampling,
)
from playground.network.links import ACTIVATION_PARAMETER, MIXTURE, SCALE, Link, Unit
from playground.network.maps import MAX_KERNEL
from playground.network.network import Network


@dataclass(frozen=True)
class Edit:
    """A new architecture, with the new numbers of the old layers and units.

    A layer or unit that is not mentioned keeps its number; one that maps to None is gone.
    """

    architecture: Architecture
    layers: Mapping[int, int | None] = field(default_factory=dict)
    units: Mapping[Unit, int | None] = field(default_factory=dict)

    def moved(self, link: Link) -> Link | None:
        layer = self.layers.get(link.layer, link.layer)
        unit = self.units.get((link.layer, link.unit), link.unit)
        source = self.layers.get(link.source, link.source)
        source_unit = self.units.get((link.source, link.source_unit), link.source_unit)
        if layer is None or unit is None or source is None or source_unit is None:
            return None
        return Link(layer, unit, source, source_unit, link.piece)

    def in_place(self, old: Architecture, link: Link) -> Link | None:
        """Like `moved`, but None if the link's unit numbers mean other places on a map after the edit."""
        moved, new = self.moved(link), self.architecture
        if moved is None or moved.layer > new.depth:
            return None
        if link.layer == MIXTURE:
            return moved if old.components == new.components else None
        return moved if _geometry(old, link) == _geometry(new, moved) else None

    def surviving(self, old: Architecture, link: Link) -> Link | None:
        moved = self.in_place(old, link)
        if moved is None or not self.architecture.has(moved):
            return None
        if link.source == ACTIVATION_PARAMETER:
            # A learned parameter does not carry over to another activation, or to a new initial value.
            before, after = old.layer(link.layer), self.architecture.layer(moved.layer)
            if (before.activation, before.parameter) != (after.activation, after.parameter):
                return None
        return moved

    def surviving_values(
        self, old: Architecture, values: Iterable[tuple[Link, float]]
    ) -> tuple[tuple[Link, float], ...]:
        return tuple((moved, value) for link, value in values if (moved := self.surviving(old, link)))

    def carry(self, old: Network, weights: Array, new: Network, fresh: Array) -> Array:
        """Weights for the new network: the old ones where their link survives, else those of `fresh`."""
        slots = new.layout.spread(fresh).copy()
        values = old.layout.spread(weights)[old.layout.present]
        by_link = zip(old.layout.links, values, strict=True)
        for link, value in self.surviving_values(old.architecture, by_link):
            slots[new.layout.slot(link)] = value
        return slots[new.layout.first_slots]

    def carry_statistics(self, old: Network, statistics: Array, new: Network) -> Array:
        """Running statistics for the new network. A unit keeps them if it keeps its normalization."""
        carried, columns = new.initial_statistics.copy(), _statistics_columns(new)
        for link, column in _statistics_columns(old).items():
            if (moved := self.surviving(old.architecture, link)) in columns:
                carried[:, columns[moved]] = statistics[:, column]
        return carried


def _statistics_columns(network: Network) -> dict[Link, int]:
    """Each column of the running statistics, by the link of the scale that goes with it."""
    blocks = (network.layout.block(number, SCALE) for number in network.batch_norms)
    links = (block.link(slot) for block in blocks for slot in range(block.slots.start, block.slots.stop))
    return {link: column for column, link in enumerate(links)}


def _geometry(architecture: Architecture, link: Link) -> tuple[object, ...]:
    """The window and the map sizes that decide which places on the maps a link's unit numbers mean."""
    shapes, windows = architecture.shapes, architecture.windows(link.layer)
    ends = (link.layer, link.source) if link.joins_units else (link.layer,)
    window = None
    if windows:
        window = (architecture.layer(link.layer).kind, windows.kernel, windows.stride, windows.padding)
    return (window, *(shape[1:] if (shape := shapes[end]) else None for end in ends))


def _renumbered(
    old: Architecture,
    layers: Mapping[int, int | None] | None = None,
    units: Mapping[Unit, int | None] | None = None,
    **changes: Any,
) -> Edit:
    """Apply `changes`, and keep whatever skips, removals, ties and frozen weights still have their links."""
    plain = replace(old, **changes, skips=frozenset(), removed=frozenset(), tied=(), frozen=())
    plain = _with_fitting_residuals(old, plain, layers or {})
    plain.check()
    edit = Edit(plain, layers or {}, units or {})

    def kept(links: Iterable[Link], *, adjacent: bool) -> frozenset[Link]:
        return frozenset(
            link
            for link in (edit.in_place(old, each) for each in links)
            if link
            and (link.source == link.layer - 1) == adjacent
            and plain.has_unit((link.layer, link.unit))
            and plain.has_unit((link.source, link.source_unit))
        )

    linked = replace(plain, skips=kept(old.skips, adjacent=False), removed=kept(old.removed, adjacent=True))
    return _with_surviving_constraints(old, Edit(linked, edit.layers, edit.units))


def _with_fitting_residuals(
    old: Architecture, new: Architecture, layers: Mapping[int, int | None]
) -> Architecture:
    """A residual link stays between the same two layers, and goes if their shapes no longer agree."""
    spans = {number: layer.residual for number, layer in enumerate(new.hidden, 1) if layer.residual}
    if not spans:
        return new
    for number in range(1, old.depth):
        end, source = layers.get(number, number), old.residual_source(number)
        if source is not None and end in spans and spans[end] == old.layer(number).residual:
            # If its first layer is gone, it starts at the one before that.
            spans[end] = end - (source - 1 if (start := layers.get(source, source)) is None else start)
    bare = replace(new, hidden=_with_spans(new, dict.fromkeys(spans, 0)))
    fitting = {end: span for end, span in spans.items() if bare.can_add(end - span, end)}
    return replace(new, hidden=_with_spans(bare, fitting))


def _with_spans(architecture: Architecture, spans: Mapping[int, int]) -> tuple[Layer, ...]:
    layers = enumerate(architecture.hidden, 1)
    return tuple(layer.changed(residual=spans[n]) if n in spans else layer for n, layer in layers)


def _with_surviving_constraints(old: Architecture, edit: Edit) -> Edit:
    """Add to the edit the ties and frozen weights of `old` whose links still exist."""
    groups = [tuple(filter(None, (edit.surviving(old, link) for link in group))) for group in old.tied]
    frozen = {member: value for link, value in old.frozen for member in old.tied_with(link)}
    marked = replace(
        edit.architecture,
        tied=tuple(group for group in groups if len(group) > 1),
        frozen=edit.surviving_values(old, sorted(frozen.items())),
    )
    return Edit(marked, edit.layers, edit.units)


def _require_hidden(old: Architecture, number: int) -> None:
    if not 0 < number < old.depth:
        raise Refusal("Only a hidden layer can be changed: the data decide the inputs and outputs.")


def require_link(architecture: Architecture, link: Link) -> None:
    if not architecture.has(link):
        raise Refusal("That link is not part of the network.")


def _with_layer(old: Architecture, number: int, layer: Layer) -> Edit:
    return _renumbered(old, hidden=(*old.hidden[: number - 1], layer, *old.hidden[number:]))


def change_layer(old: Architecture, number: int, **changes: Any) -> Edit:
    """Change settings of a hidden layer."""
    _require_hidden(old, number)
    layer = old.layer(number).changed(**changes)
    if changes.get("residual"):  # A link that is asked for must fit, and is not just left out.
        replace(old, hidden=(*old.hidden[: number - 1], layer, *old.hidden[number:])).check()
    return _with_layer(old, number, layer)


def change_layers(old: Architecture, changes: Mapping[int, Mapping[str, Any]]) -> Edit:
    """Change several hidden layers at once, so that a residual link between them can stay."""
    for number in changes:
        _require_hidden(old, number)
    layers = enumerate(old.hidden, 1)
    return _renumbered(old, hidden=tuple(layer.changed(**changes.get(n, {})) for n, layer in layers))


def change_kind(old: Architecture, number: int, kind: str) -> Edit:
    _require_hidden(old, number)
    layer = old.layer(number)
    return _with_layer(old, number, layer if layer.kind == kind else LAYER_KINDS[kind].like(layer))


def usual_layers(image: tuple[int, int] | None) -> tuple[Layer, ...]:
    """Hidden layers to start from: for images, 8 maps, subsampled to about 3 × 3."""
    if image is None:
        return Architecture().hidden
    side = min(image) - 2
    if side < 2:
        return (Dense.like(None),)
    window = min(max(side // 3, 2), MAX_KERNEL)
    subsampling = AverageSubsampling if window == 2 else MaximumSubsampling
    return (Convolution.like(None), subsampling(window, window))


def add_dense_layer(old: Architecture) -> Edit:
    """Add a dense layer just before the outputs."""
    return insert_layer(old, old.depth, Dense.like(None))


def _require_own_size(old: Architecture, number: int) -> None:
    _require_hidden(old, number)
    if not old.layer(number).has_weights:
        raise Refusal("A subsampling layer has one map for each map of the layer before it.")


def joined_layers(architecture: Architecture, number: int) -> list[int]:
    """This layer, and the hidden layers that residual links oblige to be as wide."""

    def owner(layer: int) -> int:
        """A subsampling layer gets its width from the last layer with weights."""
        return layer if layer == 0 or architecture.layer(layer).has_weights else owner(layer - 1)

    sources = {end: architecture.residual_source(end) for end in range(1, architecture.depth)}
    pairs = [{owner(source), end} - {0} for end, source in sources.items() if source is not None]
    joined = {number}
    for _ in pairs:
        joined = joined.union(*(pair for pair in pairs if pair & joined))
    return sorted(joined)


def resize_layer(old: Architecture, number: int, size: int) -> Edit:
    """The layers that residual links join to it get the same size. A link from the inputs cannot stay."""
    _require_own_size(old, number)
    return change_layers(old, {layer: {"size": size} for layer in joined_layers(old, number)})


def grow_layer(old: Architecture, number: int, units: int) -> Edit:
    """Add units or maps at the end of a layer, or remove them. Removing the last one removes the layer."""
    _require_own_size(old, number)
    size = old.width(number) + units
    return resize_layer(old, number, size) if size > 0 else remove_layer(old, number)


def set_bias(old: Architecture, number: int, bias: bool) -> Edit:
    return _renumbered(old, output_bias=bias) if number == old.depth else change_layer(old, number, bias=bias)


def insert_layer(old: Architecture, number: int, layer: Layer) -> Edit:
    if not 0 < number <= old.depth:
        raise Refusal("A new layer goes between the inputs and the outputs.")
    hidden = (*old.hidden[: number - 1], layer, *old.hidden[number - 1 :])
    return _renumbered(old, {later: later + 1 for later in range(number, old.depth + 1)}, hidden=hidden)


def remove_layer(old: Architecture, number: int) -> Edit:
    _require_hidden(old, number)
    layers = {number: None, **{later: later - 1 for later in range(number + 1, old.depth + 1)}}
    return _renumbered(old, layers, hidden=old.hidden[: number - 1] + old.hidden[number:])


def remove_unit(old: Architecture, unit: Unit) -> Edit:
    """Removing a unit of a feature map removes its whole map, and the subsampled maps made from it.

    The layers that residual links join to this one lose the unit at the same place.
    """
    number = unit[0]
    _require_own_size(old, number)
    if old.width(number) == 1:
        return remove_layer(old, number)
    index, units = unit[1] // old.positions(number), dict[Unit, int | None]()
    for joined in joined_layers(old, number):
        followers = takewhile(lambda later: not old.layer(later).has_weights, range(joined + 1, old.depth))
        for layer in (joined, *followers):
            count = old.positions(layer)
            for later in range(index * count, old.sizes[layer]):
                units[layer, later] = later - count if later // count > index else None
    return _renumbered(old, units=units, hidden=grow_layer(old, number, -1).architecture.hidden)


def fit_ends(
    old: Architecture,
    inputs: int,
    outputs: int,
    kept_inputs: Mapping[int, int],
    image: tuple[int, int] | None = None,
) -> Edit:
    """Resize the first and last layer for other data. `kept_inputs` maps old input numbers to new ones."""
    units = {(0, unit): kept_inputs.get(unit) for unit in range(old.inputs)}
    return _renumbered(old, units=units, inputs=inputs, outputs=outputs, image=image)


def renew_outputs(old: Architecture, outputs: int) -> Edit:
    """Replace the output layer with new units, which keep none of the old weights."""
    return _renumbered(old, units={(old.depth, unit): None for unit in range(old.outputs)}, outputs=outputs)


def set_components(old: Architecture, components: int) -> Edit:
    return _renumbered(old, components=components)


def add_links(old: Architecture, pairs: Iterable[tuple[Unit, Unit]]) -> Edit:
    links = set()
    for start, end in pairs:
        old.check_direction(start, end)
        links.add(Link(*end, *start))
    if all(old.has(link) for link in links):
        raise Refusal("These units are linked already.")
    skips = {link for link in links if link.source < link.layer - 1}
    return Edit(replace(old, skips=old.skips | skips, removed=old.removed - links))


def link_layers(old: Architecture, source: int, layer: int) -> Edit:
    """Link every unit of one layer to every unit of a later one."""
    starts, ends = range(old.sizes[source]), range(old.sizes[layer])
    return add_links(old, (((source, start), (layer, end)) for start in starts for end in ends))


def remove_link(old: Architecture, link: Link) -> Edit:
    require_link(old, link)
    if not link.joins_units:
        raise Refusal("A single bias cannot be removed. Freeze it at 0, or switch off the layer's biases.")
    if link.source == link.layer - 1:
        new = replace(old, removed=old.removed | {link.first_piece})
    else:
        new = replace(old, skips=old.skips - {link.first_piece})
    edit = _with_surviving_constraints(old, Edit(new))
    edit.architecture.check()  # This must come last, since the link may have been tied or frozen.
    return edit


def set_frozen(old: Architecture, link: Link, value: float | None) -> Edit:
    """Hold a weight at `value`, or with None let it learn again."""
    require_link(old, link)
    group = old.tied_with(link)
    frozen = {other: held for other, held in old.frozen if other not in group}
    if value is not None:
        frozen |= dict.fromkeys(group, value)
    return Edit(replace(old, frozen=tuple(sorted(frozen.items()))))


def tie(old: Architecture, link: Link, other: Link) -> Edit:
    require_link(old, link)
    require_link(old, other)
    if other in old.tied_with(link):
        raise Refusal("These links share one weight already.")
    group = tuple(sorted({*old.tied_with(link), *old.tied_with(other)}))
    if any(frozen in group for frozen, _ in old.frozen):
        raise Refusal("A frozen weight cannot be tied. Unfreeze it first.")
    return Edit(replace(old, tied=(*(kept for kept in old.tied if kept[0] not in group), group)))


def untie(old: Architecture, link: Link) -> Edit:
    marked = _with_surviving_constraints(old, Edit(old)).architecture
    groups = (tuple(member for member in group if member != link) for group in old.tied)
    return Edit(replace(marked, tied=tuple(group for group in groups if len(group) > 1)))
