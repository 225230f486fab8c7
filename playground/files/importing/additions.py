"""Give a graph's normalizations, dropout and residual sums to the layers that they belong to.

Each is added to its layer when its node is read. Whether it fits there is known only at the end: another node
may use the layer without it, say. The graph is then read again, with the nodes that did not fit as `plain`.
A plain batch normalization is folded into the weights, a plain sum has frozen links, and plain dropout is
left out.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from playground.arrays import Array
from playground.files.importing import notes
from playground.files.importing.curves import Match
from playground.files.importing.signals import Normalizing, Signal, Step, by_map
from playground.files.importing.steps import Steps
from playground.network.layers.dropout import MAX_DROPOUT
from playground.network.layers.normalization import RUNNING_SHARE
from playground.network.maps import Shape

_WEIGHTED = ("dense", "convolution")


class Additions:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        # The nodes that can be read as plain ones.
        self.optional: set[str] = set()
        # A node that gave maps another γ or β at each position, which only a dense layer can take in.
        self.by_position: str | None = None
        # By node, the note to give if it becomes part of a layer, and the note if it does not.
        self._remarks: dict[str, tuple[str, str]] = {}

    def _offer(self, node: str, if_added: str = "", if_plain: str = "") -> bool:
        self.optional.add(node)
        self._remarks[node] = if_added, if_plain
        return node not in self._steps.plain

    def _as_layer(self, node: str, signal: Signal) -> tuple[Signal, Step]:
        """The signal as the activities of a layer without an activation, and that layer."""
        signal = self._steps.activated(node, signal, Match("identity", None))
        return signal, signal.terms[0].step

    def batch_normalized(
        self, node: str, signal: Signal, norm: Normalizing, momentum: float
    ) -> Signal | None:
        """None if it must be folded. The channels are on axis 1. `momentum` is the old statistics' share."""
        assert norm.statistics is not None
        is_usual = abs(1 - momentum - RUNNING_SHARE) < 1e-6
        if not (
            self._offer(node, "" if is_usual else notes.OTHER_MOMENTUM, notes.FOLDED)
            and any(term.step.kind in _WEIGHTED for term in signal.terms)
            and 0 < norm.epsilon <= 1
        ):
            return None
        result, step = self._as_layer(node, signal)
        if not result.in_order or step.width != signal.shape[1]:
            return None
        return result.on(step.extended(node, norm=norm))

    def standardized(self, node: str, signal: Signal, epsilon: float) -> Signal:
        """Layer normalization, still without its γ and β."""
        result, step = self._as_layer(node, signal)
        if step.maps and len(signal.shape) == 2 and step.maps.positions > 1:
            # The maps were flattened, so each unit will have its own γ.
            step = replace(step, source=self._steps.used(signal), maps=None)
            result = Signal.of(step, signal.shape)
        norm = Normalizing("layer", epsilon, np.ones(step.width), np.zeros(step.width))
        return result.on(step.extended(node, norm=norm))

    def with_learned(self, node: str, signal: Signal, values: Array, is_scale: bool) -> Signal | None:
        """Take a factor as the γ of the layer normalization just before it, or a term as its β."""
        term = signal.whole
        if not (term and (norm := term.step.norm) and norm.kind == "layer" and term.step.is_open):
            return None
        step, is_unscaled = term.step, (term.factors == 1).all() and not signal.offset.any()
        if norm.learns_shift or (is_scale and norm.learns_scale) or step.dropout or not is_unscaled:
            return None
        # A single number is more likely a part of the activation's formula.
        if values.size < step.width or np.broadcast_shapes(values.shape, signal.shape) != signal.shape:
            return None
        if values.size > step.width:
            self._remarks[node] = notes.BY_POSITION, notes.BY_POSITION
        in_order = np.broadcast_to(values, signal.shape).ravel()[np.argsort(term.units, axis=None)]
        if (rows := by_map(in_order, step.width)) is None:
            self.by_position = node
        if rows is None or node in self._steps.plain:
            return None
        if is_scale:
            return signal.on(step.extended(node, norm=norm._replace(scale=rows, learns_scale=True)))
        return signal.on(step.extended(node, norm=norm._replace(shift=rows, learns_shift=True)))

    def may_drop(self, node: str, probability: float) -> bool:
        return probability > 0 and self._offer(node, if_plain=notes.NO_DROPOUT)

    def dropped(self, node: str, signal: Signal, probability: float) -> Signal:
        """A factor may stand between the activation and dropout, but a shift would be dropped too."""
        if not (term := signal.whole):
            return signal
        if term.step.kind in _WEIGHTED:
            result, step = self._as_layer(node, signal)
        elif term.step.kind == "activation" and not (term.step.residual or signal.offset.any()):
            result, step = signal, term.step
        else:
            return signal
        probability += step.dropout * (1 - probability)  # A unit must survive both.
        return result.on(step.extended(node, dropout=probability)) if probability <= MAX_DROPOUT else signal

    def with_residual(self, node: str, first: Signal, second: Signal) -> Signal | None:
        """The sum as a layer with a residual link, if one term is a layer and the other leads to it."""
        if first.shape != second.shape or self._steps.scaling is None or not self._offer(node):
            return None
        first, second = self._steps.used(first), self._steps.used(second)
        for signal, earlier in ((first, second.bare), (second, first.bare)):
            later = signal.bare
            if not (later and earlier and later.kind in ("activation", *_WEIGHTED) and not later.residual):
                continue
            leading = needed_by(later)
            self._steps.spend(100 * len(leading))  # This bounds the time.
            if earlier is not later and earlier in leading:
                result, step = self._as_layer(node, signal) if later.kind in _WEIGHTED else (signal, later)
                return result.on(step.extended(node, residual=earlier))
        return None

    def misfits(self, last: Step, image: tuple[int, int] | None) -> set[str]:
        """The nodes that must be read as plain ones, in the network that ends in this step."""
        steps, found = needed_by(last), set[str]()
        versions, users = defaultdict[Step, list[set[str]]](list), defaultdict[Step, list[Step]](list)
        for step in steps:
            versions[step.base or step].append(set(step.added))
            for source in step.sources:
                users[source].append(step)
        for added in versions.values():  # A layer cannot be used both with an addition and without it.
            found |= set.union(*added) - set.intersection(*added)
        for step in steps:
            if earlier := step.residual:
                maps = Shape(1, *image) if image and earlier is self._steps.input else earlier.maps
                if maps != step.maps:
                    found.add(step.added[-1])
            if step.added and _splits_a_layer(step, users[step]):
                found |= self.optional.intersection(step.added)
        return found

    def notes_for(self, last: Step) -> list[str]:
        added = {node for step in needed_by(last) for node in step.added}
        return [note for node, remarks in self._remarks.items() if (note := remarks[node not in added])]


def _splits_a_layer(step: Step, users: list[Step]) -> bool:
    """Whether only its additions keep a weighted sum from forming one layer with what follows it."""
    if step.activation != "identity" or len(users) != 1 or users[0].kind != "activation":
        return False
    if any(each.norm and each.norm.kind == "layer" for each in (step, *users)):
        return False
    # Maps have no frozen links that could stand in for a residual link.
    return users[0].residual is not step and not (step.maps and step.residual)


def needed_by(last: Step) -> set[Step]:
    """A step, and all those that lead to it."""
    found, waiting = {last}, [last]
    while waiting:
        waiting += (new := set(waiting.pop().sources) - found)
        found |= new
    return found
