"""The workspace of a lecture: one slide under a slim heading, in type that grows with the screen."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...base.text import tr
from ...base.theme import Theme
from ...panels.parts import parts_in
from ...runtime.frame import Frame
from ...runtime.options import is_guided
from ..workspace import Notice, Workspace
from .clicker import Clicker
from .heading import Heading
from .large_stage import ENLARGEMENT, LargeStage
from .page_slide import PagePlan, PageSlide
from .slide import Slide

if TYPE_CHECKING:
    from ..window import MainWindow

_SMALLEST_SCREEN = QSize(1280, 720)
_NOTICE_MILLISECONDS = 8000
_ROOM_FOR_BUTTONS = 190
_SIDEWAYS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}
_ENDS = {Qt.Key.Key_End: 1, Qt.Key.Key_Home: -1}


def scale_for(size: QSize) -> float:
    """Everything takes the same share of any screen."""
    share = min(size.width() / _SMALLEST_SCREEN.width(), size.height() / _SMALLEST_SCREEN.height())
    return ENLARGEMENT * max(share, 0.5)


class _Blank(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setGeometry(parent.rect())
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), Qt.GlobalColor.black)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class _KeyHint(Notice):
    """It lies over the slide's title, where it hides no axis, and leaves the heading's buttons free."""

    def place(self) -> None:
        if hall := self.parentWidget():
            gap, width = self._theme.px(6), hall.width() - self._theme.px(_ROOM_FOR_BUTTONS)
            self.setGeometry(gap, gap // 2, width, self.heightForWidth(width))
            self.raise_()


class Hall(Workspace):
    """It lies over the window, and keeps its size. So nothing in it can make the window grow."""

    def __init__(self, window: "MainWindow", size: QSize, clicker: Clicker, plan: PagePlan | None) -> None:
        """`plan` is for the page of the workbench, if that is presented."""
        theme = Theme(window.theme.dark, scale_for(size))
        super().__init__(window, theme)
        self._clicker, self.plan = clicker, plan
        self._slide: Slide | PageSlide | None = None
        self.workbench.hide()
        self.setStyleSheet(theme.style_sheet())
        self.setParent(window)
        self.setFixedSize(size)
        commands = self.commands
        commands.menu_bar.setParent(self)
        commands.menu_bar.setNativeMenuBar(False)
        commands.menu_bar.hide()
        # Only these keep their shortcuts. None of them opens a dialog, or leaves the slide.
        run = [commands.train, commands.one_epoch, commands.rewind, commands.new_weights, commands.keep_run]
        self.addActions([commands.undo, commands.redo, *run, commands.dark])
        self.heading = Heading(theme, self, clicker, window.stop_presenting)
        self.hint = _KeyHint(theme, self, self.workbench)
        self.hint.dismissed.connect(self.hint.hide)
        for notice in (self.notice, self.hint):
            notice.setStyleSheet(f"QLabel {{ font-size: {theme.px(15)}px; }}")
            notice.fading.setInterval(_NOTICE_MILLISECONDS)
        self._blank = _Blank(self)
        window.state.noticed.connect(self._follow_notice)
        window.state.informed.connect(self._follow_notice)
        window.state.replacing_asked.connect(self._tell_of_question)

    def _show_tour(self) -> None:
        """A lecture has no welcome and no tour."""

    def _show_editor(self) -> None:
        """Nor has it an editor."""

    def _follow_notice(self, text: str) -> None:
        """Nobody stands at the computer to dismiss it."""
        if text:
            self.hint.hide()
            self.notice.fading.start()
            self._blank.raise_()

    def _tell_of_question(self) -> None:
        if self._window.state.has_unsaved_work:
            self._window.state.noticed.emit(tr("This would replace your project. Press Esc to decide."))

    def show_keys(self) -> None:
        self.notice.hide()
        self.hint.show_news(
            tr(
                "PageDown goes on, and PageUp back. Shift+PageDown skips to the next slide. Space plays. "
                "1, 2, … enlarge a figure. B blanks the screen. Esc returns."
            )
        )

    def attend_to_clicker(self) -> None:
        """What was typed in a field takes effect first."""
        self.hint.hide()
        self.setFocus()

    @property
    def slide(self) -> Slide | PageSlide:
        assert self._slide is not None
        return self._slide

    @property
    def stage(self) -> LargeStage | None:
        return self._slide.stage if self._slide else None

    @property
    def busy(self) -> bool:
        return self.slide.fitting.isActive()

    @property
    def is_blank(self) -> bool:
        return self._blank.isVisible()

    def set_blank(self, is_blank: bool) -> None:
        self._blank.setVisible(is_blank)
        self._blank.raise_()

    @property
    def picked(self) -> str | None:
        return self.stage.picked if self.stage else None

    def pick(self, name: str | None) -> None:
        """Show this figure alone, or with None the usual ones."""
        if self.stage and name != self.stage.picked:
            self.slide.pick(name)

    def toggle_figure(self, number: int) -> None:
        names = [*self.stage.parts] if self.stage else []
        if number < len(names) > 1:
            self.hint.hide()
            self.pick(None if names[number] == self.picked else names[number])

    def room_under(self, heading_height: int) -> QRect:
        gap = self._theme.px(6)
        return self.rect().adjusted(gap, heading_height, -gap, -gap)

    def present(self, frame: Frame) -> None:
        self.commands.present(frame)
        self.heading.epoch.setText(tr("Epoch {epoch:,}", epoch=frame.project.epoch))
        slide = self._slide
        if is_guided(frame.document, frame.options):
            if not isinstance(slide, Slide):
                self._change_to(Slide(self._theme, self._window, self))
        elif not (isinstance(slide, PageSlide) and slide.plan.page is frame.options.page):
            self._show_page(self.plan if self.plan and self.plan.page is frame.options.page else None)
        self.slide.present(frame)
        if self.stage and not self.stage.step.show and parts_in(self.stage.view):
            self._show_page(None)  # This page shows its cards only once they have their data.
            self.slide.present(frame)
        assert self.stage is not None
        self.playback.follow(self.stage.view, frame)

    def _show_page(self, plan: PagePlan | None) -> None:
        self.plan = plan or PagePlan.found(self._theme, self._window.state, self)
        self._change_to(PageSlide(self._theme, self._window, self, self.plan))

    def _change_to(self, slide: Slide | PageSlide) -> None:
        if self._slide is not None:
            self._slide.strike()
            self._slide.hide()
            self._slide.deleteLater()
        self._slide, self.guide = slide, slide if isinstance(slide, Slide) else None
        slide.setParent(self)
        slide.lower()
        slide.show()

    def shut_down(self) -> None:
        self.slide.fitting.stop()
        self.playback.let_go()
        self.slide.strike()
        super().shut_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """These keys come here only if no stepper and no control has a use for them."""
        key = Qt.Key(event.key())
        if key in _SIDEWAYS and not event.isAutoRepeat():
            self._clicker.press(_SIDEWAYS[key])
        elif key in _ENDS and self.hasFocus():
            self._clicker.go_to_end(_ENDS[key])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), self._theme.color("ground"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.busy_bar.setGeometry(0, 0, self.width(), self._theme.px(4))
