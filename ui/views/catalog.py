"""The slow analyses of each view."""

from collections.abc import Sequence

from ..analyst import Analysis
from .hessian import analyses as hessian
from .surface import analyses as surface

ANALYSES: dict[str, Sequence[Analysis]] = {"surface": surface.ANALYSES, "hessian": hessian.ANALYSES}
