"""What the Bayes view is set to."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from playground.network.links import Link
from playground.posterior.draws import FEWEST_DRAWS, MOST_DRAWS, STAGES, USUAL_DRAWS
from playground.posterior.gaussian import Curvature, Grouping
from playground.topics.bayes.choices import Ellipse

from ...runtime.views import ViewOptions

MOST_STARTS, MOST_UNITS = 30, 10_000
Size = Annotated[int, Meta(ge=1, le=MOST_UNITS)]


class ComparisonOptions(Struct, frozen=True, forbid_unknown_fields=True):
    layer: int = 1
    smallest: Size = 1
    largest: Size = 8
    starts: Annotated[int, Meta(ge=1, le=MOST_STARTS)] = 3
    grouping: Grouping = "single"
    # Whether the plotted evidence, and so the choice of the best size, includes the factor M!·2^M.
    symmetry: bool = True


Quantity = Literal["alpha", "beta", "gamma", "evidence"]


class EvidenceOptions(Struct, frozen=True, forbid_unknown_fields=True):
    # Which weights share an α in the next round. Rounds already run are shown with their own grouping.
    grouping: Grouping = "single"
    # What is plotted against the rounds.
    quantity: Quantity = "alpha"
    # The group of weights in the table.
    group: Annotated[int, Meta(ge=0)] = 0
    # Whether to show the network from before the first round in place of the present one.
    before: bool = False


Shown = Literal["both", "predictions", "weights"]


class PosteriorOptions(Struct, frozen=True, forbid_unknown_fields=True):
    shown: Shown = "both"
    # The input that a regression is drawn along, or `EXAMPLES`; and whether a map replaces its bands.
    along: int = 0
    spread_map: bool = False
    # Whether the functions drawn from the posterior are linearized in the weights, and their random seed.
    linearized: bool = True
    seed: Annotated[int, Meta(ge=0)] = 0
    ellipse: Ellipse = "conditional"
    # The weights picked for the ellipse's axes.
    links: tuple[Link, ...] = ()


class ThreeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    # The draws of each chain in the next run of the sampler.
    draws: Annotated[int, Meta(ge=FEWEST_DRAWS, le=MOST_DRAWS)] = USUAL_DRAWS
    # The stage of the variational fit that the bound and the ellipse are drawn up to. A movie moves it.
    stage: Annotated[int, Meta(ge=0, le=STAGES)] = STAGES


class BayesOptions(ViewOptions, frozen=True):
    curvature: Curvature = "outer_product"
    posterior: PosteriorOptions = PosteriorOptions()
    evidence: EvidenceOptions = EvidenceOptions()
    comparison: ComparisonOptions = ComparisonOptions()
    three: ThreeOptions = ThreeOptions()
