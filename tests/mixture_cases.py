"""Small mixture density networks for the tests, and an independent search for a mixture's mode."""

import numpy as np
from msgspec.structs import replace
from scipy import stats
from scipy.optimize import minimize
from scipy.special import logsumexp

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import Listed, bundled_table
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.layers import Convolution, Dense
from playground.network.links import BIAS, Link
from playground.project import Project
from playground.training.optimizers.table import Training


def mixture_project(problem="inverse", components=2, epochs=0, **data):
    experiment = Experiment(
        Data(Generated(problem, 40, 0.05), **data),
        Architecture(hidden=(Dense(2),)),
        "mixture",
        training=Training(optimizer="bfgs", rate=0.001),
        head_components=components,
    )
    return Project.start(experiment).train(epochs)


def image_project():
    """The digits, with the class taken as a number."""
    table = bundled_table("digits")
    columns = tuple(replace(each, kind="number") if each.role == "target" else each for each in table.columns)
    data = Data(replace(table, columns=columns), standardize=True, training_rows=20)
    architecture = Architecture(hidden=(Convolution(2, stride=2),), image=(8, 8), inputs=64)
    return Project.start(
        Experiment(data, architecture, "mixture", training=Training("adam", 0.01), head_components=2)
    )


def _parts(mixing, means, widths):
    means = np.array(means, float).reshape(len(mixing), -1)
    return np.divide(mixing, sum(mixing)), means, np.array(widths)[:, None] * np.ones_like(means)


# π, μ and σ of one example.
AWKWARD_MIXTURES = {
    "the likeliest is the lowest": _parts([0.3, 0.45, 0.25], [0.2, 0.5, 0.8], [0.03, 0.1, 0.04]),
    "a flat top": _parts([1, 1], [-1, 1], [1.0, 1.0]),
    "two equal peaks": _parts([1, 1], [-1, 1], [0.3, 0.3]),
    "spikes hold every mean": _parts([1, 1, 5e-4, 5e-4], [-0.6, 0.6, -0.6, 0.6], [1, 1, 0.01, 0.01]),
    "the middle of a triangle": _parts(
        [1, 1, 1], [[0, 1], [0.75**0.5, -0.5], [-(0.75**0.5), -0.5]], [0.73] * 3
    ),
}


def log_pdf(points, mixing, means, widths):
    each = stats.norm.logpdf(np.asarray(points)[..., None, :], means, widths).sum(axis=-1)
    return logsumexp(each, b=mixing, axis=-1)


def highest_on_a_grid(mixing, means, widths):
    """Every peak lies within the box around the means."""
    low, high, unit = means.min(axis=0), means.max(axis=0), widths.min(axis=0)
    axes = np.linspace(low, high, 2001 if len(low) == 1 else 81).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(low))
    start = grid[log_pdf(grid, mixing, means, widths).argmax()]
    found = minimize(lambda u: -log_pdf(start + u * unit, mixing, means, widths), 0 * start, tol=1e-8)
    return start + found.x * unit


def constant_mixture(mixing, means, widths):
    """A network that gives this mixture at every input."""
    targets = np.linspace(0, 1, 5)[:, None] * np.ones(means.shape[1]) / 2
    source = Listed(tuple((n / 4,) for n in range(5)), tuple(map(tuple, targets.tolist())))
    project = Project.start(
        Experiment(
            Data(source, validation=0), Architecture(hidden=()), "mixture", head_components=len(mixing)
        )
    )
    project = project.with_weights(0 * project.weights)
    for unit, bias in enumerate([*np.log(mixing), *means.ravel(), *np.log(widths[:, 0])]):
        project = project.with_weight(Link(1, unit, BIAS), bias)
    return project
