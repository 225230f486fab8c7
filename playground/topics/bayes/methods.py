"""Giving a project a posterior by one of the three methods, and scoring it on examples."""

from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.posterior import averaging
from playground.posterior.draws import USUAL_DRAWS, Method
from playground.posterior.gaussian import Posterior
from playground.posterior.predictive import bands, moderated_log_loss
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.bayes.hamiltonian import sample
from playground.topics.bayes.laplace import laplace
from playground.topics.bayes.variational import fitting


def with_method(
    project: Project, method: Method, draws: int = USUAL_DRAWS, progress: Progress = unobserved
) -> Project:
    """The project, predicting by this method. A posterior that it keeps gives the prior and the noise."""
    posterior = project.posterior or laplace(project, "outer_product", None, portion(progress, 0, 0.05))
    rest = portion(progress, 0.05, 1)
    if method == "variational":
        *_, fit = fitting(project, posterior, rest)
        posterior = replace(posterior, variational=fit)
    elif method == "hmc":
        posterior = replace(posterior, chains=sample(project, posterior, draws, rest))
    return project.with_posterior(posterior.by(method))


def gaussian_log_loss(residuals: Array, deviations: Array) -> float:
    terms = 0.5 * (residuals / deviations) ** 2 + np.log(np.sqrt(2 * np.pi) * deviations)
    return float(terms.sum(axis=1).mean())


def log_loss(project: Project, posterior: Posterior, inputs: Array, targets: Array) -> float:
    """−ln p(t | x, D) in nats an example, by the posterior's method. The examples are in the user's units."""
    if posterior.method != "laplace":
        return averaging.log_loss(project, posterior, inputs, targets)
    if project.dataset.task != "regression":
        return moderated_log_loss(project, posterior, inputs, targets)
    found = bands(project, posterior, inputs)
    return gaussian_log_loss(found.mean - targets, found.spread)
