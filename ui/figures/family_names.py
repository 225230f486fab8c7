"""What the layers, units and weights of a recurrent or graph network are called."""

from playground.data.examples import subscript
from playground.network.families import Family, Recurrent, Shared
from playground.network.links import Unit

from ..base.text import tr


def symbol(shared: Shared) -> str:
    return shared.letter + "".join(subscript(number + 1) for number in shared.place)


def outline(family: Family) -> str:
    if isinstance(family, Recurrent):
        return tr("unrolled over {count} steps", count=family.steps)
    if family.rounds == 1:
        return tr("unrolled over 1 round")
    return tr("unrolled over {count} rounds", count=family.rounds)


def layer_name(family: Family, layer: int) -> str:
    """Of a hidden layer."""
    if isinstance(family, Recurrent):
        return tr("Step {number}", number=layer)
    return tr("Round {number}", number=layer)


def layer_words(family: Family, layer: int) -> str:
    """The same inside a sentence."""
    if isinstance(family, Recurrent):
        return tr("step {number}", number=layer)
    return tr("round {number}", number=layer)


def unit_name(family: Family, unit: Unit) -> str:
    """Of a hidden unit or an output."""
    layer, number = unit[0], unit[1] + 1
    is_output = layer == len(family.sizes) - 1
    if isinstance(family, Recurrent):
        return tr("the output") if is_output else tr("unit {unit} at step {step}", unit=number, step=layer)
    if is_output:
        return tr("the output of node {node}", node=number)
    return tr("node {node} in round {round}", node=number, round=layer)


def state_name(family: Family, layer: int) -> str:
    if layer == 0:
        return tr("input")
    if layer == len(family.sizes) - 1:
        return tr("output")
    return layer_words(family, layer)
