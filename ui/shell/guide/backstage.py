"""A whole view that works out of sight, so that a step can borrow some of its cards and controls."""

from typing import Any

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QWidget,
)

from ...base.text import tr
from ...base.theme import Theme
from ...panels.cards import Card
from ...widgets.controls import column, detach

_CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
# A page hides some cards for lack of room, so it gets plenty.
_SIZE = (1700, 1100)


def controls_in(widget: QWidget) -> list[QWidget]:
    return [each for each in (widget, *widget.findChildren(QWidget)) if isinstance(each, _CONTROLS)]


def is_named(control: QWidget, name: str) -> bool:
    """By its English words, which may also be those that a screen reader says."""
    words = control.text().replace("&&", "&") if isinstance(control, QAbstractButton) else ""
    return name == control.objectName() or tr(name) in (control.accessibleName(), words)


class Backstage(QWidget):
    """Qt takes it for visible, so that all in it works as usual. But it lies outside its parent."""

    def __init__(self, theme: Theme, parent: QWidget, bar: QWidget, view: Any) -> None:
        super().__init__(parent)
        self.setProperty("is_backstage", True)
        self.setLayout(column(bar, view))
        width, height = map(theme.px, _SIZE)
        self.setGeometry(-2 * width, 0, width, height)

    def _likeliest(self, found: list[QWidget]) -> QWidget | None:
        """Of several with one name, a page shows only one at a time."""
        return min(found, key=lambda each: not each.isVisibleTo(self), default=None)

    def _with_object_name(self, name: str) -> list[QWidget]:
        return [*self.findChildren(QWidget, name)]

    def card(self, name: str) -> QWidget | None:
        """By the name of one of its figures. What holds no figure has an object name."""
        cards: list[QWidget] = [card for card in self.findChildren(Card) if card.has_figure(name)]
        return self._likeliest(cards or self._with_object_name(name))

    def control(self, name: str) -> QWidget | None:
        named = [each for each in controls_in(self) if is_named(each, name)]
        return self._likeliest(named or self._with_object_name(name))

    def put_away(self, widget: QWidget) -> None:
        detach(widget)
        widget.setParent(self)
