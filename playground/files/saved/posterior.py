"""A posterior over the weights."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from playground.files.saved.arrays import finite, packed, unpacked
from playground.posterior.draws import CHAINS, STAGES, Chains, Diagnostics, Method, Variational, spacing_of
from playground.posterior.gaussian import Curvature, Evidence, Noise, Posterior
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.groups import groups_of
from playground.topics.fit.noise import has_several_noises


class SavedPosterior(Struct, forbid_unknown_fields=True):
    """These fields of a `Posterior` are in the document. Its arrays are in the member `posterior`."""

    curvature: Curvature
    beta: Annotated[float, Meta(gt=0)] | None
    gain: Annotated[float, Meta(ge=0)]
    log_evidence: float | None
    evidence: Evidence | None
    targets: tuple[Noise, ...] = ()
    method: Method = "laplace"
    has_variational: bool = False
    sampler: Diagnostics | None = None


_OF_LAPLACE = ("curvature", "beta", "gain", "log_evidence", "evidence", "targets")


def saved_posterior(project: Project) -> tuple[SavedPosterior | None, bytes]:
    if (found := project.posterior) is None:
        return None, b""
    fit, chains = found.variational, found.chains
    fields = SavedPosterior(
        **{name: getattr(found, name) for name in _OF_LAPLACE},
        method=found.method,
        has_variational=fit is not None,
        sampler=chains.diagnostics if chains else None,
    )
    arrays = [found.alphas, found.gammas, found.eigenvalues, found.root]
    arrays += [fit.means, fit.deviations, fit.bounds] if fit else []
    arrays += [chains.samples, chains.trace] if chains else []
    return fields, packed(*arrays)


def _with_draws(posterior: Posterior, saved: SavedPosterior, arrays: bytes) -> Posterior:
    """`arrays` holds the variational records, and then the chains, if there are any."""
    count, records = len(posterior.numbers), STAGES + 1 if saved.has_variational else 0
    kept = saved.sampler.draws // spacing_of(saved.sampler.draws) if saved.sampler else 0
    ends = np.cumsum([records * count, records * count, records, CHAINS * kept * count, CHAINS * kept])
    means, deviations, bounds, samples, trace = np.split(finite(unpacked(arrays, int(ends[-1]))), ends[:-1])
    if records:
        fit = Variational(means.reshape(records, count), deviations.reshape(records, count), bounds)
        posterior = replace(posterior, variational=fit)
    if saved.sampler:
        chains = Chains(samples.reshape(CHAINS, kept, count), trace.reshape(CHAINS, kept), saved.sampler)
        posterior = replace(posterior, chains=chains)
    if saved.method not in posterior.methods or (deviations <= 0).any():
        raise ValueError("the posterior lacks what its method needs")
    if len(posterior.methods) > 1:
        obstacles.check_proper(posterior)
    return posterior.by(saved.method)


def with_posterior(project: Project, saved: SavedPosterior, arrays: bytes) -> Project:
    """`arrays` holds one row each of α, γ and the eigenvalues, then the rows of `root`, then the draws."""
    obstacles.check(project)
    numbers = obstacles.uncertain_weights(project)
    length = 8 * (len(numbers) + 3) * len(numbers)
    rows = finite(unpacked(arrays[:length], len(numbers) + 3, len(numbers)))
    (alphas, gammas, eigenvalues), root = rows[:3], rows[3:]
    is_regression = project.dataset.task == "regression"
    if (saved.beta is None) == is_regression or not _noises_fit(project, saved.targets):
        raise ValueError("the posterior's noise does not fit the task")
    if (alphas < 0).any() or (root.diagonal() <= 0).any() or np.tril(root, -1).any():
        raise ValueError("the posterior is no Gaussian")
    if saved.evidence is not None:
        _check_rounds(project, saved.evidence, len(saved.targets))
    posterior = Posterior(
        project.weights,
        project.experiment.regularization,
        numbers=numbers,
        alphas=alphas,
        gammas=gammas,
        root=root,
        eigenvalues=eigenvalues,
        **{name: getattr(saved, name) for name in _OF_LAPLACE},
    )
    return project.with_posterior(_with_draws(posterior, saved, arrays[length:]))


def _noises_fit(project: Project, targets: tuple[Noise, ...]) -> bool:
    """Either each target has a valid noise of its own, or none is saved and one β serves them all."""
    is_one_each = has_several_noises(project) and len(targets) == len(project.dataset.output_names)
    are_sound = all(each.beta > 0 and min(each.gamma, each.residual_squares) >= 0 for each in targets)
    return not targets or (is_one_each and are_sound)


def _check_rounds(project: Project, evidence: Evidence, targets: int) -> None:
    count = len(groups_of(project.network, evidence.grouping))
    is_regression = project.dataset.task == "regression"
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
