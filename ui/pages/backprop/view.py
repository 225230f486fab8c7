"""The Backprop view: its cards, and the controls that move along the walk from stop to stop."""

from collections.abc import Mapping
from typing import Any, ClassVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent

from playground.course.practice.questions import can_ask
from playground.messages import mark
from playground.project import Project
from playground.topics.backprop.stops import Stop, locate
from playground.topics.backprop.walk import trace_example

from ...base.text import tr
from ...base.theme import Theme
from ...panels.cards import Card, GraphCard
from ...panels.stepper import Stepper
from ...panels.timeline import Timeline
from ...runtime.frame import Frame
from ...runtime.options import DIGITS
from ...runtime.state import State
from ...runtime.views import PageDeclaration
from ...widgets.choices import Choice, translated
from ...widgets.controls import button, column, panel, row, splitter
from .activation_plot import ActivationPlot
from .example_card import ExampleCard, ExampleImage, ExamplePlot
from .graph import BackpropGraph
from .penalty_wording import has_long_working
from .practice_card import PracticeCard
from .working import Working

_STRIDES = {"weight": mark("by weight"), "node": mark("by node"), "layer": mark("by layer")}
_STRIDES_ON_MAPS = {
    "weight": mark("by weight"),
    "node": mark("by position"),
    "map": mark("by map"),
    "layer": mark("by layer"),
}
# The least height of the lower card: for formulas alone, and with grids of numbers or long penalties.
_LEAST_HEIGHTS = (206, 244)
_HEIGHT_FOR_FOLDED_FORM_AND_ACTIVATION = 780
# The height that the cards at the side need.
_HEIGHT_FOR_ONE_PLOT, _HEIGHT_FOR_TWO_PLOTS = 220, 286


class BackpropView(Stepper, PageDeclaration):
    named_figures: ClassVar = dict.fromkeys((BackpropGraph, ExamplePlot, ActivationPlot), ())

    @classmethod
    def stand_ins(cls, project: Project) -> Mapping[Any, Any]:
        return {ExamplePlot: ExampleImage} if project.dataset.image else {}

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme))
        self._state, px = state, theme.px
        self.graph = BackpropGraph(theme)
        self.graph.stop_chosen.connect(lambda stop: state.look(stop=stop))
        self.network = GraphCard(self.graph)
        self.example = ExampleCard(theme, state, self.graph)
        self.activation = Card(ActivationPlot(theme))
        self.working = Working(theme, state)
        self.stride = Choice(tr("Step size"), translated(_STRIDES)).fitted()
        self.stride.chosen.connect(lambda stride: state.look(stride=stride))
        decimals = {count: tr("{count} decimals", count=count) for count in DIGITS}
        self.digits = Choice(tr("Digits"), decimals, "slim").fitted()
        self.digits.chosen.connect(lambda digits: state.look(digits=digits))
        books = {"prml": tr("PRML letters"), "nndl": tr("NNDL letters")}
        self.letters = Choice(tr("Letters"), books, "slim").fitted()
        self.letters.chosen.connect(lambda letters: state.look(letters=letters))
        for choice in (self.digits, self.letters):
            choice.chosen.connect(lambda: self.setFocus() if state.frame.quiz else None)
        self.network.header.insertWidget(2, self.digits)
        self.network.header.insertWidget(3, self.letters)
        self.apply = button(tr("Apply update"), self._apply)
        self.apply.setToolTip(tr("Give the network the weights that this example’s update leads to."))

        self.practice = button(tr("Practice"), self._toggle_practice, "chip")
        self.practice.setCheckable(True)
        self.practice.setToolTip(tr("Hide each next number, and work it out yourself."))
        self.practice_card = PracticeCard(theme, state)
        self.practice_card.hide()

        transport = row(
            *self.buttons.values(),
            self.stride,
            self.timeline,
            self.counter,
            self.practice,
            self.apply,
            spacing=px(5),
            margins=(px(14), px(5), px(14), px(5)),
        )
        lower = self._lower = panel(column(transport, panel(look="rule"), self.working, spacing=0), "card")
        lower.setMinimumHeight(px(_LEAST_HEIGHTS[0]))
        plots = panel(column(self.example, self.practice_card))
        side = splitter(theme, "step-plots", Qt.Orientation.Vertical, {plots: 57, self.activation: 43})
        # This is less than the cards ask for, which would push the window off a small screen.
        side.setMinimumSize(px(290), px(_HEIGHT_FOR_ONE_PLOT))
        upper = splitter(theme, "step-cards", Qt.Orientation.Horizontal, {self.network: 75, side: 25})
        self.setLayout(column(splitter(theme, "step-rows", Qt.Orientation.Vertical, {upper: 71, lower: 29})))

    @property
    def cards(self) -> list[Card]:
        """The prediction at the example is one of the answers, so practice mode hides its card."""
        example = [] if self._state.frame.quiz else [self.example]
        return [self.network, *example, self.activation]

    @property
    def _count(self) -> int:
        walk = self._state.frame.walk
        return len(walk.stops) if walk else 1

    def present(self, frame: Frame) -> None:
        assert frame.walk is not None
        architecture = frame.project.network.architecture
        is_long = architecture.image is not None or has_long_working(frame.project)
        self._lower.setMinimumHeight(self._theme.px(_LEAST_HEIGHTS[is_long]))
        self.stride.offer(translated(_STRIDES_ON_MAPS if architecture.windows(1) else _STRIDES))
        self._show_practice(frame)
        for card in self.cards:
            card.present(frame)
        self._make_room_for_example()
        self.working.present(frame)
        self._offer_focus()
        index, count = frame.walk.index, len(frame.walk.stops)
        self.timeline.show_stop(frame.walk.stops, index)
        self._show_counter(index, count)
        if self._state.is_current:
            options = frame.options
            self.stride.show_value(options.stride if options.stride in self.stride.choices else "layer")
            self.practice.setChecked(options.practice.on)
            self.digits.show_value(options.digits)
            self.letters.show_value(options.letters)

    def _show_practice(self, frame: Frame) -> None:
        quiz = frame.quiz
        self.example.setHidden(quiz is not None)
        self.practice_card.setHidden(quiz is None)
        # Questions come one number at a time, at the student's pace.
        is_asking = quiz is not None and can_ask(quiz.walk.trace)
        for control in (self.stride, self.buttons["play"]):
            control.setHidden(is_asking)
        self.buttons["play"].defaultAction().setEnabled(not is_asking)
        if is_asking:
            self._set_autoplay(False)
        if not quiz:  # Otherwise the focus would pass to some button, and Space would press that one.
            self.working.answer.field.clearFocus()
        # A click on the graph or the timeline leaves the keyboard with the answer.
        self.setFocusProxy(self.working.answer.field if quiz else None)  # type: ignore[arg-type]
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus if quiz else Qt.FocusPolicy.NoFocus)
        if quiz:
            self.practice_card.present(quiz)

    def _offer_focus(self) -> None:
        """Give the focus to the answer field, unless the user is at some other control."""
        focused = self.window().focusWidget()
        is_free = focused is None or focused.isAncestorOf(self)
        if self._state.frame.quiz and is_free:
            self.working.answer.field.setFocus()

    def _toggle_practice(self) -> None:
        is_on = self.practice.isChecked()
        self._state.look_within("practice", on=is_on)
        if is_on:
            self._state.set_playing(False)
            self._state.when_current(self.working.answer.field.setFocus)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._offer_focus)

    def _make_room_for_example(self) -> None:
        px = self._theme.px
        needed = self._lower.minimumHeight() + px(_HEIGHT_FOR_TWO_PLOTS)
        shows_example = not (self.example.isHidden() or self._state.frame.quiz)
        if shows_example and self.example.figure is self.example.folded:
            needed = px(_HEIGHT_FOR_FOLDED_FORM_AND_ACTIVATION)
        self.activation.setHidden(self.height() < needed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room_for_example()

    def _go_to(self, index: int) -> None:
        walk = self._state.frame.walk
        self._state.look(stop=walk.stops[min(max(index, 0), self._count - 1)] if walk else Stop())

    def _move(self, steps: int) -> None:
        # Count from the stop last asked for, not from the one on screen, so that no quick key press is lost.
        if walk := self._state.frame.walk:
            self._go_to(locate(walk.stops, self._state.options.stop) + steps)

    def _apply(self) -> None:
        example = self._state.options.example
        self._state.pause_and_change(lambda project: trace_example(project, example)[0].applied())
        self._go_to(0)
        self._state.informed.emit(tr("The update is applied. The walk starts over with the new weights."))
