"""The evidence procedure with nobody to watch it."""

from collections.abc import Callable

from playground.posterior.gaussian import Round
from playground.project import Project
from playground.topics.bayes.evidence import evidence_of, rounds
from playground.topics.retraining import with_penalties

# Nλ = α/β of the second start.
_STRONG_RATIO = 10.0
# In nats. Minima that predict alike differ by a few, since the Laplace approximation is rough.
_DECISIVE = 10.0


def by_evidence(project: Project, tell: Callable[[Round], None]) -> Project:
    """From a weak prior a large network can settle on an overfit, and from a strong one on no fit at all.

    So it runs from both, and keeps the second only where the evidence is clearly for it.
    """

    def finished(start: Project) -> tuple[Project, float]:
        for latest in rounds(start):
            evidence = evidence_of(latest)
            assert evidence is not None
            tell(last := evidence.rounds[-1])
        return latest, last.log_evidence

    strong = _STRONG_RATIO / project.dataset.batches["training"].size
    first, first_evidence = finished(project)
    second, second_evidence = finished(with_penalties(project, l2=strong, biases=True))
    return second if second_evidence > first_evidence + _DECISIVE else first
