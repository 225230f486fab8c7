"""What each stage lights in the drawing of the network, and what it writes on the units and links."""

import math
from itertools import pairwise
from typing import NamedTuple

from playground.arrays import Array
from playground.network.links import ACTIVATION_PARAMETER, SCALE, SHIFT, Link, Unit
from playground.topics.backprop.paths import Path
from playground.topics.backprop.slopes import holders
from playground.topics.backprop.why import Why

from ....figures import names
from ....figures.notation import number_text
from ..options import Stage
from .stages import WITH_NUDGE
from .wording import nudge_text

_MOST_LABELS = 8


class Tag(NamedTuple):
    """What is said about a unit besides its activity."""

    text: str = ""
    ink: str = "ink"
    fill: str = "card"


def units_on(path: Path) -> list[Unit]:
    start = [(path.link.source, path.link.source_unit)] if path.link and path.link.joins_units else []
    return list(dict.fromkeys([*start, *(each.owner for each in path.quantities if not each.is_shared)]))


def links_on(path: Path) -> list[Link]:
    pairs = ((one.of, other.of) for one, other in pairwise(path.factors[:-1]) if other.step == "link")
    links = [Link(*end.owner, *start.owner, end.piece) for start, end in pairs]
    return [path.link, *links] if path.link else links


def _crosses(link: Link, others: list[Link]) -> bool:
    """Whether the links between its two layers neither all start nor all end at one unit."""
    beside = [other for other in others if (other.layer, other.source) == (link.layer, link.source)]
    return min(len({other.unit for other in beside}), len({other.source_unit for other in beside})) > 1


class Marks:
    def __init__(self, stage: Stage, why: Why, spotlight: Path | None, digits: int) -> None:
        """`spotlight` is the path that is pointed at in the table."""
        self.stage, self.why, self._digits, self._depth = stage, why, digits, why.layers[0]
        self.is_forward = stage in WITH_NUDGE
        # The one path that is lit, if any.
        self.path = spotlight or (next(iter(why.paths.largest), None) if stage == "path" else None)
        # The links that hold the picked weight. The last two stages are about no one weight.
        self.picked = (
            () if stage in ("count", "output") else holders(why.trace.network.architecture, why.link)
        )
        self._sources = {(link.source, link.source_unit) for link in self.picked}
        self._first_known = {"fold": why.folding.layer, "count": 1}.get(stage, self._depth)

    def _text(self, value: float) -> str:
        return number_text(value, self._digits)

    def _is_reached(self, layer: int, unit: int) -> bool:
        return layer > 0 and bool(self.why.reached[layer][unit])

    def focus(self, layer: int) -> int:
        """The unit to keep in view: that of the lit path, or else of the strongest."""
        why = self.why
        if self.stage == "output" and layer == self._depth:
            return why.output_delta.unit
        strongest = why.folding.paths.largest[:1] * (self.stage == "fold") + why.paths.largest[:1]
        units = [unit for path in (self.path, *strongest) if path for unit in units_on(path)]
        units += [(why.link.layer, why.link.unit), (why.link.source, why.link.source_unit)]
        return next((number for own, number in units if own == layer), 0)

    def is_lit(self, unit: Unit) -> bool:
        if self.path:
            return unit in units_on(self.path)
        if self.stage == "output":
            return unit[0] == self._depth
        return self.stage == "count" or unit in self._sources or self._is_reached(*unit)

    def lit_links(self, links: list[Link]) -> list[Link]:
        if self.path:
            return [link for link in links_on(self.path) if link in links]
        if not self.picked:
            return links if self.stage == "count" else []
        last = self._depth if self.is_forward else self._first_known
        onward = (
            link for link in links if link in self.picked or self._is_reached(link.source, link.source_unit)
        )
        return [link for link in onward if link.source <= last]

    def lit_residuals(self) -> list[int]:
        """The layers at which a residual link of the lit path ends."""
        return [each.of.layer for each in self.path.factors if each.step == "residual"] if self.path else []

    def _on_path(self, path: Path, unit: Unit) -> Tag:
        """The product of the path's slopes inside a layer, at the unit by which it leaves the layer."""
        own = [each for each in path.factors[1:] if each.of.layer == unit[0] and each.of.kind != "net input"]
        if not own or own[-1].of[:3] != ("activity", *unit):
            return Tag()
        text = f"× {self._text(math.prod(each.value for each in own))}"
        return Tag(text, "card", "bypass") if own[-1].step == "residual" else Tag(text)

    def reaches_error(self, output: int) -> bool:
        """Whether the line from an output to the error is lit."""
        if self.stage == "output":
            return output in self.why.output_delta.outputs
        is_folded = self.stage == "fold" and self._first_known < self._depth
        return not is_folded and self.is_lit((self._depth, output))

    def _amount(self, change: float) -> Tag:
        return Tag(f"{'▲' if change > 0 else '▼'} {self._text(abs(change))}") if change else Tag()

    def tag(self, unit: Unit) -> Tag:
        (layer, number), trace = unit, self.why.trace
        if self.is_forward and self.path:
            return self._on_path(self.path, unit)
        if self.is_forward:
            return self._amount(self.why.nudge.changes[layer][number])
        if layer < self._first_known:
            return Tag()
        text = f"δ {self._text(trace.delta(unit, trace.active_piece(unit)))}"
        is_derived = self.stage == "output" and number == self.why.output_delta.unit
        is_new = self.stage == "fold" and layer == self._first_known and self._is_reached(*unit)
        return (
            Tag(text, "card", "backward") if is_derived or is_new else Tag(text, "backward", "backward_tint")
        )

    @property
    def error_tag(self) -> Tag:
        return self._amount(self.why.nudge.error_change) if self.is_forward and not self.path else Tag()

    def on_map(self, layer: int) -> Array:
        """A layer of maps shows its changes, or else its deltas once those are known."""
        if self.is_forward:
            return self.why.nudge.changes[layer]
        return self.why.trace.deltas(layer).sum(axis=0) * (layer >= self._first_known)  # type: ignore[no-any-return]

    @property
    def labeled_weight(self) -> Link:
        return (self.path and self.path.link) or self.why.link

    def weight_labels(self) -> list[str]:
        """For the picked weight, from the fullest to the shortest."""
        link, trace, size = self.why.link, self.why.trace, self.why.nudge.size
        letter = "w" if link.joins_units else "b"
        if link.source == ACTIVATION_PARAMETER:
            letter = names.parameter_letter(trace.project, link.layer)
        elif link.source in (SCALE, SHIFT):
            letter = names.norm_letter(trace.project, link.layer, link.source)
        added = f" {nudge_text(size)[0]} {nudge_text(size)[1:]}" if self.is_forward and size else ""
        return [f"{letter} = {self._text(trace.weight(link))}{added}", letter + added, letter]

    def link_labels(self, lit: list[Link]) -> dict[Link, str]:
        """Where links cross, a number could be taken for another link's, so those get none."""
        weight = self.why.trace.weight
        if self.path:
            return {link: f"× {self._text(weight(link))}" for link in lit if link != self.path.link}
        others = [link for link in lit if link not in self.picked]
        few = others if len(others) <= _MOST_LABELS else []
        return {link: self._text(weight(link)) for link in few if not _crosses(link, few)}

    @property
    def last_label(self) -> str:
        """For the line from the lit path's output to the error."""
        return f"× {self._text(self.path.factors[-1].value)}" if self.path and self.is_forward else ""
