"""What the page asks of the engine."""

import zlib
from collections.abc import Callable

from playground.network.links import Link
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics import examples
from playground.topics.bayes import pictures, studies
from playground.topics.bayes.obstacles import uncertain_weights

from ....runtime.analysis import Analysis
from ....runtime.examples import Example, Examples, Gap
from ....runtime.frame import Frame
from ..options import BayesOptions, PosteriorOptions

POSTERIOR, PICTURE, FUNCTIONS, SPREAD = "posterior", "predictive", "posterior_draws", "spread_map"
LOSSES, ELLIPSE, MODE = "log_losses", "posterior_ellipse", "mode"


def axis_links(project: Project, options: PosteriorOptions) -> list[Link]:
    """The two weights on the ellipse's axes: the user's picks, filled up with the first uncertain weights."""
    layout, uncertain = project.network.layout, uncertain_weights(project).tolist()
    picks = [link for link in options.links if project.network.architecture.has(link)]
    chosen: dict[int | None, Link] = {}
    for link in (*picks, *map(layout.first_link, uncertain[:2])):
        if layout.weight_number(link) in uncertain:
            chosen.setdefault(layout.weight_number(link), link)
    return list(chosen.values())[:2]


def checksum(project: Project) -> int:
    return zlib.crc32(project.weights.tobytes() + repr(project.experiment.regularization).encode())


def kept_posterior(frame: Frame) -> Posterior | None:
    return studies.kept_posterior(frame.project, frame.options[BayesOptions].curvature)


def is_seeking_mode(frame: Frame) -> bool:
    """Whether the user has asked to train to the mode. A request holds for one set of starting weights."""
    return MODE in frame.asked and frame.asked[MODE] == checksum(frame.project)


def _is_regression(frame: Frame) -> bool:
    return frame.project.dataset.task == "regression"


def _of_posterior(
    name: str,
    job: Callable[..., object],
    more: Callable[[Frame, PosteriorOptions], tuple[object, ...] | None],
    only_sharpens: bool = False,
) -> Analysis:
    """`more` gives the arguments after the curvature, or None if the analysis does not apply."""

    def arguments(frame: Frame) -> tuple[object, ...] | None:
        own = more(frame, frame.options[BayesOptions].posterior)
        return None if own is None else (frame.options[BayesOptions].curvature, *own)

    return Analysis(name, job, arguments, kept_posterior, only_sharpens=only_sharpens)


def _picture(frame: Frame, options: PosteriorOptions) -> tuple[object, ...]:
    example = frame.options.example if frame.project.dataset.image else None
    return frame.options.plane, frame.output, options.along, example


def _functions(frame: Frame, options: PosteriorOptions) -> tuple[object, ...] | None:
    return (frame.output, options.along, options.seed, options.linearized) if _is_regression(frame) else None


def _spread(frame: Frame, options: PosteriorOptions) -> tuple[object, ...] | None:
    applies = _is_regression(frame) and pictures.has_spread_map(frame.project.dataset)
    return (frame.options.plane,) if applies else None


LAPLACE = _of_posterior(POSTERIOR, studies.posterior_of, lambda frame, options: ())
TO_THE_MODE = Analysis(
    MODE,
    studies.mode,
    lambda frame: (frame.options[BayesOptions].curvature,) if is_seeking_mode(frame) else None,
)
_OF_A_PROJECT = (
    LAPLACE,
    _of_posterior(PICTURE, studies.predictions, _picture),
    _of_posterior(FUNCTIONS, studies.functions, _functions),
    _of_posterior(LOSSES, studies.losses, lambda frame, options: None if _is_regression(frame) else ()),
    _of_posterior(SPREAD, studies.spread, _spread),
    _of_posterior(
        ELLIPSE,
        studies.ellipses,
        lambda frame, options: (options.ellipse, axis_links(frame.project, options)),
        only_sharpens=True,
    ),
    TO_THE_MODE,
)
_EXAMPLE = Example(examples.sine_at_a_mode, _OF_A_PROJECT)
# The page has a note of its own for a refusal.
EXAMPLES = Examples(POSTERIOR, lambda frame: Gap(_EXAMPLE) if frame.refusal_of(POSTERIOR) else None)
ANALYSES = (*_OF_A_PROJECT, EXAMPLES.analysis)
