"""How good the user's own fit is, for the pages that show it. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator

from playground.progress import Progress
from playground.topics.fit.scores import Assessment, assess

from ...runtime.analyst import Analysis
from ...runtime.frame import Frame

NAME = "effect_scores"


def _request(frame: Frame) -> Hashable:
    options = frame.options.regularize
    is_shown = options.page == "sharing" or (options.page == "priors" and options.priors.topic == "draws")
    return () if is_shown else None


def _scores(frame: Frame, progress: Progress) -> Iterator[Assessment]:
    yield assess(frame.project)


ANALYSES = (Analysis(NAME, _request, _scores),)
