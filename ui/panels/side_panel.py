"""The column of controls at the left of a page, and number fields for it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from ..base.text import tr
from ..base.theme import Theme
from ..runtime.state import State
from ..widgets.choices import NumberChoice
from ..widgets.controls import Item, column, panel, scrolling


class SidePanel(QFrame):
    def __init__(self, theme: Theme, state: State, width: int = 216) -> None:
        super().__init__()
        self._theme, self._state = theme, state
        self.setProperty("look", "card")
        self.setFixedWidth(theme.px(width))

    def lay_out(self, items: Iterable[Item], *sections: QWidget, spacing: int = 7, gap: int = 10) -> None:
        """Stack the items, leave a gap, and put the folding sections below. The whole column scrolls."""
        px = self._theme.px
        top = column(*items, spacing=px(spacing), margins=(0, 0, 0, px(gap)))
        content = column(top, *sections, None, spacing=0, margins=(px(13), px(9), px(11), 0))
        self.setLayout(column(scrolling(panel(content)), margins=(1, px(3), 1, px(3))))


def number_choice(
    state: State,
    name: str,
    values: Iterable[float],
    chosen: Callable[[Any], object],
    words: Mapping[float, str] | None = None,
    look: str = "",
    whole: bool = False,
) -> NumberChoice:
    """A field that passes each number to `chosen`, and shows a notice if the text is not a number."""
    choice = NumberChoice(name, values, words, whole)
    choice.setProperty("look", look)
    choice.chosen.connect(chosen)
    choice.refused.connect(state.noticed)
    return choice


def count_choice(
    state: State,
    name: str,
    field: str,
    values: Iterable[int],
    least: int,
    most: int,
    set_options: Callable[..., object],
) -> NumberChoice:
    """A field for an option that is a whole number. Beyond its limits, a notice and the old value appear."""

    def take(value: int) -> None:
        is_allowed = least <= value <= most
        words = tr("“{name}” must be from {least:,} to {most:,}.", name=name, least=least, most=most)
        state.noticed.emit("" if is_allowed else words)
        set_options(**({field: value} if is_allowed else {}))

    return number_choice(state, name, values, take, whole=True)
