"""Finds the controls that are on the screen, whatever the view or dialog, and uses one at random."""

from collections import Counter
from types import FunctionType

from pyqtgraph import GraphicsView
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSplitterHandle,
    QTabBar,
    QTextEdit,
    QWidget,
)

from playground.ui.figures.figure import Figure
from playground.ui.pages.autodiff.field import ExpressionField
from playground.ui.shell.author.fields import LineField, TextField
from playground.ui.shell.guide.backstage import Backstage

from . import hands
from .names import entry_name, in_english

_NUMBERS = ("0", "1", "2", "3", "5", "12", "40", "0.5", "0.03", "1e-4", "-1", "−0.7")
# In capitals, so that an echo of them is not taken for a number that the app has computed.
_ODD_TEXTS = (
    "",
    " ",
    "1e12",
    "1e300",
    "1e-300",
    "99999999999",
    "NAN",
    "INF",
    "x",
    "１２",
    "<b>{a}%s",
    "1, 2",
)
_EXPRESSIONS = ("x*y + sin(x)", "log(x)", "1/(x-x)", "sqrt(-x)", "exp(exp(exp(9*x)))", "x^y", "3", "(x", "x")
_WORDS = (
    "Week 3",
    "过拟合",
    "gradient",
    "5.3",
    "**Look** at $w_{ji}^2$ and $\\net$",
    "$$\\frac{1}{$$",
    "- one\n- two",
    "A long sentence. " * 30,
)
_SIZES = ("2-2-1", "1-1-1", "2-3-2", "3-2-2-1", "2-1", "2-0-1")
_KEYS = ("Left", "Right", "Up", "Down", "Home", "End", "PgUp", "PgDown", "Delete", "Return", "Tab", "Escape")
_TEXT_FIELDS = (QLineEdit, QPlainTextEdit, QTextEdit)
_STANDARD = (
    *_TEXT_FIELDS,
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QSplitterHandle,
    QTabBar,
)


def shown(parent):
    """Every visible widget in it. Hidden views, which hold most widgets, are not entered."""
    for child in parent.children() if parent else ():  # A lecture, which may just have begun, has no view.
        if (
            isinstance(child, QWidget)
            and child.isVisible()
            and not (child.isWindow() or isinstance(child, Backstage))
        ):
            yield child
            yield from shown(child)


def _is_canvas(widget):
    handles_the_mouse = isinstance(type(widget).mousePressEvent, FunctionType)
    return isinstance(widget, Figure) or (handles_the_mouse and not isinstance(widget, GraphicsView))


def name_of(widget):
    words = widget.text() if isinstance(widget, QAbstractButton) else ""
    if isinstance(widget, Figure):
        return type(widget).__name__
    return f"{type(widget).__name__} “{in_english(words or widget.accessibleName() or widget.toolTip())}”"


def _usual_texts(field):
    name = in_english(field.accessibleName())
    if isinstance(field, ExpressionField):
        return _EXPRESSIONS
    if isinstance(field, LineField | TextField) or name.startswith("Search"):
        return _WORDS
    return _SIZES if name == "Layer sizes" else _NUMBERS


class Controls:
    def __init__(self, random, note):
        self._random, self._note = random, note
        self.uses = Counter()
        # The names that are left of a way through the menus, and those of entries that must not be chosen.
        self.way, self.shunned = [], set()

    def seldom_used(self, named, eagerness=0.5):
        """One of (name, thing, weight). The least used is likeliest, so that rare ones get their turn."""
        alike = Counter(name for name, _, _ in named)
        weights = [weight / alike[name] / (1 + self.uses[name]) ** eagerness for name, _, weight in named]
        name, thing, _ = self._random.choices(named, weights)[0]
        self.uses[name] += 1
        return name, thing

    def use_any(self, window, within):
        named = [
            (name_of(each), each, 6 if is_canvas else 1)
            for each in shown(within)
            if each.isEnabled() and ((is_canvas := _is_canvas(each)) or isinstance(each, _STANDARD))
        ]
        if named:
            yield from self.use(window, self.seldom_used(named)[1])

    def use(self, window, widget):
        random, name = self._random, name_of(widget)
        if isinstance(widget, QAbstractButton):
            self._note(f"click {name}")
            at = QPoint(8, widget.height() // 2) if isinstance(widget, QCheckBox) else None
            yield from hands.click(widget, at)
        elif isinstance(widget, QComboBox):
            self._note(f"open {name}")
            yield from hands.click(widget, QPoint(widget.width() - 8, widget.height() // 2))
        elif isinstance(widget, QAbstractSpinBox):
            self._note(f"{(key := random.choice(('Up', 'Down', 'PgUp')))} in {name}")
            yield from hands.click(widget, QPoint(8, widget.height() // 2))
            yield from hands.press(window, key)
        elif isinstance(widget, _TEXT_FIELDS):
            self._note(f"click {name} of {name_of(widget.parentWidget())}")
            yield from hands.click(widget)
            yield from self._fill_in(window, widget)
        else:
            yield from self._point_at(window, widget, name)

    def enter(self, window, field, text):
        self._note(f"enter {text!r} in {name_of(field)}")
        yield from hands.click(field, QPoint(4, field.height() // 2))
        yield from hands.press(window, "Ctrl+A")
        yield from hands.write(window, text)
        if hands.is_there(field) and field.hasFocus():
            yield from hands.press(window, "Return")

    def _fill_in(self, window, field):
        if not hands.is_there(field):
            return
        random, usual = self._random, _usual_texts(field)
        text, then = (
            random.choice(random.choice((usual, usual, _ODD_TEXTS))),
            random.choice(("Return", "Tab")),
        )
        self._note(f"type {text!r}, {then}")
        yield from hands.press(window, "Ctrl+A")
        yield from hands.write(window, text) if text else hands.press(window, "Backspace")
        if random.random() < 0.9:
            yield from hands.press(window, then)

    def _point(self, widget):
        """Anywhere, but on a graph mostly on a unit or a link."""
        random = self._random
        for _ in range(40):
            at = QPoint(random.randrange(max(widget.width(), 1)), random.randrange(max(widget.height(), 1)))
            if not hasattr(widget, "thing_at"):
                break
            thing = widget.thing_at(QPointF(at))
            if isinstance(thing, tuple) or (thing is not None and random.random() < 0.2):
                break
        return at

    def _point_at(self, window, widget, name):
        random = self._random
        if isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView):
            widget = widget.viewport()
        elif isinstance(getattr(widget, "canvas", None), GraphicsView) and widget.canvas.isVisible():
            widget = widget.canvas
        at = self._point(widget)
        way = random.choice(("hover", "click", "click", "right", "double", "drag", "drag", "wheel", "key"))
        self._note(f"{way} at {at.toTuple()} of {name}")
        if way == "hover":
            yield from hands.hover(widget, at)
        elif way == "right":
            yield from hands.click(widget, at, hands.RIGHT)
        elif way == "double":
            yield from hands.double_click(widget, at)
        elif way == "wheel":
            yield from hands.wheel(widget, at, random.choice((-8, -1, 1, 8)))
        elif way == "drag":
            stops = [self._point(widget) * random.choice((1, 1, 1, 1.5)) for _ in range(2)]
            keys = [random.choice(("Ctrl+Z", "Space", "Ctrl+2"))] if random.random() < 0.15 else []
            if keys:
                self._note(f"{keys[0]} during the drag")
            yield from hands.drag(widget, at, *stops, meanwhile=hands.press(window, *keys))
        else:
            modifier = Qt.KeyboardModifier.ShiftModifier if random.random() < 0.15 else hands.PLAIN
            yield from hands.click(widget, at, modifier=modifier)
            if way == "key":
                yield from self.press_any(window)
        if isinstance(field := hands.front(window).focusWidget(), QLineEdit) and random.random() < 0.7:
            yield from self._fill_in(window, field)

    def press_any(self, window):
        keys = self._random.choices(_KEYS, k=self._random.randint(1, 3))
        self._note(f"press {', '.join(keys)}")
        yield from hands.press(window, *keys)

    def choose_in(self, window, popup):
        """An entry of an open menu or list."""
        wanted = []
        if isinstance(popup, QMenu):
            title, next_name = entry_name(popup.menuAction()), self.way.pop(0) if self.way else None
            entries = []
            for each in popup.actions():
                is_offered = each.isEnabled() and each.isVisible() and not each.isSeparator()
                if is_offered and (name := entry_name(each)) not in self.shunned:
                    entries.append((f"entry “{name}”", (popup, popup.actionGeometry(each).center()), 1))
                    wanted += entries[-1:] * (entry_name(each, title) == next_name)
        elif view := popup.findChild(QAbstractItemView):
            rows = [view.model().index(row, 0) for row in range(view.model().rowCount())]
            if rows:
                view.scrollTo(self._random.choice(rows))
            entries = [
                (f"entry “{in_english(row.data() or '')}”", (view.viewport(), QPoint(12, y)), 1)
                for row in rows
                if 0 <= (y := view.visualRect(row).center().y()) < view.viewport().height()
            ]
        else:
            entries = []
        if not wanted and (not entries or self._random.random() < 0.05):
            self._note("leave the menu")
            yield from hands.press(window, "Escape")
            return
        name, (widget, at) = self.seldom_used(wanted or entries)
        self._note(f"choose {name}")
        yield from hands.hover(widget, at + QPoint(12, 0))
        yield from hands.click(widget, at)
