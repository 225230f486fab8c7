"""Fixed basis functions: what the network is given in place of the bare inputs (PRML 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Literal

import numpy as np
from msgspec import Struct

from playground.arrays import Array
from playground.data.examples import subscript
from playground.messages import mark

# Beyond this, a family such as "products" would add more inputs than the graph can show.
_MOST_INPUTS_FOR_FAMILIES = 16


class Feature(Struct, frozen=True, order=True, array_like=True):
    """`product` multiplies the listed inputs, so (0, 0) is a square; `sine` is sin(πx).

    `radius` is the distance from the origin, which no rotation changes.
    `bump` is a Gaussian on one node of a regular grid with `grid` nodes along each listed input.
    """

    kind: Literal["product", "sine", "bump", "radius"]
    inputs: tuple[int, ...]
    grid: int = 0
    node: tuple[int, ...] = ()

    @property
    def is_bare(self) -> bool:
        return self.kind == "product" and len(self.inputs) == 1

    def bump(self, bounds: Array) -> tuple[Array, Array]:
        """The center and width along each input: neighbors are a width and a half apart."""
        low, high = bounds[list(self.inputs)].T
        spacing = (high - low) / (self.grid - 1)
        return low + spacing * np.array(self.node), spacing / 1.5

    def evaluate(self, inputs: Array, bounds: Array) -> Array:
        """`inputs` is `(inputs, examples)`; `bounds` holds each input's range."""
        used = inputs[list(self.inputs)]
        if self.kind == "bump":
            center, width = self.bump(bounds)
            value: Array = np.exp(-0.5 * (((used - center[:, None]) / width[:, None]) ** 2).sum(axis=0))
        elif self.kind == "radius":
            value = np.sqrt((used * used).sum(axis=0))
        else:
            value = np.sin(np.pi * used[0]) if self.kind == "sine" else used.prod(axis=0)
        return value

    def slopes(self, inputs: Array, bounds: Array) -> Array:
        """The derivative by each listed input; one that is listed twice gets a share for each time."""
        used = inputs[list(self.inputs)]
        if self.kind == "bump":
            center, width = self.bump(bounds)
            slopes: Array = self.evaluate(inputs, bounds) * (center[:, None] - used) / width[:, None] ** 2
        elif self.kind == "radius":
            slopes = used / np.maximum(self.evaluate(inputs, bounds), np.finfo(float).tiny)
        elif self.kind == "sine":
            slopes = np.pi * np.cos(np.pi * used) * (np.arange(len(used)) == 0)[:, None]
        else:
            slopes = np.array([np.delete(used, place, axis=0).prod(axis=0) for place in range(len(used))])
        return slopes

    def name(self, input_names: Sequence[str]) -> str:
        if self.kind == "bump":
            return "φ" + subscript(int(np.ravel_multi_index(self.node, (self.grid,) * len(self.node))) + 1)
        if self.kind == "radius":
            return "r"
        names = [input_names[index] for index in self.inputs]
        if self.kind == "sine":
            return f"sin π{names[0]}" if len(names[0]) <= 2 else f"sin π({names[0]})"
        if len(set(self.inputs)) == 1:
            return names[0] + {1: "", 2: "²", 3: "³", 4: "⁴"}.get(len(names), f"^{len(names)}")
        return ("" if max(map(len, names)) <= 2 else " × ").join(names)


def bare_inputs(count: int) -> tuple[Feature, ...]:
    return tuple(Feature("product", (index,)) for index in range(count))


@dataclass(frozen=True)
class FeatureChoice:
    """Features that are switched on and off together."""

    label: str
    features: tuple[Feature, ...]


def feature_choices(input_names: Sequence[str], numeric: Sequence[int]) -> list[FeatureChoice]:
    """Single features for one or two short-named inputs; whole families otherwise."""
    count = len(input_names)
    families = {mark("inputs"): bare_inputs(count)}
    if len(numeric) <= _MOST_INPUTS_FOR_FAMILIES:
        families |= {
            mark("squares"): tuple(Feature("product", (index,) * 2) for index in numeric),
            mark("cubes"): tuple(Feature("product", (index,) * 3) for index in numeric),
            mark("products"): tuple(Feature("product", pair) for pair in combinations(numeric, 2)),
            mark("sines"): tuple(Feature("sine", (index,)) for index in numeric),
        }
    if count <= 2 and max(map(len, input_names)) <= 2:
        singles = [feature for family in families.values() for feature in family]
        choices = [FeatureChoice(feature.name(input_names), (feature,)) for feature in singles]
    else:
        choices = [FeatureChoice(label, family) for label, family in families.items() if family]
    if len(numeric) == 2:
        choices.append(FeatureChoice(mark("radius"), (Feature("radius", tuple(numeric)),)))
    if count == len(numeric) <= 2:
        grid = 9 if count == 1 else 3
        bumps = (Feature("bump", tuple(numeric), grid, node) for node in product(range(grid), repeat=count))
        choices.append(FeatureChoice(mark("bumps"), tuple(bumps)))
    return choices
