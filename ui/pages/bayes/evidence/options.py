"""What this page is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.posterior.gaussian import Grouping

Quantity = Literal["alpha", "beta", "gamma", "evidence"]


class EvidenceOptions(Struct, frozen=True, forbid_unknown_fields=True):
    # For the next round. The cards show the rounds that the project keeps, whatever their grouping.
    grouping: Grouping = "single"
    # What is plotted against the rounds.
    quantity: Quantity = "alpha"
    # The group of weights in the table.
    group: Annotated[int, Meta(ge=0)] = 0
    # The network from before the first round, in place of the present one.
    before: bool = False
