"""Everything inside the window. It holds no state, so a new theme simply builds a new one."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStackedWidget, QToolButton, QWidget

from ..base.text import tr
from ..base.theme import Theme
from ..base.worker import Worker
from ..pages import VIEWS
from ..panels.cards import Card
from ..panels.pages import PagedView, build_view
from ..panels.parts import Part, parts_in
from ..panels.table_offer import ViewWithoutExamples
from ..runtime.frame import Frame
from ..runtime.options import is_guided
from ..widgets.controls import action_button, button, column, icon_button, label, panel, row
from .actions import Actions
from .course.banner import LessonBanner
from .playback import Playback
from .top_bar import SIDE_BAR_WIDTH, TopBar

if TYPE_CHECKING:
    from .author.editor import LessonEditor
    from .guide.guide import Guide
    from .guide.stage import Stage
    from .guide.tour import Tour
    from .window import MainWindow

_NEWS_MILLISECONDS = 5000
_MOST_OFFERS = 2


class Notice(QFrame):
    """A message that floats over the view, so that nothing moves when it appears."""

    dismissed = Signal(str)
    table_asked = Signal()

    def __init__(self, theme: Theme, parent: "Workspace", views: QWidget) -> None:
        super().__init__(parent)
        self._workspace, self._views = parent, views
        views.installEventFilter(self)
        self.hide()
        self.setProperty("look", "notice")
        self._theme, px = theme, theme.px
        self.text = label(wrap=True)
        self.fading = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self.fading.timeout.connect(self.hide)
        close = icon_button(theme, "close", tr("Dismiss"), lambda: self.dismissed.emit(""), size=22)
        self.open_table = button(tr("Open a table…"), self._ask_for_table, "slim")
        self.open_table.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._remedies: list[Callable[[], object]] = []
        self._offers = [button("", partial(self._take_offer, place), "slim") for place in range(_MOST_OFFERS)]
        for offer in self._offers:
            offer.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._buttons = [self.open_table, *self._offers]
        self.setLayout(row(self.text, *self._buttons, close, margins=(px(14), px(9), px(8), px(9))))

    def show_news(self, text: str) -> None:
        self.show_text(text, "news")
        self.fading.start()

    def offer_table(self) -> None:
        self.show_text(tr("Training needs examples, and the imported model came without any."))
        self.open_table.show()
        self.place()

    def offer(self, text: str, remedies: Mapping[str, Callable[[], object]]) -> None:
        self.show_text(text)
        self._remedies = list(remedies.values())
        for offer, words in zip(self._offers, remedies, strict=False):
            offer.setText(words)
            offer.show()
        self.place()

    def _take_offer(self, place: int) -> None:
        self.hide()
        self._remedies[place]()

    def _ask_for_table(self) -> None:
        self.hide()
        self.table_asked.emit()

    def show_text(self, text: str, look: str = "notice") -> None:
        self.fading.stop()
        for each in self._buttons:
            each.hide()
        if look != self.property("look"):
            self.setProperty("look", look)
            self.style().polish(self)
        self.text.setText(text)
        self.setVisible(bool(text))
        self.place()

    def place(self) -> None:
        parent, px = self._workspace, self._theme.px
        if self.text.text():
            text_width = self.text.fontMetrics().horizontalAdvance(self.text.text())
            text_width += sum(
                each.sizeHint().width() + px(10) for each in self._buttons if not each.isHidden()
            )
            # Beside a lesson it keeps to the figures, so that it hides none of the lesson's buttons.
            if stage := parent.stage:
                left, room, margin = stage.mapTo(parent, QPoint()).x(), stage.width(), px(20)
            else:
                left, room, margin = px(SIDE_BAR_WIDTH), parent.width() - px(SIDE_BAR_WIDTH), px(160)
            width = min(text_width + px(64), room - margin)
            self.resize(width, self.heightForWidth(width))
            # It lies over the cards' titles, where it hides no number and none of a lesson's words.
            top = (
                self._views.y() - px(7)
                if self._views.isVisible()
                else parent.height() - self.height() - px(14)
            )
            self.move(left + (room - width) // 2, top)
            self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self.place()
        return False


class Workspace(QWidget):
    def __init__(self, window: "MainWindow", theme: Theme) -> None:
        super().__init__()
        state, px = window.state, theme.px
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.playback = Playback(state, self)
        self.commands = Actions(window, theme, state, self.playback, self)
        self.top_bar = TopBar(theme, state, self.commands, self.playback)
        self._window, self._theme = window, theme
        self._stack = QStackedWidget()
        self._views: dict[str, Any] = {}
        self._stand_ins: dict[str, ViewWithoutExamples] = {}
        self.view_buttons: dict[str, QToolButton] = {}
        side_bar = self._side_bar()
        self.lesson = LessonBanner(theme, window, self.commands)
        self.lesson.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._content = content = column(self.lesson, self._stack, spacing=px(8), margins=(px(10),) * 4)
        content.setStretch(1, 1)
        self.workbench = panel(column(self.top_bar, row(side_bar, content, spacing=0), spacing=0))
        self._rows = column(self.workbench)
        self._columns = row(self._rows, spacing=0)
        self.setLayout(self._columns)
        # These are built when they are first needed.
        self.editor: LessonEditor | None = None
        self.guide: Guide | None = None
        self.tour: Tour | None = None
        window.student.toured.connect(self._show_tour)
        self.notice = Notice(theme, self, self._stack)
        self.busy_bar = QProgressBar(self, maximum=0, textVisible=False)
        self.busy_bar.setAccessibleName(tr("Working"))
        self.busy_bar.hide()
        state.busy_changed.connect(self.busy_bar.setVisible)
        state.noticed.connect(self.notice.show_text)
        state.offered.connect(self.notice.offer)
        state.informed.connect(self.notice.show_news)
        state.examples_missed.connect(self.notice.offer_table)
        self.notice.table_asked.connect(state.table_asked)
        self.notice.dismissed.connect(state.noticed)
        state.published.connect(self.present)
        state.exploring_asked.connect(self._explore)
        window.author.turned.connect(self._show_editor)
        self._show_tour()

    def _show_tour(self) -> None:
        if self.tour is None and self._window.student.tour_stop is not None:
            from .guide.tour import Tour  # Not needed at a later start.

            self.tour = Tour(self._theme, self._window, self)
            self._content.insertWidget(0, self.tour)
        if self.tour is not None:
            self.tour.show_stop()

    def _side_bar(self) -> QWidget:
        px, items = self._theme.px, list[QWidget]()
        for _, views in groupby(sorted(VIEWS.values(), key=lambda view: view.group), lambda view: view.group):
            items += [panel(look="rule")] * bool(items)
            for view in views:
                tab = action_button(self._theme, self.commands.views[view.name], "view")
                self.view_buttons[view.name] = tab
                tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
                tab.setFixedWidth(px(SIDE_BAR_WIDTH - 10))
                # The buttons share the height of a low window.
                tab.setMinimumHeight(px(42))
                tab.setMaximumHeight(px(50))
                tab.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
                tab.setIconSize(QSize(px(22), px(22)))
                items.append(tab)
        layout = column(*items, None, spacing=px(2), margins=(px(4), px(8), px(5), px(2)))
        for place, item in enumerate(items):
            layout.setStretch(place, 100 * isinstance(item, QToolButton))
        return panel(layout, "side")

    def _explore(self, layer: int) -> None:
        from ..pages.activations.controls import explore  # Not needed to open the window.

        explore(self._window.state, layer)

    def view_named(self, name: str) -> Any:
        """A view's widget is built when it is first needed, so that the app starts sooner."""
        if name not in self._views:
            widget = self._views[name] = build_view(self._theme, self._window.state, VIEWS[name])
            self._stack.addWidget(widget)
            self._connect(widget)
            if isinstance(widget, PagedView):
                widget.page_built.connect(self._connect)
        return self._views[name]

    def _stand_in_for(self, name: str) -> ViewWithoutExamples:
        if name not in self._stand_ins:
            self._stand_ins[name] = ViewWithoutExamples(self._theme, self._window.state, VIEWS[name])
            self._stack.addWidget(self._stand_ins[name])
        return self._stand_ins[name]

    def _connect(self, part: QWidget) -> None:
        for card in part.findChildren(Card):
            card.export_asked.connect(self._window.exports.figure)
        self._window.keep_layout_of(part)

    @property
    def view(self) -> Any:
        return self._stack.currentWidget()

    @property
    def stage(self) -> "Stage | None":
        return self.guide.stage if self.guide else None

    @property
    def cards(self) -> list[Card]:
        """Those that are on screen."""
        return [*(self.stage or self.view).cards]

    @property
    def parts(self) -> list[Part]:
        """What a step could show of what is on screen."""
        if (stage := self.stage) is None:
            return parts_in(self.view)
        return [part for part in parts_in(stage) if not stage.backstage.isAncestorOf(part.widget)]

    def _show_editor(self) -> None:
        frame = self._window.state.frame
        lesson = frame.document.lesson if self.stage else None
        is_wanted = lesson is not None and lesson.id == self._window.author.edited
        if self.guide is None or (self.editor is None and not is_wanted):
            return
        if not is_wanted and self.editor and self.editor.isAncestorOf(self._window.focusWidget()):
            self.setFocus()
        if self.editor is None:
            from .author.editor import LessonEditor  # Not needed to open the window.

            self.editor = LessonEditor(self._theme, self._window)
            self.editor.turned.connect(self._show_editor)
            self._columns.insertWidget(0, self.editor)
        # The preview takes the room that is left. For work on the figures, its words give way too.
        if is_wanted:
            self.guide.setMinimumWidth(1)
            self.editor.show()
            self.editor.present(frame)
        else:
            self.editor.hide()
            self.guide.setMinimumWidth(0)
        self.guide.panel.setVisible(not (is_wanted and self.editor.is_on_figures))

    def present(self, frame: Frame) -> None:
        if is_guided(frame.document, frame.options):
            self._present_step(frame)
        else:
            self._present_workbench(frame)

    def _present_step(self, frame: Frame) -> None:
        from .guide.guide import LessonGuide  # Not needed to open the window.

        if self.guide is None:
            self.guide = LessonGuide(self._theme, self._window, self)
            self._rows.addWidget(self.guide)
        if not self.workbench.isHidden():
            self.setFocus()
            self.workbench.hide()
            self.guide.show()
        self.commands.present(frame)
        self.guide.present(frame)
        assert self.guide.stage is not None
        self.playback.follow(self.guide.stage.view, frame)
        self._show_editor()

    def _present_workbench(self, frame: Frame) -> None:
        if self.guide is not None and self.workbench.isHidden():
            self.setFocus()
            self.guide.strike()
            self.guide.hide()
            self._show_editor()  # It goes first, since there is no room for it beside the workbench.
            self.workbench.show()
        view = (self._stand_in_for if frame.lacks_examples else self.view_named)(frame.options.view)
        if view is not self.view:
            # Otherwise the focus would fall to some button, and Space would press that.
            self.setFocus()
            self._stack.setCurrentWidget(view)
        for part in (self.commands, self.top_bar, self.lesson, view):
            part.present(frame)
        self.playback.follow(view, frame)

    def shut_down(self) -> None:
        """Stop drawing and working, before another workspace takes its place."""
        self._window.state.published.disconnect(self.present)
        if self.guide:
            self.guide.strike()
        for worker in self.findChildren(Worker):
            worker.shut_down()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.busy_bar.setGeometry(0, self.top_bar.sizeHint().height() - 2, self.width(), 4)
