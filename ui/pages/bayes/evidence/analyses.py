"""What this page asks of the engine. No Qt here: it runs in the analyst's thread."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial

from playground.arrays import Array
from playground.messages import Refusal
from playground.posterior.gaussian import Evidence, Grouping
from playground.progress import Progress
from playground.project import Project
from playground.topics.bayes import obstacles
from playground.topics.bayes.evidence import evidence_of, finished
from playground.topics.bayes.groups import Group, groups_of
from playground.topics.bayes.relevance import has_comparable_inputs, input_widths, relative_eigenvalues
from playground.topics.fit.fits import Fit, fit_of

from ....runtime.analyst import Analysis
from ....runtime.asking import without_waiting
from ....runtime.document import Document
from ....runtime.frame import Frame, Options

NAME = "evidence"
# On the command line the relevance is plotted whichever prior the project was saved with.
BY_INPUT = "evidence_by_input"


@dataclass(frozen=True, eq=False)
class Findings:
    now: Fit
    has_comparable_inputs: bool
    # None if it is not known, as in a project that has just been opened.
    before: Fit | None = None
    # These four are empty until there has been a round.
    evidence: Evidence | None = None
    groups: tuple[Group, ...] = ()
    relative_eigenvalues: Array | None = None
    input_widths: tuple[tuple[int, float], ...] = ()

    @property
    def project(self) -> Project:
        return self.now.project


def has_target_noises(findings: Findings) -> bool:
    """Whether the rounds estimate a β for each of several targets."""
    return bool(findings.evidence and findings.evidence.rounds[-1].targets)


def is_unattended(options: Options) -> bool:
    """On the command line nobody can press a button: naming a plot is asking for it."""
    return without_waiting(options) == options


def obstacle_in(frame: Frame) -> Refusal | None:
    try:
        obstacles.check(frame.project)
        groups_of(frame.project.network, frame.options.bayes.evidence.grouping)
    except Refusal as refusal:
        return refusal.to_keep()
    return None


def before_rounds(document: Document) -> Project | None:
    """The project that the rounds started from, as Undo would bring it back."""
    project = document.project
    earlier = (step.project for step in reversed(document.past))
    before = next((each for each in earlier if evidence_of(each) is None), None)
    is_same_run = before is not None and before.initial_weights is project.initial_weights
    return before if is_same_run and evidence_of(project) else None


def _request(frame: Frame) -> Hashable:
    if frame.options.bayes.page != "evidence":
        return None
    # Not the penalties: each round changes those, and the cards would go blank in between.
    return frame.project.dataset, frame.output, evidence_of(frame.project) is None


def _findings(frame: Frame, progress: Progress, grouping: Grouping | None = None) -> Iterator[Findings]:
    project, before, options = frame.project, before_rounds(frame.document), frame.options.bayes
    kept = evidence_of(project)
    if is_unattended(frame.options) and not (kept and grouping in (None, kept.grouping)):
        before = project
        project = finished(project, grouping or options.evidence.grouping, options.curvature, progress)
    now, is_comparable = fit_of(project, frame.output), has_comparable_inputs(project.dataset)
    if (posterior := project.posterior) is None or posterior.evidence is None:
        yield Findings(now, is_comparable)
        return
    yield Findings(
        now,
        is_comparable,
        fit_of(before, frame.output) if before else None,
        posterior.evidence,
        tuple(groups_of(project.network, posterior.evidence.grouping)),
        relative_eigenvalues(posterior),
        tuple(input_widths(project).items()),
    )


ANALYSES = (
    Analysis(NAME, _request, _findings, stands_alone=True),
    Analysis(
        BY_INPUT, lambda frame: is_unattended(frame.options) or None, partial(_findings, grouping="inputs")
    ),
)
