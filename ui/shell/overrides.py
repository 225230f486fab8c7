"""Keeps exceptions out of Qt.

When a Python method that Qt calls raises, PySide lets Qt go on with the error pending, and in a paint or a
layout that ends in a segmentation fault. So each such method reports its error itself, and returns.
"""

import sys
from collections.abc import Callable
from functools import cache, wraps
from types import FunctionType
from typing import Any

import pyqtgraph.debug
from PySide6.QtCore import QAbstractItemModel, QObject, QRectF, QSize, Qt

# What Qt gets in place of the answer. Handlers named …Event give none.
_ANSWERS: dict[str, object] = {
    "boundingRect": QRectF(),
    "event": False,
    "eventFilter": False,
    "heightForWidth": -1,
    "minimumSizeHint": QSize(),
    "paint": None,
    "sizeHint": QSize(),
}
_MODEL_ANSWERS: dict[str, object] = {
    "columnCount": 0,
    "data": None,
    "flags": Qt.ItemFlag.NoItemFlags,
    "headerData": None,
    "rowCount": 0,
    "setData": False,
}


def _report(*_: object) -> None:
    if (error := sys.exception()) is not None:
        sys.excepthook(type(error), error, error.__traceback__)


def _guarded(method: Callable[..., object], answer: object) -> Callable[..., object]:
    @wraps(method)
    def guarded(*arguments: Any, **options: Any) -> object:
        try:
            return method(*arguments, **options)
        except Exception:
            _report()
            return answer

    return guarded


def _guard(kind: type) -> None:
    answers = _MODEL_ANSWERS if issubclass(kind, QAbstractItemModel) else _ANSWERS
    for name, method in list(vars(kind).items()):
        if isinstance(method, FunctionType) and (name in answers or name.endswith("Event")):
            setattr(kind, name, _guarded(method, answers.get(name)))


def _descendants(kind: type) -> set[type]:
    children: list[type] = kind.__subclasses__()
    return {each for child in children for each in (child, *_descendants(child))}


@cache
def guard_overrides() -> None:
    """In our classes and pyqtgraph's, those that are imported later included. Call it before making any."""
    for kind in _descendants(QObject):
        _guard(kind)
    QObject.__init_subclass__ = classmethod(_guard)  # type: ignore[method-assign, assignment]
    # pyqtgraph catches the errors of its curves and points itself, and would only print them.
    pyqtgraph.debug.printExc = _report
