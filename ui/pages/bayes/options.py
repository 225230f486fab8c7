"""What the Bayes view is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.network.links import Link
from playground.posterior.gaussian import Curvature, Grouping
from playground.topics.bayes.studies import Ellipse

from ...runtime.views import ViewOptions

MOST_STARTS, MOST_UNITS = 30, 10_000
Size = Annotated[int, Meta(ge=1, le=MOST_UNITS)]


class ComparisonOptions(Struct, frozen=True, forbid_unknown_fields=True):
    layer: int = 1
    smallest: Size = 1
    largest: Size = 8
    starts: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 3
    grouping: Grouping = "single"
    # Whether the points, and the choice of the best, take in the symmetry factor.
    symmetry: bool = True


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


Shown = Literal["both", "predictions", "weights"]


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


class BayesOptions(ViewOptions, frozen=True):
    curvature: Curvature = "outer_product"
    posterior: PosteriorOptions = PosteriorOptions()
    evidence: EvidenceOptions = EvidenceOptions()
    comparison: ComparisonOptions = ComparisonOptions()
