"""Make the steps of a network from signals: weighted sums, windows and activations."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from playground.arrays import Array
from playground.data.scaling import Scaling
from playground.files.importing.curves import Curve, Match, matching, unmatched
from playground.files.importing.limits import require_few, require_small
from playground.files.importing.signals import Signal, Step, Term, by_map
from playground.messages import Refusal
from playground.network.maps import Shape, Windows

# These never fall, so they give the same before a maximum as after it. So do the next, unless γ < 0.
_RISING = ("tanh", "logistic", "relu", "softplus", "hard_logistic", "hard_tanh", "step")
_RISING_BY_PARAMETER = ("leaky_relu", "elu")
# With these, h(c a) = c h(a) for c ≥ 0, so dropout gives the same before them as after them.
_PROPORTIONAL = ("relu", "leaky_relu", "prelu")


class Steps:
    """It also finds the scaling of the inputs: that is whatever they have undergone at their first use."""

    def __init__(self, size: int, plain: Collection[str] = ()) -> None:
        # The nodes that are not to become a part of the layer before them. See additions.py.
        self.plain = plain
        self.given, self.input = Step("given", "", size), Step("input", "", size)
        self.scaling: Scaling | None = None
        self.image: tuple[int, int] | None = None
        self._settled: dict[Curve, Signal] = {}
        self._sums: dict[Signal, Signal] = {}
        self._numbers = 0

    def spend(self, numbers: int) -> None:
        self._numbers += numbers
        require_few(self._numbers)

    def settled(self, value: Curve | Signal) -> Signal:
        """A curve as a signal, with a step for each activation in it."""
        if isinstance(value, Signal):
            return value
        if value not in self._settled:
            self.spend(3 * value.base.size * len(value.base.terms))
            self._settled[value] = self._settle(value)
        return self._settled[value]

    def _settle(self, curve: Curve) -> Signal:
        starts = curve.starts
        for start in starts:
            if not all(part.is_affine for part in curve.since(start)) and (match := matching(curve, start)):
                inner = self.settled(start)
                if match.activation == "identity":
                    return inner
                return self.activated(curve.node, inner.scaled(match.steepness), match).scaled(
                    1 / match.steepness
                )
        if curve.sign:  # Such as a + relu(a), which is a residual.
            first, second = map(self.settled, curve.operands)
            return first.plus(second.scaled(curve.sign))
        if not curve.is_affine:
            raise unmatched(curve)
        inner = self.settled(starts[-1])
        # The factor is found without the shift, which might round it away.
        shift = curve.at(starts[-1], np.zeros(()))
        far = 2.0**200
        return inner.scaled((curve.at(starts[-1], np.array(far)) - shift) / far, shift)

    def used(self, signal: Signal) -> Signal:
        """The signal in terms of the scaled inputs, where it holds the given ones."""
        if not any(term.step is self.given for term in signal.terms):
            return signal
        if self.scaling is None:
            self.scaling = self._scaling_in(signal)
        terms, offset = [], signal.offset
        for step, units, factors in signal.terms:
            if step is self.given:
                shift, scale = self.scaling.shift[units], self.scaling.scale[units]
                total = offset + factors * shift
                # What the scaling accounts for must leave exactly 1 and 0, whatever the rounding.
                offset = np.where(np.abs(total) <= 1e-15 * np.abs(offset), 0.0, total)
                step, factors = self.input, factors * scale
                factors = np.where(np.abs(factors - 1) <= 1e-15, 1.0, factors)
            terms.append(Term(step, units, factors))
        return Signal(tuple(terms), offset)

    def _scaling_in(self, signal: Signal) -> Scaling:
        shift, scale = np.zeros(self.given.size), np.ones(self.given.size)
        if not signal.has_sums:
            for step, units, factors in signal.terms:
                if step is self.given:
                    kept = (units >= 0) & (factors > 0)
                    scale[units[kept]] = 1 / factors[kept]
                    shift[units[kept]] = 0.0 - signal.offset[kept] / factors[kept]
        return Scaling(shift, scale)

    def dense(self, node: str, signal: Signal, weights: Array, name: str, shape: tuple[int, ...]) -> Signal:
        if weights.ndim != 2 or weights.shape[1] != signal.size:
            raise Refusal("The weights of the node {node} do not span a whole example.", node=node)
        source = self.used(self.summed(node, signal))
        return Signal.of(Step("dense", node, len(weights), source, weights=weights, weights_name=name), shape)

    def summed(self, node: str, signal: Signal) -> Signal:
        """A sum of layers, as in a residual block, gets a layer of its own so that no weight is doubled."""
        if signal.has_sums and signal not in self._sums:
            self._sums[signal] = self.activated(node, signal, Match("identity", None))
        return self._sums.get(signal, signal)

    def shifted(self, signal: Signal, constant: Array) -> Signal:
        """Add a constant. Right after a weighted sum that has no bias yet, it is that bias."""
        result, step = signal.scaled(1.0, constant), signal.bare
        if step and step.weights.size and step.bias is None and result.size == signal.size:
            bias = by_map(result.offset, len(step.weights))
            if bias is not None:
                return Signal.of(replace(step, bias=bias), result.shape)
        return result

    def activated(self, node: str, signal: Signal, match: Match) -> Signal:
        name, parameter, _ = match
        signal, shape = self.used(signal), signal.shape
        if parameter is not None and parameter.size > 1:
            parameter = np.broadcast_to(parameter, shape).ravel()
        term = signal.whole
        if term and name != "identity" and (layer := self._continued(node, signal, name)):
            if parameter is not None and parameter.size > 1:
                parameter = parameter[np.argsort(term.units, axis=None)]
            step = replace(layer, activation=name, parameter=parameter)
            return Signal.of(step, (step.size,)).moved(lambda values: values[term.units])
        if not (term and (maps := self._maps_of(term.step, shape))):
            step = Step("activation", node, signal.size, signal, activation=name, parameter=parameter)
            return Signal.of(step, shape)
        order = np.argsort(term.units, axis=None)
        signal = signal.moved(lambda values: values.ravel()[order])
        if parameter is not None and parameter.size > 1:
            parameter = parameter[order]
        rises = name in _RISING or (name in _RISING_BY_PARAMETER and parameter is not None and parameter >= 0)
        if rises and term.step.kind == "maximum" and (before := self._before(term.step, signal)):
            step = replace(term.step, source=self.activated(node, before, match))
        else:
            step = Step("activation", node, signal.size, signal, maps, activation=name, parameter=parameter)
            if not _is_uniform(signal, maps):
                step = replace(step, maps=None)
        return Signal.of(step, (step.size,)).moved(lambda values: values[term.units])

    def _continued(self, node: str, signal: Signal, activation: str) -> Step | None:
        """The normalized or thinned layer that the signal holds, if this activation can join it."""
        step, units, factors = signal.terms[0]
        if not step.is_open or node in self.plain:
            return None
        order = np.argsort(units, axis=None)
        factor, shift = (by_map(each.ravel()[order], step.width) for each in (factors, signal.offset))
        if factor is None or shift is None:
            return None
        if step.dropout and (activation not in _PROPORTIONAL or (factor != 1).any() or shift.any()):
            return None
        norm = step.norm
        norm = norm and norm._replace(scale=norm.scale * factor, shift=norm.shift * factor + shift)
        return step.extended(node, norm=norm)

    def _before(self, pool: Step, signal: Signal) -> Signal | None:
        """What a maximum was given, with the scaling that follows it, if that can be moved before it."""
        assert pool.maps is not None
        assert pool.source is not None
        factors, shifts = (by_map(each, pool.maps.maps) for each in (signal.terms[0].factors, signal.offset))
        if factors is None or shifts is None or (factors <= 0).any():
            return None
        return pool.source.scaled(factors[:, None, None], shifts[:, None, None])

    def _maps_of(self, step: Step, shape: tuple[int, ...]) -> Shape | None:
        if step is self.input and len(shape) == 4 and shape[:2] == (1, 1):
            self.image = self.image or (shape[2], shape[3])
        return Shape(1, *self.image) if step is self.input and self.image else step.maps

    def maxout(self, node: str, pieces: Signal, count: int, shape: tuple[int, ...]) -> Signal:
        """`pieces` holds the first piece of every unit, then the second, and so on."""
        term = pieces.in_order
        if term and not term.step.width % count and (layer := self._continued(node, pieces, "maxout")):
            maps = layer.maps and layer.maps._replace(maps=layer.width // count)
            layer = replace(layer, size=layer.size // count, maps=maps, activation="maxout", pieces=count)
            return Signal.of(layer, shape)
        maps = term.step.maps if term and term.step.kind == "convolution" else None
        if maps and (maps.maps % count or not _is_uniform(pieces, maps)):
            maps = None
        maps = maps and maps._replace(maps=maps.maps // count)
        step = Step("activation", node, pieces.size // count, self.used(pieces), maps, activation="maxout")
        return Signal.of(replace(step, pieces=count), shape)

    def windowed(self, step: Step, signal: Signal, pads: list[int], width: int | None = None) -> Signal:
        """Complete a convolution or subsampling step. `pads` are the top, left, bottom and right borders."""
        signal, border = _without_border(self.used(signal))
        kernel, stride, _ = step.window
        term, shape = signal.in_order, signal.shape
        if signal.whole and signal.terms[0].step is self.input and shape[1] > 1:
            raise Refusal(
                "The node {node} takes an image of {number} channels, but the playground’s images have one.",
                node=step.node,
                number=shape[1],
            )
        if not (term and (maps := self._maps_of(term.step, shape)) and (1, *maps) == shape):
            raise Refusal(
                "The node {node} must take the image, or the feature maps of one layer, as they are.",
                node=step.node,
            )
        top, left, bottom, right = (own + more for own, more in zip(pads, border, strict=True))
        reach = (maps.height + top + bottom, maps.width + left + right)
        result = Shape(width or maps.maps, *((side - kernel) // stride + 1 for side in reach))
        # The bottom and right borders may differ from the others, if the same windows come of it.
        is_even = top == left and Windows(maps, kernel, stride, top).result(result.maps) == result
        if not is_even or (top and step.kind != "convolution"):
            raise Refusal(
                "The padding of the node {node} cannot be expressed. A convolution has the same border of "
                "zeros on all sides, and subsampling has none.",
                node=step.node,
            )
        if not _is_uniform(signal, maps):
            raise Refusal("The node {node} takes maps that are scaled position by position.", node=step.node)
        require_small(result, step.node)
        factors, shifts = term.factors[0, :, :1, :1], signal.offset[0, :, :1, :1]
        after: tuple[Any, Any] = (1.0, 0.0)
        if (top and shifts.any()) or (step.kind == "maximum" and (factors < 0).any()):
            # The border would be shifted too, or the maximum would become a minimum.
            signal = self.activated(step.node, signal, Match("identity", None))
        elif step.kind != "convolution":
            signal, after = Signal.of(term.step, shape), (factors, shifts)
        step = replace(step, source=signal, maps=result, size=result.size, window=(kernel, stride, top))
        return Signal.of(step, (1, *result)).scaled(*after)


def _is_uniform(signal: Signal, maps: Shape) -> bool:
    return all(by_map(each, maps.maps) is not None for each in (signal.terms[0].factors, signal.offset))


def _without_border(signal: Signal) -> tuple[Signal, tuple[int, int, int, int]]:
    """Take off the zeros that a Pad node put round the maps, and give their widths."""
    is_used = np.any([signal.offset != 0, *(term.units >= 0 for term in signal.terms)], axis=(0, 1, 2))
    rows, columns = np.flatnonzero(is_used.any(axis=1)), np.flatnonzero(is_used.any(axis=0))
    top, left, bottom, right = int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1
    inside = signal.moved(lambda values: values[..., top:bottom, left:right])
    return inside, (top, left, signal.shape[2] - bottom, signal.shape[3] - right)
