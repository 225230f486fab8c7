"""What the Activation view is set to."""

from typing import Annotated, Literal

from msgspec import Meta

from playground.network.activations import ACTIVATIONS
from playground.network.layers.base import MAX_PIECES

from ...runtime.options import Number
from ...runtime.views import ViewOptions

MOST_GAMMA, MOST_BETA, MOST_EPOCHS = 2, 100, 100_000
# The limits for a piece of the maxout unit that is set by hand.
MOST_WEIGHT, MOST_BIAS = 3, 4
Parameter = Annotated[float, Meta(ge=0, le=MOST_BETA)]
Piece = tuple[
    Annotated[float, Meta(ge=-MOST_WEIGHT, le=MOST_WEIGHT)],
    Annotated[float, Meta(ge=-MOST_BIAS, le=MOST_BIAS)],
]


class ActivationsOptions(ViewOptions, frozen=True):
    # If this layer has no activation, the first that has one is taken.
    layer: Number = 1
    # Whether the Use buttons and the race change every hidden layer, or only `layer`.
    every_layer: bool = False
    chosen: tuple[str, ...] = ("logistic", "tanh", "relu", "elu")
    # (name, value) for each activation whose γ or β the user has set.
    parameters: tuple[tuple[str, Parameter], ...] = ()
    # The curves are drawn from −reach to reach.
    reach: Annotated[float, Meta(ge=1, le=10)] = 4.0
    approximation: Literal["hard_logistic", "hard_tanh", "gelu_tanh", "gelu_logistic"] = "hard_logistic"
    # Each piece is (w, b). The sliders move the one with the index `piece`.
    pieces: Annotated[tuple[Piece, ...], Meta(min_length=2, max_length=MAX_PIECES)] = (
        (-1.0, -0.5),
        (0.2, 0.3),
        (1.5, -1.5),
    )
    piece: Number = 0
    # The network's unit that is shown, and the input that a maxout unit is plotted against.
    unit: Number = 0
    along: Number = 0
    epochs: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] = 100

    def parameter_of(self, name: str) -> float:
        return dict(self.parameters).get(name, ACTIVATIONS[name].parameter)

    def parameters_with(self, name: str, value: float) -> tuple[tuple[str, float], ...]:
        return tuple((dict(self.parameters) | {name: value}).items())
