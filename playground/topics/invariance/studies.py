"""The jobs of the invariance page (PRML 5.5.3): each method on one project, and all compared by training."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Point
from playground.data.transformations import Kind, TangentKind
from playground.experiment import Experiment
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.compare.studies import Terms, resumed, to_store
from playground.topics.fit.scene import Scene, scene_of
from playground.topics.fit.scores import class_numbers
from playground.topics.gradients.jacobian import jacobians
from playground.topics.invariance import pictures
from playground.topics.invariance.methods import APPROACH_LABELS, Approach, started
from playground.topics.invariance.robustness import (
    Entry,
    TransformedTest,
    compare,
    rough_seconds,
    scores,
    transformed_test,
)
from playground.topics.invariance.tangent_distance import Distances, distances

SLOPE_EXAMPLES = 3
_DISTANCE_STEPS = 20
# The place of each approach's network in a saved study.
_PLACES = {approach: place for place, approach in enumerate(APPROACH_LABELS)}


class Question(NamedTuple):
    """All that a comparison depends on."""

    experiments: tuple[tuple[Approach, Experiment], ...]
    epochs: int
    kind: Kind
    reach: float
    # The inputs and the output for which the fits are drawn.
    plane: tuple[int, int] | None
    output: int

    @property
    def terms(self) -> Terms:
        """The part that training depends on. The rest only says how the networks are tested and drawn."""
        return Terms(self.experiments[0][1], (self.experiments, self.epochs))

    def seconds(self, project: Project) -> float:
        return sum(rough_seconds(each, project.dataset, self.epochs) for _, each in self.experiments)


@dataclass(frozen=True, eq=False)
class Comparison:
    test: TransformedTest
    entries: dict[Approach, Entry]
    # For the plain, Tikhonov and noise networks: the fit, or for images an output's slopes by the pixels.
    scenes: dict[Approach, Scene]
    images: Array
    slopes: dict[Approach, Array]

    def as_runs(self) -> tuple[KeptRun, ...]:
        entries = sorted(self.entries.items(), key=lambda each: _PLACES[each[0]])
        return tuple(to_store(name, entry.project, _PLACES[name]) for name, entry in entries if entry.project)


@dataclass(frozen=True, eq=False)
class OwnScores:
    test: TransformedTest
    scores: Array


@dataclass(frozen=True, eq=False)
class Steps:
    image: Array
    steps: list[pictures.TangentStep]


@dataclass(frozen=True, eq=False)
class Pair:
    chosen: Distances
    # From the first image to the other example, and to its own copies as they are moved further.
    other: Distances
    kind: Kind
    amounts: Array
    copies: list[Distances]


def comparisons(
    project: Project,
    question: Question,
    progress: Progress,
    cache: dict[str, Any],
    first: Sequence[Approach] = (),
    stored: Sequence[KeptRun] = (),
) -> Iterator[Comparison]:
    """The approaches in `first` are trained first. Those in the cache or `stored` are not trained again."""
    dataset = project.dataset
    test = transformed_test(dataset, question.kind, question.reach)
    rows = dataset.rows["training"][: SLOPE_EXAMPLES if dataset.image else 0]
    images, outputs = dataset.examples.inputs[rows], [question.output] * len(rows)
    if dataset.task == "multiclass":
        outputs = class_numbers(dataset, dataset.examples.targets[rows])[:, 0].tolist()
    experiments = dict(sorted(question.experiments, key=lambda rival: rival[0] not in first))
    known = cache.setdefault("invariance", [])
    for approach, experiment in experiments.items() if stored else ():
        progress(0.0)
        if not any(each[:2] == (experiment, question.epochs) for each in known):
            with suppress(Refusal):  # The comparison meets it again, and reports it.
                if finished := resumed(started(experiment, project), stored, _PLACES[approach]):
                    known.append((experiment, question.epochs, finished))
    for entries in compare(project, experiments, question.epochs, test, progress, known):
        scenes, slopes = dict[Approach, Scene](), dict[Approach, Array]()
        for approach, entry in entries.items():
            if entry.project and approach in ("plain", "tikhonov", "noise") and dataset.image:
                slopes[approach] = jacobians(entry.project, images, outputs).diagonal().T
            elif entry.project and approach in ("plain", "tikhonov", "noise"):
                scenes[approach] = scene_of(entry.project, question.plane, None, question.output)
        yield Comparison(test, entries, scenes, images, slopes)


def own_scores(project: Project, kind: Kind, reach: float, progress: Progress) -> OwnScores:
    test = transformed_test(project.dataset, kind, reach)
    return OwnScores(test, scores(project, test, progress))


def tangents(
    project: Project, kinds: tuple[TangentKind, ...], degrees: float, example: int | Point
) -> Steps | pictures.Arrows:
    if not project.dataset.image:
        return pictures.tangent_arrows(project.dataset, kinds, degrees)
    image = example_of(project, example)[0]
    return Steps(image, pictures.tangent_steps(project.dataset.space, image, kinds, degrees))


def responses(project: Project, example: int | Point, feature_map: int) -> pictures.Responses:
    found = pictures.shift_responses(project, example_of(project, example)[0], feature_map)
    if not all(np.isfinite(each).all() for each in (found.outputs, *found.layers.values())):
        raise Refusal("With this example the numbers grow too large to compute.")
    return found


def pair(
    project: Project, example: int | Point, second: int, move: Kind, reach: float, share: float | None
) -> Pair:
    """`chosen` measures to a copy moved by `share` of the reach, or without a share to the `second` image."""
    space = project.dataset.space
    image, other_image = (example_of(project, each)[0] for each in (example, second))

    def to_copy(amount: float) -> Distances:
        return distances(space, image, pictures.moved_by(space, image, move, amount))

    amounts, other = np.linspace(0, reach, _DISTANCE_STEPS + 1), distances(space, image, other_image)
    chosen = other if share is None else to_copy(share * reach)
    return Pair(chosen, other, move, amounts, [to_copy(amount) for amount in amounts.tolist()])
