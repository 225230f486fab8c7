"""What the rounds of the evidence procedure have made of a project, ready to be drawn."""

from dataclasses import dataclass

from playground.arrays import Array
from playground.posterior.gaussian import Curvature, Evidence, Grouping
from playground.progress import Progress
from playground.project import Project
from playground.topics.bayes.evidence import finished
from playground.topics.bayes.groups import Group, groups_of
from playground.topics.bayes.relevance import has_comparable_inputs, input_widths, relative_eigenvalues
from playground.topics.fit.fits import Fit, fit_of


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


def findings(project: Project, output: int, before: Project | None = None) -> Findings:
    """`before` is the project that the rounds started from."""
    now, is_comparable = fit_of(project, output), has_comparable_inputs(project.dataset)
    if (posterior := project.posterior) is None or posterior.evidence is None:
        return Findings(now, is_comparable)
    return Findings(
        now,
        is_comparable,
        fit_of(before, output) if before else None,
        posterior.evidence,
        tuple(groups_of(project.network, posterior.evidence.grouping)),
        relative_eigenvalues(posterior),
        tuple(input_widths(project).items()),
    )


def findings_after(
    project: Project,
    output: int,
    rounds: tuple[Grouping, Curvature] | None,
    progress: Progress,
    before: Project | None = None,
) -> Findings:
    """With `rounds`, the procedure is first run to its end with these settings."""
    return (
        findings(finished(project, *rounds, progress), output, project)
        if rounds
        else findings(project, output, before)
    )
