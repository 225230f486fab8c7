"""Menu entries that give the network other weights and the same function."""

from decimal import Decimal
from functools import partial

from PySide6.QtWidgets import QMenu

from playground.network import symmetries
from playground.network.links import Unit
from playground.project import Project

from ..base.text import tr
from ..runtime.state import State

_MOST_PARTNERS = 24


def count_text(project: Project) -> str:
    count = symmetries.equivalent_count(project.network)
    number = f"{count:,}" if count < 10**12 else f"{Decimal(count):.1e}".replace("+", "")
    if any(layer.norm or layer.residual for layer in project.network.architecture.hidden):
        return tr("Weight vectors with this same function: at least {count}", count=number)
    if any(project.network.architecture.shapes[1:]):
        return tr("Weight vectors with this same function, from dense layers alone: {count}", count=number)
    return tr("Weight vectors with this same function: {count}", count=number)


def _flip(unit: Unit, project: Project) -> Project:
    return project.moved_to(symmetries.flipped(project.network, project.weights, unit))


def _swap(unit: Unit, other: Unit, project: Project) -> Project:
    weights = symmetries.swapped(project.network, project.weights, unit, other)
    return project.moved_to(weights, symmetries.swapped_statistics(project.network, unit, other))


def add_symmetry_entries(menu: QMenu, state: State, unit: Unit) -> None:
    network, (layer, number) = state.project.network, unit
    if not 0 < layer < network.architecture.depth:
        return
    menu.addSeparator()
    if network.architecture.shapes[layer]:
        menu.addAction(tr("A unit of a map shares its weights, so it cannot swap or flip")).setEnabled(False)
        return
    if network.architecture.is_in_residual_link(layer):
        menu.addAction(tr("A residual link binds this unit, so it cannot swap or flip")).setEnabled(False)
        return
    if symmetries.can_flip(network, unit):
        menu.addAction(tr("Flip its sign"), partial(state.change, partial(_flip, unit)))
    if others := [other for other in range(network.architecture.sizes[layer]) if other != number]:
        partners = menu.addMenu(tr("Swap it with"))
        for other in sorted(sorted(others, key=lambda other: abs(other - number))[:_MOST_PARTNERS]):
            swap = partial(_swap, unit, (layer, other))
            partners.addAction(tr("unit {number}", number=other + 1), partial(state.change, swap))
    count = count_text(state.project)
    reason = tr("The units of a layer can stand in any order, and some can flip their sign.")
    menu.addAction(count, partial(state.informed.emit, f"{count}. {reason}"))
