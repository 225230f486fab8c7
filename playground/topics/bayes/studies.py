"""The jobs of the posterior page (PRML 5.7.1, 5.7.3). All start from one cached Laplace approximation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.arrays import Array
from playground.data.dataset import Point
from playground.messages import Refusal
from playground.network.links import Link
from playground.posterior.gaussian import Curvature, Posterior
from playground.progress import Progress
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.bayes import ellipse, pictures
from playground.topics.bayes.choices import Ellipse
from playground.topics.bayes.evidence import trained_to_mode
from playground.topics.bayes.laplace import laplace

Cache = dict[str, Any]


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


def kept_posterior(project: Project, curvature: Curvature) -> Posterior | None:
    """The posterior that the project keeps, if it was computed with this curvature."""
    return project.posterior if project.posterior and project.posterior.curvature == curvature else None


def posterior_of(project: Project, curvature: Curvature, progress: Progress, cache: Cache) -> Posterior:
    """The project's own posterior is preferred, since it carries the β of the evidence procedure."""
    if kept := kept_posterior(project, curvature):
        return kept.by("laplace")
    known: tuple[Project, Curvature, Posterior] | None = cache.get("posterior")
    if known is None or known[:2] != (project, curvature):
        known = cache["posterior"] = project, curvature, laplace(project, curvature, progress=progress)
    return known[2]


def predictions(
    project: Project,
    curvature: Curvature,
    plane: tuple[int, int] | None,
    output: int,
    along: int,
    example: int | Point | None,
    progress: Progress,
    cache: Cache,
) -> pictures.Slice | pictures.Moderation:
    """Error bars for a regression, or else moderated probabilities. `example` is given for images only."""
    posterior = posterior_of(project, curvature, progress, cache)
    if project.dataset.task == "regression":
        return pictures.slice_of(project, posterior, along, output, progress)
    image = None if example is None else example_of(project, example)[0]
    return pictures.moderation(project, posterior, plane, output, image, progress)


def functions(
    project: Project,
    curvature: Curvature,
    output: int,
    along: int,
    seed: int,
    linearized: bool,
    progress: Progress,
    cache: Cache,
) -> Functions:
    posterior = posterior_of(project, curvature, progress, cache)
    cut = pictures.slice_of(project, posterior, along, output, progress)
    return Functions(cut, pictures.functions_along(cut, posterior, seed, linearized), linearized)


def spread(
    project: Project, curvature: Curvature, plane: tuple[int, int] | None, progress: Progress, cache: Cache
) -> pictures.SpreadMap:
    return pictures.spread_map(project, posterior_of(project, curvature, progress, cache), plane, progress)


def losses(project: Project, curvature: Curvature, progress: Progress, cache: Cache) -> pictures.LogLosses:
    return pictures.log_losses(project, posterior_of(project, curvature, progress, cache), progress)


def ellipses(
    project: Project, curvature: Curvature, kind: Ellipse, links: list[Link], progress: Progress, cache: Cache
) -> Iterator[EllipseView]:
    """Yields the ellipses over ever finer pictures of the error surface."""
    posterior = posterior_of(project, curvature, progress, cache)
    if kind == "axes":
        section = ellipse.through_extreme_axes(posterior)
    else:
        numbers = [project.network.layout.weight_number(link) or 0 for link in links]
        section = ellipse.through_weights(posterior, numbers)
    for ground in ellipse.grounds(project, posterior, section, kind == "marginal", progress):
        yield EllipseView(kind, links, ground)


def mode(project: Project, curvature: Curvature, progress: Progress) -> Project:
    found = trained_to_mode(project, curvature, progress)
    if found.run.stopped == "diverged":
        raise Refusal("Training diverged on the way to the mode, so the weights stay as they were.")
    return found
