"""What the page asks of the engine."""

from playground.messages import Refusal, mark
from playground.posterior.gaussian import GROUPING_LABELS, Grouping
from playground.project import Project
from playground.topics import examples
from playground.topics.bayes import obstacles
from playground.topics.bayes.evidence import evidence_of, rounds
from playground.topics.bayes.findings import Findings, findings_after
from playground.topics.bayes.groups import groups_of
from playground.topics.compare.studies import Terms, bare_experiment

from ....runtime.analysis import Analysis
from ....runtime.document import Document
from ....runtime.examples import Example, Examples, Gap
from ....runtime.frame import Frame
from ....runtime.state import State
from ..options import BayesOptions

NAME = "evidence"
# On the command line the relevance is plotted whichever prior the project was saved with.
BY_INPUT = "evidence_by_input"


def obstacle_in(frame: Frame) -> Refusal | None:
    try:
        obstacles.check(frame.project)
        groups_of(frame.project.network, frame.options[BayesOptions].evidence.grouping)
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


def _arguments(frame: Frame, grouping: Grouping | None = None) -> tuple[object, ...]:
    """On the command line the analysis also runs the rounds, unless the project has suitable ones."""
    options, kept = frame.options[BayesOptions], evidence_of(frame.project)
    must_run = frame.asks_all and not (kept and grouping in (None, kept.grouping))
    return frame.output, (grouping or options.evidence.grouping, options.curvature) if must_run else None


def run_rounds(state: State) -> None:
    options = state.options[BayesOptions]
    state.procedure.start(
        lambda project, progress: rounds(project, options.evidence.grouping, options.curvature, progress)
    )


def _gap(frame: Frame) -> Gap | None:
    """The page has a note of its own for an obstacle."""
    if evidence_of(frame.project) is not None:
        return None
    example = _EXAMPLES[frame.options[BayesOptions].evidence.grouping]
    if obstacle_in(frame):
        return Gap(example)
    return Gap(example, mark("The rounds change your network, so they wait until you press Run."))


_FINDINGS = Analysis(
    NAME,
    findings_after,
    _arguments,
    # The penalties are left out, since each round changes them and the cards would go blank each time.
    lambda frame: (frame.project.dataset, evidence_of(frame.project) is None),
    lambda frame: {"before": before_rounds(frame.document)},
    stands_alone=True,
    runs_to_store=Findings.as_runs,
    terms=lambda frame: Terms(bare_experiment(frame.project), (frame.project.weights.tobytes(),)),
)
_EXAMPLES = {
    grouping: Example(
        examples.overfitted_classes, (_FINDINGS,), (NAME,), {"grouping": grouping}, ("quantity", "group")
    )
    for grouping in GROUPING_LABELS
}
EXAMPLES = Examples(NAME, _gap)
ANALYSES = (
    _FINDINGS,
    Analysis(BY_INPUT, findings_after, lambda frame: _arguments(frame, "inputs") if frame.asks_all else None),
    EXAMPLES.analysis,
)
