"""The Example card of a recurrent or graph network, which shows the folded form in place of a slice."""

from playground.network.families import family_of
from playground.network.links import Link
from playground.topics.backprop.stops import Phase, link_stop

from ...base.theme import Theme
from ...figures.figure import Figure
from ...figures.network.canvas import GraphCanvas
from ...figures.network.folded import FoldedFigure
from ...runtime.frame import Frame
from ...runtime.state import State
from .example_card import ExampleCard


class FoldedExampleCard(ExampleCard):
    def __init__(self, theme: Theme, state: State, unrolled: GraphCanvas) -> None:
        super().__init__(theme, state)
        self.folded = FoldedFigure(theme)
        self.folded.follow(unrolled)
        self.folded.link_chosen.connect(self._go_to_gradient)
        self._stack.addWidget(self.folded)
        self.watch(self.folded)
        self.is_folded = False

    def present(self, frame: Frame) -> None:
        self.is_folded = family_of(frame.project.network.architecture) is not None
        self.folded.frame = None  # Until it is shown again, it has no family to look links up in.
        super().present(frame)

    def switch_to(self, figure: Figure) -> None:
        super().switch_to(self.folded if self.is_folded else figure)

    def _go_to_gradient(self, link: Link) -> None:
        phase = Phase.UPDATE if self._state.options.stop.phase == Phase.UPDATE else Phase.GRADIENT
        self._state.look(stride="weight", stop=link_stop(self._state.project.network, phase, link))
