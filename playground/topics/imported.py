"""A network that was trained elsewhere, and the project that it becomes."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from playground.arrays import Array
from playground.data.dataset import Data, Dataset, usual_validation
from playground.data.examples import Task, Variable, numbered
from playground.data.features import Feature
from playground.data.model_ends import ModelEnds, NoExamples, unnamed_inputs
from playground.data.scaling import Scaling
from playground.data.tables.for_model import arranged_for
from playground.data.tables.table import Table
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.network import Network
from playground.project import Project
from playground.topics.recipe import Recipe, check_finish, validation_share
from playground.training.optimizers.table import OPTIMIZERS, Training

# Steps this small refine what the model has learned, where larger ones would wreck it.
FINE_TUNING = Training("adam", 0.001, 32)


@dataclass(frozen=True, eq=False)
class ImportedNetwork:
    """What a reader of models returns. Only the first two fields are needed.

    A row of inputs has its gaps filled, is scaled, and becomes features. It then passes through the layers
    and the head, and the scaling of the targets is undone.
    """

    # If the inputs are pixels, row by row from the top left, `architecture.image` has their shape.
    architecture: Architecture
    # Flat, in the order of `Network(architecture).layout`.
    weights: Array
    # A key of `HEADS`: "linear", "logistic", "softmax" or "mixture".
    head: str = "linear"
    # The network is given `input_scaling.apply(rows)`. One number may stand for all the inputs.
    input_scaling: Scaling | None = None
    # The predictions are `target_scaling.undo(outputs)`.
    target_scaling: Scaling | None = None
    # Empty names become x₁, x₂, … and t₁, t₂, …. A classifier has one target name, whatever its classes.
    input_names: tuple[str, ...] = ()
    target_names: tuple[str, ...] = ()
    # In the order of the outputs. One logistic output has two, and gives the probability of the second.
    class_names: tuple[str, ...] = ()
    # Whether linear outputs may be a classifier's logits. A table of classes then gives them its head.
    may_be_logits: bool = False
    # None follows the head: one logistic output is binary, and several are independent labels.
    task: Task | None = None
    # These replace `input_names` where some inputs are the indicators of a category, or are times.
    variables: tuple[Variable, ...] = ()
    # What replaces NaN in each input, before the scaling.
    fill: Array | None = None
    # The network's inputs, if they are not the scaled inputs themselves.
    features: tuple[Feature, ...] | None = None
    # The range of each scaled input, `(inputs, 2)`, over which bumps are spread. See `Feature.bump`.
    feature_bounds: Array | None = None
    # The shape of the image, where features keep it out of the architecture.
    image: tuple[int, int] | None = None
    # A mixture density's number of components, and its `MixtureHead.knee`.
    components: int = 3
    knee: float | None = None
    # What the window calls the model, such as the name of its file.
    name: str = ""
    # Batch normalization's running means, and below them its running variances, layer after layer.
    statistics: Array | None = None
    # Where the network predicts or trains otherwise than its source. They are marked for translation.
    notes: tuple[str, ...] = ()


def project_of(network: ImportedNetwork) -> Project:
    """A project without examples, which predicts what the source does. Rewind returns to these weights."""
    network.architecture.check()
    ends = _ends_of(network)
    is_bounded_regression = (ends.task, network.head) == ("regression", "logistic")
    experiment = Experiment(
        Data(
            NoExamples(network.name),
            validation=0.0,
            standardize=ends.is_scaled,
            features=network.features,
            model=ends,
        ),
        network.architecture,
        "logistic_squared" if is_bounded_regression else network.head,
        training=FINE_TUNING,
        head_components=network.components,
    )
    project, weights = Project.start(experiment), np.array(network.weights, float)
    if project.experiment.architecture != network.architecture or weights.shape != project.weights.shape:
        raise Refusal("The model’s weights do not fit its layers.")
    if not np.isfinite(weights).all():
        raise Refusal("Some of the model’s weights are not finite numbers.")
    if network.statistics is not None:
        _check_statistics(project.network, network.statistics)
    return replace(project, initial_weights=weights, initial_statistics=network.statistics).rewound()


def _check_statistics(network: Network, statistics: Array) -> None:
    if statistics.shape != network.initial_statistics.shape:
        raise Refusal("The model’s weights do not fit its layers.")
    spreads = (statistics[1, norm.columns] + norm.epsilon for norm in network.batch_norms.values())
    if not (np.isfinite(statistics).all() and all((each > 0).all() for each in spreads)):
        raise Refusal("The model’s running statistics must be finite, and no variance can be negative.")


def project_by(recipe: Recipe, network: ImportedNetwork, table: Table | None = None) -> Project:
    """The project with the split and the settings of training that flags or keywords ask for."""
    project = project_of(_as_image(network, recipe.image) if recipe.image else network)
    if table is not None:
        seed = recipe.seed if recipe.split_seed is None else recipe.split_seed
        project = with_examples(project, table, validation_share(recipe, table), seed)
    elif recipe.task in ("binary", "multiclass") and network.may_be_logits:
        project = with_logits(project, True)
    task = "mixture" if project.objective.head.is_density else project.dataset.task
    # A binary task is accepted as the smallest multiclass or multilabel task.
    if recipe.task not in (None, task) and (task != "binary" or recipe.task in ("regression", "mixture")):
        raise Refusal("This model’s task is {found}, and not {asked}.", found=task, asked=recipe.task)
    old, is_usual = project.experiment, recipe.optimizer == FINE_TUNING.optimizer
    usual_rate = FINE_TUNING.rate if is_usual else OPTIMIZERS[recipe.optimizer].usual_rate
    training = recipe.training(usual_rate)
    if recipe.seed is not None:
        old = structs.replace(old, initialization=structs.replace(old.initialization, seed=recipe.seed))
    regularization = structs.replace(old.regularization, l2=recipe.decay)
    project = replace(project, experiment=old).with_settings(
        structs.replace(old, training=training, regularization=regularization)
    )
    if recipe.evidence or recipe.early_stopping or recipe.posterior:
        project.dataset.require_examples()
    check_finish(recipe, project)
    return replace(project, trained_with=None)


def _as_image(network: ImportedNetwork, image: tuple[int, int]) -> ImportedNetwork:
    if (network.architecture.image or network.image or image) != image:
        raise Refusal("The model takes images of another size, so leave out --image.")
    if network.features is not None:
        return replace(network, image=image)
    if _adds_plain_inputs(network.architecture):
        raise Refusal(
            "A residual link adds this model’s inputs to a dense layer, so they cannot be an image."
        )
    return replace(network, architecture=structs.replace(network.architecture, image=image))


def _adds_plain_inputs(architecture: Architecture) -> bool:
    """A residual link joins layers of one shape, so such inputs must stay a plain list."""
    return architecture.image is None and 0 in architecture.residual_links.values()


def with_examples(
    project: Project, table: Table, validation: float | None = None, seed: int | None = None
) -> Project:
    """Give an imported model a table, or other columns of it. Its weights and its scaling stay."""
    old = project.experiment.data
    if old.model is None:
        raise Refusal("The table’s columns do not fit the model.")
    if _adds_plain_inputs(project.experiment.architecture):
        table = structs.replace(table, image=None)
    table, ends = arranged_for(old.model, table)
    if validation is None:
        validation = old.validation if project.dataset.has_examples else usual_validation(table)
    seed = old.seed if seed is None else seed
    data = Data(table, seed, validation, old.test, old.standardize, old.features, model=ends)
    return _with_same_weights(project, data)


def with_logits(project: Project, are_logits: bool) -> Project:
    """Read the bare outputs of a model without examples as a classifier's logits, or as numbers again."""
    data = project.experiment.data
    if project.dataset.has_examples or data.model is None or not data.model.may_be_logits:
        raise Refusal("Only the bare outputs of a model without a table can be read as class scores.")
    classifying: Task = "multiclass" if data.model.target_count > 1 else "binary"
    ends = data.model.for_task(classifying if are_logits else "regression")
    return _with_same_weights(project, structs.replace(data, model=ends))


def _with_same_weights(project: Project, data: Data) -> Project:
    old, dataset = project.experiment, Dataset(data)
    assert data.model is not None
    head = old.head
    if dataset.task != project.dataset.task:
        is_bounded = dataset.task == "regression" and not data.model.may_be_logits
        head = "logistic_squared" if is_bounded else None
    architecture = structs.replace(old.architecture, image=dataset.image)
    fresh = Project.start(structs.replace(old, data=data, head=head, architecture=architecture), dataset)
    if fresh.experiment.architecture != architecture:
        raise Refusal("The table’s columns do not fit the model.")
    return (
        replace(fresh, initial_weights=project.initial_weights, initial_statistics=project.initial_statistics)
        .moved_to(project.weights, project.run.statistics)
        .with_runs_of(project)
    )


def _ends_of(network: ImportedNetwork) -> ModelEnds:
    outputs, function = network.architecture.outputs, HEADS[network.head].function
    natural: dict[str, Task] = {
        "logistic": "multilabel" if outputs > 1 else "binary",
        "softmax": "multiclass",
    }
    task = network.task or natural.get(function, "regression")
    targets = outputs // network.components - 2 if function == "mixture" else outputs
    variables = network.variables or tuple(map(Variable, network.input_names))
    variables = variables or unnamed_inputs(_input_count(network))
    inputs, bounds = sum(len(each.input_names) for each in variables), network.feature_bounds
    return ModelEnds(
        task,
        variables,
        network.target_names or numbered("t", 1 if task in ("binary", "multiclass") else targets),
        *_shift_and_scale(network.input_scaling, inputs),
        *_shift_and_scale(network.target_scaling, targets),
        class_names=() if task == "regression" else network.class_names,
        image=network.architecture.image or network.image,
        fill=None if network.fill is None else _per_column(network.fill, inputs),
        feature_bounds=None if bounds is None else tuple((low, high) for low, high in bounds.tolist()),
        knee=network.knee,
        may_be_logits=network.may_be_logits and function == "linear" and network.target_scaling is None,
    )


def _input_count(network: ImportedNetwork) -> int:
    if network.features is None:
        return network.architecture.inputs
    used = 1 + max(index for feature in network.features for index in feature.inputs)
    return max(used, np.size(network.input_scaling.shift) if network.input_scaling else 0)


def _shift_and_scale(scaling: Scaling | None, count: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    shift, scale = (scaling.shift, scaling.scale) if scaling else (0.0, 1.0)
    return _per_column(shift, count), _per_column(scale, count)


def _per_column(values: Array | float, count: int) -> tuple[float, ...]:
    numbers = tuple(np.asarray(values, float).ravel().tolist())
    return numbers * count if len(numbers) == 1 else numbers
