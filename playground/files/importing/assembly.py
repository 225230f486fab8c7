"""Put the steps that lead to the outputs in order, and make an architecture and its weights of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array, Mask
from playground.files.importing import notes
from playground.files.importing.drafts import Draft, Entries, draft_of
from playground.files.importing.signals import Step
from playground.messages import Refusal
from playground.network.architecture import MAX_HIDDEN_LAYERS, Architecture
from playground.network.layers import Dense
from playground.network.layout import WeightLayout
from playground.network.links import ACTIVATION_PARAMETER, BIAS, Link

# By layer and source, as `WeightLayout` names its blocks.
Matrices = dict[tuple[int, int], Array]


class Assembly(NamedTuple):
    architecture: Architecture
    weights: Array
    statistics: Array | None
    notes: list[str]


def assembled(last: Step, inputs: Step, image: tuple[int, int] | None) -> Assembly:
    """`last` is the step whose source holds the net inputs of the output layer."""
    steps: dict[Step, None] = {}
    _collect(last, steps, 0)
    absorbed = _absorbed(list(steps))
    # Dense layers come after all the layers of maps, which must form a chain.
    order = sorted((step for step in steps if step not in absorbed), key=lambda step: step.maps is None)
    _require_shallow(len(order) - 1)
    drafts = [draft_of(step, absorbed) for step in order]
    for (before, step), draft in zip(pairwise([inputs, *order]), drafts, strict=True):
        assert step.source is not None
        if step.maps and list(draft.sources or [step.source.terms[0].step]) != [before]:
            raise Refusal(
                "The node {node} is on a second branch of feature maps, but these must form one chain.",
                node=step.node,
            )
    numbers = {step: number for number, step in enumerate([inputs, *order])}
    hidden = tuple(
        draft.layer.changed(residual=numbers[step] - numbers[step.residual]) if step.residual else draft.layer
        for step, draft in zip(order[:-1], drafts, strict=False)
    )
    plain = Architecture(inputs.size, hidden, last.size, drafts[-1].bias is not None, image=image)
    plain.check()
    # One link from each source is enough for the limit on the weights, before all the links are listed.
    reaching = (Link(n, 0, numbers[step]) for n, draft in enumerate(drafts, 1) for step in draft.sources)
    replace(plain, skips=frozenset(link for link in reaching if link.source < link.layer - 1)).check()
    architecture, matrices = _linked(plain, drafts, numbers)
    architecture.check()
    running = [step.norm.statistics for step in order if step.norm and step.norm.statistics is not None]
    weights, statistics = flat_weights(architecture, matrices), np.hstack(running) if running else None
    return Assembly(architecture, weights, statistics, list(_notes(order, drafts, absorbed)))


def _notes(order: list[Step], drafts: list[Draft], absorbed: set[Step]) -> Iterator[str]:
    for step, draft in zip(order, drafts, strict=True):
        assert step.source is not None
        matrices = draft.sources.values()
        if step.source.has_sums and any(term.step not in absorbed for term in step.source.terms):
            yield notes.FROZEN_SUM
        elif matrices and step is not order[-1] and not any(each.free.any() for each in matrices):
            yield notes.CARRIED


def flat_weights(architecture: Architecture, matrices: Matrices) -> Array:
    layout = WeightLayout(architecture)
    slots = [matrices[block.layer, block.source].reshape(block.shape).ravel() for block in layout.blocks]
    return np.concatenate(slots, dtype=float)[layout.first_slots]


def _require_shallow(hidden_layers: int) -> None:
    if hidden_layers > MAX_HIDDEN_LAYERS:
        raise Refusal("A network can have at most {limit} hidden layers.", limit=MAX_HIDDEN_LAYERS)


def _collect(step: Step, found: dict[Step, None], depth: int) -> None:
    """Add the steps that this one needs, each after its own sources."""
    if step.source is not None and step not in found:
        _require_shallow(depth // 2 - 1)  # A layer has at most two steps.
        for source in step.sources:
            _collect(source, found, depth + 1)
        found[step] = None


def _absorbed(steps: list[Step]) -> set[Step]:
    """The weighted sums that serve one activation alone, and so form a layer with it."""
    terms = [(step, term) for step in steps if step.source for term in step.source.terms]
    uses = Counter(source for step in steps for source in step.sources)
    return {
        term.step
        for step, term in terms
        if step.kind == "activation"
        and term.step.kind == ("convolution" if step.maps else "dense")
        and uses[term.step] == 1
        and np.bincount(term.units[term.units >= 0], minlength=1).max() == 1
    }


def _linked(
    plain: Architecture, drafts: list[Draft], numbers: dict[Step, int]
) -> tuple[Architecture, Matrices]:
    skips: set[Link] = set()
    removed: set[Link] = set()
    frozen: list[tuple[Link, float]] = []
    matrices: Matrices = {}
    for number, draft in enumerate(drafts, 1):
        if not draft.layer.has_weights:
            continue
        width, pieces = plain.width(number), draft.layer.pieces
        blocks = draft.blocks(numbers) | draft.norm
        if number - 1 not in blocks:
            blocks[number - 1] = Entries.zeros(width * pieces, plain.sizes[number - 1])
        for source, entries in blocks.items():
            matrices[number, source], is_frozen = entries.values, ~entries.free
            if isinstance(draft.layer, Dense) and source >= 0:
                is_present = (entries.free | (entries.values != 0)).reshape(pieces, width, -1).any(axis=0)
                is_frozen &= np.tile(is_present, (pieces, 1))
                if source == number - 1:
                    removed.update(_links(plain, number, source, ~is_present))
                else:
                    skips.update(_links(plain, number, source, is_present))
            links = _links(plain, number, source, is_frozen)
            frozen += zip(links, entries.values[is_frozen].tolist(), strict=True)
        if draft.learned is not None:
            matrices[number, ACTIVATION_PARAMETER] = np.broadcast_to(draft.learned.ravel(), width)
    marks = {"skips": frozenset(skips), "removed": frozenset(removed), "frozen": tuple(frozen)}
    return replace(plain, **marks, tied=tuple(_ties(plain, drafts, numbers))), matrices


def _links(architecture: Architecture, number: int, source: int, chosen: Mask) -> Iterator[Link]:
    """A link for each chosen entry of a dense matrix, of a 1 × 1 convolution, or of a column."""
    width, positions = architecture.width(number), architecture.positions(number)
    for row, column in np.argwhere(chosen).tolist():
        yield Link(number, row % width * positions, source, column * positions, row // width)


def _ties(plain: Architecture, drafts: list[Draft], numbers: dict[Step, int]) -> Iterator[tuple[Link, ...]]:
    """The groups of links that are one weight in the source: a PReLU's one slope, or a layer used twice."""
    copies: dict[tuple[str, bool, bytes], list[Iterator[Link]]] = defaultdict(list)
    for number, draft in enumerate(drafts, 1):
        if not isinstance(draft.layer, Dense):
            continue
        if draft.learned is not None and draft.learned.size == 1 and draft.layer.size > 1:
            yield tuple(Link(number, unit, ACTIVATION_PARAMETER) for unit in range(draft.layer.size))
        for source, entries in draft.blocks(numbers).items():
            if draft.weights_name and entries.free.all() and len(draft.sources) == 1:
                key = (draft.weights_name, source == BIAS, entries.values.tobytes())
                copies[key].append(_links(plain, number, source, entries.free))
    for uses in copies.values():
        if len(uses) > 1:
            yield from zip(*uses, strict=True)
