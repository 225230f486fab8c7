"""The changes that let a network train when its settings stand in the way."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from playground.messages import mark
from playground.network import editing
from playground.network.additions import set_additions
from playground.project import Project
from playground.training.obstacles import MOST_NUMBERS_IN_A_NODE
from playground.training.optimizers.table import Training


class Remedy(NamedTuple):
    label: str
    change: Callable[[Project], Project]


def _with_batches(project: Project, training: Training) -> Project:
    """The settings' own batch stays if the network can train with it, and is otherwise the usual one."""
    new = project.with_settings(replace(project.experiment, training=training))
    if new.obstacle is None:
        return new
    batch = max(min(Training().batch, MOST_NUMBERS_IN_A_NODE // project.network.widest), 1)
    return project.with_settings(replace(project.experiment, training=replace(training, batch=batch)))


def _with_layer_norm(project: Project) -> Project:
    changes = {number: {"norm": "layer"} for number in project.network.batch_norms}
    return project.edited(editing.change_layers(project.experiment.architecture, changes))


_ADAM = Remedy(
    mark("Use Adam"), lambda old: _with_batches(old, old.experiment.training.with_optimizer("adam"))
)
_LARGER = Remedy(mark("Use a larger batch"), lambda old: _with_batches(old, old.experiment.training))
_SMALLER = _LARGER._replace(label=mark("Use a smaller batch"))
_LAYER_NORM = Remedy(mark("Use layer normalization"), _with_layer_norm)
_NO_DROPOUT = Remedy(
    mark("Switch dropout off"),
    lambda old: old.edited(set_additions(old.experiment.architecture, None, dropout=0.0)),
)


def remedies(project: Project) -> list[Remedy]:
    """For the project's obstacle; none if it can train."""
    if (obstacle := project.obstacle) is None:
        return []
    return {
        "dropout": [_ADAM, _NO_DROPOUT],
        "coupled": [_ADAM, _LAYER_NORM],
        "batch_of_one": [_LARGER, _LAYER_NORM] if project.dataset.training_size > 1 else [_LAYER_NORM],
        "large_batch": [_ADAM if project.optimizer.full_batch else _SMALLER],
    }[obstacle.kind]
