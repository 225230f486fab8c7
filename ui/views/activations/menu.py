"""The way into the explorer from the activation menus."""

from collections.abc import Mapping

from playground.analysis.activation_curves import ORIGINALS
from playground.analysis.activation_layer import candidate_of
from playground.network.activations import ACTIVATIONS, MAXOUT

from ...state import State
from ...text import tr
from ...widgets.choices import Choice
from .options import MOST_BETA, MOST_GAMMA
from .steering import look, with_piece_count


def explore(state: State, layer: int) -> None:
    """Open the view on this layer, with its activation among those shown."""
    architecture, options = state.project.network.architecture, state.options.activations
    name, _, pieces = candidate_of(architecture, layer)
    look(state, layer=layer, every_layer=False, chosen=tuple(dict.fromkeys((*options.chosen, name))))
    if name == MAXOUT:
        look(state, page="maxout", pieces=with_piece_count(options.pieces, pieces))
    else:
        look(state, page="functions", approximation=name if name in ORIGINALS else options.approximation)
        most = {"γ": MOST_GAMMA, "β": MOST_BETA}.get(ACTIVATIONS[name].parameter_name)
        if most and 0 <= (value := architecture.layer(layer).parameter_value) <= most:
            look(state, parameters=state.options.activations.parameters_with(name, value))
    state.look(view="activations")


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
            explore(self._state, self._layer)
