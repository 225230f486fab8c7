"""Notices faults wherever they happen, and prints each kind once, with the actions that led to it."""

import re
import sys
import threading
import traceback
import warnings
from collections import Counter, deque

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtGui import QPainter, QStaticText
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QTableView, QToolTip

from playground.messages import Refusal
from playground.progress import Cancelled
from playground.ui.base.worker import Worker

from .controls import shown

_NO_NUMBER = re.compile(r"(?<![A-Za-z])(nan|NaN|inf)(?![A-Za-z])")
# What the offscreen platform cannot do, and clicks that land beside a window. A table that is read in a wrong
# encoding also shows letters of scripts for which the machine may have no font.
_HARMLESS = re.compile("This plugin does not support|outside (of )?target window|OpenType support missing")
_REMEMBERED_ACTIONS = 25


def _texts(widget):
    if isinstance(widget, QLabel | QAbstractButton | QLineEdit):
        yield getattr(widget, "full_text", widget.text())
    elif isinstance(widget, QTableView) and (model := widget.model()):
        for row in range(min(model.rowCount(), 20)):
            for column in range(min(model.columnCount(), 12)):
                yield str(model.index(row, column).data())


class Watch:
    def __init__(self, seed, is_verbose):
        self._seed, self._is_verbose = seed, is_verbose
        self._last = deque(maxlen=_REMEMBERED_ACTIONS)
        self.action = 0
        self.faults = Counter()
        sys.excepthook = lambda _, error, __: self.exception(error)
        threading.excepthook = sys.unraisablehook = lambda caught: self.exception(caught.exc_value)
        warnings.simplefilter("always", RuntimeWarning)
        warnings.showwarning = lambda text, _, file, line, *__: self._here(f"{file}:{line}: {text}")
        qInstallMessageHandler(lambda _, __, text: _HARMLESS.search(text) or self._here(f"Qt: {text}"))
        self._watch_jobs()
        for name in ("drawText", "drawStaticText"):
            self._watch_painting(name)

    def note(self, words):
        self._last.append(line := f"{self.action:>7} {words}")
        if self._is_verbose:
            print(line, flush=True)

    def fault(self, kind, details=""):
        self.faults[kind] += 1
        if self.faults[kind] == 1:
            lines = (f"\nFAULT with seed {self._seed}: {kind}", details, "The last actions:", *self._last)
            print(*lines, sep="\n", flush=True)

    def exception(self, error):
        places = traceback.extract_tb(error.__traceback__)
        place = f"{places[-1].filename}:{places[-1].lineno}" if places else str(error)
        self.fault(f"{type(error).__name__} at {place}", "".join(traceback.format_exception(error)))

    def _here(self, kind):
        self.fault(kind, "".join(traceback.format_stack(limit=10)[:-2]))

    def _watch_jobs(self):
        """The app drops the error of a job that is no longer wanted; here it counts."""
        start = Worker.start

        def watched(job, progress):
            try:
                return job(progress)
            except (Cancelled, Refusal):
                raise
            except Exception as error:
                self.exception(error)
                raise

        Worker.start = lambda worker, job: start(worker, lambda progress: watched(job, progress))

    def _watch_painting(self, name):
        """Graphs, axes and formulas paint their numbers themselves."""
        draw = getattr(QPainter, name)

        def watched(painter, *arguments):
            for each in arguments:
                if isinstance(each, str | QStaticText):
                    self._check(each if isinstance(each, str) else each.text(), "painted text")
            return draw(painter, *arguments)

        setattr(QPainter, name, watched)

    def _check(self, text, where):
        if _NO_NUMBER.search(text):
            self._here(f"Not a number in {where}: {re.sub(r'[−0-9.]+', '#', text)}")

    def read(self, top):
        self._check(QToolTip.text(), "a tooltip")
        for widget in shown(top):
            for text in _texts(widget):
                self._check(text, type(widget.parentWidget()).__name__)
