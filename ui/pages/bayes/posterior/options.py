"""What this page is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.network.links import Link

Shown = Literal["both", "predictions", "weights"]
Ellipse = Literal["conditional", "marginal", "axes"]


class PosteriorOptions(Struct, frozen=True, forbid_unknown_fields=True):
    shown: Shown = "both"
    # The input that a regression is drawn along, or `EXAMPLES`; and whether a map replaces its bands.
    along: int = 0
    spread_map: bool = False
    # Of the drawn functions.
    linearized: bool = True
    seed: Annotated[int, Meta(ge=0)] = 0
    ellipse: Ellipse = "conditional"
    # The weights picked for the ellipse's axes.
    links: tuple[Link, ...] = ()
    # While it is training to the mode: the stamp of the weights that it set out from.
    seeking_from: int | None = None
