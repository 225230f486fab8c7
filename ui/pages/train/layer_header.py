"""The controls above the layers of the network drawing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from playground.network.architecture import MAX_HIDDEN_LAYERS
from playground.project import Project

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...figures.network.geometry import Geometry
from ...runtime.state import State
from ...widgets.choices import Choice
from ...widgets.controls import icon_button
from .components import ComponentCount, choose_head
from .layer_controls import LayerControls, insert_layer

HEADER_HEIGHT = 90


class LayerHeader:
    def __init__(self, theme: Theme, state: State, drawing: QWidget) -> None:
        self._theme, self._state, self._drawing = theme, state, drawing
        self.layer_controls: list[LayerControls] = []
        self.insert_buttons: list[QWidget] = []
        self.output_function = Choice(tr("Output function"), look="slim")
        self.output_function.setParent(drawing)
        self.output_function.setFixedWidth(theme.px(86))
        self.output_function.chosen.connect(partial(choose_head, state))
        self.components = ComponentCount(theme, state)
        self.components.setParent(drawing)
        self.components.hide()
        self._placed_for: Geometry | None = None

    def present(self, project: Project) -> None:
        architecture = project.network.architecture
        for controls in self.layer_controls[: len(architecture.hidden)]:
            controls.present(project)
        self.output_function.offer(names.head_names(project))
        function = names.function_name(project, architecture.depth)
        self.output_function.closed_text = tr("mixture") if project.objective.head.is_density else function
        self.components.present(project)
        self.output_function.show_value(project.experiment.head_for(project.dataset.task))

    def place(self, geometry: Geometry | None) -> None:
        """Over the layers of this drawing. None hides them."""
        self.output_function.setVisible(geometry is not None)
        if geometry is self._placed_for:
            return
        self._placed_for, px = geometry, self._theme.px
        x = [column.x for column in geometry.columns] if geometry else []
        hidden = len(x) - 2
        while len(self.insert_buttons) <= hidden:
            self._add_layer(len(self.insert_buttons) + 1)
        for index, (insert, controls) in enumerate(
            zip(self.insert_buttons, self.layer_controls, strict=True)
        ):
            insert.setVisible(index <= hidden < MAX_HIDDEN_LAYERS)
            controls.place(x[index + 1] if index < hidden else None, px(24))
            if index <= hidden:
                insert.move(round((x[index] + x[index + 1] - insert.width()) / 2), px(26))
        for widget, top in ((self.output_function, 53), (self.components, 24)) if x else ():
            widget.move(round(x[-1] - widget.width() / 2), px(top))

    def _add_layer(self, number: int) -> None:
        def insert() -> None:
            insert_layer(self._state, number, button)

        button = icon_button(self._theme, "plus", tr("Add a layer here"), insert, "insert", 20)
        button.setParent(self._drawing)
        self.insert_buttons.append(button)
        self.layer_controls.append(LayerControls(self._theme, self._state, number, self._drawing))
