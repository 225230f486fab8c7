"""What the Bayes view is set to."""

from typing import Literal

from msgspec import Struct

from playground.posterior.gaussian import Curvature

from .comparison.options import ComparisonOptions
from .evidence.options import EvidenceOptions
from .posterior.options import PosteriorOptions


class BayesOptions(Struct, frozen=True, forbid_unknown_fields=True):
    page: Literal["posterior", "evidence", "comparison"] = "posterior"
    curvature: Curvature = "outer_product"
    posterior: PosteriorOptions = PosteriorOptions()
    evidence: EvidenceOptions = EvidenceOptions()
    comparison: ComparisonOptions = ComparisonOptions()
