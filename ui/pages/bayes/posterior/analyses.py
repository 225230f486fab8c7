"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

import zlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from playground.arrays import Array
from playground.messages import Refusal
from playground.network.links import Link
from playground.posterior.gaussian import Curvature, Posterior
from playground.progress import Progress
from playground.project import Project
from playground.topics.backprop.walk import example_of
from playground.topics.bayes import ellipse, pictures
from playground.topics.bayes.laplace import laplace
from playground.topics.bayes.mode import trained_to_mode
from playground.topics.bayes.obstacles import uncertain_weights

from ....runtime.analyst import Analysis
from ....runtime.frame import Frame
from .options import Ellipse, PosteriorOptions

POSTERIOR, PICTURE, FUNCTIONS, SPREAD = "posterior", "predictive", "posterior_draws", "spread_map"
LOSSES, ELLIPSE, MODE = "log_losses", "posterior_ellipse", "mode"

# The analyses of one frame all start from the same posterior, which can take seconds.
_latest: dict[tuple[Project, Curvature], Posterior] = {}


@dataclass(frozen=True, eq=False)
class Functions:
    cut: pictures.Slice
    values: Array
    linearized: bool


@dataclass(frozen=True, eq=False)
class EllipseView:
    kind: Ellipse
    links: list[Link]
    ground: ellipse.Ground


def kept_posterior(frame: Frame) -> Posterior | None:
    """The project's own, if it has the curvature that is asked for."""
    kept = frame.project.posterior
    return kept if kept and kept.curvature == frame.options.bayes.curvature else None


def posterior_of(frame: Frame, progress: Progress) -> Posterior:
    """A kept one comes first, since it carries the β of the evidence procedure."""
    if kept := kept_posterior(frame):
        return kept
    key = (frame.project, frame.options.bayes.curvature)
    if (posterior := _latest.get(key)) is None:
        posterior = laplace(*key, progress=progress)
        _latest.clear()
        _latest[key] = posterior
    return posterior


def axis_links(project: Project, options: PosteriorOptions) -> list[Link]:
    """The user's picks, as far as the posterior is about them; else the first weights of the network."""
    layout, uncertain = project.network.layout, uncertain_weights(project).tolist()
    picks = [link for link in options.links if project.network.architecture.has(link)]
    chosen: dict[int | None, Link] = {}
    for link in (*picks, *map(layout.first_link, uncertain[:2])):
        if layout.weight_number(link) in uncertain:
            chosen.setdefault(layout.weight_number(link), link)
    return list(chosen.values())[:2]


def stamp(project: Project) -> int:
    return zlib.crc32(project.weights.tobytes() + repr(project.experiment.regularization).encode())


def _is_regression(frame: Frame) -> bool:
    return frame.project.dataset.task == "regression"


def _asking(more: Callable[[Frame, PosteriorOptions], Hashable]) -> Callable[[Frame], Hashable]:
    """`more` gives what an analysis depends on besides the posterior, or None if it does not apply."""

    def request(frame: Frame) -> Hashable:
        options = frame.options.bayes
        if options.page != "posterior" or (own := more(frame, options.posterior)) is None:
            return None
        return options.curvature, kept_posterior(frame), own

    return request


def _posteriors(frame: Frame, progress: Progress) -> Iterator[Posterior]:
    yield posterior_of(frame, progress)


def picture_request(frame: Frame, options: PosteriorOptions) -> Hashable:
    example = frame.options.example if frame.project.dataset.image else None
    return frame.options.plane, frame.output, options.along, example


def predictive_picture(
    frame: Frame, project: Project, posterior: Posterior, progress: Progress
) -> pictures.Slice | pictures.Moderation:
    """Of any project on the frame's data, as the frame's options ask for it."""
    options = frame.options
    image = example_of(project, options.example)[0] if project.dataset.image else None
    along = options.bayes.posterior.along
    return pictures.picture_of(project, posterior, options.plane, frame.output, along, image, progress)


def _pictures(frame: Frame, progress: Progress) -> Iterator[object]:
    yield predictive_picture(frame, frame.project, posterior_of(frame, progress), progress)


def _functions_request(frame: Frame, options: PosteriorOptions) -> Hashable:
    return (frame.output, options.along, options.seed, options.linearized) if _is_regression(frame) else None


def _functions(frame: Frame, progress: Progress) -> Iterator[Functions]:
    options, posterior = frame.options.bayes.posterior, posterior_of(frame, progress)
    cut = pictures.slice_of(frame.project, posterior, options.along, frame.output, progress)
    values = pictures.functions_along(cut, posterior, options.seed, options.linearized)
    yield Functions(cut, values, options.linearized)


def _spread_request(frame: Frame, options: PosteriorOptions) -> Hashable:
    applies = _is_regression(frame) and pictures.has_spread_map(frame.project.dataset)
    return (frame.options.plane,) if applies else None


def _spreads(frame: Frame, progress: Progress) -> Iterator[pictures.SpreadMap]:
    yield pictures.spread_map(frame.project, posterior_of(frame, progress), frame.options.plane, progress)


def _losses(frame: Frame, progress: Progress) -> Iterator[pictures.LogLosses]:
    yield pictures.log_losses(frame.project, posterior_of(frame, progress), progress)


def _ellipses(frame: Frame, progress: Progress) -> Iterator[EllipseView]:
    project, options, posterior = frame.project, frame.options.bayes.posterior, posterior_of(frame, progress)
    links = axis_links(project, options)
    if options.ellipse == "axes":
        section = ellipse.through_extreme_axes(posterior)
    else:
        numbers = [project.network.layout.weight_number(link) or 0 for link in links]
        section = ellipse.through_weights(posterior, numbers)
    for ground in ellipse.grounds(project, posterior, section, options.ellipse == "marginal", progress):
        yield EllipseView(options.ellipse, links, ground)


def mode_request(frame: Frame) -> Hashable:
    origin = frame.options.bayes.posterior.seeking_from
    return origin if origin is not None and origin == stamp(frame.project) else None


def _modes(frame: Frame, progress: Progress) -> Iterator[Project]:
    project = trained_to_mode(frame.project, frame.options.bayes.curvature, progress)
    if project.run.stopped == "diverged":
        raise Refusal("Training diverged on the way to the mode, so the weights stay as they were.")
    yield project


ANALYSES = (
    Analysis(POSTERIOR, _asking(lambda frame, options: ()), _posteriors),
    Analysis(PICTURE, _asking(picture_request), _pictures),
    Analysis(FUNCTIONS, _asking(_functions_request), _functions),
    Analysis(LOSSES, _asking(lambda frame, options: None if _is_regression(frame) else ()), _losses),
    Analysis(SPREAD, _asking(_spread_request), _spreads),
    Analysis(
        ELLIPSE, _asking(lambda _, options: (options.ellipse, options.links)), _ellipses, only_sharpens=True
    ),
    Analysis(MODE, mode_request, _modes),
)
