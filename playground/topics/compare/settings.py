"""The settings by which runs differ: how each is read from an experiment, and how it is varied."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from playground.experiment import Experiment
from playground.kept_runs import KeptRun
from playground.messages import Refusal, mark
from playground.network import editing
from playground.network.activations import ACTIVATION_LABELS
from playground.network.additions import spans_of, usual_spans
from playground.network.architecture import MAX_HIDDEN_LAYERS, Architecture
from playground.network.families import family_of
from playground.network.initialization import SCHEME_LABELS
from playground.network.layers import Dense
from playground.network.layers.normalization import NORM_LABELS
from playground.project import Project
from playground.topics.residual_links import with_residual_links, with_spans
from playground.training.optimizers.schedules import SCHEDULES
from playground.training.optimizers.table import OPTIMIZERS, PRECISIONS

# A number, a name, or the sizes of the hidden layers.
Value = float | str | tuple[int, ...]


@dataclass(frozen=True)
class Setting:
    label: str
    # Gives None where the setting has no effect, as the rate has none on BFGS.
    read: Callable[[Project], Hashable]
    # Only a setting with this function can be varied.
    write: Callable[[Experiment, Any], Experiment] | None = None
    # The kind of number that it takes, if it takes any, and the values that have names.
    number: type[int] | type[float] | None = None
    names: Mapping[Any, str] = field(default_factory=dict)
    # The values to try first, as the user would type them.
    usual: str = ""


def _changed(experiment: Experiment, part: str, **changes: Any) -> Experiment:
    return replace(experiment, **{part: replace(getattr(experiment, part), **changes)})


def _field(part: str, name: str) -> Callable[[Experiment, Any], Experiment]:
    return lambda experiment, value: _changed(experiment, part, **{name: value})


def _each_layer(project: Project, read: Callable[[Any], Hashable]) -> Hashable:
    """The value that all hidden layers have, or else that of each."""
    values = tuple(read(layer) for layer in project.experiment.architecture.hidden if layer.has_weights)
    return values[0] if len(set(values)) == 1 else values or None


def _with_each_layer(experiment: Experiment, **changes: Any) -> Experiment:
    if not (layers := experiment.architecture.weighted_hidden_layers):
        raise Refusal("This network has no hidden layer. Vary the hidden layers, or add one.")
    was_family = family_of(experiment.architecture) is not None
    for number in layers:
        if any(experiment.architecture.layer(number).settings[key] != new for key, new in changes.items()):
            experiment = experiment.edited(editing.change_layer(experiment.architecture, number, **changes))
    if was_family and family_of(experiment.architecture) is None:
        raise Refusal("A recurrent or graph network cannot be varied in this way.")
    return experiment


def _sizes(architecture: Architecture) -> tuple[int, ...]:
    return tuple(map(architecture.width, architecture.weighted_hidden_layers))


def _with_sizes(experiment: Experiment, sizes: Sequence[int]) -> Experiment:
    """Layers are removed at the end, or added there with the activation of the last one."""
    if family_of(experiment.architecture):
        raise Refusal("A recurrent or graph network cannot be varied in this way.")
    while len(layers := experiment.architecture.weighted_hidden_layers) != len(sizes):
        old = experiment.architecture
        if len(layers) > len(sizes):
            edit = editing.remove_layer(old, len(old.hidden))
        else:
            edit = editing.insert_layer(old, old.depth, Dense.like(old.layer(layers[-1]) if layers else None))
        experiment = experiment.edited(edit)
    for number, size in zip(layers, sizes, strict=True):
        experiment = experiment.edited(editing.change_layer(experiment.architecture, number, size=size))
    return experiment


def _with_depth(experiment: Experiment, depth: int) -> Experiment:
    if not 0 <= depth <= MAX_HIDDEN_LAYERS:
        raise Refusal("A network can have at most {limit} hidden layers.", limit=MAX_HIDDEN_LAYERS)
    sizes = _sizes(experiment.architecture) or (Dense.like(None).size,)
    return _with_sizes(experiment, (*sizes, *[sizes[-1]] * depth)[:depth])


def _with_optimizer(experiment: Experiment, name: str) -> Experiment:
    return replace(experiment, training=experiment.training.with_optimizer(name))


def _if_stepping(name: str) -> Callable[[Project], Hashable]:
    def read(project: Project) -> Hashable:
        training = project.experiment.training
        return None if OPTIMIZERS[training.optimizer].full_batch else getattr(training, name)

    return read


def _momentum(project: Project) -> Hashable:
    training = project.experiment.training
    return training.momentum if training.uses_momentum else None


def _schedule_epochs(project: Project) -> Hashable:
    training = project.experiment.training
    return training.schedule_epochs if training.is_scheduled else None


def _clip(project: Project) -> Hashable:
    return None if project.optimizer.full_batch else project.experiment.training.clip or 0


def _residual(project: Project) -> Hashable:
    """True for a link wherever one fits, False for none, and else the layers that the links join."""
    architecture = project.experiment.architecture
    if (spans := spans_of(architecture)) in ({}, usual_spans(architecture)):
        return bool(spans)
    return " ".join(f"{number - span}→{number}" for number, span in spans.items())


def _keeping_residuals(
    write: Callable[[Experiment, Any], Experiment],
) -> Callable[[Experiment, Any], Experiment]:
    """Layers are resized one at a time, which breaks their residual links. Those that fit are put back."""

    def keeping(experiment: Experiment, value: Any) -> Experiment:
        old, new = experiment.architecture, write(experiment, value)
        spans = spans_of(old)
        return with_spans(
            new, usual_spans(new.architecture) if spans and spans == usual_spans(old) else spans
        )

    return keeping


def _initial(project: Project) -> Hashable:
    drawn = project.experiment.initialization
    return drawn.width if drawn.scheme == "gaussian" else drawn.scheme


def _with_initial(experiment: Experiment, value: str | float) -> Experiment:
    """A number is the deviation of Gaussian weights."""
    changes = {"scheme": value} if isinstance(value, str) else {"scheme": "gaussian", "width": value}
    return _changed(experiment, "initialization", typed=(), **changes)


def _penalty(label: str, name: str, usual: str) -> Setting:
    def read(project: Project) -> float:
        return project.experiment.regularization.strength_of(name)

    return Setting(label, read, _field("regularization", name), float, usual=usual)


def _wiring(project: Project) -> Hashable:
    """All that the other settings leave out of a network."""
    network = project.experiment.architecture
    bare = [
        each.changed(dropout=0.0, norm=None, residual=0) if each.has_weights else each
        for each in network.hidden
    ]
    unusual = tuple(
        (layer.kind, *(value for key, value in layer.settings.items() if key not in ("size", "activation")))
        for layer in bare
        if not isinstance(layer, Dense) or layer != Dense(layer.size, layer.activation)
    )
    return unusual, network.output_bias, network.skips, network.removed, network.tied, network.frozen


def _other_penalties(project: Project) -> Hashable:
    rest = replace(project.experiment.regularization, l2=0.0, l1=0.0, tikhonov=0.0, tangent=0.0)
    return rest, project.experiment.architecture.components


SETTINGS: dict[str, Setting] = {
    "activation": Setting(
        mark("Activation"),
        lambda project: _each_layer(project, lambda layer: layer.activation),
        lambda experiment, name: _with_each_layer(experiment, activation=name),
        names=ACTIVATION_LABELS,
        usual="tanh, relu",
    ),
    "hidden": Setting(
        mark("Hidden layers"),
        lambda project: _sizes(project.experiment.architecture),
        _keeping_residuals(_with_sizes),
        usual="4, 16, 8-8",
    ),
    "units": Setting(
        mark("Units in each layer"),
        lambda project: _each_layer(project, lambda layer: layer.size),
        _keeping_residuals(lambda experiment, size: _with_each_layer(experiment, size=size)),
        int,
        usual="1, 2, 3, 4, 6, 8, 16, 32",
    ),
    "depth": Setting(
        mark("Number of hidden layers"),
        lambda project: len(_sizes(project.experiment.architecture)),
        _keeping_residuals(_with_depth),
        int,
        usual="0, 1, 2, 4",
    ),
    "dropout": Setting(
        mark("Dropout"),
        lambda project: _each_layer(project, lambda layer: layer.dropout),
        lambda experiment, share: _with_each_layer(experiment, dropout=share),
        float,
        usual="0, 0.2, 0.5",
    ),
    "norm": Setting(
        mark("Normalization"),
        lambda project: _each_layer(project, lambda layer: layer.norm or "none"),
        lambda experiment, name: _with_each_layer(experiment, norm=None if name == "none" else name),
        names={"none": mark("no normalization"), **NORM_LABELS},
        usual="none, layer, batch",
    ),
    "residual": Setting(
        mark("Residual links"),
        _residual,
        with_residual_links,
        names={False: mark("no"), True: mark("yes")},
        usual="no, yes",
    ),
    "optimizer": Setting(
        mark("Optimizer"),
        lambda project: project.experiment.training.optimizer,
        _with_optimizer,
        names={name: entry.label for name, entry in OPTIMIZERS.items()},
        usual="sgd, momentum, adam",
    ),
    "rate": Setting(
        mark("Learning rate"), _if_stepping("rate"), _field("training", "rate"), float, usual="0.01, 0.1, 1"
    ),
    "momentum": Setting(
        mark("Momentum"), _momentum, _field("training", "momentum"), float, usual="0.5, 0.9, 0.99"
    ),
    "schedule": Setting(
        mark("Schedule"),
        _if_stepping("schedule"),
        _field("training", "schedule"),
        names={name: entry.label for name, entry in SCHEDULES.items()},
        usual="constant, step, cosine",
    ),
    "schedule_epochs": Setting(
        mark("Length of the schedule"),
        _schedule_epochs,
        _field("training", "schedule_epochs"),
        int,
        usual="50, 100, 200",
    ),
    "clip": Setting(
        mark("Gradient clipping"),
        _clip,
        lambda experiment, limit: _changed(experiment, "training", clip=limit or None),
        float,
        {0: mark("no limit")},
        "0, 0.1, 1",
    ),
    "precision": Setting(
        mark("Precision"),
        _if_stepping("precision"),
        _field("training", "precision"),
        names={name: name for name in PRECISIONS},
        usual="float64, float32",
    ),
    "batch": Setting(
        mark("Batch"), _if_stepping("batch"), _field("training", "batch"), int, {0: mark("all")}, "10, 64, 0"
    ),
    "decay": _penalty(mark("Weight decay"), "l2", "0, 0.001, 0.01"),
    "l1": _penalty(mark("L1 penalty"), "l1", "0, 0.001, 0.01"),
    "tikhonov": _penalty(mark("Tikhonov penalty"), "tikhonov", "0, 0.01, 0.1"),
    "tangent": _penalty(mark("Tangent penalty"), "tangent", "0, 0.01, 0.1"),
    "initial": Setting(
        mark("Initial weights"),
        _initial,
        _with_initial,
        float,
        {name: label for name, label in SCHEME_LABELS.items() if name != "gaussian"},
        "zeros, 0.01, glorot, he, 3",
    ),
    "seed": Setting(mark("First seed"), lambda project: project.experiment.initialization.seed, number=int),
    "patience": Setting(
        mark("Patience"), lambda project: project.experiment.training.patience or 0, None, int
    ),
    "standardize": Setting(
        mark("Standardization"),
        lambda project: project.experiment.data.standardize,
        names={True: mark("yes"), False: mark("no")},
    ),
    "copies": Setting(mark("Copies"), lambda project: project.experiment.data.copies.count, number=int),
    # These have no short form, so the window only tells their variants apart.
    "output": Setting(mark("Output and loss"), lambda project: project.objective.head),
    "features": Setting(mark("Input features"), lambda project: project.experiment.data.features or ()),
    "wiring": Setting(mark("Links and kinds of layer"), _wiring),
    "penalties": Setting(mark("Other penalties"), _other_penalties),
    "transformations": Setting(
        mark("Transformations"),
        lambda project: copies.amounts if (copies := project.experiment.data.copies).count else None,
    ),
}
VARIABLE = {key: setting for key, setting in SETTINGS.items() if setting.write}
# "hidden" says all that these two say.
_SHORTHANDS = ("units", "depth")


def differing(projects: Sequence[Project]) -> list[str]:
    """The keys of the settings that are not the same in all the projects on which they have an effect."""
    return [
        key
        for key, setting in SETTINGS.items()
        if key not in _SHORTHANDS and len({setting.read(each) for each in projects} - {None}) > 1
    ]


def numeric_axes(projects: Sequence[Project]) -> list[str]:
    """The keys of the settings that have several numbers among these projects, those with most first."""
    counts = {}
    for key, setting in VARIABLE.items():
        if setting.number:
            counts[key] = len({place for each in projects if (place := place_of(key, each)) is not None})
    return sorted((key for key in counts if counts[key] > 1), key=lambda key: -counts[key])


def series_along(key: str, runs: Sequence[KeptRun]) -> list[tuple[dict[str, Hashable], list[KeptRun]]]:
    """Groups of runs that differ in this setting alone, each with the settings that set it apart."""
    others = [each for each in differing([run.project for run in runs]) if each != key]
    if key in _SHORTHANDS:  # The sizes differ for certain, so only the other shorthand tells groups apart.
        others = [*(each for each in others if each != "hidden"), *set(_SHORTHANDS) - {key}]
    groups: list[tuple[dict[str, Hashable], list[KeptRun]]] = []
    for run in runs:
        own = {each: value for each in others if (value := SETTINGS[each].read(run.project)) is not None}
        own["epochs"] = run.epochs or int(run.seeds[0].curves.epochs[-1])
        for settings, members in groups:
            if all(settings.get(each, value) == value for each, value in own.items()):
                settings |= own
                members.append(run)
                break
        else:
            groups.append((own, [run]))
    same = [each for each in (*others, "epochs") if len({settings.get(each) for settings, _ in groups}) == 1]
    return [({k: v for k, v in settings.items() if k not in same}, members) for settings, members in groups]


def place_of(key: str, project: Project) -> float | None:
    """The setting as a number on an axis. The full batch counts as its number of examples."""
    value = SETTINGS[key].read(project)
    if key == "batch" and value is not None:
        return project.experiment.training.batch_size(project.dataset.training_size)
    if key == "clip" and value == 0:  # No limit lies beyond every number.
        return None
    return value if isinstance(value, int | float) else None
