"""A figure that does not apply says why, and its card offers the click that makes it apply."""

from typing import Literal

from playground.messages import mark
from playground.topics.invariance.methods import Approach, obstacle

from ....base.text import tr
from ....figures.figure import Figure
from ....panels.cards import SwitchingCard
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.controls import button, column, row
from .commands import OFFERS

Offer = Literal["", "digits", "circle", "hold_out", "fits"]
_OFFER_LABELS: dict[Offer, str] = {
    "digits": mark("Load the digits"),
    "circle": mark("Load the circle"),
    "hold_out": mark("Hold out 30 % for validation"),
    "fits": mark("Train both"),
}


class Offering(Figure):
    offer: Offer = ""

    def decline(self, message: str, offer: Offer = "") -> None:
        self.message, self.offer, self.subtitle = message, offer, ""

    def applies(self, frame: Frame, approach: Approach, to_images: bool | None = None) -> bool:
        """`to_images` says which kind of data the figure can draw, if only one."""
        dataset = frame.project.dataset
        self.frame = frame
        if reason := obstacle(approach, dataset):
            self.decline(tr(reason), "digits" if approach == "convolution" or to_images else "circle")
        elif to_images and not dataset.image:
            self.decline(tr("This needs images, and these data are not images."), "digits")
        elif to_images is False and dataset.image:
            self.decline(tr("An image has too many inputs for a curve or a map."), "circle")
        else:
            self.decline("")
        return not self.message


class OfferCard(SwitchingCard):
    def __init__(self, state: State, *figures: Offering) -> None:
        super().__init__(*figures)
        self._offer: Offer = ""
        self.offer_button = button("", lambda: OFFERS[self._offer](state), "primary")
        # Below the message, which is centered.
        below = (0, figures[0].theme.px(110), 0, 0)
        self.message.setLayout(column(None, row(None, self.offer_button, None), None, margins=below))

    def present(self, frame: Frame) -> None:
        super().present(frame)
        assert isinstance(self.figure, Offering)
        self._offer = self.figure.offer if self.figure.message else ""
        self.offer_button.setVisible(bool(self._offer))
        if self._offer:
            self.offer_button.setText(tr(_OFFER_LABELS[self._offer]))
        if self.figure.message:
            self.caption.show_text("")
