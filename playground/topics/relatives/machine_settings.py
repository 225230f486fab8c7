"""The settings of a kernel machine, with the usual value for each one that is not given."""

import numpy as np

from playground.data.dataset import Dataset, cached_with_dataset
from playground.relatives.machines import (
    LARGEST_SETTING,
    MOST_ROWS,
    SMALLEST_SETTING,
    Kind,
    Settings,
    check_numbers,
    points_of,
)
from playground.topics.grids import fixed_sample

USUAL_COST, USUAL_EPSILON = 1.0, 0.1


@cached_with_dataset
def usual_width(dataset: Dataset) -> float:
    """The root mean square distance of the training inputs from their mean, to two digits."""
    points = points_of(dataset, fixed_sample(dataset.rows["training"], MOST_ROWS["rvm"]))
    with np.errstate(all="ignore"):
        distance = float(np.nan_to_num(np.sqrt(points.var(axis=0).sum()))) or 1.0
    return float(f"{np.clip(distance, SMALLEST_SETTING, LARGEST_SETTING):.2g}")


def settings_for(
    dataset: Dataset,
    kind: Kind,
    width: float | None = None,
    cost: float | None = None,
    epsilon: float | None = None,
) -> Settings:
    """None takes the usual value. What this machine has no use for is left out."""
    check_numbers(width, cost, epsilon)
    width = usual_width(dataset) if width is None else width
    if kind != "svm":
        return Settings(kind, width)
    tube = (USUAL_EPSILON if epsilon is None else epsilon) if dataset.task == "regression" else None
    return Settings(kind, width, cost or USUAL_COST, tube)
