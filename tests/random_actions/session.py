"""Runs the actions inside the app's own event loop, through as many windows as they close."""

import faulthandler
import gc
import importlib
import pkgutil
import signal
import threading
import time
from collections import Counter
from functools import partial
from random import Random

import chardet
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSettings, QThread, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import playground.ui
from playground.course.books import BOOKS, whole_course
from playground.experiment import Experiment
from playground.project import Project
from playground.ui.base.worker import abandoned_jobs
from playground.ui.figures.zoomable import Zoomable
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.runtime.state import State
from playground.ui.shell.app import application
from playground.ui.shell.author.library import LIBRARY_FOLDER
from playground.ui.shell.window import MainWindow

from . import audit, hands, stock
from .actions import User
from .memory import FEWEST_SAMPLES, Memory
from .reach import Reach
from .safety import AnswerSafety, LessonSafety, ProjectSafety
from .watch import Watch

_HANG_SECONDS = 90
# An analysis that takes longer is not waited for; sweeps and comparisons can take minutes.
_AUDIT_SECONDS = 1.0
_ACTIONS_PER_AUDIT = 80
# After an action, in milliseconds: mostly the next comes while the work is under way.
_PAUSES = (0, 0, 0, 0, 0, 0, 0, 5, 5, 20, 60)
# In this share of the actions, the events follow each other at once, as when they queue up for a busy window.
_QUICK_SHARE = 0.7
# A shorter run is not warm in time for its memory to be judged.
FEWEST_ACTIONS_FOR_MEMORY = 3000
# A run has this many stretches. Memory is measured after each, but for those of the warm-up.
_STRETCHES, _WARM_UP = 12, 4
# The app imports these when it first needs them.
_LATE_LIBRARIES = (
    *(f"scipy.{name}" for name in ("ndimage", "optimize", "sparse.linalg", "spatial.distance")),
    *("sklearn.datasets", "sklearn.svm", "ziamath", "arff", "dateutil.parser"),
)


def _load_everything():
    """What is loaded once would look like a leak, if it were first needed late in the run."""
    for package in (playground, playground.ui):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
    for name in _LATE_LIBRARIES:
        importlib.import_module(name)
    chardet.detect("成绩".encode("gbk"))  # This loads every codec.
    for book in BOOKS:
        whole_course(book)


class Session:
    def __init__(self, folder, seed, is_verbose):
        self._folder, self._random = folder, Random(seed)
        self._app = application()
        self._app.setQuitOnLastWindowClosed(False)
        stock.lay_in(folder)
        self._watch, self._reach = Watch(seed, is_verbose), Reach(folder)
        self._user = User(self._random, folder, self._watch.note, self._reach.commands)
        self._lessons = LessonSafety(folder / LIBRARY_FOLDER, self._watch.fault)
        self._answers = AnswerSafety(self._watch.fault)
        self._counts = Counter()
        # The depth of the event loop at each event that is still being delivered.
        self._delivering = []
        self._events = self._steps = 0
        self._is_quick = self._is_stopped = False
        self._last_sign_of_life = 0.0

    def run(self, count):
        started, collector = time.monotonic(), GarbageCollector(interval=1.0)
        faulthandler.enable()
        if judges_memory := count >= FEWEST_ACTIONS_FOR_MEMORY:
            _load_everything()
        gc.collect()
        gc.freeze()  # As the app does.
        self._script = self._actions(count, judges_memory)
        # Ctrl+C ends the run early, with its report.
        signal.signal(signal.SIGINT, lambda *_: setattr(self, "_is_stopped", True))
        QTimer.singleShot(0, partial(self._tick, 0))
        self._app.exec()
        collector.timer.stop()
        if judges_memory:
            self._judge_memory()
        actions, seconds = self._watch.action, time.monotonic() - started
        print(f"\n{actions:,} actions in {seconds:.0f} s, {actions / time.process_time():.1f} per CPU-second")
        counts = self._counts | Counter(events=self._events, controls=len(self._user.controls.uses))
        print(", ".join(f"{name}: {number:,}" for name, number in sorted(counts.items())))
        print(self._reach.report())
        if self._memory.samples:
            print(self._memory.report())
        if not judges_memory:
            print(f"Memory is judged only in a run of {FEWEST_ACTIONS_FOR_MEMORY:,} actions or more.")
        for kind, number in self._watch.faults.items():
            print(f"FAULT ({number} times) {kind}")
        return self._watch.faults

    def _judge_memory(self):
        if len(self._memory.samples) < FEWEST_SAMPLES:
            self._watch.fault("Memory was measured too seldom in one window to be judged")
            return
        for name, growth in self._memory.growths().items():
            self._watch.fault(f"Memory does not level off: {name}", f"It has grown by {growth:,.0f}.")

    def _tick(self, steps):
        """The script yields events to send and milliseconds to wait. It goes on in a blocking dialog.

        `steps` is how many it had taken when this call was asked for.
        """
        if steps != self._steps:
            return
        depth = QThread.currentThread().loopLevel()
        if self._delivering and self._delivering[-1] >= depth:
            QTimer.singleShot(1, partial(self._tick, steps))
            return
        if (now := time.monotonic()) > self._last_sign_of_life + 1:  # Each call starts a thread.
            self._last_sign_of_life = now
            faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        while self._take_a_step(depth) and self._is_quick:
            pass

    def _take_a_step(self, depth):
        """Whether it has sent an event that did not block."""
        steps = self._steps = self._steps + 1
        try:
            step = next(self._script)
        except Exception as error:
            if not isinstance(error, StopIteration):
                self._watch.exception(error)
            self._app.exit()
            return False
        QTimer.singleShot(0 if callable(step) else step, partial(self._tick, steps))
        if callable(step):
            self._delivering.append(depth)
            try:
                step()
            finally:
                self._delivering.pop()
        return callable(step) and steps == self._steps

    def _actions(self, count, judges_memory):
        window, audited, measured = self._open(), 0, 0
        for number in range(1, count + 1):
            if self._is_stopped:
                self._watch.fault("The run was stopped before its end")
                break
            self._watch.action, stretch = number, number * _STRETCHES // count
            # One window must last through all measurements, and no Quit may be under way at the first.
            if judges_memory and stretch >= _WARM_UP - 1:
                self._user.controls.shunned = {"Quit", "Ctrl+Q"}
            window = yield from self._act(window)
            yield self._random.choice(_PAUSES)
            self._watch.read(hands.front(window))
            self._lessons.check_editor()
            self._answers.check()
            is_due = number >= min(audited + _ACTIONS_PER_AUDIT, count)
            if is_due and window.isVisible() and hands.front(window) is window:
                audited = number
                yield from self._audit(window)
            if judges_memory and stretch >= _WARM_UP and stretch > measured and window.isVisible():
                measured = stretch
                yield from self._clear_the_desk(window)
                self._memory.measure()
                print(f"After {number:,} actions: {self._memory.samples[-1]}", flush=True)
            if number % 1000 == 0:
                faults, seconds = len(self._watch.faults), time.process_time()
                print(
                    f"{number:,} actions, {faults} faults, {seconds:.0f} CPU-seconds",
                    flush=True,
                )
        yield from self._close_dialogs(window)
        yield window.close_without_asking
        yield from self._after_closing(window)

    def _act(self, window):
        """A choice that comes to no event is no action, and another is made. Gives the open window."""
        events = self._events
        while self._events == events:
            if not window.isVisible():
                self._safety.check_given_up()
                self._is_quick = False
                yield from self._after_closing(window)
                window = self._open()
            self._reach.follow_menus(window)
            place = self._reach.place_of(window)
            self._before_action(window)
            self._is_quick = self._random.random() < _QUICK_SHARE
            try:
                for step in self._user.act(window):
                    self._events += callable(step)
                    if isinstance(hands.front(window), QMessageBox):  # It may come between two keys.
                        self._before_action(window)
                    yield step
            except Exception as error:
                self._watch.exception(error)
                break
        self._is_quick = False
        self._reach.count(place)
        return window

    def _before_action(self, window):
        self._safety.before_action()
        self._lessons.before_action()
        self._answers.before_action(window)

    def _close_dialogs(self, window):
        """Also those that are still to come, as of a file that is being read."""
        deadline = time.monotonic() + _HANG_SECONDS
        while (front := hands.front(window)) is not window or not window.tasks.is_idle:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{front} does not close")
            if front is not window:
                yield front.close
            yield 30
        self._answers.check()

    def _give_up(self, window, ask):
        """Say yes to the question that may come, so that the work is given up as a user gives it up."""
        yield ask
        yield from hands.wait(lambda: window.state.is_current and window.tasks.is_idle, _HANG_SECONDS)
        yield 30
        if isinstance(box := hands.front(window), QMessageBox):
            self._before_action(window)
            for button in box.buttons():
                if box.buttonRole(button) == QMessageBox.ButtonRole.DestructiveRole:
                    yield from hands.click(button)
                    break
        yield from hands.wait(lambda: window.state.is_current, _HANG_SECONDS)

    def _clear_the_desk(self, window):
        """Leave the window with a new project and nothing else, so that what it needs can be compared."""
        self._watch.note("give up all work, and measure the memory")
        state, library = window.state, window.author.library
        for _ in ("what is open", "what was on its way"):
            yield from self._close_dialogs(window)
            yield from hands.wait(lambda: state.is_current, _HANG_SECONDS)
            yield window.stop_presenting
            yield lambda: window.student.tour_to(None)
            yield lambda: state.set_playing(False)
            yield 50
        yield lambda: library.when_read(tuple)
        yield from self._close_dialogs(window)
        yield from self._check_lessons(window)
        for name in list(library.lessons):
            yield from self._give_up(window, lambda: window.author.ask_to_delete(library.lessons[name]))  # noqa: B023
        for name in list(state.desk.lessons):
            window.files.lessons.forget(state.desk.lessons[name].lesson)
        yield from self._give_up(window, window.files.new)
        QApplication.clipboard().clear()
        if not (yield from hands.wait(lambda: window.is_settled and not abandoned_jobs(), _HANG_SECONDS)):
            self._watch.fault("The window does not come to rest with a new project")
        yield 200

    def _check_lessons(self, window):
        library = window.author.library
        if (yield from hands.wait(lambda: not library.unwritten, _HANG_SECONDS / 3)):
            self._lessons.check_files()
        else:
            self._watch.fault("The changes to a lesson are never written")

    def _open(self):
        self._counts["windows"] += 1
        self._memory = Memory()  # The window that has closed took its leaks with it.
        settings = QSettings(str(self._folder / "settings.ini"), QSettings.Format.IniFormat)
        state = State(Document(Project.start(Experiment())), Options())
        window = MainWindow(state, settings, self._folder)
        self._safety = ProjectSafety(window, self._watch.fault)
        self._lessons.watch(window)
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        return window

    def _after_closing(self, window):
        yield 20
        # A closed window does not wait for a call that is under way, but that must end.
        yield from hands.wait(lambda: threading.active_count() == 1, _HANG_SECONDS / 3)
        if threads := [each.name for each in threading.enumerate() if each is not threading.main_thread()]:
            self._watch.fault("Threads outlive the window", str(threads))
        if left := [type(each).__name__ for each in QApplication.topLevelWidgets() if each.isVisible()]:
            self._watch.fault("Dialogs outlive the window", str(left))
        self._lessons.check_files()
        self._answers.check()
        window.settings.sync()
        window.deleteLater()
        yield 1

    def _audit(self, window):
        state = window.state
        self._watch.note("pause, and compare the window with a new one")
        # A lecture that was asked for begins only once its lesson is drawn.
        yield from hands.wait(lambda: state.is_current or not window.isVisible(), _HANG_SECONDS)
        if hands.front(window) is not window:
            return
        if window.is_presenting:
            yield window.stop_presenting
            yield 5
            if hands.front(window) is not window:  # A question has waited for the end of the lecture.
                return
        if window.workspace.workbench.isHidden():
            for card in window.workspace.cards if state.is_current else ():
                if card.figure.isVisible() and card.figure.is_blank:
                    self._watch.fault(f"A step shows a blank {type(card.figure).__name__}")
            yield window.workspace.guide.panel.exploring_asked.emit  # The editor may have hidden its button.
            yield from hands.wait(lambda: state.is_current, _HANG_SECONDS)
        if window.workspace.playback.is_playing:
            yield from hands.click(window.workspace.top_bar.play)
        for figure in window.workspace.findChildren(Zoomable):  # A zoomed map is computed for its own ranges.
            if figure.is_zoomed:
                yield figure.reset_zoom
        if not (yield from hands.wait(lambda: state.is_current or not window.isVisible(), _HANG_SECONDS)):
            self._watch.fault("The window never caught up with its commands")
        yield from self._check_lessons(window)
        is_settled = yield from hands.wait(lambda: window.is_settled, _AUDIT_SECONDS)
        if is_settled and window.isVisible():
            window.files.recovery.keep_up()  # As its timer does every ten seconds.
            if is_settled := (yield from hands.wait(lambda: window.is_settled, _AUDIT_SECONDS)):
                self._safety.check_copy()
        is_cancelled = any(result.is_cancelled for result in state.analyst.results_in_view())
        if not is_settled or is_cancelled or not window.workspace.workbench.isVisible():
            self._counts["audits given up"] += 1
            return
        try:
            for name, shown, expected in audit.differences(window, _AUDIT_SECONDS):
                details = f"Shown: {str(shown)[:600]}\nExpected: {str(expected)[:600]}"
                self._watch.fault(f"Not what this experiment gives: {name}", details)
            self._counts["audits"] += 1
        except audit.TooSlow:
            self._counts["audits given up"] += 1
        except Exception as error:
            self._watch.exception(error)
