"""Training until the Laplace approximation holds."""

from playground.bayes.evidence import at_mode
from playground.bayes.laplace import laplace
from playground.bayes.obstacles import Obstacle
from playground.bayes.posterior import Curvature
from playground.progress import Progress, portion, unobserved
from playground.project import Project

_MOST_STRETCHES = 8


def trained_to_mode(project: Project, curvature: Curvature, progress: Progress = unobserved) -> Project:
    """It gives up when the optimizer does, or after a few thousand iterations."""
    for number in range(_MOST_STRETCHES):
        # Most networks need only the first stretch, so each takes half of what is left.
        stage = portion(progress, 1 - 0.5**number, 1 - 0.5 ** (number + 1))
        project = at_mode(project, portion(stage, 0, 0.9))
        try:
            if project.run.stopped or laplace(project, curvature, None, portion(stage, 0.9, 1)).is_at_mode:
                break
        except Obstacle:  # More training will not remove it, and it has a remedy of its own.
            break
    return project
