"""A λ for the weights and another for the biases of each layer. They change the user's objective."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from playground.project import Project
from playground.topics.regularization.prior_draws import weighted_layers, with_layer_strength

from ....base.text import tr
from ....base.theme import Theme
from ....figures.names import layer_name
from ....runtime.state import State
from ....widgets.choices import NumberChoice
from ....widgets.controls import clear, label

STRENGTHS = (1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1, 1.0)


class LayerStrengths(QWidget):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state = state
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(theme.px(4))
        for place in (1, 2):
            self._grid.setColumnStretch(place, 1)
        # By layer, and "weights" or "biases".
        self.fields: dict[tuple[int, str], NumberChoice] = {}
        self._layers: list[int] = []

    def _build(self, project: Project) -> None:
        clear(self._grid)
        self.fields = {}
        for place, heading in enumerate((tr("λ, weights"), tr("λ, biases")), 1):
            self._grid.addWidget(label(heading, "small"), 0, place)
        for line, layer in enumerate(self._layers, 1):
            name = layer_name(project, layer)
            self._grid.addWidget(label(str(layer), "muted"), line, 0)
            parts = {
                "weights": tr("λ of the weights into {layer}", layer=name),
                "biases": tr("λ of the biases of {layer}", layer=name),
            }
            for place, (part, text) in enumerate(parts.items(), 1):
                field = self.fields[layer, part] = NumberChoice(text, (0.0, *STRENGTHS))
                field.setProperty("look", "slim")
                field.setToolTip(text)
                field.chosen.connect(partial(self._set, layer, part))
                field.refused.connect(self._state.noticed)
                self._grid.addWidget(field, line, place)

    def _set(self, layer: int, part: str, strength: float) -> None:
        self._state.change(lambda project: with_layer_strength(project, layer, **{part: strength}))

    def present(self, project: Project) -> None:
        architecture = project.network.architecture
        if (layers := weighted_layers(architecture)) != self._layers:
            self._layers = layers
            self._build(project)
        for (layer, part), field in self.fields.items():
            field.show_value(getattr(project.experiment.regularization.prior_of(layer), part))
            field.setEnabled(part == "weights" or architecture.layer(layer).bias)
