"""The Laplace approximation at a project's weights (PRML 5.7.1), and the evidence that it gives (5.7.2)."""

import math

import numpy as np

from playground.analysis.hessian import exact_hessian, full_gradient
from playground.analysis.pacing import finite
from playground.arrays import Array
from playground.bayes import obstacles
from playground.bayes.posterior import Curvature, Posterior
from playground.messages import Refusal
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.training.gauss_newton import outer_product_rows
from playground.training.objective import Objective

# With A scaled to a unit diagonal, a larger variance than this is rounding, not information.
_LARGEST_VARIANCE = 1e13
# Of the noise, as a share of the targets' root mean square: a perfect fit would make β infinite.
_LEAST_NOISE = 1e-4


def decays(project: Project) -> Array:
    """The λ of each weight, from all weight decays together."""
    return sum((term.strengths for term in project.objective.penalties), np.zeros(project.weights.size))


def residual_squares(project: Project) -> float:
    """Σ(y − t)² over the training examples and the outputs."""
    batch = project.dataset.batches["training"]
    return 2 * batch.size * float(project.objective.error(project.weights, batch))


def noise_precision(project: Project, squares: float, gamma: float) -> float:
    """1/β = Σ(y − t)²/(N − γ) (PRML 5.180), where N counts every target value."""
    targets = project.dataset.batches["training"].targets
    least = _LEAST_NOISE**2 * (float(np.mean(targets**2)) or 1.0)
    # With no more values than γ the data say nothing of the noise; a trace keeps β above 0.
    return float(1 / max(squares / max(targets.size - gamma, 1e-6), least))


def _data_curvature(project: Project, curvature: Curvature, progress: Progress) -> Array:
    """Of the mean error."""
    error, batch = Objective(project.network, project.objective.head), project.dataset.batches["training"]
    if curvature == "exact":
        return exact_hessian(error, project.weights, batch, progress)
    matrix = np.zeros((project.weights.size,) * 2)
    for rows, share in outer_product_rows(error, project.weights, batch):
        matrix += rows.T @ rows
        progress(share)
    return finite(matrix)


def _inverse_root(matrix: Array) -> Array:
    """Upper triangular R with RRᵀ the inverse."""
    from scipy.linalg import solve_triangular  # Not needed to open the window.

    if not (matrix.diagonal() > 0).all():
        raise obstacles.not_positive_definite()
    scales = np.sqrt(matrix.diagonal())
    try:
        factor = np.linalg.cholesky(matrix / scales / scales[:, None])
    except np.linalg.LinAlgError:
        raise obstacles.not_positive_definite() from None
    root: Array = solve_triangular(factor.T, np.eye(len(matrix)))
    if not (root * root).sum(axis=1).max() < _LARGEST_VARIANCE:
        raise obstacles.not_positive_definite()
    return root / scales[:, None]


def laplace(
    project: Project,
    curvature: Curvature = "outer_product",
    beta: float | None = None,
    progress: Progress = unobserved,
) -> Posterior:
    """The prior is the project's weight decay. Unless β is given, it is estimated from the residuals."""
    obstacles.check(project)
    if beta is not None and not 0 < beta < math.inf:
        raise Refusal("The noise precision β must be above 0.")
    batch, numbers = project.dataset.batches["training"], obstacles.uncertain_weights(project)
    with np.errstate(all="ignore"):
        matrix = _data_curvature(project, curvature, portion(progress, 0, 0.8))[np.ix_(numbers, numbers)]
        if curvature == "exact":
            eigenvalues, vectors = np.linalg.eigh(matrix)
            matrix = (vectors * eigenvalues.clip(min=0)) @ vectors.T
        else:
            eigenvalues = np.linalg.eigvalsh(matrix)
        progress(0.9)
        # A is Nβ times the objective's own curvature, so γ does not depend on β.
        strengths = decays(project)[numbers]
        root = _inverse_root(matrix + np.diag(strengths))
        gammas = (1 - strengths * (root * root).sum(axis=1)).clip(0, 1)
        if project.dataset.task != "regression":
            beta = None
        elif beta is None:
            beta = noise_precision(project, residual_squares(project), float(gammas.sum()))
        scale = batch.size * (beta or 1.0)
        whitened = full_gradient(project.objective, project.weights, batch)[numbers] @ root
        alphas, root = scale * strengths, finite(root / math.sqrt(scale))
        log_evidence = _log_evidence(project, alphas, beta, root) if alphas.all() else None
    return Posterior(
        project.weights,
        project.experiment.regularization,
        curvature,
        numbers,
        alphas,
        gammas,
        beta,
        root,
        finite(scale * eigenvalues[::-1]),
        float(finite(scale * whitened @ whitened / 2)),
        log_evidence,
    )


def _log_evidence(project: Project, alphas: Array, beta: float | None, root: Array) -> float:
    """PRML 5.175, and 5.183 for classes. ln|A| is −2 Σ ln of the root's diagonal."""
    batch = project.dataset.batches["training"]
    energy = batch.size * (beta or 1.0) * float(project.objective.value(project.weights, batch))
    occam = float(np.log(root.diagonal()).sum() + np.log(alphas).sum() / 2)
    return occam - energy + (batch.targets.size / 2 * math.log(beta / math.tau) if beta else 0.0)
