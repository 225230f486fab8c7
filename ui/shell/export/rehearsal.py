"""A step of a lesson, opened out of sight and on white, with a state of its own.

It goes through the same stage and moves as in the window, so it ends up as the student first sees it.
"""

from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from playground.course.steps import Step

from ...base.worker import Worker
from ...panels.cards import Card
from ...runtime.desk import first_document
from ...runtime.document import Document
from ...runtime.frame import Frame
from ...runtime.options import Options, is_guided, lesson_options
from ...runtime.state import State
from ..actions import Actions
from ..guide.performer import Performer
from ..guide.stage import Stage
from ..playback import Playback
from .words import PAPER

if TYPE_CHECKING:
    from ..window import MainWindow

_SIZE = (980, 700)


def _analyses_for(step: Step, options: Options) -> set[str] | None:
    """The names of those that its figures draw. None stands for all, since a panel or a move may need any."""
    drawn = options.page.load().named_figures
    if step.first or not set(step.show) <= {kind.name for kind in drawn}:
        return None
    return {name for kind, names in drawn.items() if kind.name in step.show for name in names}


class Rehearsal(QWidget):
    """Wait until it `is_ready`, and `strike` it afterwards."""

    def __init__(self, window: "MainWindow", document: Document, options: Options) -> None:
        """`document` is that of a lesson at one of its steps. Of `options`, only the book counts."""
        super().__init__()
        assert document.lesson is not None
        assert document.step is not None
        self._lesson, self.step = document.lesson, document.lesson.steps[document.step]
        self.stage: Stage | None = None
        self._performer: Performer | None = None
        # What the window would have said, such as why the step cannot be shown.
        self.notice = ""
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setPalette(PAPER.palette())
        self.setStyleSheet(PAPER.style_sheet())
        self.resize(*_SIZE)
        self.show()
        # A state prepares its first document in the GUI thread, so that is a small one.
        self._state = state = State(first_document(), Options(letters=options.letters))
        # The stage's buttons need commands that work on this state. No move can reach their menus.
        self._window, self._commands = window, Actions(window, PAPER, state, Playback(state, self), self)
        self._commands.menu_bar.setNativeMenuBar(False)
        self._commands.menu_bar.setParent(self)
        self._commands.menu_bar.hide()
        opening = lesson_options(self._lesson, options, document.step).changed(speed=0)
        state.analyst.only = _analyses_for(self.step, opening)
        state.noticed.connect(self._note)
        state.published.connect(self._present)
        state.lessons.open(self._lesson, (document, opening), document.step)

    def _note(self, words: str) -> None:
        self.notice = words or self.notice

    def _present(self, frame: Frame) -> None:
        if self.stage is None and is_guided(frame.document, frame.options):
            self._begin(frame)
        if self.stage is not None:
            self._commands.present(frame)
            self.stage.present(frame)

    def _begin(self, frame: Frame) -> None:
        unlit = structs.replace(self.step, light=())
        stage = Stage(PAPER, self._window, self._commands, unlit, self._lesson.sliders)
        stage.setParent(self)
        stage.resize(*_SIZE)
        stage.dress(frame)
        stage.show()
        self.stage, self._performer = stage, Performer(self._state, stage)
        # Play would never end.
        self._performer.perform((move for move in self.step.first if move.press != "Play"), at_once=True)

    def is_ready(self) -> bool:
        is_performing = self._performer is not None and self._performer.busy
        if not self._state.is_idle or is_performing or any(each.busy for each in self.findChildren(Worker)):
            return False
        analyst, cards = self._state.analyst, self.stage.cards if self.stage else []
        if analyst.only is not None and any(card.figure.message for card in cards):
            analyst.only = None  # On a page, a figure may draw more than it does on the command line.
            analyst.resume()
            return False
        return True

    @property
    def parts(self) -> list[QWidget]:
        """A page hides the figures that do not apply to the project, or leaves them blank."""
        shown = [part for part in self.stage.parts.values() if not part.isHidden()] if self.stage else []
        return [p for p in shown if not isinstance(p, Card) or p.figure.message or not p.figure.is_blank]

    def strike(self) -> None:
        self._state.close()
        if self.stage and self._performer:
            self._performer.stop()
            self.stage.strike()
        for worker in self.findChildren(Worker):
            worker.shut_down()
        self.hide()
        self.deleteLater()
        self._state.deleteLater()
