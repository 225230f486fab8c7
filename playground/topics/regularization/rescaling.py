"""Fits before and after x → ax + b, t → ct + d, under plain decay and the consistent prior (PRML 5.5.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Batch, Dataset
from playground.data.scaling import Scaling
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.links import BIAS
from playground.network.network import Network
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.topics.compare.studies import resumed, to_store
from playground.topics.grids import level_lines
from playground.topics.regularization.choices import (
    Rescaling,
    weighted_layers,
)
from playground.topics.retraining import converging_optimizer, require_minimum_under_decay, training
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import LayerDecay, LayerPrior, Regularization

PenaltyKind = Literal["plain", "consistent"]

MOST_ITERATIONS = 2_000
# The limit for one forward pass over the training examples.
MOST_MULTIPLICATIONS = 20_000_000
# The share by which the original's weights are disturbed, so that the second fit must find its own way.
SHAKE = 0.1

# Points along each axis of the grid, by the number of inputs.
_POINTS = {1: 241, 2: 81}


class RescaledDataset(Dataset):
    """The same examples, rescaled after any standardizing. Predictions still come in the user's units."""

    def __init__(self, dataset: Dataset, rescaling: Rescaling) -> None:
        vars(self).update(vars(dataset))
        self._rescaling = rescaling
        a, b, c, d = structs.astuple(rescaling)
        shift, scale = dataset.target_scaling.shift, dataset.target_scaling.scale
        self.target_scaling = Scaling(shift - scale * d / c, scale / c)
        self.batches = {
            part: Batch(a * batch.inputs + b, c * batch.targets + d, batch.originals)
            for part, batch in dataset.batches.items()
        }

    def network_inputs(self, rows: Array) -> Array:
        return self._rescaling.a * super().network_inputs(rows) + self._rescaling.b


def slot_factors(network: Network, rescaling: Rescaling) -> Array:
    """What each slot is multiplied by for the same function: 1/a from the inputs, c into the outputs."""
    architecture, factors = network.architecture, np.ones(len(network.layout.present))
    first = weighted_layers(architecture)[0]  # Subsampling before it hands the rescaling on.
    for block in network.layout.blocks:
        if 0 <= block.source < first:
            factors[block.slots] /= rescaling.a
        if block.layer == architecture.depth:
            factors[block.slots] *= rescaling.c
    return factors


def equivalent_weights(network: Network, weights: Array, rescaling: Rescaling) -> Array:
    """The weights that compute the same function on the rescaled data (PRML 5.116 to 5.120)."""
    layout, architecture = network.layout, network.architecture
    slots = layout.spread(weights) * slot_factors(network, rescaling)
    first = weighted_layers(architecture)[0]
    for block in layout.blocks:
        if 0 <= block.source < first and rescaling.b:
            sums = slots[block.slots].reshape(block.shape).sum(axis=1)
            slots[layout.block(block.layer, BIAS).slots] -= rescaling.b * sums
    if rescaling.d:
        slots[layout.block(architecture.depth, BIAS).slots] += rescaling.d
    return np.asarray(slots[layout.first_slots])


def shift_obstacle(architecture: Architecture, rescaling: Rescaling) -> Refusal | None:
    """Why no weights can make up for the shifts b and d, if none can."""
    first = weighted_layers(architecture)[0]
    fed = {first} | {link.layer for link in architecture.skips if link.source < first}
    shifted = (fed if rescaling.b else set()) | ({architecture.depth} if rescaling.d else set())
    bound = [link for group in architecture.tied for link in group]
    bound += [link for link, _ in architecture.frozen]
    if any(not architecture.layer(number).bias for number in shifted) or any(
        link.source == BIAS and link.layer in shifted for link in bound
    ):
        return Refusal("Only free biases can make up for a shift, and here some are missing, frozen or tied.")
    if rescaling.b and (windows := architecture.windows(first)) and windows.padding:
        return Refusal("The zeros that pad the image do not shift with it, so no bias can make up for b.")
    return None


def _check(project: Project, rescaling: Rescaling) -> None:
    network, batch = project.network, project.dataset.batches["training"]
    rescaling.check()
    require_minimum_under_decay(project)
    architecture = network.architecture
    if any(start < weighted_layers(architecture)[0] for start in architecture.residual_links.values()):
        raise Refusal("A residual link from the inputs has no weight that could make up for their rescaling.")
    if not (network.layout.weight_sources >= 0).any():
        raise Refusal("Every weight is frozen, so there is nothing to fit.")
    if (work := network.multiplications * batch.size) > MOST_MULTIPLICATIONS:
        raise Refusal(
            "Four fits would take too long: a pass over these data is {count:,} multiplications, and the "
            "limit is {limit:,}. Use a smaller network or fewer examples.",
            count=work,
            limit=MOST_MULTIPLICATIONS,
        )
    if obstacle := shift_obstacle(network.architecture, rescaling):
        raise obstacle
    layout, factors = network.layout, slot_factors(network, rescaling)
    if not np.allclose(layout.spread(factors[layout.first_slots])[layout.free], factors[layout.free]) or (
        layout.constants[factors != 1].any()
    ):
        raise Refusal(
            "A weight that would have to be rescaled is frozen, or tied to one of another layer. "
            "Free it in the Train view."
        )


def consistent_layers(project: Project, strength: float) -> tuple[LayerPrior, ...]:
    """The user's λ for each layer's weights, or else `strength`. Biases take up shifts, so they go free."""
    settings = project.experiment.regularization
    return tuple(
        LayerPrior(number, settings.prior_of(number).weights or strength)
        for number in weighted_layers(project.network.architecture)
    )


def rescaled_layers(layers: tuple[LayerPrior, ...], rescaling: Rescaling) -> tuple[LayerPrior, ...]:
    """The strengths after rescaling, for an error divided by c². Skip links from the inputs take a² too."""
    strengths = [prior.weights for prior in layers]
    strengths[0] *= rescaling.a**2
    strengths[-1] /= rescaling.c**2
    return tuple(LayerPrior(prior.layer, strength) for prior, strength in zip(layers, strengths, strict=True))


def _original(project: Project, kind: PenaltyKind, strength: float) -> Project:
    """The user's network at its initial weights, with this penalty alone."""
    project = project.with_sharing(0, 0.0) if project.network.architecture.components else project
    settings = structs.replace(
        project.experiment,
        training=Training(converging_optimizer(project.weights.size)),
        regularization=Regularization(l2=strength, biases=True)
        if kind == "plain"
        else Regularization(layers=consistent_layers(project, strength)),
    )
    return project.with_settings(settings).rewound()


def _rescaled(original: Project, kind: PenaltyKind, rescaling: Rescaling, weights: Array) -> Project:
    """The same problem in other units, at the equivalent of `weights`."""
    network, objective = original.network, original.objective
    if kind == "consistent":
        # λ₁ → a²λ₁ and λ₂ → λ₂/c², with the error divided by c². The engine's error stays, so λ takes c².
        factors = slot_factors(network, rescaling)[network.layout.first_slots]
        terms = (LayerDecay(term.strengths * (rescaling.c / factors) ** 2) for term in objective.penalties)
        objective = replace(objective, penalties=tuple(terms))
    moved = replace(original, dataset=RescaledDataset(original.dataset, rescaling), objective=objective)
    return moved.moved_to(equivalent_weights(network, weights, rescaling))


@dataclass(frozen=True, eq=False)
class Fits:
    original: Project
    # None until the original has been fitted.
    rescaled: Project | None = None

    @property
    def have_converged(self) -> bool:
        return all(fit and fit.run.stopped == "converged" for fit in (self.original, self.rescaled))


def fit_both(
    project: Project,
    kind: PenaltyKind,
    strength: float,
    rescaling: Rescaling,
    from_scratch: bool = False,
    progress: Progress = unobserved,
    stored: Sequence[KeptRun] = (),
) -> Iterator[Fits]:
    """Fit the original data, then the rescaled ones.

    The second fit starts near the first, so as to stay in its valley; `from_scratch`, it starts with the same
    function as the first did, and may end in another local minimum.
    """
    rescaling = rescaling.suited_to(project)
    _check(project, rescaling)
    original = start = _original(project, kind, strength)
    fitted = resumed(start, stored, 0)
    for original in [fitted] if fitted else training(start, MOST_ITERATIONS, portion(progress, 0, 0.5)):
        yield Fits(original)
    shakes = np.random.default_rng(0).normal(1.0, SHAKE, start.weights.size)
    weights = start.weights if from_scratch else original.weights * shakes
    second = _rescaled(original, kind, rescaling, weights)
    fitted = resumed(second, stored, 1)
    for rescaled in [fitted] if fitted else training(second, MOST_ITERATIONS, portion(progress, 0.5, 1)):
        yield Fits(original, rescaled)


@dataclass(frozen=True, eq=False)
class Predictions:
    fits: Fits
    # The axes of the grid over one or two inputs; empty if there are more inputs.
    axes: tuple[Array, ...]
    # `(fits, outputs, …)`, the original first: on the grid if there is one, or else at the examples.
    outputs: Array
    # The largest gap between the two fits, on the grid and at the examples. None while there is one fit.
    largest_difference: float | None

    def as_runs(self) -> tuple[KeptRun, ...]:
        """A file has no rescaled data, so of the second fit only the weights and errors are saved."""
        original, rescaled = self.fits.original, self.fits.rescaled
        if rescaled is None:
            return ()
        second = original.at(rescaled.run, rescaled.efforts)
        return to_store("original", original), to_store("rescaled", second, 1)

    def level_lines(self, fit: int, output: int) -> Array:
        """Over two inputs, `(2, points)`: where a probability is ½, or three contours of a regression."""
        dataset = self.fits.original.dataset
        targets = dataset.examples.targets[:, output]
        levels = np.linspace(targets.min(), targets.max(), 5)[1:-1] if dataset.task == "regression" else [0.5]
        return level_lines(self.axes, self.outputs[fit, output], levels)


def predictions(fits: Fits) -> Predictions:
    dataset = fits.original.dataset
    rows, inputs = dataset.examples.inputs[:], len(dataset.input_names)
    axes = tuple(np.linspace(low, high, _POINTS[inputs]) for low, high in dataset.bounds if inputs in _POINTS)
    if axes:
        rows = np.vstack([rows, np.column_stack([mesh.ravel() for mesh in np.meshgrid(*axes)])])
    outputs = np.array([fit.network_prediction(rows).T for fit in (fits.original, fits.rescaled) if fit])
    if not np.isfinite(outputs).all():
        raise Refusal("With these weights and data the error is too large to compute.")
    largest = float(np.abs(outputs[1] - outputs[0]).max()) if fits.rescaled else None
    if axes:
        outputs = outputs[..., len(dataset.row_ids) :].reshape(*outputs.shape[:2], *map(len, axes))
    return Predictions(fits, axes, outputs, largest)


def rescaled_predictions(
    project: Project,
    kind: PenaltyKind,
    rescaling: Rescaling,
    from_scratch: bool,
    strength: float,
    progress: Progress,
    stored: Sequence[KeptRun] = (),
) -> Iterator[Predictions]:
    """Yields the predictions again and again while the two fits are trained."""
    return map(predictions, fit_both(project, kind, strength, rescaling, from_scratch, progress, stored))
