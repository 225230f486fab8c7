"""What the Hessian view is set to."""

from ...runtime.options import Number
from ...runtime.views import ViewOptions


class HessianOptions(ViewOptions, frozen=True):
    eigenvalue: Number = 0
    # Whether to show the extreme eigenvalues through training, in place of the histogram.
    trend: bool = False
    method: str = "exact"
