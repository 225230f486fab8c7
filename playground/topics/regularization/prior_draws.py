"""Functions drawn from a Gaussian prior over the weights (PRML figure 5.11), and that prior as a penalty."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.messages import Refusal
from playground.network.links import BIAS
from playground.network.mode import Mode
from playground.progress import Progress, unobserved
from playground.project import Project
from playground.topics.fit.noise import has_several_noises, noise_precision, target_squares
from playground.topics.gradients.flow import flow_examples
from playground.topics.grids import grid_rows
from playground.topics.regularization.choices import Prior
from playground.topics.retraining import with_penalties
from playground.training.penalties.regularization import LayerPrior

DRAWS = 5
# With first-layer weights of 1000, a tanh unit switches within a thousandth of the range.
_POINTS, _FEWER_POINTS = 801, 101
_MANY_MULTIPLICATIONS = 3_000


# The book calls these precisions, but only as standard deviations do they give its curves.
BOOK_PRIORS = (Prior(), Prior(1, 1, 10, 1), Prior(1000, 100, 1, 1), Prior(1000, 1000, 1, 1))


def draw_weights(project: Project, prior: Prior, seed: int, count: int = DRAWS) -> Array:
    """`(count, W)`. A seed fixes the standard normal numbers, so the draws change smoothly with the prior.

    What is neither a weight nor a bias, such as PReLU's slope, keeps its initial value.
    """
    prior.check()
    layout = project.network.layout
    sources, deviations = layout.weight_sources, np.zeros(layout.size)
    for layer, (of_weights, of_biases) in prior.by_layer(project.network.architecture).items():
        is_in_layer = layout.weight_layers == layer
        deviations[is_in_layer] = np.where(sources[is_in_layer] == BIAS, of_biases, of_weights)
    normal = np.random.default_rng(seed).standard_normal((layout.size, count)).T
    return np.where(sources >= BIAS, deviations * normal, project.initial_weights)


@dataclass(frozen=True, eq=False)
class Draws:
    prior: Prior
    # The input that varies; None for images, where the first example fades into another.
    along: int | None
    positions: Array
    # `(draws, outputs, positions)`, in the user's units. Of a softmax they are the net inputs: one class's
    # probability among many is nearly always 0.
    outputs: Array


def _line(dataset: Dataset, along: int, points: int) -> tuple[int | None, Array, Array]:
    """A straight line through input space. One pixel alone would hardly move the output."""
    examples = dataset.examples
    if examples.image:
        other = int((examples.targets != examples.targets[0]).any(axis=1).argmax())
        shares = np.linspace(0, 1, points)
        first = examples.inputs[0]
        return None, shares, first + np.outer(shares, examples.inputs[other] - first)
    along = along if along < len(dataset.input_names) else 0
    low, high = dataset.bounds[along]
    positions = np.linspace(low, high, points)
    return along, positions, grid_rows(dataset.input_means, [along], [positions])


def draw_functions(
    project: Project, prior: Prior, seed: int = 0, along: int = 0, progress: Progress = unobserved
) -> Draws:
    network, dataset = project.network, project.dataset
    if not (network.layout.weight_sources >= BIAS).any():
        raise Refusal("Every weight is frozen, so there is nothing to draw.")
    points = _FEWER_POINTS if network.multiplications > _MANY_MULTIPLICATIONS else _POINTS
    varying, positions, rows = _line(dataset, along, points)
    inputs, curves = dataset.network_inputs(rows), []
    for number, weights in enumerate(draw_weights(project, prior, seed)):
        progress(number / DRAWS)
        # Batch normalization needs statistics that belong to the drawn weights.
        statistics = network.statistics_of(weights, flow_examples(project).inputs)
        outputs = network.in_mode(Mode(statistics)).net_outputs(weights, inputs)
        if dataset.task != "multiclass":
            outputs = project.objective.head.prediction(project.objective.head.output(outputs))
        curves.append(dataset.target_scaling.undo(outputs.T).T)
    if not np.isfinite(curves).all():
        raise Refusal("With this prior the outputs are too large to compute.")
    return Draws(prior, varying, positions, np.array(curves))


def present_noises(project: Project) -> list[float]:
    """Each target's 1/√β that best explains its training errors, in the units that the network works in."""
    if not has_several_noises(project):
        error = project.run.history.nearest(project.epoch).training_error
        return [math.sqrt(2 / project.objective.head.error_factor * error)]
    pairs = zip(project.dataset.batches["training"].targets, target_squares(project), strict=True)
    return [noise_precision(targets, squares, gamma=0) ** -0.5 for targets, squares in pairs]


def _rounded(number: float) -> float:
    """Rounds to three digits, so that the number on the screen is the one in force."""
    return float(f"{number:.3g}")


def with_prior(project: Project, prior: Prior, noise: float | None = None) -> Project:
    """The prior as the penalty, in place of plain decay.

    The objective is a mean over N examples, so the precision 1/σ² is Nλ, and Nβλ in regression. `noise` is
    1/√β of all targets; None takes each target's own from its present errors. β is then the largest, so that
    no target weight βₖ/β is above 1 and the learning rate stays safe. An error without its ½ doubles λ.
    """
    prior.check()
    project.dataset.require_examples()
    share, weights = 1 / project.dataset.batches["training"].size, []
    if project.dataset.task == "regression" and project.objective.head.loss == "squared":
        noises = present_noises(project) if noise is None else [noise]
        share *= project.objective.head.error_factor * min(noises) ** 2
        if len(noises) > 1:
            weights = [_rounded((min(noises) / each) ** 2) for each in noises]
    layers = tuple(
        LayerPrior(layer, *(_rounded(share / deviation**2) for deviation in deviations))
        for layer, deviations in prior.by_layer(project.network.architecture).items()
    )
    return with_penalties(project, layers=layers, l2=0.0, target_weights=tuple(weights))


def with_layer_strength(project: Project, layer: int, **strengths: float) -> Project:
    """With another λ for the `weights` or `biases` of one layer."""
    settings = project.experiment.regularization
    priors = {each.layer: each for each in settings.layers}
    priors[layer] = structs.replace(settings.prior_of(layer), **strengths)
    in_use = (each for each in priors.values() if each.weights or each.biases)
    return with_penalties(project, layers=tuple(sorted(in_use)))
