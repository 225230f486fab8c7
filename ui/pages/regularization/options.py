"""What the Regularize view is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.data.transformations import Kind
from playground.topics.invariance.methods import APPROACH_LABELS, IMAGE_RECIPE, Approach, Recipe
from playground.topics.regularization.choices import Measure, Prior, Quantity, Rescaling

from ...runtime.options import Number
from ...runtime.views import ViewOptions

MOST_STEPS, MOST_STARTS, MOST_SWEEP_EPOCHS = 30, 50, 100_000
# These bounds only keep absurdly large numbers out. The sweep's plan checks the real limits.
_Count = Annotated[int, Meta(ge=-(2**31), le=2**31)]


class SweepsOptions(Struct, frozen=True, forbid_unknown_fields=True):
    quantity: Quantity = "units"
    layer: int = 1
    # The two ends of each quantity's range. The number of training rows is capped at what the data have.
    units: tuple[_Count, _Count] = (1, 10)
    decay: tuple[float, float] = (1e-5, 1.0)
    rows: tuple[_Count, _Count] = (5, 1_000_000)
    steps: Annotated[int, Meta(ge=2, le=MOST_STEPS)] = 10
    starts: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 5
    epochs: Annotated[int, Meta(ge=1, le=MOST_SWEEP_EPOCHS)] = 100
    measure: Measure = "error"
    log: bool = False


LEAST_STOPPING_EPOCHS, MOST_STOPPING_EPOCHS = 2, 1_000_000


class StoppingOptions(Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Annotated[int, Meta(ge=LEAST_STOPPING_EPOCHS, le=MOST_STOPPING_EPOCHS)] = 300
    # The two ends of the range of λ.
    decay: tuple[float, float] = (1e-5, 1.0)


InvarianceTopic = Literal["copies", "tangent", "tikhonov", "radius", "convolution", "distance"]
MOST_INVARIANCE_EPOCHS = 100_000


class InvarianceOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: InvarianceTopic = "copies"
    # Amounts mean other things for images, so each kind of data has a recipe of its own.
    points: Recipe = Recipe()
    images: Recipe = IMAGE_RECIPE
    rivals: tuple[Approach, ...] = tuple(APPROACH_LABELS)
    epochs: Annotated[int, Meta(ge=1, le=MOST_INVARIANCE_EPOCHS)] = 100
    # A comparison that is expected to take more seconds than this waits for the Compare button.
    allowance: Annotated[float, Meta(ge=0)] = 1.5
    # The step ε along a tangent, as an angle.
    degrees: Annotated[float, Meta(gt=0, le=90)] = 15.0
    feature_map: Annotated[int, Meta(ge=0)] = 0
    # Tangent distance is from the window's example to this one, or to a moved copy of itself.
    second: Annotated[int, Meta(ge=0)] = 10
    to_copy: bool = False
    move: Kind = "rotation"
    # How far the copy is moved, as a share of the usual largest amount of that transformation.
    share: Annotated[float, Meta(ge=0, le=1)] = 0.4


PriorsTopic = Literal["draws", "rescaling"]
Amount = Annotated[float, Meta(ge=0, le=1e6)]


class PriorsOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: PriorsTopic = "draws"
    prior: Prior = Prior()
    seed: Number = 0
    # The input that the functions are drawn along.
    along: Number = 0
    # 1/√β, for turning the prior into a penalty in regression; 0 takes it from the present errors.
    noise: Amount = 0.0
    rescaling: Rescaling = Rescaling()
    # λ of plain decay, and of the consistent prior in a layer that has none of its own.
    strength: Amount = 0.001
    from_scratch: bool = False


class RegularizeOptions(ViewOptions, frozen=True):
    sweeps: SweepsOptions = SweepsOptions()
    stopping: StoppingOptions = StoppingOptions()
    priors: PriorsOptions = PriorsOptions()
    invariance: InvarianceOptions = InvarianceOptions()
