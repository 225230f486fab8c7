"""What the Regularize view is set to."""

from typing import Literal

from msgspec import Struct

from .invariance.options import InvarianceOptions
from .priors.options import PriorsOptions
from .sharing.options import SharingOptions
from .stopping.options import StoppingOptions
from .sweeps.options import SweepsOptions

RegularizePage = Literal["sweeps", "stopping", "priors", "sharing", "invariance"]


class RegularizeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    page: RegularizePage = "sweeps"
    sweeps: SweepsOptions = SweepsOptions()
    stopping: StoppingOptions = StoppingOptions()
    priors: PriorsOptions = PriorsOptions()
    sharing: SharingOptions = SharingOptions()
    invariance: InvarianceOptions = InvarianceOptions()
