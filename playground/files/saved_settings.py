"""Settings that the engine would pass over in silence, but that no sound project file holds."""

from msgspec import structs

from playground.data.transformations import MAX_AMOUNT
from playground.experiment import Experiment


def without_idle_priors(experiment: Experiment) -> Experiment:
    """A prior for a layer or an input that is not there does nothing, and is not saved.

    Nor are weights for targets that are not there.
    """
    settings, depth = experiment.regularization, experiment.architecture.depth
    priors = tuple(prior for prior in settings.layers if 1 <= prior.layer <= depth)
    inputs = tuple(prior for prior in settings.inputs if 0 <= prior.input < experiment.architecture.inputs)
    weights = settings.target_weights if _has_weight_per_output(experiment) else ()
    settings = structs.replace(settings, layers=priors, inputs=inputs, target_weights=weights)
    return structs.replace(experiment, regularization=settings)


def _has_weight_per_output(experiment: Experiment) -> bool:
    return len(experiment.regularization.target_weights) == experiment.architecture.outputs > 1


def check_settings(experiment: Experiment) -> None:
    """Raises `ValueError` with the cause. It comes before the data are prepared, which can take a while."""
    experiment.check()
    settings, depth = experiment.regularization, experiment.architecture.depth
    layers = [prior.layer for prior in settings.layers]
    for layer in layers:
        if not 1 <= layer <= depth:
            raise ValueError(f"there is a prior for layer {layer}, but the network has layers 1 to {depth}")
    if len(set(layers)) < len(layers):
        raise ValueError("a layer has two priors")
    inputs = [prior.input for prior in settings.inputs]
    if len(set(inputs)) < len(inputs) or not all(
        0 <= each < experiment.architecture.inputs for each in inputs
    ):
        raise ValueError("the priors of the inputs do not fit the inputs")
    if settings.target_weights and not _has_weight_per_output(experiment):
        raise ValueError("the weights of the targets do not fit the outputs")
    if len(set(settings.tangent_kinds)) < len(settings.tangent_kinds):
        raise ValueError("a kind of tangent is listed twice")
    if not all(0 <= amount <= MAX_AMOUNT for amount in structs.astuple(experiment.data.copies.amounts)):
        raise ValueError(f"the amount of a transformation is not between 0 and {MAX_AMOUNT:,.0f}")
