"""All that one redraw needs: the project, the options, and the results so far."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from playground.arrays import Array
from playground.course.books import Letters
from playground.kept_runs import KeptRun
from playground.messages import Refusal
from playground.project import Project
from playground.topics.backprop.chosen_example import example_of
from playground.topics.density.density_map import DensityMap, density_map
from playground.topics.fit.scene import Scene, as_predicted, scene_of
from playground.topics.fit.scores import Assessment, assess
from playground.topics.fit.thinned import Thinned, dropped_in_next_update, thinned_of

from ..base.text import explain, tr
from .document import Document
from .options import Options, is_guided
from .views import VIEWS

if TYPE_CHECKING:
    from playground.course.practice.quiz import Quiz
    from playground.topics.backprop.walk import Walk

T = TypeVar("T")


class Request(NamedTuple):
    """All that a result depends on, besides the project."""

    arguments: tuple[Any, ...]
    conditions: Hashable


@dataclass(frozen=True, eq=False)
class Result:
    """What an analysis has found so far, and what it was asked."""

    value: object
    project: Project
    request: Request
    is_complete: bool = False
    is_cancelled: bool = False
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Frame:
    document: Document
    options: Options
    # `options.output`, brought into range.
    output: int
    scene: Scene
    assessment: Assessment | None
    walk: "Walk | None"
    # The results of slow analyses, by name. They may be for older weights, but never for another objective.
    results: Mapping[str, Result] = field(default_factory=dict)
    # The density of a mixture over one input, in the views that draw it under the data.
    density: DensityMap | None = None
    # In the Backprop view, while practice is on.
    quiz: "Quiz | None" = None
    # What the page's `read` made of the walk.
    reading: Any = None
    # Training is running, so another frame follows at once. The last frame of a run never has this set.
    is_training: bool = False
    # The assessment was computed for earlier weights of the same epoch.
    scores_lag: bool = False
    # What the user has asked of each long analysis by pressing its button. It is never saved.
    asked: Mapping[str, Any] = field(default_factory=dict)
    # On the command line nobody can press a button, so naming a plot asks for all that it needs.
    asks_all: bool = False
    # The runs of a "What if" that is still training.
    coming: tuple[KeptRun, ...] = ()
    # It is of a built-in example that fills a page's cards, and not of the user's project.
    is_example: bool = False
    # In the Train view: the units that dropout drops for one example, once training has played or stepped,
    # and the thinned networks' predictions, if they are asked for.
    dropped: Mapping[int, Array] = field(default_factory=dict)
    thinned: Thinned | None = None

    def only_trains_on(self, earlier: "Frame | None") -> bool:
        """Nothing but the weights has changed, and they are about to change again."""
        return (
            self.is_training
            and earlier is not None
            and self.project.experiment is earlier.project.experiment
            and (self.options, self.asked, self.coming) == (earlier.options, earlier.asked, earlier.coming)
            and self.project.kept_runs is earlier.project.kept_runs
            and self.project.memories is earlier.project.memories
            and [*map(id, self.results.values())] == [*map(id, earlier.results.values())]
        )

    @property
    def is_provisional(self) -> bool:
        """It will do while training runs, but must be computed again once training pauses."""
        return self.scores_lag or self.scene.is_fleeting

    def found(self, name: str, kind: type[T]) -> T | None:
        result = self.results.get(name)
        return result.value if result and isinstance(result.value, kind) else None

    def why_missing(self, name: str) -> str:
        """What to say in place of a result that is not there."""
        result = self.results.get(name)
        if result and result.refusal:
            return explain(result.refusal)
        return tr("Cancelled.") if result and result.is_cancelled else tr("Computing…")

    def refusal_of(self, name: str) -> Refusal | None:
        result = self.results.get(name)
        return result.refusal if result else None

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def lacks_examples(self) -> bool:
        """The page needs examples, and the project has none."""
        return self.options.page.needs_examples and not self.project.dataset.has_examples

    @property
    def is_plain(self) -> bool:
        """Only the step of a lesson leaves things out for a beginner. The workbench never does."""
        return self.options.plain and is_guided(self.document, self.options)

    @property
    def letters(self) -> Letters:
        """The book whose notation is used."""
        return self.options.letters


def _density(project: Project, output: int) -> DensityMap | None:
    is_drawn = project.objective.head.is_density and len(project.dataset.input_names) == 1
    return density_map(project, target=output) if is_drawn and project.dataset.has_examples else None


def _walk_frame(document: Document, options: Options, output: int, is_fleeting: bool) -> Frame:
    from .walking import quiz_for, walk_for  # Not needed to open the window.

    project, page = document.project, options.page
    walk = walk_for(project, options, output)
    scene = scene_of(project, options.plane, walk.trace.inputs, output, is_fleeting=is_fleeting)
    density = _density(project, output)
    reading = page.read and page.read(walk, options)
    quiz = quiz_for(walk, options, reading)
    return Frame(document, options, output, scene, None, walk, density=density, quiz=quiz, reading=reading)


def compose(
    document: Document, options: Options, previous: Frame | None = None, epochs: float = 0.0
) -> Frame:
    """Compute what the current view draws, and no more. `epochs` of training were asked for in this turn."""
    project, is_passing, is_fleeting = document.project, epochs >= 1, epochs > 1
    output = options.output if 0 <= options.output < len(project.dataset.output_names) else 0
    if VIEWS[options.view].needs == "walk":
        return _walk_frame(document, options, output, is_fleeting)
    image = example_of(project, options.example)[0] if project.dataset.image else None
    scene = scene_of(project, options.plane, image, output, options.show_units, is_fleeting=is_fleeting)
    if VIEWS[options.view].needs != "scores":
        return Frame(document, options, output, scene, None, None)
    scene = as_predicted(project, scene, output)
    # During training the scores are renewed only once an epoch: on a long table they cost as much as an
    # epoch.
    assessment, lags = None, False
    if (
        previous
        and previous.project.run.history is project.run.history
        and previous.project.epoch == project.epoch
        and previous.project.posterior is project.posterior
    ):
        assessment = previous.assessment
        lags = previous.scores_lag or previous.project.weights is not project.weights
    if project.dataset.has_examples and (assessment is None or (lags and not is_passing)):
        assessment, lags = assess(project), False
    density = _density(project, output)
    frame = Frame(document, options, output, scene, assessment, None, density=density, scores_lag=lags)
    return _with_dropout(frame, previous, is_passing) if project.network.dropouts else frame


def _with_dropout(frame: Frame, previous: Frame | None, is_passing: bool) -> Frame:
    if frame.options.view != "train":
        return frame
    project = frame.project
    kept = previous.dropped if previous and previous.project is project else {}
    thinned = thinned_of(project, frame.scene, frame.output) if frame.options.show_thinned else None
    return replace(frame, dropped=dropped_in_next_update(project) if is_passing else kept, thinned=thinned)
