"""The page, put together."""

from ....state import State
from ....theme import Theme
from ....widgets.figure import Figure
from ....widgets.pages import Page

FIGURES: dict[type[Figure], tuple[str, ...]] = {}


class PosteriorPage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.cards = []
