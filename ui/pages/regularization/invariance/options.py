"""What this page is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.data.transformations import Kind
from playground.topics.invariance.methods import APPROACH_LABELS, IMAGE_RECIPE, Approach, Recipe

Topic = Literal["copies", "tangent", "tikhonov", "radius", "convolution", "distance"]
MOST_EPOCHS = 100_000


class InvarianceOptions(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Topic = "copies"
    # Amounts mean other things for images, so each kind of data has a recipe of its own.
    points: Recipe = Recipe()
    images: Recipe = IMAGE_RECIPE
    rivals: tuple[Approach, ...] = tuple(APPROACH_LABELS)
    epochs: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] = 100
    # The work that the user has agreed to, in rough seconds. A longer comparison waits to be asked for.
    allowance: Annotated[float, Meta(ge=0)] = 1.5
    # The step ε along a tangent, as an angle.
    degrees: Annotated[float, Meta(gt=0, le=90)] = 15.0
    feature_map: Annotated[int, Meta(ge=0)] = 0
    # Tangent distance is from the window's example to this one, or to a moved copy of itself.
    second: Annotated[int, Meta(ge=0)] = 10
    to_copy: bool = False
    move: Kind = "rotation"
    # Of the usual reach of that transformation.
    share: Annotated[float, Meta(ge=0, le=1)] = 0.4
