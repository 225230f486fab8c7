"""The shape of a network: its layers, and the links that differ from plain full connection."""

from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playground.messages import Refusal, mark
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT
from playground.network.maps import OUTSIDE, Shape, Windows, windows_on
from playground.network.weight_mixture import LOGIT, MAX_COMPONENTS

MAX_HIDDEN_LAYERS = 12
MAX_HIDDEN_UNITS = 512
MAX_PIECES = 8
MAX_WEIGHTS = 300_000
MAX_MAPS = 64
MAX_KERNEL = 11

# Sources of a link that are no layer: the constant 1, and the activation's own learned γ or β.
BIAS = -1
ACTIVATION_PARAMETER = -2
# Both ends of the "links" that hold soft weight sharing's mixture: `unit` is the component.
MIXTURE = -3

LayerKind = Literal["dense", "convolution", "average", "maximum"]
LAYER_KIND_LABELS: dict[LayerKind, str] = {
    "dense": mark("dense"),
    "convolution": mark("convolution"),
    "average": mark("average subsampling"),
    "maximum": mark("maximum subsampling"),
}

# (layer, unit), both counted from 0. Layer 0 holds the inputs.
Unit = tuple[int, int]


class Link(Struct, frozen=True, order=True, array_like=True):
    """The place of one weight: into `unit` of `layer`, from `source_unit` of layer `source`.

    A convolution has a link from each unit to each whose window it lies in, and those share its kernel.
    """

    layer: int
    unit: int
    source: int
    source_unit: int = 0
    piece: int = 0

    @property
    def joins_units(self) -> bool:
        return self.source >= 0

    @property
    def first_piece(self) -> "Link":
        """The link that stands for all pieces of a maxout unit: they are added and removed together."""
        return replace(self, piece=0)


class Layer(Struct, frozen=True, forbid_unknown_fields=True):
    # Units; of a convolution, feature maps.
    size: int
    activation: str = "tanh"
    bias: bool = True
    maxout_pieces: int = 2
    # γ or β; None takes the activation's usual one. A learned parameter starts here.
    parameter: float | None = None
    kind: LayerKind = "dense"
    # The side of the square window, the step between windows, and the rim of zeros around the source.
    kernel: int = 3
    stride: int = 1
    padding: int = 0

    @property
    def subsamples(self) -> bool:
        return self.kind in ("average", "maximum")

    @property
    def pieces(self) -> int:
        """Net inputs per unit."""
        return self.maxout_pieces if self.activation == MAXOUT else 1

    @property
    def learns_parameter(self) -> bool:
        return self.activation != MAXOUT and ACTIVATIONS[self.activation].parameter_slope is not None

    @property
    def parameter_value(self) -> float:
        return ACTIVATIONS[self.activation].parameter if self.parameter is None else self.parameter

    def check(self) -> None:
        if self.activation not in ACTIVATION_LABELS:
            raise Refusal(
                "There is no activation “{name}”. Choose from: {names}.",
                name=self.activation,
                names=", ".join(ACTIVATION_LABELS),
            )
        if self.size < 1:
            raise Refusal("Every layer needs at least one unit.")
        if self.size > MAX_HIDDEN_UNITS:
            raise Refusal("A hidden layer can have at most {limit} units.", limit=MAX_HIDDEN_UNITS)
        if self.kind == "convolution" and self.size > MAX_MAPS:
            raise Refusal("A convolution can have at most {limit} feature maps.", limit=MAX_MAPS)
        if not 2 <= self.maxout_pieces <= MAX_PIECES:
            raise Refusal("A maxout unit has 2 to {limit} pieces.", limit=MAX_PIECES)
        if not (1 <= self.kernel <= MAX_KERNEL and 1 <= self.stride <= MAX_KERNEL):
            raise Refusal("A window’s side and its stride are 1 to {limit}.", limit=MAX_KERNEL)
        if self.kind == "convolution" and not 0 <= self.padding < self.kernel:
            raise Refusal(
                "The padding must be less than the kernel’s side of {kernel}, "
                "or some windows would see nothing but padding.",
                kernel=self.kernel,
            )


class Architecture(Struct, frozen=True, forbid_unknown_fields=True):
    """Each layer is fully linked to the one before, apart from `removed`; `skips` reach further back."""

    inputs: int = 2
    hidden: tuple[Layer, ...] = (Layer(4), Layer(3))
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
    # Of the mixture that soft weight sharing learns along with the weights.
    components: int = 0

    @property
    def depth(self) -> int:
        """The number of the output layer."""
        return len(self.hidden) + 1

    @property
    def sizes(self) -> tuple[int, ...]:
        """The units of each layer; every position of a map is one."""
        plain = (self.inputs, *(layer.size for layer in self.hidden), self.outputs)
        if self.image is None:
            return plain
        return tuple(shape.size if shape else size for size, shape in zip(plain, self.shapes, strict=True))

    @property
    def shapes(self) -> tuple[Shape | None, ...]:
        """For each layer, its maps; None if its units are a plain list."""
        return _shapes(self.image, self.hidden)

    def windows(self, number: int) -> Windows | None:
        """Through which a convolution or subsampling layer sees the one before."""
        if self.image is None or not 0 < number < self.depth or not self.shapes[number]:
            return None
        return _windows(self.shapes[number - 1], self.hidden[number - 1])

    def positions(self, number: int) -> int:
        """The units on each map of a layer; 1 without maps."""
        shape = self.shapes[number]
        return shape.positions if shape else 1

    def layer(self, number: int) -> Layer:
        """Layer 1 to `depth`. The output layer is linear here: its function belongs to the head."""
        if number == self.depth:
            return Layer(self.outputs, "identity", self.output_bias)
        layer = self.hidden[number - 1]
        if layer.subsamples:  # It keeps the maps that it is given, and has no weights or function of its own.
            maps = shape.maps if (shape := self.shapes[number]) else layer.size
            return replace(layer, size=maps, activation="identity", bias=False, parameter=None, padding=0)
        return layer

    def sources(self, number: int) -> list[int]:
        """The layers that feed a layer, nearest first."""
        return sorted(
            {number - 1} | {link.source for link in self.skips if link.layer == number}, reverse=True
        )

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
            return link.source_unit == 0 and present.get(link.source, False)
        if not self.has_unit((link.source, link.source_unit)):
            return False
        if windows := self.windows(link.layer):
            is_weighted = layer.kind == "convolution" and link.source == link.layer - 1
            position = link.unit % self.positions(link.layer)
            return is_weighted and windows.entry(position, link.source_unit) is not None
        if link.source == link.layer - 1:
            return link.first_piece not in self.removed
        return link.first_piece in self.skips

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
        if self.layer(layer).subsamples:
            seen = np.array([windows.pool(unit) for unit in units])
        else:
            seen = windows.patches[:, list({unit % self.positions(layer) for unit in units})]
        return set(seen.ravel().tolist()) - {OUTSIDE}

    def feeds(self, start: Unit, end: Unit) -> bool:
        """Whether a path of links leads from one unit to the other."""
        feeding = {layer: set[int]() for layer in range(start[0], end[0])} | {end[0]: {end[1]}}
        for layer in range(end[0], start[0], -1):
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
        """The weights from one source into each unit of a layer."""
        windows = self.windows(number)
        return windows.source.maps * windows.kernel**2 if windows else self.sizes[source]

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
        for number, layer in enumerate(self.hidden, 1):
            layer.check()
            if layer.kind != "dense":
                _check_windows(number, _shapes(self.image, self.hidden[: number - 1])[number - 1], layer)
        for link in sorted(self.skips):
            self.check_direction((link.source, link.source_unit), (link.layer, link.unit))
        places = sum(
            layer.pieces * layer.size * (self.fan_in(number, source) + 1)
            for number in range(1, self.depth + 1)
            if not (layer := self.layer(number)).subsamples
            for source in self.sources(number)
        )
        if places > MAX_WEIGHTS:
            raise Refusal(
                "This network needs {count:,} weights; the limit is {limit:,}.",
                count=places,
                limit=MAX_WEIGHTS,
            )
        tied = [link for group in self.tied for link in group]
        marked, plain = tied + [link for link, _ in self.frozen], replace(self, removed=frozenset())
        if not (
            all(map(self.has, marked))
            and all(
                link.source == link.layer - 1 and not link.piece and plain.has(link) for link in self.removed
            )
        ):
            raise Refusal("A link that is tied, frozen or removed is not part of this network.")
        if any(self.windows(link.layer) for link in (*tied, *self.removed)):
            raise Refusal(
                "A kernel’s weight is shared by all positions, so it cannot be tied or removed. "
                "It can be frozen, at 0 if you wish."
            )
        if len(set(tied)) < len(tied):
            raise Refusal("A link can be tied into one group only.")

    def check_direction(self, start: Unit, end: Unit) -> None:
        if not (self.has_unit(start) and self.has_unit(end)):
            raise Refusal("A link must join two units of this network.")
        if start[0] < end[0] and self.windows(end[0]):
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


def _windows(source: Shape | None, layer: Layer) -> Windows | None:
    if source is None or layer.kind == "dense":
        return None
    return windows_on(source, layer.kernel, layer.stride, 0 if layer.subsamples else layer.padding)


@lru_cache(maxsize=64)
def _shapes(image: tuple[int, int] | None, hidden: tuple[Layer, ...]) -> tuple[Shape | None, ...]:
    shapes = [Shape(1, *image) if image else None]
    for layer in hidden:
        windows = _windows(shapes[-1], layer)
        shapes.append(
            windows.result(windows.source.maps if layer.subsamples else layer.size) if windows else None
        )
    return (*shapes, None)


def _check_windows(number: int, source: Shape | None, layer: Layer) -> None:
    if windows := _windows(source, layer):
        windows.check(number, 1 if layer.subsamples else layer.pieces * layer.size)
    elif number == 1:
        raise Refusal("Convolution and subsampling need an image, and these inputs are not one.")
    else:
        raise Refusal(
            "Convolution and subsampling need feature maps, but layer {number} would follow a dense layer, "
            "which has none. Put the dense layers last.",
            number=number,
        )
