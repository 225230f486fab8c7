"""The way into the explorer from the activation menus."""

from collections.abc import Mapping

from ...state import State
from ...text import tr
from ...widgets.choices import Choice


class ActivationChoice(Choice):
    """A list of activations whose last entry opens the explorer."""

    def __init__(self, name: str, activations: Mapping[str, str], state: State, layer: int) -> None:
        super().__init__(name, activations, "slim")
        self._state, self._layer = state, layer
        self.insertSeparator(self.count())
        self.addItem(tr("Explore…"))
        self.activated.disconnect()  # That entry is no choice.
        self.activated.connect(self._take)

    def _take(self, index: int) -> None:
        if index < len(self.choices):
            self.chosen.emit(list(self.choices)[index])
        else:
            from .steering import explore  # Not needed to open the window.

            explore(self._state, self._layer)
