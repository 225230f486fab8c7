"""The interface of all layers. Other code calls these methods and never tests a layer's kind."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self, cast

from msgspec import Struct, structs

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS, MAXOUT
from playground.network.layers.dropout import MAX_DROPOUT
from playground.network.layers.export import Operator, Stage
from playground.network.layers.listing import Operands, Rules
from playground.network.layers.normalization import EPSILON, NORM_LABELS, Norm
from playground.network.maps import Shape, Windows
from playground.network.operations import Activate, Maximum, Operation

MAX_HIDDEN_UNITS = 512
MAX_PIECES = 8
USUAL_SIZE = 8

# The two factors of each product in a sum. NaN marks a product that is not there.
Factors = tuple[Array, Array]


class Place(NamedTuple):
    """Where a layer stands: its number, and the units and the maps of the layer before it."""

    number: int
    inputs: int
    maps: Shape | None


class Layer:
    """A kind of layer is a frozen `Struct` of its settings, with its name as the tag `kind`.

    By default it has as many units as the layer before it, and no weights, bias or activation of its own.
    """

    __slots__ = ()
    label: ClassVar[str]
    # The heading drawn above its feature maps, if it has any.
    heading: ClassVar[str] = ""
    # How a unit of the layer before gets its share of this layer's deltas, in a sentence.
    backward_note: ClassVar[str] = ""
    has_weights: ClassVar[bool] = False
    # Whether single links into it can be added, removed and tied.
    has_free_links: ClassVar[bool] = False

    # Settings

    @classmethod
    def like(cls, other: "Layer | None") -> Self:
        """A layer of this kind that takes over the other layer's settings where it can."""
        return cls()

    @property
    def kind(self) -> str:
        return str(cast(Struct, self).__struct_config__.tag)

    @property
    def settings(self) -> dict[str, Any]:
        return structs.asdict(cast(Struct, self))

    def changed(self, **changes: Any) -> Self:
        if unknown := changes.keys() - self.settings.keys():
            raise Refusal("This kind of layer has no setting “{name}”.", name=min(unknown))
        return type(self)(**self.settings | changes)

    def check(self, place: Place) -> None:
        """Refuse settings that cannot be built in this place, with the reason."""

    @property
    def activation(self) -> str:
        return "identity"

    @property
    def bias(self) -> bool:
        return False

    @property
    def parameter(self) -> float | None:
        """The activation's γ or β, or its initial value if it is learned. None means the default."""
        return None

    @property
    def pieces(self) -> int:
        """The number of net inputs per unit. Only a maxout unit has more than one."""
        return 1

    @property
    def norm(self) -> Norm | None:
        """How its net inputs are normalized before the activation."""
        return None

    @property
    def norm_epsilon(self) -> float:
        return EPSILON

    @property
    def dropout(self) -> float:
        """The probability with which training drops each of its units."""
        return 0.0

    @property
    def residual(self) -> int:
        """How many layers back its residual link starts; 0 if it has none."""
        return 0

    @property
    def function_label(self) -> str:
        return ACTIVATION_LABELS[self.activation]

    @property
    def learns_parameter(self) -> bool:
        return self.activation != MAXOUT and ACTIVATIONS[self.activation].parameter_slope is not None

    @property
    def parameter_value(self) -> float:
        return ACTIVATIONS[self.activation].parameter if self.parameter is None else self.parameter

    # Shapes

    def width(self, place: Place) -> int:
        """The number of its maps, or of its units if it has no maps."""
        return place.inputs

    def windows(self, place: Place) -> Windows | None:
        """The windows through which it sees the maps before it. A layer with windows has maps itself."""
        return None

    def fan_in(self, place: Place, source_units: int) -> int:
        """The number of weights that each of its units receives from a layer with `source_units` units."""
        return 0

    def joins(self, place: Place, unit: int, source_unit: int) -> bool:
        """Whether a weight leads into one of its units from one of the layer before."""
        return False

    # Computing

    def operation(self, place: Place, nodes: Mapping[int, int], matrices: Mapping[int, int]) -> Operation:
        """The operation that computes this layer's net inputs.

        For each source layer, `nodes` gives the place of its activities on the tape, and `matrices` the place
        of its weights. `matrices[BIAS]` is the place of the biases.
        """
        raise NotImplementedError

    def nonlinearity(self, node: int, learned: int | None, positions: int) -> Activate | Maximum:
        """The operation that turns the net inputs in `node` into activities."""
        if self.activation == MAXOUT:
            return Maximum(node, self.pieces)
        return Activate(node, ACTIVATIONS[self.activation], self.parameter_value, learned, positions)

    # The single terms of its sums for one example, as the Backprop view writes them out. `weights` are
    # `(pieces, width, fan-in)`, and `below` holds the activities of the source layer.

    def incoming(self, place: Place, weights: Array, below: Array, unit: int, piece: int) -> Factors:
        """The weights into a unit, and the activities that they multiply."""
        raise NotImplementedError

    def outgoing(
        self, place: Place, weights: Array, below: Array, source_unit: int, deltas: Array
    ) -> Factors:
        """The weights from a unit below into this layer, and the deltas at their ends."""
        raise NotImplementedError

    def multiplied(self, place: Place, below: Array, unit: int, source_unit: int) -> Array:
        """The activities that a link's weight multiplies, `(positions, examples)`. `below` is a batch."""
        raise NotImplementedError

    def in_listing(self, names: Operands) -> Rules:
        """Its forward and backward rules in NumPy, without the bias, as the Backprop view lists them."""
        raise NotImplementedError

    # Export: the code that computes its net input in NumPy, PyTorch and ONNX

    # The definitions that its Python code needs.
    numpy_helpers: ClassVar[tuple[str, ...]] = ()
    torch_helpers: ClassVar[tuple[str, ...]] = ()

    def in_numpy(self, stage: Stage) -> str:
        """A NumPy expression for the net input without the bias."""
        raise NotImplementedError

    def torch_modules(self, stage: Stage) -> dict[str, str]:
        """The expression that makes each of its modules, by the module's name."""
        raise NotImplementedError

    def in_torch(self, stage: Stage) -> str:
        return f"{stage.module()}({stage.given})"

    def in_onnx(self, op: Operator, stage: Stage, activities: Sequence[str]) -> str:
        """Add the ONNX nodes for the net input. `activities` names the results of all earlier layers."""
        raise NotImplementedError


class _Additions(Struct, Layer, frozen=True, kw_only=True):
    """What can be added to a layer. Its activity is then dropout(h(norm(a))) + the residual."""

    norm: Norm | None = None
    norm_epsilon: float = EPSILON
    dropout: float = 0.0
    residual: int = 0

    def check(self, place: Place) -> None:
        if self.norm not in (None, *NORM_LABELS):
            raise Refusal("There is no normalization “{name}”. Choose layer or batch.", name=self.norm)
        if not 0 < self.norm_epsilon <= 1:
            raise Refusal("The ε of a normalization must be above 0 and at most 1.")
        if not 0 <= self.dropout <= MAX_DROPOUT:
            raise Refusal("The probability of dropout must be between 0 and {limit}.", limit=MAX_DROPOUT)
        if not 0 <= self.residual <= place.number:
            raise Refusal("A residual link must start at an earlier layer.")


class WeightedLayer(_Additions, frozen=True, forbid_unknown_fields=True, tag_field="kind"):
    """A layer with units or maps of its own, which have weights and an activation."""

    has_weights: ClassVar[bool] = True
    size: int
    activation: str = "tanh"
    bias: bool = True
    maxout_pieces: int = 2
    parameter: float | None = None

    @classmethod
    def like(cls, other: Layer | None) -> Self:
        if not isinstance(other, WeightedLayer):
            return cls(USUAL_SIZE)
        size = min(other.size, USUAL_SIZE)
        layer = cls(size, other.activation, other.bias, other.maxout_pieces, other.parameter)
        return layer.changed(norm=other.norm, dropout=other.dropout, residual=min(other.residual, 1))

    def changed(self, **changes: Any) -> Self:
        """Changing the activation resets its parameter to the new activation's default."""
        return Layer.changed(self, **{"parameter": None} | changes if "activation" in changes else changes)

    def check(self, place: Place) -> None:
        super().check(place)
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
        if not 2 <= self.maxout_pieces <= MAX_PIECES:
            raise Refusal("A maxout unit has 2 to {limit} pieces.", limit=MAX_PIECES)

    @property
    def pieces(self) -> int:
        return self.maxout_pieces if self.activation == MAXOUT else 1

    def width(self, place: Place) -> int:
        return self.size
