"""What the pages of the Hessian view have in common."""

from typing import Any

from msgspec import structs
from PySide6.QtWidgets import QWidget

from ...frame import Frame
from ...state import State
from ...widgets.figure import Card


def set_hessian(state: State, **changes: Any) -> None:
    state.look(hessian=structs.replace(state.options.hessian, **changes))


class Page(QWidget):
    cards: list[Card]

    def present(self, frame: Frame) -> None:
        for card in self.cards:
            card.present(frame)
