"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.transformations import TANGENT_KINDS, Kind, TangentKind
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.progress import Progress
from playground.project import Project
from playground.topics.backprop.walk import example_of
from playground.topics.fit.scene import Scene, scene_of
from playground.topics.fit.scores import class_numbers
from playground.topics.gradients.jacobian import jacobians
from playground.topics.invariance import pictures
from playground.topics.invariance.methods import Approach, Recipe, obstacle, recipe_for, rivals
from playground.topics.invariance.robustness import (
    Entry,
    TransformedTest,
    compare,
    rough_seconds,
    scores,
    transformed_test,
)
from playground.topics.invariance.tangent_distance import Distances, distances

from ....runtime.analyst import Analysis
from ....runtime.frame import Frame
from .options import InvarianceOptions

SLOPE_EXAMPLES = 3
_DISTANCE_STEPS = 20
# The analyst drops a result with its request, but changing one approach should not train the others anew.
_FINISHED: list[tuple[Experiment, int, Project]] = []


def options_of(frame: Frame) -> InvarianceOptions:
    return frame.options.regularize.invariance


def recipe_field(project: Project) -> str:
    return "images" if project.dataset.examples.image else "points"


def recipe_of(frame: Frame) -> Recipe:
    return recipe_for(frame.project, getattr(options_of(frame), recipe_field(frame.project)))


def tangent_kinds(frame: Frame) -> tuple[TangentKind, ...]:
    chosen, usable = recipe_of(frame).tangent_kinds, frame.project.dataset.space.kinds
    return tuple(kind for kind in TANGENT_KINDS if kind in chosen and kind in usable)


class Question(NamedTuple):
    """All that a comparison depends on."""

    experiments: tuple[tuple[Approach, Experiment], ...]
    epochs: int
    kind: Kind
    reach: float
    # Of the two fits.
    plane: tuple[int, int] | None
    output: int

    def seconds(self, project: Project) -> float:
        return sum(rough_seconds(each, project.dataset, self.epochs) for _, each in self.experiments)


def question_of(frame: Frame) -> Question:
    options, recipe = options_of(frame), recipe_of(frame)
    experiments = tuple(rivals(frame.project, options.rivals, recipe).items())
    return Question(experiments, options.epochs, recipe.kind, recipe.reach, frame.options.plane, frame.output)


def asked_question(frame: Frame) -> Question | None:
    """None while the comparison waits to be asked for."""
    question = question_of(frame)
    is_allowed = question.seconds(frame.project) <= options_of(frame).allowance
    return question if question.experiments and is_allowed and frame.project.dataset.space.kinds else None


@dataclass(frozen=True, eq=False)
class Comparison:
    test: TransformedTest
    entries: dict[Approach, Entry]
    # Of Tikhonov and of input noise: the fit, or for images the slopes of an output by the pixels.
    scenes: dict[Approach, Scene]
    images: Array
    slopes: dict[Approach, Array]


def comparison_of(frame: Frame) -> Comparison | None:
    """One that answers another question is not shown."""
    found = frame.found("invariance_comparison", Comparison)
    return found if found and frame.results["invariance_comparison"].request == question_of(frame) else None


def _comparisons(frame: Frame, progress: Progress) -> Iterator[Comparison]:
    question, dataset = question_of(frame), frame.project.dataset
    test = transformed_test(dataset, question.kind, question.reach)
    rows = dataset.rows["training"][: SLOPE_EXAMPLES if dataset.image else 0]
    images, outputs = dataset.examples.inputs[rows], [frame.output] * len(rows)
    if dataset.task == "multiclass":
        outputs = class_numbers(dataset, dataset.examples.targets[rows])[:, 0].tolist()
    # The two fits come first if they are on the screen.
    awaited = ("tikhonov", "noise") if options_of(frame).topic == "tikhonov" else ()
    experiments = dict(sorted(question.experiments, key=lambda rival: rival[0] not in awaited))
    for entries in compare(frame.project, experiments, question.epochs, test, progress, _FINISHED):
        scenes, slopes = dict[Approach, Scene](), dict[Approach, Array]()
        for approach, entry in entries.items():
            if entry.project and approach in ("plain", "tikhonov", "noise") and dataset.image:
                slopes[approach] = jacobians(entry.project, images, outputs).diagonal().T
            elif entry.project and approach in ("plain", "tikhonov", "noise"):
                scenes[approach] = scene_of(entry.project, question.plane, None, question.output)
        yield Comparison(test, entries, scenes, images, slopes)


@dataclass(frozen=True, eq=False)
class OwnScores:
    test: TransformedTest
    scores: Array


def _own_scores(frame: Frame, progress: Progress) -> Iterator[OwnScores]:
    recipe = recipe_of(frame)
    test = transformed_test(frame.project.dataset, recipe.kind, recipe.reach)
    yield OwnScores(test, scores(frame.project, test, progress))


def _copies(frame: Frame, progress: Progress) -> Iterator[Array]:
    yield pictures.copied_rows(frame.project, recipe_of(frame).copies)


@dataclass(frozen=True, eq=False)
class Steps:
    image: Array
    steps: list[pictures.TangentStep]


def _tangents(frame: Frame, progress: Progress) -> Iterator[Steps | pictures.Arrows]:
    dataset, degrees = frame.project.dataset, options_of(frame).degrees
    if dataset.image:
        image = example_of(frame.project, frame.options.example)[0]
        yield Steps(image, pictures.tangent_steps(dataset.space, image, tangent_kinds(frame), degrees))
    else:
        yield pictures.tangent_arrows(dataset, tangent_kinds(frame), degrees)


def _slope(frame: Frame, progress: Progress) -> Iterator[float]:
    yield pictures.tangent_slope(frame.project, tangent_kinds(frame))


def _orbits(frame: Frame, progress: Progress) -> Iterator[pictures.Orbits]:
    yield pictures.orbits(frame.project, frame.output)


def _responses(frame: Frame, progress: Progress) -> Iterator[pictures.Responses]:
    image = example_of(frame.project, frame.options.example)[0]
    responses = pictures.shift_responses(frame.project, image, options_of(frame).feature_map)
    if not all(np.isfinite(each).all() for each in (responses.outputs, *responses.layers.values())):
        raise Refusal("With this example the numbers grow too large to compute.")
    yield responses


@dataclass(frozen=True, eq=False)
class Pair:
    chosen: Distances
    # From the first image to the other example, and to its own copies as they are moved further.
    other: Distances
    kind: Kind
    amounts: Array
    copies: list[Distances]


def usual_reach(frame: Frame) -> float:
    return Recipe().aimed_at(options_of(frame).move, frame.project.dataset.image).reach


def _pairs(frame: Frame, progress: Progress) -> Iterator[Pair]:
    options, space = options_of(frame), frame.project.dataset.space
    first, second = (example_of(frame.project, each)[0] for each in (frame.options.example, options.second))

    def to_copy(amount: float) -> Distances:
        return distances(space, first, pictures.moved_by(space, first, options.move, amount))

    amounts, other = np.linspace(0, usual_reach(frame), _DISTANCE_STEPS + 1), distances(space, first, second)
    chosen = to_copy(options.share * usual_reach(frame)) if options.to_copy else other
    yield Pair(chosen, other, options.move, amounts, [to_copy(amount) for amount in amounts.tolist()])


Request = Callable[[Frame], Hashable]


def _for(approach: Approach, request: Request) -> Request:
    """On this page, and for data that the approach applies to."""

    def wanted(frame: Frame) -> Hashable:
        is_shown = frame.options.regularize.page == "invariance"
        return request(frame) if is_shown and not obstacle(approach, frame.project.dataset) else None

    return wanted


def _test_request(frame: Frame) -> Hashable:
    recipe = recipe_of(frame)
    return recipe.kind, recipe.reach


def _pair_request(frame: Frame) -> Hashable:
    options = options_of(frame)
    request = (frame.options.example, options.second, options.to_copy, options.move, options.share)
    return request if frame.project.dataset.image else None


ANALYSES = (
    Analysis(
        "invariance_copies",
        _for("copies", lambda frame: recipe_of(frame).copies),
        _copies,
        follows_weights=False,
    ),
    Analysis(
        "invariance_tangents",
        _for(
            "tangent", lambda frame: (tangent_kinds(frame), options_of(frame).degrees, frame.options.example)
        ),
        _tangents,
        follows_weights=False,
    ),
    Analysis(
        "invariance_slope",
        _for("tangent", lambda frame: tangent_kinds(frame) if options_of(frame).topic == "tangent" else None),
        _slope,
    ),
    Analysis("invariance_orbits", _for("radius", lambda frame: frame.output), _orbits),
    Analysis(
        "invariance_responses",
        _for("convolution", lambda frame: (frame.options.example, options_of(frame).feature_map)),
        _responses,
    ),
    Analysis("invariance_pair", _for("tangent", _pair_request), _pairs, follows_weights=False),
    Analysis("invariance_own", _for("copies", _test_request), _own_scores),
    Analysis(
        "invariance_comparison",
        _for("copies", asked_question),
        _comparisons,
        follows_weights=False,
        stands_alone=True,
    ),
)
