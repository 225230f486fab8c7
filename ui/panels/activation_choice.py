"""The drop-down list for a layer's activation function."""

from collections.abc import Mapping

from ..base.text import tr
from ..runtime.state import State
from ..widgets.choices import Choice


class ActivationChoice(Choice):
    """A list of activations whose last entry opens the explorer."""

    def __init__(self, name: str, activations: Mapping[str, str], state: State, layer: int) -> None:
        super().__init__(name, activations, "slim")
        self._state, self._layer = state, layer
        self.insertSeparator(self.count())
        self.addItem(tr("Explore…"))
        self.activated.disconnect()  # `Choice` would take the last entry for an activation.
        self.activated.connect(self._take)

    def _take(self, index: int) -> None:
        if index < len(self.choices):
            self.chosen.emit(list(self.choices)[index])
        else:
            self._state.exploring_asked.emit(self._layer)
