"""The shape of a network: its layers, and the links that differ from plain full connection."""

from msgspec import Struct
from msgspec.structs import replace

from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT

MAX_HIDDEN_LAYERS = 12
MAX_HIDDEN_UNITS = 512
MAX_PIECES = 8
MAX_WEIGHTS = 300_000

# Sources of a link that are no layer: the constant 1, and the activation's own learned γ or β.
BIAS = -1
ACTIVATION_PARAMETER = -2

# (layer, unit), both counted from 0. Layer 0 holds the inputs.
Unit = tuple[int, int]


class Link(Struct, frozen=True, order=True, array_like=True):
    """The place of one weight: into `unit` of `layer`, from `source_unit` of layer `source`."""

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
    size: int
    activation: str = "tanh"
    bias: bool = True
    maxout_pieces: int = 2
    # γ or β; None takes the activation's usual one. A learned parameter starts here.
    parameter: float | None = None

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

    @property
    def depth(self) -> int:
        """The number of the output layer."""
        return len(self.hidden) + 1

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.inputs, *(layer.size for layer in self.hidden), self.outputs)

    def layer(self, number: int) -> Layer:
        """Layer 1 to `depth`. The output layer is linear here: its function belongs to the head."""
        if number == self.depth:
            return Layer(self.outputs, "identity", self.output_bias)
        return self.hidden[number - 1]

    def sources(self, number: int) -> list[int]:
        """The layers that feed a layer, nearest first."""
        return sorted(
            {number - 1} | {link.source for link in self.skips if link.layer == number}, reverse=True
        )

    def has_unit(self, unit: Unit) -> bool:
        return 0 <= unit[0] <= self.depth and 0 <= unit[1] < self.sizes[unit[0]]

    def has(self, link: Link) -> bool:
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
        if link.source == link.layer - 1:
            return link.first_piece not in self.removed
        return link.first_piece in self.skips

    def tied_with(self, link: Link) -> tuple[Link, ...]:
        """Every link that shares this link's weight, itself included."""
        return next((group for group in self.tied if link in group), (link,))

    def feeds(self, start: Unit, end: Unit) -> bool:
        """Whether a path of links leads from one unit to the other."""
        reached = {start}
        for layer in range(start[0] + 1, end[0] + 1):
            reached |= {
                (layer, unit)
                for unit in range(self.sizes[layer])
                if any(self.has(Link(layer, unit, *source)) for source in reached)
            }
        return end in reached

    def check(self) -> None:
        """Refuse what cannot be built, with the reason."""
        if len(self.hidden) > MAX_HIDDEN_LAYERS:
            raise Refusal("A network can have at most {limit} hidden layers.", limit=MAX_HIDDEN_LAYERS)
        if min(self.sizes) < 1:
            raise Refusal("Every layer needs at least one unit.")
        for layer in self.hidden:
            _check_layer(layer)
        for link in sorted(self.skips):
            self.check_direction((link.source, link.source_unit), (link.layer, link.unit))
        places = sum(
            self.layer(number).pieces * self.sizes[number] * (self.sizes[source] + 1)
            for number in range(1, self.depth + 1)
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
        if len(set(tied)) < len(tied):
            raise Refusal("A link can be tied into one group only.")

    def check_direction(self, start: Unit, end: Unit) -> None:
        if not (self.has_unit(start) and self.has_unit(end)):
            raise Refusal("A link must join two units of this network.")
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


def _check_layer(layer: Layer) -> None:
    if layer.activation not in ACTIVATION_LABELS:
        raise Refusal(
            "There is no activation “{name}”. Choose from: {names}.",
            name=layer.activation,
            names=", ".join(ACTIVATION_LABELS),
        )
    if layer.size > MAX_HIDDEN_UNITS:
        raise Refusal("A hidden layer can have at most {limit} units.", limit=MAX_HIDDEN_UNITS)
    if not 2 <= layer.maxout_pieces <= MAX_PIECES:
        raise Refusal("A maxout unit has 2 to {limit} pieces.", limit=MAX_PIECES)
