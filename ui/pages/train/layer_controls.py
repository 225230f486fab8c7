"""The controls above the layers of the network drawing, and the menus that add or change a layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from playground.data.sources import Bundled
from playground.network import editing
from playground.network.activations import ACTIVATION_LABELS
from playground.network.architecture import MAX_HIDDEN_LAYERS, Architecture
from playground.network.editing import Edit
from playground.network.heads.mixture import MAX_COMPONENTS
from playground.network.layers import LAYER_KINDS, Dense, Layer, Subsampling, WeightedLayer
from playground.network.layers.base import MAX_HIDDEN_UNITS
from playground.network.maps import MAX_KERNEL
from playground.project import Project
from playground.topics.density.least_squares import has_fixed_rate
from playground.topics.problems import with_source

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...figures.network.geometry import Geometry
from ...panels.activation_choice import ActivationChoice
from ...panels.network_menu import NetworkMenu
from ...runtime.state import State
from ...widgets.choices import Choice, translated
from ...widgets.controls import column, icon_button, on_click, panel, row
from ...widgets.number_field import NumberField
from .addition_controls import add_addition_entries

_SIDES = {side: f"{side} × {side}" for side in range(1, MAX_KERNEL + 1)}
HEADER_HEIGHT = 90


def add_edit(
    menu: QMenu, state: State, text: str, edit: Callable[[Architecture], Edit], checked: bool | None = None
) -> None:
    action = menu.addAction(text, lambda: state.edit_network(edit))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))


def _with_new_layer(number: int, kind: str, old: Architecture) -> Edit:
    """The new layer copies the size and the activation of its neighbor."""
    with_units = [layer for layer in old.hidden[: max(number - 1, 1)] if isinstance(layer, WeightedLayer)]
    neighbor = with_units[-1] if with_units else Dense(8 if old.image else 4)
    model = Dense(max(neighbor.size, 2), neighbor.activation)
    return editing.insert_layer(old, number, LAYER_KINDS[kind].like(model))


def _kinds() -> dict[str, str]:
    return {name: tr(kind.label) for name, kind in LAYER_KINDS.items()}


def _insert_layer(state: State, number: int, button: QWidget) -> None:
    """After an image or a layer of maps, a menu offers the kinds of layer. Elsewhere it is a dense one."""
    if not state.project.network.architecture.shapes[number - 1]:
        state.edit_network(partial(_with_new_layer, number, "dense"))
        return
    menu = NetworkMenu(button, state)
    for kind, text in _kinds().items():
        add_edit(menu, state, tr("Add: {kind}", kind=text), partial(_with_new_layer, number, kind))
    menu.popup(button.mapToGlobal(button.rect().bottomLeft()))


def add_kind_entries(menu: QMenu, state: State, number: int) -> None:
    architecture = state.project.network.architecture
    layer = architecture.layer(number)
    for kind, text in _kinds().items():
        edit = partial(editing.change_kind, number=number, kind=kind)
        add_edit(menu, state, text, edit, kind == layer.kind)
    menu.addSeparator()
    if architecture.image is None:
        digits = partial(state.replace_problem, partial(with_source, Bundled("digits")))
        menu.addAction(tr("Convolution needs images: open the digits"), digits)
    if (windows := architecture.windows(number)) is None:
        return
    title = tr("Kernel: {side} × {side}") if layer.has_weights else tr("Window: {side} × {side}")
    strides, paddings = {n: str(n) for n in _SIDES}, {n: str(n) for n in range(windows.kernel)}
    offers = {
        "kernel": (title.format(side=windows.kernel), _SIDES),
        "stride": (tr("Stride: {stride}", stride=windows.stride), strides),
        "padding": (tr("Padding: {padding}", padding=windows.padding), paddings),
    }
    for field, (title, values) in offers.items():
        if field in layer.settings:
            choices = menu.addMenu(title)
            for value, text in values.items():
                change: dict[str, Any] = {field: value}
                edit = partial(editing.change_layer, number=number, **change)
                add_edit(choices, state, text, edit, value == layer.settings[field])


class LayerControls(QWidget):
    """The controls above one hidden layer."""

    def __init__(self, theme: Theme, state: State, layer: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._layer, px = state, layer, theme.px

        def edit(how: Callable[..., Edit], field: str) -> Callable[[Any], None]:
            return lambda value: state.edit_network(lambda old: how(old, layer, **{field: value}))

        grow = edit(editing.grow_layer, "units")
        # The title is wider than the other controls, so it is a child of the drawing itself.
        self.kind = QToolButton(parent)
        self.kind.setProperty("look", "view")
        self.kind.setStyleSheet("padding: 0")
        self.kind.setFixedSize(px(108), px(22))
        self.kind.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.kind.setAccessibleName(tr("Kind of layer {n}", n=layer))
        on_click(self.kind, self._offer_kinds)
        self.fewer = icon_button(theme, "minus", "", partial(grow, -1), "round", 24)
        self.more = icon_button(theme, "plus", "", partial(grow, 1), "round", 24)
        self.units = NumberField("", 1, MAX_HIDDEN_UNITS, look="size")
        self.units.entered.connect(edit(editing.resize_layer, "size"))
        self.activation = ActivationChoice(
            tr("Activation of layer {n}", n=layer), translated(ACTIVATION_LABELS), state, layer
        )
        self.activation.chosen.connect(edit(editing.change_layer, "activation"))
        self.units.setObjectName(f"units-{layer}")
        self.activation.setObjectName(f"activation-{layer}")
        self.side = Choice(tr("Window of layer {n}", n=layer), _SIDES, "slim")
        self.side.chosen.connect(edit(editing.change_layer, "kernel"))
        pools = {
            name: tr(kind().function_label)
            for name, kind in LAYER_KINDS.items()
            if issubclass(kind, Subsampling)
        }
        self.pooling = Choice(tr("Subsampling of layer {n}", n=layer), pools, "slim")
        self.pooling.chosen.connect(edit(editing.change_kind, "kind"))
        self.more.setObjectName(f"add-unit-{layer}")
        self.side.setObjectName(f"window-{layer}")
        sizes = row(self.fewer, self.units, self.more, spacing=0)
        self._of_units = panel(column(sizes, self.activation, spacing=px(5)))
        self._of_subsampling = panel(column(self.side, None, self.pooling, spacing=0))
        self.setLayout(row(self._of_units, self._of_subsampling, spacing=0))
        self.setFixedSize(px(86), self._of_units.sizeHint().height())
        self._of_subsampling.hide()
        self._shown: Layer | None = None

    def place(self, x: float | None, top: int) -> None:
        """Center the title button and the controls on `x`, or hide them if `x` is None."""
        for widget, y in ((self.kind, 0), (self, top)):
            widget.setVisible(x is not None)
            if x is not None:
                widget.move(round(x - widget.width() / 2), y)

    def _offer_kinds(self) -> None:
        menu = NetworkMenu(self, self._state)
        add_kind_entries(menu, self._state, self._layer)
        menu.addSeparator()
        add_addition_entries(menu, self._state, self._layer)
        add_edit(menu, self._state, tr("Remove the layer"), partial(editing.remove_layer, number=self._layer))
        menu.popup(self.kind.mapToGlobal(self.kind.rect().bottomLeft()))

    def present(self, project: Project) -> None:
        architecture = project.network.architecture
        layer, windows = architecture.layer(self._layer), architecture.windows(self._layer)
        self.units.show_value(architecture.width(self._layer))
        self.activation.show_value(layer.activation)
        self.side.show_value(windows and windows.kernel)
        self.pooling.show_value(layer.kind)
        # The heading depends on the whole network: the same layer can be a step, a round or neither.
        self.kind.setText(names.layer_heading(project, self._layer) + " ▾")
        if layer != self._shown:
            self._shown = layer
            self._describe(layer, windows is not None)

    def _describe(self, layer: Layer, has_maps: bool) -> None:
        number = self._layer
        self._of_units.setVisible(layer.has_weights)
        self._of_subsampling.setVisible(isinstance(layer, Subsampling))
        self.pooling.closed_text = tr("max") if layer.kind == "maximum" else ""
        self.activation.setToolTip(self.activation.choices[layer.activation])
        self.kind.setToolTip(
            tr(
                "Change the kind of layer {n}, its kernel, or its dropout, normalization and residual link",
                n=number,
            )
        )
        of_units = tr("Remove a unit from layer {n}"), tr("Add a unit to layer {n}"), tr("Units in layer {n}")
        of_maps = tr("Remove a map from layer {n}"), tr("Add a map to layer {n}"), tr("Maps in layer {n}")
        texts = of_maps if has_maps else of_units
        for widget, text in zip((self.fewer, self.more, self.units), texts, strict=True):
            widget.setAccessibleName(text.format(n=number))
            widget.setToolTip(widget.accessibleName())


def choose_head(state: State, head: str) -> None:
    state.change(lambda project: project.with_head(head))
    if head == "mixture" and has_fixed_rate(state.project):
        state.informed.emit(
            tr("A fixed learning rate overshoots once the widths get narrow: try Adam or BFGS.")
        )


class ComponentCount(QWidget):
    """Sets the number of components of a mixture density."""

    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()

        def add(count: int) -> None:
            state.change(lambda old: old.with_head("mixture", old.experiment.head_components + count))

        self.fewer = icon_button(theme, "minus", tr("Remove a component"), partial(add, -1), "round", 24)
        self.more = icon_button(theme, "plus", tr("Add a component"), partial(add, 1), "round", 24)
        self.count = NumberField(tr("Components of the mixture density"), 1, MAX_COMPONENTS, look="size")
        self.count.setToolTip(
            tr("Each component is a Gaussian. Another number draws the output weights anew.")
        )
        self.count.entered.connect(lambda count: state.change(lambda old: old.with_head("mixture", count)))
        self.setLayout(row(self.fewer, self.count, self.more, spacing=0))
        self.setFixedSize(theme.px(86), self.sizeHint().height())

    def present(self, project: Project) -> None:
        self.setVisible(project.objective.head.is_density)
        self.count.show_value(project.experiment.head_components)


class LayerHeader:
    """Makes the controls of all layers, and keeps each above its column of the drawing."""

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
        """Move the controls above the layers of this drawing, or hide them if there is no drawing."""
        self.output_function.setVisible(geometry is not None)
        if geometry is self._placed_for:
            return
        self._placed_for, px = geometry, self._theme.px
        x = [column.x for column in geometry.columns] if geometry else []
        hidden = len(x) - 2
        while len(self.insert_buttons) <= hidden:
            self._add_layer(len(self.insert_buttons) + 1)
        for index, insert in enumerate(self.insert_buttons):
            insert.setVisible(index <= hidden < MAX_HIDDEN_LAYERS)
            self.layer_controls[index].place(x[index + 1] if index < hidden else None, px(24))
            if index <= hidden:
                insert.move(round((x[index] + x[index + 1] - insert.width()) / 2), px(26))
        for widget, top in ((self.output_function, 53), (self.components, 24)) if x else ():
            widget.move(round(x[-1] - widget.width() / 2), px(top))

    def _add_layer(self, number: int) -> None:
        def insert() -> None:
            _insert_layer(self._state, number, button)

        button = icon_button(self._theme, "plus", tr("Add a layer here"), insert, "insert", 20)
        button.setParent(self._drawing)
        self.insert_buttons.append(button)
        self.layer_controls.append(LayerControls(self._theme, self._state, number, self._drawing))
