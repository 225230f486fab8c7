"""The Surface view's slow analyses: the error over a plane, the error along a cut, and the race."""

from collections.abc import Hashable

from playground.topics.surface.landscape import Survey, cut, landscapes
from playground.topics.surface.race import race
from playground.training.optimizers.table import OPTIMIZERS

from ...runtime.analysis import Analysis
from ...runtime.frame import Frame
from .options import SurfaceOptions

RACE_BUDGET = 300


def known_racers(options: SurfaceOptions) -> tuple[str, ...]:
    return tuple(name for name in options.racers if name in OPTIMIZERS)


def _survey(frame: Frame) -> tuple[Survey] | None:
    options = frame.options[SurfaceOptions]
    return None if options.kind == "cut" else (options.survey(frame.project),)


def _cut(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[SurfaceOptions]
    if options.kind != "cut":
        return None
    ends = (options.solution_a, options.solution_b)
    return *(end if options.fits(frame.project, end) else None for end in ends), options.part


def _race(frame: Frame) -> tuple[object, ...] | None:
    options = frame.options[SurfaceOptions]
    is_ready = known_racers(options) and options.fits(frame.project, options.race_start)
    return (options.race_start, known_racers(options), RACE_BUDGET) if is_ready else None


def _rates(frame: Frame) -> Hashable:
    return frame.project.experiment.training.rate, frame.project.experiment.training.momentum


RACE = Analysis("race", race, _race, _rates, follows_weights=False)
ANALYSES = (
    Analysis("landscape", landscapes, _survey, only_sharpens=True),
    Analysis("cut", cut, _cut, follows_weights=False),
    RACE,
)
