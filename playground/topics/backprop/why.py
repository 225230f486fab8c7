"""Why backprop works, shown on one weight: which weight a stop stands for, and all that is said about it."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array, Mask
from playground.messages import Refusal, mark
from playground.network.links import Link
from playground.topics.backprop import probing, savings
from playground.topics.backprop.inner_slopes import couples_examples
from playground.topics.backprop.nudge import Nudge, nudge
from playground.topics.backprop.output_delta import OutputDelta, derive_delta
from playground.topics.backprop.paths import (
    Folding,
    Paths,
    first_steps,
    fold,
    folding_layers,
    paths_from,
    shortcut_from,
)
from playground.topics.backprop.savings import LayerCost
from playground.topics.backprop.slopes import Slopes, holders
from playground.topics.backprop.stops import Phase, Stop, link_in
from playground.topics.backprop.trace import Trace

_PHASES_AT_A_LAYER = (Phase.FORWARD, Phase.BACKWARD, Phase.GRADIENT, Phase.UPDATE)
COUPLED = mark(
    "Batch normalization couples the examples: through μ and σ², a weight’s paths also run to the errors of "
    "all the others. This reading follows one example. “As matrices” shows the terms for the whole batch."
)


@dataclass(frozen=True, eq=False)
class Why:
    trace: Trace
    link: Link
    nudge: Nudge
    # By layer, the units that lie on a path from the weight.
    reached: dict[int, Mask]
    # If residual links lead on from the weight's layer, the path along them comes first.
    paths: Paths
    # Backprop's gradient of the followed example's error, and of the mean error over the batch.
    gradient: float
    mean_gradient: float
    # The layers that are folded one after the other, and the step that was asked for.
    layers: range
    folding: Folding
    # What all gradients cost: path by path, with the deltas that are folded so far, and by backprop.
    by_paths: list[LayerCost]
    so_far: list[LayerCost]
    by_backprop: list[LayerCost]
    output_delta: OutputDelta

    @property
    def predicted_change(self) -> float:
        return self.paths.total * self.nudge.size

    @property
    def tangent(self) -> Array:
        """The error that the gradient predicts along the nudge's curve."""
        sizes = self.nudge.curve[0]
        return np.array([sizes, self.trace.error + self.gradient * sizes])

    @property
    def is_at_corner(self) -> bool:
        """Then no nudge is small enough for the gradient to predict its effect in both directions."""
        return probing.compare(self.trace, self.gradient, self.nudge.nearby).verdict == "corner"

    @property
    def penalty_gradient(self) -> float:
        return sum(term.value for term in self.trace.penalty_gradients(self.link))


def weight_at(slopes: Slopes, stop: Stop) -> Link | None:
    """The stop's own weight, or else the most telling one of its unit or layer. None if there is no weight.

    A stop that is about no layer takes the first. A weight tells more if it is trained, joins two units, has
    several paths and, after those, if its gradient is larger.
    """
    trace, network, layout = slopes.trace, slopes.network, slopes.network.layout
    if stop.link and stop.link.layer > 0 and network.architecture.has(stop.link):
        return stop.link
    is_at_layer = stop.phase in _PHASES_AT_A_LAYER and 0 < stop.layer <= slopes.depth
    layer, owner = (stop.layer, stop.unit if stop.map is None else stop.map) if is_at_layer else (1, None)
    blocks = [block for block in layout.blocks if block.layer > 0 and layout.present[block.slots].any()]
    if not blocks:
        return None
    # A layer without weights takes those of the nearest layer that has some, and rather of an earlier one.
    layer = min((block.layer for block in blocks), key=lambda other: (other > layer, abs(other - layer)))
    paths = slopes.onward(slopes.depth + 1).paths[network.net_input_node[layer]]
    gradients, ranks = np.abs(network.slot_gradients(trace.tape)), []
    for block in (block for block in blocks if block.layer == layer):
        slots = np.flatnonzero(layout.present[block.slots])
        rows, slots = slots // block.shape[1], slots + block.slots.start
        has_several = paths.reshape(-1, block.positions).sum(axis=1)[rows] > 1
        is_own, joins_units = rows % block.units == owner, np.full(len(slots), block.source >= 0)
        # The last of these counts first.
        keys = np.array([-slots, gradients[slots], has_several, joins_units, layout.free[slots], is_own])
        ranks.append(keys[::-1, np.lexsort(keys)[-1]].tolist())
    return link_in(network, int(-max(ranks)[-1]))


def _gradients(trace: Trace, link: Link) -> Array:
    """Delta × activity for each example, summed over the links that share the weight."""
    architecture = trace.network.architecture
    members = holders(architecture, link)
    return np.sum([np.nansum(np.multiply(*trace.gradient_factors(each)), axis=0) for each in members], axis=0)  # type: ignore[no-any-return]


def _output_at(slopes: Slopes, stop: Stop, paths: Paths) -> int:
    """The output whose delta is derived: the stop's own, or else the one on the largest path."""
    if (
        stop.layer == slopes.depth
        and stop.unit is not None
        and slopes.architecture.has_unit((stop.layer, stop.unit))
    ):
        return stop.unit
    return paths.largest[0].quantities[-1].unit if paths.largest else 0


def explain(trace: Trace, stop: Stop, size: float, layer: int) -> Why | None:
    """`size` is that of the nudge, and `layer` the one to fold. None if the network has no weight at all."""
    if couples_examples(trace):
        raise Refusal(COUPLED)
    with np.errstate(all="ignore"):
        slopes = Slopes(trace)
        if (link := weight_at(slopes, stop)) is None:
            return None
        paths, layers, gradients = (
            paths_from(slopes, link),
            folding_layers(slopes, link),
            _gradients(trace, link),
        )
        if shortcut := shortcut_from(slopes, link):
            paths = paths.led_by(shortcut)
        layer = min(max(layer, layers[-1]), layers[0])
        why = Why(
            trace,
            link,
            nudge(trace, link, size),
            slopes.reached([(fork.node, fork.rows) for fork in first_steps(slopes, link)]),
            paths,
            float(gradients[trace.column]),
            float(gradients.mean()),
            layers,
            fold(slopes, link, layer),
            savings.costs(slopes, slopes.depth + 1),
            savings.costs(slopes, layer),
            savings.costs(slopes, 1),
            derive_delta(trace, _output_at(slopes, stop, paths)),
        )
    totals = np.array([why.paths.total, why.folding.paths.total, why.nudge.error_change])
    if not all(np.isfinite(numbers).all() for numbers in (totals, *why.nudge.changes.values())):
        raise Refusal("With this example the numbers grow too large to compute.")
    return why
