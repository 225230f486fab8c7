"""What the controls of all pages do."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.topics.activations.curves import ORIGINALS, Candidate, tangents_of_parabola
from playground.topics.activations.net_inputs import candidate_of
from playground.topics.activations.race import is_in_use, with_candidate

from ...base.text import tr
from ...runtime.frame import Frame
from ...runtime.state import State
from ...widgets.controls import on_click
from .analyses import changed_layers
from .options import MOST_BETA, MOST_GAMMA, ActivationsOptions, Piece
from .wording import NO_LAYER, full_name, target_name

# The maxout unit that is set by hand is drawn from minus this to plus this.
MAXOUT_REACH = 3.0


def look(state: State, **changes: Any) -> None:
    state.look_within("activations", **changes)


def with_piece_count(pieces: tuple[Piece, ...], count: int) -> tuple[Piece, ...]:
    """Another number of pieces is laid along a parabola, where each of them shows."""
    return pieces if count == len(pieces) else tangents_of_parabola(count, MAXOUT_REACH)


def explore(state: State, layer: int) -> None:
    """Open the view on this layer, with its activation among those shown."""
    architecture, options = state.project.network.architecture, state.options[ActivationsOptions]
    name, _, pieces = candidate_of(architecture, layer)
    look(state, layer=layer, every_layer=False, chosen=tuple(dict.fromkeys((*options.chosen, name))))
    if name == MAXOUT:
        look(state, page="maxout", pieces=with_piece_count(options.pieces, pieces))
    else:
        look(state, page="functions", approximation=name if name in ORIGINALS else options.approximation)
        most = {"γ": MOST_GAMMA, "β": MOST_BETA}.get(ACTIVATIONS[name].parameter_name)
        if most and 0 <= (value := architecture.layer(layer).parameter_value) <= most:
            look(state, parameters=state.options[ActivationsOptions].parameters_with(name, value))
    state.look(view="activations")


class UseButton(QPushButton):
    """Puts an activation into the layer."""

    def __init__(self, state: State, style: str) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("look", style)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._state, self._candidate = state, Candidate("tanh")
        on_click(self, self._use)

    def _use(self) -> None:
        state, candidate = self._state, self._candidate
        layers = changed_layers(replace(state.frame, options=state.options))
        if self.hasFocus():
            # It is about to be disabled; the focus would fall to the next button, and Space would press that.
            self.clearFocus()
        state.change(lambda project: with_candidate(project, layers, candidate))

    def offer(self, frame: Frame, candidate: Candidate) -> None:
        self._candidate, layers, target = candidate, changed_layers(frame), target_name(frame)
        is_used = is_in_use(frame.project.network.architecture, layers, candidate)
        self.setText(tr("In use") if is_used else tr("Use in {layer}", layer=target))
        self.setEnabled(bool(layers) and not is_used)
        self.setAccessibleName(tr("Use {name} in {layer}", name=full_name(candidate), layer=target))
        self.setToolTip(self.accessibleName() if layers else tr(NO_LAYER))
