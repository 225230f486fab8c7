"""What the Relatives view is set to."""

from ...runtime.views import ViewOptions
from .boltzmann_options import BoltzmannOptions
from .hopfield.options import HopfieldOptions
from .kernels.options import KernelOptions
from .restricted_options import RestrictedOptions


class RelativesOptions(ViewOptions, frozen=True):
    kernels: KernelOptions = KernelOptions()
    hopfield: HopfieldOptions = HopfieldOptions()
    boltzmann: BoltzmannOptions = BoltzmannOptions()
    restricted: RestrictedOptions = RestrictedOptions()
