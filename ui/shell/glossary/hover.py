"""Shows the glossary's sentences as tooltips anywhere in the window, and opens the glossary."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QHoverEvent
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QGraphicsView, QToolTip, QWidget

from ...figures.figure import Figure

if TYPE_CHECKING:
    from ..window import MainWindow

_TIP_WIDTH = 300


class _Tips(QObject):
    """Answers the request for a tooltip, if the glossary has something to add to the widget's own."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and not watched.property("is_list"):
            watched.removeEventFilter(self)
        if not (event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent)):
            return False
        from .explaining import explain_widget, tooltip  # Not needed to open the window.

        assert isinstance(watched, QWidget)
        window = self._window
        explanation = explain_widget(watched, event.pos(), window.state.options)
        if explanation.entries:
            words = tooltip(explanation, window.theme.px(_TIP_WIDTH), watched.window() is window)
            QToolTip.showText(event.globalPos(), words, watched)
        return bool(explanation.entries)


class HoverHelp(QObject):
    """Follows the pointer, and watches only the widget under it.

    A filter on the whole application would call Python for every event of every frame.
    """

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._tips = window, _Tips(window)
        # Where the pointer is in the window, unless the focus has moved since.
        self._pointer: QPoint | None = None
        self._follow(window)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._note_focus)

    def _follow(self, top: QWidget) -> None:
        top.setAttribute(Qt.WidgetAttribute.WA_Hover)
        top.installEventFilter(self)

    def _note_focus(self) -> None:
        self._pointer = None
        if isinstance(top := QApplication.activeWindow(), QDialog):
            self._follow(top)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.HoverLeave:
            self._pointer = None
        elif event.type() == QEvent.Type.HoverMove and isinstance(event, QHoverEvent):
            assert isinstance(watched, QWidget)
            place = event.position().toPoint()
            self._pointer = place if watched is self._window else None
            # PySide keeps a trace of each child that is found, for as long as the widget that was asked.
            asked = self._window.workspace if watched is self._window else watched
            self._watch(asked.childAt(asked.mapFrom(watched, place)))
        return False

    def _watch(self, widget: QWidget | None) -> None:
        # A figure has its own read-out.
        if widget is None or isinstance(widget, Figure) or isinstance(widget.parentWidget(), QGraphicsView):
            return
        widget.installEventFilter(self._tips)
        if isinstance(widget, QComboBox):  # Its open list is another window.
            items = widget.view().viewport()
            items.setProperty("is_list", True)
            items.installEventFilter(self._tips)

    def open_glossary(self) -> None:
        """Open it at what is under the pointer, or else at what has the focus."""
        from .dialog import GlossaryDialog  # Not needed to open the window.
        from .explaining import explain_widget
        from .lookup import entries_in

        window, places = self._window, list[tuple[QWidget, QPoint]]()
        if self._pointer is not None and (under := window.childAt(self._pointer)):
            places.append((under, under.mapFrom(window, self._pointer)))
        if focused := window.focusWidget():
            places.append((focused, focused.rect().center()))
        explanations = (explain_widget(*place, window.state.options) for place in places)
        found = (entry for each in explanations for entry in each.entries or entries_in(each.name))
        GlossaryDialog(window.theme, window.student.start, next(found, None), window).open()
