"""A project file's posterior: its numbers in the document, and its arrays in a member of their own."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from playground.files.archive import finite, packed, unpacked
from playground.posterior.gaussian import Curvature, Evidence, Noise, Posterior
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.groups import groups_of
from playground.topics.fit.noise import has_several_noises

MEMBER = "posterior"


class SavedPosterior(Struct, forbid_unknown_fields=True):
    curvature: Curvature
    beta: Annotated[float, Meta(gt=0)] | None
    gain: Annotated[float, Meta(ge=0)]
    log_evidence: float | None
    evidence: Evidence | None
    targets: tuple[Noise, ...] = ()


def to_saved(posterior: Posterior) -> tuple[SavedPosterior, bytes]:
    saved = SavedPosterior(
        posterior.curvature,
        posterior.beta,
        posterior.gain,
        posterior.log_evidence,
        posterior.evidence,
        posterior.targets,
    )
    return saved, packed(posterior.alphas, posterior.gammas, posterior.eigenvalues, posterior.root)


def with_saved(project: Project, saved: SavedPosterior, arrays: bytes) -> Project:
    """Raises `ValueError` with the cause."""
    obstacles.check(project)
    numbers = obstacles.uncertain_weights(project)
    rows = finite(unpacked(arrays, len(numbers) + 3, len(numbers)))
    (alphas, gammas, eigenvalues), root = rows[:3], rows[3:]
    if (saved.beta is None) == (project.dataset.task == "regression") or not _noises_fit(
        project, saved.targets
    ):
        raise ValueError("the posterior's noise does not fit the task")
    if (alphas < 0).any() or (root.diagonal() <= 0).any() or np.tril(root, -1).any():
        raise ValueError("the posterior is no Gaussian")
    if saved.evidence is not None:
        _check_rounds(project, saved.evidence, len(saved.targets))
    return project.with_posterior(
        Posterior(
            project.weights,
            project.experiment.regularization,
            saved.curvature,
            numbers,
            alphas,
            gammas,
            saved.beta,
            root,
            eigenvalues,
            saved.gain,
            saved.log_evidence,
            saved.evidence,
            saved.targets,
        )
    )


def _noises_fit(project: Project, targets: tuple[Noise, ...]) -> bool:
    """In a file without any, one β serves all targets."""
    is_one_each = has_several_noises(project) and len(targets) == len(project.dataset.output_names)
    are_sound = all(each.beta > 0 and min(each.gamma, each.residual_squares) >= 0 for each in targets)
    return not targets or (is_one_each and are_sound)


def _check_rounds(project: Project, evidence: Evidence, targets: int) -> None:
    count, is_regression = (
        len(groups_of(project.network, evidence.grouping)),
        project.dataset.task == "regression",
    )
    if not evidence.rounds or not all(
        len(each.alphas) == len(each.gammas) == len(each.weight_squares) == count
        and min(*each.alphas, 1.0 if each.beta is None else each.beta) > 0
        and min(*each.gammas, *each.weight_squares, each.residual_squares or 0.0) >= 0
        and (each.beta is not None) == (each.residual_squares is not None) == is_regression
        and len(each.targets) == targets
        and _noises_fit(project, each.targets)
        for each in (*evidence.rounds, *evidence.abandoned)
    ):
        raise ValueError("the rounds of the evidence procedure do not fit the network")
