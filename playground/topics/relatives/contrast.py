"""The kernel machines beside the network: their fits, their costs, and how both grow with the data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, Part
from playground.data.input_rows import row_blocks, subset
from playground.messages import Refusal
from playground.network.links import BIAS
from playground.progress import Progress, portion, unobserved
from playground.project import Project
from playground.relatives.machines import Machine, Settings, check_size
from playground.topics.fit.scene import Scene, as_predicted, boundary_of, scene_of
from playground.topics.fit.scores import Assessment, assess, score_of
from playground.topics.grids import grid_rows, level_lines
from playground.topics.relatives.fitting import fitted
from playground.training import effort

# The growth is measured on these fractions of the training examples, where they make enough.
_FRACTIONS, _FEWEST_EXAMPLES = (8, 4, 2), 4
# The probabilities at which a map gets a further line.
_LEVELS = [0.25, 0.75]


@dataclass(frozen=True)
class Tally:
    """One model's numbers in the chapter's argument. The costs count multiplications."""

    examples: int
    basis_functions: int
    training_cost: float
    prediction_cost: int
    # The error rate for classes, and the RMSE for a regression.
    errors: dict[Part, float]


@dataclass(frozen=True, eq=False)
class Fit:
    """What one card shows. For the network, `machine` and `shown` are None."""

    assessment: Assessment
    tally: Tally
    # None where the predictions are compared with the truth, since there are too many inputs to draw.
    scene: Scene | None
    machine: Machine | None = None
    # The machine at the round that is shown.
    shown: Machine | None = None
    # On a map of classes: the SVM's margin, or the lines of equal probability.
    contours: Array | None = None
    # How far the tube or the band reaches to each side of a regression's curve, in the user's units.
    reach: Array | float | None = None


def scores_of(machine: Machine, part: Part) -> Array:
    dataset = machine.dataset
    blocks = row_blocks(subset(dataset.examples.inputs, dataset.rows[part]))
    return np.vstack([machine.scores(block) for block in blocks])


def assessment_of(machine: Machine) -> Assessment:
    dataset = machine.dataset
    scores = {
        part: score_of(dataset, machine.from_scores(scores_of(machine, part)), dataset.examples.targets[rows])
        for part, rows in dataset.rows.items()
    }
    return Assessment(scores, None)


def _errors(assessment: Assessment) -> dict[Part, float]:
    return {
        part: (score.rmse or 0.0) if score.accuracy is None else 1 - score.accuracy
        for part, score in assessment.scores.items()
    }


def _tally(machine: Machine, assessment: Assessment) -> Tally:
    return Tally(machine.examples, machine.size, machine.effort, machine.multiplications, _errors(assessment))


def is_drawn(dataset: Dataset, as_slice: bool) -> bool:
    return not dataset.examples.image and (as_slice or len(dataset.input_names) <= 2)


def network_fit(project: Project, output: int, plane: tuple[int, int] | None, as_slice: bool) -> Fit:
    """Its basis functions are the units that feed the output layer."""
    dataset, network, assessment = project.dataset, project.network, assess(project)
    spent = effort.until(project.efforts, project.epoch, project.experiment.training, dataset.training_size)
    # As for the machines, a bias is added and costs no multiplication.
    products = sum(b.shape[0] * b.shape[1] * b.positions for b in network.layout.blocks if b.source != BIAS)
    # A gradient takes about three times the multiplications of a prediction (PRML 5.3.3).
    cost = 3.0 * products * dataset.training_size * spent[-1].gradients
    units = network.architecture.sizes[-2]
    tally = Tally(len(dataset.rows["training"]), units, cost, products, _errors(assessment))
    if not is_drawn(dataset, as_slice):
        return Fit(assessment, tally, None)
    return Fit(assessment, tally, as_predicted(project, scene_of(project, plane, output=output), output))


def _machine(
    dataset: Dataset, settings: Settings, examples: int, known: Sequence[Machine], progress: Progress
) -> Machine:
    wanted = dataset, settings, examples
    found = next((each for each in known if (each.dataset, each.settings, each.examples) == wanted), None)
    return found or fitted(dataset, settings, examples, progress)


def machine_fit(
    project: Project,
    settings: Settings,
    stage: int | None = None,
    output: int = 0,
    plane: tuple[int, int] | None = None,
    as_slice: bool = False,
    known: Sequence[Machine] = (),
    progress: Progress = unobserved,
) -> Fit:
    """The machine is fitted, unless it is among the `known`. Without a `stage`, the last one is shown."""
    dataset = project.dataset
    machine = _machine(dataset, settings, len(dataset.rows["training"]), known, progress)
    shown = machine if stage is None else machine.at_stage(stage)
    assessment = assessment_of(shown)
    tally = _tally(machine, assessment if shown is machine else assessment_of(machine))
    tube = (
        None if settings.epsilon is None else settings.epsilon * float(dataset.target_scaling.scale[output])
    )
    fit = Fit(assessment, tally, None, machine, shown, reach=tube)
    return (
        _with_scene(fit, shown, scene_of(project, plane, output=output), output)
        if is_drawn(dataset, as_slice)
        else fit
    )


def _with_scene(fit: Fit, machine: Machine, scene: Scene, output: int) -> Fit:
    """The machine's outputs take the place of the network's, on the same grid."""
    dataset, axes = machine.dataset, scene.axes
    rows, shape = grid_rows(dataset.input_means, scene.inputs, axes), (-1, *map(len, axes))
    scores = machine.scores(rows)
    outputs, scores = machine.from_scores(scores).T.reshape(shape), scores.T.reshape(shape)
    scene = replace(scene, outputs=outputs, boundary=None)
    if dataset.task == "regression":
        targets = dataset.examples.targets[:, output]
        if np.ptp(targets) and scene.color_range[1] < targets.max():  # The network's head is bounded.
            scene = replace(scene, color_range=(float(targets.min()), float(targets.max())))
        spread = machine.spread(rows) if len(axes) == 1 else None
        return replace(fit, scene=scene, reach=fit.reach if spread is None else spread[:, output])
    if len(axes) == 1:
        return replace(fit, scene=scene)
    if dataset.task == "multiclass":  # Only the winning class's lines are drawn.
        score, probability, margins, levels = scores.max(axis=0), outputs.max(axis=0), [1.0], _LEVELS[1:]
    else:
        score, probability, margins, levels = scores[output], outputs[output], [-1.0, 1.0], _LEVELS
    is_svm = machine.settings.kind == "svm"
    contours = level_lines(axes, score, margins) if is_svm else level_lines(axes, probability, levels)
    return replace(
        fit, scene=replace(scene, boundary=boundary_of(dataset, axes, scores, output)), contours=contours
    )


@dataclass(frozen=True, eq=False)
class Growth:
    """The machines that were fitted to parts of the training examples, each with its numbers."""

    tallies: tuple[tuple[Machine, Tally], ...]


def growth(
    project: Project,
    wanted: Sequence[Settings],
    known: Sequence[Machine] = (),
    progress: Progress = unobserved,
) -> Iterator[Growth]:
    """A machine that cannot take all the examples is left out. Its own card says why."""
    dataset, found = project.dataset, list[tuple[Machine, Tally]]()
    counts = [len(dataset.rows["training"]) // fraction for fraction in _FRACTIONS]
    jobs = [(count, settings) for count in counts if count >= _FEWEST_EXAMPLES for settings in wanted]
    for number, (count, settings) in enumerate(jobs):
        with suppress(Refusal):
            check_size(dataset, settings.kind)
            stage = portion(progress, number / len(jobs), (number + 1) / len(jobs))
            machine = _machine(dataset, settings, count, known, stage)
            found.append((machine, _tally(machine, assessment_of(machine))))
    yield Growth(tuple(found))
