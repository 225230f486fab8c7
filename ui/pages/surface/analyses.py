"""The Surface view's slow analyses: the error over a plane, along a cut or one weight, and the race."""

from collections.abc import Hashable

from playground.messages import mark
from playground.project import Project
from playground.topics import examples
from playground.topics.compare.studies import Terms, bare_experiment
from playground.topics.surface.choices import Survey, is_sound
from playground.topics.surface.landscape import Landscape, cut, landscapes
from playground.topics.surface.one_weight import USUAL_SPAN, one_weight
from playground.topics.surface.race import as_runs, race
from playground.training.optimizers.table import OPTIMIZERS

from ...runtime.analysis import Analysis
from ...runtime.examples import Example, Examples, Gap
from ...runtime.frame import Frame
from .options import SurfaceOptions

RACE_BUDGET = 300


def known_racers(options: SurfaceOptions) -> tuple[str, ...]:
    return tuple(name for name in options.racers if name in OPTIMIZERS)


def _survey(frame: Frame) -> tuple[Survey] | None:
    options = frame.options[SurfaceOptions]
    return (options.survey(frame.project),) if options.is_plane else None


def _exactness(frame: Frame) -> dict[str, bool]:
    """The command line may be asked for the numbers, so it computes them in full."""
    return {"is_exact": frame.asks_all}


def _cut(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[SurfaceOptions]
    if options.kind != "cut":
        return None
    ends = (options.solution_a, options.solution_b)
    return *(end if options.fits(frame.project, end) else None for end in ends), options.part


def _one_weight(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[SurfaceOptions]
    span = options.window[:2] if options.window and is_sound(options.window) else USUAL_SPAN
    return (options.links, span, options.part) if options.kind == "weight" else None


def _race(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[SurfaceOptions]
    is_ready = known_racers(options) and options.fits(frame.project, options.race_start)
    return (options.race_start, known_racers(options), RACE_BUDGET) if is_ready else None


def _rates(frame: Frame) -> Hashable:
    return frame.project.experiment.training.rate, frame.project.experiment.training.momentum


def _race_terms(frame: Frame) -> Terms:
    penalties = frame.project.experiment.regularization
    return Terms(bare_experiment(frame.project), (penalties, _rates(frame), _race(frame)))


def _two_solutions(project: Project) -> dict[str, tuple[float, ...]]:
    other = examples.from_another_start(project)
    return {"solution_a": tuple(project.weights.tolist()), "solution_b": tuple(other.weights.tolist())}


def _gap(frame: Frame) -> Gap | None:
    """A cut needs its two ends, and before training there is no path to draw."""
    if ends := _cut(frame):
        reason = mark("Keep one set of weights as A, find another, and keep that as B.")
        return Gap(_CUT_EXAMPLE, reason) if ends[0] is None or ends[1] is None else None
    if frame.project.epoch or frame.is_training or _race(frame) or _one_weight(frame):
        return None
    landscape = frame.found(_LANDSCAPE.name, Landscape)
    if landscape is not None and landscape.path.variance_held is not None:
        return None
    reason = mark("Your network has no path yet.")
    return Gap(_PATH_EXAMPLE, reason, mark("Train my network"), lambda state: state.set_playing(True))


_LANDSCAPE = Analysis("landscape", landscapes, _survey, hints=_exactness, only_sharpens=True)
_CUT = Analysis("cut", cut, _cut, follows_weights=False)
_ONE_WEIGHT = Analysis("one-weight", one_weight, _one_weight)
_PATH_EXAMPLE = Example(examples.trained_circle, (_LANDSCAPE,))
_CUT_EXAMPLE = Example(
    examples.trained_circle, (_CUT,), settings={"kind": "cut"}, follows=("log",), settings_for=_two_solutions
)
EXAMPLES = Examples("surface", _gap)
RACE = Analysis("race", race, _race, _rates, follows_weights=False, runs_to_store=as_runs, terms=_race_terms)
# The example comes first, since one step of a large network's surface can take long.
ANALYSES = (EXAMPLES.analysis, _LANDSCAPE, _CUT, _ONE_WEIGHT, RACE)
