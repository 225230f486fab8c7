"""Memory must level off: after a warm-up, the same empty project must not need more and more of it."""

import ctypes
import functools
import gc
import sys
from collections import Counter
from typing import NamedTuple

import psutil
from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QPixmapCache
from PySide6.QtWidgets import QApplication, QGesture

from playground.course.lessons import lessons
from playground.ui.pages.train.thumbnails import thumbnail
from playground.ui.runtime import examples
from playground.ui.shell.course.thumbnails import _SKETCHES

_COMPARED = 3
FEWEST_SAMPLES = 2 * _COMPARED


class Sample(NamedTuple):
    megabytes: float
    qt_objects: int
    python_objects: int

    def __str__(self):
        return (
            f"{self.megabytes:.0f} MB, {self.qt_objects:,} Qt objects, {self.python_objects:,} Python objects"
        )


# What may come and stay between the first samples and the last, such as the glyphs of fonts.
ALLOWED = Sample(megabytes=40, qt_objects=30, python_objects=30_000)


def _collect():
    for _ in range(3):  # Python's objects can hold Qt's, and Qt's can hold Python's.
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()


def _empty_caches():
    """A cache with a limit fills slowly, but it is no leak. One without a limit is left as it is."""
    QPixmapCache.clear()
    # These hold one entry for each built-in demo, lesson and problem.
    examples._computed.clear()
    for lesson in lessons():
        _SKETCHES.pop(lesson.id, None)
    thumbnail.cache_clear()
    for name, module in list(sys.modules.items()):
        for each in list(vars(module).values()) if name.startswith("playground") else ():
            if isinstance(each, functools._lru_cache_wrapper) and each.cache_parameters()["maxsize"]:
                each.cache_clear()


def _tree_of(parent):
    """Not `findChildren`: PySide would keep the wrapper of each one found for as long as the root lives."""
    yield parent
    for child in parent.children():
        yield from _tree_of(child)


def _qt_objects():
    """Those that Qt holds, and those that Python holds, even if Qt has deleted its half of them."""
    roots = [QApplication.instance(), *(each for each in QApplication.topLevelWidgets() if not each.parent())]
    in_trees = [child for root in roots for child in _tree_of(root)]
    in_python = [each for each in gc.get_objects() if issubclass(type(each), QObject)]
    # Qt makes a gesture for each scrolling widget, and drops those that are done with when it likes.
    found = {id(each): each for each in (*in_trees, *in_python) if not isinstance(each, QGesture)}
    return Counter(type(each).__name__ for each in found.values())


class Memory:
    def __init__(self):
        self.samples, self._kinds = [], []

    def measure(self):
        _empty_caches()
        _collect()
        kinds = _qt_objects()
        objects = sys.getallocatedblocks()
        # The C library keeps freed memory for later, and would hide a leak in it or feign one.
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
        held = psutil.Process().memory_info()
        # The pages of fonts and libraries are read in as they are needed, and the system can drop them.
        megabytes = (held.rss - getattr(held, "shared", 0)) / 2**20
        self.samples.append(Sample(megabytes, kinds.total(), objects))
        self._kinds.append(kinds)

    def growths(self):
        """Each measure that has not levelled off, with its growth.

        It compares the least of the first samples with the least of the last, since a leak raises that floor.
        """
        assert len(self.samples) >= FEWEST_SAMPLES
        columns = zip(Sample._fields, zip(*self.samples, strict=True), ALLOWED, strict=True)
        return {
            name: growth
            for name, values, allowed in columns
            if (growth := min(values[-_COMPARED:]) - min(values[:_COMPARED])) > allowed
        }

    def report(self):
        lines = [f"Memory went from {self.samples[0]} to {self.samples[-1]}."]
        if added := (self._kinds[-1] - self._kinds[0]).most_common(8):
            lines.append(
                "Qt objects that were added: " + ", ".join(f"{name} {count}" for name, count in added)
            )
        return "\n".join(lines)
