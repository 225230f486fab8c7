"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

import zlib
from collections.abc import Hashable, Iterator
from functools import partial

from playground.progress import Progress
from playground.topics.regularization.prior_draws import Draws, draw_functions
from playground.topics.regularization.rescaled_predictions import Predictions, predictions
from playground.topics.regularization.rescaling import PenaltyKind, consistent_layers, fit_both

from ....runtime.analyst import Analysis
from ....runtime.frame import Frame
from .options import Topic

FITS: dict[PenaltyKind, str] = {"plain": "plain_fits", "consistent": "consistent_fits"}


def _shows(frame: Frame, topic: Topic) -> bool:
    options = frame.options.regularize
    return options.page == "priors" and options.priors.topic == topic


def _draws_request(frame: Frame) -> Hashable:
    options = frame.options.regularize.priors
    return (options.prior, options.seed, options.along) if _shows(frame, "draws") else None


def _draws(frame: Frame, progress: Progress) -> Iterator[Draws]:
    options = frame.options.regularize.priors
    yield draw_functions(frame.project, options.prior, options.seed, options.along, progress)


def _fits_request(kind: PenaltyKind, frame: Frame) -> Hashable:
    if not _shows(frame, "rescaling"):
        return None
    project, options = frame.project, frame.options.regularize.priors
    return (
        project.dataset,
        project.network,
        project.objective.head,
        zlib.crc32(project.initial_weights.tobytes()),
        options.strength if kind == "plain" else consistent_layers(project, options.strength),
        options.rescaling.suited_to(project),
        options.from_scratch,
    )


def _fits(kind: PenaltyKind, frame: Frame, progress: Progress) -> Iterator[Predictions]:
    options = frame.options.regularize.priors
    for fits in fit_both(
        frame.project, kind, options.strength, options.rescaling, options.from_scratch, progress
    ):
        yield predictions(fits)


ANALYSES: tuple[Analysis, ...] = (
    Analysis("prior_draws", _draws_request, _draws, follows_weights=False),
    *(
        Analysis(
            name, partial(_fits_request, kind), partial(_fits, kind), follows_weights=False, stands_alone=True
        )
        for kind, name in FITS.items()
    ),
)
