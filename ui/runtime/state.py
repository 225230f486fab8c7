"""The one state of the app. Controls ask it for changes; views draw the frames that it publishes.

Every change is made in the worker thread, which takes turns with drawing: a thread that ran freely
would starve the window of Python's interpreter lock.
"""

import math
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer, Signal
from shiboken6 import isValid

from playground.course.books import Letters
from playground.data.tables.table import Table
from playground.network.additions import lost_residuals
from playground.network.architecture import Architecture
from playground.network.editing import Edit
from playground.project import Project
from playground.relatives.memories import NO_MEMORIES, Memories
from playground.topics.compare.keeping import with_present_kept
from playground.topics.fit.remedies import remedies

from ..base.text import explain, tr
from ..base.worker import Worker
from .analyst import Analyst
from .desk import Desk, first_document
from .document import Change, Document, OptionChange
from .lesson_switch import LessonSwitch
from .options import Options
from .procedure import Procedure
from .run_names import proposed_name
from .stop_reasons import why_stopped
from .turn import Command, Turn, take_turn
from .what_if import WhatIfTrainer
from .work import Work

_LONG_TURN_MILLISECONDS = 500
_RESULTS_MILLISECONDS = 30
_FRAME_SECONDS = 1 / 60
# Training that cannot keep up with the chosen speed catches up by no more than this.
_BACKLOG_SECONDS = 0.1
_MOST_NESTED_LAYOUTS = 6


def _lay_out() -> None:
    """Each round passes a change of size on to one more level of nested widgets."""
    for _ in range(_MOST_NESTED_LAYOUTS):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


class State(QObject):
    published = Signal(object)
    playing_changed = Signal(bool)
    # Something the user should read: a refusal, or why training stopped. Empty once it is out of date.
    noticed = Signal(str)
    # Such a message with its remedies: a function for the words on each button.
    offered = Signal(str, object)
    # Good news, which goes away by itself.
    informed = Signal(str)
    # A turn is taking long, as when a large table is prepared, or has ended at last.
    busy_changed = Signal(bool)
    # The user's project is about to be replaced. The receiver calls the given function once no work can be
    # lost.
    replacing_asked = Signal(object)
    # The user's project has been replaced by another.
    project_closed = Signal()
    # The user wants to explore the activation of this layer.
    exploring_asked = Signal(int)
    # The user wants to open a table, or to choose the columns of the one that is open.
    table_asked = Signal()
    columns_asked = Signal()
    # The user wants to train an imported model that has no table.
    examples_missed = Signal()
    # The user wants to type in a worked example, or to correct the numbers of the one that is open.
    worked_example_asked = Signal()
    correcting_asked = Signal()
    # The user wants the Backprop view's step as a program, on the clipboard or in a file.
    program_copy_asked = Signal()
    program_file_asked = Signal()
    # The user has chosen the other book. The next frame has its letters.
    book_changed = Signal()

    def __init__(self, document: Document, options: Options) -> None:
        super().__init__()
        desk = Desk.showing(document if document.is_lesson else document.marked_saved())
        first = take_turn(None, desk, [], 0, options)
        self.desk, self.frame, self._options = first.desk, first.frame, first.frame.options
        self.lessons = LessonSwitch(self)
        self.playing = False
        # How many commands have been given, refused ones included.
        self.edits = 0
        self._commands: list[tuple[Command, Hashable]] = []
        self._waiting: list[Callable[[], object]] = []
        self._epochs_owed = 0.0
        self._last_epoch = math.inf
        self._clock = time.perf_counter()
        self._options_in_work = options
        self._edits_in_work = self._edits_done = self._last_replacing_edit = 0
        self._closed = False
        self._worker = Worker(self)
        self._worker.finished.connect(self._finish_turn)
        self._worker.failed.connect(self._fail_turn)
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._start_turn)
        self._long_turn = QTimer(self, singleShot=True, interval=_LONG_TURN_MILLISECONDS)
        self._long_turn.timeout.connect(partial(self.busy_changed.emit, True))
        self._redraw = QTimer(self, singleShot=True, interval=_RESULTS_MILLISECONDS)
        self._redraw.timeout.connect(self._publish)
        self.analyst = Analyst(self)
        self.analyst.updated.connect(self._take_results)
        self.what_if = WhatIfTrainer(self)
        self.what_if.updated.connect(self._take_results)
        self._attend()
        self.procedure = Procedure(self)

    @property
    def options(self) -> Options:
        return self._options

    @options.setter
    def options(self, options: Options) -> None:
        self._options = self.in_book(options)

    def in_book(self, options: Options) -> Options:
        """The book is the reader's, so the options of a project or a lesson never bring their own."""
        letters = self._options.letters
        return options if options.letters == letters else options.changed(letters=letters)

    def choose_letters(self, letters: Letters) -> None:
        if letters != self._options.letters:
            self._options = self._options.changed(letters=letters)
            self._wake()
            self.book_changed.emit()

    @property
    def project(self) -> Project:
        return self.frame.project

    @property
    def is_current(self) -> bool:
        """Whether the frame shows every requested change. Until it does, controls keep what the user set."""
        owes_frame = self.frame.is_provisional and not (self.playing or self._epochs_owed >= 1)
        return self._edits_done == self.edits and self.frame.options == self.options and not owes_frame

    @property
    def is_idle(self) -> bool:
        return self.is_current and not (
            self._worker.busy
            or self.analyst.busy
            or self.procedure.busy
            or self.what_if.busy
            or self._redraw.isActive()
            or self.playing
            or self._epochs_owed >= 1
            or self._waiting
        )

    @property
    def has_unsaved_work(self) -> bool:
        """Whether the user's project has unsaved changes, even while a lesson is shown."""
        own, options = self.desk.own, self.lessons.options_of(None) or Options()
        is_comparing = self.what_if.busy and self.what_if.work is own.work
        return own.is_unsaved or is_comparing or options.typed_text not in (None, own.work.saved_expression)

    @property
    def has_edits_waiting(self) -> bool:
        return self._edits_done != self.edits

    @property
    def is_replacing(self) -> bool:
        """Whether another project is about to take the place of the user's own."""
        return self._edits_done < self._last_replacing_edit

    @property
    def is_taking_long(self) -> bool:
        return self._worker.busy and not self._long_turn.isActive()

    def command(self, command: Callable[[Document], Document], gesture: Hashable = None) -> None:
        """Change the document that is shown."""
        self.arrange(lambda desk: desk.with_document(command(desk.document)), gesture)

    def arrange(self, command: Command, gesture: Hashable = None) -> None:
        """Change anything on the desk. A later command of the same gesture replaces one that still waits."""
        if gesture is not None and self._commands and self._commands[-1][1] == gesture:
            self._commands.pop()
        self._commands.append((command, gesture))
        self.edits += 1
        self.noticed.emit("")
        self._wake()

    def change(self, change: Change, gesture: Hashable = None) -> None:
        self.command(lambda document: document.changed(change, gesture), gesture)

    def pause_and_change(self, change: Change, gesture: Hashable = None) -> None:
        """For a change to other weights, which the user should see before they train on."""
        self.set_playing(False)
        self.change(change, gesture)

    def change_runs(self, change: Change, work: Work | None = None) -> None:
        """Change the kept runs of the document that is shown, or of the one with this `work`."""

        def command(desk: Desk) -> Desk:
            return desk.changed(work or desk.document.work, lambda each: each.with_runs_changed(change))

        self.arrange(command)

    def change_memories(self, change: Callable[[Memories], Memories], gesture: Hashable = None) -> None:
        self.command(lambda document: document.with_memories(change, gesture))

    def open_run(self, change: Change, is_other_data: bool) -> None:
        self.set_playing(False)
        self.change_runs(change)
        if is_other_data:
            self.options = _for_other_data(self.options)

    def keep_run(self) -> None:
        names = list[str]()

        def keep(project: Project) -> Project:
            project = with_present_kept(project, proposed_name(project, project.kept_runs))
            names.append(project.kept_runs[-1].name)
            return project

        def confirm() -> None:
            for name in names:
                self.informed.emit(tr("Kept as “{name}”. Compare shows it, and can rename it.", name=name))

        self.set_playing(False)
        self.change_runs(keep)
        self.when_current(confirm)

    def go_to_epoch(self, epoch: float, drag: Hashable) -> None:
        self.pause_and_change(lambda project: project.at_epoch(epoch), drag)

    def edit_network(self, edit: Callable[[Architecture], Edit]) -> None:
        self._reshape(lambda project: project.edited(edit(project.experiment.architecture)))

    def _reshape(self, change: Change, gesture: Hashable = None) -> None:
        """Make a change that may leave a residual link without a place, and say so if it does."""
        lost = list[int]()

        def watched(old: Project) -> Project:
            new = change(old)
            lost.append(lost_residuals(old.experiment.architecture, new.experiment.architecture))
            return new

        def tell() -> None:
            if any(lost):
                words = tr(
                    "Residual links removed, since they no longer join two layers of one shape: {count}.",
                    count=sum(lost),
                )
                undo = {tr("Undo"): partial(self.command, Document.undone)}
                self.offered.emit(words, undo if self.edits == edits else {})

        self.change(watched, gesture)
        edits = self.edits
        if any(layer.residual for layer in self.project.network.architecture.hidden):
            self.when_current(tell)

    def edit_data(self, gesture: Hashable = None, **changes: Any) -> None:
        self._reshape(
            lambda project: project.with_data(structs.replace(project.experiment.data, **changes)), gesture
        )

    def edit_settings(self, part: str, **changes: Any) -> None:
        """Change fields of the experiment's `training` or `regularization`, without disturbing the run."""

        def change(project: Project) -> Project:
            settings = structs.replace(getattr(project.experiment, part), **changes)
            return project.with_settings(structs.replace(project.experiment, **{part: settings}))

        self.change(change)

    def replace_problem(self, change: Change) -> None:
        """Switch to a built-in problem. If that would replace the user's own table, start a new project."""

        def go_on() -> None:
            data = self.project.experiment.data
            if self.desk.shown is None and (isinstance(data.source, Table) or data.model):
                self.start_project(change, is_work=False)
                self.command(lambda document: document)  # The controls show the table again meanwhile.
            else:
                self.change_data(change)

        go_on() if self.is_current else self.when_current(go_on)

    def change_data(self, change: Change) -> None:
        """Make an edit that changes the inputs and outputs, and reset the options that refer to them."""
        self._reshape(change)
        self.options = _for_other_data(self.options)

    def start_project(self, change: Change, is_work: bool, options: Options | None = None) -> None:
        """Derive a new project from the present one. With `is_work`, it is unsaved from the start."""

        def begin(old: Document) -> Document:
            # A lesson's network is made for that lesson, so other data start from the default one.
            project = change((first_document() if old.lesson else old).project).with_runs(())
            new = Document(replace(project, memories=NO_MEMORIES))
            new.work.saved_expression = (options or self.options).typed_text
            return new if is_work else new.marked_saved()

        def go_on() -> None:
            self._replace(begin)
            self.options = _for_other_data(options or self.options)

        self.replacing_asked.emit(go_on)

    def open_document(self, document: Document, options: Options) -> None:
        """Replace the user's project. This cannot be undone, so the caller must have asked the user."""
        self._replace(lambda _: document)
        self.options = options

    def _replace(self, command: Callable[[Document], Document]) -> None:
        self.lessons.leave()
        self.command(command)
        self._last_replacing_edit = self.edits

    def when_current(self, action: Callable[[], object], owner: QObject | None = None) -> None:
        """Call `action` as soon as the frame shows every change that has been requested so far.

        A widget may be deleted before that, as by a new theme. An action that needs one names it as `owner`.
        """
        self._waiting.append(lambda: action() if owner is None or isValid(owner) else None)
        self._wake()

    def soon(self, action: Callable[[], object]) -> None:
        """Like `when_current`, for an action that opens a dialog. Once the window has closed, it is dropped.

        The timer keeps the dialog from blocking the state while it publishes a frame.
        """
        self.when_current(lambda: QTimer.singleShot(0, self, lambda: None if self._closed else action()))

    def look(self, **changes: Any) -> None:
        """Change fields of the `Options`."""
        self.choose_letters(changes.pop("letters", self.options.letters))
        self.look_within(**changes)

    def look_within(self, *path: str, **changes: Any) -> None:
        """Change fields of a part of the `Options`, such as ("regularize", "sweeps")."""
        self.options = self.options.changed(*path, **changes)
        self._wake()

    def look_undoably(self, path: tuple[str, ...], gesture: Hashable, **changes: Any) -> None:
        """For options that set up a model, and not only its picture. `path` begins with the view."""
        part = self.options.at(*path)
        if (before := {name: getattr(part, name) for name in changes}) != changes:
            self.command(lambda document: document.noting(OptionChange(path, before, changes), gesture))
            self.look_within(*path, **changes)

    def _follow_undo(self) -> None:
        document = self.desk.document
        for change in document.options_due if self.lessons.asked_for == self.desk.shown else ():
            self.options = self.options.changed(*change.path, **change.after)
        if document.options_due:
            self.desk = self.desk.with_document(replace(document, options_due=()))

    def set_playing(self, playing: bool, until: float = math.inf) -> None:
        """Training pauses by itself at the epoch `until`."""
        self._epochs_owed, self._clock, self._last_epoch = float(playing), time.perf_counter(), until
        if playing != self.playing:
            self.playing = playing
            self.playing_changed.emit(playing)
            self._wake()  # Analyses that were allowed to finish with older weights are restarted.
        if playing:
            self.noticed.emit("")
            self._wake()

    def train_one_epoch(self) -> None:
        if self.playing:
            self.set_playing(False)
        self._epochs_owed += 1
        self.noticed.emit("")
        self._wake()

    def step_through_next_update(self) -> None:
        """Pause, and follow the mini-batch that training would take next from its first stop."""
        self.set_playing(False)
        self.options = self.options.changed("practice", on=False)
        self.look(view="backprop", on_batch=self.project.dataset.has_examples, column=0, stop=Options().stop)

    def close(self) -> None:
        self._closed = True
        self._next_turn.stop()
        self._long_turn.stop()
        self._redraw.stop()
        self._worker.shut_down()
        self.analyst.shut_down()
        self.procedure.shut_down()
        self.what_if.shut_down()

    def _wake(self, seconds: float = 0.0) -> None:
        if not self._closed:
            self._next_turn.start(math.ceil(1000 * seconds))

    def _start_turn(self) -> None:
        if self._worker.busy:
            return
        now, speed = time.perf_counter(), self.options.speed
        if self.playing:
            owed = self._epochs_owed + (now - self._clock) * speed
            self._epochs_owed = min(owed, 1 + speed * _BACKLOG_SECONDS)
        self._clock = now
        epochs = math.inf if self.playing and not speed else self._epochs_owed
        if self.playing:
            epochs = min(epochs, self._last_epoch - self.project.epoch)
        frame, options, commands = self.frame, self.options, [command for command, _ in self._commands]
        self._commands, self._options_in_work, self._edits_in_work = [], options, self.edits
        self._long_turn.start()
        if not self.is_current:  # The user is waiting for this turn, so analyses rest until it is drawn.
            self.analyst.drawing_done.clear()
        desk, edits, playing = self.desk, self.edits, self.playing

        def is_user_waiting() -> bool:
            has_asked = (self.edits, self.playing) != (edits, playing) or self.options is not options
            return has_asked or bool(self._waiting)

        self._worker.start(lambda _: take_turn(frame, desk, commands, epochs, options, is_user_waiting))

    def _end_long_turn(self) -> None:
        if not self._long_turn.isActive():
            self.busy_changed.emit(False)
        self._long_turn.stop()

    def _finish_turn(self, turn: Turn) -> None:
        self._end_long_turn()
        earlier, has_edits = self.desk, self._edits_done != self._edits_in_work
        self.desk, self.frame, self._edits_done = turn.desk, turn.frame, self._edits_in_work
        if self.options is self._options_in_work:
            self.options = turn.frame.options
        self._follow_undo()
        self._epochs_owed = max(self._epochs_owed - turn.epochs, 0.0)
        if self.playing and self.project.epoch >= self._last_epoch:
            self.set_playing(False)
        if turn.stopped:
            self.set_playing(False)
            is_good_news = self.project.run.stopped in ("converged", "patience")
            (self.informed if is_good_news else self.noticed).emit(why_stopped(self.project))
        if turn.lacks_examples:
            self.set_playing(False)
            self.examples_missed.emit()
        if turn.is_blocked:
            self.set_playing(False)
        if turn.is_blocked or has_edits:
            self._offer_remedies()
        before, now = earlier.document, self.desk.document
        if (
            before.work is now.work
            and before.project.machine
            and not now.project.machine
            and before.project.dataset is not now.project.dataset
        ):
            self.noticed.emit(
                tr("The kernel machine was for other data, so exports and predictions now use your network.")
            )
        for refusal in turn.refusals:
            self.noticed.emit(explain(refusal))
        works = {document.work for document in self.desk.documents}
        self.analyst.keep_only(works)
        if self.what_if.work not in works:
            self.what_if.abandon()
        self._attend()
        self._publish()
        if has_edits:
            self.desk.release_data_since(earlier)
        if self.desk.own.work is not earlier.own.work:
            self.project_closed.emit()
        speed = self.options.speed
        if not self.is_current or self._epochs_owed >= 1 or (self.playing and not speed):
            self._wake()
        elif self.playing:
            due = max((1 - self._epochs_owed) / speed, _FRAME_SECONDS)
            self._wake(max(due - (time.perf_counter() - self._clock), 0.0))

    def _offer_remedies(self) -> None:
        if self.project.dataset.has_examples and (obstacle := self.project.obstacle):
            offers = {tr(each.label): partial(self.change, each.change) for each in remedies(self.project)}
            self.offered.emit(explain(obstacle.refusal), offers)

    def _attend(self) -> None:
        frame = self.frame
        if (coming := self.what_if.runs_for(frame.document.work)) != frame.coming:
            frame = replace(frame, coming=coming)
        self.frame = self.analyst.attend(frame, self.playing)

    def _take_results(self) -> None:
        self._attend()
        # Results can come faster than they can be drawn. At full speed, the next turn draws them anyway.
        if not (self._redraw.isActive() or (self.playing and not self.options.speed)):
            self._redraw.start()

    def _publish(self) -> None:
        self._redraw.stop()
        self.analyst.drawing_done.clear()
        try:
            self.published.emit(self.frame)
            while self._waiting and self.is_current:
                _lay_out()  # An action may measure the widgets that this frame has brought into view.
                self._waiting.pop(0)()
            # Draw now, while the workers rest. Plots ask for their repaint in the first round.
            QCoreApplication.sendPostedEvents()
            QCoreApplication.sendPostedEvents()
        finally:
            self.analyst.drawing_done.set()

    def _fail_turn(self, error: Exception) -> None:
        """A turn hit a bug. Go back to the last frame, which still holds the work, and report the error."""
        self._end_long_turn()
        self.set_playing(False)
        self.options, self._edits_done = self.frame.options, self._edits_in_work
        self.lessons.asked_for = self.desk.shown
        self._publish()
        if self._commands:
            self._wake()
        raise error


def _for_other_data(options: Options) -> Options:
    """Reset the options that refer to a particular input, output, example or weight."""
    options = options.changed(
        plane=None, against_targets=None, output=0, example=0, column=0, stop=Options().stop
    )
    return options.with_each_part(lambda part: part.for_other_data())
