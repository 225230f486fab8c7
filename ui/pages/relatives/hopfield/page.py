"""The Hopfield page: storing patterns, recalling one step by step, and the network's capacity."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from playground.project import Project
from playground.topics.relatives.recall import recall_of

from ....base.text import tr
from ....base.theme import Theme
from ....figures.notation import Notation
from ....panels.cards import Card
from ....panels.pages import Page
from ....panels.room import Room
from ....runtime.frame import Frame
from ....runtime.options import Options
from ....runtime.state import State
from ....widgets.controls import column, row, splitter
from ..working import Working
from .analyses import CAPACITY, PATH, link_in, own, recall_in, stop_in
from .controls import HopfieldControls
from .pictures import Gallery, PatternCanvas, StateCanvas
from .plots import CapacityPlot, EnergyPlot, WeightsPlot
from .walk import RecallWalk
from .wording import Wording

# The figures of each topic.
_SHOWN: dict[str, tuple[type, ...]] = {
    "store": (Gallery, PatternCanvas, WeightsPlot),
    "recall": (Gallery, StateCanvas, EnergyPlot),
    "capacity": (CapacityPlot,),
}


def _figures_for(options: Options) -> tuple[type, ...]:
    """The tiny network keeps its weights in view during a recall, for checking it by hand."""
    topic, is_tiny = own(options).topic, own(options).cue.patterns == "tiny"
    return (*_SHOWN[topic], WeightsPlot) if topic == "recall" and is_tiny else _SHOWN[topic]


class HopfieldPage(Page):
    analyses = (CAPACITY,)
    figure_choices = ("relatives.hopfield.topic",)
    named_figures: ClassVar = {
        **dict.fromkeys((Gallery, PatternCanvas, StateCanvas, WeightsPlot, EnergyPlot), ()),
        CapacityPlot: (CAPACITY.name,),
    }

    @classmethod
    def options_for(cls, figure: Any, options: Options, project: Project) -> Options:
        if figure in _figures_for(options):
            return options
        return options.changed(*PATH, topic=next(topic for topic, kinds in _SHOWN.items() if figure in kinds))

    @classmethod
    def walk_of(cls, figure: Any, frame: Frame) -> Iterator[tuple[Any, Options]]:
        options = own(frame.options)
        if options.topic == "recall" and figure in _figures_for(frame.options):
            for stop in recall_in(frame).stops(options.only_flips):
                yield figure, frame.options.changed(*PATH, stop=stop)

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._theme, self._state = theme, state
        self.controls, self.walk = HopfieldControls(theme, state), RecallWalk(theme, state)
        gallery, drawing, shown, weights = (
            Gallery(theme),
            PatternCanvas(theme),
            StateCanvas(theme),
            WeightsPlot(theme),
        )
        gallery.chosen.connect(self.controls.choose)
        drawing.painted.connect(self.controls.paint)
        shown.painted.connect(self._spoil)
        weights.chosen.connect(lambda link: state.look_within(*PATH, link=tuple(link)))
        shares = {
            gallery: 26,
            drawing: 34,
            shown: 36,
            weights: 38,
            EnergyPlot(theme): 36,
            CapacityPlot(theme): 50,
        }
        self._all_cards = [Card(figure) for figure in shares]
        widths: dict[QWidget, int] = dict(zip(self._all_cards, shares.values(), strict=True))
        self.cards = []
        figures = splitter(theme, "hopfield-figures", Qt.Orientation.Horizontal, widths)
        figures.setMinimumHeight(theme.px(220))
        self.working = Working(theme)
        self.working.setMinimumHeight(theme.px(110))
        self._rows = Room(theme, "hopfield-rows", figures, self.working, 30)
        self.working.height_needed.connect(self._give_room)
        right = column(self.walk, self._rows, spacing=theme.px(8))
        right.setStretch(1, 1)
        layout = row(self.controls, right, spacing=theme.px(10))
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _give_room(self, height: int) -> None:
        options = own(self._state.frame.options)
        self._rows.give(height, (options.topic, options.cue.patterns, self.width()), None)

    def _explain(self, frame: Frame) -> None:
        """The arithmetic of the chosen weight, or of the recall's stop."""
        colors = {tone: self._theme.hex(tone) for tone in ("forward", "muted")}
        wording, recall = Wording(Notation(frame.project, frame.options.letters, 2, colors)), recall_in(frame)
        if own(frame.options).topic == "store":
            self.working.explain(wording.weight(recall.network, *link_in(frame)))
        else:
            self.working.explain(wording.stop(recall, stop_in(frame)))

    def _spoil(self, units: Sequence[int], value: float, _: object) -> None:
        """The state that is shown, with this change, becomes the start of a new recall."""
        options = own(self._state.options)
        recall = recall_of(self._state.project.memories, options.cue)
        state = recall.state_at(options.stop)
        state[[unit for unit in units if unit < len(state)]] = value
        self.walk.set_playing(False)
        self.controls.change_cue(by_hand=recall.by_hand_for(state))

    def why_no_play(self, frame: Frame) -> str:
        return (
            ""
            if own(frame.options).topic == "recall"
            else tr("Play steps through a recall. Choose Recalling first.")
        )

    def present(self, frame: Frame) -> None:
        self.bar = self.walk if own(frame.options).topic == "recall" else None
        kinds = _figures_for(frame.options)
        self.cards = [card for card in self._all_cards if isinstance(card.figure, kinds)]
        for card in self._all_cards:
            card.setVisible(card in self.cards)
        super().present(frame)
        self.controls.present(frame)
        self.walk.present(frame)
        self.working.setVisible(own(frame.options).topic != "capacity")
        self._explain(frame)
