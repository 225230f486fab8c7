"""The example that the user has chosen: a row of the data, or a point that was typed."""

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, Point
from playground.project import Project


def example_of(project: Project, example: int | Point) -> tuple[Array, Array, int | None]:
    """The example's inputs, targets and row. If it does not fit the data, one of their rows is taken."""
    examples = project.dataset.examples
    if isinstance(example, Point):
        sizes = len(example.inputs), len(example.targets)
        if sizes == (examples.inputs.shape[1], examples.targets.shape[1]):
            return (
                np.array(example.inputs),
                _fitting_targets(project.dataset, np.array(example.targets)),
                None,
            )
        example = 0
    if not project.dataset.has_examples:
        return *_blank_example(project.dataset), None
    row = min(max(example, 0), len(examples.inputs) - 1)
    return examples.inputs[row], examples.targets[row], row


def _fitting_targets(dataset: Dataset, targets: Array) -> Array:
    """Targets typed for a model's bare outputs name no class once those outputs are read as class scores."""
    if dataset.has_examples or dataset.task not in ("binary", "multiclass"):
        return targets
    is_class = (dataset.examples.targets_by_class == targets).all(axis=1).any()
    return targets if is_class else _blank_example(dataset)[1]


def _blank_example(dataset: Dataset) -> tuple[Array, Array]:
    """What the user starts typing or drawing from, if there are no examples."""
    examples, start = dataset.examples, 0
    inputs = dataset.bounds[:, 0].copy() if examples.image else dataset.bounds.mean(axis=1)
    for variable in examples.variables:
        if count := len(variable.categories):
            inputs[start : start + count] = np.arange(count) == 0
        start += count or 1
    has_classes = dataset.task in ("binary", "multiclass")
    return inputs, examples.targets_by_class[0] if has_classes else dataset.target_scaling.shift
