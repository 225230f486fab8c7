"""What the Density view is set to."""

from typing import Literal

from msgspec import Struct


class DensityOptions(Struct, frozen=True, forbid_unknown_fields=True):
    page: Literal["density", "arm"] = "density"
