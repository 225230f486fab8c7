"""What the user has chosen to look at, and the results that one redraw needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct, convert, structs, to_builtins

from playground.course.lessons import Lesson, Variant, overlaid
from playground.course.practice.quiz import Practice, Quiz
from playground.data.dataset import Point
from playground.messages import Refusal
from playground.network.layers import decode_layer
from playground.project import Project
from playground.topics.backprop.stops import Stop, Stride
from playground.topics.backprop.walk import Walk, example_of, trace_example, walk_to
from playground.topics.density.density_map import DensityMap, density_map
from playground.topics.fit.scene import Scene, as_predicted, scene_of
from playground.topics.fit.scores import Assessment, assess

from ..pages.activations.options import ActivationsOptions
from ..pages.autodiff.options import AutodiffOptions
from ..pages.bayes.options import BayesOptions
from ..pages.density.options import DensityOptions
from ..pages.regularization.options import RegularizeOptions
from .document import Document
from .studies import HessianOptions, Result, SurfaceOptions

ViewName = Literal[
    "train", "step", "surface", "hessian", "regularize", "density", "bayes", "autodiff", "activations"
]
Letters = Literal["prml", "nndl"]
T = TypeVar("T")
DIGITS = range(2, 11)


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """Nothing here changes the experiment or the weights."""

    view: ViewName = "train"
    # Epochs a second; 0 is flat out.
    speed: Annotated[int, Meta(ge=0, le=1_000_000)] = 100
    # The two inputs of a slice, and the output that is drawn where there are several.
    plane: tuple[int, int] | None = None
    output: int = 0
    # The confusion matrix, or predicted against actual, in place of the map. None: if the inputs are many.
    compare: bool | None = None
    show_units: bool = False
    log_error: bool = False
    # Whether a click on the prediction adds or removes a point, and which of the offered targets it adds.
    edits_points: bool = False
    brush: Annotated[int, Meta(ge=0, le=1_000)] = 0
    example: int | Point = 0
    stop: Stop = Stop()
    stride: Stride = "node"
    unfolded: bool = False
    digits: Annotated[int, Meta(ge=DIGITS[0], le=DIGITS[-1])] = 3
    letters: Letters = "prml"
    practice: Practice = Practice()
    surface: SurfaceOptions = SurfaceOptions()
    hessian: HessianOptions = HessianOptions()
    regularize: RegularizeOptions = RegularizeOptions()
    density: DensityOptions = DensityOptions()
    bayes: BayesOptions = BayesOptions()
    autodiff: AutodiffOptions = AutodiffOptions()
    activations: ActivationsOptions = ActivationsOptions()


def variant_options(variant: Variant | None, current: Options) -> Options:
    return (
        convert(overlaid(to_builtins(current), variant.look), Options, dec_hook=decode_layer)
        if variant and variant.look
        else current
    )


def lesson_options(lesson: Lesson, current: Options) -> Options:
    opening = variant_options(
        next(iter(lesson.variants), None), convert(lesson.look, Options, dec_hook=decode_layer)
    )
    return structs.replace(
        opening,
        compare=bool(opening.compare),
        view=lesson.view,
        speed=lesson.speed,
        show_units=lesson.show_units,
        log_error=lesson.log_error,
        digits=lesson.digits or Options().digits,
        letters=current.letters,
    )


def is_lesson_changed(document: Document, options: Options) -> bool:
    """Whether its project, or the way in which it is shown, differs from how the lesson opens."""
    if document.is_unsaved or document.lesson is None:
        return True
    opening = lesson_options(document.lesson, options)
    return options not in (
        opening,
        structs.replace(opening, surface=opening.surface.claimed_by(document.project)),
    )


@dataclass(frozen=True)
class Frame:
    document: Document
    options: Options
    # `options.output`, brought into range.
    output: int
    scene: Scene
    assessment: Assessment | None
    walk: Walk | None
    # Of the slow analyses, by name. They may lag behind the weights, but never belong to another objective.
    results: Mapping[str, Result] = field(default_factory=dict)
    # Of a mixture density over one input, in the views that draw it under the data.
    density: DensityMap | None = None
    # In the Step view, while practice is on.
    quiz: Quiz | None = None
    # Another frame follows at once, and the last of a run of training never has this set.
    is_training: bool = False
    # The assessment is of earlier weights of this epoch.
    scores_lag: bool = False

    def only_trains_on(self, earlier: "Frame | None") -> bool:
        """Nothing but the weights has changed, and they are about to change again."""
        return (
            self.is_training
            and earlier is not None
            and self.project.experiment is earlier.project.experiment
            and self.options == earlier.options
            and [*map(id, self.results.values())] == [*map(id, earlier.results.values())]
        )

    def found(self, name: str, kind: type[T]) -> T | None:
        result = self.results.get(name)
        return result.value if result and isinstance(result.value, kind) else None

    def refusal_of(self, name: str) -> Refusal | None:
        result = self.results.get(name)
        return result.refusal if result else None

    @property
    def project(self) -> Project:
        return self.document.project


def _density(project: Project, output: int) -> DensityMap | None:
    is_drawn = project.objective.head.is_density and len(project.dataset.input_names) == 1
    return density_map(project, target=output) if is_drawn else None


def compose(
    document: Document, options: Options, previous: Frame | None = None, is_passing: bool = False
) -> Frame:
    """Compute what the current view draws, and no more."""
    project = document.project
    output = options.output if 0 <= options.output < len(project.dataset.output_names) else 0
    if options.view == "step":
        stride = "weight" if options.practice.on and not project.dataset.image else options.stride
        walk = walk_to(*trace_example(project, options.example), stride, options.stop, output)
        quiz = Quiz.at(walk, options.practice, options.digits) if options.practice.on else None
        scene = scene_of(project, options.plane, walk.trace.inputs, output)
        return Frame(
            document, options, output, scene, None, walk, density=_density(project, output), quiz=quiz
        )
    image = example_of(project, options.example)[0] if project.dataset.image else None
    scene = scene_of(project, options.plane, image, output, options.show_units)
    if options.view != "train":
        return Frame(document, options, output, scene, None, None)
    scene = as_predicted(project, scene, output)
    # In passing frames the scores are renewed once an epoch: on a long table they cost as much as one.
    assessment, lags = None, False
    if (
        previous
        and previous.project.run.history is project.run.history
        and previous.project.epoch == project.epoch
        and previous.project.posterior is project.posterior
    ):
        assessment = previous.assessment
        lags = previous.scores_lag or previous.project.weights is not project.weights
    if assessment is None or (lags and not is_passing):
        assessment, lags = assess(project), False
    density = _density(project, output)
    return Frame(document, options, output, scene, assessment, None, density=density, scores_lag=lags)
