"""Training until the Laplace approximation holds."""

from playground.posterior.gaussian import Curvature
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.bayes.evidence import at_mode
from playground.topics.bayes.laplace import laplace
from playground.topics.bayes.obstacles import Obstacle
from playground.topics.fit.noise import has_several_noises, trains_with_noise_of, with_noise_of

_MOST_STRETCHES = 8


def trained_to_mode(project: Project, curvature: Curvature, progress: Progress = unobserved) -> Project:
    """It gives up when the optimizer does, or after a few thousand iterations.

    With several targets, each stretch weights their errors by the noises that the one before has found.
    """
    posterior = None
    for number in range(_MOST_STRETCHES):
        # Most networks need only the first stretch, so each takes half of what is left.
        stage = portion(progress, 1 - 0.5**number, 1 - 0.5 ** (number + 1))
        project = at_mode(with_noise_of(project, posterior) if posterior else project, portion(stage, 0, 0.9))
        if project.run.stopped == "diverged" or (project.run.stopped and not has_several_noises(project)):
            break
        try:
            posterior = laplace(project, curvature, None, portion(stage, 0.9, 1))
        except Obstacle:  # More training will not remove it, and it has a remedy of its own.
            break
        if posterior.is_at_mode or (project.run.stopped and trains_with_noise_of(project, posterior)):
            break
    return project
