"""The Laplace approximation at a project's weights (PRML 5.7.1), and the evidence that it gives (5.7.2)."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Batch
from playground.messages import Refusal
from playground.network.dual import directional_derivative
from playground.network.heads import PlainHead
from playground.posterior.gaussian import Curvature, Noise, Posterior
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.fit import noise
from playground.topics.hessian.exact import exact_hessian, full_gradient
from playground.training.chunks import finite, parts, pass_size, spans
from playground.training.gauss_newton import outer_product_rows
from playground.training.objective import Objective

# With A scaled to a unit diagonal, a larger variance than this is rounding, not information.
_LARGEST_VARIANCE = 1e13
# The βₖ of several targets have settled once none changes by more than this share.
_SETTLED, _MOST_ESTIMATES = 1e-4, 12


def decays(project: Project) -> Array:
    """The λ of each weight, from all weight decays together."""
    return sum((term.strengths for term in project.objective.penalties), np.zeros(project.weights.size))


def _data_curvature(project: Project, error: Objective, curvature: Curvature, progress: Progress) -> Array:
    """The Hessian of the mean error, or its outer product approximation."""
    batch = project.dataset.batches["training"]
    if curvature == "exact":
        return exact_hessian(error, project.weights, batch, progress)
    matrix = np.zeros((project.weights.size,) * 2)
    for rows, share in outer_product_rows(error, project.weights, batch):
        matrix += rows.T @ rows
        progress(share)
    return finite(matrix)


def _second_derivatives(error: Objective, weights: Array, directions: Array, batch: Batch) -> Array:
    """The second derivative of each target's mean error along each direction, `(directions, targets)`."""
    head = error.head
    assert isinstance(head, PlainHead)

    def errors(point: Array) -> Array:
        terms = head.error_terms(error.network.net_outputs(point, batch.inputs), batch.targets)
        return terms.sum(axis=-1) / batch.size  # type: ignore[no-any-return]

    slopes = partial(directional_derivative, errors, direction=directions)
    return directional_derivative(slopes, np.broadcast_to(weights, directions.shape), directions)


def _target_gammas(
    project: Project, error: Objective, curvature: Curvature, root: Array, progress: Progress
) -> Array:
    """γₖ = βₖ tr(A⁻¹Hₖ). That is the curvature of target k's error, summed over the columns of A⁻¹'s root."""
    batch, numbers = project.dataset.batches["training"], obstacles.uncertain_weights(project)
    gammas, directions = np.zeros(len(batch.targets)), np.zeros((len(numbers), project.weights.size))
    directions[:, numbers] = root.T
    if curvature == "exact":
        at_once, examples = pass_size(error.network, batch)
        for span in spans(len(directions), at_once):
            stage = portion(progress, span.start / len(directions), span.stop / len(directions))
            for part, share in parts(batch, examples, stage):
                gammas += share * _second_derivatives(error, project.weights, directions[span], part).sum(0)
    else:
        for rows, share in outer_product_rows(error, project.weights, batch):
            gammas += np.square(rows @ directions.T).reshape(len(gammas), -1).sum(axis=1)
            progress(share)
    return finite(gammas).clip(min=0)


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


def root_and_gammas(curvature: Array, strengths: Array) -> tuple[Array, Array]:
    """The root of A⁻¹ for the data's curvature and these decays, and each weight's γ = 1 − α(A⁻¹)ᵢᵢ."""
    root = _inverse_root(curvature + np.diag(strengths))
    return root, (1 - strengths * (root * root).sum(axis=1)).clip(0, 1)


def laplace(
    project: Project,
    curvature: Curvature = "outer_product",
    beta: float | Sequence[float] | None = None,
    progress: Progress = unobserved,
) -> Posterior:
    """The Gaussian posterior around the present weights. The prior is the project's weight decay.

    β is one number for all targets, or one for each. Unless it is given, each target's is estimated from its
    residuals.
    """
    obstacles.check(project)
    count = len(project.dataset.output_names)
    betas = () if beta is None else tuple(np.array(beta, float, ndmin=1).tolist())
    if not all(0 < each < math.inf for each in betas):
        raise Refusal("The noise precision β must be above 0.")
    if len(betas) not in (0, 1, count):
        raise Refusal("Give one noise precision β, or one for each of the {count} targets.", count=count)
    if project.dataset.task != "regression":
        return _approximation(project, curvature, (), progress)
    if not betas and count > 1:
        return _with_estimated_noises(project, curvature, progress)
    return _approximation(project, curvature, betas * count if len(betas) == 1 else betas, progress)


def _with_estimated_noises(project: Project, curvature: Curvature, progress: Progress) -> Posterior:
    """Each βₖ depends on its share of γ, and the shares on all βₖ. So the two are estimated in turns."""
    targets = project.dataset.batches["training"].targets
    with np.errstate(all="ignore"):
        squares = finite(noise.target_squares(project))
    betas = tuple(map(noise.noise_precision, targets, squares, np.zeros(len(targets))))
    for turn in range(_MOST_ESTIMATES):
        stage = portion(progress, 1 - 0.7**turn, 1 - 0.7 ** (turn + 1))
        posterior = _approximation(project, curvature, betas, stage)
        betas = tuple(map(noise.noise_precision, targets, squares, (t.gamma for t in posterior.targets)))
        if np.allclose(betas, posterior.betas, _SETTLED, 0):
            break
    return posterior


@np.errstate(all="ignore")
def _approximation(
    project: Project, curvature: Curvature, betas: tuple[float, ...], progress: Progress
) -> Posterior:
    """`betas` has one β for each target. It is empty for classes, or if a single target's is estimated."""
    batch, numbers = project.dataset.batches["training"], obstacles.uncertain_weights(project)
    objective, has_several = project.objective, len(betas) > 1
    beta = noise.pooled(betas, objective.head.target_weights) if betas else None
    if beta is not None:
        objective = noise.weighted(objective, noise.target_weights(betas, beta))
    error, stage = Objective(project.network, objective.head), portion(progress, 0, 0.5 if has_several else 1)
    matrix = _data_curvature(project, error, curvature, portion(stage, 0, 0.8))[np.ix_(numbers, numbers)]
    if curvature == "exact":
        eigenvalues, vectors = np.linalg.eigh(matrix)
        matrix, clipped = (vectors * eigenvalues.clip(min=0)) @ vectors.T, vectors[:, eigenvalues < 0]
    else:
        eigenvalues, clipped = np.linalg.eigvalsh(matrix), np.empty((len(numbers), 0))
    stage(0.9)
    # A is a multiple of the objective's own curvature, so γ does not depend on β.
    strengths = decays(project)[numbers]
    root, gammas = root_and_gammas(matrix, strengths)
    targets: tuple[Noise, ...] = ()
    if has_several:
        # Without the directions that were clipped, so that the shares add up to γ.
        kept = root - clipped @ (clipped.T @ root)
        shares = _target_gammas(project, error, curvature, kept, portion(progress, 0.5, 1))
        targets = tuple(map(Noise, betas, shares.tolist(), finite(noise.target_squares(project)).tolist()))
    elif beta is None and project.dataset.task == "regression":
        beta = noise.noise_precision(batch.targets, noise.residual_squares(project), float(gammas.sum()))
        betas = (beta,)
    scale = noise.summing_factor(project, beta)
    whitened = full_gradient(objective, project.weights, batch)[numbers] @ root
    alphas, root = scale * strengths, finite(root / math.sqrt(scale))
    energy = scale * float(objective.value(project.weights, batch))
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
        _log_evidence(energy, alphas, betas, root, batch.size) if alphas.all() else None,
        targets=targets,
    )


def _log_evidence(energy: float, alphas: Array, betas: Sequence[float], root: Array, examples: int) -> float:
    """PRML 5.175, and 5.183 for classes. ln|A| is −2 Σ ln of the root's diagonal."""
    occam = float(np.log(root.diagonal()).sum() + np.log(alphas).sum() / 2)
    return occam - energy + sum(examples / 2 * math.log(beta / math.tau) for beta in betas)
