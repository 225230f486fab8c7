"""The page, put together."""

from ....state import State
from ....theme import Theme
from ....widgets.figure import Figure
from ....widgets.pages import Page

# Each figure that the command line can plot, with the names of the analyses that it draws.
FIGURES: dict[type[Figure], tuple[str, ...]] = {}


class InvariancePage(Page):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self.cards = []
