"""One layer with its numbers, made from a step and from the weighted sums that only it uses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from playground.arrays import Array, Mask
from playground.files.importing.signals import Signal, Step, Term, by_map
from playground.messages import Refusal
from playground.network.activations import ACTIVATIONS, MAXOUT
from playground.network.architecture import MAX_WEIGHTS
from playground.network.layers import AverageSubsampling, Convolution, Dense, Layer, MaximumSubsampling
from playground.network.links import BIAS, SCALE, SHIFT


@dataclass
class Entries:
    """A matrix `[to, from]`. An entry that is not `free` is frozen, or absent if it is 0."""

    values: Array
    free: Mask

    @staticmethod
    def zeros(rows: int, columns: int) -> "Entries":
        if rows * columns > MAX_WEIGHTS:
            raise Refusal(
                "This network needs {count:,} weights; the limit is {limit:,}.",
                count=rows * columns,
                limit=MAX_WEIGHTS,
            )
        return Entries(np.zeros((rows, columns)), np.zeros((rows, columns), bool))


@dataclass
class Draft:
    layer: Layer
    sources: dict[Step, Entries] = field(default_factory=dict)
    bias: Entries | None = None
    # A learned γ or β: one for each unit or map, or one that they all share.
    learned: Array | None = None
    weights_name: str = ""
    # A normalization's γ and β, by their sources `SCALE` and `SHIFT`.
    norm: dict[int, Entries] = field(default_factory=dict)

    def blocks(self, numbers: Mapping[Step, int]) -> dict[int, Entries]:
        """Its matrices and its biases, by the number of their source."""
        matrices = {numbers[step]: entries for step, entries in self.sources.items()}
        return matrices | ({BIAS: self.bias} if self.bias else {})


def draft_of(step: Step, absorbed: Collection[Step]) -> Draft:
    assert step.source is not None
    if step.kind in ("average", "maximum"):
        kind = AverageSubsampling if step.kind == "average" else MaximumSubsampling
        return Draft(kind(*step.window[:2]))
    net_inputs = step.source if step.kind == "activation" else Signal.of(step, (step.size,))
    net_inputs = net_inputs.moved(np.ravel)
    own = absorbed if step.kind == "activation" else [step]
    draft = _on_maps(step, net_inputs, own) if step.maps else _dense(step, net_inputs, own)
    assert draft.bias is not None
    if not (draft.bias.free.any() or draft.bias.values.any()):
        draft.bias = None
    settings: dict[str, object] = {"activation": step.activation, "bias": draft.bias is not None}
    if step.activation == MAXOUT:
        settings["maxout_pieces"] = step.pieces
    elif step.parameter is not None and ACTIVATIONS[step.activation].parameter_slope:
        is_by_map = step.maps and step.parameter.size > 1
        draft.learned = by_map(step.parameter, step.maps.maps) if step.maps and is_by_map else step.parameter
        if draft.learned is None:
            raise Refusal("The playground’s layers cannot express what the node {node} does.", node=step.node)
    elif step.parameter is not None and step.parameter.item() != ACTIVATIONS[step.activation].parameter:
        settings["parameter"] = step.parameter.item()
    if norm := step.norm:
        settings |= {"norm": norm.kind, "norm_epsilon": norm.epsilon}
        for source, values, is_free in (
            (SCALE, norm.scale, norm.learns_scale),
            (SHIFT, norm.shift, norm.learns_shift),
        ):
            draft.norm[source] = Entries(values[:, None], np.full((len(values), 1), is_free))
    draft.layer = draft.layer.changed(**settings, dropout=step.dropout)
    return draft


def _dense(step: Step, net_inputs: Signal, own: Collection[Step]) -> Draft:
    size, bias = net_inputs.size, Entries.zeros(net_inputs.size, 1)
    draft = Draft(Dense(step.size), bias=bias)
    bias.values[:, 0] = net_inputs.offset

    def entries(source: Step) -> Entries:
        if source not in draft.sources:
            draft.sources[source] = Entries.zeros(size, source.size)
        return draft.sources[source]

    is_weighted = np.zeros(size, bool)
    for term in net_inputs.terms:
        rows, units, factors = _present(term)
        if term.step not in own:
            np.add.at(entries(term.step).values, (rows, units), factors)
            continue
        assert term.step.source is not None
        below, weights = term.step.source.moved(np.ravel), term.step.weights[units] * factors[:, None]
        for inner in below.terms:
            columns, sources, scales = _present(inner)
            matrix, places = entries(inner.step), np.ix_(rows, sources)
            np.add.at(matrix.values, places, weights[:, columns] * scales)
            matrix.free[places] = True
        bias.values[rows, 0] += weights @ below.offset
        if term.step.bias is not None:
            bias.values[rows, 0] += term.step.bias[units] * factors
            bias.free[rows] = True
        is_weighted[rows], draft.weights_name = True, term.step.weights_name
    bias.free[:, 0] |= is_weighted & (bias.values[:, 0] != 0)
    return draft


def _present(term: Term) -> tuple[np.typing.NDArray[np.intp], np.typing.NDArray[np.intp], Array]:
    places = np.flatnonzero(term.units >= 0)
    return places, term.units[places], term.factors[places]


def _on_maps(step: Step, net_inputs: Signal, own: Collection[Step]) -> Draft:
    assert step.maps is not None
    ((inner, _, factors),), count = net_inputs.terms, step.maps.maps * step.pieces
    factors, shifts = factors.reshape(count, -1)[:, :1], net_inputs.offset.reshape(count, -1)[:, :1]
    if inner not in own:  # Only a convolution has an activation, so a frozen 1 × 1 one carries it.
        kernels = Entries.zeros(count, count)
        np.fill_diagonal(kernels.values, factors)
        return Draft(
            Convolution(step.maps.maps, kernel=1), {inner: kernels}, Entries(shifts, shifts != shifts)
        )
    assert inner.source is not None
    below, (kernel, stride, padding) = inner.source, inner.window
    weights = (inner.weights * below.terms[0].factors[:, :, :1, :1]).reshape(count, -1) * factors
    sums = (inner.weights * below.offset[:, :, :1, :1]).sum(axis=(1, 2, 3))
    bias = (sums if inner.bias is None else sums + inner.bias)[:, None] * factors + shifts
    return Draft(
        Convolution(step.maps.maps, kernel=kernel, stride=stride, padding=padding),
        {below.terms[0].step: Entries(weights, np.ones(weights.shape, bool))},
        Entries(bias, np.full(bias.shape, inner.bias is not None or bias.any())),
    )
