"""The slow analyses of each view."""

from collections.abc import Sequence

from ..analyst import Analysis
from .activations import analyses as activations
from .autodiff import analyses as autodiff
from .bayes.comparison import analyses as comparison
from .bayes.evidence import analyses as evidence
from .bayes.posterior import analyses as posterior
from .density import analyses as density
from .hessian import analyses as hessian
from .regularize import scores
from .regularize.invariance import analyses as invariance
from .regularize.priors import analyses as priors
from .regularize.sharing import analyses as sharing
from .regularize.stopping import analyses as stopping
from .regularize.sweeps import analyses as sweeps
from .surface import analyses as surface

ANALYSES: dict[str, Sequence[Analysis]] = {
    "surface": surface.ANALYSES,
    "hessian": hessian.ANALYSES,
    "regularize": [
        each for page in (sweeps, stopping, priors, sharing, invariance, scores) for each in page.ANALYSES
    ],
    "activations": activations.ANALYSES,
    "autodiff": autodiff.ANALYSES,
    "density": density.ANALYSES,
    "bayes": [each for page in (posterior, evidence, comparison) for each in page.ANALYSES],
}
