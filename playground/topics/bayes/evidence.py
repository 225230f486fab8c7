"""The evidence procedure (PRML 5.7.2): train to the mode, re-estimate α and β there, and go round again."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from playground.arrays import Array, Mask
from playground.posterior.gaussian import Curvature, Evidence, Grouping, Posterior, Round
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.groups import Group, decay_by_group, groups_of
from playground.topics.bayes.laplace import decays, laplace
from playground.topics.fit import noise
from playground.topics.retraining import converging_optimizer, trained, with_penalties, with_training

MOST_ROUNDS = 30
ITERATIONS_PER_ROUND = 300
_STRETCHES_FOR_SEVERAL_TARGETS = 4
# Converged once no α or β would change by more than this share.
TOLERANCE = 0.01
# For weights without a decay the first round takes Nλ = α/β from here. A weak prior lets the network find
# the signal; under a strong one the procedure can settle on all weights 0.
_FIRST_RATIO = {"regression": 0.005, "classes": 0.01}
# The bounds of λ. A group that the data do not need would drive its own to infinity.
_DECAYS = (1e-12, 1e4)
# A group with less γ than this, and an α that still grows, has been switched off.
_SWITCHED_OFF = 0.01
# With several groups, the procedure gives up after this many rounds without a higher evidence.
_PATIENCE = 6
_MOST_STRETCHES_TO_MODE = 8
# Nλ = α/β for the second start of `by_evidence`.
_STRONG_RATIO = 10.0
# The lead in ln evidence that counts as clear. Laplace is rough, so similar minima differ by a few.
_DECISIVE = 10.0


def at_mode(project: Project, progress: Progress = unobserved) -> Project:
    """Trains toward the mode with an optimizer that converges. The project keeps that optimizer."""
    optimizer = converging_optimizer(project.weights.size, project.experiment.training.optimizer)
    return trained(with_training(project, optimizer=optimizer, patience=None), ITERATIONS_PER_ROUND, progress)


def trained_to_mode(project: Project, curvature: Curvature, progress: Progress = unobserved) -> Project:
    """Trains until the Laplace approximation holds, the optimizer stops, or a few thousand iterations pass.

    With several targets, each stretch weights their errors by the noises that the one before has found.
    """
    posterior = None
    for number in range(_MOST_STRETCHES_TO_MODE):
        # Most networks need only the first stretch, so each takes half of what is left.
        stage = portion(progress, 1 - 0.5**number, 1 - 0.5 ** (number + 1))
        weighted = noise.with_noise_of(project, posterior) if posterior else project
        project = at_mode(weighted, portion(stage, 0, 0.9))
        if project.run.stopped == "diverged" or (
            project.run.stopped and not noise.has_several_noises(project)
        ):
            break
        try:
            posterior = laplace(project, curvature, None, portion(stage, 0.9, 1))
        except obstacles.Obstacle:  # More training will not remove it, and it has a remedy of its own.
            break
        if posterior.is_at_mode or (project.run.stopped and noise.trains_with_noise_of(project, posterior)):
            break
    return project


def reestimated(project: Project, last: Round) -> tuple[Array, tuple[float, ...]]:
    """α = γ/wᵀw for each group (PRML 5.178), and β (5.180) for each of the round's noises."""
    gammas, squares = np.array(last.gammas), np.array(last.weight_squares)
    targets = project.dataset.batches["training"].targets
    betas = tuple(
        noise.noise_precision(targets[k] if last.targets else targets, each.residual_squares, each.gamma)
        for k, each in enumerate(last.noises)
    )
    low, high = (_scale(project, betas) * bound for bound in _DECAYS)
    return reestimated_alphas(gammas, squares, low, high), betas


def reestimated_alphas(gammas: Array, squares: Array, low: float, high: float) -> Array:
    """α = γ/wᵀw, kept between two bounds."""
    is_free = gammas < high * squares
    alphas: Array = np.divide(gammas, squares, out=np.full(len(gammas), high), where=is_free)
    return alphas.clip(min=low)


def is_switched_off(gammas: Array, growth: Array) -> Mask:
    """`growth` is each new α divided by the one before."""
    return (gammas < _SWITCHED_OFF) & (growth > 1)


def _scale(project: Project, betas: Sequence[float]) -> float:
    """The factor α/λ between a prior's precision and the weight decay on the mean error."""
    return noise.summing_factor(project, noise.pooled(betas) if betas else None)


def _first_decays(project: Project, groups: Sequence[Group]) -> Array:
    usual = _FIRST_RATIO["regression" if project.dataset.task == "regression" else "classes"]
    present = decays(project)
    return np.array([present[group.members].mean() or usual / _scale(project, ()) for group in groups])


def _round_at(project: Project, posterior: Posterior, groups: Sequence[Group]) -> Round:
    places = [np.searchsorted(posterior.numbers, group.members) for group in groups]
    assert posterior.log_evidence is not None
    return Round(
        tuple(float(posterior.alphas[each[0]]) for each in places),
        tuple(float(posterior.gammas[each].sum()) for each in places),
        tuple(float(np.square(project.weights[group.members]).sum()) for group in groups),
        posterior.beta,
        None if posterior.beta is None else noise.residual_squares(project),
        posterior.log_evidence,
        project.epoch,
        posterior.targets,
    )


def _has_settled(project: Project, last: Round, tolerance: float) -> bool:
    alphas, betas = reestimated(project, last)
    growth = alphas / last.alphas
    is_off = is_switched_off(np.array(last.gammas), growth)
    return bool(
        (is_off | (abs(growth - 1) <= tolerance)).all()
        and all(abs(new / old.beta - 1) <= tolerance for new, old in zip(betas, last.noises, strict=True))
    )


def rounds_so_far(project: Project, grouping: Grouping, curvature: Curvature) -> tuple[Round, ...]:
    """The rounds that the project keeps, if they had these settings and a noise for each target."""
    kept = project.posterior
    if kept and noise.has_several_noises(project) and not kept.targets:
        return ()
    if kept and kept.evidence and (kept.evidence.grouping, kept.curvature) == (grouping, curvature):
        return kept.evidence.rounds
    return ()


def _with_estimates(
    project: Project, groups: Sequence[Group], strengths: Array, betas: Sequence[float]
) -> Project:
    """Sets the objective so that its minimum is the mode under these decays and noise precisions."""
    present = project.objective.head.target_weights
    penalties = structs.replace(
        decay_by_group(groups, strengths.clip(*_DECAYS).tolist()),
        target_weights=noise.target_weights(betas, noise.pooled(betas)) if betas else present,
    )
    return project.with_settings(structs.replace(project.experiment, regularization=penalties))


def _approximated_at_mode(
    project: Project, curvature: Curvature, betas: Sequence[float], progress: Progress
) -> tuple[Project, Posterior]:
    """Trains, then approximates. Several targets get more time, since unequal noises make narrow valleys."""
    stretches = _STRETCHES_FOR_SEVERAL_TARGETS if len(betas) > 1 else 1
    for number in range(stretches):
        stage = portion(progress, number / stretches, (number + 1) / stretches)
        project = at_mode(project, portion(stage, 0, 0.8))
        posterior = laplace(project, curvature, betas or None, portion(stage, 0.8, 1))
        if posterior.is_at_mode or project.run.stopped:
            break
    return project, posterior


def next_round(
    project: Project,
    grouping: Grouping = "single",
    curvature: Curvature = "outer_product",
    progress: Progress = unobserved,
    tolerance: float = TOLERANCE,
) -> Project:
    """Runs one round. It continues the rounds that the project keeps, if they had these settings."""
    obstacles.check(project)
    groups, earlier = groups_of(project.network, grouping), rounds_so_far(project, grouping, curvature)
    if earlier:
        alphas, betas = reestimated(project, earlier[-1])
        strengths = alphas / _scale(project, betas)
    else:
        strengths, betas = _first_decays(project, groups), ()
    project = _with_estimates(project, groups, strengths, betas)
    if not betas and noise.has_several_noises(project):
        # The mode depends on how the targets' noises compare, so it takes one fit to find them first.
        project = at_mode(project, portion(progress, 0, 0.3))
        first = laplace(project, curvature, None, portion(progress, 0.3, 0.5))
        project, betas, progress = noise.with_noise_of(project, first), first.betas, portion(progress, 0.5, 1)
    project, posterior = _approximated_at_mode(project, curvature, betas, progress)
    latest = _round_at(project, posterior, groups)
    is_done = posterior.is_at_mode and _has_settled(project, latest, tolerance)
    evidence = Evidence(grouping, (*earlier, latest), "converged" if is_done else None)
    return _with_evidence(project, posterior, evidence)


def _with_evidence(project: Project, posterior: Posterior, evidence: Evidence) -> Project:
    return project.with_posterior(replace(posterior, evidence=evidence))


def evidence_of(project: Project) -> Evidence | None:
    return project.posterior.evidence if project.posterior else None


def rounds(
    project: Project,
    grouping: Grouping = "single",
    curvature: Curvature = "outer_product",
    progress: Progress = unobserved,
    tolerance: float = TOLERANCE,
) -> Iterator[Project]:
    """The project after each round, until they have an ending or `MOST_ROUNDS` more have run.

    Re-estimation leaves out how H moves with α. With several groups it can therefore drift without end, one
    layer shrinking as the next grows, while the evidence falls. Then it goes back to its best round.
    """
    earlier = rounds_so_far(project, grouping, curvature)
    best, highest, since_best = project, earlier[-1].log_evidence if earlier else -math.inf, 0
    for number in range(MOST_ROUNDS):
        stage = portion(progress, number / MOST_ROUNDS, (number + 1) / MOST_ROUNDS)
        project = next_round(project, grouping, curvature, stage, tolerance)
        yield project
        evidence = evidence_of(project)
        assert evidence is not None
        if evidence.ending:
            return
        since_best += 1
        if evidence.rounds[-1].log_evidence > highest:
            best, highest, since_best = project, evidence.rounds[-1].log_evidence, 0
        if grouping != "single" and since_best >= _PATIENCE and best.posterior:
            kept, abandoned = evidence.rounds[:-since_best], evidence.rounds[-since_best:]
            yield _with_evidence(best, best.posterior, Evidence(grouping, kept, "peaked", abandoned))
            return


def finished(
    project: Project,
    grouping: Grouping = "single",
    curvature: Curvature = "outer_product",
    progress: Progress = unobserved,
) -> Project:
    """Runs all `rounds`, and returns the project after the last."""
    return deque(rounds(project, grouping, curvature, progress), maxlen=1)[0]


def by_evidence(project: Project, tell: Callable[[Round], None], progress: Progress = unobserved) -> Project:
    """Runs the whole procedure unattended, once from a weak prior and once from a strong one.

    From a weak prior a large network can settle on an overfit, and from a strong one on no fit at all. The
    second result is kept only where the evidence is clearly for it.
    """

    def run_from(start: Project, stage: Progress) -> tuple[Project, float]:
        for latest in rounds(start, progress=stage):
            evidence = evidence_of(latest)
            assert evidence is not None
            tell(last := evidence.rounds[-1])
        return latest, last.log_evidence

    strong = _STRONG_RATIO / _scale(project, ())
    first, first_evidence = run_from(project, portion(progress, 0, 0.5))
    second, second_evidence = run_from(
        with_penalties(project, l2=strong, biases=True), portion(progress, 0.5, 1)
    )
    return second if second_evidence > first_evidence + _DECISIVE else first
