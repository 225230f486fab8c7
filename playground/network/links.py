"""How a unit and a weight are named by their place in a network."""

from msgspec import Struct
from msgspec.structs import replace

# Sources of a link that are no layer: the constant 1, and the activation's own learned γ or β.
BIAS = -1
ACTIVATION_PARAMETER = -2
# Both ends of the "links" that hold soft weight sharing's mixture: `unit` is the component.
MIXTURE = -3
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
