"""The Backprop view: its readings under one row of tabs and controls."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from playground.topics.backprop.stops import Stop

from ...base.text import tr
from ...base.theme import Theme
from ...panels.pages import PagedView
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import View
from ...runtime.walking import trace_of
from ...widgets.controls import button, icon_button
from .practice import switch
from .reading import Reading


class BackpropView(PagedView):
    def __init__(self, theme: Theme, state: State, view: View) -> None:
        super().__init__(theme, state, view)
        self._bars = QStackedWidget()
        self._bars.setFixedHeight(theme.px(40))
        self.practice = button(tr("Practice"), self._toggle_practice, "chip")
        self.practice.setCheckable(True)
        self.practice.setToolTip(tr("Hide each next number, and work it out yourself."))
        self.apply = button(tr("Apply update"), self._apply)
        self.apply.setToolTip(tr("Give the network the weights that this update leads to."))
        for unused in (self.used, self.status):
            unused.hide()
        self.top.setSpacing(theme.px(6))
        self.top.addWidget(self._bars, 1)
        name = tr("Type in a textbook’s exercise…")
        self.top.addWidget(icon_button(theme, "book-edit-outline", name, state.worked_example_asked.emit, ""))
        self.top.addWidget(self.practice)
        self.top.addWidget(self.apply)
        self.page_built.connect(self._take_bar)

    def _take_bar(self, page: QWidget) -> None:
        assert isinstance(page, Reading)
        self._bars.addWidget(page.bar)

    @property
    def reading(self) -> Reading:
        page = self._stack.currentWidget()
        assert isinstance(page, Reading)
        return page

    def present(self, frame: Frame) -> None:
        super().present(frame)
        self._bars.setCurrentWidget(self.reading.bar)
        if self._state.is_current:
            self.practice.setChecked(frame.options.practice.on)

    def why_no_play(self, frame: Frame) -> str:
        return tr("In practice you take each step yourself, so nothing plays.") if frame.quiz else ""

    def _toggle_practice(self) -> None:
        state = self._state
        if self.practice.isChecked():
            switch.start(state)
            state.when_current(lambda: self.reading.setFocus(), self)
        else:
            switch.stop(state)

    def _apply(self) -> None:
        options = self._state.options
        self._state.pause_and_change(lambda project: trace_of(project, options)[0].applied())
        self._state.look(stop=Stop())
        if options.on_batch and not options.practice.on:
            self._state.informed.emit(
                tr("The update is applied. The next batch goes through the new weights.")
            )
        else:
            self._state.informed.emit(tr("The update is applied. The walk starts over with the new weights."))
