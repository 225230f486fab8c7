"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator

from playground.progress import Progress
from playground.topics.regularization.weight_clusters import Clusters, clusters

from ....runtime.analyst import Analysis
from ....runtime.frame import Frame


def _request(frame: Frame) -> Hashable:
    return () if frame.options.regularize.page == "sharing" else None


def _clusters(frame: Frame, progress: Progress) -> Iterator[Clusters]:
    yield clusters(frame.project)


ANALYSES: tuple[Analysis, ...] = (Analysis("clusters", _request, _clusters),)
