"""The controls of the reading: the bar that moves through its stages, and the slider for the nudge."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from playground.topics.backprop.choices import LARGEST_NUDGE

from ....base.text import tr
from ....base.theme import Theme
from ....panels.stepper import Stepper
from ....panels.timeline import Timeline
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import label, row
from ....widgets.key_pointer import KeepsArrows
from ..options import BackpropOptions
from .stages import STAGES, Place, Screen, place_in
from .wording import nudge_text

# Near 0 the steps are finer, so that the prediction can be seen to become exact.
_UPWARD = (0.001, 0.002, 0.005, *(n / 100 for n in range(1, round(100 * LARGEST_NUDGE) + 1)))
NUDGES = (*(-size for size in reversed(_UPWARD)), 0.0, *_UPWARD)


def wanted_place(state: State) -> Place:
    """The screen that was last asked for, which may not be drawn yet."""
    return place_in(state.options, state.project.network.architecture.depth)


class StageBar(Stepper):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, Timeline(theme, STAGES))
        self._state, self._screen = state, Screen("nudge", None)
        buttons = self.buttons("back", "next")
        self.setLayout(row(*buttons, self.timeline, self.counter, spacing=theme.px(5)))

    def present(self, frame: Frame) -> None:
        self._screen = screen = frame.reading
        index = screen.index_of(place_in(frame.options, frame.project.network.architecture.depth))
        self.timeline.show_place(Counter(place.stage for place in screen.places), index, screen.stage)
        self._show_counter(index, self._count)

    @property
    def _count(self) -> int:
        return len(self._screen.places)

    def _go_to(self, index: int) -> None:
        stage, layer = self._screen.places[min(max(index, 0), self._count - 1)]
        self._state.look_within(
            "backprop", "why", stage=stage, layer=layer, chosen_at=self._state.options.stop
        )

    def _move(self, steps: int) -> None:
        self._go_to(self._screen.index_of(wanted_place(self._state)) + steps)


class NudgeSlider(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self.slider, self._reading = QSlider(Qt.Orientation.Horizontal), label(look="title")
        self.slider.setRange(0, len(NUDGES) - 1)
        self.slider.setFixedWidth(theme.px(250))
        # After a drag, the arrow keys still move through the stages.
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName(tr("Nudge"))
        # A nudge goes either way from the middle, so the groove is not filled from the left.
        self.slider.setStyleSheet("QSlider::sub-page { background: transparent; }")
        self.slider.valueChanged.connect(
            lambda index: state.look_within("backprop", "why", nudge=NUDGES[index])
        )
        KeepsArrows(self.slider)
        self._reading.setFixedWidth(theme.px(62))
        self.setToolTip(tr("Try a small change of the weight. The network keeps its own weights."))
        self.setLayout(row(None, label(tr("Nudge Δw")), self.slider, self._reading, spacing=theme.px(8)))

    def present(self, frame: Frame) -> None:
        size = frame.options[BackpropOptions].why.nudge
        self._reading.setText(nudge_text(size))
        if self._state.is_current and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(min(range(len(NUDGES)), key=lambda index: abs(NUDGES[index] - size)))
