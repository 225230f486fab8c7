"""The shape of a network: its layers, and the links that differ from plain full connection."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playground.messages import Refusal
from playground.network.layers import Dense, Layer
from playground.network.layers.base import Place
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link, Unit
from playground.network.maps import OUTSIDE, Shape, Windows
from playground.network.weight_mixture import LOGIT, MAX_COMPONENTS

MAX_HIDDEN_LAYERS = 12
MAX_WEIGHTS = 300_000


class Architecture(Struct, frozen=True, forbid_unknown_fields=True):
    """Each layer is fully linked to the one before, apart from `removed`; `skips` reach further back."""

    inputs: int = 2
    hidden: tuple[Layer, ...] = (Dense(4), Dense(3))
    outputs: int = 1
    output_bias: bool = True
    skips: frozenset[Link] = frozenset()
    removed: frozenset[Link] = frozenset()
    # Each group of links shares one weight.
    tied: tuple[tuple[Link, ...], ...] = ()
    # A frozen weight is a constant of the network, so its value is kept here and not among the weights.
    frozen: tuple[tuple[Link, float], ...] = ()
    # Rows and columns, if the inputs are the pixels of an image.
    image: tuple[int, int] | None = None
    # The number of Gaussians in the mixture that soft weight sharing learns along with the weights.
    components: int = 0

    @property
    def depth(self) -> int:
        """The number of the output layer."""
        return len(self.hidden) + 1

    @property
    def _geometry(self) -> "_Geometry":
        return _geometry(self.inputs, self.image, self.hidden)

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of units in each layer. Every position on a feature map counts as one unit."""
        return (*self._geometry.sizes, self.outputs)

    @property
    def shapes(self) -> tuple[Shape | None, ...]:
        """For each layer, its maps; None if its units are a plain list."""
        return (*self._geometry.shapes, None)

    def place(self, number: int) -> Place:
        sizes, shapes, _ = self._geometry
        return Place(number, sizes[number - 1], shapes[number - 1])

    def windows(self, number: int) -> Windows | None:
        """The windows through which a convolution or subsampling layer sees the layer before it."""
        return self._geometry.windows[number] if self.image and 0 < number < self.depth else None

    def width(self, number: int) -> int:
        """The number of a layer's maps, or of its units if it has no maps."""
        return self.sizes[number] // self.positions(number)

    def positions(self, number: int) -> int:
        """The units on each map of a layer; 1 without maps."""
        shape = self.shapes[number]
        return shape.positions if shape else 1

    @property
    def weighted_hidden_layers(self) -> list[int]:
        """The numbers of the hidden layers that have weights, and so also an activation and a size."""
        return [number for number, layer in enumerate(self.hidden, 1) if layer.has_weights]

    def layer(self, number: int) -> Layer:
        """Layer 1 to `depth`. The output layer is linear here: its function belongs to the head."""
        if number == self.depth:
            return Dense(self.outputs, "identity", self.output_bias)
        return self.hidden[number - 1]

    def sources(self, number: int) -> list[int]:
        """The layers that feed a layer, nearest first."""
        skipping = {link.source for link in self.skips if link.layer == number}
        return sorted({number - 1} | skipping, reverse=True)

    def residual_source(self, number: int) -> int | None:
        """The layer at which this layer's residual link starts."""
        span = self.layer(number).residual if 0 < number < self.depth else 0
        return number - span if span else None

    @property
    def residual_links(self) -> dict[int, int]:
        """For each layer at which a residual link ends, the layer at which it starts."""
        return {n: n - layer.residual for n, layer in enumerate(self.hidden, 1) if layer.residual}

    def is_in_residual_link(self, number: int) -> bool:
        """Whether a residual link starts or ends at this layer."""
        return any(number in ends for ends in self.residual_links.items())

    def can_add(self, source: int, number: int) -> bool:
        """Whether a residual link could lead from one layer to a later one: their shapes must agree."""
        if not (0 <= source < number < self.depth and self.layer(number).has_weights):
            return False
        return (self.sizes[source], self.shapes[source]) == (self.sizes[number], self.shapes[number])

    def has_unit(self, unit: Unit) -> bool:
        return 0 <= unit[0] <= self.depth and 0 <= unit[1] < self.sizes[unit[0]]

    def has(self, link: Link) -> bool:
        if link.layer == link.source == MIXTURE:
            return 0 <= link.unit < self.components and 0 <= link.source_unit <= LOGIT and not link.piece
        if link.layer < 1 or not self.has_unit((link.layer, link.unit)):
            return False
        layer = self.layer(link.layer)
        if not 0 <= link.piece < layer.pieces:
            return False
        if not link.joins_units:
            present = {BIAS: layer.bias, ACTIVATION_PARAMETER: layer.learns_parameter}
            present |= dict.fromkeys((SCALE, SHIFT), layer.norm is not None)
            return link.source_unit == 0 and present.get(link.source, False)
        if not self.has_unit((link.source, link.source_unit)):
            return False
        if link.source != link.layer - 1:
            return link.first_piece in self.skips
        is_joined = layer.joins(self.place(link.layer), link.unit, link.source_unit)
        return is_joined and link.first_piece not in self.removed

    def tied_with(self, link: Link) -> tuple[Link, ...]:
        """Every link that shares this link's weight, itself included."""
        if (windows := self.windows(link.layer)) is None:
            return next((group for group in self.tied if link in group), (link,))
        positions = self.positions(link.layer)
        first, position = link.unit - link.unit % positions, link.unit % positions
        entry = windows.entry(position, link.source_unit) if link.joins_units else None
        sources = [0] * positions if entry is None else windows.patches[entry].tolist()
        return tuple(
            Link(link.layer, first + place, link.source, source_unit, link.piece)
            for place, source_unit in enumerate(sources)
            if source_unit != OUTSIDE
        )

    def fed_by(self, layer: int, units: set[int]) -> set[int]:
        """The units of the layer before that lie in the windows of these units of a layer of maps."""
        windows = self.windows(layer)
        assert windows is not None
        if not self.layer(layer).has_weights:
            seen = np.array([windows.pool(unit) for unit in units])
        else:
            seen = windows.patches[:, list({unit % self.positions(layer) for unit in units})]
        return set(seen.ravel().tolist()) - {OUTSIDE}

    def feeds(self, start: Unit, end: Unit) -> bool:
        """Whether a path of links leads from one unit to the other."""
        feeding = {layer: set[int]() for layer in range(start[0], end[0])} | {end[0]: {end[1]}}
        for layer in range(end[0], start[0], -1):
            if (earlier := self.residual_source(layer)) in feeding:
                feeding[earlier] |= feeding[layer]
            if self.windows(layer):
                feeding[layer - 1] |= self.fed_by(layer, feeding[layer])
                continue
            for source in (source for source in self.sources(layer) if source >= start[0]):
                feeding[source] |= {
                    origin
                    for origin in range(self.sizes[source])
                    if any(self.has(Link(layer, unit, source, origin)) for unit in feeding[layer])
                }
        return start[1] in feeding.get(start[0], ())

    def fan_in(self, number: int, source: int) -> int:
        """The number of weights that each unit of a layer receives from one source layer."""
        return self.layer(number).fan_in(self.place(number), self.sizes[source])

    def check(self) -> None:
        """Refuse what cannot be built, with the reason."""
        if len(self.hidden) > MAX_HIDDEN_LAYERS:
            raise Refusal("A network can have at most {limit} hidden layers.", limit=MAX_HIDDEN_LAYERS)
        if min(self.inputs, self.outputs) < 1:
            raise Refusal("Every layer needs at least one unit.")
        if self.image and (min(self.image) < 1 or self.image[0] * self.image[1] != self.inputs):
            raise Refusal("The image’s rows and columns do not fit the number of inputs.")
        if not 0 <= self.components <= MAX_COMPONENTS:
            raise Refusal("The weights’ mixture has at most {limit} components.", limit=MAX_COMPONENTS)
        _ = self._geometry  # Computing the geometry checks that each layer fits the one before it.
        for number, source in self.residual_links.items():
            if not self.can_add(source, number):
                raise Refusal(
                    "A residual link adds two layers unit by unit, so they need the same shape. "
                    "These have {first:,} and {second:,} units.",
                    first=self.sizes[source],
                    second=self.sizes[number],
                )
        for link in sorted(self.skips):
            self.check_direction((link.source, link.source_unit), (link.layer, link.unit))
        places = sum(
            layer.pieces * self.width(number) * (self.fan_in(number, source) + 1)
            for number in range(1, self.depth + 1)
            if (layer := self.layer(number)).has_weights
            for source in self.sources(number)
        )
        if places > MAX_WEIGHTS:
            raise Refusal(
                "This network needs {count:,} weights; the limit is {limit:,}.",
                count=places,
                limit=MAX_WEIGHTS,
            )
        tied = [link for group in self.tied for link in group]
        marked, full = tied + [link for link, _ in self.frozen], replace(self, removed=frozenset())
        removable = (
            link.source == link.layer - 1 and not link.piece and full.has(link) for link in self.removed
        )
        if not (all(map(self.has, marked)) and all(removable)):
            raise Refusal("A link that is tied, frozen or removed is not part of this network.")
        if not all(
            link.layer == MIXTURE or self.layer(link.layer).has_free_links for link in (*tied, *self.removed)
        ):
            raise Refusal(
                "A kernel’s weight is shared by all positions, so it cannot be tied or removed. "
                "It can be frozen, at 0 if you wish."
            )
        if len(set(tied)) < len(tied):
            raise Refusal("A link can be tied into one group only.")

    def check_direction(self, start: Unit, end: Unit) -> None:
        if not (self.has_unit(start) and self.has_unit(end)):
            raise Refusal("A link must join two units of this network.")
        if start[0] < end[0] and not self.layer(end[0]).has_free_links:
            raise Refusal(
                "A unit of a feature map sees its window alone. Extra links must end in a dense layer."
            )
        if start[0] < end[0]:
            return
        if self.feeds(end, start):
            raise Refusal(
                "This link would close a cycle: a unit would need its own activity in order to compute it. "
                "A feed-forward network has none."
            )
        if start[0] == end[0]:
            raise Refusal("The units of one layer are computed together, so they cannot feed each other.")
        raise Refusal("Links lead forward only, from the inputs toward the outputs.")


class _Geometry(NamedTuple):
    """Each tuple has one entry for the inputs and one for each hidden layer."""

    sizes: tuple[int, ...]
    shapes: tuple[Shape | None, ...]
    windows: tuple[Windows | None, ...]


@lru_cache(maxsize=64)
def _geometry(inputs: int, image: tuple[int, int] | None, hidden: tuple[Layer, ...]) -> _Geometry:
    """Raises `Refusal` if a layer does not fit its place."""
    sizes, shapes, windows = [inputs], [Shape(1, *image) if image else None], list[Windows | None]([None])
    for number, layer in enumerate(hidden, 1):
        layer.check(place := Place(number, sizes[-1], shapes[-1]))
        windows.append(own := layer.windows(place))
        shapes.append(shape := own.result(layer.width(place)) if own else None)
        sizes.append(shape.size if shape else layer.width(place))
    return _Geometry(tuple(sizes), tuple(shapes), tuple(windows))
