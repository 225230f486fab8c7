"""What a user can choose about sweeps, priors and rescaling.

The window reads this as it starts, so it imports none of the mathematics.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.project import Project

Quantity = Literal["units", "decay", "rows"]

# The mean error without penalties, or a score: the RMSE in the targets' units, or the share of mistakes.
Measure = Literal["error", "score"]

LEAST_DEVIATION, MOST_DEVIATION = 0.01, 1000.0


class Prior(Struct, frozen=True, forbid_unknown_fields=True):
    """Standard deviations, not precisions. The second pair holds for every layer after the first."""

    first_weights: float = 1.0
    first_biases: float = 1.0
    second_weights: float = 1.0
    second_biases: float = 1.0

    def check(self) -> None:
        if not all(LEAST_DEVIATION <= each <= MOST_DEVIATION for each in structs.astuple(self)):
            raise Refusal("A standard deviation of the prior must be between 0.01 and 1,000.")

    def by_layer(self, architecture: Architecture) -> dict[int, tuple[float, float]]:
        """For each layer with weights: the deviation of those, and of its biases."""
        first, *later = weighted_layers(architecture)
        second = (self.second_weights, self.second_biases)
        return {first: (self.first_weights, self.first_biases)} | dict.fromkeys(later, second)


def weighted_layers(architecture: Architecture) -> list[int]:
    return [n for n in range(1, architecture.depth + 1) if architecture.layer(n).has_weights]


LEAST_FACTOR, MOST_FACTOR = 0.01, 100.0
_Factor = Annotated[float, Meta(ge=LEAST_FACTOR, le=MOST_FACTOR)]
_Shift = Annotated[float, Meta(ge=-MOST_FACTOR, le=MOST_FACTOR)]


class Rescaling(Struct, frozen=True, forbid_unknown_fields=True):
    """x → ax + b for every number that the network is given, and t → ct + d for every target."""

    # Not c = 1/a, for which the two effects on the weights of a two-layer network cancel.
    a: _Factor = 0.2
    b: _Shift = 1.0
    c: _Factor = 2.0
    d: _Shift = 1.0

    def check(self) -> None:
        are_factors_usable = all(LEAST_FACTOR <= factor <= MOST_FACTOR for factor in (self.a, self.c))
        if not (are_factors_usable and abs(self.b) <= MOST_FACTOR and abs(self.d) <= MOST_FACTOR):
            raise Refusal("a and c must be between 0.01 and 100, and b and d between −100 and 100.")

    def suited_to(self, project: Project) -> "Rescaling":
        return self if rescales_targets(project) else structs.replace(self, c=1.0, d=0.0)


def rescales_targets(project: Project) -> bool:
    """Only a linear output can follow its targets."""
    return project.objective.head.function == "linear"
