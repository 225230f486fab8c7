"""What the Relatives view is set to."""

from typing import Self

from msgspec import structs

from ...runtime.views import ViewOptions
from .boltzmann.options import BoltzmannOptions
from .hopfield.options import HopfieldOptions
from .kernels.options import KernelOptions
from .restricted.options import RestrictedOptions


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
