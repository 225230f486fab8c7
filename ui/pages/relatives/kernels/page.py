"""The page."""

from ....base.theme import Theme
from ....panels.pages import Page
from ....runtime.state import State


class KernelsPage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.cards = []
