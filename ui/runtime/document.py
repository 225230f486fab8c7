"""One piece of work, the user's project or a lesson, with its own undo and redo steps."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from playground.course.lessons import Lesson
from playground.course.notes import Note
from playground.course.steps import Setup, Variant
from playground.data.generators import GENERATORS, Generated
from playground.data.model_ends import NoExamples
from playground.data.sources import BUNDLED_LABELS, Bundled, Source
from playground.data.tables.table import Table
from playground.kept_runs import Curves, KeptRun, SeedRun
from playground.project import Project
from playground.relatives.machines import Machine
from playground.relatives.memories import Memories
from playground.topics.compare.curves import losses_of, shortened
from playground.topics.compare.keeping import holder_of, with_added, with_present_set_aside
from playground.topics.compare.likeness import difference

from ..base.text import tr
from .work import Work

MOST_UNDO_STEPS = 100
MOST_UNDO_BYTES = 256 * 2**20

# A key in the view of a step's project. It says that the last kept run is the faint previous one.
HAS_PREVIOUS = "has_previous"

Change = Callable[[Project], Project]


class OptionChange(NamedTuple):
    """A change of a view's options that Undo can take back. `path` leads to the part that has them."""

    path: tuple[str, ...]
    before: Mapping[str, Any]
    after: Mapping[str, Any]

    def reversed(self) -> "OptionChange":
        return OptionChange(self.path, self.after, self.before)


@dataclass(frozen=True)
class UndoStep:
    project: Project
    variant: Variant | None
    note: Note | None
    # Undoing a setting, or a change of the kept runs, keeps the training that was done since.
    is_setting: bool
    # Changes made by one gesture, such as the drag of a slider, are undone together.
    gesture: Hashable = None
    previous: SeedRun | None = None
    lesson_step: int | None = None
    given_runs: tuple[KeptRun, ...] = ()
    # What going to this step does to the options.
    options: OptionChange | None = None


@dataclass(frozen=True)
class Document:
    project: Project
    # The lesson whose words stand above the view. A file that was saved from a lesson has them too.
    lesson: Lesson | None = None
    variant: Variant | None = None
    past: tuple[UndoStep, ...] = ()
    future: tuple[UndoStep, ...] = ()
    # The words that a file of formats 2 and 3 can carry above its view.
    note: Note | None = None
    # True for a lesson, which is open beside the user's project.
    is_lesson: bool = False
    work: Work = field(default_factory=Work)
    # The run that Rewind or New weights has ended. It is not saved.
    previous: SeedRun | None = None
    # The step of the lesson that its project comes from. None stands for the lesson's own setup.
    step: int | None = None
    # The kept runs that came with the step. The next step leaves them behind.
    given_runs: tuple[KeptRun, ...] = ()
    # What Undo and Redo have still to do to the options, which the `State` holds.
    options_due: tuple[OptionChange, ...] = ()

    @staticmethod
    def of_lesson(lesson: Lesson, variant: Variant | None = None, step: int | None = None) -> "Document":
        setup = lesson.setup(step)
        variant = variant or setup.first_variant
        project, work = (variant or setup).project(setup.epochs), Work()
        runs, previous = project.kept_runs, None
        if runs and (project.view or {}).get(HAS_PREVIOUS) is True:
            runs, previous = runs[:-1], runs[-1].seeds[0]
        work.studies, project = project.studies, replace(project, view=None, studies={}, kept_runs=runs)
        document = Document(project, lesson, variant, is_lesson=True, work=work, previous=previous, step=step)
        return replace(document, given_runs=runs).marked_saved()

    @property
    def setup(self) -> Setup | None:
        return self.lesson and self.lesson.setup(self.step)

    @property
    def name(self) -> str:
        """The name of its file, or else the title of its note, or else the name of its data."""
        source = self.project.experiment.data.source
        return self.work.name or (self.note.title if self.note else name_of(source))

    @property
    def is_unsaved(self) -> bool:
        """A lesson counts as unsaved once the user has changed it."""
        return not self.work.holds(self.project, self.note)

    @property
    def previous_curves(self) -> Curves | None:
        """Those of the previous run, for as long as its errors mean the same as the present ones."""
        previous = self.previous
        return None if previous is None or difference(previous.project, self.project) else previous.curves

    def marked_saved(self) -> "Document":
        self.work.mark_saved(self.project, self.note)
        return self

    def changed(self, change: Change, gesture: Hashable = None) -> "Document":
        """The kept runs stay, even if the change gives a project that an analysis has made."""
        project = change(self.project).with_runs_of(self.project)
        is_setting = (
            project.weights is self.project.weights
            and project.run.history is self.project.run.history
            and project.kept_posterior is self.project.kept_posterior
            and project.experiment.data == self.project.experiment.data
        )
        if is_setting and project.experiment == self.project.experiment:
            return self
        if gesture is not None and self.past and self.past[-1].gesture == gesture:
            return replace(self, project=project, future=())
        return replace(self, project=project)._after(self._as_step(is_setting, gesture))

    def restarted(self, change: Change) -> "Document":
        """For a change that starts a new run. The curves of the old one stay in view."""
        project, changed = self.project, self.changed(change)
        if len(project.run.history.kept) < 2:
            return changed
        return replace(changed, previous=SeedRun(shortened(project, 0), losses_of(project)))

    def with_runs_changed(self, change: Change) -> "Document":
        """For a change of the kept runs. It may also open one of them."""
        if (project := change(self.project)) is self.project:
            return self
        is_setting = project.run is self.project.run
        changed = replace(self, project=project, previous=self.previous if is_setting else None)
        return changed._after(self._as_step(is_setting))

    def with_memories(self, change: Callable[[Memories], Memories], gesture: Hashable = None) -> "Document":
        """For a change of the memory networks. Undoing it keeps the feed-forward network's training."""
        if (memories := change(self.project.memories)) is self.project.memories:
            return self
        changed = replace(self, project=replace(self.project, memories=memories))
        if gesture is not None and self.past and self.past[-1].gesture == gesture:
            return replace(changed, future=())
        return changed._after(self._as_step(True, gesture))

    def with_machine(self, machine: Machine | None) -> "Document":
        """Choose the model that predicts for tables and is exported. None stands for the network."""
        if machine is self.project.machine or (machine and machine.dataset is not self.project.dataset):
            return self
        return replace(self, project=replace(self.project, machine=machine))._after(self._as_step(True))

    def noting(self, change: OptionChange, gesture: Hashable = None) -> "Document":
        """Make an undo step of a change that the options have had already."""
        back, earlier = change.reversed(), self
        if gesture is not None and self.past and (last := self.past[-1]).gesture == gesture and last.options:
            back, earlier = back._replace(after=last.options.after), replace(self, past=self.past[:-1])
        return earlier._after(replace(self._as_step(True, gesture), options=back))

    def with_variant(self, variant: Variant | None) -> "Document":
        """Start this variant of the lesson afresh. None stands for the first variant."""
        return self._started(variant, self.step)

    def at_step(self, step: int, keep_as: str = "") -> "Document":
        """Start this step of the lesson afresh. If the user has changed anything, Undo brings that back.

        With `keep_as`, their network also joins the kept runs under that name, and so outlasts the window.
        """
        if self.is_lesson and not self.is_unsaved:
            return replace(self._started(None, step), past=(), future=()).marked_saved()
        return self._started(None, step, with_present_set_aside(self.project, keep_as) if keep_as else None)

    def _started(
        self, variant: Variant | None, step: int | None, holder: Project | None = None
    ) -> "Document":
        """The runs that the student has kept come along, from `holder` or else from the project."""
        if self.lesson is None:
            return self
        fresh, holder = Document.of_lesson(self.lesson, variant, step), holder or self.project
        if self.given_runs or fresh.given_runs:
            own = [run for run in holder.kept_runs if not holder_of(run.project, self.given_runs)]
            project = with_added(fresh.project, own)
        else:
            project = fresh.project.with_runs_of(holder)
        project = replace(project, memories=fresh.project.memories)
        self.work.studies = {**self.work.studies, **fresh.work.studies}
        started = replace(self, project=project, variant=fresh.variant, previous=fresh.previous, step=step)
        return replace(started, given_runs=fresh.given_runs)._after(self._as_step(False))

    def reset(self) -> "Document":
        """A lesson as it comes. Undo brings the changes back."""
        if not self.is_lesson:
            return self
        return self._started(None, self.step, self.project.with_runs(())).marked_saved()

    def with_lesson(self, edited: Lesson) -> "Document":
        """The user has edited this lesson, so its steps may have other numbers."""
        before = self.lesson
        assert before is not None

        def renumbered(step: int | None) -> int | None:
            found = edited.step_named(before.steps[step or 0].id)
            return min(step or 0, len(edited.steps) - 1) if found is None else found

        past, future = (
            tuple(replace(each, lesson_step=renumbered(each.lesson_step)) for each in steps)
            for steps in (self.past, self.future)
        )
        return replace(self, lesson=edited, step=renumbered(self.step), past=past, future=future)

    def without_note(self) -> "Document":
        return replace(self, note=None)._after(self._as_step(False))

    def without_lesson(self) -> "Document":
        return replace(self, lesson=None, step=None)

    def undone(self) -> "Document":
        if not self.past:
            return self
        step = self.past[-1]
        future = (*self.future, self._way_back_from(step))
        return replace(self._at(step), past=self.past[:-1], future=future)

    def redone(self) -> "Document":
        if not self.future:
            return self
        step = self.future[-1]
        past = (*self.past, self._way_back_from(step))
        return replace(self._at(step), past=past, future=self.future[:-1])

    def _way_back_from(self, step: UndoStep) -> UndoStep:
        return replace(self._as_step(step.is_setting), options=step.options and step.options.reversed())

    def _as_step(self, is_setting: bool, gesture: Hashable = None) -> UndoStep:
        of_lesson = self.step, self.given_runs
        return UndoStep(self.project, self.variant, self.note, is_setting, gesture, self.previous, *of_lesson)

    def _after(self, step: UndoStep) -> "Document":
        return replace(self, past=_within_limits((*self.past, step), self.project), future=())

    def _at(self, step: UndoStep) -> "Document":
        if step.options:
            return replace(self, options_due=(*self.options_due, step.options))
        if step.is_setting:
            return replace(
                self, project=self.project.with_settings(step.project.experiment).with_runs_of(step.project)
            )
        step.project.dataset.restore()
        there = replace(
            self, project=step.project, variant=step.variant, note=step.note, given_runs=step.given_runs
        )
        return replace(there, previous=step.previous, step=step.lesson_step if self.lesson else None)


def name_of(source: Source) -> str:
    if isinstance(source, Generated):
        return tr(GENERATORS[source.name].label)
    if isinstance(source, Bundled):
        return tr(BUNDLED_LABELS[source.name])
    if isinstance(source, NoExamples):
        return source.name or tr("Imported model")
    return source.name if isinstance(source, Table) else tr("Listed examples")


def _within_limits(past: tuple[UndoStep, ...], present: Project) -> tuple[UndoStep, ...]:
    """The latest undo steps that fit the limits, at least one. Arrays that steps share count only once."""
    seen = set[int]()

    def is_new(part: object) -> bool:
        was_seen = id(part) in seen
        seen.add(id(part))
        return not was_seen

    def added_bytes(project: Project) -> int:
        history, posterior = project.run.history, project.kept_posterior
        source = project.experiment.data.source
        size = sum(record.nbytes for record in filter(is_new, history.records)) if is_new(history) else 0
        size += sum(array.nbytes for array in filter(is_new, (project.weights, *project.run.memory.arrays)))
        size += posterior.nbytes if posterior and is_new(posterior) else 0
        size += sum(
            seed.nbytes for run in filter(is_new, project.kept_runs) for seed in filter(is_new, run.seeds)
        )
        for work in (project.memories.restricted_digits, project.memories.restricted_own):
            size += sum(each.nbytes for each in filter(is_new, work.moments)) if work else 0
        size += project.dataset.released_bytes if is_new(project.dataset) else 0
        if isinstance(source, Table) and is_new(source):
            size += sum(map(len, filter(is_new, (column.packed_numbers for column in source.columns))))
        return size

    added_bytes(present)
    total = 0
    for count, step in enumerate(reversed(past)):
        total += added_bytes(step.project)
        if count and (count == MOST_UNDO_STEPS or total > MOST_UNDO_BYTES):
            return past[-count:]
    return past
