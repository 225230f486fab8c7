"""Laplace, variational inference and the sampler side by side: their predictions, scores and weights."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Part, Point
from playground.network.links import Link
from playground.posterior.draws import DRAWS_FOR_A_MAP, STAGES, Method
from playground.posterior.gaussian import Curvature, Posterior
from playground.progress import Progress, portion
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.bayes import ellipse, obstacles, pictures
from playground.topics.bayes.hamiltonian import sample
from playground.topics.bayes.methods import log_loss
from playground.topics.bayes.studies import Cache, posterior_of
from playground.topics.bayes.variational import fitting
from playground.topics.grids import fixed_sample

# A fit that is still running is drawn and scored with this many draws.
_DRAWS_IN_PASSING = 64
# The plane's window holds this many standard deviations of each Gaussian. This share of the samples may lie
# beyond each of its sides.
_DEVIATIONS_SHOWN, _SHARE_BEYOND = 2.4, 0.002


class Look(NamedTuple):
    """What the pictures are of. `example` is given for images only."""

    plane: tuple[int, int] | None
    output: int
    along: int
    example: int | Point | None
    links: tuple[Link, ...]


class Wanted(NamedTuple):
    """What is to be computed: the variational fit, and the sampler with this many draws."""

    variational: bool = False
    draws: int | None = None


class Answer(NamedTuple):
    picture: pictures.Slice | pictures.Moderation
    # In nats an example, on the examples that `Three` names.
    log_loss: float


@dataclass(frozen=True, eq=False)
class Three:
    project: Project
    posterior: Posterior
    look: Look
    answers: Mapping[Method, Answer]
    part: Part
    scored: int
    # The error surface over two weights, with Laplace's ellipses. None if there is only one weight.
    ground: ellipse.Ground | None

    @property
    def is_fitting(self) -> bool:
        return self.posterior.variational is not None and not self.posterior.variational.is_finished

    def variational_outline(self, stage: int = STAGES) -> Array | None:
        """Its ellipses have their axes along the weights, since q lets no two weights vary together."""
        if self.ground is None or self.posterior.variational is None:
            return None
        fit, axes = self.posterior.variational.until(stage), _axes(self.project, self.posterior, self.look)
        section = replace(self.ground.section, center=fit.means[-1, axes])
        return section.outline(np.diag(fit.deviations[-1, axes] ** 2))

    @property
    def samples(self) -> Array | None:
        """The sampler's draws of the two weights, `(draws, 2)`."""
        chains = self.posterior.chains
        return chains.draws[:, _axes(self.project, self.posterior, self.look)] if chains else None


def _axes(project: Project, posterior: Posterior, look: Look) -> list[int]:
    """Where the two weights of the plane stand among those that the posterior covers."""
    return [
        posterior.numbers.tolist().index(project.network.layout.weight_number(each)) for each in look.links
    ]


def _ground(project: Project, posterior: Posterior, look: Look) -> ellipse.Ground | None:
    if len(axes := _axes(project, posterior, look)) < 2:
        return None
    section = ellipse.through_weights(posterior, posterior.numbers[axes].tolist())
    sides = np.array([[-_DEVIATIONS_SHOWN], [_DEVIATIONS_SHOWN]])
    boxes = [section.center + sides * np.sqrt(section.marginal.diagonal())]
    if fit := posterior.variational:
        boxes.append(fit.means[-1, axes] + sides * fit.deviations[-1, axes])
    if chains := posterior.chains:
        boxes.append(np.quantile(chains.draws[:, axes], [_SHARE_BEYOND, 1 - _SHARE_BEYOND], axis=0))
    corners = np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))])
    *_, ground = islice(ellipse.grounds(project, posterior, section, True, corners=corners), 2)
    return ground


def _picture(project: Project, posterior: Posterior, look: Look) -> pictures.Slice | pictures.Moderation:
    if project.dataset.task == "regression":
        return pictures.slice_of(project, posterior, look.along, look.output)
    image = None if look.example is None else example_of(project, look.example)[0]
    if image is None and len(project.dataset.input_names) > 1:
        posterior = posterior.by(posterior.method, posterior.most_draws or DRAWS_FOR_A_MAP)
    return pictures.moderation(project, posterior, look.plane, look.output, image)


def _compared(project: Project, posterior: Posterior, look: Look, cache: Cache) -> Three:
    """It computes only what differs from the last one that it has made."""
    last: Three | None = cache.get("three")
    if last and not (last.posterior.root is posterior.root and last.project.dataset is project.dataset):
        last = None
    is_same = {
        "laplace": True,
        "variational": last is not None and last.posterior.variational is posterior.variational,
        "hmc": last is not None and last.posterior.chains is posterior.chains,
    }
    dataset, part = project.dataset, pictures.held_out(project.dataset)
    rows = fixed_sample(dataset.rows[part], pictures.MOST_SCORED)
    three = Three(project, posterior, look, answers := dict[Method, Answer](), part, len(rows), None)
    for method in posterior.methods:
        known = last.answers.get(method) if last and is_same[method] else None
        if known and last and last.look._replace(links=look.links) == look:
            answers[method] = known
            continue
        own = posterior.by(
            method, _DRAWS_IN_PASSING if method == "variational" and three.is_fitting else None
        )
        examples = dataset.examples.inputs[rows], dataset.examples.targets[rows]
        loss = known.log_loss if known else log_loss(project, own, *examples)
        pictures.require_computable(np.array(loss))
        answers[method] = Answer(_picture(project, own, look), loss)
    # The window stands still while the fit moves in it.
    stays = last and last.look.links == look.links and (three.is_fitting or all(is_same.values()))
    three = cache["three"] = replace(
        three, ground=last.ground if last and stays else _ground(project, posterior, look)
    )
    return three


def side_by_side(
    project: Project,
    curvature: Curvature,
    wanted: Wanted,
    look: Look,
    is_watched: bool,
    progress: Progress,
    cache: Cache,
) -> Iterator[Three]:
    """Yields what the project keeps, then what is wanted: each stage of the fit, if it `is_watched`."""
    posterior = project.posterior or posterior_of(project, curvature, portion(progress, 0, 0), cache)
    obstacles.check_proper(posterior)
    yield _compared(project, posterior, look, cache)
    share = 0.0 if not wanted.variational else 0.2 if wanted.draws else 1.0
    for fit in fitting(project, posterior, portion(progress, 0, share)) if wanted.variational else ():
        posterior = replace(posterior, variational=fit)
        if is_watched or fit.is_finished:
            yield _compared(project, posterior, look, cache)
    if wanted.draws:
        chains = sample(project, posterior, wanted.draws, portion(progress, share, 1))
        yield _compared(project, replace(posterior, chains=chains), look, cache)


def missing(project: Project, draws: int) -> Wanted:
    """What the project does not keep yet."""
    kept = project.posterior
    return Wanted(not (kept and kept.variational), None if kept and kept.chains else draws)


def with_found(project: Project, found: Posterior) -> Project:
    """The project, keeping what was found. It goes on predicting by the method that it has."""
    if found.weights is not project.weights or found.penalties != project.experiment.regularization:
        return project
    return project.with_posterior(found.by(project.posterior.method if project.posterior else "laplace"))


def predicting_by(project: Project, method: Method) -> Project:
    kept = project.posterior
    return project.with_posterior(kept.by(method)) if kept and method in kept.methods else project
