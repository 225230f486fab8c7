"""What the Relatives view is set to."""

from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

from playground.relatives.machines import LARGEST_COST, LARGEST_SETTING, SMALLEST_SETTING

from ...runtime.options import Number
from ...runtime.views import ViewOptions
from .boltzmann_options import BoltzmannOptions
from .hopfield.options import HopfieldOptions
from .restricted_options import RestrictedOptions

Measure = Literal["basis", "error", "training", "prediction"]


class KernelOptions(Struct, frozen=True, forbid_unknown_fields=True):
    # None takes the setting of the project's own machine, or else the usual one.
    width: Annotated[float, Meta(ge=SMALLEST_SETTING, le=LARGEST_SETTING)] | None = None
    cost: Annotated[float, Meta(ge=SMALLEST_SETTING, le=LARGEST_COST)] | None = None
    epsilon: Annotated[float, Meta(ge=0, le=LARGEST_SETTING)] | None = None
    # The stage of the RVM's pruning that is shown. None stands for the last.
    stage: Number | None = None
    # What the plot of the growth shows.
    measure: Measure = "basis"
    # With more than two inputs: draw a slice, in place of predictions against the truth.
    as_slice: bool = False


class RelativesOptions(ViewOptions, frozen=True):
    kernels: KernelOptions = KernelOptions()
    hopfield: HopfieldOptions = HopfieldOptions()
    boltzmann: BoltzmannOptions = BoltzmannOptions()
    restricted: RestrictedOptions = RestrictedOptions()

    def for_other_data(self) -> Self:
        """A width and a tube are in the units of the data."""
        return structs.replace(
            self, kernels=structs.replace(self.kernels, width=None, epsilon=None, stage=None)
        )
