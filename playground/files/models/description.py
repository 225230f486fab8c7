"""A project's model as plain data. Every format is written from this, and none looks at the engine."""

from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.examples import Task, Variable
from playground.data.features import bare_inputs
from playground.data.scaling import Scaling
from playground.data.tables.dates import time_text
from playground.files.models.functions import FUNCTIONS
from playground.messages import Refusal, mark
from playground.network.activations import MAXOUT
from playground.network.heads.mixture import MixtureHead
from playground.network.layers import Layer
from playground.network.layers.export import Normalization, Stage, Weights
from playground.network.links import ACTIVATION_PARAMETER, BIAS, SCALE, SHIFT
from playground.network.maps import Shape
from playground.project import Project

NOT_MODERATED = mark(
    "The model is the network at its most probable weights, without the posterior. Its probabilities are not "
    "moderated as the app’s are; “playground predict --most-probable” gives the model’s numbers."
)
NOT_AVERAGED = mark(
    "The model is the network at its most probable weights, and not the app’s average over drawn weights. "
    "“playground predict --most-probable” gives the model’s numbers."
)
WITHOUT_SPREAD = mark(
    "The model is the network at its most probable weights, without the posterior. "
    "It gives the app’s predictions, but not their spread."
)


def _posterior_notes(project: Project) -> tuple[str, ...]:
    if project.posterior is None:
        return ()
    if project.posterior.method != "laplace":
        return (NOT_AVERAGED,)
    return (NOT_MODERATED if project.is_moderated else WITHOUT_SPREAD,)


@dataclass(frozen=True)
class InputFeature:
    name: str
    kind: str
    inputs: tuple[int, ...]
    # A bump's center and width along each of its inputs, in standardized units.
    center: Array
    width: Array


@dataclass(frozen=True)
class Model:
    """The fields are in the order of the computation. A step that would change nothing is None or empty."""

    task: Task
    variables: tuple[Variable, ...]
    # Under "input_names", "target_names", "class_names" and "output_names".
    names: dict[str, tuple[str, ...]]
    fill: Array | None
    input_scaling: Scaling | None
    features: tuple[InputFeature, ...]
    layers: tuple[Layer, ...]
    stages: tuple[Stage, ...]
    target_scaling: Scaling | None
    # Rows and columns, if the inputs are the pixels of an image.
    image: tuple[int, int] | None
    # The shape of each layer's maps, or None for a plain list of units.
    shapes: tuple[Shape | None, ...]
    # The mixture takes the last stage's net inputs, and also undoes the scaling of the targets.
    mixture: MixtureHead | None
    # Sentences that its user should read, in English.
    notes: tuple[str, ...]

    @property
    def origins(self) -> dict[str, str]:
        """For each input that is a time, the moment from which its days are counted."""
        return {each.name: time_text(each.origin) for each in self.variables if each.origin is not None}

    @property
    def first_maps(self) -> Shape | None:
        """What the row of inputs is folded into, if the first layer takes maps."""
        return self.shapes[0] if self.shapes[1] else None

    @property
    def differs_in_training(self) -> bool:
        return any(stage.dropout or (stage.norm and stage.norm.statistics) for stage in self.stages)

    def layer_of(self, stage: Stage) -> Layer:
        return self.layers[stage.number - 1]

    @property
    def weights(self) -> list[Weights]:
        return [weights for stage in self.stages for weights in stage.weights]

    @property
    def column_constants(self) -> dict[str, Array]:
        """What filling and scaling need, one number per input or output."""
        constants = {} if self.fill is None else {"input_fill": self.fill}
        for side, scaling in (("input", self.input_scaling), ("target", self.target_scaling)):
            if scaling is not None:
                constants |= {f"{side}_shift": scaling.shift, f"{side}_scale": scaling.scale}
        return constants


def describe(project: Project) -> Model:
    if not (np.isfinite(project.weights).all() and np.isfinite(project.run.statistics).all()):
        raise Refusal("Some weights are not finite numbers. Rewind before exporting the model.")
    numbers = range(1, project.network.architecture.depth + 1)
    return replace(
        describe_ends(project.dataset),
        layers=tuple(map(project.network.architecture.layer, numbers)),
        stages=tuple(_stage(project, number) for number in numbers),
        shapes=project.network.architecture.shapes,
        mixture=head if isinstance(head := project.objective.head, MixtureHead) else None,
        notes=_posterior_notes(project),
    )


def describe_ends(dataset: Dataset) -> Model:
    """What is done to the inputs and the outputs, with no layers between them."""
    return Model(
        dataset.task,
        dataset.examples.variables,
        {
            "input_names": dataset.input_names,
            "target_names": dataset.examples.target_names,
            "class_names": dataset.examples.class_names,
            "output_names": dataset.output_names,
        },
        dataset.input_fill if dataset.fills_gaps else None,
        _if_needed(dataset.input_scaling),
        _features(dataset),
        (),
        (),
        _if_needed(dataset.target_scaling),
        dataset.examples.image,
        (None, None),
        None,
        (),
    )


def _if_needed(scaling: Scaling) -> Scaling | None:
    return scaling if scaling.shift.any() or (scaling.scale != 1).any() else None


def _features(dataset: Dataset) -> tuple[InputFeature, ...]:
    if dataset.features == bare_inputs(len(dataset.input_names)):
        return ()
    features = []
    for name, feature in zip(dataset.feature_names, dataset.features, strict=True):
        is_bump = feature.kind == "bump"
        center, width = feature.bump(dataset.feature_bounds) if is_bump else (np.zeros(0), np.zeros(0))
        features.append(InputFeature(name, feature.kind, feature.inputs, center, width))
    return tuple(features)


def _stage(project: Project, number: int) -> Stage:
    architecture, layout = project.network.architecture, project.network.layout
    values, numbers = layout.spread(project.weights), np.where(layout.free, layout.weight_of_slot, -1)

    def weights(name: str, source: int) -> Weights:
        block = layout.block(number, source)
        shape: tuple[int, ...] = block.shape if source >= 0 else block.shape[:1]
        if block.windows:
            shape = (shape[0], block.windows.source.maps, block.windows.kernel, block.windows.kernel)
        # Adding zero turns the -0.0 of an absent link into 0.0.
        return Weights(name, values[block.slots].reshape(shape) + 0.0, numbers[block.slots].reshape(shape))

    layer = architecture.layer(number)
    function = project.objective.head.function if number == architecture.depth else layer.activation
    parameter: Weights | float | None = None
    if layer.learns_parameter:
        parameter = weights(f"{FUNCTIONS[function].parameter}{number}", ACTIVATION_PARAMETER)
    elif FUNCTIONS[function].parameter:
        parameter = layer.pieces if function == MAXOUT else float(layer.parameter_value)
    sources = {
        source: weights(f"W{number}" if source == number - 1 else f"W{number}_from{source}", source)
        for source in architecture.sources(number)
        if layer.has_weights
    }
    bias = weights(f"b{number}", BIAS) if layer.bias else None
    with_maps = frozenset(source for source in sources if source and architecture.shapes[source])
    norm = None
    if layer.norm:
        scale, shift = weights(f"scale{number}", SCALE), weights(f"shift{number}", SHIFT)
        norm = Normalization(
            layer.norm, float(layer.norm_epsilon), scale, shift, _statistics(project, number)
        )
    added = norm, float(layer.dropout), architecture.residual_source(number)
    return Stage(number, architecture.windows(number), sources, with_maps, bias, function, parameter, *added)


def _statistics(project: Project, number: int) -> tuple[Weights, ...]:
    if (norm := project.network.batch_norms.get(number)) is None:
        return ()
    rows = zip(("mean", "variance"), project.run.statistics[:, norm.columns], strict=True)
    return tuple(Weights(f"{name}{number}", row, np.full(len(row), -1)) for name, row in rows)
