"""The page, put together."""

from ...state import State
from ...theme import Theme
from ...widgets.pages import Page


class GraphPage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.cards = []
