"""What the view asks of the engine, and the runs that it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from playground.data.dataset import Part
from playground.kept_runs import KeptRun, SeedRun
from playground.progress import Progress
from playground.project import Project
from playground.topics.compare.curves import curves_of
from playground.topics.compare.keeping import as_trained, beside, holder_of, is_trained
from playground.topics.compare.likeness import Difference, Measure, difference_of_run, splits_of
from playground.topics.compare.outcome import Outcome
from playground.topics.compare.studies import Terms
from playground.topics.compare.summary import typical_seed
from playground.topics.compare.what_if import Plan, train_variations
from playground.topics.fit.fits import Fit, fit_of
from playground.topics.surface.side_by_side import surfaces_of

from ...base.language import spoken
from ...base.text import tr
from ...runtime.analysis import Analysis
from ...runtime.frame import Frame
from .asking import plan_of, plan_of_example, start_of
from .options import CompareOptions

PRESENT_NUMBER = -1
MOST_TILES = 12
_LONGEST_BY_ITSELF_SECONDS = 600


def _present_run(project: Project, earlier: KeptRun | None = None) -> KeptRun:
    project = as_trained(project)
    curves = curves_of(project, earlier.seeds[0].curves if earlier else None)
    return KeptRun("", (SeedRun(project, curves),), PRESENT_NUMBER)


def _conditions(frame: Frame) -> tuple[object, ...]:
    project = frame.project
    return project.experiment, project.kept_runs, holder_of(project, project.kept_runs), spoken()


def _has_nothing_to_show(frame: Frame) -> bool:
    project = frame.project
    is_asked = frame.options[CompareOptions].by_itself or frame.coming
    return not (is_asked or project.kept_runs or is_trained(project))


PRESENT = Analysis("present_run", _present_run, lambda frame: () if is_trained(frame.project) else None)
PLAN = Analysis(
    "what_if_plan",
    plan_of,
    lambda frame: (frame.options[CompareOptions].what_if,),
    _conditions,
    follows_weights=False,
)
EXAMPLE_PLAN = Analysis(
    "example_plan",
    plan_of_example,
    lambda frame: () if _has_nothing_to_show(frame) else None,
    _conditions,
    follows_weights=False,
)


def plan_in(frame: Frame, planning: Analysis = PLAN) -> Plan | None:
    return frame.found(planning.name, Plan) if planning.answers(frame) else None


def base_of(frame: Frame) -> Project:
    run = start_of(frame.options[CompareOptions].what_if, frame.project)
    return run.project if run else frame.project


def _unasked_plan(frame: Frame) -> tuple[Plan] | None:
    """A lesson's what-if, or an example for a view that would be empty."""
    plan = plan_in(frame, PLAN if frame.options[CompareOptions].by_itself else EXAMPLE_PLAN)
    if (
        plan is None
        or frame.coming
        or (plan.rough_seconds > _LONGEST_BY_ITSELF_SECONDS and not frame.asks_all)
    ):
        return None
    is_kept = all(any(map(each.is_answered_by, frame.project.kept_runs)) for each in plan.variations)
    return None if is_kept else (plan,)


def _unasked_runs(
    project: Project, plan: Plan, progress: Progress, stored: Sequence[KeptRun] = ()
) -> Iterator[Outcome]:
    if len(stored) == len(plan.variations):
        pairs = enumerate(zip(plan.variations, stored, strict=True))
        runs = tuple(KeptRun(each.name, run.seeds, number, each.epochs) for number, (each, run) in pairs)
        return iter([Outcome(runs, runs)])
    return train_variations(plan.variations, [project.dataset], progress)


def _unasked_terms(frame: Frame) -> Terms:
    """The names of the runs are left out, since they are in the reader's language."""
    arguments = _unasked_plan(frame)
    assert arguments is not None
    (plan,) = arguments
    return Terms(plan.experiment, tuple(replace(each, name="") for each in plan.variations))


UNASKED = Analysis(
    "what_if",
    _unasked_runs,
    _unasked_plan,
    follows_weights=False,
    stands_alone=True,
    runs_to_store=lambda outcome: outcome.finished,
    terms=_unasked_terms,
)


def unasked_in(frame: Frame) -> Outcome:
    return (UNASKED.answers(frame) and frame.found(UNASKED.name, Outcome)) or Outcome()


@dataclass(frozen=True)
class Row:
    run: KeptRun
    # Only a kept run is part of the project. One that trained unasked is an "example".
    kind: Literal["kept", "present", "coming", "example"]
    difference: Difference

    @property
    def is_drawn(self) -> bool:
        return not (self.run.is_hidden or self.difference)


def measure_of(frame: Frame) -> Measure:
    project = frame.project
    is_plain_regression = project.dataset.task == "regression" and not project.objective.head.is_density
    return frame.options[CompareOptions].measure or ("score" if is_plain_regression else "loss")


def parts_of(frame: Frame) -> tuple[Part, ...]:
    """The parts to draw, the main one first."""
    part = frame.options[CompareOptions].part if "validation" in frame.project.dataset.rows else "training"
    return ("validation", "training") if part == "both" else (part,)


def rows_in(frame: Frame, measure: Measure | None = None) -> list[Row]:
    """Every run, with what keeps it from being compared with the present project."""
    project, kept = frame.project, frame.project.kept_runs
    coming = [run for run in frame.coming if all(run.seeds != each.seeds for each in kept)]
    examples = list(unasked_in(frame).runs)
    if examples and (plan := _unasked_plan(frame)):
        examples = [
            run for run in examples if not any(map(plan[0].variations[run.number].is_answered_by, kept))
        ]
    rows = [Row(run, "kept", "") for run in kept]
    rows += [Row(run, "coming" if coming else "example", "") for run in beside(kept, coming or examples)]
    present = frame.found(PRESENT.name, KeptRun)
    if present and is_trained(project) and not holder_of(project, (row.run for row in rows)):
        rows.insert(0, Row(replace(present, name=tr("Present run")), "present", ""))
    measure = measure or measure_of(frame)
    rows = [replace(row, difference=difference_of_run(row.run, project, measure)) for row in rows]
    # Runs with a split for each seed compare only with runs on the same splits. The latest run decides.
    splits = next((splits_of(row.run) for row in reversed(rows) if row.is_drawn), None)
    return [
        replace(row, difference="split") if row.is_drawn and splits_of(row.run) != splits else row
        for row in rows
    ]


def predicting_rows(frame: Frame) -> list[Row]:
    """Predictions can stand side by side whatever error was minimized."""
    return [row for row in rows_in(frame, "score") if row.is_drawn]


def surveyed_rows(frame: Frame) -> list[Row]:
    """Surfaces share one scale, so they must be of the same error."""
    return [row for row in rows_in(frame, "loss") if row.is_drawn]


def _networks(rows: list[Row]) -> dict[int, Project | None]:
    return {
        row.run.number: None if row.kind == "present" else typical_seed(row.run).project
        for row in rows[:MOST_TILES]
    }


def _fits(
    project: Project, chosen: dict[int, Project | None], output: int, earlier: dict[int, Fit] | None = None
) -> dict[int, Fit]:
    """By the run's number. None stands for the present project."""
    known = {fit.project: fit for fit in (earlier or {}).values() if fit.output == output}
    return {
        number: known.get(each or project) or fit_of(each or project, output)
        for number, each in chosen.items()
    }


FITS = Analysis("fits_of_runs", _fits, lambda frame: (_networks(predicting_rows(frame)), frame.output))
SURFACES = Analysis("surfaces_of_runs", surfaces_of, lambda frame: (_networks(surveyed_rows(frame)),))
ANALYSES = (PRESENT, PLAN, EXAMPLE_PLAN, UNASKED)
