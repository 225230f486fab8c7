"""What the fits to the original and the rescaled data predict, side by side in the user's units."""

from collections.abc import Iterator
from dataclasses import dataclass

import contourpy
import numpy as np

from playground.arrays import Array
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.regularization.rescaling import Fits, PenaltyKind, Rescaling, fit_both

_POINTS = {1: 241, 2: 81}


@dataclass(frozen=True, eq=False)
class Predictions:
    fits: Fits
    # Of the grid over one or two inputs; none for more.
    axes: tuple[Array, ...]
    # `(fits, outputs, …)`, the original first: on the grid if there is one, or else at the examples.
    outputs: Array
    # Between the two fits, over all outputs, the grid and the examples. None while there is one fit.
    largest_difference: float | None

    def level_lines(self, fit: int, output: int) -> Array:
        """Over two inputs, `(2, points)`: where a probability is ½, or three contours of a regression."""
        dataset = self.fits.original.dataset
        targets = dataset.examples.targets[:, output]
        levels = np.linspace(targets.min(), targets.max(), 5)[1:-1] if dataset.task == "regression" else [0.5]
        generator = contourpy.contour_generator(
            self.axes[0], self.axes[1], self.outputs[fit, output], line_type="ChunkCombinedNan"
        )
        lines, gap = (generator.lines(level)[0][0] for level in levels), np.full((1, 2), np.nan)
        parts = [part for line in lines if line is not None for part in (np.asarray(line), gap)]
        return np.vstack([np.empty((0, 2)), *parts]).T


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
) -> Iterator[Predictions]:
    """As the two fits are trained."""
    return map(predictions, fit_both(project, kind, strength, rescaling, from_scratch, progress))
