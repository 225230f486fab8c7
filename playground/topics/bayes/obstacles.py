"""Why a project may have no Laplace approximation (PRML 5.7.1), and the change that removes each reason."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import structs

from playground.arrays import Indices
from playground.data.transformations import Copies
from playground.experiment import TASK_HEADS
from playground.messages import Refusal, mark
from playground.network import editing
from playground.network.links import BIAS
from playground.posterior.gaussian import Posterior
from playground.project import Project
from playground.topics.retraining import with_penalties
from playground.training.penalties.regularization import L2, WEIGHT_SUMS

MAX_WEIGHTS = 2_000
USUAL_DECAY = 0.001


class Obstacle(Refusal):
    """`remedy` labels the button that applies `mend`."""

    def __init__(self, template: str, remedy: str, mend: Callable[[Project], Project]) -> None:
        super().__init__(template)
        self.remedy, self.mend = remedy, mend


def uncertain_weights(project: Project) -> Indices:
    """The weights that the posterior covers: those of links, and the biases."""
    return np.flatnonzero(project.network.layout.weight_sources >= BIAS)


def _with_natural_head(project: Project) -> Project:
    return project.with_head(TASK_HEADS[project.dataset.task][0])


def _with_gaussian_prior_alone(project: Project) -> Project:
    sums = {name: 0.0 for name, kind in WEIGHT_SUMS.items() if kind is not L2}
    plain = with_penalties(project, **sums, tangent=0.0, tikhonov=0.0)
    return plain.with_sharing(0, 0.0) if plain.network.architecture.components else plain


def with_layers_changed(project: Project, **changes: object) -> Project:
    old = project.experiment.architecture
    return project.edited(editing.change_layers(old, dict.fromkeys(old.weighted_hidden_layers, changes)))


def _without_copies(project: Project) -> Project:
    return project.with_data(structs.replace(project.experiment.data, copies=Copies()))


def _with_prior_everywhere(project: Project) -> Project:
    return with_penalties(project, l2=max(project.experiment.regularization.l2, USUAL_DECAY), biases=True)


def not_positive_definite() -> Obstacle:
    return Obstacle(
        mark(
            "The matrix A is not positive definite: along some directions neither the data nor a prior "
            "hold the weights. Weight decay on all weights and biases is such a prior."
        ),
        mark("Give every weight a prior"),
        _with_prior_everywhere,
    )


def improper() -> Obstacle:
    return Obstacle(
        mark(
            "Variational inference and the sampler need a prior on every weight and bias. Without one, a "
            "weight can drift away for ever where the error is flat."
        ),
        mark("Give every weight a prior"),
        _with_prior_everywhere,
    )


def lacks_prior(refusal: Refusal | None) -> bool:
    return isinstance(refusal, Obstacle) and refusal.mend is _with_prior_everywhere


def check_proper(posterior: Posterior) -> None:
    """The Laplace approximation looks only near the mode, so it can do without a prior where these cannot."""
    if not posterior.alphas.all():
        raise improper()


def check(project: Project) -> None:
    """Raises the first obstacle that can be seen without computing the curvature."""
    project.dataset.require_examples()
    head, count = project.objective.head, len(uncertain_weights(project))
    if not 0 < count <= MAX_WEIGHTS:
        raise Refusal(
            "A posterior is computed for 1 to {limit:,} free weights; this network has {count:,}.",
            limit=MAX_WEIGHTS,
            count=count,
        )
    if head.is_density:
        raise Obstacle(
            mark("The posterior is computed for one level of noise, and a mixture density learns its own."),
            mark("Use a linear output"),
            _with_natural_head,
        )
    if head.loss == "squared" and project.dataset.task != "regression":
        raise Obstacle(
            mark("For classes the squared error is no log likelihood, so it gives no posterior."),
            mark("Use cross-entropy"),
            _with_natural_head,
        )
    if not all(isinstance(term, L2) for term in project.objective.penalties):
        raise Obstacle(
            mark("The posterior needs a Gaussian prior, and of the penalties only weight decay is one."),
            mark("Switch the other penalties off"),
            _with_gaussian_prior_alone,
        )
    if project.network.dropouts:
        raise Obstacle(
            mark(
                "The posterior lies around a minimum of the error, and training with dropout ends elsewhere."
            ),
            mark("Switch dropout off"),
            partial(with_layers_changed, dropout=0.0),
        )
    if any(layer.norm for layer in project.network.architecture.hidden):
        raise Obstacle(
            mark("A normalized layer computes the same with smaller weights, so a prior pulls them to 0."),
            mark("Switch normalization off"),
            partial(with_layers_changed, norm=None),
        )
    if project.experiment.data.copies.count:
        raise Obstacle(
            mark("Transformed copies would count as new evidence, and make the posterior too narrow."),
            mark("Train without copies"),
            _without_copies,
        )
