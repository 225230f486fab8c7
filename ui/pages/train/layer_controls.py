"""The controls above a hidden layer, and the menu that changes its kind and its window."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from playground.data.sources import Bundled
from playground.network import editing
from playground.network.activations import ACTIVATION_LABELS
from playground.network.architecture import Architecture
from playground.network.editing import Edit
from playground.network.layers import LAYER_KINDS, Dense, Layer, Subsampling, WeightedLayer
from playground.network.layers.base import MAX_HIDDEN_UNITS
from playground.network.maps import MAX_KERNEL
from playground.project import Project
from playground.topics.problems import with_source

from ...base.text import tr
from ...base.theme import Theme
from ...figures import names
from ...panels.activation_choice import ActivationChoice
from ...panels.network_menu import NetworkMenu
from ...runtime.state import State
from ...widgets.choices import Choice, translated
from ...widgets.controls import column, icon_button, on_click, panel, row
from ...widgets.number_field import NumberField

_SIDES = {side: f"{side} × {side}" for side in range(1, MAX_KERNEL + 1)}


def add_edit(
    menu: QMenu, state: State, text: str, edit: Callable[[Architecture], Edit], checked: bool | None = None
) -> None:
    action = menu.addAction(text, lambda: state.edit_network(edit))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))


def _with_new_layer(number: int, kind: str, old: Architecture) -> Edit:
    """Like its neighbor, so that the network stays of one kind."""
    with_units = [layer for layer in old.hidden[: max(number - 1, 1)] if isinstance(layer, WeightedLayer)]
    neighbor = with_units[-1] if with_units else Dense(8 if old.image else 4)
    model = Dense(max(neighbor.size, 2), neighbor.activation)
    return editing.insert_layer(old, number, LAYER_KINDS[kind].like(model))


def _kinds() -> dict[str, str]:
    return {name: tr(kind.label) for name, kind in LAYER_KINDS.items()}


def insert_layer(state: State, number: int, button: QWidget) -> None:
    """After maps there is a choice of kinds."""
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
        add_edit(
            menu, state, text, partial(editing.change_kind, number=number, kind=kind), kind == layer.kind
        )
    menu.addSeparator()
    if architecture.image is None:
        digits = partial(state.replace_problem, partial(with_source, Bundled("digits")))
        menu.addAction(tr("Convolution needs images: open the digits"), digits)
    if (windows := architecture.windows(number)) is None:
        return
    title = tr("Kernel: {side} × {side}") if layer.has_weights else tr("Window: {side} × {side}")
    offers = {
        "kernel": (title.format(side=windows.kernel), _SIDES),
        "stride": (tr("Stride: {stride}", stride=windows.stride), {step: str(step) for step in _SIDES}),
        "padding": (
            tr("Padding: {padding}", padding=windows.padding),
            {n: str(n) for n in range(windows.kernel)},
        ),
    }
    for field, (title, values) in offers.items():
        if field in layer.settings:
            choices = menu.addMenu(title)
            for value, text in values.items():
                change: dict[str, Any] = {field: value}
                edit = partial(editing.change_layer, number=number, **change)
                add_edit(choices, state, text, edit, value == layer.settings[field])


class LayerControls(QWidget):
    def __init__(self, theme: Theme, state: State, layer: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._layer, px = state, layer, theme.px

        def edit(how: Callable[..., Edit], field: str) -> Callable[[Any], None]:
            return lambda value: state.edit_network(lambda old: how(old, layer, **{field: value}))

        grow = edit(editing.grow_layer, "units")
        self.kind = QToolButton()
        self.kind.setProperty("look", "view")
        self.kind.setStyleSheet("padding: 0")
        self.kind.setFixedSize(px(108), px(22))
        self.kind.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.kind.setAccessibleName(tr("Kind of layer {n}", n=layer))
        self.kind.setParent(parent)
        on_click(self.kind, self._offer_kinds)
        self.fewer = icon_button(theme, "minus", "", partial(grow, -1), "round", 24)
        self.more = icon_button(theme, "plus", "", partial(grow, 1), "round", 24)
        self.units = NumberField("", 1, MAX_HIDDEN_UNITS, look="size")
        self.units.entered.connect(edit(editing.change_layer, "size"))
        self.activation = ActivationChoice(
            tr("Activation of layer {n}", n=layer), translated(ACTIVATION_LABELS), state, layer
        )
        self.activation.chosen.connect(edit(editing.change_layer, "activation"))
        self.side = Choice(tr("Window of layer {n}", n=layer), _SIDES, "slim")
        self.side.chosen.connect(edit(editing.change_layer, "kernel"))
        pools = {
            name: tr(kind().function_label)
            for name, kind in LAYER_KINDS.items()
            if issubclass(kind, Subsampling)
        }
        self.summary = Choice(tr("Subsampling of layer {n}", n=layer), pools, "slim")
        self.summary.chosen.connect(edit(editing.change_kind, "kind"))
        sizes = row(self.fewer, self.units, self.more, spacing=0)
        self._of_units = panel(column(sizes, self.activation, spacing=px(5)))
        self._of_subsampling = panel(column(self.side, None, self.summary, spacing=0))
        self.setLayout(row(self._of_units, self._of_subsampling, spacing=0))
        self.setFixedSize(px(86), self._of_units.sizeHint().height())
        self._of_subsampling.hide()
        self._shown: Layer | None = None

    def place(self, x: float | None, top: int) -> None:
        """Under its title, which is wider than the rest. None hides it."""
        for widget, y in ((self.kind, 0), (self, top)):
            widget.setVisible(x is not None)
            if x is not None:
                widget.move(round(x - widget.width() / 2), y)

    def _offer_kinds(self) -> None:
        menu = NetworkMenu(self, self._state)
        add_kind_entries(menu, self._state, self._layer)
        add_edit(menu, self._state, tr("Remove the layer"), partial(editing.remove_layer, number=self._layer))
        menu.popup(self.kind.mapToGlobal(self.kind.rect().bottomLeft()))

    def present(self, project: Project) -> None:
        architecture = project.network.architecture
        layer, windows = architecture.layer(self._layer), architecture.windows(self._layer)
        self.units.show_value(architecture.width(self._layer))
        self.activation.show_value(layer.activation)
        self.side.show_value(windows and windows.kernel)
        self.summary.show_value(layer.kind)
        # The heading depends on the whole network: the same layer can be a step, a round or neither.
        self.kind.setText(names.layer_heading(project, self._layer) + " ▾")
        if layer != self._shown:
            self._shown = layer
            self._describe(layer, windows is not None)

    def _describe(self, layer: Layer, has_maps: bool) -> None:
        number = self._layer
        self._of_units.setVisible(layer.has_weights)
        self._of_subsampling.setVisible(isinstance(layer, Subsampling))
        self.summary.closed_text = tr("max") if layer.kind == "maximum" else ""
        self.activation.setToolTip(self.activation.choices[layer.activation])
        self.kind.setToolTip(tr("Change the kind of layer {n}, or its kernel, stride and padding", n=number))
        if not has_maps:
            texts = (
                tr("Remove a unit from layer {n}"),
                tr("Add a unit to layer {n}"),
                tr("Units in layer {n}"),
            )
        else:
            texts = tr("Remove a map from layer {n}"), tr("Add a map to layer {n}"), tr("Maps in layer {n}")
        for widget, text in zip((self.fewer, self.more, self.units), texts, strict=True):
            widget.setAccessibleName(text.format(n=number))
            widget.setToolTip(widget.accessibleName())
