"""The right-click menu of a link or a unit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from playground.network import editing
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.layers.base import MAX_PIECES
from playground.network.links import BIAS, SCALE, SHIFT, Link, Unit

from ...base.text import short, tr
from ...figures import names
from ...panels.network_menu import NetworkMenu
from ...panels.symmetry_menu import add_symmetry_entries
from ...runtime.state import State
from .addition_controls import add_addition_entries
from .layer_controls import add_edit, add_kind_entries
from .weights_dialog import toggle_frozen

_PARAMETER_CHOICES = {"γ": (0.01, 0.1, 0.25, 0.5, 1.0, 2.0), "β": (0.1, 0.5, 1.0, 2.0, 5.0, 10.0)}


def graph_menu(
    parent: QWidget,
    state: State,
    thing: Unit | Link,
    edit: Callable[[Link], None],
    tie: Callable[[Link], None],
) -> QMenu:
    menu = NetworkMenu(parent, state)
    architecture = state.project.network.architecture
    link = thing if isinstance(thing, Link) else Link(*thing, BIAS)
    if architecture.has(link):
        is_bias, is_frozen = link.source == BIAS, state.project.network.layout.weight_number(link) is None
        menu.addAction(tr("Edit the bias…") if is_bias else tr("Edit the weight…"), lambda: edit(link))
        freeze = tr("Freeze the bias") if is_bias else tr("Freeze the weight")
        menu.addAction(
            tr("Unfreeze") if is_frozen else freeze, lambda: state.change(partial(toggle_frozen, link))
        )
    if isinstance(thing, tuple) and architecture.has(Link(*thing, SCALE)):
        _add_norm_entries(menu, state, thing, edit)
    if isinstance(thing, Link) and architecture.windows(thing.layer):
        return menu  # All positions share a kernel's weight, so it has no single link to tie or remove.
    if isinstance(thing, Link):
        menu.addAction(tr("Tie to another link…"), lambda: tie(link))
        if len(architecture.tied_with(link)) > 1:
            add_edit(menu, state, tr("Untie"), lambda old: editing.untie(old, link))
        if link.joins_units:
            add_edit(menu, state, tr("Remove the link"), lambda old: editing.remove_link(old, link))
        return menu
    if 0 < thing[0] < architecture.depth and architecture.layer(thing[0]).has_weights:
        words = tr("Remove the map") if architecture.shapes[thing[0]] else tr("Remove the unit")
        add_edit(menu, state, words, lambda old: editing.remove_unit(old, thing))
    add_symmetry_entries(menu, state, thing)
    menu.addSeparator()
    _add_layer_entries(menu, state, thing[0])
    return menu


def _add_norm_entries(menu: QMenu, state: State, unit: Unit, edit: Callable[[Link], None]) -> None:
    for source, title in ((SCALE, tr("The scale γ")), (SHIFT, tr("The shift β"))):
        link, entries = Link(*unit, source), menu.addMenu(title)
        is_frozen = state.project.network.layout.weight_number(link) is None
        entries.addAction(tr("Edit the weight…"), partial(edit, link))
        entries.addAction(
            tr("Unfreeze") if is_frozen else tr("Freeze the weight"),
            partial(state.change, partial(toggle_frozen, link)),
        )


def _add_layer_entries(menu: QMenu, state: State, number: int) -> None:
    architecture = state.project.network.architecture
    if number < architecture.depth:
        targets = menu.addMenu(tr("Link the whole layer to"))
        for later in (n for n in range(number + 1, architecture.depth + 1) if not architecture.shapes[n]):
            name = names.layer_name(state.project, later)
            add_edit(targets, state, name, partial(editing.link_layers, source=number, layer=later))
    if number == 0:
        return
    layer = architecture.layer(number)
    if layer.has_weights:
        toggle = partial(editing.set_bias, number=number, bias=not layer.bias)
        add_edit(menu, state, tr("The layer has biases"), toggle, layer.bias)
    if number == architecture.depth:
        return
    add_kind_entries(menu.addMenu(tr("Kind of layer")), state, number)
    if layer.activation == MAXOUT:
        choices = menu.addMenu(tr("Pieces of each unit"))
        for pieces in range(2, MAX_PIECES + 1):
            change = partial(editing.change_layer, number=number, maxout_pieces=pieces)
            add_edit(choices, state, str(pieces), change, pieces == layer.pieces)
    elif letter := ACTIVATIONS[layer.activation].parameter_name:
        choices = menu.addMenu(tr("The activation’s {parameter}", parameter=letter))
        for value in _PARAMETER_CHOICES[letter]:
            change = partial(editing.change_layer, number=number, parameter=value)
            add_edit(choices, state, short(value), change, value == layer.parameter_value)
    add_addition_entries(menu, state, number)
    if layer.has_weights:
        menu.addAction(tr("Explore the activation…"), lambda: state.exploring_asked.emit(number))
    add_edit(menu, state, tr("Remove the layer"), lambda old: editing.remove_layer(old, number))
