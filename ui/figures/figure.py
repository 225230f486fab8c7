"""What every figure has: a title, a caption, words for what is under the pointer, and numbers to export.

The figures of this package are given plain data through their `show_…` methods, and know nothing of the
app's state. A page derives from one of them, and picks that data from a frame in `present`.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, TypeVar

from PySide6.QtCore import QEvent, QPointF, QSize, Signal
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from playground.files.spreadsheet import Columns

from ..base.theme import Theme
from ..widgets.legend import Key

T = TypeVar("T")


class Results(Protocol):
    """The results of slow analyses, by name."""

    def found(self, name: str, kind: type[T]) -> T | None: ...

    def why_missing(self, name: str) -> str: ...


class Figure(QWidget):
    # What is under the pointer; empty when nothing is.
    hovered = Signal(str)
    # It wants to be given its frame again, as after a zoom.
    redraw_asked = Signal()
    # On the command line, and as the name of an exported file.
    name: ClassVar[str]
    # If it shows only the results of analyses, training alone gives no reason to draw it again.
    draws_only_results: ClassVar[bool] = False
    # It draws the project's own weights, not only analyses of them. So it has a movie of training.
    follows_weights: ClassVar[bool] = False
    # A figure that is slow to draw skips frames that follow each other faster than this.
    seconds_between_drawings: ClassVar[float] = 0.0

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        # True while new data follow at once, as during training. The figure may then draw roughly, to be
        # quick.
        self.is_passing = False
        self.title = ""
        self.subtitle = ""
        # One sentence on how to read it.
        self.caption = ""
        # What can be done with it. On screen this takes the caption's place.
        self.hint = ""
        # Keys of a legend that the figure does not draw itself.
        self.outer_keys: list[Key] = []
        # Why there is nothing to show; empty if there is something.
        self.message = ""
        # The name of the built-in problem that it shows in place of the user's project; otherwise empty.
        self.example = ""
        # Where the mouse rests on it.
        self.pointer: QPointF | None = None
        # A movie sets this, so that a color or a place means the same in all its pictures.
        self.holds_scale = False
        self._held_scales: dict[object, Any] = {}

    @property
    def is_blank(self) -> bool:
        """Whether the figure has not been given anything to show yet."""
        return not self.title

    @property
    def has_content(self) -> bool:
        return not (self.is_blank or self.message)

    def take(self, results: Results, name: str, kind: type[T]) -> T | None:
        """An analysis's result. Without one, `message` says why."""
        value = results.found(name, kind)
        self.message = results.why_missing(name) if value is None else ""
        return value

    def steady(self, scale: T, of: object = None) -> T:
        """A scale that was fitted to the data, or in a movie the one that is held."""
        if not (self.holds_scale and of in self._held_scales):
            self._held_scales[of] = scale
        held: T = self._held_scales[of]
        return held

    def present(self, frame: Any) -> None:
        """Pick the data from a page's frame, and show them."""
        raise NotImplementedError

    def follow_subject(self, data: object) -> None:
        """Called after each `present` on screen. A zoom is dropped here if it was into something else."""

    def zoom_to_keep(self) -> tuple[float | None, ...]:
        """How it is zoomed, as numbers for a lesson's file. Empty if it is not."""
        return ()

    def restore_zoom(self, kept: Sequence[float | None]) -> None:
        """The numbers may come from any file, so they are brought within the limits, or ignored."""

    def outline_of(self, part: str, numbers: Sequence[float]) -> QPainterPath:
        """Where a part that a lesson speaks of is drawn, such as a "unit". Empty if it is not."""
        return QPainterPath()

    def words_at(self, place: QPointF) -> str:
        """What is at this pixel."""
        return ""

    def move_pointer(self, place: QPointF | None) -> None:
        self.pointer = place
        self.hovered.emit("" if place is None or self.message else self.words_at(place))

    def leaveEvent(self, event: QEvent) -> None:
        if self.pointer is not None:
            self.move_pointer(None)

    def draw(self, painter: QPainter) -> None:
        """Paint it with plain pens, which every format can hold."""
        raise NotImplementedError

    def numbers(self) -> Columns:
        """What is plotted."""
        raise NotImplementedError

    def paper_size(self) -> QSize:
        """The room that it asks for when exported."""
        return QSize(560, 380)

    def least_paper_size(self) -> QSize:
        """What it can do with, so that its text is larger on the same page."""
        return self.paper_size()

    @classmethod
    def paper_kind(cls) -> type["Figure"]:
        """The figure to export in its place: one that can be made from a theme alone."""
        return cls
