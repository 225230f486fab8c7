"""How a unit and a weight are named by their place in a network."""

from msgspec import Struct
from msgspec.structs import replace

# Special values of `Link.source`: the constant 1 of a bias, and the activation's own learned γ or β.
BIAS = -1
ACTIVATION_PARAMETER = -2
# The `layer` and `source` of a parameter of soft weight sharing's mixture. Its `unit` is the component.
MIXTURE = -3
# More special values of `Link.source`: the γ and β that a normalized layer learns.
SCALE = -4
SHIFT = -5
# (layer, unit), both counted from 0. Layer 0 holds the inputs.
Unit = tuple[int, int]


class Link(Struct, frozen=True, order=True, array_like=True):
    """The place of one weight: into `unit` of `layer`, from `source_unit` of layer `source`.

    In a convolution, each unit has a link from every unit in its window. These links share the kernel.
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
